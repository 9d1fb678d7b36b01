//! Emergency Stop: all agents to their minimum, then back up in steps.

use std::time::Duration;

use super::Trigger;

/// How long a regular round is given to end a death spiral.
const GRACE: Duration = Duration::from_secs(1);
const RECOVERY_STEP: Duration = Duration::from_millis(750);

#[derive(Clone, Copy, Default)]
pub(super) enum Emergency {
    #[default]
    Calm,
    /// Two or more agents are failing, and a regular round was held at this time.
    Trying(Duration),
    /// No agent may pass level `ceiling`, and nothing has gone wrong `since` this time.
    Stopped { ceiling: usize, since: Duration },
}

impl Emergency {
    pub fn ceiling(self) -> Option<usize> {
        if let Self::Stopped { ceiling, .. } = self { Some(ceiling) } else { None }
    }

    pub fn stop(&mut self, now: Duration) -> Trigger {
        *self = Self::Stopped { ceiling: 0, since: now };
        Trigger::Emergency
    }

    /// Moves on, and says which round that calls for.
    pub fn update(
        &mut self,
        now: Duration,
        is_spiralling: bool,
        top_level: usize,
    ) -> Option<Trigger> {
        let (next, trigger) = match (*self, is_spiralling) {
            (Self::Calm, true) => (Self::Trying(now), Some(Trigger::Fault)),
            (Self::Trying(since), true) if now.saturating_sub(since) >= GRACE => {
                return Some(self.stop(now));
            }
            (Self::Trying(_), false) => (Self::Calm, None),
            (Self::Stopped { ceiling: 0, .. }, true) => {
                (Self::Stopped { ceiling: 0, since: now }, None)
            }
            (Self::Stopped { .. }, true) => return Some(self.stop(now)),
            (Self::Stopped { ceiling, since }, false)
                if now.saturating_sub(since) >= RECOVERY_STEP =>
            {
                let raised = Self::Stopped { ceiling: ceiling + 1, since: now };
                (if ceiling + 1 < top_level { raised } else { Self::Calm }, Some(Trigger::Recovery))
            }
            (same, _) => (same, None),
        };
        *self = next;
        trigger
    }
}
