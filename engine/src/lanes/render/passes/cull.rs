//! Finds the instances that the view sees.

use crate::core::{LaneContext, LaneError};
use crate::lanes::render::{Pass, PassStage, Recording};

pub(super) struct Cull;

impl Pass for Cull {
    fn name(&self) -> &'static str {
        "cull"
    }

    fn stage(&self) -> PassStage {
        PassStage::Prepare
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        on.culler.cull(on.gpu, &mut on.encoder, on.instances, 0, (on.timer, on.name))?;
        Ok(())
    }
}
