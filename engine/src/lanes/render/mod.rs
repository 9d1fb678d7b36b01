//! The renderer: a [`RenderView`] goes in, and a [`ColorTarget`] comes out.

mod cost;
mod effects;
mod fades;
mod frame;
mod kept;
mod lane;
mod pass;
mod pass_list;
mod passes;
mod picture;
mod recording;
mod renderer;
mod settings;
mod sky;
mod stock;
mod targets;
mod warming;

pub use lane::RenderLane;
pub use pass::{Pass, PassStage};
pub(crate) use pass_list::{PassList, PassOrigin};
pub(crate) use passes::built_in_passes;
pub use recording::Recording;

pub use picture::{Blitter, ColorTarget};
pub(crate) use renderer::{Renderer, ViewTargets};
pub use settings::{AntiAliasing, RenderSettings};

#[doc(hidden)]
pub use crate::view::OverlayPatch;
pub use crate::view::{Grid, Lens, OverlayLine, Ray, RenderView, ViewMode};
