//! Several components at once.

use std::sync::Arc;

use super::{Component, World};

/// The row of an entity that is being spawned.
pub struct Placement<'a> {
    pub(super) world: &'a mut World,
    pub(super) row: usize,
}

/// What an entity is spawned with: a tuple of up to ten components, or a [`Blueprint`].
pub trait Bundle {
    #[doc(hidden)]
    fn place(self, at: &mut Placement<'_>);
}

macro_rules! bundles {
    () => {
        impl Bundle for () {
            fn place(self, _: &mut Placement<'_>) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<$first: Component, $($rest: Component),*> Bundle for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn place(self, at: &mut Placement<'_>) {
                let ($first, $($rest),*) = self;
                at.world.put(at.row, $first);
                $(at.world.put(at.row, $rest);)*
            }
        }
        bundles!($($rest)*);
    };
}

bundles!(A B C D E F G H I J);

/// One component of a blueprint.
#[derive(Clone)]
pub(super) struct Part(Arc<dyn Fn(&mut Placement<'_>) + Send + Sync>);

impl Part {
    pub(super) fn new(component: impl Component) -> Self {
        Self(Arc::new(move |at| at.world.put(at.row, component.clone())))
    }
}

/// A copy of one entity's components.
#[derive(Clone)]
pub struct Blueprint(pub(super) Vec<Part>);

impl Bundle for &Blueprint {
    fn place(self, at: &mut Placement<'_>) {
        self.0.iter().for_each(|Part(place)| place(at));
    }
}
