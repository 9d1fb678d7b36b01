//! `store`: saved games.

use mlua::{Error, IntoLua, Lua, Value as Luau};
use serde_json::{Map, Value as Json};

use super::Library;
use crate::script::convert::{LuauVector, number_of, vector_of};
use crate::script::lending::with_game;

/// The one key of an object that stands for a vector.
const VECTOR: &str = "$vector";
const DEEPEST: usize = 32;
/// More than the store holds, so that a table which holds itself ends.
const MOST_BYTES: usize = 2 << 20;

pub(super) fn install(store: &Library<'_>) -> mlua::Result<()> {
    store.add_with_lua("get", |lua, key: String| {
        with_game(|game| game.saved::<Json>(&key))
            .flatten()
            .map_or(Ok(Luau::Nil), |it| to_luau(lua, &it))
    })?;
    store.add_with_lua("set", |_, (key, value): (String, Luau)| {
        let value = to_json(&value, 0, &mut 0)?;
        with_game(|game| game.save(&key, &value)).transpose().map_err(Error::runtime)?;
        Ok(())
    })
}

fn to_json(value: &Luau, depth: usize, bytes: &mut usize) -> mlua::Result<Json> {
    *bytes += 1 + value.as_string().map_or(0, |text| text.as_bytes().len());
    if depth > DEEPEST || *bytes > MOST_BYTES {
        return Err(Error::runtime(
            "the value is past the limit of 1 MiB or 32 tables deep, or holds itself",
        ));
    }
    let refusal = |what: &str| Error::runtime(format!("{what} cannot be saved"));
    Ok(match value {
        Luau::Nil => Json::Null,
        Luau::Boolean(is_on) => (*is_on).into(),
        Luau::String(text) => (&*text.to_str()?).into(),
        Luau::Table(table) if table.metatable().is_some() => {
            return Err(refusal("an entity or an object"));
        }
        Luau::Table(table)
            if table.raw_len() > 0 && table.pairs::<Luau, Luau>().count() == table.raw_len() =>
        {
            let items = (1..=table.raw_len())
                .map(|place| to_json(&table.raw_get(place)?, depth + 1, bytes));
            Json::Array(items.collect::<Result<_, _>>()?)
        }
        Luau::Table(table) => {
            let mut entries = Map::new();
            table.for_each(|key: Luau, part: Luau| {
                let key = key.as_string().ok_or_else(|| {
                    refusal("a table that is neither a list nor named by strings")
                })?;
                *bytes += key.as_bytes().len();
                entries.insert(key.to_string_lossy(), to_json(&part, depth + 1, bytes)?);
                Ok(())
            })?;
            entries.sort_keys();
            Json::Object(entries)
        }
        _ => match (number_of(value), vector_of(value)) {
            (Some(number), _) if number.is_finite() => number.into(),
            (_, Some(vector)) if vector.is_finite() => serde_json::json!({ VECTOR: vector }),
            (None, None) => return Err(refusal(&format!("a {}", value.type_name()))),
            _ => return Err(refusal("a number that is not finite")),
        },
    })
}

fn to_luau(lua: &Lua, value: &Json) -> mlua::Result<Luau> {
    if let Some(vector) = value.get(VECTOR).and_then(|it| serde_json::from_value(it.clone()).ok()) {
        return LuauVector(vector).into_lua(lua);
    }
    let table = match value {
        Json::Null => return Ok(Luau::Nil),
        Json::Bool(is_on) => return is_on.into_lua(lua),
        Json::Number(number) => return number.as_f64().into_lua(lua),
        Json::String(text) => return text.as_str().into_lua(lua),
        Json::Array(_) | Json::Object(_) => lua.create_table()?,
    };
    for item in value.as_array().into_iter().flatten() {
        table.raw_push(to_luau(lua, item)?)?;
    }
    for (key, part) in value.as_object().into_iter().flatten() {
        table.raw_set(key.as_str(), to_luau(lua, part)?)?;
    }
    Ok(Luau::Table(table))
}
