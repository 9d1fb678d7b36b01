//! The recent frames, put together from their events.

use std::collections::VecDeque;

use super::{FrameCost, LaneCost, TelemetryEvent};

const FRAMES_KEPT: usize = 120;

/// All that is known of one agent in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LaneSample {
    /// Its strategy, CPU time and video memory.
    pub cost: LaneCost,
    /// Its GPU time, if that was measured.
    pub gpu_ms: Option<f32>,
    /// Its draw calls.
    pub draw_calls: u32,
}

/// All that is known of one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameSample {
    /// Its number and its unowned time.
    pub cost: FrameCost,
    /// Each agent that reported.
    pub lanes: Vec<LaneSample>,
}

/// Holds the latest frames, in bounded memory.
#[derive(Debug, Default)]
pub struct MetricStore {
    frames: VecDeque<FrameSample>,
    gathering: Vec<LaneSample>,
}

impl MetricStore {
    /// Takes in an event, and returns the frame if that completes one.
    pub fn ingest(&mut self, event: TelemetryEvent) -> Option<&FrameSample> {
        match event {
            TelemetryEvent::Lane(cost) => {
                self.gathering.retain(|lane| lane.cost.agent_id != cost.agent_id);
                self.gathering.push(LaneSample { cost, gpu_ms: None, draw_calls: 0 });
                None
            }
            TelemetryEvent::Gpu(report) => {
                let lane =
                    self.gathering.iter_mut().find(|it| it.cost.agent_id == report.agent_id)?;
                (lane.gpu_ms, lane.draw_calls) = (report.gpu_ms, report.draw_calls);
                None
            }
            TelemetryEvent::Frame(cost) => {
                let is_full = self.frames.len() == FRAMES_KEPT;
                let mut lanes = self.frames.pop_front_if(|_| is_full).unwrap_or_default().lanes;
                lanes.clear();
                lanes.append(&mut self.gathering);
                self.frames.push_back(FrameSample { cost, lanes });
                self.frames.back()
            }
        }
    }

    /// The frames that are kept, oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &FrameSample> + ExactSizeIterator {
        self.frames.iter()
    }
}
