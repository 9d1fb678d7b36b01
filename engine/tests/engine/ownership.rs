//! Agents own the frame's work, trade only part of it, and keep to their budgets.

use std::time::{Duration, Instant};

use khora_engine::control::{Fault, FrameRecord, Record, RoundRecord};
use khora_engine::core::{ExecutionPhase, ResourceBudget, Stage, StrategyId, ThermalState};
use khora_engine::sdk::prelude::*;

use crate::support::*;

/// A turning parent, whose child moves only if both the system and propagation run.
const MILL: [(&str, &str); 1] = [("mill", r#""Spinner": (speed: (0, 90, 0))"#)];

fn mill(builder: khora_engine::sdk::EngineBuilder) -> Engine {
    playing(builder, &MILL)
}

fn degrees_turned(engine: &Engine) -> f32 {
    let mill = engine.projection().entity(id("mill")).unwrap();
    let ahead = engine.world().get::<GlobalTransform>(mill).unwrap().pose.z_axis;
    ahead.x.atan2(ahead.z).to_degrees()
}

fn spin_for(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}

fn records(engine: &mut Engine) -> (Vec<FrameRecord>, Vec<RoundRecord>) {
    let (mut frames, mut rounds) = (Vec::new(), Vec::new());
    engine.governor_mut().drain_records(|record| match record {
        Record::Frame(frame) => frames.push(FrameRecord::clone(frame)),
        Record::Round(round) => rounds.push(RoundRecord::clone(round)),
    });
    (frames, rounds)
}

/// Counts its runs.
struct Counting(&'static str);

impl Lane for Counting {
    fn strategy_name(&self) -> &'static str {
        self.0
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Custom
    }

    fn estimate_cost(&self, _: &LaneContext<'_>) -> f32 {
        0.0
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        *ctx.get_mut::<u32>()? += 1;
        Ok(())
    }
}

fn counting(name: &'static str) -> impl Plugin {
    move |setup: &mut Setup| {
        let lanes = [Counting("own")].into_iter().collect();
        setup.resource(0_u32).agent(Dispatcher::new(AgentId::new(name), lanes));
    }
}

#[test]
fn no_fault_and_no_emergency_stop_halts_systems_or_propagation() {
    let mut engine = mill(builder());
    for agent in engine.governor().agents().collect::<Vec<_>>() {
        engine.governor_mut().controls_mut().rule_mut(agent).fault = Some(Fault::Stall);
    }
    engine.governor_mut().emergency_stop();
    run(&mut engine, 60);
    assert!(engine.governor().outlook().emergency);
    assert!(engine.governor().statuses().all(|status| status.is_stalled));
    assert!((degrees_turned(&engine) - 90.0).abs() < 0.01);
}

#[test]
fn a_systems_time_is_the_script_agents_and_is_outside_the_multiplier() {
    let plugin = |setup: &mut Setup| _ = setup.system(|_| spin_for(Duration::from_millis(5)));
    let mut engine = mill(builder().plugin(plugin).pace(Pace::Stepped { fps: 10.0 }));
    engine.governor_mut().controls_mut().forced.thermal = Some(ThermalState::Throttling);
    run(&mut engine, 30);
    engine.governor_mut().force_round();
    run(&mut engine, 1);
    let (frames, rounds) = records(&mut engine);
    // One busy frame does not make an agent count as busy.
    for frame in &frames[1..] {
        let script = frame.agents.get(AgentId::SCRIPT).unwrap();
        assert!(script.essential_ms >= 5.0 && script.cpu_ms >= script.essential_ms && !script.idle);
    }
    let round = rounds.last().unwrap();
    assert!(round.unowned.cpu_ms > 4.0, "{}", round.unowned.cpu_ms);
    assert!((round.outlook.budget_ms - (100.0 - round.unowned.cpu_ms) * 0.6).abs() < 0.01);
    assert!(round.grants.get(AgentId::SCRIPT).unwrap().predicted.cpu_ms < 1.0);
}

#[test]
fn only_systems_that_opt_in_run_less_often_and_they_lose_no_time() {
    for (strategy, interval) in [("full", 1), ("half", 2), ("quarter", 4)] {
        let plugin = |setup: &mut Setup| {
            setup.resource(Vec::<f32>::new());
            setup.flexible_system(|game| game.resource::<Vec<f32>>().unwrap().push(game.delta()));
        };
        let mut engine = mill(builder().plugin(plugin));
        pin(&mut engine, AgentId::SCRIPT, strategy);
        run(&mut engine, 60);
        let deltas = engine.resources().get::<Vec<f32>>().unwrap();
        assert_eq!(deltas.len(), 60 / interval);
        assert!((deltas.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        assert!((degrees_turned(&engine) - 90.0).abs() < 0.01);
    }
}

#[test]
fn systems_that_do_not_fit_the_time_limit_take_turns() {
    let plugin = |setup: &mut Setup| {
        setup.resource(Vec::<u8>::new());
        for number in 0..3 {
            setup.flexible_system(move |game| {
                game.resource::<Vec<u8>>().unwrap().push(number);
                // Longer than a whole frame, which no limit exceeds.
                spin_for(Duration::from_millis(2));
            });
        }
    };
    let mut engine = mill(builder().plugin(plugin).pace(Pace::Stepped { fps: 1000.0 }));
    pin(&mut engine, AgentId::SCRIPT, "full");
    run(&mut engine, 7);
    assert_eq!(*engine.resources().get::<Vec<u8>>().unwrap(), [0, 1, 2, 0, 1, 2, 0]);
}

#[test]
fn a_deadline_is_the_lesser_of_slice_and_limit_with_what_is_lent() {
    let seconds = Duration::from_secs;
    let mut budget = ResourceBudget::unlimited(AgentId::ECS, StrategyId::default());
    (budget.time_limit, budget.slack) = (seconds(1000), seconds(100));
    for (slice, wanted) in [(500, 600), (5000, 1100)] {
        let before = Instant::now();
        let deadline = budget.deadline(seconds(slice)).unwrap() - seconds(wanted);
        assert!((before..=Instant::now()).contains(&deadline));
    }
    budget.slack = Duration::MAX;
    assert_eq!(budget.deadline(seconds(1)), None);
}

#[test]
fn a_plugins_agent_may_have_a_built_in_ones_name_and_the_game_goes_on() {
    for name in ["script", "scene", "physics", "render"] {
        let mut engine = mill(builder().plugin(counting(name)));
        run(&mut engine, 60);
        assert_eq!(*engine.resources().get::<u32>().unwrap(), 60, "{name}");
        assert!((degrees_turned(&engine) - 90.0).abs() < 0.01, "{name}");
        let own: Vec<_> = engine.governor().strategies(AgentId::new(name)).collect();
        assert_eq!(own, [StrategyId::new("own")]);
        let is_renamed = engine.governor().agents().any(|it| it.as_str() == "khora.script");
        assert_eq!(is_renamed, name == "script");
    }
}

/// Notes each stage, and fails in one.
struct Thorough(Dispatcher);

impl Agent for Thorough {
    fn dispatcher(&self) -> &Dispatcher {
        &self.0
    }

    fn dispatcher_mut(&mut self) -> &mut Dispatcher {
        &mut self.0
    }

    fn weight(&self, phase: ExecutionPhase) -> Option<f32> {
        (phase == ExecutionPhase::Simulation).then_some(7.0)
    }

    fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        ctx.get_mut::<Vec<Stage>>()?.push(stage);
        assert_ne!(stage, Stage::Present, "on purpose");
        Ok(())
    }
}

#[test]
fn a_plugins_agent_has_the_same_hooks_and_its_panic_is_contained() {
    let plugin = |setup: &mut Setup| {
        let lanes =
            Dispatcher::new(AgentId::new("thorough"), [Counting("own")].into_iter().collect());
        setup.resource(0_u32).resource(Vec::<Stage>::new()).agent(Thorough(lanes));
    };
    let mut engine = mill(builder().plugin(plugin));
    engine.resources_mut().get_mut::<Vec<Stage>>().unwrap().clear();
    run(&mut engine, 1);
    let stages = engine.resources().get::<Vec<Stage>>().unwrap().clone();
    use Stage::*;
    assert_eq!(stages, [Prepare, Script, Animate, Simulate, Extract, Present, Upkeep]);
    assert!(stages.is_sorted());
    assert!(engine.governor().statuses().last().unwrap().message.contains("on purpose"));
    let grants = records(&mut engine).1.remove(0).grants;
    assert_eq!(grants.get(AgentId::new("thorough")).unwrap().weight, 7.0);
}

#[test]
fn an_agent_that_states_no_weights_has_those_of_the_one_it_replaces() {
    let weights = |mut engine: Engine, agent| {
        let in_phase = |phase: &ExecutionPhase| {
            engine.governor_mut().controls_mut().forced.phase = Some(*phase);
            run(&mut engine, 1);
            records(&mut engine).1.pop().unwrap().grants.get(agent).unwrap().weight
        };
        ExecutionPhase::ALL.iter().map(in_phase).collect::<Vec<_>>()
    };
    for agent in builder().build().governor().agents() {
        let replaced = builder().plugin(counting(agent.as_str())).build();
        assert_eq!(weights(builder().build(), agent), weights(replaced, agent), "{agent}");
    }
}
