//! Entities and their components.

use std::sync::atomic::{AtomicU64, Ordering};

use super::bundle::Placement;
use super::column::Column;
use super::columns::Columns;
use super::entity::Rows;
use super::panics::HeldPanic;
use super::regroup::Regrouping;
use super::{Blueprint, Bundle, Component, Entity, Fetch, Query, ReadOnly};

/// Holds entities and their components.
///
/// ```
/// use khora_engine::data::{Component, World};
///
/// #[derive(Clone, Default, Component)]
/// struct Fuel {
///     litres: f32,
/// }
///
/// let mut world = World::new();
/// let van = world.spawn((Fuel { litres: 40.0 },));
/// world.query_mut::<&mut Fuel>().for_each(|fuel| fuel.litres -= 1.0);
/// assert_eq!(world.get::<Fuel>(van).map(|fuel| fuel.litres), Some(39.0));
/// ```
pub struct World {
    pub(super) id: u64,
    pub(super) rows: Rows,
    pub(super) columns: Columns,
    /// What a change is stamped with. Each checkpoint raises it.
    pub(super) clock: AtomicU64,
    /// Whether rows or masks have changed since AGDF last began a pass.
    pub(super) is_reshaped: bool,
    pub(super) regrouping: Regrouping,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            rows: Rows::default(),
            columns: Columns::default(),
            clock: AtomicU64::new(1),
            is_reshaped: false,
            regrouping: Regrouping::default(),
        }
    }

    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.rows.len
    }

    /// Whether there is no entity.
    pub fn is_empty(&self) -> bool {
        self.rows.len == 0
    }

    /// Whether `entity` has not been despawned.
    pub fn contains(&self, entity: Entity) -> bool {
        self.rows.find(entity).is_some()
    }

    /// A new entity that holds a tuple of components.
    #[inline]
    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        let (entity, row) = self.rows.admit();
        self.is_reshaped = true;
        let mut panic = HeldPanic::default();
        panic.catch(|| components.place(&mut Placement { world: self, row }));
        if panic.is_held() {
            // Nobody would ever learn the id of the half-made entity.
            self.dismiss(entity, &mut panic);
        }
        panic.resume();
        entity
    }

    /// A new entity for each tuple of components.
    pub fn spawn_batch(&mut self, batch: impl IntoIterator<Item: Bundle>) -> Vec<Entity> {
        let mut batch = batch.into_iter();
        let mut entities = Vec::with_capacity(batch.size_hint().0);
        self.rows.reserve(batch.size_hint().0);
        self.is_reshaped = true;
        Bundle::spawn_all(&mut batch, self, &mut entities);
        entities
    }

    /// Removes each of `entities` alone. It is quicker than [`World::despawn`] for a great many.
    pub fn despawn_batch(&mut self, entities: &[Entity]) {
        let mut panic = HeldPanic::default();
        if entities.len() < self.rows.alive.len() {
            for entity in entities {
                self.dismiss(*entity, &mut panic);
            }
            return panic.resume();
        }
        let (mut gone, now) = (self.rows.alive.clone(), self.now());
        for entity in entities {
            self.rows.dismiss(*entity);
        }
        gone.iter_mut().zip(&self.rows.alive).for_each(|(gone, alive)| *gone &= !alive);
        self.is_reshaped = true;
        self.columns.each_mut(|column| {
            for (block, rows) in gone.iter().enumerate() {
                column.clear_all(block, *rows, now, &mut panic);
            }
        });
        panic.resume();
    }

    /// Removes `entity` alone, and says whether it was there. If a component's drop panics, the
    /// others are dropped before the panic goes on.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> bool {
        let mut panic = HeldPanic::default();
        let was_there = self.dismiss(entity, &mut panic);
        panic.resume();
        was_there
    }

    #[inline]
    fn dismiss(&mut self, entity: Entity, panic: &mut HeldPanic) -> bool {
        let Some(row) = self.rows.dismiss(entity) else { return false };
        let now = self.now();
        self.columns.each_mut(|column| column.clear(row, now, panic));
        self.is_reshaped = true;
        true
    }

    /// Adds or replaces a component, and says whether the entity was there to take it.
    #[inline]
    pub fn insert<T: Component>(&mut self, entity: Entity, component: T) -> bool {
        let Some(row) = self.rows.find(entity) else { return false };
        self.put(row, component);
        true
    }

    /// Takes a component off `entity`.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let (row, now, column) = (self.rows.find(entity)?, self.now(), self.columns.of_mut::<T>()?);
        // SAFETY: the column is that of `T`.
        let taken = unsafe { column.take(row, now) }?;
        *column.latest.get_mut() = now;
        self.is_reshaped = true;
        Some(taken)
    }

    /// Whether `entity` has a `T`.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// The entity's `T`.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let value = self.column::<T>()?.find::<T>(self.rows.find(entity)?)?;
        // SAFETY: the slot holds a `T`, which cannot change while the world is borrowed.
        Some(unsafe { &*value })
    }

    /// The entity's `T`, which counts as changed from now.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let (column, row) = (self.column::<T>()?, self.rows.find(entity)?);
        let value = column.find::<T>(row)?;
        column.touch(row, self.now());
        // SAFETY: the slot holds a `T`, and the world is borrowed mutably for as long.
        Some(unsafe { &mut *value })
    }

    /// Reads each entity that matches `F`, such as `(Entity, &Light, Without<Parent>)`.
    #[inline]
    pub fn query<F: ReadOnly>(&self) -> Query<'_, F> {
        // SAFETY: `F` writes nothing.
        unsafe { Query::new(self) }
    }

    /// Reads and changes each entity that matches `F`. One that aliases does not compile:
    ///
    /// ```compile_fail,E0080
    /// use khora_engine::{components::Light, data::World};
    ///
    /// World::new().query_mut::<(&mut Light, Option<&Light>)>();
    /// ```
    #[inline]
    pub fn query_mut<F: Fetch>(&mut self) -> Query<'_, F> {
        // SAFETY: the world is borrowed mutably for as long as the query lives.
        unsafe { Query::new(self) }
    }

    /// A copy of all that `entity` holds, to spawn as often as wanted.
    pub fn blueprint(&self, entity: Entity) -> Option<Blueprint> {
        let row = self.rows.find(entity)?;
        Some(Blueprint(self.columns.iter().filter_map(|column| column.copy(row)).collect()))
    }

    #[inline]
    pub(super) fn now(&self) -> u64 {
        self.clock.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn put<T: Component>(&mut self, row: usize, component: T) {
        let now = *self.clock.get_mut();
        let (_, column) = self.rows_and_column::<T>();
        *column.latest.get_mut() = now;
        // SAFETY: the column is that of `T`.
        let old = unsafe { column.put(row, component, now) };
        self.is_reshaped |= old.is_none();
    }

    /// The column of `T`, which is added if there is none.
    #[inline]
    pub(super) fn rows_and_column<T: Component>(&mut self) -> (&Rows, &mut Column) {
        let slot = self.columns.slot_for::<T>();
        (&self.rows, self.columns.at_mut(slot))
    }

    #[inline]
    pub(super) fn column<T: Component>(&self) -> Option<&Column> {
        self.columns.of::<T>()
    }
}
