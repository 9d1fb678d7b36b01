//! Frames wait here for their GPU times, and leave as records and telemetry.

use std::collections::VecDeque;

use super::link::DccLink;
use super::runner::AgentRunner;
use crate::control::{DccInput, ForcedWork, FrameRecord, PassRecord, Record, RoundRecord};
use crate::core::{AgentId, Cut, FrameKind, GpuReport, PassName};
use crate::infra::gpu::PassTime;
use crate::telemetry::{FrameCost, LaneCost, Outcome, TelemetryEvent};

/// Records that nobody drains are dropped past this many.
const MOST_FINISHED: usize = 256;
/// Room for so many, so that a pass which seldom runs allocates nothing.
const USUAL_PASSES: usize = 16;
/// Stands for no unowned time, since a time of zero would count as not measured.
const NEXT_TO_NOTHING: f32 = 1e-4;

#[derive(Default)]
pub(super) struct OpenFrame {
    pub kind: FrameKind,
    pub record: Box<FrameRecord>,
    /// One an agent.
    pub outcomes: Vec<(Outcome, Cut)>,
    pub forced_work: ForcedWork,
    /// The frame thread's time for the whole frame, and what agents spent on other threads.
    pub cpu_ms: f32,
    /// On a software adapter, the time until the frame was drawn too.
    pub wall_ms: Option<f32>,
    /// The round whose plan this is the first frame of.
    pub rounds: Vec<RoundRecord>,
}

#[derive(Default)]
pub(super) struct Accounts {
    pub waiting: VecDeque<OpenFrame>,
    finished: VecDeque<Record>,
    /// The parts of each agent's latest work on the GPU, and the frame that they are of.
    passes: Vec<(AgentId, u64, PassTime)>,
    spare_frames: Vec<OpenFrame>,
    #[expect(clippy::vec_box, reason = "the boxes are what is being reused")]
    spare_records: Vec<Box<FrameRecord>>,
}

impl Accounts {
    pub fn blank(&mut self) -> OpenFrame {
        let mut frame = self.spare_frames.pop().unwrap_or_default();
        let mut agents = std::mem::take(&mut frame.record.agents);
        let mut passes = std::mem::take(&mut frame.record.passes);
        agents.clear();
        passes.clear();
        passes.reserve(USUAL_PASSES);
        *frame.record = FrameRecord { agents, passes, ..FrameRecord::default() };
        frame.outcomes.clear();
        frame.wall_ms = None;
        frame
    }

    /// Adds a report to its frame. An agent has one for each view that it drew.
    pub fn enter(&mut self, report: GpuReport, passes: &[PassTime]) {
        let agent = report.agent_id;
        let frame = self.waiting.iter_mut().rfind(|it| it.record.frame == report.frame);
        let [_, speed] = frame.as_ref().map_or([1.0; 2], |it| it.record.forced.speeds());
        self.passes.retain(|(owner, frame, _)| *owner != agent || *frame == report.frame);
        for pass in passes.iter().map(|pass| PassTime { gpu_ms: pass.gpu_ms / speed, ..*pass }) {
            match self
                .passes
                .iter_mut()
                .find(|(owner, _, it)| (*owner, it.name) == (agent, pass.name))
            {
                Some((.., held)) => held.gpu_ms += pass.gpu_ms,
                None => self.passes.push((agent, report.frame, pass)),
            }
        }
        let Some(frame) = frame else { return };
        for PassTime { name, gpu_ms } in passes {
            let (name, all) = (PassName::new(name), &mut frame.record.passes);
            match all.iter_mut().find(|it| (it.agent, it.name) == (agent, name)) {
                Some(held) => held.gpu_ms += gpu_ms,
                None => all.push(PassRecord { agent, name, gpu_ms: *gpu_ms }),
            }
        }
        match frame.record.agents.get_mut(agent) {
            Some(part) => {
                part.gpu_ms = part.gpu_ms.zip(report.gpu_ms).map(|(before, more)| before + more);
                part.draw_calls += report.draw_calls;
            }
            None => frame.record.unowned_gpu_ms += report.gpu_ms.unwrap_or(0.0),
        }
    }

    pub fn passes(&self, agent: AgentId) -> impl Iterator<Item = PassTime> {
        self.passes.iter().filter(move |(owner, ..)| *owner == agent).map(|(.., pass)| *pass)
    }

    /// Completes the frames before `first_unmeasured`. The DCC hears only of those that had the
    /// `forced_work` of the present.
    pub fn close(
        &mut self,
        first_unmeasured: Option<u64>,
        forced_work: &ForcedWork,
        runners: &mut [AgentRunner],
        link: &mut DccLink,
    ) {
        while let Some(mut frame) = self
            .waiting
            .pop_front_if(|it| first_unmeasured.is_none_or(|first| it.record.frame < first))
        {
            frame.add_up();
            if frame.kind != FrameKind::Still && frame.forced_work == *forced_work {
                frame.report(runners, link);
            }
            frame.conclude();
            self.finished
                .extend(frame.rounds.drain(..).map(|round| Record::Round(Box::new(round))));
            if !matches!(frame.kind, FrameKind::Trial(_)) {
                let blank = self.spare_records.pop().unwrap_or_default();
                self.finished.push_back(Record::Frame(std::mem::replace(&mut frame.record, blank)));
            }
            self.spare_frames.push(frame);
            self.drain_to(MOST_FINISHED, |_| ());
        }
    }

    /// Hands over the oldest records until `kept` are left.
    pub fn drain_to(&mut self, kept: usize, mut visit: impl FnMut(&Record)) {
        while self.finished.len() > kept
            && let Some(record) = self.finished.pop_front()
        {
            visit(&record);
            if let Record::Frame(frame) = record {
                self.spare_records.push(frame);
            }
        }
    }
}

impl OpenFrame {
    fn add_up(&mut self) {
        let record = &mut *self.record;
        let owned_cpu: f32 = record.agents.values().map(|part| part.cpu_ms).sum();
        let owned_gpu: Option<f32> = record.agents.values().map(|part| part.gpu_ms).sum();
        record.unowned_cpu_ms = (self.cpu_ms - owned_cpu).max(0.0);
        record.cpu_ms = owned_cpu + record.unowned_cpu_ms;
        if let Some(wall_ms) = self.wall_ms {
            record.unowned_gpu_ms =
                record.unowned_gpu_ms.max(wall_ms - record.cpu_ms - owned_gpu.unwrap_or(0.0));
        }
        record.gpu_ms =
            owned_gpu.or(self.wall_ms.map(|_| 0.0)).map(|owned| owned + record.unowned_gpu_ms);
        record.vram_bytes = record.agents.values().map(|part| part.vram_bytes).sum();
    }

    /// Under a preview the record's times become that device's, as the rounds' are.
    fn conclude(&mut self) {
        let record = &mut *self.record;
        record.slow_down(record.forced.speeds());
        record.still = self.kind == FrameKind::Still;
        record.missed = !record.still && record.busy_ms() > record.outlook.target_ms();
    }

    fn report(&mut self, runners: &mut [AgentRunner], link: &mut DccLink) {
        let (frame, mut is_steady) = (self.record.frame, true);
        for (runner, (outcome, cut)) in runners.iter_mut().zip(self.outcomes.iter().copied()) {
            let Some(part) = self.record.agents.get_mut(runner.id) else { continue };
            if let Some(status) = runner.score_health(part) {
                link.send(DccInput::Status(status));
            }
            let (agent_id, strategy_id, gpu_ms, draw_calls) =
                (runner.id, part.strategy, part.gpu_ms, part.draw_calls);
            let cost = LaneCost {
                vram_bytes: part.vram_bytes,
                outcome,
                cut,
                ..LaneCost::new(
                    agent_id,
                    strategy_id,
                    part.estimate,
                    part.cpu_ms - part.essential_ms,
                )
            };
            link.send(DccInput::Telemetry(TelemetryEvent::Lane(cost)));
            if draw_calls > 0 {
                link.send(DccInput::Telemetry(TelemetryEvent::Gpu(GpuReport {
                    frame,
                    agent_id,
                    strategy_id,
                    gpu_ms,
                    draw_calls,
                })));
            }
            is_steady &= outcome == Outcome::Typical
                || !matches!(self.kind, FrameKind::Trial(_))
                || draw_calls == 0;
        }
        // A trial's first frame at each level includes compiling and allocating.
        let outside_ms = self.record.unowned_cpu_ms + self.record.essential_ms();
        let [cpu_ms, gpu_ms] = [outside_ms, self.record.unowned_gpu_ms]
            .map(|ms| if is_steady { ms.max(NEXT_TO_NOTHING) } else { f32::NAN });
        link.send(DccInput::Telemetry(TelemetryEvent::Frame(FrameCost::new(
            frame, cpu_ms, gpu_ms,
        ))));
    }
}
