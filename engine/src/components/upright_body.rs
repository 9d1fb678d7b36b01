//! A character's collider.

use crate::data::Component;

/// Makes the entity's collider an upright capsule of this size, whatever it draws and however it is
/// scaled. No scene holds it.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[component(domain = Physics, runtime)]
pub(crate) struct UprightBody {
    /// How far above the entity's origin its lowest point is, in metres.
    pub feet: f32,
    pub height: f32,
    pub radius: f32,
}
