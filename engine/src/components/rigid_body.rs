//! Things that physics moves.

use glam::Vec3;

use crate::data::Component;
use crate::reflect::Reflect;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity and collisions.
    #[default]
    Dynamic,
    /// Nothing.
    Static,
    /// Its transform alone; it pushes dynamic bodies aside.
    Kinematic,
}

/// Takes part in physics. With no Collider, it gets one that fits its mesh or model.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Physics)]
pub struct RigidBody {
    /// What moves it.
    pub kind: BodyKind,
    /// At 0 the mass follows the volume, at 1 kg a cubic metre.
    #[field(min = 0.0, unit = "kg", step = 0.1)]
    pub mass: f32,
    /// How fast it moves when play begins. While playing, this is the live value.
    #[field(unit = "m/s", step = 0.1)]
    pub velocity: Vec3,
    /// Multiplies gravity.
    #[field(step = 0.05)]
    pub gravity_scale: f32,
    /// How quickly it slows by itself.
    #[field(min = 0.0, step = 0.02)]
    pub damping: f32,
}

impl Default for RigidBody {
    fn default() -> Self {
        let kind = BodyKind::default();
        Self { kind, mass: 0.0, velocity: Vec3::ZERO, gravity_scale: 1.0, damping: 0.0 }
    }
}
