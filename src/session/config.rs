//! Reads the small RON files that people edit by hand: settings and themes.

use std::io::Read;
use std::path::Path;

use khora_engine::core::{Diagnostic, Position};
use serde::de::DeserializeOwned;

const SIZE_LIMIT: u64 = 1 << 20;
/// As ron counts it. That is 18 splits of a layout, each of which doubles the dock's memory.
const DEEPEST: usize = 100;

/// A file's value, unless its `version` is newer than `known`.
pub(crate) fn load<T: DeserializeOwned>(
    file: &Path,
    known: u32,
    version: fn(&T) -> u32,
) -> Result<T, Diagnostic> {
    let value = read(file).and_then(|text| parse_versioned(&text, known, version));
    value.map_err(|problem| problem.in_file(file))
}

/// A file's text, from UTF-8 or UTF-16, without its byte-order mark.
pub(crate) fn read(file: &Path) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::warning(format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err(Diagnostic::warning("is larger than the limit of 1 MB"));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // A shell that appends a newline to UTF-16 leaves half a character.
    let text = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
    // To ron, only a line feed ends a comment.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Parses RON; a failure is a warning, since the editor carries on with defaults.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    ron::Options::default().with_recursion_limit(DEEPEST).from_str(text).map_err(|error| {
        let cause = match error.code {
            ron::Error::ExceededRecursionLimit => "it nests deeper than the limit".to_owned(),
            other => other.to_string(),
        };
        let start = error.span.start;
        Diagnostic::warning(cause)
            .at(Position { line: start.line as u32, column: start.col as u32 })
    })
}

/// As [`parse`], but what a newer Khora wrote is refused as that, whatever else has changed in it.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    text: &str,
    known: u32,
    version: fn(&T) -> u32,
) -> Result<T, Diagnostic> {
    let value = parse(text);
    match value.as_ref().ok().map(version).or_else(|| stated_version(text)) {
        Some(found) if found > known => Err(Diagnostic::warning(format!(
            "version {found} is newer than this Khora reads ({known})"
        ))),
        _ => value,
    }
}

fn stated_version(text: &str) -> Option<u32> {
    let Ok(ron::Value::Map(mut fields)) = ron::from_str(text) else { return None };
    fields.remove(&"version".into())?.into_rust().ok()
}
