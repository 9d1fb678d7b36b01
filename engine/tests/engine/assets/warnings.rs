//! What the engine has logged as warnings.

use std::fmt::Debug;
use std::sync::{Mutex, Once};
use std::thread::ThreadId;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

static LOGGED: Mutex<Vec<(ThreadId, String)>> = Mutex::new(Vec::new());

/// One for the whole process, since `tracing` keeps for all threads whether a line is wanted.
struct Recorder;

impl Subscriber for Recorder {
    fn enabled(&self, about: &Metadata<'_>) -> bool {
        about.is_event() && *about.level() == Level::WARN
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, text: &dyn Debug| {
            LOGGED.lock().unwrap().push((std::thread::current().id(), format!("{text:?}")));
        });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

pub struct Warnings;

impl Warnings {
    pub fn record() -> Self {
        static BEGUN: Once = Once::new();
        BEGUN.call_once(|| tracing::subscriber::set_global_default(Recorder).unwrap());
        Self
    }

    /// How many of this thread's hold `words`.
    pub fn here(&self, words: &str) -> usize {
        let own = std::thread::current().id();
        LOGGED.lock().unwrap().iter().filter(|it| it.0 == own && it.1.contains(words)).count()
    }

    /// How many of any thread's hold `words`.
    pub fn anywhere(&self, words: &str) -> usize {
        LOGGED.lock().unwrap().iter().filter(|it| it.1.contains(words)).count()
    }
}
