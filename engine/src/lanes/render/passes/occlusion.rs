//! Ambient occlusion, from the early depth.

use crate::core::{LaneContext, LaneError};
use crate::lanes::render::effects::Filter;
use crate::lanes::render::{Pass, PassStage, Recording};

pub(super) struct Occlusion;

impl Pass for Occlusion {
    fn name(&self) -> &'static str {
        "occlusion"
    }

    fn stage(&self) -> PassStage {
        PassStage::Prepare
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        if let [noisy, smooth] = &on.targets.occlusion[..] {
            on.filter(Filter::Occlude, [None; 2], &noisy.view);
            on.filter(Filter::SmoothOut, [Some(noisy), None], &smooth.view);
        }
        Ok(())
    }
}
