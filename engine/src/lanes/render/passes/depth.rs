//! The solid surfaces' depth, for the passes that need it sooner than the surfaces give it.

use crate::core::{LaneContext, LaneError};
use crate::lanes::render::recording::{OCCLUDERS, SEEN};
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
        if on.has_early_depth {
            let adds_to_occluders = on.has_occluders && on.settings.samples() == 1;
            let list = if adds_to_occluders { OCCLUDERS } else { SEEN };
            on.draw_depth(list, &on.targets.depth, !adds_to_occluders);
        }
        Ok(())
    }
}
