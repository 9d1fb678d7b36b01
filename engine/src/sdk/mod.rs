//! What a game or an editor drives.

mod plugin;

pub use plugin::{Plugin, Setup};
