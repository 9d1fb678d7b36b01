//! What a plugin's code sees: the [`Setup`] that it adds to, and the [`GameWorld`] that it plays in.

mod events;
mod input;
mod setup;
mod state;
mod systems;
mod world;

pub use input::{Button, Input};
pub use setup::{Plugin, Setup};
pub(crate) use state::{GameState, Request};
pub(crate) use systems::Systems;
pub use world::GameWorld;
