//! The frame thread's side of GORNA: it owns the agents, runs them under their contracts, and
//! trades messages with the DCC without ever waiting for it.

mod accounts;
mod calls;
mod essential;
mod frame;
mod gpu_load;
mod lending;
mod link;
mod names;
mod negotiation;
mod runner;
mod situation;
mod stopwatch;
mod vram;
mod watchdog;

use std::time::Duration;

use accounts::{Accounts, OpenFrame};
use gpu_load::GpuLoad;
use lending::Lending;
use names::Names;
pub use names::UnknownName;
use negotiation::Negotiation;
use runner::AgentRunner;
pub use situation::Attention;
use situation::SituationReporter;
use stopwatch::Stopwatch;
use vram::VramRoom;
use watchdog::Watchdog;

use crate::control::{Controls, DccInput, Outlook, Record, Situation};
use crate::core::{
    Agent, AgentId, AgentStatus, Diagnostic, ExecutionPhase, Lane, LaneContext, LaneKind,
    StrategyId, contain, released,
};
use crate::infra::gpu::{Gpu, PassTime};
use crate::infra::sensors::{SensorReading, Sensors};

/// The agents, and all that people may ask of their negotiation.
pub struct Governor {
    runners: Vec<AgentRunner>,
    controls: Controls,
    reporter: SituationReporter,
    negotiation: Negotiation,
    lending: Lending,
    accounts: Accounts,
    /// The frame under way, and the time since it began.
    open: Option<(OpenFrame, Stopwatch)>,
    /// Whether the DCC moves to its own thread after the boot round.
    is_real_time: bool,
    watchdog: Watchdog,
    gpu_load: Option<GpuLoad>,
    vram: VramRoom,
}

impl Governor {
    pub(super) fn new(
        agents: Vec<Box<dyn Agent>>,
        is_real_time: bool,
        gpu: Option<&Gpu>,
        sensors: Option<Box<dyn Sensors>>,
    ) -> Self {
        Self {
            runners: agents.into_iter().map(AgentRunner::new).collect(),
            controls: Controls::default(),
            reporter: SituationReporter::new(gpu.is_some_and(Gpu::is_software), sensors),
            negotiation: Negotiation::default(),
            lending: Lending::default(),
            accounts: Accounts::default(),
            open: None,
            is_real_time,
            watchdog: Watchdog::default(),
            gpu_load: None,
            vram: VramRoom::new(gpu),
        }
    }

    /// Gives an agent one more strategy, which is offered in the next round.
    pub fn add_lane(&mut self, agent: AgentId, lane: Box<dyn Lane>) -> Result<(), UnknownName> {
        self.names().check(agent, None)?;
        if let Some(runner) = self.runners.iter_mut().find(|runner| runner.id == agent) {
            runner.agent.dispatcher_mut().register(lane);
            runner.is_initialized = false;
            runner.gather_offers(&LaneContext::new(), Duration::ZERO);
        }
        Ok(())
    }

    /// The target, forced states, pins and weights.
    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    /// Those, for changing. The DCC hears of it with the next frame.
    pub fn controls_mut(&mut self) -> &mut Controls {
        &mut self.controls
    }

    /// Makes an agent keep a strategy, or with `None` frees it.
    pub fn pin(&mut self, agent: AgentId, strategy: Option<StrategyId>) -> Result<(), UnknownName> {
        self.names().check(agent, strategy)?;
        self.controls.rule_mut(agent).pin = strategy;
        Ok(())
    }

    /// Asks for a round, whatever the costs.
    pub fn force_round(&mut self) {
        self.negotiation.link.send(DccInput::ForceRound);
    }

    /// Drops every agent to its minimum, from which they recover in steps.
    pub fn emergency_stop(&mut self) {
        self.negotiation.link.send(DccInput::EmergencyStop);
    }

    /// The DCC's latest view of the situation.
    pub fn outlook(&self) -> Outlook {
        self.negotiation.outlook
    }

    /// The phase in force.
    pub fn phase(&self) -> ExecutionPhase {
        self.controls.forced.phase.unwrap_or(self.reporter.situation.phase)
    }

    /// What the sensors last said. An engine that is not in real time reads none.
    pub fn sensors(&self) -> SensorReading {
        self.reporter.reading
    }

    /// Every agent, in the order in which to show them: those whose quality people notice most come
    /// first, and those added since the first release, a plugin's too, come after its seven.
    #[doc(hidden)]
    pub fn agents(&self) -> impl Iterator<Item = AgentId> {
        let later =
            self.runners.iter().map(|runner| runner.id).filter(|id| !released::AGENTS.contains(id));
        released::AGENTS.into_iter().chain(later)
    }

    /// Each agent's status, in the order in which they were added.
    pub fn statuses(&self) -> impl Iterator<Item = AgentStatus> {
        self.runners.iter().map(AgentRunner::status)
    }

    /// An agent's strategies, from the lowest quality to the highest.
    pub fn strategies(&self, agent: AgentId) -> impl Iterator<Item = StrategyId> {
        self.names().strategies(agent)
    }

    /// The parts of an agent's latest work on the GPU.
    pub fn passes(&self, agent: AgentId) -> impl Iterator<Item = PassTime> {
        self.accounts.passes(agent)
    }

    /// Hands over each frame and round that is complete, in order. Only the latest 256 are kept.
    pub fn drain_records(&mut self, visit: impl FnMut(&Record)) {
        self.accounts.drain_to(0, visit);
    }

    /// Tells it what the window is doing, from which the Background phase follows.
    pub fn set_attention(&mut self, attention: Attention) {
        self.reporter.set_attention(attention);
    }

    /// Tells it the display's rate, which is the automatic target on a GPU.
    pub fn set_display_rate(&mut self, hertz: f32) {
        if self.reporter.situation.display_fps.replace(hertz) != Some(hertz) {
            tracing::debug!("The display refreshes at {hertz:.0} Hz");
        }
    }

    /// The least time from the start of one frame to the next: the target's, or the phase's cap.
    pub fn frame_interval(&self) -> Duration {
        let fps =
            self.phase().frame_cap().unwrap_or(f32::MAX).min(self.negotiation.outlook.target_fps);
        Duration::try_from_secs_f32(1.0 / fps).unwrap_or_default()
    }

    /// Whether the display refreshes no faster than frames are wanted, so that vsync can pace them.
    pub(super) fn is_paced_by_display(&self) -> bool {
        let Situation { software, display_fps, .. } = self.reporter.situation;
        !software
            && display_fps.is_some_and(|hertz| hertz * self.frame_interval().as_secs_f32() < 1.02)
    }

    /// Tells it how long the host's whole previous frame took, the engine's part included and any
    /// wait for the display left out. On a software adapter that includes drawing it.
    pub fn report_busy(&mut self, busy: Duration) {
        let (Some(frame), ms) = (self.accounts.waiting.back_mut(), busy.as_secs_f32() * 1000.0)
        else {
            return;
        };
        if frame.record.outlook.software {
            frame.wall_ms = Some(ms)
        } else {
            frame.cpu_ms = frame.cpu_ms.max(ms)
        }
    }

    pub(super) fn names(&self) -> Names<'_> {
        Names(&self.runners)
    }

    /// Whether a round is under way or an agent has work left, so that frames should go on.
    pub(super) fn is_busy(&self, ctx: &LaneContext<'_>) -> bool {
        let is_busy = |runner: &AgentRunner| contain(|| Ok(runner.agent.is_busy(ctx))) == Ok(true);
        self.negotiation.is_under_way() || self.runners.iter().any(is_busy)
    }

    /// Has each agent ask for its files, and returns what is wrong with those that have been read.
    pub(super) fn preload(&mut self, ctx: &LaneContext<'_>) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        for runner in &mut self.runners {
            match contain(|| runner.agent.preload(ctx)) {
                Ok(found) => problems.extend(found),
                Err(error) => {
                    let cause =
                        format!("the {} agent could not load its files: {error}", runner.id);
                    problems.push(Diagnostic::warning(cause));
                }
            }
        }
        problems
    }

    /// The most strategies that an agent has which puts work on the GPU and is not pinned.
    pub(super) fn levels_to_try(&self) -> usize {
        let is_on_gpu =
            |lane: &dyn Lane| matches!(lane.lane_kind(), LaneKind::Render | LaneKind::Shadow);
        let tried = self.runners.iter().filter(|runner| {
            let draws =
                runner.agent.draws() || runner.agent.dispatcher().lanes().all().any(is_on_gpu);
            draws && self.controls.rule(runner.id).pin.is_none()
        });
        tried.map(|runner| runner.offers.len()).max().unwrap_or(1)
    }

    pub(super) fn shut_down(&mut self, ctx: &LaneContext<'_>) {
        for runner in &mut self.runners {
            runner.agent.dispatcher_mut().shutdown(ctx);
        }
    }
}
