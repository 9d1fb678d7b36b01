//! Finds a component type by its name.

use std::cmp::Ordering;
use std::fmt;

use super::{ComponentSchema, ReflectError, Reflected, Value};
use crate::core::released;
use crate::data::{Entity, World};

/// A reflected component's schema, and the means to use it on a world without naming its type.
#[derive(Clone, Copy)]
pub struct ComponentType {
    schema: &'static ComponentSchema,
    insert: fn(&mut World, Entity, &Value) -> Result<(), ReflectError>,
    apply: fn(&mut World, Entity, &Value) -> Result<(), ReflectError>,
    read: fn(&World, Entity) -> Option<Value>,
    remove: fn(&mut World, Entity) -> bool,
    is_on: fn(&World, Entity) -> bool,
    is_late_built_in: bool,
}

impl ComponentType {
    /// The type `T`.
    pub fn of<T: Reflected>() -> Self {
        Self {
            schema: T::schema(),
            insert: |world, entity, value| {
                let inserted = world.insert(entity, T::from_value(value)?);
                inserted.then_some(()).ok_or(ReflectError::NoSuchEntity)
            },
            apply: |world, entity, value| {
                world.get_mut::<T>(entity).ok_or(ReflectError::NoSuchEntity)?.apply(value)
            },
            read: |world, entity| world.get::<T>(entity).map(T::to_value),
            remove: |world, entity| world.remove::<T>(entity).is_some(),
            is_on: World::has::<T>,
            is_late_built_in: T::PATH.starts_with("khora_engine::")
                && !released::COMPONENTS.contains(&T::schema().name),
        }
    }

    /// Its name, fields and defaults.
    pub fn schema(&self) -> &'static ComponentSchema {
        self.schema
    }

    /// Whether it was built in after the first release, so that a scene may hold something else
    /// under its name.
    pub(crate) fn is_late_built_in(&self) -> bool {
        self.is_late_built_in
    }

    /// Gives `entity` the component, in place of any that it had. Omitted fields are defaults.
    pub fn insert(
        &self,
        world: &mut World,
        entity: Entity,
        value: &Value,
    ) -> Result<(), ReflectError> {
        (self.insert)(world, entity, value)
    }

    /// Changes the component that `entity` has. Omitted fields and `skip` fields stay as they are.
    pub fn apply(
        &self,
        world: &mut World,
        entity: Entity,
        value: &Value,
    ) -> Result<(), ReflectError> {
        (self.apply)(world, entity, value)
    }

    /// The component's value on `entity`.
    pub fn read(&self, world: &World, entity: Entity) -> Option<Value> {
        (self.read)(world, entity)
    }

    /// Takes the component off `entity`, and says whether it was there.
    pub fn remove(&self, world: &mut World, entity: Entity) -> bool {
        (self.remove)(world, entity)
    }

    /// Whether `entity` has the component.
    pub fn is_on(&self, world: &World, entity: Entity) -> bool {
        (self.is_on)(world, entity)
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.schema.name)
    }
}

/// Every component that scenes may hold.
#[derive(Clone, Debug, Default)]
pub struct ComponentRegistry {
    by_name: Vec<ComponentType>,
}

impl ComponentRegistry {
    /// An empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `T`, in place of any component with the same name.
    pub fn register<T: Reflected>(&mut self) -> &mut Self {
        let added = ComponentType::of::<T>();
        match self.search(added.schema.name) {
            Ok(place) => self.by_name[place] = added,
            Err(place) => self.by_name.insert(place, added),
        }
        self
    }

    /// The component with this name in any letter case.
    pub fn get(&self, name: &str) -> Option<&ComponentType> {
        self.by_name.get(self.search(name).ok()?)
    }

    /// The schema of the component with this name in any letter case.
    pub fn schema(&self, name: &str) -> Option<&'static ComponentSchema> {
        self.get(name).map(ComponentType::schema)
    }

    /// Every component, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = &ComponentType> {
        self.by_name.iter()
    }

    fn search(&self, name: &str) -> Result<usize, usize> {
        self.by_name.binary_search_by(|held| compare_folded(held.schema.name, name))
    }
}

fn compare_folded(a: &str, b: &str) -> Ordering {
    let fold = |byte: u8| byte.to_ascii_lowercase();
    a.bytes().map(fold).cmp(b.bytes().map(fold))
}
