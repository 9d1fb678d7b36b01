//! Writes frames and rounds that are already in memory, in any of the formats.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use khora_engine::control::{FrameRecord, Record, RoundRecord};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::AssetKind;
use serde::Serialize;

use super::{VERSION, chrome, csv};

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

pub(crate) fn save(entries: &[Entry<'_>], format: Format, path: &Path) -> Result<(), Diagnostic> {
    let write = || {
        let mut file = create(path)?;
        match format {
            Format::Trace => {
                write_header(&mut file)?;
                entries.iter().try_for_each(|entry| write_line(&mut file, entry))?;
            }
            Format::Chrome => chrome::write(entries, &mut file)?,
            Format::Csv => csv::write(entries, &mut file)?,
        }
        file.flush()
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// A slip such as `khora --trace level.ron` must not cost somebody their scene.
pub(super) fn create(path: &Path) -> io::Result<BufWriter<File>> {
    if AssetKind::of(path).is_some() {
        return Err(io::Error::other("that is the name of a scene or an asset, not of a trace"));
    }
    File::create(path).map(BufWriter::new)
}

pub(super) fn write_header(out: &mut impl Write) -> io::Result<()> {
    let khora = env!("CARGO_PKG_VERSION");
    write_line(out, &serde_json::json!({"type": "header", "version": VERSION, "khora": khora}))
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
