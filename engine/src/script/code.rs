//! A script's file, compiled.

use super::literals::{self, Literal};
use crate::assets::{Asset, Import, Importer};
use crate::core::{Diagnostic, Position};
use crate::reflect::AssetKind;

const MOST_BYTES: u64 = 4 << 20;
/// Luau's parser and compiler recurse for each bracket, up to a limit of their own.
const COMPILER_STACK_BYTES: usize = 64 << 20;

pub(crate) struct ScriptCode {
    pub(super) text: String,
    pub(super) bytecode: Vec<u8>,
    pub literals: Vec<Literal>,
}

impl Asset for ScriptCode {
    const KIND: AssetKind = AssetKind::Script;

    fn weigh(&self, count: &mut dyn FnMut(usize, usize)) {
        count(self.bytecode.as_ptr().addr(), self.bytecode.len() + self.text.len());
    }
}

pub(crate) struct CodeFiles;

impl Importer for CodeFiles {
    type Asset = ScriptCode;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Script.extensions()
    }

    fn import(&self, file: &Import) -> Result<ScriptCode, Diagnostic> {
        let bytes = file.bytes_up_to(MOST_BYTES)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let compile = || {
            mlua::chunk::Compiler::new()
                .set_optimization_level(1)
                .compile(text.as_bytes())
                .map_err(syntax_error)
        };
        let compiled = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
            thread.spawn_scoped(scope, compile).ok()?.join().ok()
        });
        let compiled =
            compiled.ok_or_else(|| Diagnostic::error("the script cannot be compiled now"))?;
        let bytecode = compiled?;
        Ok(ScriptCode { bytecode, literals: literals::of(&text), text: text.into_owned() })
    }
}

/// Luau words one as `line: cause`.
fn syntax_error(error: mlua::Error) -> Diagnostic {
    let mlua::Error::SyntaxError { message, .. } = &error else {
        return Diagnostic::error(error.to_string());
    };
    let placed = message.trim_start_matches(':').split_once(": ");
    match placed.and_then(|(line, cause)| Some((line.parse().ok()?, cause))) {
        Some((line, cause)) => Diagnostic::error(cause).at(Position { line, column: 1 }),
        None => Diagnostic::error(message),
    }
}
