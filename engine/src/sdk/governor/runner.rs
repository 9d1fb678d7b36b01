//! One agent under the governor: its offers, its contract and its conduct.

use std::sync::Arc;
use std::time::Duration;

use super::calls;
use super::essential::EssentialWork;
use super::stopwatch::{Stopwatch, burn, to_ms};
use crate::control::{AgentFrame, AgentRule, Fault};
use crate::core::{
    Agent, AgentId, AgentStatus, Cost, Cut, FrameKind, LaneContext, LaneError, NegotiationResponse,
    PhaseWeights, Progress, Ref, ResourceBudget, StrategyId, StrategyOption, contain, offer_under,
};
use crate::telemetry::Outcome;

const STALL_FRAMES: u32 = 15;
/// How long a failed lane is left alone, at first and at most.
const RETRY: (Duration, Duration) = (Duration::from_secs(3), Duration::from_secs(120));
/// The share by which a declared cost must move before the DCC is told.
const NOTICEABLE: f32 = 0.04;
/// How far one frame moves an agent's health, and how far it must move before the DCC is told.
const HEALTH_RATE: f32 = 0.12;
const NOTICEABLE_HEALTH: f32 = 0.02;
/// How long an agent that is made to overrun takes, in frames at the target rate.
const FORCED_OVERRUN: f32 = 2.5;

struct Failure {
    strategy: StrategyId,
    until: Duration,
    pause: Duration,
}

pub(super) struct AgentRunner {
    pub agent: Box<dyn Agent>,
    pub id: AgentId,
    /// From the lowest quality to the highest.
    pub offers: Vec<StrategyOption>,
    told: Vec<StrategyOption>,
    pub budget: Option<ResourceBudget>,
    pub expected: Cost,
    pub is_initialized: bool,
    pub essential: EssentialWork,
    failures: Vec<Failure>,
    last_run: Option<StrategyId>,
    stalled_frames: u32,
    health: f32,
    told_status: (f32, bool),
    message: Option<Arc<str>>,
}

impl AgentRunner {
    pub fn new(agent: Box<dyn Agent>) -> Self {
        let mut runner = Self {
            id: agent.dispatcher().id(),
            agent,
            offers: Vec::new(),
            told: Vec::new(),
            budget: None,
            expected: Cost::default(),
            is_initialized: false,
            essential: EssentialWork::default(),
            failures: Vec::new(),
            last_run: None,
            stalled_frames: 0,
            health: 1.0,
            told_status: (1.0, false),
            message: None,
        };
        runner.gather_offers(&LaneContext::new(), Duration::ZERO);
        runner
    }

    pub fn gather_offers(&mut self, ctx: &LaneContext<'_>, now: Duration) {
        self.offers.clear();
        for lane in self.agent.dispatcher().lanes().all() {
            let strategy = StrategyId::new(lane.strategy_name());
            let offer = contain(|| calls::offer(&*self.agent, lane, ctx))
                .ok()
                .filter(|it| (it.cost.cpu_ms + it.cost.gpu_ms + it.utility).is_finite());
            let mut option =
                offer.map_or(StrategyOption::new(strategy, Cost::default(), 0.0), |it| {
                    StrategyOption {
                        scaling: it.scaling,
                        rests: it.rests,
                        ..StrategyOption::new(strategy, it.cost, it.utility)
                    }
                });
            option.failing = offer.is_none()
                || self.failures.iter().any(|it| it.strategy == strategy && now < it.until);
            if offer.is_none() && self.message.is_none() && self.is_initialized {
                tracing::warn!("The {} agent's {strategy} lane makes no usable offer", self.id);
                self.message = Some(format!("{strategy} makes no usable offer").into());
            }
            let place = self.offers.partition_point(|held| held.utility <= option.utility);
            self.offers.insert(place, option);
        }
    }

    /// The offers, if they were asked for or have changed noticeably.
    pub fn response(&mut self, is_asked: bool) -> Option<NegotiationResponse> {
        let near = |a: f32, b: f32| (a - b).abs() <= NOTICEABLE * a.max(b) + 0.01;
        // Memory must be the same exactly, since a lane may be waiting at its limit.
        let is_same = |(a, b): (&StrategyOption, &StrategyOption)| {
            (a.strategy_id, a.failing, a.scale()) == (b.strategy_id, b.failing, b.scale())
                && near(a.cost.cpu_ms, b.cost.cpu_ms)
                && near(a.cost.gpu_ms, b.cost.gpu_ms)
                && a.cost.vram_bytes == b.cost.vram_bytes
        };
        if !is_asked
            && self.told.len() == self.offers.len()
            && self.told.iter().zip(&self.offers).all(is_same)
        {
            return None;
        }
        self.told.clone_from(&self.offers);
        let mut response = NegotiationResponse::new(self.id, self.offers.iter().copied());
        response.deferrable = self.agent.is_deferrable();
        // An agent that panics here has the usual weights and visibility.
        response.switch_visibility = contain(|| Ok(self.agent.switch_visibility())).unwrap_or(1.0);
        response.weights = contain(|| Ok(PhaseWeights::from_fn(|phase| self.agent.weight(phase))))
            .unwrap_or_default();
        Some(response)
    }

    /// What it works under in a frame of `kind`, in which `slack` is there to be lent.
    pub fn contract(&self, kind: FrameKind, rule: AgentRule, slack: Duration) -> ResourceBudget {
        let is_deferrable = self.agent.is_deferrable();
        if let (FrameKind::Budgeted, Some(granted)) = (kind, self.budget) {
            let slack = if is_deferrable { slack } else { Duration::ZERO };
            let strategy_id = self.working(Some(granted.strategy_id));
            // A pin holds the scale still from its first frame, before the DCC has heard of it.
            let may_fade = rule.pin.is_none() && !granted.is_abrupt;
            let cut = if may_fade && strategy_id == granted.strategy_id {
                granted.cut
            } else {
                Cut::NONE
            };
            return self.scaled(ResourceBudget { strategy_id, slack, may_fade, cut, ..granted });
        }
        let on_trial = match kind {
            _ if is_deferrable => None,
            FrameKind::REHEARSAL => self.budget.map(|granted| granted.strategy_id),
            FrameKind::Trial(level) => self.offers.get(level).map(|offer| offer.strategy_id),
            _ => None,
        };
        let strategy = self.working(rule.pin.or(on_trial));
        self.scaled(ResourceBudget {
            slack: Duration::MAX,
            ..ResourceBudget::unlimited(self.id, strategy)
        })
    }

    fn scaled(&self, budget: ResourceBudget) -> ResourceBudget {
        let scale = self.offer_for(&budget).and_then(|offer| offer.scale());
        ResourceBudget { scale: scale.map(f32::to_bits), ..budget }
    }

    fn offer_for(&self, budget: &ResourceBudget) -> Option<StrategyOption> {
        let level = self.offers.iter().position(|it| it.strategy_id == budget.strategy_id)?;
        Some(offer_under(&self.offers, level, budget.cut))
    }

    /// `wanted`, or if its lane is failing the nearest that works, preferring those below.
    fn working(&self, wanted: Option<StrategyId>) -> StrategyId {
        let level = self
            .offers
            .iter()
            .position(|it| Some(it.strategy_id) == wanted)
            .map_or(self.offers.len(), |at| at + 1);
        let (below, above) = self.offers.split_at(level);
        let found = below.iter().rev().chain(above).find(|it| !it.failing).or(below.last());
        found.map(|it| it.strategy_id).unwrap_or_default()
    }

    pub fn initialize(&mut self, ctx: &LaneContext<'_>) {
        // A lane that fails here is tried again, and reported, when it is first granted.
        contain(|| self.agent.dispatcher_mut().initialize(ctx)).ok();
        self.is_initialized = true;
    }

    /// Runs one frame of the agent under `budget`.
    pub fn run(
        &mut self,
        ctx: &LaneContext<'_>,
        budget: ResourceBudget,
        rule: AgentRule,
        (now, frame_ms): (Duration, f32),
    ) -> (AgentFrame, Outcome) {
        let (strategy, start) = (budget.strategy_id, Stopwatch::start());
        self.agent.dispatcher_mut().select(strategy);
        let result = contain(|| {
            let mut ctx = ctx.child();
            ctx.insert(Ref::new(&budget))?;
            match rule.fault {
                Some(Fault::Stall) => Ok(Progress::Stalled),
                Some(Fault::Overrun) => {
                    calls::update(&mut *self.agent, &ctx)?;
                    burn(FORCED_OVERRUN * frame_ms);
                    Ok(Progress::Done)
                }
                None => calls::update(&mut *self.agent, &ctx),
            }
        });
        let own_ms = start.worked_ms();
        let extras = contain(|| {
            Ok((to_ms(self.agent.take_background_time(ctx)), self.agent.vram_bytes(ctx)))
        });
        let (background_ms, vram_bytes) = extras.unwrap_or_default();
        self.note(strategy, &result, now);

        let is_settled = self.last_run.replace(strategy) == Some(strategy);
        let offer = self.offer_for(&budget);
        let limits = (budget.time_limit != Duration::MAX).then_some(budget);
        let frame = AgentFrame {
            health: self.health,
            strategy,
            kind: self
                .agent
                .dispatcher()
                .lanes()
                .get(strategy.as_str())
                .map(|lane| lane.lane_kind()),
            utility: offer.map_or(0.0, |it| it.utility),
            scale: budget.scale(),
            cpu_ms: own_ms + background_ms,
            lane_ms: to_ms(self.agent.dispatcher_mut().take_lane_time()).min(own_ms)
                + background_ms,
            gpu_ms: Some(0.0),
            vram_bytes,
            estimate: offer.map(|it| it.cost).unwrap_or_default(),
            predicted: self.expected,
            contract: limits.map(|it| Cost {
                cpu_ms: to_ms(it.allowance()),
                gpu_ms: to_ms(it.gpu_time_limit),
                vram_bytes: it.memory_limit.unwrap_or(0),
            }),
            idle: result == Ok(Progress::Idle),
            stalled: self.is_stalled(),
            pinned: rule.pin == Some(strategy),
            failed: result.is_err(),
            fault: rule.fault,
            message: self.message.clone(),
            ..AgentFrame::default()
        };
        (
            frame,
            if is_settled && result == Ok(Progress::Done) {
                Outcome::Typical
            } else {
                Outcome::Atypical
            },
        )
    }

    /// Runs its top strategy once, and goes back to the one in force.
    pub fn run_at_best(&mut self, ctx: &LaneContext<'_>) {
        let budget = self.contract(FrameKind::Still, AgentRule::default(), Duration::ZERO);
        let held = self.agent.dispatcher().strategy();
        self.agent.dispatcher_mut().select(budget.strategy_id);
        let ctx = ctx.child().lending([Some(Ref::new(&budget).into())]);
        if let Err(error) = contain(|| self.agent.update(&ctx)) {
            tracing::warn!("The {} agent's {} lane failed: {error}", self.id, budget.strategy_id);
        }
        let dispatcher = self.agent.dispatcher_mut();
        dispatcher.take_lane_time();
        dispatcher.select(held.unwrap_or(budget.strategy_id));
    }

    fn note(&mut self, strategy: StrategyId, result: &Result<Progress, LaneError>, now: Duration) {
        let was_stalled = self.is_stalled();
        self.stalled_frames = if *result == Ok(Progress::Stalled) {
            self.stalled_frames.saturating_add(1)
        } else {
            0
        };
        if self.is_stalled() && !was_stalled {
            tracing::warn!("The {} agent has stalled", self.id);
            self.message = Some("it has work and does none of it".into());
        }
        let known = self.failures.iter().position(|it| it.strategy == strategy);
        match (result, known) {
            (Err(_), Some(at)) if now < self.failures[at].until => {}
            (Err(error), _) => {
                let pause = known.map_or(RETRY.0, |at| (self.failures[at].pause * 2).min(RETRY.1));
                self.failures.retain(|it| it.strategy != strategy);
                tracing::error!("The {} agent's {strategy} lane failed: {error}", self.id);
                self.message = Some(format!("{strategy} failed: {error}").into());
                self.failures.push(Failure { strategy, until: now + pause, pause });
            }
            (Ok(_), Some(_)) => self.failures.retain(|it| it.strategy != strategy),
            (Ok(_), None) if !self.is_stalled() && self.offers.iter().all(|it| !it.failing) => {
                self.message = None
            }
            (Ok(_), None) => {}
        }
    }

    fn is_stalled(&self) -> bool {
        self.stalled_frames >= STALL_FRAMES
    }

    /// Scores a frame once its GPU time is known. Returns the status if the DCC should hear of it.
    pub fn score_health(&mut self, frame: &mut AgentFrame) -> Option<AgentStatus> {
        let kept = |limit: f32, used: f32| {
            if used <= limit || limit == 0.0 { 1.0 } else { (limit / used).powi(2) }
        };
        let score = match frame.contract {
            _ if frame.stalled || frame.failed => 0.0,
            Some(limits) => {
                kept(limits.cpu_ms - frame.essential_ms, frame.cpu_ms - frame.essential_ms)
                    .min(kept(limits.gpu_ms, frame.gpu_ms.unwrap_or(0.0)))
            }
            None => 1.0,
        };
        self.health += HEALTH_RATE * (score - self.health);
        frame.health = self.health;
        let is_news = (self.health - self.told_status.0).abs() > NOTICEABLE_HEALTH
            || self.is_stalled() != self.told_status.1;
        if !is_news {
            return None;
        }
        self.told_status = (self.health, self.is_stalled());
        Some(self.status())
    }

    pub fn status(&self) -> AgentStatus {
        AgentStatus {
            agent_id: self.id,
            current_strategy: self.agent.dispatcher().strategy().unwrap_or_default(),
            health_score: self.health,
            is_stalled: self.is_stalled(),
            message: self
                .message
                .as_ref()
                .or(self.essential.problem())
                .map(|it| it.to_string())
                .unwrap_or_default(),
        }
    }
}
