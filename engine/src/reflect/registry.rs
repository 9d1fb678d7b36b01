//! Finds a component type by its name.

use std::cmp::Ordering;
use std::fmt;

use super::{ComponentSchema, FieldPath, FieldSchema, ReflectError, Reflected, Value, described};
use crate::core::{likely_word, released};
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
    read_field: fn(&ComponentSchema, &World, Entity, usize) -> Option<Value>,
    write_field: WriteField,
    is_late_built_in: bool,
}

type WriteField =
    fn(&ComponentSchema, &mut World, Entity, usize, &Value) -> Result<(), ReflectError>;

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
            read_field: |_, world, entity, place| world.get::<T>(entity)?.reflected_field(place),
            write_field: |_, world, entity, place, value| {
                let component = world.get_mut::<T>(entity).ok_or(ReflectError::NoSuchEntity)?;
                component.apply_to_field(place, value)
            },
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
            read_field: |schema, world, entity, place| {
                let whole = described::value(schema, world, entity)?;
                whole.field(schema.fields.get(place)?.name).cloned()
            },
            write_field: |schema, world, entity, place, value| {
                let field = schema.fields.get(place).map(|field| (field.name, value.clone()));
                described::apply(schema, world, entity, &Value::Struct(Vec::from_iter(field)))
            },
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

    /// One field, by its place in the schema.
    #[inline]
    pub(crate) fn read_field(&self, world: &World, entity: Entity, place: usize) -> Option<Value> {
        (self.read_field)(self.schema, world, entity, place)
    }

    #[inline]
    pub(crate) fn write_field(
        &self,
        world: &mut World,
        entity: Entity,
        place: usize,
        value: &Value,
    ) -> Result<(), ReflectError> {
        (self.write_field)(self.schema, world, entity, place, value)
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
    pub(crate) fn add(&mut self, added: ComponentType) -> &mut Self {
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

    /// The component and the path that an address such as `Light.color.r` names.
    pub(crate) fn address(&self, text: &str) -> Result<(ComponentType, FieldPath), ReflectError> {
        let (name, path) = text.split_once('.').map_or((text, None), |it| (it.0, Some(it.1)));
        let kind = self.get(name.trim()).ok_or_else(|| {
            let likely = likely_word(name, self.iter().map(|kind| kind.schema.name));
            let advice = likely.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            ReflectError::NoSuchComponent { name: name.to_owned(), advice }
        })?;
        let path = path.map(|path| kind.schema.parse_path(path)).transpose()?;
        Ok((*kind, path.unwrap_or_default()))
    }

    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        self.search(name).ok()
    }

    #[inline]
    pub(crate) fn at(&self, place: usize) -> Option<&ComponentType> {
        self.by_name.get(place)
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
