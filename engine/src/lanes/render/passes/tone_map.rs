//! From linear light to the colours of a screen.

use crate::core::{LaneContext, LaneError};
use crate::lanes::render::ColorTarget;
use crate::lanes::render::effects::Effect;
use crate::lanes::render::{Pass, PassStage, Recording};

pub(super) struct ToneMap;

impl Pass for ToneMap {
    fn name(&self) -> &'static str {
        "tone map"
    }

    fn stage(&self) -> PassStage {
        PassStage::Picture
    }

    fn record(&mut self, on: &mut Recording<'_>, _ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let Recording { targets, picture, settings, .. } = *on;
        let (sharpens, bloom) = (settings.scale < 1.0, targets.bloom.first());
        let (variant, constants): (_, &[_]) = match (sharpens, bloom.is_some()) {
            (false, false) => (0, &[]),
            (false, true) => (1, &[("BLOOMS", 1.0)]),
            (true, false) => (2, &[("SHARPENS", 1.0)]),
            (true, true) => (3, &[("SHARPENS", 1.0), ("BLOOMS", 1.0)]),
        };
        let mut effect = Effect::new("tone_map", ColorTarget::FORMAT).variant(variant);
        effect.spec.constants = constants;
        let target = targets.toned.as_ref().map_or(picture, |toned| &toned.view);
        on.begin_effect(effect, [Some(&targets.light), bloom], target).draw(0..3, 0..1);
        Ok(())
    }
}
