//! The Khora editor. A game starts it with its own plugins, and then sees their components in the
//! inspector and their agents in the timeline:
//!
//! ```no_run
//! use khora_engine::sdk::prelude::*;
//!
//! /// How much an entity can take.
//! #[derive(Clone, Default, Component)]
//! struct Health {
//!     points: f32,
//! }
//!
//! fn my_game(setup: &mut Setup) {
//!     setup.component::<Health>();
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     khora::main(vec![Box::new(my_game)])
//! }
//! ```
//!
//! [`Editor`] also takes a [`Panel`], a [`Tool`] or a [`Command`], drawn with the [`egui`] that is
//! re-exported here.

mod actions;
mod app;
mod cli;
mod control_room;
// It needs the editor's own readers, which are private.
#[cfg(test)]
#[path = "../tests/fuzz/mod.rs"]
mod fuzz;
mod panels;
mod samples;
mod session;
mod survey;
mod theme;
mod trace;
mod viewport;
mod widgets;

#[doc(hidden)]
pub use app::testing;
pub use app::{Command, Editor};
pub use cli::main;
pub use egui;
pub use viewport::tools::{Claim, Tool, ToolContext};
pub use widgets::{EditorContext, Icon, Panel, Place};
