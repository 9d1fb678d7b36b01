//! A part of a component, as scripts read and write it. A list, a map or a struct is given as a
//! userdata that leads to it, so that writing to one of its parts changes the component.

use mlua::{Error, IntoLua, Lua, MetaMethod, UserData, UserDataMethods, Value as Luau};

use super::convert::{VARIANT, from_luau, number_of, place_of, to_luau};
use super::lending::with_game;
use crate::data::Entity;
use crate::reflect::{ComponentType, FieldKind, ReflectError, Value, unlinked};

/// The number of a list's item from 0, or the name of anything else.
#[derive(Clone)]
enum Key {
    Item(usize),
    Name(String),
}

impl Key {
    fn of(key: &Luau) -> mlua::Result<Self> {
        let item = number_of(key)
            .filter(|it| *it >= 1.0 && it.fract() == 0.0)
            .map(|it| Self::Item(it as usize - 1));
        let key = item.or_else(|| Some(Self::Name(key.as_string()?.to_string_lossy())));
        key.ok_or_else(|| Error::runtime("a field has a name, and a list's items count from 1"))
    }
}

#[derive(Clone)]
pub(super) struct Place {
    entity: Entity,
    component: ComponentType,
    /// Of the component's own fields, which one.
    field: usize,
    keys: Vec<Key>,
}

impl Place {
    /// A field of the component that has this place in the registry.
    pub fn of(entity: Entity, component: usize, field: &str) -> mlua::Result<Self> {
        let component = with_game(|game| game.registry().at(component).copied()).flatten();
        let component = component.ok_or(ReflectError::NoSuchEntity)?;
        let field = place_of(component.schema().fields, field)
            .map_err(|cause| Error::runtime(format!("in {}, {cause}", component.schema().name)))?;
        Ok(Self { entity, component, field, keys: Vec::new() })
    }

    fn then(&self, key: Key) -> Self {
        Self { keys: self.keys.iter().cloned().chain([key]).collect(), ..*self }
    }

    fn whole_field(&self) -> Result<Value, ReflectError> {
        let read =
            with_game(|game| match self.component.read_field(game, self.entity, self.field) {
                None if game.contains(self.entity) => {
                    Err(ReflectError::NotOnEntity(self.component.schema().name))
                }
                read => read.ok_or(ReflectError::NoSuchEntity),
            });
        read.unwrap_or(Err(ReflectError::NoSuchEntity))
    }

    fn kind(&self) -> &'static FieldKind {
        &self.component.schema().fields[self.field].kind
    }

    fn value(&self) -> mlua::Result<Option<Value>> {
        let mut whole = self.whole_field()?;
        Ok(follow(&mut whole, self.kind(), &self.keys)?.map(|(part, _)| part.clone()))
    }

    pub fn read(self, lua: &Lua) -> mlua::Result<Luau> {
        match self.value()? {
            Some(value) if unlinked(&value).is_group() => self.into_lua(lua),
            value => value.map_or(Ok(Luau::Nil), |value| to_luau(lua, &value)),
        }
    }

    pub fn write(&self, lua: &Lua, new: &Luau) -> mlua::Result<()> {
        let copied = new.as_userdata().and_then(|it| it.borrow::<Self>().ok()).map(|it| it.value());
        let copied = copied.transpose()?.flatten().map(|value| to_luau(lua, &value)).transpose()?;
        let (new, mut whole) = (copied.as_ref().unwrap_or(new), self.whole_field()?);
        let schema = self.component.schema();
        let changed = match self.keys.split_last() {
            None => from_luau(lua, new, self.kind()).map(|new| whole = new),
            Some((last, outer)) => {
                let holder = follow(&mut whole, self.kind(), outer)?;
                set_part(lua, holder.ok_or_else(|| Error::runtime("that part is gone"))?, last, new)
            }
        };
        changed.map_err(|error| match error {
            Error::RuntimeError(cause) => Error::runtime(format!(
                "for {}.{}, {cause}",
                schema.name, schema.fields[self.field].name
            )),
            other => other,
        })?;
        with_game(|game| self.component.write_field(game, self.entity, self.field, &whole))
            .transpose()?;
        Ok(())
    }
}

type Part<'a> = (&'a mut Value, &'static FieldKind);

/// What an option holds, and then a variant's fields.
fn opened((value, kind): Part<'_>) -> Option<Part<'_>> {
    match (value, kind) {
        (Value::Optional(held), FieldKind::Optional(kind)) => opened((held.as_deref_mut()?, kind)),
        (Value::Variant(name, fields), FieldKind::Variants(_)) => {
            Some((fields, &kind.variant_schema(name)?.kind))
        }
        part => Some(part),
    }
}

fn item_kind(kind: &'static FieldKind) -> &'static FieldKind {
    if let FieldKind::List(item) | FieldKind::Map(item) = kind { item } else { kind }
}

fn follow<'a>(
    value: &'a mut Value,
    kind: &'static FieldKind,
    keys: &[Key],
) -> Result<Option<Part<'a>>, ReflectError> {
    let Some((key, rest)) = keys.split_first() else { return Ok(Some((value, kind))) };
    let part = match (opened((value, kind)), key) {
        (Some((Value::List(items), kind)), Key::Item(place)) => {
            items.get_mut(*place).zip(Some(item_kind(kind)))
        }
        (Some((Value::Map(entries), kind)), Key::Name(name)) => entries
            .iter_mut()
            .find(|(key, _)| key == name)
            .map(|(_, value)| (value, item_kind(kind))),
        (Some((Value::Struct(values), FieldKind::Struct(fields))), Key::Name(name)) => {
            let field = &fields[place_of(fields, name)?];
            values
                .iter_mut()
                .find(|(name, _)| *name == field.name)
                .map(|(_, value)| (value, &field.kind))
        }
        _ => None,
    };
    part.map_or(Ok(None), |(value, kind)| follow(value, kind, rest))
}

/// As in a table, `nil` removes an item or an entry, and the place past a list's end adds one.
fn set_part(lua: &Lua, holder: Part<'_>, key: &Key, new: &Luau) -> mlua::Result<()> {
    let lacking = || Error::runtime("there is no such part");
    match (opened(holder).ok_or_else(lacking)?, key) {
        ((Value::List(items), kind), &Key::Item(place)) if place <= items.len() => {
            let new = (!new.is_nil()).then(|| from_luau(lua, new, item_kind(kind))).transpose()?;
            items.splice(place..items.len().min(place + 1), new);
        }
        ((Value::Map(entries), kind), Key::Name(name)) => {
            let new = (!new.is_nil()).then(|| from_luau(lua, new, item_kind(kind))).transpose()?;
            entries.retain(|(key, _)| key != name);
            entries.extend(new.map(|new| (name.clone(), new)));
        }
        ((value, kind), key) => {
            let (part, kind) =
                follow(value, kind, std::slice::from_ref(key))?.ok_or_else(lacking)?;
            *part = from_luau(lua, new, kind)?;
        }
    }
    Ok(())
}

impl UserData for Place {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, place, key: Luau| {
            match (Key::of(&key)?, place.value()?) {
                (Key::Name(name), Some(Value::Variant(variant, _))) if name == VARIANT => {
                    variant.into_lua(lua)
                }
                (key, _) => place.then(key).read(lua),
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, place, (key, new): (Luau, Luau)| {
            place.then(Key::of(&key)?).write(lua, &new)
        });
        methods.add_meta_method(MetaMethod::Len, |_, place, ()| {
            Ok(if let Some(Value::List(items)) = place.value()? { items.len() } else { 0 })
        });
        methods.add_meta_method(MetaMethod::Iter, |lua, place, ()| {
            let parts = lua.create_table()?;
            let copy = place.value()?.map(|value| to_luau(lua, &value)).transpose()?;
            if let Some(copy) = copy.as_ref().and_then(Luau::as_table) {
                copy.for_each(|key: Luau, part: Luau| match part {
                    Luau::Table(_) => parts.raw_set(&key, place.then(Key::of(&key)?).read(lua)?),
                    plain => parts.raw_set(key, plain),
                })?;
            }
            Ok((lua.globals().get::<Luau>("next")?, parts))
        });
    }
}
