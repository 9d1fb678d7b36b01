//! Reads the small RON files that people edit by hand: settings and themes.

use std::io::Read;
use std::path::Path;

use khora_engine::core::{Diagnostic, Position};
use serde::de::DeserializeOwned;

const SIZE_LIMIT: u64 = 1 << 20;

/// A file's value, unless its `version` is newer than `known`.
pub(crate) fn load<T: DeserializeOwned>(
    file: &Path,
    known: u32,
    version: fn(&T) -> u32,
) -> Result<T, Diagnostic> {
    let load = || {
        let value = parse(&read(file)?)?;
        check_version(version(&value), known).map(|()| value)
    };
    load().map_err(|problem| problem.in_file(file))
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
    Ok(text.trim_end_matches(char::REPLACEMENT_CHARACTER).to_owned())
}

/// Parses RON; a failure is a warning, since the editor carries on with defaults.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    ron::from_str(text).map_err(|error| {
        let start = error.span.start;
        Diagnostic::warning(error.code.to_string())
            .at(Position { line: start.line as u32, column: start.col as u32 })
    })
}

/// Refuses a file that a newer Khora wrote.
pub(crate) fn check_version(found: u32, known: u32) -> Result<(), Diagnostic> {
    if found > known {
        let message = format!("version {found} is newer than this Khora reads ({known})");
        return Err(Diagnostic::warning(message));
    }
    Ok(())
}
