//! The viewport's tools, one a file.

mod place;
mod select;
mod tool;
mod toolbox;
mod transform;

pub use tool::{Claim, Tool, ToolContext};
pub(crate) use toolbox::Toolbox;

use super::gizmo::GizmoKind;
use transform::TransformTool;

impl Default for Toolbox {
    /// After Select, in the toolbar's order. The first is in hand at the start.
    fn default() -> Self {
        Self::new(vec![
            Box::new(TransformTool::new(GizmoKind::Move)),
            Box::new(TransformTool::new(GizmoKind::Rotate)),
            Box::new(TransformTool::new(GizmoKind::Scale)),
        ])
    }
}
