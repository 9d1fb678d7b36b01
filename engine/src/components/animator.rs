//! Playing a model's clips.

use std::sync::Arc;

use crate::data::{Component, Entity};

/// Plays one of the clips of the entity's Model. Without one, a model keeps its rest pose.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
pub struct Animator {
    /// The clip's name; empty means the first. Changed during play, it starts from its beginning.
    pub clip: String,
    /// The moment in the clip that is shown. Play goes on from there.
    #[field(min = 0.0, unit = "s", step = 0.01)]
    pub time: f32,
    /// How fast it plays. Below 0 it plays backward.
    #[field(step = 0.05)]
    pub speed: f32,
    /// Starts again at its end.
    pub looping: bool,
    /// Whether time goes on while the scene plays.
    pub playing: bool,
    /// How long one clip takes to give way to the next.
    #[field(min = 0.0, unit = "s", step = 0.01)]
    pub fade: f32,
    /// A second clip, which is mixed in and kept in step, as a run with a walk.
    pub blend_clip: String,
    /// How much of the second clip there is.
    #[field(min = 0.0, max = 1.0)]
    pub blend: f32,
    /// Where a clip carries the model along the ground, the entity moves instead.
    pub root_motion: bool,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            clip: String::new(),
            time: 0.0,
            speed: 1.0,
            looping: true,
            playing: true,
            fade: 0.2,
            blend_clip: String::new(),
            blend: 0.0,
            root_motion: false,
        }
    }
}

/// The event that is sent when an [`Animator`]'s clip reaches its end, each time round if it loops.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEnded {
    /// The one with the `Animator`.
    pub entity: Entity,
    /// The clip's name.
    pub clip: Arc<str>,
}
