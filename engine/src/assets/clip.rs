//! Keyframes, and the values between them.

use std::sync::Arc;

use glam::{Quat, Vec4};

/// What a track moves. Each is four numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    /// The node's morph weights from four times this on.
    Weights(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the slope into it, its own, and the slope out of it.
    Cubic,
}

/// It has at least one key, and values for all.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// In seconds. Tracks share them where they can, and one search then serves all.
    pub times: Arc<[f32]>,
    pub values: Arc<[Vec4]>,
}

/// A moment among some keys.
#[derive(Clone, Copy, Default)]
pub(crate) struct Between {
    keys: (usize, usize),
    share: f32,
    seconds: f32,
}

impl Between {
    #[inline]
    pub fn of(times: &[f32], time: f32) -> Self {
        let next = times.partition_point(|key| *key <= time);
        let keys = (next.saturating_sub(1), next.min(times.len() - 1));
        let seconds = times[keys.1] - times[keys.0];
        let share = if seconds > 0.0 { (time - times[keys.0]) / seconds } else { 0.0 };
        Self { keys, share, seconds }
    }
}

impl Track {
    #[inline]
    pub fn value(&self, Between { keys: (from, to), share, seconds }: Between) -> Vec4 {
        let is_rotation = self.property == Property::Rotation;
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if is_rotation => turn(self.values[from], self.values[to], share),
            Interpolation::Linear => self.values[from].lerp(self.values[to], share),
            Interpolation::Cubic => {
                let (before, after) = (&self.values[3 * from..], &self.values[3 * to..]);
                let (eased, rest) = (share * share * (3.0 - 2.0 * share), 1.0 - share);
                let slopes = (before[2] * rest - after[0] * share) * (share * rest * seconds);
                let value = before[1].lerp(after[1], eased) + slopes;
                if is_rotation { value.normalize_or(Vec4::W) } else { value }
            }
        }
    }

    pub fn at(&self, time: f32) -> Vec4 {
        self.value(Between::of(&self.times, time))
    }

    /// Whether it comes to the same at both moments.
    fn is_alike_at(&self, times: [f32; 2]) -> bool {
        let [a, b] = times.map(|time| self.at(time));
        let b = if self.property == Property::Rotation && a.dot(b) < 0.0 { -b } else { b };
        a.distance(b) <= 0.02 * a.length().max(1.0)
    }
}

/// From one rotation toward another, the short way round.
#[inline]
pub(crate) fn turn(from: Vec4, to: Vec4, share: f32) -> Vec4 {
    let nearness = from.dot(to);
    let to = if nearness < 0.0 { -to } else { to };
    // Within 23 degrees, a straight line is off by less than a sixtieth of a degree.
    match nearness.abs() > 0.98 {
        true => from.lerp(to, share).normalize(),
        false => Quat::from_vec4(from).slerp(Quat::from_vec4(to), share).into(),
    }
}

/// One of a model's animations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clip {
    /// The name in its file, made unique there.
    pub name: Arc<str>,
    /// In seconds.
    pub duration: f32,
    pub(crate) tracks: Vec<Track>,
    /// Whether it ends as it began.
    pub(crate) is_seamless: bool,
}

impl Clip {
    /// Rotations are made unit length.
    pub(super) fn new(name: &str, mut tracks: Vec<Track>) -> Self {
        let ends = tracks.iter().filter_map(|track| track.times.last().copied());
        let duration = ends.fold(0.0, f32::max);
        let at_once = Arc::<[f32]>::from([0.0]);
        for track in tracks.iter_mut().filter(|it| it.interpolation != Interpolation::Cubic) {
            if track.property == Property::Rotation {
                track.values = track.values.iter().map(|it| it.normalize_or(Vec4::W)).collect();
            }
            // Exporters key every bone, moving or not.
            let is_still = track.values.iter().all(|value| *value == track.values[0]);
            if is_still && !matches!(track.property, Property::Weights(_)) {
                (track.times, track.values) = (Arc::clone(&at_once), track.values[..1].into());
            }
        }
        tracks.sort_by_key(|track| track.times.len());
        let is_seamless = tracks.iter().all(|track| track.is_alike_at([0.0, duration]));
        Self { name: name.into(), duration, tracks, is_seamless }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tracks.iter().map(|it| size_of_val(&*it.values) + size_of_val(&*it.times)).sum()
    }
}
