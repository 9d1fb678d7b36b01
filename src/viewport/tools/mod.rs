//! The viewport's tools, one a file.

mod array;
mod blockout;
mod brush;
pub(crate) mod measure;
mod options;
pub(crate) mod paint;
mod place;
pub(crate) mod scatter;
mod select;
mod terrain;
mod tool;
mod toolbox;
mod transform;

pub use tool::{Claim, Tool, ToolContext};
pub(crate) use toolbox::Toolbox;

use super::gizmo::GizmoKind;
use transform::TransformTool;

impl Default for Toolbox {
    /// After Select, in the order of their buttons. The first is in hand at the start.
    fn default() -> Self {
        Self::new(vec![
            Box::new(TransformTool::new(GizmoKind::Move)),
            Box::new(TransformTool::new(GizmoKind::Rotate)),
            Box::new(TransformTool::new(GizmoKind::Scale)),
            Box::new(paint::PaintTool::default()),
            Box::new(scatter::ScatterTool::default()),
            Box::new(blockout::BlockoutTool::default()),
            Box::new(terrain::TerrainTool::default()),
            Box::new(array::ArrayTool::default()),
            Box::new(measure::MeasureTool::default()),
        ])
    }
}
