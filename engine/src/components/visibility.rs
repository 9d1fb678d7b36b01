//! Hiding and locking.

use crate::data::Component;

/// Whether the entity and all below it are drawn, and can be picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Component)]
#[component(domain = Render)]
pub struct Visibility {
    /// It is not drawn, and gives no light.
    pub hidden: bool,
    /// The editor's viewport neither picks nor moves it.
    pub locked: bool,
}

/// Hides the entity in one world, and not what lies below it. No scene holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Component)]
#[component(domain = Render, runtime)]
#[doc(hidden)]
pub struct Concealed;
