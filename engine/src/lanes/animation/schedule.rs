//! When each character gets a new key, and how much goes into it.

use super::playback::Playback;
use super::sampler::{Request, write_key};
use crate::components::{GlobalTransform, Pose};
use crate::view::{Presence, Significance};

/// Frames between the poses of what nobody sees. A clip may yet carry it into view.
const UNSEEN_PERIOD: u32 = 64;
/// However slow the frames are, keys are no further apart than this, in seconds.
const LONGEST_SPAN: f32 = 0.2;

/// A strategy's settings. Sizes are shares of the picture's height, times any `Importance`.
#[derive(Clone, Copy)]
pub(crate) struct Pacing {
    /// From this size up, a character is posed in every frame. At half of it, in every second one.
    pub smooth_size: f32,
    /// In frames.
    pub longest_period: u32,
    /// Bones and morphs that move less than this stay at rest.
    pub least_motion: f32,
}

/// A frame's number, and its seconds.
#[derive(Clone, Copy)]
pub(super) struct Tick {
    pub frame: u32,
    pub delta: f32,
}

/// None if it is hidden, or well out of every view.
#[inline]
pub(super) fn size_seen(
    significance: &Significance,
    pose: &Pose,
    playback: &Playback,
    at: &GlobalTransform,
) -> Option<f32> {
    if playback.is_exact {
        return Some(f32::INFINITY);
    }
    let presence = Presence::of_box(pose.bounds, &at.pose, playback.weight);
    significance.near_view(presence).filter(|_| !at.hidden)
}

impl Pacing {
    pub(super) fn period(&self, size: Option<f32>) -> u32 {
        size.map_or(UNSEEN_PERIOD, |size| {
            ((self.smooth_size / size) as u32).clamp(1, self.longest_period)
        })
    }

    /// Brings a pose up to this frame, and says whether that took a new key. Since clips are known
    /// ahead, the newer key lies in the future, and what is shown between the two is on time.
    #[inline]
    pub(super) fn step(
        &self,
        (pose, playback, at): (&mut Pose, &mut Playback, &GlobalTransform),
        significance: &Significance,
        tick: Tick,
    ) -> bool {
        if playback.is_settled {
            return false;
        }
        playback.since += tick.delta;
        let is_early = playback.since - playback.span <= 0.01 * tick.delta;
        if is_early && !playback.has_jumped && playback.is_moving() {
            pose.show((playback.since / playback.span).min(1.0));
            return false;
        }
        // Characters take turns, so that every frame has about as much to do.
        let turn = tick.frame.wrapping_add(pose.owner.index() as u32);
        match size_seen(significance, pose, playback, at) {
            None if !turn.is_multiple_of(UNSEEN_PERIOD) => return false,
            Some(size) if playback.is_moving() => {
                self.look_ahead(pose, playback, size, turn, tick.delta)
            }
            _ => pose_now(pose, playback),
        }
        true
    }

    fn look_ahead(
        &self,
        pose: &mut Pose,
        playback: &mut Playback,
        size: f32,
        turn: u32,
        delta: f32,
    ) {
        let period = self.period(Some(size)).min((LONGEST_SPAN / delta + 0.5) as u32).max(1);
        let late = playback.since - playback.span;
        let leads_on = !playback.has_jumped && late > 0.0 && late < 2.0 * delta;
        let mut ahead = if leads_on { (period - 1 - turn % period) as f32 * delta } else { 0.0 };
        if let Some(mix) =
            playback.mix.as_ref().filter(|it| !(it.is_looping && it.first.clip.is_seamless))
        {
            ahead = ahead.min(0.999 * mix.seconds_left() as f32);
        }
        if ahead > 0.0 {
            pose.newer = 1 - pose.newer;
        }
        write_key(pose, playback, Request { ahead, least_sway: self.least_motion / size });
        playback.since = if ahead > 0.0 { late } else { 0.0 };
        (playback.span, playback.has_jumped) = (playback.since + ahead, false);
        pose.begin(if ahead > 0.0 { late / playback.span } else { 1.0 });
    }
}

/// Exactly as it is at this moment.
pub(super) fn pose_now(pose: &mut Pose, playback: &mut Playback) {
    write_key(pose, playback, Request::EXACT);
    pose.begin(1.0);
    (playback.since, playback.span, playback.has_jumped) = (0.0, 0.0, false);
    playback.is_settled = !playback.is_moving();
}

impl Pose {
    /// Starts on a key that has just been written.
    fn begin(&mut self, share: f32) {
        let [older, newer] = self.order().map(|key| &self.keys[key]);
        let older = if share < 1.0 { older } else { newer };
        self.bent = newer.bent.union(older.bent);
        self.bounds = newer.moving.union(older.moving).union(self.model.rig.still);
        self.show(share);
    }

    fn show(&mut self, share: f32) {
        (self.share, self.revision) = (share, self.revision.wrapping_add(1));
    }
}
