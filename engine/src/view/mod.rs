//! Where the scene is seen from, and how much each thing matters from there.

mod frustum;
mod render_view;
mod significance;

pub(crate) use frustum::Frustum;
pub use render_view::{Grid, Lens, OverlayLine, Ray, RenderView, ViewMode};
pub use significance::Significance;
pub(crate) use significance::{Presence, Viewer};
