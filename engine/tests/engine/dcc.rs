//! The pure DCC, on a small simulated machine.

use std::time::Duration;

use khora_engine::control::*;
use khora_engine::core::*;
use khora_engine::telemetry::{FrameCost, LaneCost, Outcome, TelemetryEvent};

mod closed_loop;

const LEVELS: [&str; 4] = ["0", "1", "2", "3"];
/// Each agent's CPU and GPU milliseconds and its utility at level 0; each level adds as much.
const AGENTS: [(AgentId, [f32; 3]); 3] = [
    (AgentId::RENDER, [0.05, 2.4, 10.0]),
    (AgentId::SHADOW, [0.3, 0.8, 4.0]),
    (AgentId::PHYSICS, [2.0, 0.0, 4.0]),
];

struct Machine {
    dcc: Dcc,
    controls: Controls,
    situation: Situation,
    /// Factors on CPU and GPU time, and unowned CPU time.
    load: [f32; 3],
    /// Factors on one agent's CPU and GPU time at one level, which it does not declare.
    hidden: [[[f32; 2]; 4]; 3],
    /// A factor on the GPU time that shadows declare, and the share of a typical frame's work that they do.
    shadows: (f32, f32),
    /// The share by which a time may stray either way.
    noise: f32,
    /// Only the whole frame's GPU time is reported.
    is_blind: bool,
    /// How many of its levels each agent offers.
    offered: [usize; 3],
    fps: f64,
    now: Duration,
    /// Each frame's CPU and GPU time.
    times: Vec<[f32; 2]>,
    levels: [usize; 3],
    frame: u64,
    random: fastrand::Rng,
    rounds: Vec<RoundRecord>,
    heard: Vec<(Duration, Vec<DccInput>)>,
    extra: Vec<DccInput>,
}

impl Machine {
    fn cost(&self, agent: usize, level: usize) -> Cost {
        let [cpu_ms, gpu_ms, _] = AGENTS[agent].1.map(|each| each * (level + 1) as f32);
        let factor = if AGENTS[agent].0 == AgentId::SHADOW { self.shadows.0 } else { 1.0 };
        Cost { cpu_ms, gpu_ms: gpu_ms * factor, vram_bytes: (gpu_ms * 100.0) as u64 * (1 << 20) }
    }

    fn new(seed: u64) -> Self {
        let mut machine = Self::cold(seed);
        machine.run(200);
        machine
    }

    fn cold(seed: u64) -> Self {
        let (dcc, controls, situation, rounds, heard, extra) = Default::default();
        let random = fastrand::Rng::with_seed(seed);
        Self {
            dcc,
            controls,
            situation,
            load: [1.0; 3],
            hidden: [[[1.0; 2]; 4]; 3],
            shadows: (1.0, 1.0),
            noise: 0.07,
            is_blind: false,
            offered: [4; 3],
            fps: 60.0,
            now: Duration::ZERO,
            times: Vec::new(),
            levels: [0; 3],
            frame: 0,
            random,
            rounds,
            heard,
            extra,
        }
    }

    fn run(&mut self, frames: usize) -> [usize; 3] {
        for _ in 0..frames {
            let mut inputs = std::mem::take(&mut self.extra);
            inputs.extend([
                DccInput::Controls(Box::new(self.controls.clone())),
                DccInput::Situation(self.situation),
            ]);
            let mut times = [self.load[2], 0.1];
            for (agent, level) in self.levels.into_iter().enumerate().filter(|_| self.frame > 0) {
                let (agent_id, strategy_id, cost) =
                    (AGENTS[agent].0, StrategyId::new(LEVELS[level]), self.cost(agent, level));
                let share = if agent_id == AgentId::SHADOW { self.shadows.1 } else { 1.0 };
                let [cpu, gpu] = [0, 1].map(|at| {
                    share
                        * self.load[at]
                        * self.hidden[agent][level][at]
                        * (1.0 + self.noise * (2.0 * self.random.f32() - 1.0))
                });
                times = [times[0] + cost.cpu_ms * cpu, times[1] + cost.gpu_ms * gpu];
                let gpu_ms = (!self.is_blind).then_some(cost.gpu_ms * gpu);
                let report = GpuReport::new(self.frame, agent_id, strategy_id, gpu_ms);
                let mut lane = LaneCost::new(agent_id, strategy_id, cost, cost.cpu_ms * cpu);
                if share < 1.0 {
                    lane.outcome = Outcome::Atypical;
                }
                let events = [TelemetryEvent::Lane(lane), TelemetryEvent::Gpu(report)];
                inputs.extend(events.map(DccInput::Telemetry));
            }
            inputs.push(DccInput::Telemetry(TelemetryEvent::Frame(FrameCost::new(
                self.frame,
                self.load[2],
                if self.is_blind { times[1] } else { 0.1 },
            ))));
            self.times.push(times);
            self.step(inputs);
            self.frame += 1;
            self.now += Duration::from_secs_f64(1.0 / self.fps);
        }
        self.levels
    }

    fn step(&mut self, inputs: Vec<DccInput>) {
        let now = self.now;
        self.heard.push((now, inputs.clone()));
        match self.dcc.step(now, inputs) {
            Some(DccOutput::Plan(plan)) => {
                self.levels = std::array::from_fn(|agent| {
                    plan.budgets[agent].strategy_id.as_str().parse().unwrap()
                });
                self.rounds.push(plan.record);
            }
            Some(_) => {
                let option = |agent, level: usize| {
                    StrategyOption::new(
                        StrategyId::new(LEVELS[level]),
                        self.cost(agent, level),
                        AGENTS[agent].1[2] * level as f32,
                    )
                };
                let offers = (0..3).map(|agent| {
                    NegotiationResponse::new(
                        AGENTS[agent].0,
                        (0..self.offered[agent]).map(|level| option(agent, level)),
                    )
                });
                let inputs = offers.map(DccInput::Offers).chain([DccInput::Answered]).collect();
                self.step(inputs);
            }
            None => {}
        }
    }

    fn stall(&mut self, agent_id: AgentId, is_stalled: bool) {
        let mut status = AgentStatus::healthy(agent_id, StrategyId::default());
        status.is_stalled = is_stalled;
        self.extra.push(DccInput::Status(status));
    }
}

#[test]
fn a_steady_load_near_the_limit_does_not_bounce() {
    for seed in 0..8 {
        let mut machine = Machine::new(seed);
        machine.load[1] = 1.08 + 0.02 * seed as f32;
        machine.run(400);
        let settled = machine.rounds.len();
        machine.run(1200);
        let switches = machine.rounds[settled..]
            .iter()
            .filter(|it| it.grants.values().any(|it| it.is_switch()));
        assert!(
            switches.clone().count() <= 2,
            "seed {seed}: {:?}",
            switches.map(|it| (it.time_s, &it.reason)).collect::<Vec<_>>()
        );
    }
}

#[test]
fn shadows_do_not_bounce_while_the_budget_glides_down() {
    let mut bounced = Vec::new();
    for seed in 0..24 {
        let mut machine = Machine::cold(seed);
        machine.load[1] = 1.1 + 0.05 * seed as f32;
        // As at boot, each strategy is measured first.
        for pin in LEVELS.map(|it| Some(StrategyId::new(it))).into_iter().chain([None]) {
            machine.controls.rule_mut(AgentId::SHADOW).pin = pin;
            machine.controls.rule_mut(AgentId::RENDER).pin = pin;
            machine.run(if pin.is_some() { 12 } else { 200 });
        }
        let before = machine.levels[1];
        machine.controls.forced.thermal = Some(ThermalState::Warm);
        let mut levels: Vec<_> = (0..120).map(|_| machine.run(1)[1]).collect();
        levels.insert(0, before);
        levels.dedup();
        if !levels.is_sorted() && !levels.iter().rev().is_sorted() {
            bounced.push((seed, levels));
        }
    }
    assert_eq!(bounced, []);
}

#[test]
fn a_cpu_bound_frame_keeps_the_resolution_and_quality_comes_back() {
    let mut machine = Machine::new(1);
    assert_eq!((machine.levels, machine.rounds[0].trigger), ([3; 3], Trigger::Boot));
    machine.load[2] = 30.0;
    assert_eq!(machine.run(30), [3, 0, 0]);
    assert!(
        !machine.dcc.outlook().fits
            && machine.rounds.last().unwrap().reason.contains("no plan fits")
    );
    machine.load[2] = 1.0;
    assert_eq!(machine.run(40), [3; 3]);
}

#[test]
fn a_rounds_first_sentence_is_short_and_its_figures_add_up() {
    let mut machine = Machine::new(6);
    for _ in 0..30 {
        machine.load = [(); 3].map(|()| 0.5 + 3.0 * machine.random.f32());
        machine.run(40);
    }
    assert!(machine.rounds.iter().any(|round| round.shortage.is_some()));
    for round in &machine.rounds {
        let first = round.reason.split(". ").next().unwrap();
        let figures: Vec<f32> = first.split(' ').flat_map(str::parse).collect();
        let [need, margin, gap, budget] = figures[..] else { panic!("{first}") };
        let over = if first.contains(" over ") { gap } else { -gap };
        assert!((need + margin - budget - over).abs() < 1e-3 && first.len() <= 120, "{first}");
        assert!(!round.reason.contains(", so "), "{}", round.reason);
        if let Some(shortage) = round.shortage {
            assert!((shortage.amount - over).abs() < 0.16, "{first}: {shortage}");
        }
    }
}

#[test]
fn while_one_resource_cannot_fit_the_other_is_neither_cut_nor_bounced() {
    let mut machine = Machine::new(7);
    machine.load = [1.35, 9.0, 1.0];
    machine.run(200);
    let settled = machine.rounds.len();
    assert_eq!(machine.run(600), [0, 0, 3]);
    assert!(machine.rounds.len() - settled <= 2);
}

#[test]
fn a_hitch_changes_nothing_and_a_step_does() {
    let mut machine = Machine::new(2);
    machine.load[1] = 8.0;
    machine.run(2);
    machine.load[1] = 1.0;
    assert_eq!(machine.run(20), [3; 3]);
    machine.load[1] = 2.0;
    assert!(machine.run(3)[0] < 3);
}

#[test]
fn heat_cuts_by_its_rules_and_more_of_it_never_raises_the_budget() {
    let (mut machine, mut budget) = (Machine::new(3), f32::MAX);
    machine.controls.target = Target::Fps(10.0);
    for (state, levels) in ThermalState::ALL.iter().zip([[3; 3], [3; 3], [2, 1, 1], [0; 3]]) {
        machine.controls.forced.thermal = Some(*state);
        assert_eq!(
            (machine.run(60), machine.dcc.outlook().multiplier),
            (levels, state.multiplier())
        );
        assert!(std::mem::replace(&mut budget, machine.dcc.outlook().budget_ms) > budget);
        assert_eq!(
            machine
                .rounds
                .iter()
                .rfind(|it| it.trigger == Trigger::Thermal)
                .unwrap()
                .outlook
                .thermal,
            Some(*state)
        );
    }
    machine.controls.rule_mut(AgentId::SHADOW).pin = Some(StrategyId::new("3"));
    assert_eq!(machine.run(1), [0, 3, 0]);
}

#[test]
fn physics_is_served_first_while_simulating_and_vram_is_capped() {
    let mut machine = Machine::new(4);
    machine.situation.software = true;
    machine.controls.target = Target::Fps(55.0);
    assert!(machine.run(100)[2] < 3);
    machine.situation.phase = ExecutionPhase::Simulation;
    assert_eq!(machine.run(100)[2], 3);
    (machine.situation.software, machine.controls.forced.vram_cap_bytes) = (false, Some(600 << 20));
    assert_eq!(machine.run(100), [0, 3, 3]);
}

#[test]
fn emergency_stop_takes_two_failing_agents_and_recovers_in_steps() {
    let mut machine = Machine::new(5);
    machine.stall(AgentId::SHADOW, true);
    assert_eq!(machine.run(200), [3; 3]);
    machine.stall(AgentId::PHYSICS, true);
    assert_eq!((machine.run(100), machine.dcc.outlook().emergency), ([0; 3], true));
    machine.stall(AgentId::PHYSICS, false);
    machine.stall(AgentId::SHADOW, false);
    assert_eq!([machine.run(60), machine.run(200)], [[1; 3], [3; 3]]);
}

#[test]
fn a_replay_decides_alike_and_no_plan_that_fits_exceeds_its_budget() {
    let mut machine = Machine::new(6);
    for _ in 0..30 {
        machine.load = [(); 3].map(|()| 0.5 + 3.0 * machine.random.f32());
        machine.run(40);
    }
    let mut fresh = Dcc::new();
    let replayed =
        machine.heard.into_iter().filter_map(|(now, inputs)| match fresh.step(now, inputs)? {
            DccOutput::Plan(plan) => Some(plan.record),
            _ => None,
        });
    assert_eq!(replayed.collect::<Vec<_>>(), machine.rounds);
    for round in machine.rounds.iter().filter(|round| round.outlook.fits) {
        let sum = |time: fn(&Cost) -> f32| {
            round.grants.values().map(|grant| time(&grant.predicted)).sum::<f32>()
        };
        assert!(
            sum(|it| it.cpu_ms) <= round.outlook.budget_ms
                && sum(|it| it.gpu_ms) <= round.outlook.gpu_budget_ms
        );
        assert!(round.quality_curve().is_sorted_by(|a, b| a.budget_ms < b.budget_ms));
    }
}
