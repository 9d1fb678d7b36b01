//! What a game or an editor drives: the [`Engine`], and the [`Plugin`]s that extend it.

mod builder;
mod engine;
mod events;
mod frame;
mod game_world;
mod governor;
mod input;
mod output;
mod play;
mod plugin;
mod review;

pub use builder::{EngineBuilder, Pace};
pub use engine::Engine;
pub use game_world::GameWorld;
pub use governor::{Attention, Governor, UnknownName};
pub use input::{Button, Input};
pub use play::PlayState;
pub use plugin::{Plugin, Setup};

pub use crate::view::Significance;

/// Everything that a game or a plugin usually needs.
pub mod prelude {
    pub use glam::{Quat, Vec2, Vec3};

    pub use super::{Button, Engine, GameWorld, Pace, Plugin, Setup};
    pub use crate::components::*;
    pub use crate::core::{
        Agent, AgentId, Cost, Dispatcher, Lane, LaneContext, LaneError, LaneKind, LaneRegistry,
        Offer, Progress,
    };
    pub use crate::data::{Blueprint, Component, Entity, With, Without, World};
    pub use crate::lanes::physics::{Collision, Contact};
    pub use crate::reflect::{AssetPath, Color, EntityRef, Reflect};
    pub use crate::scene::EntityId;
}
