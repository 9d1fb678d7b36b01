//! What an entity has: its components by their names, a few properties, and methods.

use glam::{Quat, Vec3};
use mlua::{BorrowedStr, Error, FromLua, Function, IntoLua, Lua, Table, Value as Luau};

use super::Library;
use crate::components::{Children, Name, Transform, Visibility};
use crate::core::likely_word;
use crate::data::Entity;
use crate::game::GameWorld;
use crate::reflect::{FieldKind, ReflectError};
use crate::script::classes::Classes;
use crate::script::convert::{LuauVector, from_luau, to_luau};
use crate::script::entities::{Entities, LuauEntity, shared};
use crate::script::lending::with_game;
use crate::script::places::Place;
use crate::script::raw;

const PROPERTIES: [&str; 8] =
    ["id", "name", "parent", "children", "position", "forward", "visible", "script"];
const LONGEST_NAME: usize = 1000;

fn protected(lua: &Lua, name: &str) -> mlua::Result<Table> {
    lua.create_table_from([("__metatable", name), ("__type", name)])
}

pub(in crate::script) fn component_maker(lua: &Lua) -> mlua::Result<Function> {
    let place = |entity: f64, component, field: &str| {
        Place::of(Entity::from_bits(entity as u64), component, field)
    };
    let read =
        lua.create_function(move |lua, (entity, component, field): (_, _, BorrowedStr)| {
            place(entity, component, &field)?.read(lua)
        })?;
    let write = lua.create_function(
        move |lua, (entity, component, field, new): (_, _, BorrowedStr, Luau)| {
            place(entity, component, &field)?.write(lua, &new)
        },
    )?;
    raw::component_maker(lua, protected(lua, "Component")?, read, write)
}

pub(in crate::script) fn entity_metatable(lua: &Lua) -> mlua::Result<Table> {
    let (methods, meta) = (methods(lua)?, Library { lua, table: protected(lua, "Entity")? });
    meta.add_with_lua("__index", move |lua, (table, key): (Luau, mlua::LuaString)| match methods
        .raw_get(&key)?
    {
        Luau::Nil => read(lua, table, &key.to_str()?, &methods),
        method => Ok(method),
    })?;
    meta.add_with_lua(
        "__newindex",
        |lua, (LuauEntity(entity), key, new): (_, BorrowedStr, Luau)| write(lua, entity, &key, new),
    )?;
    meta.add("__tostring", |game, LuauEntity(entity)| game.label(entity).to_owned())?;
    Ok(meta.table)
}

/// Gives `work` the game, if the entity is still in it.
fn living<T>(entity: Entity, work: impl FnOnce(&mut GameWorld<'_>) -> T) -> mlua::Result<T> {
    Ok(with_game(|game| game.contains(entity).then(|| work(game)))
        .flatten()
        .ok_or(ReflectError::NoSuchEntity)?)
}

fn read(lua: &Lua, table: Luau, key: &str, methods: &Table) -> mlua::Result<Luau> {
    let LuauEntity(entity) = LuauEntity::from_lua(table.clone(), lua)?;
    // What is gone has nothing, so that a script need not ask about each that it has touched.
    let optional = |get: fn(&GameWorld<'_>, Entity) -> Option<String>| {
        with_game(|game| get(game, entity)).flatten().into_lua(lua)
    };
    match key {
        "id" => optional(|game, entity| game.spelling(entity).map(Into::into)),
        "name" => optional(|game, entity| game.contains(entity).then(|| game.label(entity).into())),
        "parent" => with_game(|game| game.parent(entity)).flatten().map(LuauEntity).into_lua(lua),
        "script" => shared::<Classes>(lua)?.instance_of(lua, entity)?.into_lua(lua),
        "position" => living(entity, |game| LuauVector(game.pose_of(entity).translation.into()))?
            .into_lua(lua),
        "forward" => living(entity, |game| {
            LuauVector(game.pose_of(entity).transform_vector3(Vec3::NEG_Z).normalize_or_zero())
        })?
        .into_lua(lua),
        "visible" => {
            living(entity, |game| game.get::<Visibility>(entity).is_none_or(|it| !it.hidden))?
                .into_lua(lua)
        }
        "children" => {
            let mut all: Vec<_> = living(entity, |game| {
                game.get::<Children>(entity).into_iter().flat_map(Children::iter).collect()
            })?;
            all.sort_unstable();
            lua.create_sequence_from(all.into_iter().map(LuauEntity)).map(Luau::Table)
        }
        _ => {
            let found = with_game(|game| {
                let place = game.registry().place_of(key)?;
                Some((place, game.registry().at(place)?.is_on(game, entity)))
            });
            match (found.flatten(), table.as_table()) {
                (Some((place, true)), Some(table)) => {
                    shared::<Entities>(lua)?.component(table, place)
                }
                (Some(_), _) => Ok(Luau::Nil),
                (None, _) => Err(unknown(key, Some(methods))),
            }
        }
    }
}

fn unknown(key: &str, methods: Option<&Table>) -> Error {
    let mut known: Vec<String> = PROPERTIES.map(Into::into).into();
    known.extend(
        methods.into_iter().flat_map(Table::pairs::<String, Luau>).flatten().map(|it| it.0),
    );
    with_game(|game| {
        known.extend(game.registry().iter().map(|kind| kind.schema().name.to_owned()))
    });
    let advice = match likely_word(key, known.iter().map(String::as_str)) {
        Some(likely) if likely != key => format!("did you mean `{likely}`?"),
        Some(_) => "it can only be read".to_owned(),
        None => format!("what its script has is at `entity.script.{key}`"),
    };
    Error::runtime(format!("an entity has no `{key}`; {advice}"))
}

fn write(lua: &Lua, entity: Entity, key: &str, new: Luau) -> mlua::Result<()> {
    match key {
        "position" => {
            let LuauVector(to) = LuauVector::from_lua(new, lua)?;
            living(entity, |game| game.put_at(entity, to))
        }
        "visible" => {
            let is_on = bool::from_lua(new, lua)?;
            living(entity, |game| game.set_hidden(entity, !is_on))
        }
        "name" => {
            let name = BorrowedStr::from_lua(new, lua)?;
            let name = Name(name[..name.floor_char_boundary(LONGEST_NAME)].into());
            living(entity, |game| game.insert(entity, name)).map(drop)
        }
        "parent" => {
            let parent = Option::<LuauEntity>::from_lua(new, lua)?.map(|it| it.0);
            let is_set = living(entity, |game| game.move_under(entity, parent))?;
            is_set.then_some(()).ok_or_else(|| {
                Error::runtime("that parent is gone, lies under the entity, or lies too deep")
            })
        }
        _ => set_component(lua, entity, key, &new),
    }
}

/// Gives the entity the component with these fields, or with `nil` takes it off.
pub(super) fn set_component(
    lua: &Lua,
    entity: Entity,
    name: &str,
    fields: &Luau,
) -> mlua::Result<()> {
    let kind = living(entity, |game| game.registry().get(name).copied())?
        .ok_or_else(|| unknown(name, None))?;
    if fields.is_nil() {
        return living(entity, |game| kind.remove(game, entity)).map(drop);
    }
    let value = from_luau(lua, fields, &FieldKind::Struct(kind.schema().fields))?;
    Ok(living(entity, |game| kind.insert(game, entity, &value))??)
}

fn methods(lua: &Lua) -> mlua::Result<Table> {
    let methods = Library::new(lua)?;
    methods.add("exists", |game, LuauEntity(entity)| game.contains(entity))?;
    methods.add("destroy", |game, LuauEntity(entity)| game.despawn_subtree(entity))?;
    methods.add("burst", |game, (LuauEntity(entity), count)| game.burst(entity, count))?;
    methods.add_fallible("use", |game, (LuauEntity(entity), by): (_, Option<LuauEntity>)| {
        match game.use_entity(entity, by.map(|it| it.0)) {
            true => Ok(()),
            false => Err("a frame may have 10,000 uses".into()),
        }
    })?;
    methods.add("warn", |game, (LuauEntity(entity), message): (_, BorrowedStr)| {
        game.warn(entity, &message[..message.floor_char_boundary(LONGEST_NAME)]);
    })?;
    methods
        .add("is_waiting_for_room", |game, LuauEntity(entity)| game.is_waiting_for_room(entity))?;
    methods.add("move", |game, (LuauEntity(entity), LuauVector(wanted))| {
        let outcome = game.move_character(entity, wanted);
        (outcome.is_grounded, LuauVector(outcome.moved))
    })?;
    methods.add("look_at", |game, (LuauEntity(entity), LuauVector(target))| {
        look_at(game, entity, target)
    })?;
    methods.add("find", |game, (LuauEntity(entity), name): (_, String)| {
        let below = game.subtree(entity).into_iter().skip(1);
        below
            .filter(|it| {
                game.label(*it) == name
                    || game.spelling(*it).is_some_and(|id| id.rsplit('/').next() == Some(&name))
            })
            .min()
            .map(LuauEntity)
    })?;
    methods.add_with_lua("get", |lua, (LuauEntity(entity), address): (_, String)| {
        let (kind, path) = living(entity, |game| game.registry().address(&address))??;
        let value = living(entity, |game| kind.schema().get(&kind.read(game, entity)?, &path))?;
        value.map_or(Ok(Luau::Nil), |value| to_luau(lua, &value))
    })?;
    methods.add_with_lua("set", |lua, (LuauEntity(entity), address, new): (_, String, Luau)| {
        let (kind, path) = living(entity, |game| game.registry().address(&address))??;
        let shape = kind.schema().kind_at(&path).ok_or(ReflectError::BadPath(address))?;
        let new = from_luau(lua, &new, shape)?;
        Ok(living(entity, |game| game.set_at(entity, (kind, &path), new))??)
    })?;
    Ok(methods.table)
}

/// Turns its -Z toward a place in the world, keeping it level.
fn look_at(game: &mut GameWorld<'_>, entity: Entity, target: Vec3) {
    let target = game.pose_of(game.parent(entity)).inverse().transform_point3(target);
    if let Some(transform) = game.get_mut::<Transform>(entity)
        && let Some(way) = (target - transform.translation).try_normalize()
    {
        let (yaw, pitch) = ((-way.x).atan2(-way.z), way.y.atan2(way.x.hypot(way.z)));
        transform.set_orientation(Quat::from_euler(glam::EulerRot::YXZ, yaw, pitch, 0.0));
    }
}
