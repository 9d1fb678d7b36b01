//! The shape that physics sees.

use glam::Vec3;

use crate::data::Component;
use crate::reflect::Reflect;

/// How a collider follows its mesh or model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum ColliderShape {
    /// A primitive's own shape. For a model, its triangles, or its hull on a dynamic body.
    #[default]
    Fitted,
    /// The box around it.
    Box,
    /// A sphere as wide as its longest side.
    Sphere,
    /// An upright capsule.
    Capsule,
    /// Its convex hull.
    Convex,
    /// Its very triangles.
    Triangles,
}

/// Makes the entity solid, or on a group all that it holds. It belongs to the nearest RigidBody at or above it, or stands still.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Physics)]
pub struct Collider {
    /// How it follows the mesh or model; with neither, it follows a cube of 1 m.
    pub shape: ColliderShape,
    /// Multiplies its size.
    #[field(min = 0.0, step = 0.01)]
    pub scale: Vec3,
    /// From ice at 0 to rubber at 1.
    #[field(min = 0.0, max = 2.0)]
    pub friction: f32,
    /// How much of its speed a bounce keeps.
    #[field(min = 0.0, max = 1.0)]
    pub restitution: f32,
    /// It reports what enters it, and stops nothing.
    pub sensor: bool,
}

impl Default for Collider {
    fn default() -> Self {
        let shape = ColliderShape::default();
        Self { shape, scale: Vec3::ONE, friction: 0.5, restitution: 0.0, sensor: false }
    }
}
