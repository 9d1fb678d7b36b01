//! An agent of our own, with three quality levels: a crowd whose members keep apart.

use khora_engine::core::{Diagnostic, FrameTime, ThermalState};
use khora_engine::sdk::prelude::*;

const CROWD: AgentId = AgentId::new("crowd");

/// Walks toward the middle, and around others.
#[derive(Clone, Default, Component)]
struct Pedestrian {}

/// One lane type at three settings.
struct Steering {
    name: &'static str,
    /// How many others each pedestrian looks at.
    neighbours: usize,
    utility: f32,
    places: Vec<Vec3>,
}

impl Lane for Steering {
    fn strategy_name(&self) -> &'static str {
        self.name
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Custom
    }

    /// Only its proportions need be right: the DCC learns the scale from measurements.
    fn estimate_cost(&self, ctx: &LaneContext<'_>) -> f32 {
        let entities = ctx.get::<World>().map_or(0, |world| world.len());
        (entities * (self.neighbours + 1)) as f32 * 5e-6
    }

    fn offer(&self, ctx: &LaneContext<'_>) -> Offer {
        Offer::new(Cost::cpu(self.estimate_cost(ctx)), self.utility)
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (mut world, seconds) =
            (ctx.get_mut::<World>()?, ctx.get::<FrameTime>()?.delta.as_secs_f32());
        self.places.clear();
        self.places
            .extend(world.query::<(&Transform, With<Pedestrian>)>().map(|it| it.0.translation));
        for (index, (own, ())) in
            world.query_mut::<(&mut Transform, With<Pedestrian>)>().enumerate()
        {
            let others = self.places.iter().cycle().skip(index + 1).take(self.neighbours);
            let apart: Vec3 = others
                .map(|other| own.translation - other)
                .map(|away| away / (away.length_squared() + 0.1))
                .sum();
            own.translation += (apart - own.translation * 0.1).clamp_length_max(1.4) * seconds;
        }
        Ok(())
    }
}

fn crowd(setup: &mut Setup) {
    let levels = [("careless", 2, 0.0), ("polite", 16, 6.0), ("watchful", 128, 10.0)];
    let lanes = levels.map(|(name, neighbours, utility)| Steering {
        name,
        neighbours,
        utility,
        places: Vec::new(),
    });
    setup.component::<Pedestrian>().agent(Dispatcher::new(CROWD, lanes.into_iter().collect()));
    setup.on_start(|game| {
        let place = |index: u8| Vec3::new(f32::from(index % 20), 0.0, f32::from(index / 20));
        game.spawn_batch((0..200).map(|index| (Pedestrian {}, Transform::at(place(index)))));
    });
}

fn main() -> Result<(), Diagnostic> {
    let mut engine = Engine::builder().plugin(crowd).pace(Pace::Stepped { fps: 2.0 }).build();
    engine.play();
    for (heat, expected) in
        [(ThermalState::Cool, "watchful"), (ThermalState::Throttling, "careless")]
    {
        engine.governor_mut().controls_mut().forced.thermal = Some(heat);
        (0..20).for_each(|_| engine.frame(None));
        for status in engine.governor().statuses().filter(|status| status.agent_id == CROWD) {
            println!("{heat}: the crowd is {}.", status.current_strategy);
            assert_eq!(status.current_strategy.as_str(), expected);
        }
    }
    Ok(())
}
