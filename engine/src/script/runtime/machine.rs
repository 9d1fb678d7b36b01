//! A played scene's sandbox with its scripts' entities, and what comes of each call.

use std::path::PathBuf;

use mlua::{Function, Thread};
use rustc_hash::FxHashMap;

use super::group::{Group, Tempo};
use crate::components::{Script, Transform};
use crate::data::Entity;
use crate::reflect::Reflected;
use crate::script::calls::{Fault, Outcome};
use crate::script::entities::{Entities, shared};
use crate::script::lending::with_game;
use crate::script::limits;
use crate::script::sandbox::Sandbox;

/// After so many errors of one script, its entities stop in silence.
const MOST_ERRORS: usize = 10;

/// A call that `game.wait` has suspended.
pub(super) struct Waiting {
    pub thread: Thread,
    pub group: usize,
    pub entity: Entity,
    /// On the clock that its tempo follows.
    pub until: f64,
    pub tempo: Tempo,
    /// The call has destroyed its own entity, and means to go on without it.
    pub is_orphaned: bool,
}

/// In seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Clocks {
    pub simulated: f64,
    /// It goes on while the game is paused.
    pub menus: f64,
}

impl Clocks {
    pub fn of(self, tempo: Tempo) -> f64 {
        if tempo == Tempo::PausedToo { self.menus } else { self.simulated }
    }
}

pub(super) struct Machine {
    /// In the order in which they were first met.
    pub groups: Vec<Group>,
    pub group_of: FxHashMap<Entity, usize>,
    pub waiting: Vec<Waiting>,
    pub clocks: Clocks,
    /// Calls a method of its first argument by name.
    pub dispatch: Function,
    /// Last, since the others hold parts of it.
    pub sandbox: Sandbox,
}

impl Machine {
    pub fn new((folder, seed): (Option<PathBuf>, u32)) -> mlua::Result<Self> {
        let sandbox = Sandbox::new(folder, seed)?;
        let transform = with_game(|game| {
            let place = game.registry().place_of("Transform")?;
            let is_built_in =
                std::ptr::eq(game.registry().at(place)?.schema(), Transform::schema());
            Some((place, is_built_in))
        });
        shared::<Entities>(&sandbox.lua)?.transform.set(transform.flatten());
        limits::begin_call();
        let dispatch = "return function(self, name, ...) self[name](self, ...) end";
        let dispatch = sandbox.lua.load(dispatch).set_name("=game").call(())?;
        let (groups, group_of, waiting, clocks) = Default::default();
        Ok(Self { groups, group_of, waiting, clocks, dispatch, sandbox })
    }

    /// Keeps a call that waits, and stops an entity whose call has failed. Says whether it went well.
    pub fn conclude(&mut self, (group, entity): (usize, Entity), outcome: Outcome) -> bool {
        match outcome {
            Ok(None) => {}
            Ok(Some((thread, seconds))) => {
                let tempo = self.groups[group]
                    .instances
                    .get(&entity)
                    .map_or(Tempo::EveryFrame, |it| it.tempo);
                let until = self.clocks.of(tempo) + seconds.max(0.0);
                let is_orphaned = with_game(|game| game.has::<Script>(entity)) == Some(false);
                self.waiting.push(Waiting { thread, group, entity, until, tempo, is_orphaned });
            }
            Err(fault) => {
                self.stop((group, entity), &fault);
                return false;
            }
        }
        true
    }

    pub fn stop(&mut self, (place, entity): (usize, Entity), fault: &Fault) {
        let group = &mut self.groups[place];
        let is_stopped = |other: Entity| fault.is_past_a_limit || other == entity;
        if let Some(instance) = group.instances.get_mut(&entity) {
            instance.is_stopped = true;
        }
        self.waiting.retain(|call| call.group != place || !is_stopped(call.entity));
        group.errors += 1;
        with_game(|game| {
            let mut problem = fault.worded(&group.file, &format!("in {:?}: ", game.label(entity)));
            problem.entity = game.spelling(entity).map(Into::into);
            match group.errors {
                ..MOST_ERRORS => tracing::error!("{problem}"),
                MOST_ERRORS => {
                    tracing::error!("{problem} (more errors of this script are not shown)")
                }
                _ => {}
            }
            game.playthrough.script_failure.get_or_insert(problem);
            for runaway in limits::take_runaways() {
                game.despawn_subtree(runaway);
            }
        });
        if fault.is_past_a_limit {
            self.drop_state(place);
        }
    }
}
