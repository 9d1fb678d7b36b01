//! Draws the tiles of the atlas that are out of date.

use super::{ShadowSettings, fit};
use crate::assets::gpu::GpuAssets;
use crate::core::{FrameKind, LaneContext, LaneError, Progress};
use crate::infra::gpu::{Gpu, GpuTimer, MemoryUse, TextureSpec, depth_target};
use crate::lanes::drawing::{
    Culler, DEPTH_FORMAT, DepthPass, DepthUse, Instances, Lights, ShadowAtlas, Tile, Viewpoint,
};
use crate::view::{Frustum, RenderView};

/// The tiles that a view's atlas holds. It is that view's resource.
#[derive(Default)]
pub(crate) struct DrawnTiles {
    tiles: Vec<Tile>,
    /// How many uploads and disturbances there had been when they were drawn.
    uploads: u64,
    disturbances: u64,
}

/// What the shadow lanes share. It is a resource.
#[derive(Default)]
pub(crate) struct ShadowMapper {
    tools: Option<(Culler, DepthPass)>,
    stale: Vec<Tile>,
    viewpoints: Vec<Viewpoint>,
}

impl ShadowMapper {
    pub(super) fn draw(
        &mut self,
        settings: &ShadowSettings,
        ctx: &LaneContext<'_>,
    ) -> Result<Progress, LaneError> {
        let (gpu, view, lights, assets) = (
            ctx.get::<Gpu>()?,
            ctx.get::<RenderView>()?,
            ctx.get::<Lights>()?,
            ctx.get::<GpuAssets>()?,
        );
        let (instances, mut drawn) = (ctx.get::<Instances>()?, ctx.get_mut::<DrawnTiles>()?);
        let (mut atlas, mut timer) = (ctx.get_mut::<ShadowAtlas>()?, ctx.get_mut::<GpuTimer>()?);
        atlas.tiles.clear();
        atlas.cascade_ends.clear();
        atlas.lamps.clear();
        let size = settings.atlas_size(settings.lamp_tiles_for(&lights));
        atlas.texture.take_if(|texture| texture.extent() != size);
        let is_trial = matches!(*ctx.get::<FrameKind>()?, FrameKind::Trial(_));
        if atlas.texture.is_none() || drawn.uploads != assets.generation() || is_trial {
            drawn.uploads = assets.generation();
            drawn.tiles.clear();
        }
        if atlas.texture.is_none() {
            atlas.texture = Some(gpu.texture(
                MemoryUse::Shadow,
                TextureSpec::target("shadow maps", size, DEPTH_FORMAT),
            )?);
        }
        atlas.is_soft = settings.soft;
        if !instances.bounds.is_empty() {
            if let Some(sun) = lights.suns.first().filter(|sun| sun.casts_shadows) {
                fit::cascades(sun, &view, instances.bounds, settings, &mut atlas);
            }
            fit::lamps(&lights.lamps, &view, settings, &mut atlas);
        }

        let disturbed = instances.disturbed_since(drawn.disturbances);
        drawn.disturbances = instances.disturbances;
        let is_fresh = |tile: &Tile| {
            drawn.tiles.contains(tile) && !Frustum::of(&tile.view_projection).touches(disturbed)
        };
        self.stale.clear();
        self.stale.extend(atlas.tiles.iter().filter(|tile| !is_fresh(tile)));
        drawn.tiles.clear();
        let (cascades, redrawn) =
            (atlas.cascade_ends.len(), self.stale.iter().filter(|tile| tile.corner.y == 0).count());
        // Offers describe a frame that draws the sun's maps anew.
        let is_usual = !self.stale.is_empty() && 2 * redrawn >= cascades;
        if let Some(texture) = atlas.texture.as_ref().filter(|_| !self.stale.is_empty()) {
            self.viewpoints.clear();
            self.viewpoints.extend(self.stale.iter().map(|tile| viewpoint(tile, &instances)));
            let (culler, depth) =
                self.tools.get_or_insert_with(|| (Culler::new(&gpu), DepthPass::new(&gpu)));
            let group =
                depth.bindings.group(&gpu, &culler.prepare(&gpu, &instances, &self.viewpoints)?);
            let mut encoder = gpu.encoder("shadows");
            for (index, tile) in self.stale.iter().enumerate() {
                let name = if tile.corner.y == 0 { "sun" } else { "lamps" };
                culler.cull(&gpu, &mut encoder, &instances, index, (&mut timer, name))?;
                let clears = index == 0 && self.stale.len() == atlas.tiles.len();
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    depth_stencil_attachment: Some(depth_target(&texture.view, clears)),
                    timestamp_writes: timer.render_pass(name),
                    ..Default::default()
                });
                pass.set_viewport(
                    tile.corner.x as f32,
                    tile.corner.y as f32,
                    tile.side as f32,
                    tile.side as f32,
                    0.0,
                    1.0,
                );
                pass.set_scissor_rect(tile.corner.x, tile.corner.y, tile.side, tile.side);
                if self.stale.len() < atlas.tiles.len() {
                    pass.set_pipeline(&depth.eraser);
                    pass.draw(0..3, 0..1);
                }
                pass.set_bind_group(0, &group, &[index as u32 * Viewpoint::SIZE as u32]);
                timer.count_draws(culler.draw(&mut pass, &instances, &assets, |class| {
                    depth.pipeline(&gpu, class, DepthUse::Shadow)
                }));
            }
            gpu.submit(encoder);
        }
        drawn.tiles.extend(&atlas.tiles);
        Ok(if is_usual { Progress::Done } else { Progress::Idle })
    }
}

/// A caster may stray by half a texel, which is less than surfaces are lifted to look a map up.
fn viewpoint(tile: &Tile, instances: &Instances) -> Viewpoint {
    let (exact, error) = (Viewpoint::new(tile.view_projection, instances), tile.texel / 2.0);
    match tile.lamp_at {
        Some(lamp) => exact.tolerating(lamp, 0.0, error),
        None => exact.tolerating(glam::Vec3::ZERO, error, 0.0),
    }
}
