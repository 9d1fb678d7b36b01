//! Draws the cells of the atlas that the view needs and that are out of date.

use glam::{UVec2, Vec2, Vec3};

use super::fit::Fitter;
use super::kept::Stale;
use super::{Doubt, KeptTiles, ShadowSettings};
use crate::assets::gpu::GpuAssets;
use crate::core::{FrameKind, FrameTime, LaneContext, LaneError, Progress, ResourceBudget};
use crate::infra::gpu::{Compiler, Gpu, GpuTimer, MemoryUse, Texture, TextureSpec, depth_target};
use crate::lanes::drawing::{
    Cells, Culler, DEPTH_FORMAT, DepthPipelines, DepthUse, Drawer, Instances, Lights, Question,
    ReceiverSearch, Search, Searching, SeenShare, ShadowAtlas, ShadowMaps, Sight, Tile, Viewpoint,
};
use crate::view::RenderView;

/// Tiles share a pass as far as their lists fit in this.
const MOST_LIST_BYTES: u64 = 4 << 20;
/// In pixels, for the occluders that decide which shadows are seen.
const OCCLUDER_ERROR: f32 = 1.0;

/// What the shadow lanes share. It is a resource.
#[derive(Default)]
pub(crate) struct ShadowMapper {
    culler: Culler,
    pipelines: DepthPipelines,
    needed: Vec<Cells>,
    ranking: Vec<(f32, usize)>,
    stale: Vec<Stale>,
    receivers: ReceiverSearch,
    questions: Vec<Question>,
    viewpoints: Vec<Viewpoint>,
}

/// Which of the stale cells a frame has brought up to date.
#[derive(Clone, Copy)]
enum Drawn {
    All,
    /// Only the GPU knows which restless ones are seen, so none counts as valid.
    SettledAndSeen,
    /// Some pipeline was not ready.
    WithCastersMissing,
}

impl ShadowMapper {
    /// For each map that was last drawn, where its lamp is unless it is the sun's, and the share of it.
    pub fn redrawn(&self) -> impl Iterator<Item = (Option<Vec3>, f32)> {
        let share = |cells: Cells| cells.count() as f32 / Cells::ALL.count() as f32;
        self.stale.iter().map(move |it| (it.tile.lamp_at, share(it.settled | it.restless)))
    }

    pub(super) fn draw(
        &mut self,
        settings: &ShadowSettings,
        ctx: &LaneContext<'_>,
    ) -> Result<Progress, LaneError> {
        let (gpu, view, lights) =
            (ctx.get::<Gpu>()?, ctx.get::<RenderView>()?, ctx.get::<Lights>()?);
        let (instances, assets) = (ctx.get::<Instances>()?, ctx.get::<GpuAssets>()?);
        let (atlas, kept) =
            (&mut *ctx.get_mut::<ShadowAtlas>()?, &mut *ctx.get_mut::<KeptTiles>()?);
        let size = settings.atlas_size(settings.lamp_tiles_for(&lights));
        make_room(atlas, kept, (settings, size), ctx)?;
        let atlas = &mut atlas.maps;
        atlas.tiles.clear();
        atlas.cascade_ends.clear();
        atlas.lamps.clear();
        atlas.is_soft = settings.soft;
        kept.age(settings, assets.generation(), &instances);

        self.needed.clear();
        if !instances.bounds.is_empty() {
            let (view, instances) = (&*view, &*instances);
            let Self { needed, ranking, .. } = self;
            let mut fitter = Fitter { view, settings, instances, kept, atlas, needed, ranking };
            if let Some(sun) = lights.suns.first().filter(|sun| sun.casts_shadows) {
                fitter.cascades(sun);
            }
            fitter.lamps(&lights);
        }
        let is_usual = self.find_stale(atlas, kept);
        let (mut doubt, seen_share) =
            (ctx.get_mut::<Doubt>()?, ctx.get::<SeenShare>()?.of_instances);
        let sight = doubt.sight((&gpu, &view), (&instances, seen_share), &self.stale);
        let Some(texture) = atlas.texture.as_ref().filter(|_| !self.stale.is_empty()) else {
            return Ok(Progress::Idle);
        };

        let compiler = ctx.get::<Compiler>()?;
        let setbacks = compiler.setbacks();
        let drawer = Drawer { gpu: &gpu, instances: &instances, assets: &assets };
        let (timer, sight) = (&mut *ctx.get_mut::<GpuTimer>()?, sight.map(|sight| (sight, &*view)));
        let drawn = self.redraw(drawer, &compiler, (texture, timer), sight)?;
        for Stale { tile, settled, restless } in &self.stale {
            let valid = kept.valid(tile);
            *valid = *valid
                | match drawn {
                    Drawn::All => *settled | *restless,
                    Drawn::SettledAndSeen => *settled,
                    Drawn::WithCastersMissing => Cells::NONE,
                };
        }
        Ok(match compiler.setbacks() == setbacks {
            true if is_usual => Progress::Done,
            true => Progress::Backlog,
            false => Progress::Idle,
        })
    }

    /// Says whether the frame is such as offers describe: one that draws most of the maps anew.
    fn find_stale(&mut self, atlas: &mut ShadowMaps, kept: &mut KeptTiles) -> bool {
        self.stale.clear();
        let (mut wanted, mut redrawn) = (0, 0);
        for (at, (tile, needed)) in atlas.tiles.iter().zip(&self.needed).enumerate() {
            let invalid = !*kept.valid(tile);
            self.stale.extend(kept.stale(tile, *needed));
            if tile.lamp_at.is_none() {
                atlas.drawn[at] = *needed | !invalid;
            }
            (wanted, redrawn) = (wanted + needed.count(), redrawn + (*needed & invalid).count());
        }
        2 * redrawn >= wanted
    }

    /// With a `sight`, restless cells are drawn only where its view sees something.
    fn redraw(
        &mut self,
        drawer: Drawer<'_>,
        compiler: &Compiler,
        (texture, timer): (&Texture, &mut GpuTimer),
        sight: Option<(&mut Sight, &RenderView)>,
    ) -> Result<Drawn, LaneError> {
        let Self { culler, pipelines, stale, viewpoints, receivers, questions, .. } = self;
        let Drawer { gpu, instances, .. } = drawer;
        let lists = (MOST_LIST_BYTES / Culler::list_bytes(instances).max(1)).max(1) as usize;
        let rounds = || {
            let kinds = stale.chunk_by(|a, b| a.tile.lamp_at.is_some() == b.tile.lamp_at.is_some());
            kinds.flat_map(|kind| kind.chunks(lists))
        };
        viewpoints.clear();
        questions.clear();
        for (list, Stale { tile, settled, restless }) in rounds().flat_map(|round| (0..).zip(round))
        {
            let map = viewpoint(tile, instances).filling(list, list);
            viewpoints.push(map.limited_to(*settled | *restless));
            questions.push(Question::new(map.limited_to(*restless), *settled));
        }
        viewpoints.extend(
            sight
                .as_ref()
                .map(|(_, view)| Viewpoint::through(view, view.size, OCCLUDER_ERROR, instances)),
        );
        culler.prepare(gpu, instances, viewpoints)?;

        let (mut encoder, mut first, mut drawn) = (gpu.encoder("shadows"), 0, Drawn::All);
        if let Some((sight, _)) = sight {
            let on =
                Searching { drawer, compiler, culler, pipelines, encoder: &mut encoder, timer };
            if receivers.record(on, sight, questions)? {
                drawn = Drawn::SettledAndSeen;
            }
        }
        for round in rounds() {
            let name = if round[0].tile.lamp_at.is_none() { "sun" } else { "lamps" };
            let mut pass = timer.begin_compute(&mut encoder, name);
            for viewpoint in first..first + round.len() {
                culler.find((gpu, compiler), &mut pass, instances, (Search::InCells, viewpoint));
            }
            drop(pass);

            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depth_target(&texture.view, false)),
                timestamp_writes: timer.render_pass(name),
                ..Default::default()
            });
            for (list, Stale { tile, settled, restless }) in round.iter().enumerate() {
                aim_at(&mut pass, tile, *settled | *restless);
                culler.look_from(&mut pass, first + list);
                pipelines.erase(compiler, &mut pass);
                // Where a caster spills into valid cells, it draws what they already hold.
                timer.count_draws(culler.draw(&mut pass, drawer, list as u32, |setting| {
                    let pipeline = pipelines.get(compiler, setting.class, DepthUse::Shadow);
                    if pipeline.is_none() {
                        drawn = Drawn::WithCastersMissing;
                    }
                    pipeline
                }));
            }
            first += round.len();
        }
        gpu.submit(encoder);
        Ok(drawn)
    }
}

/// Gives the atlas a texture of `size`. After a switch the old one fades out, if there is room for both.
fn make_room(
    atlas: &mut ShadowAtlas,
    kept: &mut KeptTiles,
    (settings, size): (&ShadowSettings, UVec2),
    ctx: &LaneContext<'_>,
) -> Result<(), LaneError> {
    let (gpu, now) = (ctx.get::<Gpu>()?, ctx.get::<FrameTime>()?.now);
    let (spec, budget) =
        (TextureSpec::target("shadow maps", size, DEPTH_FORMAT), ctx.get::<ResourceBudget>());
    let budget = budget.ok().filter(|budget| budget.may_fade);
    let has_room = |it: &ResourceBudget| {
        it.memory_limit.is_none_or(|limit| atlas.maps.bytes() + spec.bytes() <= limit)
    };
    if budget.is_none() {
        atlas.fading = None;
    } else if !kept.were_drawn_under(settings) && budget.as_deref().is_some_and(has_room) {
        atlas.begin_fade();
    }
    atlas.go_on_fading(now);
    let is_trial = matches!(*ctx.get::<FrameKind>()?, FrameKind::Trial(_));
    atlas.shown_at = (!is_trial).then_some(now);

    atlas.maps.texture.take_if(|texture| texture.extent() != size);
    if atlas.maps.texture.is_none() || is_trial {
        kept.forget();
    }
    if atlas.maps.texture.is_none() {
        let made = gpu.texture(MemoryUse::Shadow, spec);
        if made.is_err() {
            (atlas.maps, atlas.fading) = Default::default();
        }
        atlas.maps.texture = Some(made?);
    }
    Ok(())
}

fn aim_at(pass: &mut wgpu::RenderPass<'_>, tile: &Tile, cells: Cells) {
    let (corner, side) = (tile.corner.as_vec2(), tile.side as f32);
    pass.set_viewport(corner.x, corner.y, side, side, 0.0, 1.0);
    let (first, end) = cells.extent();
    let (from, to) =
        (first * tile.side / Cells::SIDE, (end * tile.side).map(|it| it.div_ceil(Cells::SIDE)));
    let (at, size) = (tile.corner + from, to - from);
    pass.set_scissor_rect(at.x, at.y, size.x, size.y);
}

/// A caster may stray by half a texel, which is less than surfaces are lifted to look a map up.
fn viewpoint(tile: &Tile, instances: &Instances) -> Viewpoint {
    let error = match tile.lamp_at {
        Some(lamp) => (lamp, Vec2::Y * tile.texel / 2.0),
        None => (Vec3::ZERO, Vec2::X * tile.texel / 2.0),
    };
    Viewpoint::new((tile.view_projection, UVec2::splat(tile.side)), error, instances)
}
