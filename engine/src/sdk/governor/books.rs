//! Frames wait here for their GPU times, and leave as records and telemetry.

use std::collections::VecDeque;

use super::link::Link;
use super::seat::Seat;
use crate::control::{DccInput, FrameRecord, Record, RoundRecord};
use crate::core::GpuReport;
use crate::telemetry::{FrameCost, LaneCost, Outcome, TelemetryEvent};

/// Records that nobody drains are dropped past this many.
const MOST_FINISHED: usize = 256;
/// Stands for no unowned time, since a time of zero would count as not measured.
const NEXT_TO_NOTHING: f32 = 1e-4;

/// What becomes of a frame's measurements.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::sdk) enum FrameKind {
    #[default]
    Budgeted,
    /// At top quality. It is recorded, and the DCC does not hear of it.
    Still,
    /// Before the boot round, each agent at this level. Only the DCC hears of it.
    Trial(usize),
}

#[derive(Default)]
pub(super) struct Draft {
    pub kind: FrameKind,
    pub record: Box<FrameRecord>,
    /// One an agent.
    pub outcomes: Vec<Outcome>,
    /// The frame thread's time for the whole frame, and what agents spent on other threads.
    pub cpu_ms: f32,
    /// On a software adapter, the time until the frame was drawn too.
    pub wall_ms: Option<f32>,
    /// The round whose plan this is the first frame of.
    pub rounds: Vec<RoundRecord>,
}

#[derive(Default)]
pub(super) struct Books {
    pub waiting: VecDeque<Draft>,
    finished: VecDeque<Record>,
    spare_drafts: Vec<Draft>,
    #[expect(clippy::vec_box, reason = "the boxes are what is being reused")]
    spare_records: Vec<Box<FrameRecord>>,
}

impl Books {
    pub fn blank(&mut self) -> Draft {
        let mut draft = self.spare_drafts.pop().unwrap_or_default();
        let mut agents = std::mem::take(&mut draft.record.agents);
        agents.clear();
        *draft.record = FrameRecord { agents, ..FrameRecord::default() };
        draft.outcomes.clear();
        draft.wall_ms = None;
        draft
    }

    pub fn enter(&mut self, report: GpuReport) {
        let Some(draft) = self.waiting.iter_mut().rfind(|it| it.record.frame == report.frame)
        else {
            return;
        };
        match draft.record.agents.get_mut(report.agent_id) {
            Some(part) => (part.gpu_ms, part.draw_calls) = (report.gpu_ms, report.draw_calls),
            None => draft.record.unowned_gpu_ms += report.gpu_ms.unwrap_or(0.0),
        }
    }

    /// Completes the frames before `first_unmeasured`.
    pub fn close(&mut self, first_unmeasured: Option<u64>, seats: &mut [Seat], link: &mut Link) {
        while let Some(mut draft) = self
            .waiting
            .pop_front_if(|it| first_unmeasured.is_none_or(|first| it.record.frame < first))
        {
            draft.add_up();
            if draft.kind != FrameKind::Still {
                draft.report(seats, link);
            }
            self.finished
                .extend(draft.rounds.drain(..).map(|round| Record::Round(Box::new(round))));
            if !matches!(draft.kind, FrameKind::Trial(_)) {
                let blank = self.spare_records.pop().unwrap_or_default();
                self.finished.push_back(Record::Frame(std::mem::replace(&mut draft.record, blank)));
            }
            self.spare_drafts.push(draft);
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

impl Draft {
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
        record.still = self.kind == FrameKind::Still;
        record.missed = !record.still && record.busy_ms() > record.outlook.target_ms();
    }

    fn report(&mut self, seats: &mut [Seat], link: &mut Link) {
        let (frame, mut is_steady) = (self.record.frame, true);
        for (seat, outcome) in seats.iter_mut().zip(self.outcomes.iter().copied()) {
            let Some(part) = self.record.agents.get_mut(seat.id) else { continue };
            seat.judge(part).into_iter().for_each(|status| link.send(DccInput::Status(status)));
            let (agent_id, strategy_id, gpu_ms, draw_calls) =
                (seat.id, part.strategy, part.gpu_ms, part.draw_calls);
            let cost = LaneCost {
                vram_bytes: part.vram_bytes,
                outcome,
                ..LaneCost::new(agent_id, strategy_id, part.estimate, part.cpu_ms)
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
        let [cpu_ms, gpu_ms] = [self.record.unowned_cpu_ms, self.record.unowned_gpu_ms]
            .map(|ms| if is_steady { ms.max(NEXT_TO_NOTHING) } else { f32::NAN });
        link.send(DccInput::Telemetry(TelemetryEvent::Frame(FrameCost::new(
            frame, cpu_ms, gpu_ms,
        ))));
    }
}
