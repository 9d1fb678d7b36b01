//! A frame's times, and the middle of several.

use khora_engine::control::FrameRecord;

/// In milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Times {
    pub cpu_ms: f32,
    pub gpu_ms: f32,
    /// The greater of those, or on a software adapter their sum.
    pub frame_ms: f32,
}

impl Times {
    pub fn of(frame: &FrameRecord) -> Self {
        Self {
            cpu_ms: frame.cpu_ms,
            gpu_ms: frame.gpu_ms.unwrap_or(0.0),
            frame_ms: frame.busy_ms(),
        }
    }

    /// The median of each.
    pub fn usual(all: impl Iterator<Item = Self> + Clone) -> Self {
        let of = |time: fn(Self) -> f32| median(all.clone().map(time));
        Self {
            cpu_ms: of(|it| it.cpu_ms),
            gpu_ms: of(|it| it.gpu_ms),
            frame_ms: of(|it| it.frame_ms),
        }
    }

    pub fn minus(self, other: Self) -> Self {
        Self {
            cpu_ms: self.cpu_ms - other.cpu_ms,
            gpu_ms: self.gpu_ms - other.gpu_ms,
            frame_ms: self.frame_ms - other.frame_ms,
        }
    }

    pub fn times(self, factor: f32) -> Self {
        let Self { cpu_ms, gpu_ms, frame_ms } = self;
        Self { cpu_ms: cpu_ms * factor, gpu_ms: gpu_ms * factor, frame_ms: frame_ms * factor }
    }

    /// All the work, though the two may overlap.
    pub fn work_ms(self) -> f32 {
        self.cpu_ms + self.gpu_ms
    }
}

/// Of two in the middle it is the lower, since what disturbs a frame only lengthens it. Of none, 0.
pub(super) fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_unstable_by(f32::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// The standard deviation of one value, from the gaps between successive ones, which a few wild
/// values and a slow drift leave alone.
pub(super) fn deviation<'a>(series: impl IntoIterator<Item = &'a [f32]>) -> f32 {
    /// The median gap between two draws of a normal distribution, in deviations.
    const USUAL_GAP: f32 = 0.954;
    let pairs = series.into_iter().flat_map(|values| values.windows(2));
    median(pairs.map(|pair| (pair[1] - pair[0]).abs())) / USUAL_GAP
}

/// The standard deviation of the median of `count` values.
pub(super) fn deviation_of_median(of_one: f32, count: usize) -> f32 {
    1.25 * of_one / (count.max(1) as f32).sqrt()
}
