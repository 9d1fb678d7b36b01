//! Game code, in the order in which it was added.

use std::time::{Duration, Instant};

use super::state::{GameState, Request};
use super::world::GameWorld;
use crate::core::{FrameTime, LaneContext, LaneError, Ref, contain};

/// How far one run moves a system's usual time.
const LEARNING_RATE: f32 = 0.2;

type System = Box<dyn FnMut(&mut GameWorld<'_>)>;

/// In which frames of a game a system runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tempo {
    Simulated,
    PausedToo,
}

/// It is a resource, which the script agent runs.
#[derive(Default)]
pub(crate) struct Systems {
    pub(super) on_start: Vec<System>,
    pub(super) each_frame: Vec<(System, Tempo)>,
    pub flexible: Vec<FlexibleSystem>,
}

impl Systems {
    /// Runs those that are due in every frame, and in a scene's first those that start it.
    pub fn run_frame(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let mut game = ctx.get_mut::<GameState>()?;
        let is_first = !std::mem::replace(&mut game.has_started, true);
        let is_simulating = ctx.get::<FrameTime>()?.is_simulating();
        game.signals_and_uses.deliver();
        if is_simulating {
            game.events.deliver();
        }
        drop(game);
        if is_first {
            for system in &mut self.flexible {
                system.last_run = Duration::ZERO;
            }
        }
        let starting = if is_first { &mut self.on_start[..] } else { &mut [] };
        let due = self.each_frame.iter_mut().filter(|it| is_simulating || it.1 == Tempo::PausedToo);
        for system in starting.iter_mut().chain(due.map(|(system, _)| system)) {
            run(system, ctx)?;
        }
        Ok(())
    }
}

/// A system that may be left out of some frames.
pub(crate) struct FlexibleSystem {
    system: System,
    /// In simulated time.
    last_run: Duration,
    /// What a run has lately taken.
    pub usual_ms: f32,
}

impl FlexibleSystem {
    pub(super) fn new(system: System) -> Self {
        Self { system, last_run: Duration::ZERO, usual_ms: 0.0 }
    }

    /// Runs it for all the time that has been simulated since it last ran.
    pub fn run(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let mut time = *ctx.get::<FrameTime>()?;
        time.delta = time.elapsed.saturating_sub(self.last_run);
        self.last_run = time.elapsed;
        let (mut ctx, started) = (ctx.child(), Instant::now());
        ctx.insert(Ref::new(&time))?;
        run(&mut self.system, &ctx)?;
        self.usual_ms += LEARNING_RATE * (started.elapsed().as_secs_f32() * 1000.0 - self.usual_ms);
        Ok(())
    }
}

/// The editor holds unsaved work, so a system's panic ends the game and nothing else.
fn run(system: &mut System, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
    if ctx.get::<GameState>()?.failure.is_some() {
        return Ok(());
    }
    if let Err(error) = contain(|| GameWorld::lend(ctx, system)) {
        tracing::error!("A game system failed, so play has stopped: {error}");
        let mut game = ctx.get_mut::<GameState>()?;
        (game.request, game.failure) = (Some(Request::Quit), Some(error));
    }
    Ok(())
}
