//! What glass shows: a copy of the solid surfaces and the sky, and blurred copies of that.

use crate::infra::gpu::{Bindings, Bound, GpuError, Kind, Layout, MemoryUse, Texture, TextureSpec};
use crate::lanes::render::Recording;
use crate::lanes::render::effects::Effect;
use crate::lanes::render::targets::LIGHT_FORMAT;
use glam::UVec2;

/// The bindings of `glass.wgsl`.
pub(super) const BEHIND_LAYOUT: Layout =
    Layout { stages: wgpu::ShaderStages::FRAGMENT, kinds: &[Kind::Texture; 3] };
/// How many times smaller each copy is than the picture.
const DIVISORS: [u32; 4] = [1, 4, 10, 24];
/// Apart from bloom's uses of the same effect.
const FIRST_VARIANT: usize = 100;

/// One view's. It holds nothing until that view shows glass.
#[derive(Default)]
pub(super) struct Behind {
    copies: Vec<Texture>,
    bindings: Bindings,
}

impl Behind {
    /// Copies the light as it is now.
    pub fn record(&mut self, on: &mut Recording<'_>) -> Result<(), GpuError> {
        let size = on.targets.light.extent();
        if self.copies.first().is_none_or(|copy| copy.extent() != size) {
            self.copies.clear();
            let spec = |divisor: u32| {
                TextureSpec::target("glass", (size / divisor).max(UVec2::ONE), LIGHT_FORMAT)
            };
            let made = DIVISORS
                .into_iter()
                .map(|divisor| on.gpu.texture(MemoryUse::Render, spec(divisor)));
            self.copies = made.collect::<Result<_, _>>()?;
        }
        let copy = Effect::new("copy_shaded", LIGHT_FORMAT);
        on.apply(copy, [Some(&on.targets.light), None], &self.copies[0].view);
        for (level, pair) in self.copies.windows(2).enumerate() {
            let blur = Effect::new("spread", LIGHT_FORMAT).variant(FIRST_VARIANT + level);
            on.apply(blur, [Some(&pair[0]), None], &pair[1].view);
        }
        Ok(())
    }

    /// Before its first copy, the light stands in, as an example of what will be bound.
    pub fn bound(&self, on: &Recording<'_>) -> [Bound; 3] {
        [0, 1, 3].map(|level| self.copies.get(level).unwrap_or(&on.targets.light).into())
    }

    pub fn group(&mut self, on: &Recording<'_>) -> wgpu::BindGroup {
        let bound = self.bound(on);
        self.bindings.group(on.gpu, BEHIND_LAYOUT, &bound)
    }
}
