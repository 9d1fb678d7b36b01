//! Behaviours that let a scene be tried without code. They use the public SDK alone.

mod spawner;
mod spinner;
mod walker;

pub use spawner::Spawner;
pub use spinner::Spinner;
pub use walker::Walker;

use crate::sdk::Setup;

/// The plugin that adds [`Spinner`], [`Spawner`] and [`Walker`].
pub fn behaviours(setup: &mut Setup) {
    setup.component::<Spinner>().system(spinner::spin);
    setup.component::<Spawner>().on_start(spawner::take_templates).system(spawner::spawn());
    setup.component::<Walker>().on_start(walker::give_bodies).system(walker::walk);
}
