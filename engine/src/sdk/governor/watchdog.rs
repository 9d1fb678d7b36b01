//! Naming an agent that holds the frame, since a call that blocks cannot be contained.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::core::AgentId;

/// A call into an agent that lasts longer than this is named in the log.
const BLOCKED_AFTER: Duration = Duration::from_secs(5);

/// Knows which agent the frame thread is inside, and since when. Clones share that.
#[derive(Clone, Default)]
pub(super) struct Watchdog(Arc<Mutex<Option<(AgentId, Instant)>>>);

impl Watchdog {
    /// How often another thread should call [`Self::check`].
    pub const INTERVAL: Duration = Duration::from_millis(1250);

    pub fn enter(&self, agent: AgentId, now: Instant) {
        self.set(Some((agent, now)));
    }

    pub fn leave(&self) {
        self.set(None);
    }

    /// Names the agent, once, if it has held the frame for too long.
    pub fn check(&self) {
        let mut inside = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let blocking = inside.take_if(|(_, since)| since.elapsed() > BLOCKED_AFTER);
        drop(inside);
        if let Some((agent, since)) = blocking {
            let seconds = since.elapsed().as_secs_f32();
            tracing::warn!("The {agent} agent has held the frame for {seconds:.0} s");
        }
    }

    fn set(&self, inside: Option<(AgentId, Instant)>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = inside;
    }
}
