//! The solid surfaces' depth, for the passes that need it sooner than the surfaces give it.

use crate::core::{LaneContext, LaneError};
use crate::infra::gpu::depth_target;
use crate::lanes::drawing::DepthUse;
use crate::lanes::render::{Pass, PassStage, Recording};

pub(super) struct EarlyDepth;

impl Pass for EarlyDepth {
    fn name(&self) -> &'static str {
        "depth"
    }

    fn stage(&self) -> PassStage {
        PassStage::Prepare
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if !on.has_early_depth {
            return Ok(());
        }
        let Recording { gpu, instances, assets, targets, .. } = *on;
        let (mut pass, drawing) = on.begin(None, Some(depth_target(&targets.depth.view, true)));
        pass.set_bind_group(0, drawing.geometry, &[0]);
        let pipeline = |class| drawing.depth_pipelines.pipeline(gpu, class, DepthUse::Camera);
        drawing.timer.count_draws(drawing.culler.draw(&mut pass, instances, assets, pipeline));
        Ok(())
    }
}
