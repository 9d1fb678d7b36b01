//! Lists of actions that are under way.

use super::action::{Origin, TriggerAction};
use crate::sdk::prelude::*;

/// A trigger that goes off in every frame and waits for long would otherwise fill the memory.
const MOST_WAITING: usize = 100_000;

struct Sequence {
    origin: Origin,
    rest: std::vec::IntoIter<TriggerAction>,
    while_paused: bool,
    /// When it goes on, by its clock.
    due: f64,
}

/// It is a scene's resource.
#[derive(Default)]
pub(in crate::plugins) struct Running {
    waiting: Vec<Sequence>,
    /// The seconds that have been simulated, and those with pauses counted in.
    clocks: [f64; 2],
}

impl Running {
    /// Rounding must not make a second last 61 frames.
    pub(super) const EARLY: f64 = 1e-4;

    pub(super) fn clock(&self, while_paused: bool) -> f64 {
        self.clocks[usize::from(while_paused)]
    }

    /// Moves its clocks on by a frame, and goes on with the lists that have waited long enough.
    pub(super) fn tick(&mut self, game: &mut GameWorld<'_>) {
        let delta = f64::from(game.delta());
        let clocks =
            [self.clocks[0] + if game.is_paused() { 0.0 } else { delta }, self.clocks[1] + delta];
        self.clocks = clocks;
        let is_due =
            |it: &mut Sequence| it.due <= clocks[usize::from(it.while_paused)] + Self::EARLY;
        for sequence in Vec::from_iter(self.waiting.extract_if(.., is_due)) {
            self.go_on(game, sequence);
        }
    }

    pub(super) fn start(
        &mut self,
        game: &mut GameWorld<'_>,
        (trigger, other): (Entity, Option<Entity>),
        actions: Vec<TriggerAction>,
        while_paused: bool,
    ) {
        let origin = Origin { trigger, other, position: game.pose_of(trigger).translation.into() };
        // What a menu's button has begun must not wait for the menu to close.
        let while_paused = while_paused || game.is_paused();
        self.go_on(game, Sequence { origin, rest: actions.into_iter(), while_paused, due: 0.0 });
    }

    fn go_on(&mut self, game: &mut GameWorld<'_>, mut sequence: Sequence) {
        while let Some(action) = sequence.rest.next() {
            if let TriggerAction::Wait { seconds } = action {
                if self.waiting.len() >= MOST_WAITING {
                    let cause = "its Trigger ends at a Wait, since 100,000 others are waiting";
                    return game.warn(sequence.origin.trigger, cause);
                }
                sequence.due = self.clock(sequence.while_paused) + f64::from(seconds);
                return self.waiting.push(sequence);
            }
            if let Err(cause) = action.perform(game, sequence.origin) {
                game.warn(sequence.origin.trigger, format!("in its Trigger, {cause}"));
            }
        }
    }
}
