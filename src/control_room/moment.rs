//! The one moment that all panels show.

use std::sync::Arc;

use khora_engine::control::FrameRecord;
use khora_engine::core::AgentId;

use super::{ControlRoom, Look, Recording, Round};

/// Live figures change twice a second, or at once when a strategy or a state does.
const RENEWAL_S: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Moment {
    pub frame: Arc<FrameRecord>,
    /// The round that was chosen, or else the one in force.
    pub round: Option<Round>,
    /// The agent that the user asked about.
    pub agent: Option<AgentId>,
}

impl Moment {
    fn of_frame(recording: &Recording, frame: Option<&Arc<FrameRecord>>) -> Option<Self> {
        let frame = frame?.clone();
        Some(Self { round: recording.round_at(frame.time_s).cloned(), frame, agent: None })
    }

    fn of_round(recording: &Recording, round: Option<&Round>) -> Option<Self> {
        let frame = recording.frame_at(round?.time_s)?.clone();
        Some(Self { frame, round: round.cloned(), agent: None })
    }
}

impl ControlRoom {
    /// The chosen moment, or else the latest; `None` before the first frame.
    pub(crate) fn moment(&self) -> Option<&Moment> {
        self.chosen.as_ref().or(self.latest.as_ref())
    }

    /// The live engine's latest moment, whatever the panels show.
    pub(crate) fn latest(&self) -> Option<&Moment> {
        self.latest.as_ref()
    }

    /// Whether the panels follow the engine.
    pub(crate) fn is_following(&self) -> bool {
        self.chosen.is_none()
    }

    /// A chosen moment was of the scene before, unless it is one of a trace.
    pub(crate) fn scene_opened(&mut self) {
        self.surveyor.scene_opened();
        if self.opened.is_none() {
            self.chosen = None;
        }
    }

    pub(super) fn look(&mut self, look: Look) {
        let recording = self.recording();
        let found = match look {
            Look::Live => {
                self.source += u64::from(self.opened.take().is_some());
                return self.chosen = None;
            }
            Look::At(time_s) => Moment::of_frame(recording, recording.frame_at(time_s)),
            Look::Step(steps) => self.moment().and_then(|from| {
                Moment::of_frame(recording, recording.step(from.frame.time_s, steps))
            }),
            Look::Round(serial) => Moment::of_round(recording, recording.round(serial)),
            Look::Why(agent, time_s) => {
                let found = Moment::of_round(recording, recording.round_that_set(agent, time_s));
                found.map(|moment| Moment { agent: Some(agent), ..moment })
            }
        };
        if found.is_some() {
            self.chosen = found;
        }
    }

    pub(super) fn renew_latest(&mut self) {
        let live = &self.live;
        let is_fresh = self.latest.as_ref().is_some_and(|latest| {
            let (shown_s, now_s) = (latest.frame.time_s, live.times().end);
            let has_new_round = live.round_at(now_s).is_some_and(|round| round.time_s > shown_s);
            now_s < shown_s + RENEWAL_S && live.last_change_s() <= shown_s && !has_new_round
        });
        if !is_fresh {
            self.latest = Moment::of_frame(live, live.last_frame());
        }
    }
}
