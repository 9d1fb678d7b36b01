//! The outline around a view's chosen entities, at the picture's full size.

use glam::{BVec3, UVec2, Vec2, Vec3};

use crate::assets::Bounds;
use crate::core::{LaneContext, LaneError, Lifetime, Resources};
use crate::data::{Entity, World};
use crate::infra::gpu::{MemoryUse, Texture, TextureSpec, color_target};
use crate::lanes::drawing::{DepthUse, MASK_FORMAT, OrderedDraws};
use crate::lanes::render::effects::Effect;
use crate::lanes::render::{ColorTarget, Pass, PassStage, Recording, RenderView};

/// Past this many outlined parts, finding their extent costs more than it saves.
const FEW_PARTS: usize = 256;

pub(super) struct Outline;

/// What one view outlines.
#[derive(Default)]
struct Outlined {
    /// The entities and the instances' layout that `slots` was found for.
    slots_for: (Vec<Entity>, u64),
    slots: Vec<u32>,
    draws: OrderedDraws,
    mask: Option<Texture>,
}

impl Pass for Outline {
    fn name(&self) -> &'static str {
        "overlays"
    }

    fn stage(&self) -> PassStage {
        PassStage::Overlay
    }

    fn install(&mut self, resources: &mut Resources) {
        resources.insert_for(Lifetime::View, Outlined::default);
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let Recording { gpu, view, drawer, compiler, picture, .. } = *on;
        let instances = drawer.instances;
        let Outlined { slots_for, slots, draws, mask } = &mut *ctx.get_mut::<Outlined>()?;
        if slots_for.0 != view.outlined || slots_for.1 != instances.layout {
            let world = ctx.get::<World>()?;
            slots.clear();
            slots.extend(
                view.outlined.iter().flat_map(|entity| instances.slots_of(&world, *entity)),
            );
            slots.sort_unstable_by_key(|slot| instances.batch_index(*slot));
            draws.set(gpu, instances, slots)?;
            slots_for.0.clone_from(&view.outlined);
            slots_for.1 = instances.layout;
        }
        let bounds = || {
            slots.iter().map(|slot| instances.bounds_of(*slot)).fold(Bounds::EMPTY, Bounds::union)
        };
        let extent = (slots.len() <= FEW_PARTS).then(|| on_screen(bounds(), view)).flatten();
        let (corner, size) = extent.unwrap_or((UVec2::ZERO, view.size));
        if draws.is_empty() || size.min_element() == 0 {
            return Ok(());
        }
        mask.take_if(|mask| mask.extent() != view.size);
        let mask = match mask {
            Some(mask) => mask,
            none => none.insert(gpu.texture(
                MemoryUse::Render,
                TextureSpec::target("outline", view.size, MASK_FORMAT),
            )?),
        };

        let (mut pass, drawing) = on.begin(Some(color_target(&mask.view, true)), None);
        drawing.culler.look_from(&mut pass, 0);
        drawing.timer.count_draws(draws.draw(&mut pass, drawer, |setting| {
            drawing.depth_pipelines.get(compiler, setting.class, DepthUse::Mask)
        }));
        drop(pass);

        let effect =
            Effect::blended("outline", ColorTarget::FORMAT, wgpu::BlendState::ALPHA_BLENDING);
        if let Some(mut pass) = on.begin_effect(effect, [Some(mask), None], picture) {
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }
}

/// The corner and size of the pixels around `bounds`, unless it reaches behind the camera.
fn on_screen(bounds: Bounds, view: &RenderView) -> Option<(UVec2, UVec2)> {
    let (low, high) = (0..8).try_fold((Vec2::MAX, Vec2::MIN), |(low, high), corner: u8| {
        let side = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let pixel = view.project(Vec3::select(side, bounds.max, bounds.min))?;
        Some((low.min(pixel), high.max(pixel)))
    })?;
    let border = 5.0 * view.pixels_per_point;
    let [low, high] = [low - border, high + border].map(|pixel| pixel.as_uvec2().min(view.size));
    Some((low, high.saturating_sub(low)))
}
