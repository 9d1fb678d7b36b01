//! The frame thread's side of GORNA: it owns the agents, runs them under their contracts, and
//! trades messages with the DCC without ever waiting for it.

mod books;
mod briefing;
mod frame;
mod link;
mod names;
mod seat;

use std::time::Duration;

pub(super) use books::FrameKind;
use books::{Books, Draft};
pub use briefing::Attention;
use briefing::Briefing;
use link::{Link, Visit};
pub use names::UnknownName;
use seat::Seat;
pub(super) use seat::contain;

use crate::control::{Controls, DccInput, Outlook, Record, RoundRecord};
use crate::core::{Agent, AgentId, AgentStatus, ExecutionPhase, Lane, LaneContext, StrategyId};
use crate::infra::gpu::PassTime;
use crate::infra::sensors::{SensorReading, SensorThread, Sensors};
use crate::lanes::render::GpuLoad;

/// The agents, and all that people may ask of their negotiation.
pub struct Governor {
    seats: Vec<Seat>,
    link: Link,
    /// Whether the DCC moves to its own thread after the boot round.
    is_real_time: bool,
    visit: Visit,
    sensors: Option<SensorThread>,
    reading: SensorReading,
    controls: Controls,
    briefing: Briefing,
    outlook: Outlook,
    books: Books,
    /// The frame under way and when it began, and the rounds that no frame has run on yet.
    open: Option<(Draft, seat::Stopwatch)>,
    new_rounds: Vec<RoundRecord>,
    is_asked: bool,
    is_negotiating: bool,
    /// What the agents that cannot wait, and nobody, took of the latest frame.
    taken_ms: f32,
    lent_ms: f32,
    gpu_load: Option<GpuLoad>,
    passes: Vec<(AgentId, PassTime)>,
}

impl Governor {
    pub(super) fn new(
        agents: Vec<Box<dyn Agent>>,
        is_real_time: bool,
        is_software: bool,
        sensors: Option<Box<dyn Sensors>>,
    ) -> Self {
        let mut briefing = Briefing::default();
        briefing.situation.software = is_software;
        Self {
            seats: agents.into_iter().map(Seat::new).collect(),
            link: Link::default(),
            is_real_time,
            visit: Visit::default(),
            sensors: sensors.map(SensorThread::start),
            reading: SensorReading::default(),
            controls: Controls::default(),
            briefing,
            outlook: Outlook::default(),
            books: Books::default(),
            open: None,
            new_rounds: Vec::new(),
            is_asked: false,
            is_negotiating: false,
            taken_ms: 0.0,
            lent_ms: 0.0,
            gpu_load: None,
            passes: Vec::new(),
        }
    }

    /// Gives an agent one more strategy, which is offered in the next round.
    pub fn add_lane(&mut self, agent: AgentId, lane: Box<dyn Lane>) -> Result<(), UnknownName> {
        self.check_names(agent, None)?;
        if let Some(seat) = self.seats.iter_mut().find(|seat| seat.id == agent) {
            seat.agent.dispatcher_mut().register(lane);
            seat.is_initialized = false;
            seat.gather_offers(&LaneContext::new(), Duration::ZERO);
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
        self.check_names(agent, strategy)?;
        self.controls.rule_mut(agent).pin = strategy;
        Ok(())
    }

    /// Asks for a round, whatever the costs.
    pub fn force_round(&mut self) {
        self.link.send(DccInput::ForceRound);
    }

    /// Drops every agent to its minimum, from which they recover in steps.
    pub fn emergency_stop(&mut self) {
        self.link.send(DccInput::EmergencyStop);
    }

    /// The DCC's latest view of the situation.
    pub fn outlook(&self) -> Outlook {
        self.outlook
    }

    /// The phase in force.
    pub fn phase(&self) -> ExecutionPhase {
        self.controls.forced.phase.unwrap_or(self.briefing.situation.phase)
    }

    /// What the sensors last said. An engine that is not in real time reads none.
    pub fn sensors(&self) -> SensorReading {
        self.reading
    }

    /// Each agent's status, in the order in which they were added.
    pub fn statuses(&self) -> impl Iterator<Item = AgentStatus> {
        self.seats.iter().map(Seat::status)
    }

    /// An agent's strategies, from the lowest quality to the highest.
    pub fn strategies(&self, agent: AgentId) -> impl Iterator<Item = StrategyId> {
        let seats = self.seats.iter().filter(move |seat| seat.id == agent);
        seats.flat_map(|seat| seat.offers.iter().map(|offer| offer.strategy_id))
    }

    /// The parts of an agent's latest work on the GPU.
    pub fn passes(&self, agent: AgentId) -> impl Iterator<Item = PassTime> {
        self.passes.iter().filter(move |(owner, _)| *owner == agent).map(|(_, pass)| *pass)
    }

    /// Hands over each frame and round that is complete, in order. Only the latest 256 are kept.
    pub fn drain_records(&mut self, visit: impl FnMut(&Record)) {
        self.books.drain_to(0, visit);
    }

    /// Tells it what the window is doing, from which the Background phase follows.
    pub fn set_attention(&mut self, attention: Attention) {
        self.briefing.attention = attention;
        self.briefing.has_had_focus |= attention == Attention::Focused;
    }

    /// Tells it the display's rate, which is the automatic target on a GPU.
    pub fn set_display_rate(&mut self, hertz: f32) {
        self.briefing.situation.display_fps = Some(hertz);
    }

    /// The least time from the start of one frame to the next: the target's, or the phase's cap.
    pub fn frame_interval(&self) -> Duration {
        let fps = self.phase().frame_cap().unwrap_or(f32::MAX).min(self.outlook.target_fps);
        Duration::try_from_secs_f32(1.0 / fps).unwrap_or_default()
    }

    /// Tells it how long the host's whole previous frame took, the engine's part included and any
    /// wait for the display left out. On a software adapter that includes drawing it.
    pub fn report_busy(&mut self, busy: Duration) {
        let (Some(draft), ms) = (self.books.waiting.back_mut(), busy.as_secs_f32() * 1000.0) else {
            return;
        };
        if draft.record.outlook.software {
            draft.wall_ms = Some(ms)
        } else {
            draft.cpu_ms = draft.cpu_ms.max(ms)
        }
    }

    /// Whether a round is under way, so that frames should go on.
    pub(super) fn is_negotiating(&self) -> bool {
        self.is_negotiating
    }

    pub(super) fn shut_down(&mut self, ctx: &LaneContext<'_>) {
        self.seats.iter_mut().for_each(|seat| seat.agent.dispatcher_mut().shutdown(ctx));
    }
}
