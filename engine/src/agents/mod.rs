//! The built-in agents. Each is a plugin, and the engine treats it as it does any other.

mod animation;
mod asset;
mod audio;
mod ecs;
mod particles;
mod physics;
mod render;
mod scene;
mod script;
mod shadow;

use crate::game::Setup;

/// In the order in which they work within each stage.
pub(crate) const BUILT_IN: &[fn(&mut Setup)] = &[
    scene::plugin,
    asset::plugin,
    physics::plugin,
    audio::plugin,
    shadow::plugin,
    render::plugin,
    ecs::plugin,
    script::plugin,
    animation::plugin,
    particles::plugin,
];

/// The methods that tie an agent to its `lanes` field and to its stage.
macro_rules! works_in {
    ($stage:ident) => {
        fn dispatcher(&self) -> &crate::core::Dispatcher {
            &self.lanes
        }

        fn dispatcher_mut(&mut self) -> &mut crate::core::Dispatcher {
            &mut self.lanes
        }

        fn stage(&self) -> crate::core::Stage {
            crate::core::Stage::$stage
        }
    };
}
use works_in;
