//! The table that a script returns, and each entity's own instance of it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use mlua::{Error, Lua, Table, UserData, Value as Luau};
use rustc_hash::FxHashMap;

use super::convert::to_luau;
use super::entities::{LuauEntity, key_of, shared};
use super::lending::with_game;
use super::modules::{Modules, plain};
use crate::assets::locate;
use crate::components::Script;
use crate::data::Entity;
use crate::reflect::{AssetPath, Reflect, Value};

/// What `field.entity`, `field.file` and `field.color` return: a default that says what it is.
pub(super) struct Declared(pub Value);

impl UserData for Declared {}

pub(super) fn as_class(returned: Luau, file: &Path) -> mlua::Result<Table> {
    let Luau::Table(class) = returned else {
        return Err(Error::runtime(format!(
            "{}:1: a script must end by returning a table",
            file.display()
        )));
    };
    Ok(class)
}

pub(super) struct Classes {
    /// By their entities' bits.
    pub instances: Table,
    /// What all of a script's instances have. It stays when the script is reloaded.
    metatables: RefCell<FxHashMap<PathBuf, Table>>,
    files: RefCell<FxHashMap<AssetPath, PathBuf>>,
}

impl Classes {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self {
            instances: lua.create_table()?,
            metatables: RefCell::default(),
            files: RefCell::default(),
        })
    }

    /// The one spelling of the file that a `Script` names.
    pub fn file_of(&self, path: &AssetPath) -> PathBuf {
        let find = || {
            let typed = Path::new(path.as_str());
            let found = with_game(|game| game.assets().search.find(typed).to_owned());
            let found = found.unwrap_or_else(|| typed.to_owned());
            plain(&locate(&found).unwrap_or(found))
        };
        self.files.borrow_mut().entry(path.clone()).or_insert_with(find).clone()
    }

    /// The script's table as it was last loaded.
    pub fn loaded(&self, file: &Path) -> Option<Table> {
        self.metatables.borrow().get(file)?.raw_get("__index").ok()
    }

    pub fn forget(&self, file: &Path) {
        self.metatables.borrow_mut().remove(file);
    }

    /// Runs the script if it has not been, and has all its instances follow what it returns.
    pub fn load(&self, lua: &Lua, file: &Path) -> mlua::Result<Table> {
        let modules = shared::<Modules>(lua)?;
        let class = as_class(modules.value_of(lua, file)?, file)?;
        let mut declared = Vec::new();
        class.for_each(|key: Luau, value: Luau| {
            declared.extend(
                value
                    .as_userdata()
                    .and_then(|it| it.borrow::<Declared>().ok())
                    .map(|it| (key, it.0.clone())),
            );
            Ok(())
        })?;
        for (key, default) in declared {
            class.raw_set(key, to_luau(lua, &default)?)?;
        }
        let known = self.metatables.borrow().get(file).cloned();
        let metatable = known.map_or_else(|| lua.create_table(), Ok)?;
        metatable.raw_set("__index", class)?;
        self.metatables.borrow_mut().insert(file.to_owned(), metatable.clone());
        Ok(metatable)
    }

    /// The entity's instance, which is made if it has a script and none yet.
    pub fn instance_of(&self, lua: &Lua, entity: Entity) -> mlua::Result<Option<Table>> {
        if let Some(known) = self.instances.raw_get(key_of(entity))? {
            return Ok(Some(known));
        }
        let script = with_game(|game| game.get::<Script>(entity).cloned()).flatten();
        let Some(script) = script.filter(|script| !script.path.is_empty()) else { return Ok(None) };
        let file = self.file_of(&script.path);
        let known = self.metatables.borrow().get(&file).cloned();
        let instance = lua.create_table()?;
        instance.raw_set("entity", LuauEntity(entity))?;
        instance.set_metatable(Some(known.map_or_else(|| self.load(lua, &file), Ok)?))?;
        self.instances.raw_set(key_of(entity), &instance)?;
        set_values(lua, &instance, &Script::default(), &script)?;
        self.copy_tables(lua, &instance, &file)?;
        Ok(Some(instance))
    }

    /// Gives an instance its own copy of each plain table among its script's fields that it lacks.
    pub fn copy_tables(&self, lua: &Lua, instance: &Table, file: &Path) -> mlua::Result<()> {
        let Some(class) = self.loaded(file) else { return Ok(()) };
        let (modules, mut copies) = (shared::<Modules>(lua)?, None);
        class.for_each(|key: Luau, value: Luau| {
            if value.is_table() && instance.raw_get::<Luau>(&key)?.is_nil() {
                let copies = match &copies {
                    Some(copies) => copies,
                    None => &*copies.insert(lua.create_table()?),
                };
                instance.raw_set(key, copy(lua, value, (&modules, copies), 0)?)?;
            }
            Ok(())
        })
    }
}

/// Makes an instance follow each of its entity's values that differs from `old`'s.
pub(super) fn set_values(
    lua: &Lua,
    instance: &Table,
    old: &Script,
    new: &Script,
) -> mlua::Result<()> {
    for name in old.values.keys().filter(|name| !new.values.contains_key(*name)) {
        instance.raw_set(name.as_str(), Luau::Nil)?;
    }
    for (name, value) in
        new.values.iter().filter(|(name, value)| old.values.get(*name) != Some(value))
    {
        if name != "entity" {
            instance.raw_set(name.as_str(), to_luau(lua, &value.to_value())?)?;
        }
    }
    Ok(())
}

/// Modules, objects and frozen tables are shared, and so is what lies very deep.
fn copy(
    lua: &Lua,
    value: Luau,
    (modules, copies): (&Modules, &Table),
    depth: u8,
) -> mlua::Result<Luau> {
    let is_data = |it: &&Table| {
        depth < 32 && it.metatable().is_none() && !it.is_readonly() && !modules.has_returned(it)
    };
    let Some(table) = value.as_table().filter(is_data) else { return Ok(value) };
    if let Some(known) = copies.raw_get::<Option<Table>>(table)? {
        return Ok(Luau::Table(known));
    }
    let own = lua.create_table_with_capacity(table.raw_len(), 0)?;
    copies.raw_set(table, &own)?;
    table.for_each(|key: Luau, part: Luau| {
        own.raw_set(key, copy(lua, part, (modules, copies), depth + 1)?)
    })?;
    Ok(Luau::Table(own))
}
