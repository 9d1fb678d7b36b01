//! Writes frames and rounds that are already in memory, in any of the formats.

use std::io::{self, Write};
use std::path::Path;

use khora_engine::control::{FrameRecord, Record, RoundRecord};
use khora_engine::core::Diagnostic;
use khora_engine::infra::files::{is_same_file, write_atomically};
use khora_engine::reflect::AssetKind;
use serde::Serialize;

use super::{Origin, VERSION, chrome, csv};

/// A borrowed [`Record`], which is written as the same line.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Entry<'a> {
    Frame(&'a FrameRecord),
    Round(&'a RoundRecord),
}

impl<'a> From<&'a Record> for Entry<'a> {
    fn from(record: &'a Record) -> Self {
        match record {
            Record::Frame(frame) => Self::Frame(frame),
            Record::Round(round) => Self::Round(round),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Khora's own JSON Lines.
    Trace,
    /// The Trace Event format of Perfetto and Chrome.
    Chrome,
    /// A row a frame.
    Csv,
}

pub(crate) fn save(
    (origin, entries): (&Origin, &[Entry<'_>]),
    format: Format,
    path: &Path,
) -> Result<(), Diagnostic> {
    check_name(path)?;
    let write = || {
        let mut bytes = Vec::new();
        match format {
            Format::Trace => {
                write_header(&mut bytes, origin)?;
                entries.iter().try_for_each(|entry| write_line(&mut bytes, entry))?;
            }
            Format::Chrome => chrome::write(entries, &mut bytes)?,
            Format::Csv => csv::write(entries, &mut bytes)?,
        }
        write_atomically(path, &bytes)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Refuses `output` if it is the file of `trace`, which is being read or recorded.
pub(crate) fn check_apart(trace: &Path, output: &Path) -> Result<(), Diagnostic> {
    if is_same_file(trace, output) {
        let cause = "it is not written over, as it is the open trace; choose another name";
        return Err(Diagnostic::error(cause).in_file(output));
    }
    Ok(())
}

/// A slip such as `khora --trace level.ron` must not cost somebody their scene.
pub(crate) fn check_name(path: &Path) -> Result<(), Diagnostic> {
    if AssetKind::of(path).is_some() {
        let cause = io::Error::other("that is the name of a scene or an asset, not of a trace");
        return Err(cannot_write(path, &cause));
    }
    Ok(())
}

pub(super) fn write_header(out: &mut impl Write, origin: &Origin) -> io::Result<()> {
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "header")]
    struct Header<'a> {
        version: u64,
        #[serde(flatten)]
        origin: &'a Origin,
    }
    write_line(out, &Header { version: VERSION, origin })
}

/// Writes the line in one piece, so that somebody following the file never sees half of it.
pub(super) fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    out.write_all(&line)
}

pub(super) fn cannot_write(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot be written: {cause}")).in_file(path)
}
