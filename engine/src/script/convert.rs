//! Between fields' values and Luau's, led by a schema.

use glam::{Quat, Vec2, Vec3};
use mlua::{Error, FromLua, IntoLua, Lua, Table, Value as Luau, Vector};

use super::entities::{LuauEntity, shared};
use super::lending::with_game;
use super::modules::{Modules, calling_file};
use crate::reflect::{FieldKind, FieldSchema, ReflectError, Value, unlinked};

/// The key under which a variant's table has its name.
pub(super) const VARIANT: &str = "kind";
const DEEPEST: usize = 32;
/// Tables can share their parts, so a small one may stand for a vast value.
const MOST_PARTS: usize = 1_000_000;

impl From<ReflectError> for Error {
    fn from(error: ReflectError) -> Self {
        Self::runtime(error)
    }
}

/// Three finite numbers on their way into Luau or out of it.
#[derive(Clone, Copy, Default)]
pub(super) struct LuauVector(pub Vec3);

impl IntoLua for LuauVector {
    fn into_lua(self, _: &Lua) -> mlua::Result<Luau> {
        Ok(Luau::Vector(Vector::new(self.0.x, self.0.y, self.0.z)))
    }
}

impl FromLua for LuauVector {
    fn from_lua(value: Luau, _: &Lua) -> mlua::Result<Self> {
        let vector = vector_of(&value).filter(|vector| vector.is_finite());
        vector.map(Self).ok_or_else(|| mismatch(&FieldKind::Vec3, &value))
    }
}

pub(super) fn vector_of(value: &Luau) -> Option<Vec3> {
    let Luau::Vector(vector) = value else { return None };
    Some(Vec3::new(vector.x(), vector.y(), vector.z()))
}

pub(super) fn number_of(value: &Luau) -> Option<f64> {
    value.as_f64().or(value.as_i64().map(|whole| whole as f64))
}

/// The whole path of the file that the calling script means.
pub(super) fn file_meant(lua: &Lua, path: &str) -> mlua::Result<String> {
    let script = calling_file(lua).unwrap_or_default();
    Ok(shared::<Modules>(lua)?.file_meant(&script, path).to_string_lossy().into_owned())
}

/// A copy. A struct, a list or a map becomes a table.
pub(super) fn to_luau(lua: &Lua, value: &Value) -> mlua::Result<Luau> {
    let table = |pairs: &mut dyn Iterator<Item = (&str, &Value)>| {
        let table = lua.create_table()?;
        for (key, value) in pairs {
            table.raw_set(key, to_luau(lua, value)?)?;
        }
        Ok(Luau::Table(table))
    };
    match unlinked(value) {
        Value::Bool(is_on) => is_on.into_lua(lua),
        Value::Int(number) => (*number as f64).into_lua(lua),
        // By way of its digits, so that the 0.1 in a scene is the 0.1 in a script.
        Value::Float(number) => number.to_string().parse().unwrap_or(f64::NAN).into_lua(lua),
        Value::Text(text) => text.as_str().into_lua(lua),
        Value::Enum(name) => name.into_lua(lua),
        Value::Asset(path) => path.as_str().into_lua(lua),
        Value::Vec2(vector) => LuauVector(vector.extend(0.0)).into_lua(lua),
        Value::Vec3(vector) => LuauVector(*vector).into_lua(lua),
        Value::Color(color) => LuauVector(color.to_array().into()).into_lua(lua),
        Value::Quat(turn) => lua.create_sequence_from(turn.to_array()).map(Luau::Table),
        Value::Entity(to) => {
            with_game(|game| game.find(to.as_str())).flatten().map(LuauEntity).into_lua(lua)
        }
        Value::Optional(held) => held.as_ref().map_or(Ok(Luau::Nil), |held| to_luau(lua, held)),
        Value::List(items) => {
            let items: mlua::Result<Vec<_>> = items.iter().map(|item| to_luau(lua, item)).collect();
            lua.create_sequence_from(items?).map(Luau::Table)
        }
        Value::Struct(fields) => table(&mut fields.iter().map(|(name, value)| (*name, value))),
        Value::Map(entries) => table(&mut entries.iter().map(|(key, value)| (key.as_str(), value))),
        Value::Variant(name, fields) => {
            let fields = to_luau(lua, fields)?;
            fields.as_table().map_or(Ok(()), |table| table.raw_set(VARIANT, *name))?;
            Ok(fields)
        }
    }
}

pub(super) fn from_luau(lua: &Lua, value: &Luau, kind: &FieldKind) -> mlua::Result<Value> {
    Reader { lua, parts: 0 }.read(value, kind, 0)
}

struct Reader<'a> {
    lua: &'a Lua,
    parts: usize,
}

impl Reader<'_> {
    fn read(&mut self, value: &Luau, kind: &FieldKind, depth: usize) -> mlua::Result<Value> {
        self.parts += 1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 64);
        if depth > DEEPEST || self.parts > MOST_PARTS {
            return Err(Error::runtime("the value is too large for a field, or holds itself"));
        }
        let (depth, text) = (depth + 1, value.as_string().map(|text| text.to_string_lossy()));
        let read = match (kind, value, text) {
            (FieldKind::Optional(_), Luau::Nil, _) => Some(Value::Optional(None)),
            (FieldKind::Optional(held), ..) => {
                Some(Value::Optional(Some(self.read(value, held, depth)?.into())))
            }
            (FieldKind::Entity, Luau::Nil, _) => Some(kind.default_value()),
            (FieldKind::Entity, _, Some(id)) => Some(Value::Entity(id.as_str().into())),
            (FieldKind::Entity, ..) => LuauEntity::of(self.lua, value).and_then(|held| {
                with_game(|game| game.spelling(held.0).map(|id| Value::Entity(id.into())))?
            }),
            (FieldKind::Text | FieldKind::Any, _, Some(text)) => Some(Value::Text(text)),
            (FieldKind::Asset(_), _, Some(path)) => {
                Some(Value::Asset(file_meant(self.lua, &path)?.as_str().into()))
            }
            (FieldKind::Enum(_), _, Some(name)) => {
                kind.variant(&name).map(|it| Value::Enum(it.name))
            }
            (FieldKind::Variants(_), _, Some(name)) => {
                kind.variant_schema(&name).map(|it| it.default_value())
            }
            (_, Luau::Table(table), _) => self.read_table(table, kind, depth)?,
            _ => leaf(value, kind),
        };
        read.filter(|read| read.is_group() || kind.accepts(read))
            .ok_or_else(|| mismatch(kind, value))
    }

    fn read_table(
        &mut self,
        table: &Table,
        kind: &FieldKind,
        depth: usize,
    ) -> mlua::Result<Option<Value>> {
        Ok(Some(match kind {
            FieldKind::Any if table.raw_len() > 0 || table.is_empty() => {
                self.read_list(table, kind, depth)?
            }
            FieldKind::List(item) => self.read_list(table, item, depth)?,
            FieldKind::Any => self.read_map(table, kind, depth)?,
            FieldKind::Map(item) => self.read_map(table, item, depth)?,
            FieldKind::Struct(fields) => self.read_fields(table, (fields, None), depth)?,
            FieldKind::Quat => {
                let [x, y, z, w] =
                    [1, 2, 3, 4].map(|place| table.raw_get(place).unwrap_or(f32::NAN));
                Value::Quat(Quat::from_xyzw(x, y, z, w))
            }
            FieldKind::Variants(_) => {
                let name: Option<String> = table.raw_get(VARIANT)?;
                let Some(variant) = name.and_then(|name| kind.variant_schema(&name)) else {
                    return Ok(None);
                };
                Value::Variant(
                    variant.name,
                    self.read_fields(table, (variant.fields(), Some(VARIANT)), depth)?.into(),
                )
            }
            _ => return Ok(None),
        }))
    }

    fn read_list(&mut self, table: &Table, item: &FieldKind, depth: usize) -> mlua::Result<Value> {
        let items =
            (1..=table.raw_len()).map(|place| self.read(&table.raw_get(place)?, item, depth));
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn read_map(&mut self, table: &Table, item: &FieldKind, depth: usize) -> mlua::Result<Value> {
        let mut entries = Vec::new();
        table.for_each(|key: String, value: Luau| {
            entries.push((key, self.read(&value, item, depth)?));
            Ok(())
        })?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Value::Map(entries))
    }

    fn read_fields(
        &mut self,
        table: &Table,
        (fields, passed_over): (&'static [FieldSchema], Option<&str>),
        depth: usize,
    ) -> mlua::Result<Value> {
        let mut values = Vec::new();
        table.for_each(|key: String, value: Luau| {
            if Some(key.as_str()) != passed_over {
                let field = &fields[place_of(fields, &key)?];
                values.push((field.name, self.read(&value, &field.kind, depth)?));
            }
            Ok(())
        })?;
        Ok(Value::Struct(values))
    }
}

pub(super) fn place_of(fields: &[FieldSchema], name: &str) -> Result<usize, ReflectError> {
    fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        ReflectError::no_such_field(name, &Vec::from_iter(fields.iter().map(|field| field.name)))
    })
}

fn leaf(value: &Luau, kind: &FieldKind) -> Option<Value> {
    let whole =
        || number_of(value).filter(|number| number.fract() == 0.0).map(|it| Value::Int(it as i64));
    let real = || number_of(value).map(|number| Value::Float(number as f32));
    match kind {
        FieldKind::Bool => value.as_boolean().map(Value::Bool),
        FieldKind::Int { .. } => whole(),
        FieldKind::Float => real(),
        FieldKind::Vec2 => vector_of(value).map(|it| Value::Vec2(Vec2::new(it.x, it.y))),
        FieldKind::Vec3 => vector_of(value).map(Value::Vec3),
        FieldKind::Color => vector_of(value).map(|it| Value::Color(it.to_array().into())),
        FieldKind::Any => whole()
            .or_else(real)
            .or(vector_of(value).map(Value::Vec3))
            .or(value.as_boolean().map(Value::Bool)),
        _ => None,
    }
}

fn mismatch(kind: &FieldKind, value: &Luau) -> Error {
    let wanted = match kind {
        FieldKind::Vec2 | FieldKind::Vec3 | FieldKind::Color => "a finite vector".into(),
        FieldKind::Text => "a string".into(),
        FieldKind::Asset(_) => "a path".into(),
        FieldKind::Entity => "an entity of the scene or of a prefab".into(),
        FieldKind::Quat => "a table of four finite numbers".into(),
        FieldKind::List(_) | FieldKind::Map(_) | FieldKind::Struct(_) => "a table".into(),
        other => other.describe(),
    };
    let found = match value {
        Luau::String(text) => {
            format!("{:?}", text.to_string_lossy().chars().take(60).collect::<String>())
        }
        Luau::Number(_) | Luau::Integer(_) | Luau::Vector(_) => {
            value.to_string().unwrap_or_default()
        }
        other => other.type_name().into(),
    };
    Error::runtime(format!("expected {wanted}, got {found}"))
}
