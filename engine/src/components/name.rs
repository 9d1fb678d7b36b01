//! What people call an entity.

use std::sync::Arc;

use crate::data::Component;

/// The entity's name in its scene.
#[derive(Clone, Debug, PartialEq, Eq, Component)]
#[component(runtime)]
pub struct Name(pub Arc<str>);
