//! Traces: frames and rounds as JSON Lines, their summary, and their export to other tools.

mod chrome;
mod csv;
pub(crate) mod figures;
mod origin;
mod previous;
mod read;
mod save;
mod summary;
mod write;

pub(crate) use origin::Origin;
pub(crate) use read::read;
pub(crate) use save::{Entry, Format, check_apart, check_name, save};
pub(crate) use summary::{Spread, Summary};
pub(crate) use write::TraceWriter;

/// Whether `file` is a trace, going by its ending.
pub(crate) fn is_trace(file: &std::path::Path) -> bool {
    file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"))
}

/// The version that this Khora writes, and the newest that it reads.
const VERSION: u64 = 1;
