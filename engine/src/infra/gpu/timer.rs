//! Timestamps around passes, read back without waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use super::Gpu;
use crate::core::{AgentId, GpuReport, StrategyId};

const MAX_PASSES: usize = 32;
const RESULT_BYTES: u64 = 2 * MAX_PASSES as u64 * size_of::<u64>() as u64;
/// Past this many unread spans the GPU is far behind, and new work goes unmeasured.
const MAX_SPANS: usize = 64;

const PENDING: u8 = 0;
const MAPPED: u8 = 1;
const FAILED: u8 = 2;

/// The time of one named part of a lane's work on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// What the lane called it.
    pub name: &'static str,
    /// In milliseconds.
    pub gpu_ms: f32,
}

struct Queries {
    set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    state: Arc<AtomicU8>,
}

impl Queries {
    fn new(device: &wgpu::Device) -> Self {
        use wgpu::BufferUsages as Usage;
        let label = Some("timestamps");
        let buffer = |usage| {
            let (size, mapped_at_creation) = (RESULT_BYTES, false);
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation })
        };
        let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MAX_PASSES as u32);
        Self {
            set: device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count }),
            resolved: buffer(Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: buffer(Usage::MAP_READ | Usage::COPY_DST),
            state: Arc::default(),
        }
    }

    fn request(&self, gpu: &Gpu, passes: usize) {
        let mut encoder = gpu.encoder("timestamps");
        encoder.resolve_query_set(&self.set, 0..2 * passes as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, RESULT_BYTES);
        gpu.submit(encoder);
        self.state.store(PENDING, Ordering::Release);
        let state = Arc::clone(&self.state);
        self.readable.map_async(wgpu::MapMode::Read, .., move |result| {
            state.store(if result.is_ok() { MAPPED } else { FAILED }, Ordering::Release);
        });
    }

    fn take(&self) -> Option<[[u64; 2]; MAX_PASSES]> {
        if self.state.load(Ordering::Acquire) != MAPPED {
            return None;
        }
        let bytes = self.readable.get_mapped_range(..).ok();
        let ticks = bytes.and_then(|bytes| bytemuck::try_pod_read_unaligned(&bytes).ok());
        self.readable.unmap();
        ticks
    }
}

/// One agent's passes in one frame.
struct Span {
    report: GpuReport,
    names: smallvec::SmallVec<[&'static str; MAX_PASSES]>,
    queries: Option<Queries>,
}

/// Measures each agent's passes. It is a resource: a span is open while an agent that draws runs, and
/// its lane asks for the timestamps of each pass that it records and submits.
#[derive(Default)]
pub struct GpuTimer {
    open: Option<Span>,
    waiting: std::collections::VecDeque<Span>,
    spare: Vec<Queries>,
    passes: Vec<PassTime>,
}

impl GpuTimer {
    /// Starts charging passes to `agent_id`.
    pub fn begin(&mut self, gpu: &Gpu, frame: u64, agent_id: AgentId, strategy_id: StrategyId) {
        self.abandon();
        let able = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let queries = match able && self.waiting.len() < MAX_SPANS {
            true => Some(self.spare.pop().unwrap_or_else(|| Queries::new(gpu.device()))),
            false => None,
        };
        let report = GpuReport::new(frame, agent_id, strategy_id, None);
        self.open = Some(Span { report, names: Default::default(), queries });
    }

    /// The `timestamp_writes` of a render pass. Neighbours of one name are timed as one.
    pub fn render_pass(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end) = self.stamps(name)?;
        let end_of_pass_write_index = Some(end);
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    /// The `timestamp_writes` of a compute pass.
    pub fn compute_pass(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end) = self.stamps(name)?;
        let end_of_pass_write_index = Some(end);
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    pub(crate) fn begin_compute<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        name: &'static str,
    ) -> wgpu::ComputePass<'a> {
        let timestamp_writes = self.compute_pass(name);
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        })
    }

    /// Adds to the open span's draw calls.
    pub fn count_draws(&mut self, draws: u32) {
        if let Some(span) = &mut self.open {
            span.report.draw_calls += draws;
        }
    }

    /// Closes the span once its passes are submitted, and says whether it had any. One that had
    /// none gives no report.
    pub fn end(&mut self, gpu: &Gpu) -> bool {
        let Some(span) = self.open.take() else { return false };
        if span.names.is_empty() {
            self.spare.extend(span.queries);
            return false;
        }
        if let Some(queries) = &span.queries {
            queries.request(gpu, span.names.len());
        }
        if self.waiting.len() <= MAX_SPANS {
            self.waiting.push_back(span);
        }
        true
    }

    /// Closes the span of a lane that failed, whose passes may never have been submitted.
    pub fn abandon(&mut self) {
        self.spare.extend(self.open.take().and_then(|span| span.queries));
    }

    /// The first frame whose report is still to come.
    pub(crate) fn oldest_waiting(&self) -> Option<u64> {
        self.waiting.front().map(|span| span.report.frame)
    }

    /// Hands over, oldest first, each report whose work has finished, with its passes' times.
    pub fn drain(&mut self, gpu: &Gpu, mut deliver: impl FnMut(GpuReport, &[PassTime])) {
        if self.waiting.is_empty() || gpu.poll().is_err() {
            self.waiting.clear();
            return;
        }
        let ms_a_tick = f64::from(gpu.queue().get_timestamp_period()) * 1e-6;
        let between = |begin: u64, end: u64| (end.saturating_sub(begin) as f64 * ms_a_tick) as f32;
        let finished = |span: &mut Span| {
            span.queries.as_ref().is_none_or(|held| held.state.load(Ordering::Acquire) != PENDING)
        };
        while let Some(mut span) = self.waiting.pop_front_if(finished) {
            self.passes.clear();
            let ticks = span.queries.as_ref().and_then(Queries::take).unwrap_or_default();
            let ticks = &ticks[..span.names.len()];
            // Some drivers write zeros where they cannot measure.
            if let (Some(&[mut mark, _]), Some(&[_, last])) = (ticks.first(), ticks.last())
                && mark != 0
                && last > mark
            {
                span.report.gpu_ms = Some(between(mark, last));
                // Passes overlap on a GPU, so each is charged from the end of the one before.
                for (&name, &[_, end]) in span.names.iter().zip(ticks) {
                    self.passes.push(PassTime { name, gpu_ms: between(mark, end) });
                    mark = mark.max(end);
                }
            }
            self.spare.extend(span.queries);
            deliver(span.report, &self.passes);
        }
    }

    fn stamps(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, Option<u32>, u32)> {
        let span = self.open.as_mut()?;
        let starts = span.names.last() != Some(&name) && span.names.len() < MAX_PASSES;
        if starts {
            span.names.push(name);
        }
        let first = 2 * (span.names.len() as u32 - 1);
        Some((&span.queries.as_ref()?.set, starts.then_some(first), first + 1))
    }
}
