//! Spreads the brightest light, down through ever smaller textures and up again.

use crate::core::{LaneContext, LaneError};
use crate::lanes::render::effects::Effect;
use crate::lanes::render::targets::LIGHT_FORMAT;
use crate::lanes::render::{Pass, PassStage, Recording};

const ADD: wgpu::BlendComponent =
    wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };

pub(super) struct Bloom;

impl Pass for Bloom {
    fn name(&self) -> &'static str {
        "bloom"
    }

    fn stage(&self) -> PassStage {
        PassStage::Picture
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let levels = &on.targets.bloom;
        let Some(largest) = levels.first() else { return Ok(()) };
        on.apply(
            Effect::new("find_glare", LIGHT_FORMAT),
            [Some(&on.targets.light), None],
            &largest.view,
        );
        for level in 1..levels.len() {
            let down = Effect::new("spread", LIGHT_FORMAT).variant(level);
            on.apply(down, [Some(&levels[level - 1]), None], &levels[level].view);
        }
        for level in (1..levels.len()).rev() {
            let up = Effect::blended(
                "spread",
                LIGHT_FORMAT,
                wgpu::BlendState { color: ADD, alpha: ADD },
            );
            on.apply(
                up.variant(levels.len() + level),
                [Some(&levels[level]), None],
                &levels[level - 1].view,
            );
        }
        Ok(())
    }
}
