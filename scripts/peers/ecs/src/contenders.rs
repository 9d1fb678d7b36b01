//! Each library, written the quickest way that its documentation gives.

use bevy_ecs::query::QueryState;
use bytemuck::Pod;
use shipyard::{Get, IntoIter, Remove, View, ViewMut};

use crate::parts::*;

const ONE: [f32; 3] = [1.0; 3];

pub trait Contender: Default {
    type Id: Copy;

    fn spawn_full(&mut self, count: usize) -> Vec<Self::Id>;
    /// One by one, since only Khora has a call for many.
    fn despawn(&mut self, ids: &[Self::Id]);
    /// Position += velocity.
    fn iterate(&mut self);
    /// Position += mass, which lies in another domain.
    fn join(&mut self);
    /// Position += 1.
    fn bump(&mut self);
    fn sum_of(&mut self, ids: &[Self::Id]) -> f64;
    fn add_and_remove(&mut self, ids: &[Self::Id]);
    fn remove_mass(&mut self, id: Self::Id);
    fn add_letter(&mut self, id: Self::Id, letter: usize);
    fn checksum(&mut self) -> f64;
    fn settle(&mut self) {}
}

fn total<'a>(positions: impl Iterator<Item = &'a Position>) -> f64 {
    positions.map(|position| u64::from(position.0[1].to_bits())).sum::<u64>() as f64
}

#[derive(Default)]
pub struct Khora(khora_engine::data::World);

impl Contender for Khora {
    type Id = khora_engine::data::Entity;

    fn spawn_full(&mut self, count: usize) -> Vec<Self::Id> {
        self.0.spawn_batch((0..count).map(full))
    }
    fn despawn(&mut self, ids: &[Self::Id]) {
        ids.iter().for_each(|id| _ = self.0.despawn(*id));
    }
    fn iterate(&mut self) {
        self.0.query_mut::<(&mut Position, &Velocity)>().for_each_slice(|(all, steps)| add_all(all, steps));
    }
    fn join(&mut self) {
        self.0.query_mut::<(&mut Position, &Mass)>().for_each_slice(|(all, steps)| add_all(all, steps));
    }
    fn bump(&mut self) {
        self.0.query_mut::<&mut Position>().for_each_slice(bump_all);
    }
    fn sum_of(&mut self, ids: &[Self::Id]) -> f64 {
        let view = self.0.view();
        total(ids.iter().filter_map(|id| view.get(*id)))
    }
    fn add_and_remove(&mut self, ids: &[Self::Id]) {
        let mut extras = self.0.view_mut();
        ids.iter().for_each(|id| _ = extras.insert(*id, Extra(0.0)));
        ids.iter().for_each(|id| _ = extras.remove(*id));
    }
    fn remove_mass(&mut self, id: Self::Id) {
        self.0.remove::<Mass>(id);
    }
    fn add_letter(&mut self, id: Self::Id, letter: usize) {
        with_letter!(letter, |part| self.0.insert(id, part));
    }
    fn checksum(&mut self) -> f64 {
        total(self.0.query::<&Position>())
    }
    fn settle(&mut self) {
        while self.0.needs_regrouping() {
            self.0.regroup(4096);
        }
    }
}

#[derive(Default)]
pub struct Hecs(hecs::World);

impl Hecs {
    /// Whole columns are hecs's quickest.
    fn step_by<T: hecs::Component + Pod>(&mut self) {
        let columns = self.0.archetypes().filter_map(|it| it.get::<&mut Position>().zip(it.get::<&T>()));
        columns.for_each(|(mut all, steps)| add_all(&mut all, &steps));
    }
}

impl Contender for Hecs {
    type Id = hecs::Entity;

    fn spawn_full(&mut self, count: usize) -> Vec<Self::Id> {
        fn fill<T: hecs::Component + Copy>(batch: &hecs::ColumnBatchBuilder, value: T) {
            let mut column = batch.writer().expect("the batch has this column");
            while column.push(value).is_ok() {}
        }
        let mut columns = hecs::ColumnBatchType::new();
        columns.add::<Position>().add::<Velocity>().add::<Mass>().add::<Tint>();
        let (batch, (position, velocity, mass, tint)) = (columns.into_batch(count as u32), full(0));
        fill(&batch, position);
        fill(&batch, velocity);
        fill(&batch, mass);
        fill(&batch, tint);
        self.0.spawn_column_batch(batch.build().expect("each column is full")).collect()
    }
    fn despawn(&mut self, ids: &[Self::Id]) {
        ids.iter().for_each(|id| _ = self.0.despawn(*id));
    }
    fn iterate(&mut self) {
        self.step_by::<Velocity>();
    }
    fn join(&mut self) {
        self.step_by::<Mass>();
    }
    fn bump(&mut self) {
        self.0.archetypes().filter_map(|it| it.get::<&mut Position>()).for_each(|mut all| bump_all(&mut all));
    }
    fn sum_of(&mut self, ids: &[Self::Id]) -> f64 {
        let view = self.0.view_mut::<&Position>();
        total(ids.iter().filter_map(|id| view.get(*id)))
    }
    fn add_and_remove(&mut self, ids: &[Self::Id]) {
        ids.iter().for_each(|id| _ = self.0.insert_one(*id, Extra(0.0)));
        ids.iter().for_each(|id| _ = self.0.remove_one::<Extra>(*id));
    }
    fn remove_mass(&mut self, id: Self::Id) {
        self.0.remove_one::<Mass>(id).ok();
    }
    fn add_letter(&mut self, id: Self::Id, letter: usize) {
        with_letter!(letter, |part| self.0.insert_one(id, part).ok());
    }
    fn checksum(&mut self) -> f64 {
        total(self.0.query_mut::<&Position>().into_iter())
    }
}

/// It keeps its queries, as a system does.
pub struct Bevy(bevy_ecs::world::World, BevyQueries);

struct BevyQueries {
    by_velocity: QueryState<(&'static mut Position, &'static Velocity)>,
    by_mass: QueryState<(&'static mut Position, &'static Mass)>,
    changing: QueryState<&'static mut Position>,
    reading: QueryState<&'static Position>,
}

/// Sparse sets are what Bevy advises for a component that comes and goes.
#[derive(bevy_ecs::component::Component)]
#[component(storage = "SparseSet")]
struct SparseExtra(#[expect(dead_code, reason = "it is only there to be carried")] Extra);

impl Default for Bevy {
    fn default() -> Self {
        let mut world = bevy_ecs::world::World::new();
        let queries = BevyQueries { by_velocity: world.query(), by_mass: world.query(), changing: world.query(), reading: world.query() };
        Self(world, queries)
    }
}

/// Contiguous iteration with change detection bypassed is Bevy's quickest.
fn step_by<T: bevy_ecs::component::Component + Pod>(query: &mut QueryState<(&mut Position, &T)>, world: &mut bevy_ecs::world::World) {
    for (mut all, steps) in query.contiguous_iter_mut(world).into_iter().flatten() {
        add_all(all.bypass_change_detection(), steps);
    }
}

impl Contender for Bevy {
    type Id = bevy_ecs::entity::Entity;

    fn spawn_full(&mut self, count: usize) -> Vec<Self::Id> {
        self.0.spawn_batch((0..count).map(full)).collect()
    }
    fn despawn(&mut self, ids: &[Self::Id]) {
        ids.iter().for_each(|id| _ = self.0.despawn(*id));
    }
    fn iterate(&mut self) {
        step_by(&mut self.1.by_velocity, &mut self.0);
    }
    fn join(&mut self) {
        step_by(&mut self.1.by_mass, &mut self.0);
    }
    fn bump(&mut self) {
        for mut all in self.1.changing.contiguous_iter_mut(&mut self.0).into_iter().flatten() {
            bump_all(all.bypass_change_detection());
        }
    }
    fn sum_of(&mut self, ids: &[Self::Id]) -> f64 {
        let query = self.1.reading.query(&self.0);
        total(ids.iter().filter_map(|id| query.get(*id).ok()))
    }
    fn add_and_remove(&mut self, ids: &[Self::Id]) {
        self.0.insert_batch(ids.iter().map(|id| (*id, SparseExtra(Extra(0.0)))));
        ids.iter().for_each(|id| _ = self.0.entity_mut(*id).remove::<SparseExtra>());
    }
    fn remove_mass(&mut self, id: Self::Id) {
        self.0.entity_mut(id).remove::<Mass>();
    }
    fn add_letter(&mut self, id: Self::Id, letter: usize) {
        with_letter!(letter, |part| self.0.entity_mut(id).insert(part));
    }
    fn checksum(&mut self) -> f64 {
        total(self.0.query::<&Position>().iter(&self.0))
    }
}

#[derive(Default)]
pub struct Shipyard(shipyard::World);

impl Contender for Shipyard {
    type Id = shipyard::EntityId;

    fn spawn_full(&mut self, count: usize) -> Vec<Self::Id> {
        self.0.bulk_add_entity((0..count).map(full)).collect()
    }
    fn despawn(&mut self, ids: &[Self::Id]) {
        ids.iter().for_each(|id| _ = self.0.delete_entity(*id));
    }
    fn iterate(&mut self) {
        self.0.run(|mut all: ViewMut<Position>, steps: View<Velocity>| (&mut all, &steps).iter().for_each(|(it, step)| add(it, &step.0)));
    }
    fn join(&mut self) {
        self.0.run(|mut all: ViewMut<Position>, steps: View<Mass>| (&mut all, &steps).iter().for_each(|(it, step)| add(it, &step.0)));
    }
    fn bump(&mut self) {
        self.0.run(|mut all: ViewMut<Position>| (&mut all).iter().for_each(|it| add(it, &ONE)));
    }
    fn sum_of(&mut self, ids: &[Self::Id]) -> f64 {
        self.0.run(|all: View<Position>| total(ids.iter().filter_map(|id| all.get(*id).ok())))
    }
    fn add_and_remove(&mut self, ids: &[Self::Id]) {
        self.0.run(|entities: shipyard::EntitiesView, mut extras: ViewMut<Extra>| {
            ids.iter().for_each(|id| entities.add_component(*id, &mut extras, Extra(0.0)));
            ids.iter().for_each(|id| _ = extras.remove(*id));
        });
    }
    fn remove_mass(&mut self, id: Self::Id) {
        self.0.remove::<(Mass,)>(id);
    }
    fn add_letter(&mut self, id: Self::Id, letter: usize) {
        with_letter!(letter, |part| self.0.add_component(id, (part,)));
    }
    fn checksum(&mut self) -> f64 {
        self.0.run(|all: View<Position>| total(all.iter()))
    }
}

/// Ids are indices, and what is absent is zero, so joins do needless work and nothing is safe.
#[derive(Default)]
pub struct Plain {
    positions: Vec<Position>,
    velocities: Vec<Velocity>,
    masses: Vec<Mass>,
    tints: Vec<Tint>,
    extras: Vec<Option<Extra>>,
}

impl Contender for Plain {
    type Id = usize;

    fn spawn_full(&mut self, count: usize) -> Vec<usize> {
        let (end, (position, velocity, mass, tint)) = (self.positions.len() + count, full(0));
        self.positions.resize(end, position);
        self.velocities.resize(end, velocity);
        self.masses.resize(end, mass);
        self.tints.resize(end, tint);
        (end - count..end).collect()
    }
    fn despawn(&mut self, ids: &[usize]) {
        ids.iter().for_each(|id| (self.positions[*id], self.masses[*id]) = Default::default());
    }
    fn iterate(&mut self) {
        add_all(&mut self.positions, &self.velocities);
    }
    fn join(&mut self) {
        add_all(&mut self.positions, &self.masses);
    }
    fn bump(&mut self) {
        bump_all(&mut self.positions);
    }
    fn sum_of(&mut self, ids: &[usize]) -> f64 {
        total(ids.iter().map(|id| &self.positions[*id]))
    }
    fn add_and_remove(&mut self, ids: &[usize]) {
        self.extras.resize(self.positions.len(), None);
        ids.iter().for_each(|id| self.extras[*id] = Some(Extra(0.0)));
        ids.iter().for_each(|id| std::hint::black_box(&mut self.extras)[*id] = None);
    }
    fn remove_mass(&mut self, id: usize) {
        self.masses[id] = Mass::default();
    }
    fn add_letter(&mut self, _: usize, _: usize) {}
    fn checksum(&mut self) -> f64 {
        total(self.positions.iter())
    }
}
