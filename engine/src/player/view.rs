//! Which camera a game is played through.

use glam::UVec2;

use crate::components::Camera;
use crate::data::Entity;
use crate::lanes::render::RenderView;
use crate::plugins::{FollowCamera, Walker};
use crate::sdk::Engine;

/// What a player is shown: the view of a `FollowCamera`, of a walker's eyes, or else of the first
/// camera, with the game's interface over it.
pub fn played_view(engine: &Engine, size: UVec2) -> Option<RenderView> {
    engine.view_through(played_camera(engine)?, size).map(with_interface)
}

/// The camera of [`played_view`].
#[doc(hidden)]
pub fn played_camera(engine: &Engine) -> Option<Entity> {
    follow_camera(engine).or_else(|| Walker::eyes(engine.world())).or_else(|| engine.first_camera())
}

pub(super) fn with_interface(view: RenderView) -> RenderView {
    RenderView { shows_interface: true, ..view }
}

pub(super) fn follow_camera(engine: &Engine) -> Option<Entity> {
    FollowCamera::first(engine.world()).filter(|it| engine.world().has::<Camera>(*it))
}
