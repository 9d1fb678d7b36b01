//! What the viewport's view costs, estimated from counters while something shows that.

use std::cell::Cell;
use std::time::{Duration, Instant};

use khora_engine::lanes::render::RenderView;
use khora_engine::scene::Revision;
use khora_engine::sdk::{Engine, PlayState};

use super::ControlRoom;
use crate::survey::{Costs, Motion};

const INTERVAL: Duration = Duration::from_millis(500);
/// Counting takes no more than this share of the time, however large the scene.
const MOST_SHARE: u32 = 10;
/// The times are the median of so many frames.
const FRAMES: usize = 9;

#[derive(Default)]
pub(super) struct Estimates {
    costs: Option<Costs>,
    is_wanted: Cell<bool>,
    next: Option<Instant>,
    motion: Motion,
    /// What they are of, and how often that has been counted.
    counted: Option<(RenderView, Revision, PlayState)>,
    counts: u32,
}

impl ControlRoom {
    /// Asking keeps them up to date.
    pub(crate) fn estimates(&self) -> Option<&Costs> {
        self.estimates.is_wanted.set(true);
        self.estimates.costs.as_ref()
    }

    /// Says whether it is to be called again, though nothing changes.
    pub(crate) fn renew_estimates(&mut self, engine: &Engine) -> bool {
        let (estimates, start) = (&mut self.estimates, Instant::now());
        let Some(view) = self.surveyor.view.as_ref().filter(|_| estimates.is_wanted.take()) else {
            return false;
        };
        let now = Some((view.clone(), engine.document().revision(), engine.play_state()));
        if estimates.counted != now {
            (estimates.counted, estimates.counts) = (now, 0);
        }
        // The first count after a change has frames from before it. Then a still list is easier to read.
        if estimates.counts >= 3 && !engine.is_busy() {
            return false;
        }
        if estimates.next.is_none_or(|next| next <= start) {
            let frames: Vec<_> = self.live.frames_back_from(f64::MAX).take(FRAMES).collect();
            estimates.costs = Some(Costs::estimate(engine, view, &frames, &estimates.motion));
            estimates.motion = match engine.play_state() {
                PlayState::Stopped => Motion::default(),
                _ => Motion::since_now(engine.world()),
            };
            estimates.counts += 1;
            estimates.next = Some(start + INTERVAL.max(start.elapsed() * MOST_SHARE));
        }
        true
    }
}
