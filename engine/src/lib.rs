//! Khora's engine: subsystems offer quality levels, and the engine negotiates a frame budget
//! among them.

// Lets `#[derive(Component)]` name this crate the same way inside and outside it.
extern crate self as khora_engine;

mod agents;
pub mod assets;
pub mod components;
pub mod control;
pub mod core;
pub mod data;
pub mod export;
mod game;
pub mod infra;
pub mod lanes;
#[doc(hidden)]
pub mod pack;
pub mod player;
pub mod plugins;
pub mod reflect;
pub mod scene;
#[doc(hidden)]
pub mod script;
pub mod sdk;
pub mod telemetry;
mod view;

pub use glam;
pub use wgpu;
