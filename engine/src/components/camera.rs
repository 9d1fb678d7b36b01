//! A point of view.

use crate::data::Component;
use crate::reflect::Reflect;

/// How a camera flattens the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum CameraProjection {
    /// Far things look smaller.
    #[default]
    Perspective,
    /// Distance changes nothing.
    Orthographic,
}

/// Looks along its entity's -Z.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
pub struct Camera {
    /// How it flattens the scene.
    pub projection: CameraProjection,
    /// A perspective camera's vertical field of view.
    #[field(min = 1.0, max = 170.0, unit = "°")]
    pub fov: f32,
    /// How much an orthographic camera sees from bottom to top.
    #[field(min = 0.01, unit = "m", step = 0.1)]
    pub height: f32,
    /// Nothing nearer is drawn.
    #[field(min = 0.001, unit = "m", step = 0.01)]
    pub near: f32,
    /// Nothing farther is drawn.
    #[field(min = 0.01, unit = "m", step = 1.0)]
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        let projection = CameraProjection::default();
        Self { projection, fov: 50.0, height: 10.0, near: 0.05, far: 2000.0 }
    }
}
