//! Keeps the first sample moving until it is edited: its clips play and its spinners turn.
//!
//! The world is moved on only while a frame is drawn, so nothing else sees other values than the scene's.

use khora_engine::components::{Animator, Transform};
use khora_engine::data::Entity;
use khora_engine::plugins::Spinner;
use khora_engine::sdk::Engine;

/// The scene's own values, while others stand in for them.
#[must_use]
pub(super) struct Showcase {
    times: Vec<(Entity, f32)>,
    places: Vec<(Entity, Transform)>,
}

impl Showcase {
    pub fn begin(engine: &mut Engine) -> Self {
        // An undo that is still to be projected would be put back over.
        engine.sync();
        let seconds = engine.time().now.as_secs_f32();
        let (world, mut times, mut places) = (engine.edited_world_mut(), Vec::new(), Vec::new());
        for (entity, animator) in world.query_mut::<(Entity, &mut Animator)>() {
            times.push((entity, animator.time));
            animator.time += seconds * animator.speed;
        }
        for (entity, transform, spinner) in world.query_mut::<(Entity, &mut Transform, &Spinner)>()
        {
            places.push((entity, *transform));
            transform.rotation += spinner.speed * seconds;
        }
        Self { times, places }
    }

    pub fn end(self, engine: &mut Engine) {
        let world = engine.edited_world_mut();
        for (entity, time) in self.times {
            if let Some(animator) = world.get_mut::<Animator>(entity) {
                animator.time = time;
            }
        }
        for (entity, place) in self.places {
            world.insert(entity, place);
        }
    }
}
