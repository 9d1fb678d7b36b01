//! What a game or an editor drives: the [`Engine`], and the [`Plugin`]s that extend it.

mod best;
mod builder;
mod cameras;
mod census;
mod clock;
mod engine;
mod frame;
mod governor;
mod hosting;
mod loading;
mod namesakes;
mod output;
mod pacing;
mod play;
mod review;
mod views;

pub use builder::EngineBuilder;
pub use census::{Census, Workload};
pub use engine::Engine;
pub use governor::{Attention, Governor, UnknownName};
#[doc(hidden)]
pub use pacing::Metronome;
pub use play::PlayState;
pub use views::ViewId;

pub use crate::core::clock::Pace;
pub use crate::game::{
    ActionState, Button, GameWorld, Host, Input, Plugin, Setup, Signal, Stick, Usable, Used,
};
pub use crate::lanes::physics::Touch;
pub use crate::reflect::AnyValue;
pub use crate::view::Significance;

/// Everything that a game or a plugin usually needs.
pub mod prelude {
    pub use glam::{Quat, Vec2, Vec3};

    pub use super::{Button, Engine, GameWorld, Pace, Plugin, Setup};
    pub use crate::components::*;
    pub use crate::core::{
        Agent, AgentId, Cost, Dispatcher, Lane, LaneContext, LaneError, LaneKind, LaneRegistry,
        Lifetime, Offer, Progress,
    };
    pub use crate::data::{Blueprint, Component, Entity, With, Without, World};
    pub use crate::lanes::physics::{Collision, Contact};
    pub use crate::reflect::{AssetPath, Color, EntityRef, Reflect};
    pub use crate::scene::EntityId;
}
