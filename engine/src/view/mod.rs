//! Where the scene is seen from, and how much each thing matters from there.

mod canvas;
mod frustum;
mod overlays;
mod render_view;
mod significance;

pub(crate) use canvas::{Area, Canvas, Mark, TextStyle};
pub(crate) use frustum::Frustum;
pub use overlays::{Grid, OverlayLine, OverlayPatch, ViewMode};
pub use render_view::{Lens, Ray, RenderView};
pub use significance::Significance;
pub(crate) use significance::{Presence, Viewer};
