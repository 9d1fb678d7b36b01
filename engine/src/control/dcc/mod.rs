//! The Dynamic Context Core: watches the frames, and holds a round when one is called for.

mod analysis;

use std::time::Duration;

use super::allowance::Allowance;
use super::controls::ForcedWork;
use super::emergency::Emergency;
use super::explain::Explainer;
use super::heuristics::Heuristics;
use super::judge::{Judge, Verdict};
use super::learning::Learning;
use super::misses::Misses;
use super::patience::Patience;
use super::prospects::{Predictor, cost_of};
use super::roster::{OfferChange, Roster, Rung};
use super::{Controls, DccInput, DccOutput, Outlook, Plan, Situation, Trigger};
use crate::core::{AgentId, Cost, Cut, NegotiationRequest, ResourceBudget};
use crate::telemetry::{MetricStore, Outcome, TelemetryEvent};

/// Below this health, an agent counts toward a death spiral.
const FAILING_HEALTH: f32 = 0.25;

/// The negotiator. It is pure: the same inputs at the same times give the same decisions.
pub struct Dcc {
    store: MetricStore,
    roster: Roster,
    learning: Learning,
    misses: Misses,
    /// Those two as they were before work was forced on the frames, for when it is lifted.
    unforced: Option<(Learning, Misses)>,
    patience: Patience,
    heuristics: Heuristics,
    emergency: Emergency,
    situation: Situation,
    controls: Controls,
    /// Whether those have changed since the last round.
    has_new_settings: bool,
    now: Duration,
    last_sample: Duration,
    last_round: Duration,
    /// The round that is called for, and the one whose offers are awaited.
    due: Option<Trigger>,
    asking: Option<Trigger>,
    rounds: u64,
    last_search: Duration,
}

impl Default for Dcc {
    fn default() -> Self {
        Self::new()
    }
}

impl Dcc {
    /// A DCC that knows no agent yet. Its first step asks for offers.
    pub fn new() -> Self {
        Self {
            store: MetricStore::default(),
            roster: Roster::default(),
            learning: Learning::default(),
            patience: Patience::default(),
            misses: Misses::default(),
            unforced: None,
            heuristics: Heuristics::default(),
            emergency: Emergency::default(),
            situation: Situation::default(),
            controls: Controls::default(),
            has_new_settings: false,
            now: Duration::ZERO,
            last_sample: Duration::ZERO,
            last_round: Duration::ZERO,
            due: Some(Trigger::Boot),
            asking: None,
            rounds: 0,
            last_search: Duration::ZERO,
        }
    }

    /// Its view of the situation after the latest step.
    pub fn outlook(&self) -> Outlook {
        self.heuristics.outlook
    }

    /// What it expects each agent's granted strategy to cost on this machine.
    pub fn expectations(&self) -> impl Iterator<Item = (AgentId, Cost)> {
        let [cpu_speed, gpu_speed] = self.controls.forced.speeds();
        self.roster.0.iter().enumerate().filter_map(move |(at, known)| {
            let cost = self.predictor().prospect(at, known.granted?).offer.predicted;
            Some((
                known.id,
                Cost { cpu_ms: cost.cpu_ms * cpu_speed, gpu_ms: cost.gpu_ms * gpu_speed, ..cost },
            ))
        })
    }

    /// How far each of those agents is to lower its scale now. It changes between rounds.
    pub(crate) fn cuts(&self) -> impl Iterator<Item = Cut> {
        self.roster.0.iter().filter_map(|known| Some(known.granted?.cut))
    }

    /// Takes in what has happened up to `now`, and begins or ends a round if that is called for.
    pub fn step(
        &mut self,
        now: Duration,
        inputs: impl IntoIterator<Item = DccInput>,
    ) -> Option<DccOutput> {
        let seconds = now.saturating_sub(std::mem::replace(&mut self.now, now)).as_secs_f32();
        let (mut has_frames, mut is_answered) = (false, false);
        for input in inputs {
            is_answered |= input == DccInput::Answered;
            has_frames |= matches!(input, DccInput::Telemetry(TelemetryEvent::Frame(_)));
            self.hear(input);
        }
        self.look_around(seconds);
        if let Some(trigger) = self.asking {
            if !is_answered {
                return None;
            }
            return Some(DccOutput::Plan(Box::new(self.conclude(trigger))));
        }
        self.asking = self.due.take();
        if self.asking.is_none() && has_frames {
            self.asking = self.analyse();
        }
        let Outlook { phase, budget_ms: cpu_ms, gpu_budget_ms: gpu_ms, vram_cap_bytes, .. } =
            self.outlook();
        let budget = Cost { cpu_ms, gpu_ms, vram_bytes: vram_cap_bytes.unwrap_or(u64::MAX) };
        self.asking
            .map(|_| DccOutput::Request(NegotiationRequest { round: self.rounds, phase, budget }))
    }

    fn predictor(&self) -> Predictor<'_> {
        let Self { roster, learning, patience, controls, .. } = self;
        Predictor {
            roster,
            learning,
            patience,
            controls,
            emergency_ceiling: self.emergency.ceiling(),
        }
    }

    fn judge(&self) -> Judge {
        Judge::new(self.predictor(), &self.heuristics.settled(), self.misses)
    }

    fn call_for(&mut self, trigger: Trigger) {
        // A round that is under way has not been decided yet, so it serves.
        let held = self.asking.as_mut().unwrap_or_else(|| self.due.get_or_insert(trigger));
        let rank = |trigger| match trigger {
            Trigger::Boot => 4,
            Trigger::Emergency => 3,
            Trigger::Thermal | Trigger::Battery | Trigger::Phase => 2,
            Trigger::Overload
            | Trigger::Forecast
            | Trigger::Headroom
            | Trigger::Probe
            | Trigger::Review => 0,
            _ => 1,
        };
        if rank(trigger) > rank(*held) {
            *held = trigger;
        }
    }

    /// Phase A.
    fn hear(&mut self, input: DccInput) {
        match input {
            DccInput::Telemetry(event) => self.learn(event),
            DccInput::Offers(response) => match self.roster.hear(&response) {
                OfferChange::Strategies => {
                    self.learning.follow(&self.roster);
                    self.call_for(Trigger::Offers);
                }
                OfferChange::Failures => self.call_for(Trigger::Fault),
                OfferChange::None => {}
            },
            DccInput::Status(status) => {
                let Some(known) = self.roster.find(status.agent_id) else { return };
                known.health = status.health_score;
                if std::mem::replace(&mut known.is_stalled, status.is_stalled) != status.is_stalled
                {
                    self.call_for(Trigger::Fault);
                }
            }
            DccInput::Situation(situation) => self.situation = situation,
            DccInput::Controls(controls) => {
                if controls.forced != self.controls.forced
                    || controls.agents != self.controls.agents
                {
                    self.has_new_settings = true;
                    self.call_for(Trigger::Forced);
                }
                let before = std::mem::replace(&mut self.controls, *controls);
                self.set_forced_work_apart(&before);
            }
            DccInput::ForceRound => self.call_for(Trigger::Forced),
            DccInput::EmergencyStop => {
                let trigger = self.emergency.stop(self.now);
                self.call_for(trigger);
            }
            DccInput::Boot => {
                for known in &mut self.roster.0 {
                    known.granted = None;
                }
                self.learning.expect_rest(&self.roster);
                (self.rounds, self.emergency) = (0, Emergency::Calm);
                self.call_for(Trigger::Boot);
            }
            DccInput::Answered => {}
        }
    }

    /// What forced work teaches is not about the scene, so it goes when the work is lifted.
    fn set_forced_work_apart(&mut self, before: &Controls) {
        let work = self.controls.forced_work();
        if work == before.forced_work() {
            return;
        }
        if let Some(unforced) = self.unforced.take() {
            (self.learning, self.misses) = unforced;
            self.learning.follow(&self.roster);
        }
        if work != ForcedWork::default() {
            self.unforced = Some((self.learning.clone(), self.misses));
        }
    }

    fn learn(&mut self, event: TelemetryEvent) {
        let (outlook, speeds) = (self.outlook(), self.controls.forced.speeds());
        let allowance = Allowance::new(&outlook, &self.controls.forced);
        let Some(frame) = self.store.ingest(event) else { return };
        for cost in frame.lanes.iter().map(|it| it.cost).filter(|it| it.outcome == Outcome::Typical)
        {
            if let Some(known) =
                self.roster.find(cost.agent_id).filter(|_| cost.declared.vram_bytes > 0)
            {
                known.vram_factor =
                    (cost.vram_bytes as f64 / cost.declared.vram_bytes as f64).clamp(1.0, 4.0);
            }
        }
        let lanes = frame.lanes.iter().map(|it| [it.cost.cpu_ms, it.gpu_ms.unwrap_or(0.0)]);
        let times =
            std::iter::once([frame.cost.unowned_cpu_ms, frame.cost.unowned_gpu_ms]).chain(lanes);
        let times = times.map(|ms| [0, 1].map(|at| f64::from(ms[at].max(0.0) / speeds[at])));
        let shares = allowance.lines.iter().map(|line| allowance.share(*line, times.clone()));
        self.misses.note(
            shares.filter(|it| it.is_finite()).fold(0.0, f64::max),
            outlook.fits,
            self.now,
        );
        let seconds = self.now.saturating_sub(std::mem::replace(&mut self.last_sample, self.now));
        let frame_ms = outlook.target_ms().into();
        self.learning.learn(
            (frame, &self.roster),
            allowance.lines,
            frame_ms,
            seconds.as_secs_f64(),
        );
    }

    /// Brings the outlook up to date, and notes each change that calls for a round.
    fn look_around(&mut self, seconds: f32) {
        let (before, predictor) = (self.outlook(), self.predictor());
        let unowned = cost_of(predictor.unowned_ms(), 0);
        let middle_ms = (self.learning.frames >= 3 && self.situation.software).then(|| {
            let agents = self.roster.0.iter().enumerate();
            let middles =
                agents.map(|(at, it)| predictor.prospect(at, Rung::whole(it.offers.len() / 2)));
            let costs = middles.map(|it| it.offer.predicted).chain([unowned]);
            costs.map(|it| it.cpu_ms + it.gpu_ms).sum()
        });
        self.heuristics.update(seconds, &self.situation, &self.controls, unowned, middle_ms);

        let agents = || self.roster.0.iter();
        let failing = agents().filter(|it| {
            (it.is_stalled || it.health < FAILING_HEALTH) && self.controls.rule(it.id).pin.is_none()
        });
        let top_level = agents().map(|known| known.offers.len() - 1).max().unwrap_or(0);
        let crisis = self.emergency.update(self.now, failing.count() >= 2, top_level);
        self.heuristics.outlook.emergency = self.emergency.ceiling().is_some();

        let now = self.outlook();
        let changes = [
            (now.thermal != before.thermal).then_some(Trigger::Thermal),
            (now.battery != before.battery).then_some(Trigger::Battery),
            (now.phase != before.phase).then_some(Trigger::Phase),
            (now.target_fps != before.target_fps).then_some(Trigger::Target),
            crisis,
        ];
        for trigger in changes.into_iter().flatten() {
            self.call_for(trigger);
        }
    }

    /// Phases D and E.
    fn conclude(&mut self, trigger: Trigger) -> Plan {
        if matches!(trigger, Trigger::Boot | Trigger::Forced | Trigger::Phase | Trigger::Target) {
            // What failed before says nothing about the new situation.
            self.patience = Patience::settled();
        }
        let judge = self.judge();
        let Verdict { space, mut chosen } = judge.verdict();
        // A review only draws the contracts anew; a switch has to earn its round by waiting.
        if trigger == Trigger::Review
            && judge.agents.iter().zip(&chosen.places).any(|(it, at)| it.is_switch(*at))
            && let Some(granted) = judge.keepable(&chosen.places)
        {
            chosen.places = granted;
        }
        chosen.fits |= self.learning.frames == 0;
        self.heuristics.outlook.fits = chosen.fits;

        let picks = || judge.agents.iter().zip(&chosen.places);
        let given_up = picks().zip(&self.roster.0).filter_map(|((prospects, place), known)| {
            let held = prospects.all[prospects.granted?];
            prospects.is_lower(*place).then_some((known.id, held.offer.strategy))
        });
        match trigger {
            Trigger::Headroom => {
                self.patience.note_upgrade(picks().any(|(it, at)| !it.all[*at].offer.measured))
            }
            Trigger::Overload | Trigger::Forecast => self.patience.note_retreat(given_up),
            _ => {}
        }
        let abrupt = self.pay_for_a_fade(&judge, &mut chosen.places);

        let explainer = Explainer {
            trigger,
            has_new_settings: self.has_new_settings,
            outlook: self.heuristics.settled(),
            predictor: self.predictor(),
            store: &self.store,
            space: &space,
            chosen: &chosen,
        };
        let mut record = explainer.write();
        (record.round, record.time_s) = (self.rounds, self.now.as_secs_f64());
        (self.asking, self.last_round, self.rounds) = (None, self.now, self.rounds + 1);
        self.has_new_settings = false;

        // A lane reads this machine's clock, whatever device is previewed.
        let [cpu_speed, gpu_speed] = self.controls.forced.speeds();
        let duration = |ms: f32| Duration::try_from_secs_f32(ms / 1000.0).unwrap_or_default();
        let rungs = judge.agents.iter().zip(chosen.places).map(|(it, place)| it.all[place].rung);
        let mut budgets = Vec::new();
        for ((known, rung), grant) in
            self.roster.0.iter_mut().zip(rungs).zip(record.grants.values())
        {
            (known.granted, known.contracted) = (Some(rung), grant.predicted);
            known.memory_limit = record.outlook.vram_cap_bytes.map(|_| grant.contract.vram_bytes);
            budgets.push(ResourceBudget {
                time_limit: duration(grant.contract.cpu_ms * cpu_speed),
                gpu_time_limit: duration(grant.contract.gpu_ms * gpu_speed),
                memory_limit: known.memory_limit,
                cut: rung.cut,
                is_abrupt: abrupt == Some(known.id),
                ..ResourceBudget::unlimited(known.id, grant.strategy)
            });
        }
        Plan { budgets, record }
    }
}
