//! Zoom levels. A column stands for its costliest real frame, never for an average, so no zoom
//! hides a spike and every figure shown was really measured.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use khora_engine::control::{AgentFrame, FrameRecord};

use crate::trace::figures::megabytes;

/// The finest level's columns are 2^-4 seconds wide, and each level doubles that.
const FINEST: i32 = -4;
const LEVELS: usize = 12;

/// Something that frames are compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    /// CPU and GPU time together, which is what a software adapter budgets.
    Combined,
    Cpu,
    Gpu,
    Vram,
}

impl Measure {
    const ALL: [Self; 4] = [Self::Combined, Self::Cpu, Self::Gpu, Self::Vram];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Combined => "CPU + GPU",
            Self::Cpu => "CPU",
            Self::Gpu => "GPU",
            Self::Vram => "VRAM",
        }
    }

    pub(crate) fn unit(self) -> &'static str {
        if self == Self::Vram { "MB" } else { "ms" }
    }

    pub(crate) fn total(self, frame: &FrameRecord) -> f32 {
        self.pick(frame.cpu_ms, frame.gpu_ms, frame.vram_bytes)
    }

    pub(crate) fn of_agent(self, part: &AgentFrame) -> f32 {
        self.pick(part.cpu_ms, part.gpu_ms, part.vram_bytes)
    }

    /// The part of that which the agent cannot trade.
    pub(crate) fn essential(self, part: &AgentFrame) -> f32 {
        self.pick(part.essential_ms, Some(0.0), 0)
    }

    pub(crate) fn unowned(self, frame: &FrameRecord) -> f32 {
        self.pick(frame.unowned_cpu_ms, Some(frame.unowned_gpu_ms), 0)
    }

    /// What the agents may use between them.
    pub(crate) fn budget(self, frame: &FrameRecord) -> Option<f32> {
        match self {
            Self::Combined | Self::Cpu => Some(frame.outlook.budget_ms),
            Self::Gpu => Some(frame.outlook.gpu_budget_ms),
            Self::Vram => frame.outlook.vram_cap_bytes.map(megabytes),
        }
    }

    /// The total past which the frame is missed.
    pub(crate) fn deadline(self, frame: &FrameRecord) -> Option<f32> {
        (self != Self::Vram).then(|| frame.outlook.target_ms())
    }

    fn pick(self, cpu_ms: f32, gpu_ms: Option<f32>, vram_bytes: u64) -> f32 {
        match self {
            Self::Combined => cpu_ms + gpu_ms.unwrap_or(0.0),
            Self::Cpu => cpu_ms,
            Self::Gpu => gpu_ms.unwrap_or(0.0),
            Self::Vram => megabytes(vram_bytes),
        }
    }
}

/// The frames that began within one slot of time.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub start_s: f64,
    /// The end of its slot.
    pub end_s: f64,
    pub frames: u32,
    pub missed: u32,
    worst: [Arc<FrameRecord>; Measure::ALL.len()],
}

impl Column {
    pub(crate) fn worst(&self, measure: Measure) -> &Arc<FrameRecord> {
        &self.worst[measure as usize]
    }
}

fn add_frame(columns: &mut VecDeque<Column>, width_s: f64, frame: &Arc<FrameRecord>) {
    let missed = u32::from(frame.missed);
    let Some(column) = columns.back_mut().filter(|column| frame.time_s < column.end_s) else {
        let start_s = (frame.time_s / width_s).floor() * width_s;
        let worst = std::array::from_fn(|_| frame.clone());
        return columns.push_back(Column {
            start_s,
            end_s: start_s + width_s,
            frames: 1,
            missed,
            worst,
        });
    };
    column.frames += 1;
    column.missed += missed;
    for (worst, measure) in column.worst.iter_mut().zip(Measure::ALL) {
        if measure.total(frame) > measure.total(worst) {
            *worst = frame.clone();
        }
    }
}

/// The width of the columns that are given for a wish of `width_s`: the next power of two.
pub(crate) fn column_width(width_s: f64) -> f64 {
    width_s.log2().ceil().exp2()
}

#[derive(Debug, Default)]
pub(super) struct Levels([VecDeque<Column>; LEVELS]);

impl Levels {
    pub(super) fn push(&mut self, frame: &Arc<FrameRecord>) {
        for (level, exponent) in self.0.iter_mut().zip(FINEST..) {
            add_frame(level, 2_f64.powi(exponent), frame);
        }
    }

    pub(super) fn trim(&mut self, cutoff_s: f64) {
        for level in &mut self.0 {
            while level.front().is_some_and(|column| column.end_s <= cutoff_s) {
                level.pop_front();
            }
        }
    }

    pub(super) fn start(&self) -> Option<f64> {
        self.0[0].front().map(|column| column.start_s)
    }

    pub(super) fn frame_near(&self, time_s: f64) -> Option<&Arc<FrameRecord>> {
        let index = self.0[0].partition_point(|column| column.start_s <= time_s);
        self.0[0].get(index.saturating_sub(1)).map(|column| column.worst(Measure::Combined))
    }

    /// The columns that touch `times`, and the one before them, whose frame may reach into it.
    pub(super) fn columns(
        &self,
        frames: &VecDeque<Arc<FrameRecord>>,
        times: &Range<f64>,
        width_s: f64,
    ) -> Vec<Column> {
        let width_s = column_width(width_s);
        let level = width_s.log2() as i32 - FINEST;
        let first_kept = frames.front().map_or(0.0, |frame| frame.time_s);
        let all_kept =
            first_kept <= times.start || self.0[0].get(1).is_none_or(|it| first_kept < it.start_s);
        if level < 0 && all_kept {
            let first = frames.partition_point(|frame| frame.time_s <= times.start);
            let shown = frames.range(first.saturating_sub(1)..);
            let mut columns = VecDeque::new();
            for frame in shown.take_while(|frame| frame.time_s < times.end) {
                add_frame(&mut columns, width_s, frame);
            }
            return columns.into();
        }
        let level = &self.0[(level.max(0) as usize).min(LEVELS - 1)];
        let first = level.partition_point(|column| column.start_s <= times.start);
        let shown = level.range(first.saturating_sub(1)..);
        shown.take_while(|column| column.start_s < times.end).cloned().collect()
    }
}
