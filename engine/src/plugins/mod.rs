//! Behaviours that make a game without code. They use the public SDK alone.

mod bobber;
mod bodies;
mod character;
mod follow_camera;
mod glide;
mod mover;
mod respawn;
mod spawner;
mod spinner;
mod trigger;
mod using;
mod walker;

pub use bobber::Bobber;
pub use character::Character;
pub use follow_camera::FollowCamera;
pub use mover::{Mover, MoverEnd};
pub use respawn::{AfterFall, Checkpoint, Respawn};
pub use spawner::Spawner;
pub use spinner::Spinner;
pub use trigger::{CounterNeed, TouchSide, Trigger, TriggerAction, TriggerCause, TriggerFilter};
pub use walker::Walker;

use crate::sdk::Setup;
use crate::sdk::prelude::Lifetime;

/// The plugin that adds every component of this module.
pub fn behaviours(setup: &mut Setup) {
    setup.component::<Spinner>().system(spinner::spin);
    setup.component::<Spawner>().on_start(spawner::take_templates).system(spawner::spawn());
    // What is stood on moves first, and the camera last.
    setup.component::<Mover>().system(mover::advance);
    setup.component::<Bobber>().system(bobber::bob);
    setup.system(glide::advance);
    setup.component::<Walker>().on_start(walker::give_bodies).system(walker::walk);
    setup.component::<Character>().menu_system(character::run());
    setup.component::<Checkpoint>().component::<Respawn>().system(respawn::watch);
    setup.system(using::use_what_is_near);
    setup.resource_for(Lifetime::Scene, trigger::Running::default);
    setup.component::<Trigger>().menu_system(trigger::run_triggers());
    setup.component::<FollowCamera>().menu_system(follow_camera::follow);
}
