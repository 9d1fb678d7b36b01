//! The calls of one frame: events, calls that have waited, and updates.

use std::time::Instant;

use mlua::IntoLuaMulti;

use super::group::{Event, Instance, PERIODS, Tempo, learn};
use super::machine::Machine;
use crate::components::{ClipEnded, Script};
use crate::data::Entity;
use crate::lanes::physics::Contact;
use crate::script::calls::Fault;
use crate::script::convert::LuauVector;
use crate::script::entities::LuauEntity;
use crate::script::lending::with_game;
use crate::script::limits::Moment;
use crate::script::prefetch;
use crate::view::Significance;

/// Rounding must not make a wait of half a second last 31 frames.
const EARLY: f64 = 1e-6;
/// When all are updated anyway, an entity's significance is looked at once in so many frames.
const REVIEW_FRAMES: usize = 32;

/// Whose turn it is among the flexible entities.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub frame: usize,
    pub longest_period: u8,
    pub significance: &'a Significance,
}

impl Machine {
    fn listens(&self, entity: Entity, event: Event) -> bool {
        self.group_of.get(&entity).is_some_and(|place| self.groups[*place].events.contains(&event))
    }

    /// Calls a method of the entity's script, if it has that one and is running.
    pub fn send(&mut self, entity: Entity, event: Event, arguments: impl IntoLuaMulti) {
        let Some(&place) = self.group_of.get(&entity).filter(|_| self.listens(entity, event))
        else {
            return;
        };
        let is_there = with_game(|game| game.has::<Script>(entity)) == Some(true);
        let instance =
            self.groups[place].instances.get(&entity).filter(|it| is_there && it.is_running());
        let Some(table) = instance.and_then(|instance| instance.table.as_ref()) else { return };
        let began = Instant::now();
        let outcome = self.sandbox.caller.call(
            &self.sandbox.lua,
            &self.dispatch,
            (table, event.method(), arguments),
        );
        self.groups[place].spent += began.elapsed();
        self.conclude((place, entity), outcome);
    }

    pub fn deliver_events(&mut self) {
        let any_listens =
            |machine: &Self, event| machine.groups.iter().any(|it| it.events.contains(&event));
        if any_listens(self, Event::Touch) || any_listens(self, Event::Leave) {
            for touch in
                (0..).map_while(|place| with_game(|game| game.touches().get(place).copied())?)
            {
                let event =
                    if touch.contact == Contact::Began { Event::Touch } else { Event::Leave };
                let listener = with_game(|game| {
                    game.lineage(touch.entity).find(|it| self.listens(*it, event))
                });
                if let Some(listener) = listener.flatten() {
                    self.send(listener, event, (LuauEntity(touch.other), LuauVector(touch.toward)));
                }
            }
        }
        for used in (0..).map_while(|place| with_game(|game| game.uses().get(place).copied())?) {
            self.send(used.entity, Event::Use, used.by.map(LuauEntity));
        }
        let ended = |place| {
            with_game(|game| {
                game.events::<ClipEnded>().get(place).filter(|_| !game.is_paused()).cloned()
            })?
        };
        for ClipEnded { entity, clip } in (0..).map_while(ended) {
            self.send(entity, Event::ClipEnded, &*clip);
        }
        for signal in (0..).map_while(|place| with_game(|game| game.signals().get(place).cloned())?)
        {
            let groups = self.groups.iter().filter(|group| group.events.contains(&Event::Signal));
            let listeners: Vec<_> =
                groups.flat_map(|group| group.instances.keys().copied()).collect();
            for entity in listeners {
                self.send(entity, Event::Signal, &*signal.name);
            }
        }
    }

    /// Goes on with the calls whose time has come, the longest due first.
    pub fn wake(&mut self, is_paused: bool) {
        let clocks = self.clocks;
        let due = self.waiting.extract_if(.., |call| {
            call.until <= clocks.of(call.tempo) + EARLY
                && (!is_paused || call.tempo == Tempo::PausedToo)
        });
        let mut due: Vec<_> = due.collect();
        due.sort_by(|a, b| a.until.total_cmp(&b.until));
        for call in due {
            let instance = self.groups[call.group].instances.get(&call.entity);
            let is_there = with_game(|game| game.has::<Script>(call.entity)) == Some(true);
            if call.is_orphaned || is_there && instance.is_some_and(|it| it.is_running()) {
                let began = Instant::now();
                let outcome = self.sandbox.caller.go_on(call.thread);
                self.groups[call.group].spent += began.elapsed();
                self.conclude((call.group, call.entity), outcome);
            }
        }
    }

    /// Updates those that are not flexible, by `seconds`.
    pub fn update_steady(&mut self, seconds: f64, is_paused: bool) {
        for place in 0..self.groups.len() {
            let mut has_flexible = false;
            self.update_group(place, |_, instance| {
                has_flexible |= instance.tempo == Tempo::Flexible;
                let is_due = instance.tempo == Tempo::PausedToo
                    || instance.tempo == Tempo::EveryFrame && !is_paused;
                is_due.then_some(seconds)
            });
            self.groups[place].has_flexible = has_flexible;
        }
    }

    /// Updates the flexible ones whose turn it is, by the time since their last. Says how many there were.
    pub fn update_flexible(&mut self, turn: Turn<'_>) -> u32 {
        let (now, mut all) = (self.clocks.simulated, 0);
        for place in 0..self.groups.len() {
            if !self.groups[place].has_flexible {
                self.groups[place].flexible = [0; PERIODS];
                continue;
            }
            let (mut asking, mut calls, before) = ([0; PERIODS], 0, self.groups[place].spent);
            self.update_group(place, |entity, instance| {
                if instance.tempo != Tempo::Flexible {
                    return None;
                }
                // Their numbers spread them evenly over the frames.
                let beat = turn.frame + entity.index();
                let is_due =
                    beat.is_multiple_of(turn.longest_period.min(1 << instance.idleness).into());
                if is_due
                    && (turn.longest_period > 1 && beat.is_multiple_of(8)
                        || beat.is_multiple_of(REVIEW_FRAMES))
                {
                    instance
                        .follow_significance(with_game(|game| turn.significance.of(game, entity))?);
                }
                asking[usize::from(instance.idleness)] += 1;
                calls += u32::from(is_due);
                is_due.then_some(now - instance.updated_at)
            });
            let group = &mut self.groups[place];
            group.flexible = asking;
            if calls > 0 {
                learn(
                    &mut group.flexible_call_ms,
                    (group.spent - before).as_secs_f32() * 1000.0 / calls as f32,
                );
            }
            all += calls;
        }
        all
    }

    /// Calls `update` on each running entity for which `seconds_for` gives a time.
    #[inline]
    fn update_group(
        &mut self,
        place: usize,
        mut seconds_for: impl FnMut(Entity, &mut Instance) -> Option<f64>,
    ) {
        let (began, moment, now) = (Instant::now(), Moment::now(), self.clocks.simulated);
        for at in 0.. {
            let group = &mut self.groups[place];
            if let Some((_, ahead)) = group.instances.get_index(at + prefetch::DISTANCE) {
                ahead.footprint.prefetch();
            }
            let (Some(update), Some((&entity, instance))) =
                (&group.update, group.instances.get_index_mut(at))
            else {
                break;
            };
            if !instance.is_running() {
                continue;
            }
            let Some(seconds) = seconds_for(entity, instance) else { continue };
            instance.updated_at = now;
            let is_there = with_game(|game| game.contains(entity)) == Some(true);
            let Some(table) = instance.table.as_ref().filter(|_| is_there) else { continue };
            match self.sandbox.caller.update(&self.sandbox.lua, [update, table], seconds) {
                Ok(None) if moment.is_long_ago() => {
                    self.stop((place, entity), &Fault::of_slow_frame())
                }
                Ok(None) => {}
                outcome => {
                    self.conclude((place, entity), outcome);
                }
            }
        }
        self.groups[place].spent += began.elapsed();
    }
}
