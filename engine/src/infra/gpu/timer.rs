//! The GPU's time for each agent, read back without waiting: by timestamps around its passes, or
//! where there are none, from when its work was submitted to when it ended.

use std::time::Instant;

use super::completion::{Completion, Watcher};
use super::queries::{MAX_PASSES, Queries};
use super::{Gpu, GpuError};
use crate::core::{AgentId, GpuReport, StrategyId};

/// Past this many unread spans the GPU is far behind, and new work goes unmeasured.
const MAX_SPANS: usize = 64;

/// The time of one named part of a lane's work on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// What the lane called it.
    pub name: &'static str,
    /// In milliseconds.
    pub gpu_ms: f32,
}

/// One agent's passes in one frame.
struct Span {
    report: GpuReport,
    names: smallvec::SmallVec<[&'static str; MAX_PASSES]>,
    queries: Option<Queries>,
    /// The end of the work before it, if the CPU's clock is used.
    earlier: Option<Completion>,
    /// Then also its first submission, and the end of its last.
    own: Option<(Instant, Completion)>,
    guest: Option<Guest>,
}

/// An agent whose work is one pass among another's.
#[derive(Clone, Copy)]
struct Guest {
    pass: &'static str,
    agent_id: AgentId,
    strategy_id: StrategyId,
}

impl Span {
    fn is_finished(&self) -> bool {
        self.queries.as_ref().is_none_or(Queries::has_answered)
            && self.own.as_ref().is_none_or(|(_, end)| end.moment().is_some())
    }

    fn ms_to_completion(&self) -> Option<f32> {
        let (submitted, end) = self.own.as_ref()?;
        let start = self.earlier.as_ref()?.moment().map_or(*submitted, |it| it.max(*submitted));
        Some(end.moment()?.saturating_duration_since(start).as_secs_f32() * 1000.0)
    }
}

/// Measures each agent's passes. It is a resource: a span is open while an agent that draws runs, and
/// its lane asks for the timestamps of each pass that it records and submits.
#[derive(Default)]
pub struct GpuTimer {
    open: Option<Span>,
    waiting: std::collections::VecDeque<Span>,
    spare: Vec<Queries>,
    passes: Vec<PassTime>,
    has_read_zeros: bool,
    watcher: Option<Watcher>,
}

impl GpuTimer {
    /// Starts charging passes to `agent_id`.
    pub fn begin(&mut self, gpu: &Gpu, frame: u64, agent_id: AgentId, strategy_id: StrategyId) {
        let able = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let queries = (able && self.waiting.len() < MAX_SPANS)
            .then(|| self.spare.pop().unwrap_or_else(|| Queries::new(gpu.device())));
        let report = GpuReport::new(frame, agent_id, strategy_id, None);
        self.open_span(gpu, report, queries, !able || self.has_read_zeros);
    }

    /// [`Self::begin`], for work that is timed only by its completion.
    pub(crate) fn begin_by_completion(&mut self, gpu: &Gpu, frame: u64, agent_id: AgentId) {
        self.open_span(
            gpu,
            GpuReport::new(frame, agent_id, StrategyId::default(), None),
            None,
            true,
        );
    }

    fn open_span(
        &mut self,
        gpu: &Gpu,
        report: GpuReport,
        queries: Option<Queries>,
        is_watched: bool,
    ) {
        self.abandon();
        Gpu::take_first_submission();
        let mut earlier = None;
        if is_watched {
            earlier = Some(self.watcher.get_or_insert_with(|| Watcher::start(gpu)).watch(gpu));
        }
        self.open = Some(Span {
            report,
            names: Default::default(),
            queries,
            earlier,
            own: None,
            guest: None,
        });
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

    /// Charges one pass of the open span to another agent. That takes timestamps: without them it
    /// stays with the span's own.
    pub(crate) fn charge(
        &mut self,
        pass: &'static str,
        agent_id: AgentId,
        strategy_id: StrategyId,
    ) {
        if let Some(span) = &mut self.open {
            span.guest = Some(Guest { pass, agent_id, strategy_id });
        }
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
        let Some(mut span) = self.open.take() else { return false };
        if span.names.is_empty() {
            self.spare.extend(span.queries);
            return false;
        }
        if let Some(watcher) = self.watcher.as_ref().filter(|_| span.earlier.is_some()) {
            // A lane that goes to the queue itself is taken to have done so last.
            let submitted = Gpu::take_first_submission().unwrap_or_else(Instant::now);
            span.own = Some((submitted, watcher.watch(gpu)));
        }
        if let Some(queries) = &mut span.queries {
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

    /// Waits until every span that has been closed can be reported.
    pub(crate) fn wait(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        gpu.wait()?;
        // The watcher may have heard of the end, and be about to note it.
        while self.watcher.is_some() && !self.waiting.iter().all(Span::is_finished) {
            self.catch_up(gpu);
            gpu.wait()?;
        }
        if self.catch_up(gpu) { gpu.wait() } else { Ok(()) }
    }

    /// Says whether it has submitted anything.
    fn catch_up(&mut self, gpu: &Gpu) -> bool {
        let mut has_submitted = false;
        for queries in self.waiting.iter_mut().filter_map(|span| span.queries.as_mut()) {
            has_submitted |= queries.catch_up(gpu);
        }
        has_submitted
    }

    /// Hands over, oldest first, each report whose work has finished, with its passes' times.
    pub fn drain(&mut self, gpu: &Gpu, mut deliver: impl FnMut(GpuReport, &[PassTime])) {
        if self.waiting.is_empty() || gpu.poll().is_err() {
            self.waiting.clear();
            return;
        }
        let ms_a_tick = f64::from(gpu.queue().get_timestamp_period()) * 1e-6;
        let between = |begin: u64, end: u64| (end.saturating_sub(begin) as f64 * ms_a_tick) as f32;
        self.catch_up(gpu);
        while let Some(mut span) = self.waiting.pop_front_if(|span| span.is_finished()) {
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
            } else {
                span.report.gpu_ms = span.ms_to_completion();
                self.has_read_zeros |= span.queries.is_some() && matches!(ticks, [[0, _], ..]);
            }
            self.spare.extend(span.queries);
            if let Some(Guest { pass, agent_id, strategy_id }) = span.guest
                && let Some(place) = self.passes.iter().position(|it| it.name == pass)
            {
                let pass = self.passes.remove(place);
                span.report.gpu_ms = span.report.gpu_ms.map(|all| (all - pass.gpu_ms).max(0.0));
                let report =
                    GpuReport::new(span.report.frame, agent_id, strategy_id, Some(pass.gpu_ms));
                deliver(GpuReport { draw_calls: 1, ..report }, &[pass]);
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infra::gpu::{MemoryUse, TextureSpec, color_target};

    #[test]
    fn on_metal_timestamps_are_resolved_only_after_their_work() {
        let mut gpu = Gpu::headless_on(wgpu::Backends::PRIMARY).unwrap();
        std::sync::Arc::make_mut(&mut gpu.info).backend = wgpu::Backend::Metal;
        let spec =
            TextureSpec::target("", glam::UVec2::splat(512), wgpu::TextureFormat::Rgba8Unorm);
        let (target, mut timer) =
            (gpu.texture(MemoryUse::Render, spec).unwrap(), GpuTimer::default());
        timer.begin(&gpu, 0, AgentId::RENDER, StrategyId::default());
        let mut encoder = gpu.encoder("");
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color_target(&target.view, true))],
            timestamp_writes: timer.render_pass("clear"),
            ..Default::default()
        });
        gpu.submit(encoder);
        timer.end(&gpu);
        gpu.wait().unwrap();
        assert!(!timer.waiting[0].is_finished());

        timer.wait(&gpu).unwrap();
        let mut reports = Vec::new();
        timer.drain(&gpu, |report, passes| reports.push((report.gpu_ms.is_some(), passes.len())));
        assert_eq!((reports, gpu.error_count()), (vec![(true, 1)], 0));
    }
}
