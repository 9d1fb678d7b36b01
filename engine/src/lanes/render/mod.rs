//! The renderer: a [`RenderView`] goes in, and a [`ColorTarget`] comes out.

mod cost;
mod frame;
mod grid;
mod lane;

mod overlay;
mod picture;
mod post;
mod renderer;
mod settings;
mod sky;
mod surfaces;
mod targets;

pub use crate::view::{Grid, Lens, OverlayLine, Ray, RenderView, ViewMode};
pub use lane::RenderLane;

pub use picture::{Blitter, ColorTarget};
pub(crate) use renderer::Renderer;
pub use settings::{AntiAliasing, RenderSettings};
