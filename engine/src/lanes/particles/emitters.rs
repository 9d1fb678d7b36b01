//! Keeps an emitter for each entity with `Particles`, and for a while after it is gone.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::emitter::Emitter;
use crate::assets::Assets;
use crate::components::{GlobalTransform, Importance, Particles};
use crate::core::{Diagnostic, StrategyId};
use crate::data::{Entity, World};

/// It is a scene's resource.
#[derive(Default)]
pub(crate) struct Emitters {
    all: IndexMap<Entity, Emitter, FxBuildHasher>,
    /// In seconds.
    pub now: f64,
    /// The strategy that set their shares.
    pub strategy: StrategyId,
}

impl Emitters {
    /// Those that have particles in the air.
    pub fn active(&self) -> impl Iterator<Item = &Emitter> {
        self.all.values().filter(|emitter| !emitter.puffs.is_empty())
    }

    pub fn at(&self, place: usize) -> Option<&Emitter> {
        self.all.get_index(place).map(|(_, emitter)| emitter)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Emitter> {
        self.all.values_mut()
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        let images = self.all.values().flat_map(|it| &it.image).flat_map(|it| it.diagnostics());
        images
            .chain(self.all.values().flat_map(|it| &it.model).flat_map(|it| it.diagnostics()))
            .collect()
    }

    fn follow(
        &mut self,
        world: &World,
        entity: Entity,
        assets: &mut Assets,
    ) -> Option<&mut Emitter> {
        let settings = world.get::<Particles>(entity)?;
        let emitter = self.all.entry(entity).or_insert_with(|| Emitter::new(entity.index() as u32));
        emitter.adopt(settings, assets);
        emitter.importance = Importance::of(world, entity);
        Some(emitter)
    }

    /// Sends `count` at once from where the entity is, or else as many as its own `burst`.
    pub fn burst(
        &mut self,
        world: &World,
        entity: Entity,
        count: Option<u32>,
        assets: &mut Assets,
    ) {
        let now = self.now;
        if let Some(emitter) = self.follow(world, entity, assets) {
            emitter.burst(&world.pose_of(entity), count.unwrap_or(emitter.settings.burst), now);
        }
    }

    /// Moves a played scene's on by `delta` seconds.
    pub fn advance(&mut self, world: &World, assets: &mut Assets, delta: f64) {
        self.now += delta;
        let now = self.now;
        for (entity, settings, at) in world.query::<(Entity, &Particles, &GlobalTransform)>() {
            match self.follow(world, entity, assets) {
                Some(emitter) if at.hidden || !settings.emitting => emitter.rest(),
                Some(emitter) if delta > 0.0 => emitter.emit(&at.pose, now, delta),
                _ => {}
            }
        }
        for emitter in self.all.values_mut() {
            emitter.age(now);
        }
        self.all
            .retain(|entity, emitter| !emitter.puffs.is_empty() || world.has::<Particles>(*entity));
    }

    /// Shows an edited scene's, `delta` seconds on.
    pub fn preview(&mut self, world: &World, assets: &mut Assets, delta: f64) {
        self.now += delta;
        let now = self.now;
        self.all.retain(|entity, _| world.has::<Particles>(*entity));
        for (entity, _, at) in world.query::<(Entity, &Particles, &GlobalTransform)>() {
            let Some(emitter) = self.follow(world, entity, assets) else { continue };
            emitter.preview(&at.pose, now);
            if at.hidden {
                emitter.puffs.clear();
            }
            emitter.age(now);
        }
    }
}
