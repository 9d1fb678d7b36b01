//! Bodies that are tied together.

use glam::{Vec2, Vec3};

use crate::data::Component;
use crate::reflect::{EntityRef, Reflect};

/// What freedom a joint leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum JointKind {
    /// It turns about the axis, as a door does.
    #[default]
    Hinge,
    /// It moves along the axis, as a drawer does.
    Slider,
    /// None: the two move as one.
    Fixed,
}

/// Ties the entity's RigidBody to another, as the two lie when play begins.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Physics)]
#[non_exhaustive]
pub struct Joint {
    /// What freedom it leaves.
    pub kind: JointKind,
    /// The other body. With none, it is tied to the world.
    pub to: EntityRef,
    /// The point that is held, in the entity's own space.
    #[field(step = 0.02)]
    pub anchor: Vec3,
    /// What it turns about or moves along, in the entity's own space.
    #[field(step = 0.02)]
    pub axis: Vec3,
    /// How far it may go each way from where it starts, in degrees or metres.
    #[field(step = 0.1)]
    pub limits: Option<Vec2>,
    /// The speed that a motor drives it at, in degrees or metres a second.
    #[field(step = 0.1)]
    pub motor: Option<f32>,
}

impl Default for Joint {
    fn default() -> Self {
        let (kind, to) = Default::default();
        Self { kind, to, anchor: Vec3::ZERO, axis: Vec3::Y, limits: None, motor: None }
    }
}
