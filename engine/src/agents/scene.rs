//! Projects and journals the document, and keeps what follows from a world up to date.

use rustc_hash::FxHashSet;

use crate::assets::Assets;
use crate::components::{
    BlockoutResolver, Geometry, GeometryResolver, Propagation, TerrainResolver, Tinting,
};
use crate::core::{
    Agent, AgentId, Diagnostic, Dispatcher, FrameTime, LaneContext, LaneError, Lifetime, Progress,
    Stage,
};
use crate::data::World;
use crate::game::Setup;
use crate::lanes::scene::{SceneLane, is_behind};
use crate::scene::{Document, Journal, MaterialFiles};

pub(super) fn plugin(setup: &mut Setup) {
    let lanes = [
        SceneLane { name: "gradual", slice_ms: 0.5, utility: 0.0 },
        SceneLane { name: "prompt", slice_ms: 4.0, utility: 2.0 },
    ];
    setup.resource_for(Lifetime::Scene, Derivation::default).importer(MaterialFiles);
    setup.resource_for(Lifetime::Scene, BlockoutResolver::default);
    let lanes = Dispatcher::new(AgentId::SCENE, lanes.into_iter().collect());
    setup.agent(SceneAgent { lanes });
}

struct SceneAgent {
    lanes: Dispatcher,
}

impl Agent for SceneAgent {
    super::works_in!(Prepare);

    /// Only the pace of its work changes.
    fn switch_visibility(&self) -> f32 {
        0.1
    }

    fn is_deferrable(&self) -> bool {
        true
    }

    fn is_busy(&self, ctx: &LaneContext<'_>) -> bool {
        is_behind(ctx)
    }

    fn preload(&mut self, ctx: &LaneContext<'_>) -> Result<Vec<Diagnostic>, LaneError> {
        let world = ctx.get::<World>()?;
        #[expect(clippy::mutable_key_type, reason = "a handle hashes by its identity alone")]
        let models: FxHashSet<_> =
            world.query::<&Geometry>().filter_map(Geometry::handle).collect();
        let others = world.query::<&Geometry>().flat_map(Geometry::other_problems);
        let derivation = ctx.get::<Derivation>()?;
        let others = others.chain(derivation.terrains.problems());
        Ok(models.into_iter().flat_map(|model| model.diagnostics()).chain(others).collect())
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        match stage {
            // The bound on lost work is no strategy's to trade.
            Stage::Prepare => {
                if let Ok(mut journal) = ctx.get_mut::<Journal>() {
                    journal.follow(&*ctx.get::<Document>()?);
                }
            }
            // What is posed must be known first.
            Stage::Animate => resolve(ctx)?,
            Stage::Simulate if ctx.get::<FrameTime>()?.is_simulating() => derive(ctx)?,
            Stage::Extract => derive(ctx)?,
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        if is_behind(ctx) { self.lanes.run(ctx) } else { Ok(Progress::Idle) }
    }
}

/// What keeps one world's geometry, tints and global transforms in step with their sources.
#[derive(Default)]
struct Derivation {
    geometry: GeometryResolver,
    terrains: TerrainResolver,
    tinting: Tinting,
    propagation: Propagation,
}

fn resolve(ctx: &LaneContext<'_>) -> Result<(), LaneError> {
    let (mut world, mut assets) = (ctx.get_mut::<World>()?, ctx.get_mut::<Assets>()?);
    let (mut derivation, document) = (ctx.get_mut::<Derivation>()?, ctx.get::<Document>()?);
    ctx.get_mut::<BlockoutResolver>()?.run(&mut world);
    derivation.terrains.run(&mut world, &mut assets, &|file| document.edited_terrain(file));
    derivation.geometry.run(&mut world, &mut assets);
    Ok(())
}

fn derive(ctx: &LaneContext<'_>) -> Result<(), LaneError> {
    resolve(ctx)?;
    let (mut derivation, mut world) = (ctx.get_mut::<Derivation>()?, ctx.get_mut::<World>()?);
    derivation.tinting.run(&mut world);
    derivation.propagation.run(&mut world);
    Ok(())
}
