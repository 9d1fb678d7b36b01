//! Frames and rounds in order of time, in bounded memory.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use khora_engine::control::{FrameRecord, Record, RoundRecord, Trigger};
use khora_engine::core::AgentId;

use super::columns::{Column, Levels};
use crate::trace::Entry;

/// How far back a live recording reaches.
pub(crate) const HORIZON_S: f64 = 11.0 * 60.0;
/// Every frame of the horizon at 60 Hz. At higher rates, older frames live on in the zoom levels.
const MAX_FRAMES: usize = 40_000;
/// An editor that wakes after a long sleep still has these.
const MIN_FRAMES: usize = 2_000;
const MAX_ROUNDS: usize = 4_000;

/// A round, placed at the first frame that ran on its plan.
#[derive(Clone, Debug)]
pub(crate) struct Round {
    /// Counts the recording's rounds. Their own numbers start again with each scene.
    pub serial: u64,
    pub time_s: f64,
    /// The record's, kept here since the timeline reads it of thousands of rounds in each frame.
    pub trigger: Trigger,
    pub record: Arc<RoundRecord>,
}

#[derive(Debug, Default)]
pub(crate) struct Recording {
    frames: VecDeque<Arc<FrameRecord>>,
    /// The frames in which a strategy or a state differs from the frame before.
    changes: VecDeque<(f64, Arc<FrameRecord>)>,
    rounds: VecDeque<Round>,
    /// How many of the last rounds have had no frame yet.
    unplaced: usize,
    levels: Levels,
}

impl Recording {
    pub(crate) fn push(&mut self, record: Record) {
        match record {
            Record::Frame(frame) => self.push_frame(Arc::from(frame)),
            Record::Round(round) => {
                let serial = self.rounds.back().map_or(0, |last| last.serial + 1);
                let time_s = self.last_frame().map_or(0.0, |frame| frame.time_s.next_up());
                self.rounds.push_back(Round {
                    serial,
                    time_s,
                    trigger: round.trigger,
                    record: Arc::from(round),
                });
                self.unplaced += 1;
            }
        }
    }

    fn push_frame(&mut self, frame: Arc<FrameRecord>) {
        let unplaced = std::mem::take(&mut self.unplaced);
        for round in self.rounds.iter_mut().rev().take(unplaced) {
            round.time_s = frame.time_s;
        }
        if self.last_frame().is_none_or(|last| !same_regime(last, &frame)) {
            self.changes.push_back((frame.time_s, frame.clone()));
        }
        self.levels.push(&frame);
        self.frames.push_back(frame);
    }

    /// Drops what lies beyond the horizon. An opened trace is never trimmed.
    pub(crate) fn trim(&mut self) {
        let kept = self.frames.len().checked_sub(MIN_FRAMES).and_then(|at| self.frames.get(at));
        let cutoff = kept.map_or(f64::MIN, |kept| kept.time_s.min(self.times().end - HORIZON_S));
        while self.frames.len() > MAX_FRAMES
            || self.frames.front().is_some_and(|frame| frame.time_s < cutoff)
        {
            self.frames.pop_front();
        }
        trim_but_one(&mut self.changes, MAX_ROUNDS * 2, |(at_s, _)| *at_s < cutoff);
        trim_but_one(&mut self.rounds, MAX_ROUNDS, |round| round.time_s < cutoff);
        self.levels.trim(cutoff);
    }

    /// From the earliest moment that can be shown to the latest.
    pub(crate) fn times(&self) -> Range<f64> {
        let end = self.last_frame().map_or(0.0, |frame| frame.time_s);
        self.levels.start().unwrap_or(end)..end
    }

    pub(crate) fn last_frame(&self) -> Option<&Arc<FrameRecord>> {
        self.frames.back()
    }

    /// When a strategy or a state last changed.
    pub(crate) fn last_change_s(&self) -> f64 {
        self.changes.back().map_or(0.0, |(at_s, _)| *at_s)
    }

    /// The frame that was under way at `time_s`, or the nearest that is kept.
    pub(crate) fn frame_at(&self, time_s: f64) -> Option<&Arc<FrameRecord>> {
        match self.frames_until(time_s).checked_sub(1) {
            Some(index) => self.frames.get(index),
            None => self.levels.frame_near(time_s).or(self.frames.front()),
        }
    }

    /// The frame `steps` after the one at `time_s`; before it, if that is negative.
    pub(crate) fn step(&self, time_s: f64, steps: isize) -> Option<&Arc<FrameRecord>> {
        self.frames.get(self.frames_until(time_s).checked_sub(1)?.checked_add_signed(steps)?)
    }

    /// The frames up to `time_s`, from the latest backwards.
    pub(crate) fn frames_back_from(&self, time_s: f64) -> impl Iterator<Item = &FrameRecord> {
        self.frames.range(..self.frames_until(time_s)).rev().map(Arc::as_ref)
    }

    /// The frames that ran on `round`'s plan, if they are still kept.
    pub(crate) fn frames_under(&self, round: &Round) -> impl Iterator<Item = &FrameRecord> {
        let until = self.round(round.serial + 1).map_or(f64::MAX, |next| next.time_s);
        let first = self.frames.partition_point(|frame| frame.time_s < round.time_s);
        self.frames.range(first..).map(Arc::as_ref).take_while(move |frame| frame.time_s < until)
    }

    fn frames_until(&self, time_s: f64) -> usize {
        self.frames.partition_point(|frame| frame.time_s <= time_s)
    }

    /// The frames that set the strategies and states in force during `times`.
    /// Of those within `width_s` of each other, the last stands for all.
    pub(crate) fn changes(&self, times: &Range<f64>, width_s: f64) -> Vec<&FrameRecord> {
        let until = |time_s: f64| self.changes.partition_point(|(at_s, _)| *at_s <= time_s);
        let first = until(times.start).saturating_sub(1);
        let mut slots = self
            .changes
            .range(first..until(times.end).max(first))
            .map(|(at_s, frame)| ((at_s / width_s) as i64, frame))
            .peekable();
        let mut kept = Vec::new();
        while let Some((slot, frame)) = slots.next() {
            if slots.peek().is_none_or(|(next, _)| *next != slot) {
                kept.push(frame.as_ref());
            }
        }
        kept
    }

    /// `times` in columns at least `width_s` wide, each with its costliest frames.
    pub(crate) fn columns(&self, times: &Range<f64>, width_s: f64) -> Vec<Column> {
        self.levels.columns(&self.frames, times, width_s)
    }

    pub(crate) fn rounds(&self) -> &VecDeque<Round> {
        &self.rounds
    }

    pub(crate) fn round(&self, serial: u64) -> Option<&Round> {
        self.rounds.get(serial.checked_sub(self.rounds.front()?.serial)? as usize)
    }

    /// The rounds up to `time_s`, oldest first.
    pub(crate) fn rounds_until(&self, time_s: f64) -> impl DoubleEndedIterator<Item = &Round> {
        self.rounds.range(..self.rounds.partition_point(|round| round.time_s <= time_s))
    }

    /// The round whose plan was in force at `time_s`.
    pub(crate) fn round_at(&self, time_s: f64) -> Option<&Round> {
        self.rounds_until(time_s).next_back()
    }

    /// The round that gave `agent` the strategy that it had at `time_s`.
    pub(crate) fn round_that_set(&self, agent: AgentId, time_s: f64) -> Option<&Round> {
        let set_it = |round: &&Round| {
            let grant = round.record.grants.get(agent);
            grant.is_some_and(|grant| grant.previous != Some(grant.strategy))
        };
        self.rounds_until(time_s).rev().find(set_it).or_else(|| self.round_at(time_s))
    }

    /// Whether no frame from `time_s` on has been dropped.
    pub(super) fn has_frames_since(&self, time_s: f64) -> bool {
        self.frames.front().is_none_or(|first| first.time_s <= time_s || first.frame == 0)
    }

    /// The frames within `times` and the rounds that they ran on, shared, so that another thread can
    /// write them out.
    pub(super) fn share(&self, times: Range<f64>) -> Shared {
        let first = self.round_at(times.start).map_or(0, |round| round.serial);
        let rounds = self.rounds.iter().filter(|it| it.serial >= first && it.time_s < times.end);
        let frames = self.frames.iter().filter(|frame| times.contains(&frame.time_s));
        Shared { frames: frames.cloned().collect(), rounds: rounds.cloned().collect() }
    }
}

pub(super) struct Shared {
    frames: Vec<Arc<FrameRecord>>,
    rounds: VecDeque<Round>,
}

impl Shared {
    /// Everything, in a trace's order.
    pub(super) fn entries(&self) -> Vec<Entry<'_>> {
        let mut rounds = self.rounds.iter().peekable();
        let mut entries = Vec::new();
        for frame in &self.frames {
            while let Some(round) = rounds.next_if(|round| round.time_s <= frame.time_s) {
                entries.push(Entry::Round(&round.record));
            }
            entries.push(Entry::Frame(frame));
        }
        entries.extend(rounds.map(|round| Entry::Round(&round.record)));
        entries
    }
}

/// Drops expired items, except the last of them, which says what was in force afterwards.
fn trim_but_one<T>(items: &mut VecDeque<T>, limit: usize, expired: impl Fn(&T) -> bool) {
    while items.len() > limit || items.get(1).is_some_and(&expired) {
        items.pop_front();
    }
}

fn same_regime(a: &FrameRecord, b: &FrameRecord) -> bool {
    let states = |frame: &FrameRecord| {
        let outlook = &frame.outlook;
        (outlook.thermal, outlook.battery, outlook.phase, outlook.emergency, frame.still)
    };
    fn agents(frame: &FrameRecord) -> impl Iterator<Item = impl PartialEq> {
        frame.agents.iter().map(|(id, part)| (id, part.strategy, part.stalled, part.pinned))
    }
    states(a) == states(b) && a.forced == b.forced && agents(a).eq(agents(b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control_room::Measure;

    fn frame(number: u64, fps: f64, cpu_ms: f32) -> Record {
        let mut frame = FrameRecord::default();
        (frame.frame, frame.time_s) = (number, number as f64 / fps);
        (frame.cpu_ms, frame.missed) = (cpu_ms, cpu_ms > 16.0);
        Record::Frame(Box::new(frame))
    }

    fn live(frames: u64, fps: f64, cpu_ms: impl Fn(u64) -> f32) -> Recording {
        let mut recording = Recording::default();
        for number in 0..frames {
            recording.push(frame(number, fps, cpu_ms(number)));
            recording.trim();
        }
        recording
    }

    #[test]
    fn no_zoom_hides_a_spike_even_after_its_neighbours_are_gone() {
        let recording = live(60_000, 120.0, |number| if number == 777 { 90.0 } else { 2.0 });
        assert!(recording.frames[0].frame > 777);
        for width_s in [0.001, 0.05, 0.3, 2.0, 40.0, 1e5] {
            let columns = recording.columns(&(6.0..7.0), width_s);
            let worst: Vec<_> = columns.iter().map(|it| it.worst(Measure::Cpu).frame).collect();
            assert!(worst.contains(&777), "{width_s}");
            assert_eq!(columns.iter().map(|it| it.missed).sum::<u32>(), 1, "{width_s}");
        }
    }

    #[test]
    fn a_long_day_keeps_ten_minutes_and_no_more_than_eleven() {
        let recording = live(30_000, 10.0, |_| 1.0);
        let times = recording.times();
        assert!((600.0..=HORIZON_S + 1.0).contains(&(times.end - times.start)), "{times:?}");
        assert!(recording.frames.len() <= 6_602);
        assert!(recording.columns(&(0.0..times.end), 0.07).len() <= 5_300);
    }

    #[test]
    fn a_round_is_placed_at_the_first_frame_on_its_plan() {
        let mut recording = live(10, 10.0, |_| 1.0);
        recording.push(Record::Round(Box::default()));
        assert!(recording.round_at(0.9).is_none());
        (10..13).for_each(|number| recording.push(frame(number, 10.0, 1.0)));
        let round = recording.round_at(1.0).unwrap();
        let under: Vec<_> = recording.frames_under(round).map(|frame| frame.frame).collect();
        assert_eq!(under, [10, 11, 12]);
        assert!(matches!(recording.share(0.0..9.0).entries()[10], Entry::Round(_)));
        let part = recording.share(1.05..1.15);
        assert!(
            matches!(part.entries()[..], [Entry::Round(_), Entry::Frame(only)] if only.frame == 11)
        );
    }
}
