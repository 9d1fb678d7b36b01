//! Keeps an instance for each entity with a `Script`, and reloads scripts whose files change.

use std::time::Instant;

use mlua::{Table, Value as Luau};

use super::group::{Event, Group, Instance, Tempo};
use super::machine::Machine;
use crate::components::Script;
use crate::data::{Checkpoint, Entity};
use crate::game::Usable;
use crate::script::calls::Fault;
use crate::script::classes::{Classes, set_values};
use crate::script::entities::{key_of, shared};
use crate::script::lending::with_game;
use crate::script::limits;
use crate::script::prefetch::Footprint;

impl Machine {
    /// Takes in the `Script`s that have come, gone or changed. New ones are then due to start.
    pub fn follow_world(&mut self, since: Checkpoint) -> mlua::Result<()> {
        let classes = shared::<Classes>(&self.sandbox.lua)?;
        let mut gone = Vec::new();
        let mut changed = Vec::new();
        with_game(|game| {
            for group in &mut self.groups {
                let left = group.instances.extract_if(.., |entity, instance| {
                    game.get::<Script>(*entity).is_none_or(|it| it.path != instance.script.path)
                });
                gone.extend(left.map(|(entity, _)| entity));
            }
            let all = game.query::<(Entity, &Script)>().changed::<Script>(since);
            let known =
                |entity| self.groups.get(*self.group_of.get(&entity)?)?.instances.get(&entity);
            let is_new = |(entity, script): &(Entity, &Script)| {
                known(*entity).is_none_or(|it| *it.script != **script)
            };
            changed.extend(
                all.filter(is_new)
                    .filter(|it| !it.1.path.is_empty())
                    .map(|(entity, it)| (entity, it.clone())),
            );
        });
        for entity in gone {
            self.group_of.remove(&entity);
            classes.instances.raw_set(key_of(entity), Luau::Nil)?;
        }
        self.waiting.retain(|call| {
            call.is_orphaned || self.group_of.get(&call.entity) == Some(&call.group)
        });
        changed.sort_unstable_by_key(|(entity, _)| *entity);
        let began = self.clocks.simulated - with_game(|game| game.exact_time().0).unwrap_or(0.0);
        for (entity, script) in changed {
            let file = classes.file_of(&script.path);
            let place = self
                .groups
                .iter()
                .position(|group| group.file == file)
                .unwrap_or(self.groups.len());
            if place == self.groups.len() {
                self.groups.push(Group { file, ..Group::default() });
            }
            self.group_of.insert(entity, place);
            let instance = self.groups[place]
                .instances
                .entry(entity)
                .or_insert_with(|| Instance::new(script.clone(), began));
            let old = std::mem::replace(&mut *instance.script, script);
            if let Some(table) = &instance.table {
                let table = self.sandbox.lua.registry_value(table)?;
                limits::begin_call();
                set_values(&self.sandbox.lua, &table, &old, &instance.script)?;
                instance.tempo = tempo_of(&table)?;
            }
        }
        Ok(())
    }

    /// Runs the files that have changed again. Their entities keep their state, and stopped ones go on.
    pub fn reload(&mut self) {
        let stale = self.sandbox.modules.forget_changed();
        for place in 0..self.groups.len() {
            if stale.contains(&self.groups[place].file) {
                self.groups[place].errors = 0;
                self.load(place);
                let (now, group) = (self.clocks.simulated, &mut self.groups[place]);
                for instance in
                    group.instances.values_mut().filter(|it| it.is_stopped && group.errors == 0)
                {
                    (instance.is_stopped, instance.updated_at) = (false, now);
                }
            }
        }
    }

    /// Loads a group's script, and learns which methods it has. Says whether that went well.
    fn load(&mut self, place: usize) -> bool {
        let file = self.groups[place].file.clone();
        let Some(&first) = self.groups[place].instances.keys().next() else {
            self.groups[place].is_loaded = false;
            return false;
        };
        let load = self
            .sandbox
            .lua
            .create_function(move |lua, ()| shared::<Classes>(lua)?.load(lua, &file).map(drop));
        let outcome = load.map_err(|error| Fault::new(&error, None)).and_then(|load| {
            self.sandbox.caller.call(&self.sandbox.lua, &load, ())?;
            self.inspect(place).map_err(|error| Fault::new(&error, None))
        });
        self.groups[place].is_loaded |= outcome.is_ok();
        self.conclude((place, first), outcome.map(|()| None))
    }

    fn inspect(&mut self, place: usize) -> mlua::Result<()> {
        let (lua, group) = (&self.sandbox.lua, &mut self.groups[place]);
        let classes = shared::<Classes>(lua)?;
        let Some(class) = classes.loaded(&group.file) else { return Ok(()) };
        let update = class.get::<Luau>("update")?.as_function().cloned();
        group.update = update.map(|update| lua.create_registry_value(update)).transpose()?;
        group.events.clear();
        for event in Event::ALL {
            if class.get::<Luau>(event.method())?.is_function() {
                group.events.push(event);
            }
        }
        for (entity, instance) in &mut group.instances {
            if let Some(table) = &instance.table {
                let table = lua.registry_value(table)?;
                classes.copy_tables(lua, &table, &group.file)?;
                instance.tempo = tempo_of(&table)?;
            }
            if group.events.contains(&Event::Use) {
                with_game(|game| game.insert(*entity, Usable));
            }
        }
        Ok(())
    }

    /// Makes all the instances that are due, and only then starts them, in the order of the scene.
    pub fn start_new(&mut self) {
        let mut due = Vec::new();
        for place in 0..self.groups.len() {
            let is_due = |instance: &Instance| !instance.has_started && !instance.is_stopped;
            if !self.groups[place].instances.values().any(is_due) {
                continue;
            }
            let began = Instant::now();
            let has_failed_before = self.groups[place].errors > 0;
            let is_loaded = self.groups[place].is_loaded || !has_failed_before && self.load(place);
            for at in 0..self.groups[place].instances.len() {
                let Some((&entity, instance)) =
                    self.groups[place].instances.get_index_mut(at).filter(|it| is_due(it.1))
                else {
                    continue;
                };
                instance.is_stopped = !is_loaded;
                if is_loaded {
                    let outcome =
                        self.make(place, entity).map(|()| None).map_err(|it| Fault::new(&it, None));
                    if self.conclude((place, entity), outcome) {
                        due.push(entity);
                    }
                }
            }
            self.groups[place].spent += began.elapsed();
        }
        due.sort_unstable();
        for entity in due {
            self.start(entity);
        }
    }

    fn make(&mut self, place: usize, entity: Entity) -> mlua::Result<()> {
        let (lua, group) = (&self.sandbox.lua, &mut self.groups[place]);
        limits::begin_call();
        let table = shared::<Classes>(lua)?.instance_of(lua, entity)?;
        if let Some((table, instance)) = table.zip(group.instances.get_mut(&entity)) {
            instance.footprint = Footprint::of(&table)?;
            (instance.tempo, instance.table) =
                (tempo_of(&table)?, Some(lua.create_registry_value(table)?));
        }
        if group.events.contains(&Event::Use) {
            with_game(|game| game.insert(entity, Usable));
        }
        Ok(())
    }

    fn start(&mut self, entity: Entity) {
        let set_started = |machine: &mut Self| {
            let group =
                machine.group_of.get(&entity).and_then(|place| machine.groups.get_mut(*place));
            if let Some(instance) = group.and_then(|group| group.instances.get_mut(&entity)) {
                instance.has_started = !instance.is_stopped;
            }
        };
        set_started(self);
        self.send(entity, Event::Start, ());
        // One whose start has failed starts again once its script is put right.
        set_started(self);
        // Its start may have chosen another tempo.
        let group = self.group_of.get(&entity).and_then(|place| self.groups.get_mut(*place));
        if let Some(instance) = group.and_then(|group| group.instances.get_mut(&entity))
            && let Some(table) = &instance.table
            && let Ok(tempo) = self.sandbox.lua.registry_value(table).and_then(|it| tempo_of(&it))
        {
            instance.tempo = tempo;
        }
    }

    /// Stops all of a script's entities, and lets go of what they and its file hold.
    pub fn drop_state(&mut self, place: usize) {
        let (lua, group) = (&self.sandbox.lua, &mut self.groups[place]);
        (group.update, group.is_loaded) = (None, false);
        let classes = shared::<Classes>(lua);
        for (entity, instance) in &mut group.instances {
            (instance.table, instance.has_started, instance.is_stopped) = (None, false, true);
            if let Ok(classes) = &classes {
                // Removing a key takes no memory, so it cannot fail.
                classes.instances.raw_set(key_of(*entity), Luau::Nil).ok();
            }
        }
        if let Ok(classes) = classes {
            classes.forget(&group.file);
        }
        self.sandbox.modules.forget(&group.file);
        lua.expire_registry_values();
        lua.gc_collect().ok();
    }
}

fn tempo_of(instance: &Table) -> mlua::Result<Tempo> {
    Ok(match (instance.get("while_paused")?, instance.get("flexible")?) {
        (true, _) => Tempo::PausedToo,
        (false, true) => Tempo::Flexible,
        (false, false) => Tempo::EveryFrame,
    })
}
