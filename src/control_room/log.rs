//! What the Console shows: the process's log, bounded, with repeats folded.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::Context;

const MAX_LINES: usize = 2_000;
const MAX_MESSAGE_BYTES: usize = 4_000;
/// A few messages that take turns fold too, as one that repeats alone does.
const FOLD_REACH: usize = 8;

/// One message, however often it was repeated.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LogLine {
    pub level: Level,
    /// The module that logged it.
    pub source: &'static str,
    pub message: String,
    /// The engine's clock when it was first logged, in seconds.
    pub time_s: f64,
    pub count: u32,
}

#[derive(Debug, Default)]
pub(crate) struct LogLines {
    pub lines: VecDeque<LogLine>,
    /// Changes whenever a line comes or goes, but not when one repeats.
    pub revision: u64,
    time_s: f64,
}

/// A handle to the log. Its clones share the same lines.
#[derive(Clone, Debug, Default)]
pub struct Log(Arc<Mutex<LogLines>>);

impl Log {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// The layer that feeds this log from a `tracing` subscriber.
    pub fn layer<S: Subscriber>(&self) -> impl Layer<S> + use<S> {
        LogLayer(self.clone())
    }

    /// The lines. Logging waits while they are held, so the holder must not log or draw.
    pub(crate) fn lock(&self) -> MutexGuard<'_, LogLines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stamps later lines with the engine's clock, so that they line up with the timeline.
    pub(crate) fn set_time(&self, time_s: f64) {
        self.lock().time_s = time_s;
    }

    pub(crate) fn clear(&self) {
        let mut log = self.lock();
        log.lines.clear();
        log.revision += 1;
    }

    fn push(&self, level: Level, source: &'static str, mut message: String) {
        if message.len() > MAX_MESSAGE_BYTES {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
            message.push('…');
        }
        let mut log = self.lock();
        let mut recent = log.lines.iter_mut().rev().take(FOLD_REACH);
        if let Some(twin) = recent.find(|line| line.level == level && line.message == message) {
            twin.count = twin.count.saturating_add(1);
            return;
        }
        if log.lines.len() == MAX_LINES {
            log.lines.pop_front();
        }
        let time_s = log.time_s;
        log.lines.push_back(LogLine { level, source, message, time_s, count: 1 });
        log.revision += 1;
    }
}

struct LogLayer(Log);

impl<S: Subscriber> Layer<S> for LogLayer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = EventText::default();
        event.record(&mut text);
        let metadata = event.metadata();
        let message = text.message + &text.fields;
        self.0.push(*metadata.level(), metadata.target(), message.trim().to_owned());
    }
}

#[derive(Default)]
struct EventText {
    message: String,
    fields: String,
}

impl Visit for EventText {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let written = match field.name() {
            "message" => write!(self.message, "{value:?}"),
            // The bridge from the `log` crate adds these to every event.
            name if name.starts_with("log.") => Ok(()),
            name => write!(self.fields, " {name}={value:?}"),
        };
        // A value that cannot show itself leaves a gap in the line.
        written.ok();
    }
}

#[cfg(test)]
mod tests {
    use tracing_subscriber::layer::SubscriberExt;

    use super::*;

    fn logged(work: impl FnOnce()) -> Vec<LogLine> {
        let log = Log::new();
        tracing::subscriber::with_default(tracing_subscriber::registry().with(log.layer()), work);
        log.lock().lines.iter().cloned().collect()
    }

    #[test]
    fn messages_that_take_turns_fold() {
        let lines = logged(|| {
            for _ in 0..50 {
                tracing::warn!(file = "a.glb", "missing");
                tracing::info!("retrying");
            }
        });
        let seen: Vec<_> = lines.iter().map(|line| (line.message.as_str(), line.count)).collect();
        assert_eq!(seen, [("missing file=\"a.glb\"", 50), ("retrying", 50)]);
    }

    #[test]
    fn the_log_is_bounded_in_lines_and_in_length() {
        let lines = logged(|| {
            (0..MAX_LINES + 10).for_each(|n| tracing::info!("line {n}"));
            tracing::error!("{}", "é".repeat(MAX_MESSAGE_BYTES));
        });
        assert_eq!((lines.len(), lines[0].message.as_str()), (MAX_LINES, "line 11"));
        assert!(lines[MAX_LINES - 1].message.len() <= MAX_MESSAGE_BYTES + '…'.len_utf8());
    }
}
