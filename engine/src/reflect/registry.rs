//! Finds a component type by its name.

use std::cmp::Ordering;
use std::fmt;

use super::{ComponentSchema, FieldSchema, ReflectError, Reflected, Value, described};
use crate::core::released;
use crate::data::{Entity, World};

/// A reflected component's schema, and the means to use it on a world without naming its type.
#[derive(Clone, Copy)]
pub struct ComponentType {
    schema: &'static ComponentSchema,
    insert: fn(&ComponentSchema, &mut World, Entity, &Value) -> Result<(), ReflectError>,
    apply: fn(&ComponentSchema, &mut World, Entity, &Value) -> Result<(), ReflectError>,
    read: fn(&ComponentSchema, &World, Entity) -> Option<Value>,
    remove: fn(&ComponentSchema, &mut World, Entity) -> bool,
    is_on: fn(&ComponentSchema, &World, Entity) -> bool,
    is_late_built_in: bool,
}

impl ComponentType {
    /// The type `T`.
    pub fn of<T: Reflected>() -> Self {
        Self {
            schema: T::schema(),
            insert: |_, world, entity, value| {
                let inserted = world.insert(entity, T::from_value(value)?);
                inserted.then_some(()).ok_or(ReflectError::NoSuchEntity)
            },
            apply: |_, world, entity, value| {
                world.get_mut::<T>(entity).ok_or(ReflectError::NoSuchEntity)?.apply(value)
            },
            read: |_, world, entity| world.get::<T>(entity).map(T::to_value),
            remove: |_, world, entity| world.remove::<T>(entity).is_some(),
            is_on: |_, world, entity| world.has::<T>(entity),
            is_late_built_in: T::PATH.starts_with("khora_engine::")
                && !released::COMPONENTS.contains(&T::schema().name),
        }
    }

    /// A component that has no Rust type, such as one that a file describes. Add it with
    /// `Setup::component_type`, and read and change it through this.
    pub fn described(
        name: &str,
        doc: &str,
        fields: Vec<FieldSchema>,
    ) -> Result<Self, ReflectError> {
        Ok(Self {
            schema: described::schema(name, doc, fields)?,
            insert: described::insert,
            apply: described::apply,
            read: |schema, world, entity| described::value(schema, world, entity).cloned(),
            remove: described::remove,
            is_on: |schema, world, entity| described::value(schema, world, entity).is_some(),
            is_late_built_in: false,
        })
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
        (self.insert)(self.schema, world, entity, value)
    }

    /// Changes the component that `entity` has. Omitted fields and `skip` fields stay as they are.
    pub fn apply(
        &self,
        world: &mut World,
        entity: Entity,
        value: &Value,
    ) -> Result<(), ReflectError> {
        (self.apply)(self.schema, world, entity, value)
    }

    /// The component's value on `entity`.
    pub fn read(&self, world: &World, entity: Entity) -> Option<Value> {
        (self.read)(self.schema, world, entity)
    }

    /// Takes the component off `entity`, and says whether it was there.
    pub fn remove(&self, world: &mut World, entity: Entity) -> bool {
        (self.remove)(self.schema, world, entity)
    }

    /// Whether `entity` has the component.
    pub fn is_on(&self, world: &World, entity: Entity) -> bool {
        (self.is_on)(self.schema, world, entity)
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
        self.add(ComponentType::of::<T>())
    }

    /// Adds a component, in place of any with the same name.
    pub fn add(&mut self, added: ComponentType) -> &mut Self {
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
