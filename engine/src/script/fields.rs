//! A script's fields, for the Inspector. Its file is run with no game, so none of its logic is.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Lua, Value as Luau};

use super::classes::{Declared, as_class};
use super::code::{CodeFiles, ScriptCode};
use super::convert::{from_luau, number_of};
use super::literals::Use;
use super::modules::{module_file, plain};
use super::sandbox::Sandbox;
use crate::assets::{Asset, Import, Importer, load_now};
use crate::core::{Diagnostic, Position};
use crate::reflect::{AssetKind, FieldKind, FieldSchema, Value};
use crate::scene::GameFile;

const MOST_FIELDS: usize = 200;
const MOST_MODULES: usize = 500;
/// A longer text or list is data, and no setting.
const LONGEST_DEFAULT: usize = 1000;

/// The plain fields of the table that a script returns. Load it as any other asset.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScriptFields {
    /// In the file's order. The comment above each is its tooltip.
    pub fields: Vec<FieldSchema>,
}

impl Asset for ScriptFields {
    const KIND: AssetKind = AssetKind::Script;
}

pub(crate) struct FieldFiles;

impl Importer for FieldFiles {
    type Asset = ScriptFields;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Script.extensions()
    }

    fn import(&self, import: &Import) -> Result<ScriptFields, Diagnostic> {
        let (code, file) = (CodeFiles.import(import)?, plain(import.path()));
        let game = GameFile::around(file.parent()).ok().filter(|game| game.path.is_some());
        let folder = game.and_then(|game| game.folder);
        check_modules(import, (&file, &code), folder.as_deref(), &mut vec![file.clone()])?;
        let failure = |error: mlua::Error| Diagnostic::error(error.to_string());
        let mut sandbox = Sandbox::new(folder, 0).map_err(failure)?;
        let (returned, modules) = (Rc::new(RefCell::new(Luau::Nil)), Rc::clone(&sandbox.modules));
        let (slot, path, text) = (Rc::clone(&returned), file.clone(), code.text.clone());
        let run = sandbox.lua.create_function(move |lua, ()| {
            *slot.borrow_mut() = modules.run(lua, &path, &code)?;
            Ok(())
        });
        let outcome = sandbox.caller.call(&sandbox.lua, &run.map_err(failure)?, ());
        for module in sandbox.modules.files() {
            import.note(&module);
        }
        if let Err(fault) = outcome {
            let problem = fault.worded(&file, "");
            let at = problem.position.filter(|_| problem.file == Some(file));
            let cause = if at.is_some() { problem.message } else { problem.to_string() };
            if fault.is_past_a_limit {
                let mut refusal = Diagnostic::error(cause);
                refusal.position = at;
                return Err(refusal);
            }
            import.warn_at(at, &format!("its fields cannot be read outside a game: {cause}"));
            return Ok(ScriptFields::default());
        }
        // A module may return anything.
        let Ok(class) = as_class(returned.take(), &file) else {
            return Ok(ScriptFields::default());
        };
        let mut found = Vec::new();
        let each = class.for_each(|key: Luau, value: Luau| {
            let name = key.as_string().and_then(|name| name.to_str().ok());
            let name = name
                .filter(|it| found.len() < MOST_FIELDS && !it.starts_with('_') && it.len() < 100);
            found.extend(name.and_then(|name| describe(&sandbox.lua, &name, &value, &text)));
            Ok(())
        });
        each.map_err(failure)?;
        found.sort_by_key(|(line, field)| (*line, field.name));
        Ok(ScriptFields { fields: found.into_iter().map(|(_, field)| field).collect() })
    }
}

/// Compiles each module that a script names, also those that it requires only during play.
fn check_modules(
    import: &Import,
    (file, code): (&Path, &ScriptCode),
    folder: Option<&Path>,
    seen: &mut Vec<PathBuf>,
) -> Result<(), Diagnostic> {
    for literal in code.literals.iter().filter(|literal| literal.used == Use::Required) {
        let module = module_file(file, &literal.text, folder).ok();
        let Some(module) = module.filter(|it| seen.len() < MOST_MODULES && !seen.contains(it))
        else {
            continue;
        };
        import.note(&module);
        seen.push(module.clone());
        let placed =
            |cause| Diagnostic::error(cause).at(Position { line: literal.line, column: 1 });
        let inner = load_now::<ScriptCode>(&module)
            .map_err(|it| placed(format!("a module cannot be read: {it}")))?;
        check_modules(import, (&module, &inner.data), folder, seen)
            .map_err(|problem| placed(problem.message))?;
    }
    Ok(())
}

/// The field, with the number of the line that first assigns it.
fn describe(lua: &Lua, name: &str, value: &Luau, text: &str) -> Option<(usize, FieldSchema)> {
    let default = match value {
        Luau::UserData(data) => data.borrow::<Declared>().ok()?.0.clone(),
        Luau::Table(list) if !(1..=LONGEST_DEFAULT).contains(&list.raw_len()) => return None,
        Luau::String(text) if text.as_bytes().len() > LONGEST_DEFAULT => return None,
        _ if number_of(value).is_some() => from_luau(lua, value, &FieldKind::Float).ok()?,
        _ => from_luau(lua, value, &FieldKind::Any).ok()?,
    };
    let kind = match &default {
        Value::Bool(_) => FieldKind::Bool,
        Value::Float(_) => FieldKind::Float,
        Value::Text(_) => FieldKind::Text,
        Value::Vec3(_) => FieldKind::Vec3,
        Value::Color(_) => FieldKind::Color,
        Value::Entity(_) => FieldKind::Entity,
        Value::Asset(path) => {
            FieldKind::Asset(AssetKind::of(path.as_str().as_ref()).unwrap_or(AssetKind::Any))
        }
        _ => FieldKind::Any,
    };
    let assigns = |line: &str| {
        let target = line.split_once('=').map_or("", |(target, _)| target.trim());
        target.rsplit('.').next() == Some(name)
    };
    let line = text.lines().position(assigns).unwrap_or(usize::MAX);
    let above = line.checked_sub(1).and_then(|above| text.lines().nth(above));
    let doc = above.and_then(|it| it.trim().strip_prefix("--")).unwrap_or_default().trim();
    Some((line, FieldSchema::new(name, doc, kind, default).ok()?))
}
