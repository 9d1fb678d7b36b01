//! Shows a document's edits in the world, a slice of time in each frame.

use std::time::Duration;

use crate::core::{Cost, Lane, LaneContext, LaneError, LaneKind, Offer, Progress, ResourceBudget};
use crate::data::World;
use crate::scene::{Document, Projection};

/// Projects edits for so long a frame.
pub(crate) struct SceneLane {
    pub name: &'static str,
    pub slice_ms: f32,
    pub utility: f32,
}

/// Whether the context's world lacks some of the document's edits. A playing world takes none.
pub(crate) fn is_behind(ctx: &LaneContext<'_>) -> bool {
    let (Ok(document), Ok(projection)) = (ctx.get::<Document>(), ctx.get::<Projection>()) else {
        return false;
    };
    !projection.is_current(&document)
}

impl Lane for SceneLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Scene
    }

    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        if ctx.get::<Projection>().is_ok_and(|projection| projection.has_backlog()) {
            self.slice_ms
        } else {
            0.0
        }
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let slice = Duration::from_secs_f32(self.slice_ms / 1000.0);
        let deadline = ctx.get::<ResourceBudget>()?.deadline(slice);
        let (document, mut world) = (ctx.get::<Document>()?, ctx.get_mut::<World>()?);
        ctx.get_mut::<Projection>()?.sync_until(&document, &mut world, deadline);
        Ok(Progress::Backlog)
    }
}
