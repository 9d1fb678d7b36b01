//! Ambient occlusion, from the early depth.

use crate::core::{LaneContext, LaneError};
use crate::lanes::drawing::MASK_FORMAT;
use crate::lanes::render::effects::Effect;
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
            on.apply(Effect::new("occlude", MASK_FORMAT), &on.stock.white, &noisy.view);
            on.apply(Effect::new("smooth_out", MASK_FORMAT), noisy, &smooth.view);
        }
        Ok(())
    }
}
