//! Agents under the governor: plugins, faults and the scene's say.

use khora_engine::control::{Fault, Record};
use khora_engine::core::{ExecutionPhase, ResourceBudget};
use khora_engine::sdk::Attention;
use khora_engine::sdk::prelude::*;

use crate::support::*;

const CROWD: AgentId = AgentId::new("crowd");

struct Scripted(&'static str, f32, fn(&LaneContext<'_>) -> Result<(), LaneError>);

impl Lane for Scripted {
    fn strategy_name(&self) -> &'static str {
        self.0
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Custom
    }

    fn estimate_cost(&self, _: &LaneContext<'_>) -> f32 {
        self.1
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        self.2(ctx)
    }
}

/// At one frame a second, no hiccup of the test's machine matters.
fn roomy() -> khora_engine::sdk::EngineBuilder {
    builder().pace(Pace::Stepped { fps: 1.0 })
}

fn status(engine: &Engine, agent: AgentId) -> khora_engine::core::AgentStatus {
    engine.governor().statuses().find(|status| status.agent_id == agent).unwrap()
}

#[test]
fn a_lane_that_fails_panics_or_offers_nan_is_named_and_the_next_one_runs() {
    let faulty: [fn() -> Scripted; 3] = [
        || Scripted("best", 2.0, |_| Err(LaneError::Failed("no".into()))),
        || Scripted("best", 2.0, |_| panic!("on purpose")),
        || Scripted("best", f32::NAN, |_| Ok(())),
    ];
    for best in faulty {
        let plugin = move |setup: &mut Setup| {
            _ = setup.agent(Dispatcher::new(
                CROWD,
                [Scripted("plain", 0.1, |_| Ok(())), best()].into_iter().collect(),
            ))
        };
        let mut engine = playing(roomy().plugin(plugin), &[("ball", r#""RigidBody": ()"#)]);
        pin(&mut engine, CROWD, "best");
        run(&mut engine, 2);
        let status = status(&engine, CROWD);
        assert!(
            status.current_strategy.as_str() == "plain" && status.message.contains("best"),
            "{status:?}"
        );
        assert!(position(&engine, "ball").y < -10.0);
    }
}

#[test]
fn a_lane_added_to_a_built_in_agent_is_offered_and_lent_the_slack() {
    let mut engine = playing(roomy(), &[("a", "")]);
    run(&mut engine, 3);
    let borrows = |ctx: &LaneContext<'_>| {
        if ctx.get::<ResourceBudget>()?.slack.as_millis() > 100 {
            Ok(())
        } else {
            Err(LaneError::Failed("no slack".into()))
        }
    };
    engine
        .governor_mut()
        .add_lane(AgentId::ASSET, Box::new(Scripted("ours", 10.0, borrows)))
        .unwrap();
    run(&mut engine, 2);
    assert_eq!(
        (
            status(&engine, AgentId::ASSET).current_strategy.as_str(),
            &*status(&engine, AgentId::ASSET).message
        ),
        ("ours", "")
    );
}

#[test]
fn a_stalled_agent_is_named_and_an_idle_one_is_not() {
    let mut engine = playing(roomy(), &[]);
    engine.governor_mut().controls_mut().rule_mut(AgentId::PHYSICS).fault = Some(Fault::Stall);
    run(&mut engine, 30);
    let stalled: Vec<_> = engine
        .governor()
        .statuses()
        .filter(|it| it.is_stalled && it.health_score < 0.5)
        .map(|it| it.agent_id)
        .collect();
    assert_eq!(stalled, [AgentId::PHYSICS]);
}

#[test]
fn a_scenes_budget_sets_the_rate_and_says_when_its_floor_cannot_fit() {
    let plugin = |setup: &mut Setup| {
        _ = setup.agent(Dispatcher::new(
            CROWD,
            [Scripted("few", 0.1, |_| Ok(())), Scripted("many", 900.0, |_| Ok(()))]
                .into_iter()
                .collect(),
        ))
    };
    let mut engine = builder().plugin(plugin).build();
    engine
        .load_text(&scene_of(&[(
            "a",
            r#""Budget": (target_fps: 24, rules: [(agent: "crowd", floor: "many")])"#,
        )]))
        .unwrap();
    engine.governor_mut().controls_mut().target = Default::default();
    engine.boot(None);
    run(&mut engine, 2);
    let mut reasons = String::new();
    engine.governor_mut().drain_records(|record| {
        reasons += if let Record::Round(round) = record { &round.reason } else { "" }
    });
    assert!(
        engine.governor().outlook().target_fps == 24.0
            && reasons.contains("no plan fits with crowd's floor"),
        "{reasons}"
    );
}

#[test]
fn the_background_begins_ten_seconds_after_the_focus_is_lost() {
    let mut engine = roomy().build();
    engine.governor_mut().set_attention(Attention::Unfocused);
    run(&mut engine, 20);
    assert_eq!(engine.governor().phase(), ExecutionPhase::Editing);
    engine.governor_mut().set_attention(Attention::Focused);
    engine.governor_mut().set_attention(Attention::Unfocused);
    run(&mut engine, 9);
    assert_eq!(engine.governor().phase(), ExecutionPhase::Editing);
    run(&mut engine, 3);
    assert_eq!(
        (engine.governor().phase(), status(&engine, AgentId::PHYSICS).current_strategy.as_str()),
        (ExecutionPhase::Background, "coarse")
    );
}
