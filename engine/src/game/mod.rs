//! What a plugin's code sees: the [`Setup`] that it adds to, and the [`GameWorld`] that it plays in.

mod bindings;
mod button;
mod events;
mod input;
mod interface;
mod kept_file;
mod options;
mod playthrough;
mod saves;
mod setup;
mod spawns;
mod state;
mod systems;
mod world;

pub use bindings::ActionState;
pub use button::Button;
pub use events::{Signal, Usable, Used};
pub use input::{Input, Stick};
pub(crate) use interface::{Interface, Listener};
pub use options::Host;
pub(crate) use options::Options;
pub(crate) use playthrough::Playthrough;
pub(crate) use saves::Saves;
pub use setup::{Plugin, Setup};
pub(crate) use state::{GameState, Request};
pub(crate) use systems::Systems;
pub use world::GameWorld;
