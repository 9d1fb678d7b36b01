//! Reads a trace, however it was cut short or re-saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use khora_engine::control::{FrameRecord, Record};
use khora_engine::core::{Diagnostic, Position};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Origin, VERSION};

const MAX_LINE_BYTES: u64 = 4 << 20;
/// Thirty years: past this, a double no longer tells one frame's time from the next's.
const MAX_TIME_S: f64 = 1e9;
const NOT_A_TRACE: &str =
    r#"this is not a Khora trace, which starts with {"type": "header", "version": 1}"#;

/// What every line holds.
#[derive(Deserialize)]
struct Tag<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    version: Option<u64>,
}

/// What a trace has besides its records.
pub(crate) struct Rest {
    pub origin: Origin,
    pub warnings: Vec<Diagnostic>,
}

/// Hands each record of the trace at `path` to `take`.
pub(crate) fn read(path: &Path, take: impl FnMut(Record)) -> Result<Rest, Diagnostic> {
    let text = File::open(path).map(as_utf8).map_err(unreadable);
    let Rest { origin, warnings } =
        text.and_then(|text| read_lines(text, take)).map_err(|e| e.in_file(path))?;
    Ok(Rest { origin, warnings: warnings.into_iter().map(|it| it.in_file(path)).collect() })
}

fn unreadable(cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot be read: {cause}"))
}

/// The text without its byte-order mark. PowerShell's `>` turns a trace into UTF-16.
fn as_utf8(file: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

fn read_lines(mut text: impl BufRead, mut take: impl FnMut(Record)) -> Result<Rest, Diagnostic> {
    let mut state = Reading::default();
    let mut line = Vec::new();
    for number in 1..=u32::MAX {
        line.clear();
        let length = text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
        let length = length.map_err(unreadable)? as u64;
        let start = Position { line: number, column: 1 };
        // UTF-16 that was cut short may end in half a character.
        let line = line.strip_suffix("\u{fffd}".as_bytes()).unwrap_or(&line);
        match length {
            0 => break,
            MAX_LINE_BYTES if state.has_header => {
                return Err(Diagnostic::error("a line is longer than the limit of 4 MB").at(start));
            }
            _ if line.trim_ascii().is_empty() => {}
            _ if !state.has_header => state.header(line).map_err(|problem| problem.at(start))?,
            _ => match state.record(line.trim_ascii_end(), start) {
                Ok(Some(record)) => take(record),
                Ok(None) => {}
                Err(Damage::CutShort(_)) if is_exhausted(&mut text) => {
                    let note = "the last line is cut off, and was left out";
                    state.warnings.push(Diagnostic::warning(note).at(start));
                }
                Err(Damage::CutShort(problem) | Damage::Wrong(problem)) => return Err(problem),
            },
        }
    }
    if state.has_header {
        Ok(Rest { origin: state.origin, warnings: state.warnings })
    } else {
        Err(Diagnostic::error(NOT_A_TRACE))
    }
}

/// Whether only blank space is left. It consumes what it looks at.
fn is_exhausted(text: &mut impl BufRead) -> bool {
    text.bytes().all(|byte| byte.is_ok_and(|byte| byte.is_ascii_whitespace()))
}

enum Damage {
    CutShort(Diagnostic),
    Wrong(Diagnostic),
}

#[derive(Default)]
struct Reading {
    has_header: bool,
    origin: Origin,
    has_skipped: bool,
    has_met_null: bool,
    last_time_s: Option<f64>,
    warnings: Vec<Diagnostic>,
}

impl Reading {
    fn header(&mut self, line: &[u8]) -> Result<(), Diagnostic> {
        let header = serde_json::from_slice::<Tag>(line).ok().filter(|tag| tag.kind == "header");
        match header.and_then(|tag| tag.version) {
            None => Err(Diagnostic::error(NOT_A_TRACE)),
            Some(version) if version > VERSION => Err(Diagnostic::error(format!(
                "this trace has format version {version}, and this Khora reads up to version \
                 {VERSION}; open it with a newer Khora"
            ))),
            Some(_) => {
                self.has_header = true;
                // Another program may have given these names to something else.
                self.origin = serde_json::from_slice(line).unwrap_or_default();
                Ok(())
            }
        }
    }

    fn record(&mut self, line: &[u8], start: Position) -> Result<Option<Record>, Damage> {
        let damage = |error| damage(&error, line, start);
        let tag: Tag = serde_json::from_slice(line).map_err(damage)?;
        // Read as its own type, a line's error keeps its column.
        match tag.kind.as_ref() {
            "frame" => {
                let mut frame: Box<FrameRecord> = self.parse(line, start).map_err(damage)?;
                frame.time_s = self.next_time(frame.time_s, frame.outlook.target_fps);
                Ok(Some(Record::Frame(frame)))
            }
            "round" => Ok(Some(Record::Round(self.parse(line, start).map_err(damage)?))),
            "header" => Err(Damage::Wrong(
                Diagnostic::error("a second trace starts here; keep each in a file of its own")
                    .at(start),
            )),
            unknown => {
                if !std::mem::replace(&mut self.has_skipped, true) {
                    let note =
                        format!("lines of an unknown type, such as {unknown:?}, are skipped");
                    self.warnings.push(Diagnostic::warning(note).at(start));
                }
                Ok(None)
            }
        }
    }

    /// A figure that was not finite has been written as `null`, which must not cost the whole trace.
    fn parse<T: DeserializeOwned>(
        &mut self,
        line: &[u8],
        start: Position,
    ) -> serde_json::Result<T> {
        let error = match serde_json::from_slice(line) {
            Ok(record) => return Ok(record),
            Err(error) => error,
        };
        let Ok(mut value) = serde_json::from_slice(line) else { return Err(error) };
        drop_nulls(&mut value);
        let record = T::deserialize(value).map_err(|_| error)?;
        if !std::mem::replace(&mut self.has_met_null, true) {
            let note = "figures that are null, as one is here, are taken as left out";
            self.warnings.push(Diagnostic::warning(note).at(start));
        }
        Ok(record)
    }

    /// A frame with no usable time follows the one before it at the target rate.
    fn next_time(&mut self, written: f64, fps: f32) -> f64 {
        let usable = (0.0..MAX_TIME_S).contains(&written);
        let time_s = match self.last_time_s {
            last if usable && last.is_none_or(|last| written > last) => written,
            Some(last) => last + 1.0 / f64::from(fps.clamp(0.1, 1e4)),
            None => 0.0,
        };
        self.last_time_s = Some(time_s);
        time_s
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for field in fields.values_mut() {
                drop_nulls(field);
            }
        }
        Value::Array(items) => {
            for item in items {
                drop_nulls(item);
            }
        }
        _ => {}
    }
}

fn damage(error: &serde_json::Error, line: &[u8], start: Position) -> Damage {
    let before = line.get(..error.column()).unwrap_or(line);
    let column = String::from_utf8_lossy(before).chars().count().max(1) as u32;
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    let problem = Diagnostic::error(cause).at(Position { column, ..start });
    // After a power cut, a file may end in zeros where its last block was never written.
    let is_in_number = error.is_syntax() && error.column() >= line.len() && !line.ends_with(b"}");
    if error.is_eof() || is_in_number || line.ends_with(&[0]) {
        Damage::CutShort(problem)
    } else {
        Damage::Wrong(problem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACE: &str = concat!(
        "{\"type\": \"header\", \"version\": 1}\n",
        "{\"type\": \"round\", \"frame\": 0, \"trigger\": \"boot\", \"reason\": \"café\"}\n",
        "{\"type\": \"frame\", \"frame\": 0, \"cpu_ms\": 1.5, \"missed\": false}\n",
        "{\"type\": \"frame\", \"frame\": 1, \"cpu_ms\": 2.5e0, \"gpu_ms\": null, \"x\": \"é\"}\n",
    );

    fn parse(bytes: impl Into<Vec<u8>>) -> Result<(Vec<Record>, Vec<Diagnostic>), Diagnostic> {
        let mut records = Vec::new();
        let text = as_utf8(io::Cursor::new(bytes.into()));
        read_lines(text, |record| records.push(record)).map(|rest| (records, rest.warnings))
    }

    #[test]
    fn a_trace_with_its_origin_opens_whole() {
        let (file, mut records) = (Path::new("tests/frozen/trace-with-origin.jsonl"), Vec::new());
        let Rest { origin, warnings } = read(file, |record| records.push(record)).unwrap();
        assert_eq!((origin.scene_name(), origin.size), (Some("row.ron"), Some([16, 16])));
        let [Record::Round(_), Record::Frame(frame)] = &records[..] else { panic!("{records:?}") };
        assert_eq!((frame.cpu_ms, warnings), (9.413867, vec![]));
    }

    #[test]
    fn a_trace_cut_anywhere_in_its_last_line_opens_with_a_warning() {
        let last = TRACE.trim_end().rfind('\n').unwrap() + 1;
        for end in last + 1..TRACE.len() - 1 {
            let (records, warnings) = parse(&TRACE.as_bytes()[..end]).unwrap();
            assert_eq!(records.len(), 2, "cut at {end}");
            assert_eq!(warnings[0].position, Some(Position { line: 4, column: 1 }));
        }
    }

    #[test]
    fn a_trace_reads_the_same_however_it_was_saved() {
        let clean = parse(TRACE).unwrap();
        let utf16 = format!("\u{feff}{TRACE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let windows = format!("\u{feff}{}", TRACE.replace('\n', "\r\n\r\n")).into_bytes();
        for bytes in [utf16, windows, TRACE.trim_end().into()] {
            assert_eq!(parse(bytes).unwrap(), clean);
        }
    }

    #[test]
    fn frames_without_a_clock_follow_each_other_at_the_target_rate() {
        let (records, _) = parse(TRACE).unwrap();
        let Record::Frame(second) = &records[2] else { panic!("{records:?}") };
        assert!((second.time_s - 1.0 / 60.0).abs() < 1e-9);
    }

    #[test]
    fn a_figure_that_was_not_finite_costs_only_itself() {
        let (records, warnings) = parse(TRACE.replace("1.5", "null")).unwrap();
        assert_eq!((records.len(), warnings[0].position.map(|at| at.line)), (3, Some(3)));
    }

    #[test]
    fn a_refusal_names_its_place_and_cause() {
        let refusal = |text: String| parse(text).unwrap_err().to_string();
        assert!(refusal(TRACE.replace(": 1}", ": 7}")).contains("format version 7"));
        assert!(refusal(TRACE.replace("1.5", "\"x\"")).starts_with("line 3, column 43: error:"));
        assert!(refusal(TRACE.replace("false}", "")).starts_with("line 3,"));
        assert!(refusal(TRACE.repeat(2)).contains("a second trace"));
        assert!(refusal("Scene(version: 1)".into()).contains("not a Khora trace"));
        assert!(refusal(String::new()).contains("not a Khora trace"));
    }
}
