//! Why a value or a path does not fit a schema.

use super::FieldKind;
use crate::core::likely_word;

/// A value or path that does not fit, worded with what would be right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReflectError {
    /// No field has this name.
    #[error("there is no field `{name}`; {advice}")]
    NoSuchField {
        /// The name as it was given.
        name: String,
        /// The likely spelling, or the fields that there are.
        advice: String,
    },
    /// The list is too short.
    #[error("there is no item {index}; the list has {len}, counted from 0")]
    NoSuchItem {
        /// The place asked for.
        index: usize,
        /// The list's length.
        len: usize,
    },
    /// The value is not of the field's kind, which is described.
    #[error("expected {0}")]
    WrongShape(String),
    /// The text is not a path of this component.
    #[error("`{0}` is not a field path; write one like `translation.x` or `rules[0].agent`")]
    BadPath(String),
    /// The entity was despawned.
    #[error("the entity no longer exists")]
    NoSuchEntity,
    /// A schema that was made at run time has a name that a scene could not hold.
    #[error(
        "`{0}` is taken, or is not a name of letters, digits and `_` that starts with no digit"
    )]
    BadName(String),
    /// No component has this name.
    #[error("there is no component `{name}`{advice}")]
    NoSuchComponent {
        /// The name as it was given.
        name: String,
        /// The likely spelling, if there is one.
        advice: String,
    },
    /// The entity lacks the component.
    #[error("the entity has no {0}")]
    NotOnEntity(&'static str),
}

impl ReflectError {
    /// The error for a value that is not of kind `expected`.
    pub fn wrong_shape(expected: &FieldKind) -> Self {
        Self::WrongShape(expected.describe())
    }

    /// The error for a `name` that is not among `known`.
    pub fn no_such_field(name: &str, known: &[&str]) -> Self {
        let advice = match likely_word(name, known.iter().copied()) {
            Some(word) => format!("did you mean `{word}`?"),
            None if known.is_empty() => "this value has no fields".to_owned(),
            None => format!("the fields are {}", known.join(", ")),
        };
        Self::NoSuchField { name: name.to_owned(), advice }
    }
}
