//! Blurs along edges, and enlarges to the full size on the way.

use crate::core::{LaneContext, LaneError};
use crate::lanes::render::effects::Filter;
use crate::lanes::render::{AntiAliasing, Pass, PassStage, Recording};

pub(super) struct EdgeFilter;

impl Pass for EdgeFilter {
    fn name(&self) -> &'static str {
        "edges"
    }

    fn stage(&self) -> PassStage {
        PassStage::Picture
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if let Some(toned) = &on.targets.toned
            && on.settings.anti_aliasing == AntiAliasing::Filter
        {
            on.filter(Filter::SmoothEdges, [Some(toned), None], on.picture);
        }
        Ok(())
    }
}
