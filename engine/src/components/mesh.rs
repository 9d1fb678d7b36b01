//! The primitive shapes.

use std::sync::Arc;

use crate::assets::{ModelData, primitives};
use crate::data::Component;
use crate::reflect::Reflect;

/// A primitive, centred on its entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum Shape {
    /// With sides of 1 m.
    #[default]
    Cube,
    /// 1 m across.
    Sphere,
    /// A square of 1 m that faces up.
    Plane,
    /// 1 m across and 1 m high.
    Cylinder,
    /// 1 m across and 1 m high.
    Cone,
    /// 1 m across and 2 m high.
    Capsule,
}

impl Shape {
    /// Every shape.
    pub const ALL: &[Self] =
        &[Self::Cube, Self::Sphere, Self::Plane, Self::Cylinder, Self::Cone, Self::Capsule];

    /// Its triangles.
    pub fn model(self) -> &'static Arc<ModelData> {
        match self {
            Self::Cube => &primitives::CUBE,
            Self::Sphere => &primitives::SPHERE,
            Self::Plane => &primitives::PLANE,
            Self::Cylinder => &primitives::CYLINDER,
            Self::Cone => &primitives::CONE,
            Self::Capsule => &primitives::CAPSULE,
        }
    }
}

/// Draws a primitive shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Component)]
#[component(domain = Render)]
pub struct Mesh {
    /// Which one.
    pub shape: Shape,
}
