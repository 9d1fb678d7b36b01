//! The address of a part of a component.

use std::fmt;

use smallvec::SmallVec;

pub(super) const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// One move inward from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Step {
    /// A struct's field, spelt as in its schema.
    Field(&'static str),
    /// A list's item, counted from 0.
    Index(usize),
    /// One of the numbers of a vector, a rotation or a colour, counted from 0.
    Axis(usize),
    /// A map's entry. [`Step::key`] makes one from any text.
    Key(&'static str),
    /// The fields of an enum's variant, spelt as in its schema.
    Variant(&'static str),
    /// What an option holds. A path's text leaves it out.
    Held,
}

impl Step {
    /// The step to a map's entry.
    #[doc(hidden)]
    pub fn key(key: &str) -> Self {
        Self::Key(crate::core::intern(key))
    }
}

/// Leads from a component to a part of it. The default, with no steps, is the whole component.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(SmallVec<[Step; 2]>);

impl FieldPath {
    /// The path to one of the component's own fields.
    pub fn field(name: &'static str) -> Self {
        Self::default().then(Step::Field(name))
    }

    /// This path, one step further.
    #[must_use]
    pub fn then(&self, step: Step) -> Self {
        self.0.iter().copied().chain([step]).collect()
    }

    /// The steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }
}

impl FromIterator<Step> for FieldPath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Field(name) if depth == 0 => f.write_str(name),
            Step::Key(key) if key.contains(['.', '[']) => write!(f, "[\"{key}\"]"),
            Step::Field(name) | Step::Key(name) | Step::Variant(name) => write!(f, ".{name}"),
            Step::Held => Ok(()),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Axis(axis) => write!(f, ".{}", AXES.get(*axis).unwrap_or(&"?")),
        })
    }
}
