//! When something happens, do these things.

mod action;
mod running;

pub use action::TriggerAction;
pub(super) use running::Running;

use super::bodies::give_sensor;
use crate::sdk::prelude::*;
use crate::sdk::{Touch, Usable};

/// How squarely a touch must come from above or below to count as that.
const SQUARELY: f32 = 0.6;

/// Where a touch comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum TouchSide {
    /// Any side.
    #[default]
    Anywhere,
    /// It is stepped or landed on.
    Above,
    /// It is bumped from beneath.
    Below,
    /// It is run into.
    Beside,
}

/// What sets a trigger off.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum TriggerCause {
    /// Something meets it. With no collider, it gets a sensor.
    Touch {
        /// Where that must come from.
        from: TouchSide,
    },
    /// Something that touched it does so no more.
    Leave,
    /// Its ScreenButton is pressed, or the player presses `use` beside it.
    Use,
    /// The scene begins, or it is spawned.
    Start,
    /// Again and again, unless it is only once.
    Timer {
        /// From its start, and from each time to the next.
        #[field(min = 0.0, unit = "s", step = 0.05, default = 1.0)]
        seconds: f32,
    },
    /// A trigger or a script sends a signal.
    Signal {
        /// The signal's name.
        name: String,
    },
    /// The player presses an input action.
    Input {
        /// Such as pause, or a button such as Enter.
        #[field(default = "pause".to_owned())]
        action: String,
    },
    /// A counter rises or falls to a number.
    Counter {
        /// The counter's name.
        name: String,
        /// The number.
        #[field(step = 0.1, default = 1.0)]
        reaches: f32,
    },
}

impl Default for TriggerCause {
    fn default() -> Self {
        Self::Touch { from: TouchSide::Anywhere }
    }
}

/// Whose touch or use counts.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub enum TriggerFilter {
    /// The Character or Walker that is played.
    #[default]
    Player,
    /// Anything but a sensor.
    Anything,
    /// One entity, or what lies below it.
    Entity {
        /// Which.
        entity: EntityRef,
    },
    /// What is on a CollisionLayer.
    Layer {
        /// The layer's name.
        name: String,
    },
}

/// What a counter must have come to.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct CounterNeed {
    /// The counter's name.
    pub counter: String,
    /// The least that will do.
    #[field(step = 0.1)]
    pub at_least: f32,
}

impl Default for CounterNeed {
    fn default() -> Self {
        Self { counter: String::new(), at_least: 1.0 }
    }
}

/// Runs a list of actions when something happens. For several on one thing, put each on a child.
#[derive(Clone, Debug, Default, PartialEq, Component)]
pub struct Trigger {
    /// What sets it off.
    pub on: TriggerCause,
    /// Whose touch or use counts.
    pub by: TriggerFilter,
    /// It does nothing until a counter has come this far.
    pub needs: Option<CounterNeed>,
    /// It goes off only the first time.
    pub once: bool,
    /// Its timer and its waits go on while the game is paused, and it hears any input then.
    pub while_paused: bool,
    /// What it does, in this order.
    pub actions: Vec<TriggerAction>,
    /// When its timer is due, or what its counter last was. There is none until it has begun.
    #[field(skip)]
    mark: Option<f64>,
    #[field(skip)]
    is_spent: bool,
}

/// A trigger, and who has set it off.
type Firing = (Entity, Option<Entity>);

/// The system that runs every trigger.
pub(super) fn run_triggers() -> impl FnMut(&mut GameWorld<'_>) {
    let (mut marks, mut firings) = (Vec::new(), Vec::<Firing>::new());
    move |game| {
        let Some(mut running) = game.resource::<Running>() else { return };
        running.tick(game);
        for (entity, trigger) in game.query::<(Entity, &Trigger)>().filter(|it| !it.1.is_spent) {
            let (times, mark) = trigger.due(game, running.clock(trigger.while_paused));
            firings.extend(std::iter::repeat_n((entity, None), times));
            if trigger.mark != Some(mark) {
                marks.push((entity, mark));
            }
        }
        // Rows move, and ids do not.
        firings.sort_unstable();
        marks.sort_unstable_by_key(|(entity, _)| *entity);
        for (entity, mark) in marks.drain(..) {
            let Some(trigger) = game.get_mut::<Trigger>(entity) else { continue };
            if trigger.mark.replace(mark).is_none() {
                begin(game, entity);
            }
        }
        firings.extend(game.touches().iter().filter_map(|touch| touched(game, touch)));
        for used in game.uses() {
            let is_used = |it: &Trigger| {
                it.on == TriggerCause::Use
                    && (game.has::<ScreenButton>(used.entity)
                        || used.by.is_none_or(|by| it.by.admits(game, by)))
            };
            firings.extend(
                game.get(used.entity).is_some_and(is_used).then_some((used.entity, used.by)),
            );
        }
        for (entity, other) in firings.drain(..) {
            let is_met = |need: &CounterNeed| game.counter(&need.counter) >= need.at_least.into();
            let is_ready = |it: &Trigger| !it.is_spent && it.needs.as_ref().is_none_or(is_met);
            if game.get(entity).is_some_and(is_ready)
                && let Some(trigger) = game.get_mut::<Trigger>(entity)
            {
                trigger.is_spent = trigger.once;
                let (actions, while_paused) = (trigger.actions.clone(), trigger.while_paused);
                running.start(game, (entity, other), actions, while_paused);
            }
        }
    }
}

impl Trigger {
    /// How often it is set off in this frame by what is not a touch or a use, and its new mark.
    fn due(&self, game: &GameWorld<'_>, now: f64) -> (usize, f64) {
        let is_awake = self.while_paused || !game.is_paused();
        let (is_due, mark) = match &self.on {
            TriggerCause::Start => (self.mark.is_none(), 0.0),
            TriggerCause::Signal { name } => {
                return (
                    game.signals().iter().filter(|signal| *signal.name == **name).count(),
                    0.0,
                );
            }
            TriggerCause::Input { action } => {
                let listens = is_awake || ["pause", "settings"].contains(&action.as_str());
                (listens && game.action(action).pressed, 0.0)
            }
            TriggerCause::Timer { seconds } => match self.mark {
                Some(due) if !is_awake || now + Running::EARLY < due => (false, due),
                Some(due) => (true, (due + f64::from(*seconds)).max(now)),
                None => (false, now + f64::from(*seconds)),
            },
            TriggerCause::Counter { name, reaches } => {
                let (count, goal) = (game.counter(name), f64::from(*reaches));
                let before = self.mark.unwrap_or(count);
                (before < goal && count >= goal || before > goal && count <= goal, count)
            }
            TriggerCause::Touch { .. } | TriggerCause::Leave | TriggerCause::Use => (false, 0.0),
        };
        (is_due.into(), mark)
    }
}

fn begin(game: &mut GameWorld<'_>, entity: Entity) {
    let Some(Trigger { on, actions, .. }) = game.get(entity).cloned() else { return };
    match on {
        TriggerCause::Touch { .. } | TriggerCause::Leave => give_sensor(game, entity),
        TriggerCause::Use if !game.has::<ScreenButton>(entity) => {
            game.insert(entity, Usable);
        }
        TriggerCause::Input { action } if let Err(cause) = game.try_action(&action) => {
            game.warn(entity, format!("its Trigger does nothing: {cause}"));
        }
        _ => {}
    }
    for action in actions {
        if let TriggerAction::Spawn { path, .. } | TriggerAction::Sound { path, .. } = action {
            game.preload(path.as_str());
        }
    }
}

/// A touch is for the nearest trigger at or above what was touched that waits for one.
fn touched(game: &GameWorld<'_>, touch: &Touch) -> Option<Firing> {
    let up = touch.toward.y;
    let hears = |trigger: &Trigger| match (&trigger.on, touch.contact) {
        (TriggerCause::Touch { from }, Contact::Began) => match from {
            TouchSide::Anywhere => true,
            TouchSide::Above => up > SQUARELY,
            TouchSide::Below => up < -SQUARELY,
            TouchSide::Beside => up.abs() <= SQUARELY,
        },
        (cause, contact) => *cause == TriggerCause::Leave && contact == Contact::Ended,
    };
    let admits = |by: &TriggerFilter| {
        by.admits(game, touch.other) && !(touch.is_other_a_sensor && *by == TriggerFilter::Anything)
    };
    let is_set_off = |entity: &Entity| {
        game.get::<Trigger>(*entity).is_some_and(|it| hears(it) && admits(&it.by))
    };
    game.lineage(touch.entity).find(is_set_off).map(|entity| (entity, Some(touch.other)))
}

impl TriggerFilter {
    fn admits(&self, game: &GameWorld<'_>, other: Entity) -> bool {
        match self {
            Self::Player => game.player() == Some(other),
            Self::Anything => true,
            Self::Entity { entity } => {
                game.resolve(entity).is_some_and(|it| game.lineage(other).any(|above| above == it))
            }
            Self::Layer { name } => {
                let layer = game.lineage(other).find_map(|above| game.get::<CollisionLayer>(above));
                layer
                    .unwrap_or(&CollisionLayer::default())
                    .name
                    .trim()
                    .eq_ignore_ascii_case(name.trim())
            }
        }
    }
}
