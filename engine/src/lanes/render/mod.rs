//! The renderer: a [`RenderView`] goes in, and a [`ColorTarget`] comes out.

mod frame;
mod grid;
mod lane;
mod load;
mod overlay;
mod picture;
mod post;
mod renderer;
mod sky;
mod surfaces;
mod targets;

pub use crate::view::{Grid, Lens, OverlayLine, Ray, RenderView, ViewMode};
pub use lane::{AntiAliasing, RenderLane, RenderSettings};
pub(crate) use load::GpuLoad;
pub use picture::{Blitter, ColorTarget};
pub(crate) use renderer::Renderer;
