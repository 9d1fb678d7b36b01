//! The governor's part in each frame.

use std::time::{Duration, Instant};

use super::link::{Link, Reply};
use super::seat::{Stopwatch, burn, to_ms};
use super::{FrameKind, Governor};
use crate::control::{DccInput, DccOutput};
use crate::core::{ExecutionPhase, FrameTime, LaneContext, ResourceBudget, Stage};
use crate::data::World;
use crate::infra::gpu::{Gpu, GpuTimer};
use crate::lanes::render::GpuLoad;
use crate::telemetry::Outcome;

/// The share of the unused budget that is lent; the rest covers noise.
const LENT_SHARE: f32 = 0.6;

impl Governor {
    /// Tells the DCC what is new, and applies any plan that has come.
    pub(in crate::sdk) fn begin_frame(
        &mut self,
        ctx: &LaneContext<'_>,
        time: FrameTime,
        phase: ExecutionPhase,
        kind: FrameKind,
    ) {
        let start = Stopwatch::start();
        if self.link.is_broken() {
            tracing::error!(
                "The DCC has stopped; frames go on under the last plan while it starts again"
            );
            (self.link, self.briefing.told) = (Link::default(), None);
        }
        self.collect(ctx);
        if let Ok(world) = ctx.get::<World>() {
            self.brief(phase, time.now, &world);
        }
        for seat in &mut self.seats {
            if !seat.is_initialized {
                seat.initialize(ctx);
            }
            seat.gather_offers(ctx, time.now);
        }
        self.negotiate(time.now);
        if self.is_real_time && !matches!(kind, FrameKind::Trial(_)) {
            self.link.detach(&self.visit);
        }

        let mut draft = self.books.blank();
        draft.kind = kind;
        let record = &mut *draft.record;
        (record.frame, record.time_s, record.outlook) =
            (time.frame, time.now.as_secs_f64(), self.outlook);
        record.forced.clone_from(&self.controls.forced);
        for seat in &self.seats {
            record.agents.insert(seat.id, Default::default());
            draft.outcomes.push(Outcome::Atypical);
        }
        self.new_rounds.iter_mut().for_each(|round| round.frame = time.frame);
        if matches!(kind, FrameKind::Trial(_)) {
            self.new_rounds.clear()
        } else {
            draft.rounds.append(&mut self.new_rounds)
        }
        self.lent_ms = (self.outlook.budget_ms - self.taken_ms).max(0.0) * LENT_SHARE;
        // A stepped engine's DCC works between frames, where a real one's has its own thread.
        self.open = Some((draft, if self.link.is_inline() { Stopwatch::start() } else { start }));
    }

    /// Makes the next frame begin with a boot round.
    pub(in crate::sdk) fn boot(&mut self) {
        self.link.send(DccInput::Boot);
    }

    fn negotiate(&mut self, now: Duration) {
        self.hear_replies();
        loop {
            for seat in &mut self.seats {
                seat.response(self.is_asked)
                    .into_iter()
                    .for_each(|offers| self.link.send(DccInput::Offers(offers)));
            }
            if std::mem::take(&mut self.is_asked) {
                self.link.send(DccInput::Answered);
            }
            self.link.step(now);
            if !self.link.is_inline() {
                return;
            }
            self.hear_replies();
            if !self.is_asked {
                return;
            }
        }
    }

    fn hear_replies(&mut self) {
        while let Some(reply) = self.link.receive() {
            match reply {
                Reply::Outlook(outlook) => self.outlook = outlook,
                Reply::Expected(agent, cost) => self
                    .seats
                    .iter_mut()
                    .filter(|it| it.id == agent)
                    .for_each(|it| it.expected = cost),
                Reply::Output(DccOutput::Request(_)) => {
                    (self.is_asked, self.is_negotiating) = (true, true)
                }
                Reply::Output(DccOutput::Plan(plan)) => {
                    for seat in &mut self.seats {
                        seat.budget =
                            plan.budgets.iter().find(|budget| budget.agent_id == seat.id).copied();
                    }
                    tracing::debug!("{}", plan.record.reason);
                    self.new_rounds.push(plan.record);
                    self.is_negotiating = false;
                }
            }
        }
    }

    pub(in crate::sdk) fn run_stage(&mut self, stage: Stage, ctx: &LaneContext<'_>) {
        let Some((draft, _)) = &mut self.open else { return };
        let now = Duration::from_secs_f64(draft.record.time_s);
        for (seat, outcome) in self
            .seats
            .iter_mut()
            .zip(&mut draft.outcomes)
            .filter(|(seat, _)| seat.agent.stage() == stage)
        {
            let rule = self.briefing.effective.rule(seat.id);
            let mut budget = ResourceBudget::unlimited(seat.id, Default::default());
            let wanted = match (draft.kind, seat.budget) {
                (FrameKind::Budgeted, Some(granted)) => {
                    budget = granted;
                    if seat.agent.is_deferrable() {
                        budget.slack =
                            Duration::try_from_secs_f32(self.lent_ms / 1000.0).unwrap_or_default();
                    }
                    Some(granted.strategy_id)
                }
                (kind, _) => {
                    budget.slack = Duration::MAX;
                    let level = if let FrameKind::Trial(level) = kind { level } else { usize::MAX };
                    rule.pin.or(seat
                        .offers
                        .get(level)
                        .filter(|_| !seat.agent.is_deferrable())
                        .map(|it| it.strategy_id))
                }
            };
            budget.strategy_id = seat.working(wanted);
            self.visit.try_lock().map(|mut visit| *visit = Some((seat.id, Instant::now()))).ok();
            let (part, kind) = seat.run(ctx, budget, rule, (now, self.outlook.target_ms()));
            if seat.agent.is_deferrable() {
                self.lent_ms = (self.lent_ms - part.cpu_ms).max(0.0);
            }
            *outcome = kind;
            draft.record.agents.insert(seat.id, part);
        }
        self.visit.lock().map(|mut visit| *visit = None).ok();
    }

    pub(in crate::sdk) fn end_frame(&mut self, ctx: &LaneContext<'_>) {
        let Some((mut draft, start)) = self.open.take() else { return };
        let gpu = ctx.get::<Gpu>().ok();
        burn(self.controls.forced.cpu_load_ms.unwrap_or(0.0));
        if let (Some(gpu), Some(_), Ok(mut timer)) =
            (&gpu, self.controls.forced.gpu_load_ms, ctx.get_mut::<GpuTimer>())
        {
            self.gpu_load = self.gpu_load.take().or_else(|| GpuLoad::new(gpu).ok());
            self.gpu_load
                .iter_mut()
                .for_each(|load| load.submit(gpu, &mut timer, draft.record.frame));
        }
        draft.cpu_ms = to_ms(start.worked());
        let urgent = self.seats.iter().filter(|seat| !seat.agent.is_deferrable());
        let outlook = self.outlook;
        let taken = |seat: &super::Seat| {
            let measured_ms = draft.record.agents.get(seat.id).map_or(0.0, |part| part.cpu_ms);
            measured_ms.max(seat.expected.cpu_ms)
                + if outlook.software { seat.expected.gpu_ms } else { 0.0 }
        };
        self.taken_ms = urgent.map(taken).sum();

        let waits = !self.is_real_time || matches!(draft.kind, FrameKind::Trial(_));
        if let Some(gpu) = gpu.filter(|_| waits) {
            gpu.wait().ok();
            draft.wall_ms = gpu.is_software().then(|| to_ms(start.0.elapsed()));
        }
        self.books.waiting.push_back(draft);
        if waits {
            self.collect(ctx);
        }
    }

    /// Takes in the GPU's reports, and completes the frames that have all of theirs.
    pub(in crate::sdk) fn collect(&mut self, ctx: &LaneContext<'_>) {
        let mut first_unmeasured = None;
        if let (Ok(gpu), Ok(mut timer)) = (ctx.get::<Gpu>(), ctx.get_mut::<GpuTimer>()) {
            timer.drain(&gpu, |report, passes| {
                self.books.enter(report);
                self.passes.retain(|(owner, _)| *owner != report.agent_id);
                self.passes.extend(passes.iter().map(|pass| (report.agent_id, *pass)));
                let amounts = report
                    .gpu_ms
                    .zip(self.controls.forced.gpu_load_ms)
                    .filter(|_| report.agent_id == GpuLoad::OWNER);
                if let Some((load, (measured_ms, wanted_ms))) = self.gpu_load.as_mut().zip(amounts)
                {
                    load.adjust(measured_ms, wanted_ms.min(1000.0));
                }
            });
            first_unmeasured = timer.oldest_waiting();
        }
        self.books.close(first_unmeasured, &mut self.seats, &mut self.link);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::{Record, Trigger};
    use crate::sdk::Engine;

    #[test]
    fn a_dead_dcc_starts_again_and_frames_go_on() {
        let mut engine = Engine::builder().build();
        engine.frame(None);
        let Link::Threaded { thread, .. } = &mut engine.governor_mut().link else {
            panic!("the DCC has no thread")
        };
        *thread = std::thread::spawn(|| ());
        while !engine.governor().link.is_broken() {
            std::thread::yield_now();
        }
        (0..3).for_each(|_| engine.frame(None));
        let (mut boots, mut frames) = (0, 0);
        engine.governor_mut().drain_records(|record| match record {
            Record::Round(round) => boots += u32::from(round.trigger == Trigger::Boot),
            Record::Frame(_) => frames += 1,
        });
        assert_eq!((boots, frames), (2, 3));
        assert!(!engine.governor().link.is_inline() && !engine.governor().link.is_broken());
    }
}
