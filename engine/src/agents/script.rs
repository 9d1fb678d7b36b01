//! Runs game systems, scripts and the game's interface. Only what has opted in is traded.

use std::time::{Duration, Instant};

use crate::assets::{Assets, Handle};
use crate::components::Script;
use crate::core::{
    Agent, AgentId, Cost, Diagnostic, Dispatcher, FrameTime, Lane, LaneContext, LaneError,
    LaneKind, Lifetime, Offer, Progress, ResourceBudget, Stage,
};
use crate::data::World;
use crate::game::{GameWorld, Interface, Listener, Options, Playthrough, Saves, Setup, Systems};
use crate::script::{CodeFiles, FieldFiles, ScriptCode, Scripts};
use crate::view::{Canvas, Significance};

pub(super) fn plugin(setup: &mut Setup) {
    let lane = |name, interval, utility| ScriptLane { name, interval, utility };
    let lanes = [
        lane("eighth", 8, 0.0),
        lane("quarter", 4, 3.0),
        lane("half", 2, 5.0),
        lane("full", 1, 6.0),
    ];
    setup.importer(CodeFiles).importer(FieldFiles);
    setup.resource(Options::default()).resource(Saves::default());
    setup.resource_for(Lifetime::Play, Playthrough::default);
    setup
        .resource_for(Lifetime::Scene, Turns::default)
        .resource_for(Lifetime::Scene, Scripts::default);
    setup
        .resource_for(Lifetime::Scene, Interface::default)
        .resource_for(Lifetime::Scene, Canvas::default);
    setup.agent(ScriptAgent {
        lanes: Dispatcher::new(AgentId::SCRIPT, lanes.into_iter().collect()),
    });
}

struct ScriptAgent {
    lanes: Dispatcher,
}

impl Agent for ScriptAgent {
    super::works_in!(Script);

    /// What changes is small on the screen, or out of sight.
    fn switch_visibility(&self) -> f32 {
        0.5
    }

    fn preload(&mut self, ctx: &LaneContext<'_>) -> Result<Vec<Diagnostic>, LaneError> {
        let (world, mut assets) = (ctx.get::<World>()?, ctx.get_mut::<Assets>()?);
        let mut paths: Vec<_> = world.query::<&Script>().map(|script| &script.path).collect();
        paths.sort_unstable();
        paths.dedup();
        let scripts = paths.into_iter().filter(|path| !path.is_empty());
        let scripts: Vec<Handle<ScriptCode>> =
            scripts.map(|path| assets.load(path.as_str())).collect();
        let problems = ctx.get_mut::<Interface>()?.preload(&world, &mut assets);
        Ok(scripts.iter().flat_map(Handle::diagnostics).chain(problems).collect())
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        match stage {
            Stage::Script if ctx.get::<FrameTime>()?.runs_logic() => {
                if ctx.get_mut::<Interface>()?.follow_input(ctx)? == Listener::Game {
                    ctx.get_mut::<Systems>()?.run_frame(ctx)?;
                    let mut scripts = ctx.get_mut::<Scripts>()?;
                    GameWorld::lend(ctx, |game| scripts.run_steady(game))??;
                }
                Ok(())
            }
            Stage::Extract => ctx.get_mut::<Interface>()?.lay_out(ctx),
            _ => Ok(()),
        }
    }
}

/// The flexible systems take turns, which spreads them evenly over the frames.
#[derive(Default)]
struct Turns {
    next: usize,
    /// How many runs are due.
    owed: f32,
}

/// Runs each flexible system once in `interval` frames, and each flexible script at least as often.
struct ScriptLane {
    name: &'static str,
    interval: u8,
    utility: f32,
}

impl Lane for ScriptLane {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Script
    }

    /// A frame in which any is due.
    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let (Ok(systems), Ok(time)) = (ctx.get::<Systems>(), ctx.get::<FrameTime>()) else {
            return 0.0;
        };
        let count = systems.flexible.len();
        if !time.is_simulating() {
            return 0.0;
        }
        let scripts_ms = ctx.get::<Scripts>().map_or(0.0, |it| it.flexible_ms(self.interval));
        let all_ms: f32 = systems.flexible.iter().map(|system| system.usual_ms).sum();
        scripts_ms + all_ms * count.div_ceil(self.interval.into()) as f32 / count.max(1) as f32
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.run(ctx).map(drop)
    }

    fn run(&mut self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        if !ctx.get::<FrameTime>()?.is_simulating() {
            return Ok(Progress::Idle);
        }
        let (mut scripts, significance) = (ctx.get_mut::<Scripts>()?, ctx.get::<Significance>()?);
        let has_run =
            GameWorld::lend(ctx, |game| scripts.run_flexible(game, self.interval, &significance))?;
        Ok(match self.run_systems(ctx)? {
            Progress::Idle if has_run => Progress::Done,
            progress => progress,
        })
    }
}

impl ScriptLane {
    fn run_systems(&self, ctx: &LaneContext<'_>) -> Result<Progress, LaneError> {
        let (mut systems, mut turns) = (ctx.get_mut::<Systems>()?, ctx.get_mut::<Turns>()?);
        let flexible = &mut systems.flexible;
        let count = flexible.len() as f32;
        turns.owed = (turns.owed + count / f32::from(self.interval)).min(count);
        if turns.owed < 1.0 {
            return Ok(Progress::Idle);
        }
        let deadline = ctx.get::<ResourceBudget>()?.deadline(Duration::MAX);
        loop {
            flexible[turns.next].run(ctx)?;
            *turns = Turns { next: (turns.next + 1) % flexible.len(), owed: turns.owed - 1.0 };
            if turns.owed < 1.0 {
                return Ok(Progress::Done);
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Progress::Backlog);
            }
        }
    }
}
