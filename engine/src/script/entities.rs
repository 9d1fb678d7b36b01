//! Entities as scripts hold them: a frozen table for each, so that `==` compares them.

use std::any::Any;
use std::rc::Rc;

use mlua::{Error, FromLua, Function, IntoLua, Lua, Table, Value};

use crate::data::Entity;

/// Where such a table has its entity's bits. The userdata of its components follow.
const BITS: usize = 1;

/// One of the parts of the sandbox that the functions in it share.
pub(super) fn shared<T: Any>(lua: &Lua) -> mlua::Result<Rc<T>> {
    lua.app_data_ref::<Rc<T>>()
        .map(|it| Rc::clone(&it))
        .ok_or_else(|| Error::runtime("the sandbox is not ready"))
}

/// Luau's numbers are exact up to 2⁵³, which leaves 21 bits for the generation.
pub(super) fn key_of(entity: Entity) -> f64 {
    entity.to_bits() as f64
}

pub(super) struct Entities {
    /// Weak, and by their bits.
    known: Table,
    metatable: Table,
    make_component: Function,
    /// The registry's place for `Transform`, and whether that is the built-in one and no plugin's.
    pub transform: std::cell::Cell<Option<(usize, bool)>>,
}

impl Entities {
    pub fn new(lua: &Lua, metatable: Table, make_component: Function) -> mlua::Result<Self> {
        let known = lua.create_table()?;
        known.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
        Ok(Self { known, metatable, make_component, transform: Default::default() })
    }

    fn table_of(&self, lua: &Lua, entity: Entity) -> mlua::Result<Table> {
        if let Some(known) = self.known.raw_get(key_of(entity))? {
            return Ok(known);
        }
        let table = lua.create_table_with_capacity(1, 1)?;
        table.raw_set(BITS, key_of(entity))?;
        // Every entity has one, so it is found with no call at all.
        if let Some((place, is_built_in)) = self.transform.get() {
            table.raw_set(
                "Transform",
                self.make_component.call::<Value>((key_of(entity), place, is_built_in))?,
            )?;
        }
        table.set_metatable(Some(self.metatable.clone()))?;
        table.set_readonly(true);
        self.known.raw_set(key_of(entity), &table)?;
        Ok(table)
    }

    /// The userdata for the component at a place in the registry, which is made once.
    pub fn component(&self, table: &Table, place: usize) -> mlua::Result<Value> {
        let mut component: Value = table.raw_get(BITS + 1 + place)?;
        if component.is_nil() {
            component = self.make_component.call((table.raw_get::<f64>(BITS)?, place))?;
            table.set_readonly(false);
            let stored = table.raw_set(BITS + 1 + place, &component);
            table.set_readonly(true);
            stored?;
        }
        Ok(component)
    }
}

/// An entity on its way into Luau or out of it.
#[derive(Clone, Copy)]
pub(super) struct LuauEntity(pub Entity);

impl LuauEntity {
    pub fn of(lua: &Lua, value: &Value) -> Option<Self> {
        let table = value.as_table()?;
        let is_one = table.metatable()? == shared::<Entities>(lua).ok()?.metatable;
        table
            .raw_get::<f64>(BITS)
            .ok()
            .filter(|_| is_one)
            .map(|bits| Self(Entity::from_bits(bits as u64)))
    }
}

impl IntoLua for LuauEntity {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        shared::<Entities>(lua)?.table_of(lua, self.0).map(Value::Table)
    }
}

impl FromLua for LuauEntity {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        Self::of(lua, &value).ok_or_else(|| {
            let found = value.type_name();
            Error::runtime(format!("expected an entity, got {found}; a method is called with a colon, as entity:destroy()"))
        })
    }
}
