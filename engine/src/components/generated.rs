//! Triangles that the engine makes from a component.

use std::sync::Arc;

use crate::assets::ModelData;
use crate::data::Component;

/// What a `Blockout` or a `Terrain` comes to. It takes the place of a `Mesh`, and gives way to a `Model`.
#[derive(Clone, Component)]
#[component(domain = Render, runtime)]
pub(super) struct Generated(pub Arc<ModelData>);

impl PartialEq for Generated {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
