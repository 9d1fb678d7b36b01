//! Sparks, dust and debris.

use glam::Vec3;

use crate::data::Component;
use crate::reflect::{AssetPath, Color};

/// Sends out sprites or small models. They stay in the world where they were sent.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Render)]
#[non_exhaustive]
pub struct Particles {
    /// Off, it sends none unless a Trigger or a script asks for a burst.
    pub emitting: bool,
    /// How many it sends in a second.
    #[field(min = 0.0, unit = "/s", step = 1.0)]
    pub rate: f32,
    /// How many it sends at once when it starts emitting, or is asked for a burst.
    pub burst: u32,
    /// How many it leaves along each metre that it moves.
    #[field(min = 0.0, unit = "/m", step = 0.2)]
    pub trail: f32,
    /// How long each lasts.
    #[field(min = 0.01, unit = "s", step = 0.02)]
    pub lifetime: f32,
    /// The box in which they appear.
    #[field(min = 0.0, unit = "m", step = 0.02)]
    pub area: Vec3,
    /// How fast and which way they leave, in the entity's own space.
    #[field(unit = "m/s", step = 0.05)]
    pub velocity: Vec3,
    /// How far they stray from that way. At 180 they go all ways.
    #[field(min = 0.0, max = 180.0, unit = "°")]
    pub spread: f32,
    /// How hard they are pulled down. Below 0 they rise.
    #[field(unit = "m/s²", step = 0.1)]
    pub gravity: f32,
    /// How quickly the air slows them.
    #[field(min = 0.0, step = 0.05)]
    pub drag: f32,
    /// How fast they turn, at most.
    #[field(min = 0.0, unit = "°/s", step = 2.0)]
    pub spin: f32,
    /// How much they differ in speed, size and lifetime.
    #[field(min = 0.0, max = 1.0)]
    pub variety: f32,
    /// A sprite's width in metres, or a model's scale, at up to 8 even steps of its life.
    #[field(min = 0.0, step = 0.01)]
    pub sizes: Vec<f32>,
    /// Its colour, likewise.
    pub colors: Vec<Color>,
    /// A sprite's opacity, likewise.
    #[field(min = 0.0, max = 1.0)]
    pub opacities: Vec<f32>,
    /// At 0 it is lit by the sun and the sky. Above, it gives this much light of its own.
    #[field(min = 0.0, step = 0.05)]
    pub glow: f32,
    /// A sprite's picture. With none it is a soft dot.
    #[field(asset = Texture)]
    pub image: AssetPath,
    /// Drawn in place of a sprite.
    #[field(asset = Model)]
    pub model: AssetPath,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            emitting: true,
            rate: 30.0,
            burst: 0,
            trail: 0.0,
            lifetime: 1.5,
            area: Vec3::ZERO,
            velocity: Vec3::Y * 2.0,
            spread: 25.0,
            gravity: 0.0,
            drag: 0.0,
            spin: 0.0,
            variety: 0.4,
            sizes: vec![0.2],
            colors: vec![Color::WHITE],
            opacities: vec![1.0, 0.0],
            glow: 0.0,
            image: AssetPath::default(),
            model: AssetPath::default(),
        }
    }
}
