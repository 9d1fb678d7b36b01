//! The globals that scripts have. Outside a game, as when fields are read, each does nothing.

mod entity;
mod game;
mod input;
mod store;

pub(super) use entity::{component_maker, entity_metatable};

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Table};

use super::PRINTED;
use super::classes::Declared;
use super::convert::file_meant;
use super::entities::shared;
use super::lending::with_game;
use super::modules::Modules;
use crate::game::GameWorld;
use crate::reflect::{Color, EntityRef, Value};

const LONGEST_PRINTED: usize = 1 << 16;

/// A table of functions that is being filled.
struct Library<'a> {
    lua: &'a Lua,
    table: Table,
}

impl<'a> Library<'a> {
    fn new(lua: &'a Lua) -> mlua::Result<Self> {
        Ok(Self { lua, table: lua.create_table()? })
    }

    fn global(lua: &'a Lua, name: &str) -> mlua::Result<Self> {
        let library = Self::new(lua)?;
        lua.globals().raw_set(name, &library.table)?;
        Ok(library)
    }

    /// Adds a function that needs only the game.
    fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&mut GameWorld<'_>, A) -> R + 'static,
    ) -> mlua::Result<()> {
        self.add_fallible(name, move |game, arguments| Ok(work(game, arguments)))
    }

    /// The same for one whose error stops the script.
    fn add_fallible<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&mut GameWorld<'_>, A) -> Result<R, String> + 'static,
    ) -> mlua::Result<()> {
        self.add_with_lua(name, move |lua, arguments| {
            match with_game(|game| work(game, arguments)) {
                Some(result) => result.map_err(mlua::Error::runtime)?.into_lua_multi(lua),
                None => Ok(MultiValue::new()),
            }
        })
    }

    fn add_with_lua<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&Lua, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        self.table.raw_set(name, self.lua.create_function(work)?)
    }
}

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let globals = Library { lua, table: lua.globals() };
    let to_text: Function = globals.table.raw_get("tostring")?;
    globals.add_with_lua("print", move |_, values: MultiValue| {
        let mut line = String::new();
        for (place, value) in values.into_iter().enumerate() {
            let text = to_text.call::<mlua::LuaString>(value)?;
            let (bytes, room) = (text.as_bytes(), LONGEST_PRINTED.saturating_sub(line.len()));
            line.extend((place > 0).then_some('\t'));
            line += &String::from_utf8_lossy(&bytes[..bytes.len().min(room)]);
        }
        with_game(|_| tracing::info!(target: PRINTED, "{line}"));
        Ok(())
    })?;
    globals
        .add_with_lua("require", |lua, name: String| shared::<Modules>(lua)?.require(lua, &name))?;

    let field = Library::global(lua, "field")?;
    field.add_with_lua("entity", |_, ()| Ok(Declared(Value::Entity(EntityRef::default()))))?;
    field.add_with_lua("color", |_, (red, green, blue)| {
        Ok(Declared(Value::Color(Color::new(red, green, blue))))
    })?;
    field.add_with_lua("file", |lua, path: Option<String>| {
        Ok(Declared(Value::Asset(file_meant(lua, &path.unwrap_or_default())?.as_str().into())))
    })?;
    game::install(&Library::global(lua, "game")?)?;
    input::install(&Library::global(lua, "input")?)?;
    store::install(&Library::global(lua, "store")?)
}
