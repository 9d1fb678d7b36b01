//! How far a script may go. Reading the clock at every turn of a loop would cost more than most
//! loops do, so a thread counts ticks and scripts only compare two numbers.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use crate::data::Entity;

pub(super) const MOST_BYTES: usize = 512 << 20;
/// A call that fails after making more entities than this has run away.
const MOST_LEFT_BEHIND: usize = 1000;

const TICK: Duration = Duration::from_millis(50);
/// What one call may take, and all of one script's calls in a frame.
const TICKS_A_CALL: u64 = 15;
const TICKS_A_FRAME: u64 = 100;

static TICKS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static DEADLINE: Cell<u64> = const { Cell::new(u64::MAX) };
    /// The number of the call under way.
    static CALL: Cell<u64> = const { Cell::new(0) };
    /// The latest call that has made entities, and those.
    static MADE: RefCell<(u64, Vec<Entity>)> = const { RefCell::new((0, Vec::new())) };
}

/// Ticks are counted while there is one.
pub(super) struct Ticking(#[expect(dead_code, reason = "its thread watches it")] Arc<()>);

impl Ticking {
    pub fn start() -> std::io::Result<Self> {
        static RUNNING: Mutex<Weak<()>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(token) = running.upgrade() {
            return Ok(Self(token));
        }
        let token = Arc::new(());
        let watched = Arc::downgrade(&token);
        std::thread::Builder::new().name("khora-scripts".into()).spawn(move || {
            std::thread::sleep(TICK);
            while watched.strong_count() > 0 {
                TICKS.fetch_add(1, Ordering::Relaxed);
                std::thread::sleep(TICK);
            }
        })?;
        *running = Arc::downgrade(&token);
        Ok(Self(token))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Moment(u64);

impl Moment {
    #[inline]
    pub fn now() -> Self {
        Self(TICKS.load(Ordering::Relaxed))
    }

    /// Whether a script that began its frame then has had more than its share.
    #[inline]
    pub fn is_long_ago(self) -> bool {
        Self::now().0 > self.0 + TICKS_A_FRAME
    }

    /// Does not count the time from this until `end` against the call under way.
    pub fn excuse_until(self, end: Self) {
        DEADLINE.set(DEADLINE.get().saturating_add(end.0 - self.0));
    }
}

/// Gives the call that is about to begin its time.
#[inline]
pub(super) fn begin_call() {
    DEADLINE.set(Moment::now().0 + TICKS_A_CALL);
    CALL.set(CALL.get() + 1);
}

pub(super) fn note_made(entity: Entity) {
    MADE.with_borrow_mut(|(call, made)| {
        if std::mem::replace(call, CALL.get()) != CALL.get() {
            made.clear();
        }
        made.push(entity);
    });
}

/// What the latest call has made, if that is too much to leave behind now that it has failed.
pub(super) fn take_runaways() -> Vec<Entity> {
    let (call, made) = MADE.take();
    if call == CALL.get() && made.len() > MOST_LEFT_BEHIND { made } else { Vec::new() }
}

#[inline]
pub(super) fn is_overdue() -> bool {
    Moment::now().0 > DEADLINE.get()
}
