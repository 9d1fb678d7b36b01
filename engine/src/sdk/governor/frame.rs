//! The governor's part in each frame.

use std::time::{Duration, Instant};

use super::Governor;
use super::gpu_load::GpuLoad;
use super::link::DccLink;
use super::names::Names;
use super::stopwatch::{Stopwatch, burn};
use crate::control::DccInput;
use crate::core::{Agent, Cut, ExecutionPhase, FrameKind, FrameTime, LaneContext, Stage};
use crate::data::World;
use crate::infra::gpu::{Gpu, GpuTimer};
use crate::telemetry::Outcome;

impl Governor {
    /// Tells the DCC what is new, and applies any plan that has come.
    pub(in crate::sdk) fn begin_frame(
        &mut self,
        ctx: &LaneContext<'_>,
        time: FrameTime,
        phase: ExecutionPhase,
        kind: FrameKind,
    ) {
        let stopwatch = Stopwatch::start();
        self.restart_a_dead_dcc();
        self.collect(ctx);
        self.reporter.observe(phase, time.now, &self.controls);
        if let Ok(gpu) = ctx.get::<Gpu>() {
            self.reporter.situation.vram_bytes = self.vram.bytes(&gpu, time.now);
        }
        if let Ok(world) = ctx.get::<World>() {
            let link = &mut self.negotiation.link;
            self.reporter.report(&self.controls, &world, Names(&self.runners), link);
        }
        for runner in &mut self.runners {
            if !runner.is_initialized {
                runner.initialize(ctx);
            }
            runner.gather_offers(ctx, time.now);
            runner.essential.begin_frame();
        }
        self.negotiation.exchange(&mut self.runners, time.now);
        let is_trial = matches!(kind, FrameKind::Trial(_));
        if self.is_real_time && !is_trial {
            self.negotiation.link.detach(&self.watchdog);
        }

        let mut frame = self.accounts.blank();
        (frame.kind, frame.forced_work) = (kind, self.controls.forced_work());
        let record = &mut *frame.record;
        (record.frame, record.time_s, record.outlook) =
            (time.frame, time.now.as_secs_f64(), self.negotiation.outlook);
        record.forced.clone_from(&self.controls.forced);
        for runner in &self.runners {
            record.agents.insert(runner.id, Default::default());
            frame.outcomes.push((Outcome::Atypical, Cut::NONE));
        }
        for mut round in self.negotiation.new_rounds.drain(..) {
            if !is_trial {
                round.frame = time.frame;
                frame.rounds.push(round);
            }
        }
        self.lending.begin_frame(record);
        // A stepped engine's DCC works between frames, where a real one's has its own thread.
        let is_inline = self.negotiation.link.is_inline();
        self.open = Some((frame, if is_inline { Stopwatch::start() } else { stopwatch }));
    }

    /// Makes the next frame begin with a boot round.
    pub(in crate::sdk) fn boot(&mut self) {
        self.negotiation.link.send(DccInput::Boot);
    }

    fn restart_a_dead_dcc(&mut self) {
        if self.negotiation.link.is_broken() {
            tracing::error!(
                "The DCC has stopped; frames go on under the last plan while it starts again"
            );
            self.negotiation.link = DccLink::default();
            self.reporter.forget_what_was_told();
        }
    }

    pub(in crate::sdk) fn run_essential(&mut self, stage: Stage, ctx: &LaneContext<'_>) {
        let mut stopwatch = Stopwatch::start();
        for runner in &mut self.runners {
            self.watchdog.enter(runner.id, stopwatch.started());
            runner.essential.run(&mut *runner.agent, stage, ctx);
            runner.essential.spent_ms += stopwatch.lap_ms();
        }
        self.watchdog.leave();
    }

    pub(in crate::sdk) fn run_stage(&mut self, stage: Stage, ctx: &LaneContext<'_>) {
        self.run_essential(stage, ctx);
        let Some((frame, _)) = &mut self.open else { return };
        let now = Duration::from_secs_f64(frame.record.time_s);
        let frame_ms = frame.record.outlook.target_ms() * frame.record.forced.speeds()[0];
        for (runner, outcome) in self.runners.iter_mut().zip(&mut frame.outcomes) {
            if runner.agent.stage() != stage {
                continue;
            }
            let rule = self.reporter.effective.rule(runner.id);
            let budget = runner.contract(frame.kind, rule, self.lending.slack());
            self.watchdog.enter(runner.id, Instant::now());
            let (part, result) = runner.run(ctx, budget, rule, (now, frame_ms));
            *outcome = (result, budget.cut);
            if runner.agent.is_deferrable() {
                self.lending.spend(part.cpu_ms);
            }
            frame.record.agents.insert(runner.id, part);
        }
        self.watchdog.leave();
    }

    /// Runs the `chosen` agents at their top strategies, outside any frame and any account.
    pub(in crate::sdk) fn run_at_best(
        &mut self,
        ctx: &LaneContext<'_>,
        chosen: fn(&dyn Agent) -> bool,
    ) {
        for stage in Stage::ALL {
            for runner in self.runners.iter_mut().filter(|it| chosen(&*it.agent)) {
                if runner.agent.draws() {
                    runner.essential.run(&mut *runner.agent, stage, ctx);
                }
            }
            for runner in self.runners.iter_mut().filter(|it| chosen(&*it.agent)) {
                if runner.agent.stage() == stage {
                    runner.run_at_best(ctx);
                }
            }
        }
    }

    pub(in crate::sdk) fn end_frame(&mut self, ctx: &LaneContext<'_>) {
        let Some((mut frame, stopwatch)) = self.open.take() else { return };
        self.add_forced_loads(ctx, frame.record.frame);
        frame.cpu_ms = stopwatch.worked_ms();
        self.lending.end_frame(&self.runners, &frame.record);
        for runner in &mut self.runners {
            if let Some(part) = frame.record.agents.get_mut(runner.id) {
                runner.essential.add_to(part);
            }
        }

        let waits = !self.is_real_time || matches!(frame.kind, FrameKind::Trial(_));
        if waits && let Ok(gpu) = ctx.get::<Gpu>() {
            // The lanes that draw report a lost device.
            gpu.wait().ok();
            frame.wall_ms = gpu.is_software().then(|| stopwatch.elapsed_ms());
        }
        self.accounts.waiting.push_back(frame);
        if waits {
            self.collect_all(ctx);
        }
    }

    fn add_forced_loads(&mut self, ctx: &LaneContext<'_>, frame: u64) {
        let [cpu_speed, gpu_speed] = self.controls.forced.speeds();
        burn(self.controls.forced.cpu_load_ms.unwrap_or(0.0) * cpu_speed);
        if let Some(wanted_ms) = self.controls.forced.gpu_load_ms
            && let (Ok(gpu), Ok(mut timer)) = (ctx.get::<Gpu>(), ctx.get_mut::<GpuTimer>())
        {
            if self.gpu_load.is_none() {
                // With no memory for it, there is no load, and the next frame tries again.
                self.gpu_load = GpuLoad::new(&gpu).ok();
            }
            if let Some(load) = &mut self.gpu_load {
                load.submit(&gpu, &mut timer, frame, wanted_ms * gpu_speed);
            }
        }
    }

    /// Waits for the GPU, and completes every frame.
    pub(in crate::sdk) fn collect_all(&mut self, ctx: &LaneContext<'_>) {
        if let (Ok(gpu), Ok(mut timer)) = (ctx.get::<Gpu>(), ctx.get_mut::<GpuTimer>()) {
            // A lost device has no times to give, so the frames are completed without them.
            timer.wait(&gpu).ok();
        }
        self.collect(ctx);
    }

    /// Takes in the GPU's reports, and completes the frames that have all of theirs.
    fn collect(&mut self, ctx: &LaneContext<'_>) {
        let mut first_unmeasured = None;
        if let (Ok(gpu), Ok(mut timer)) = (ctx.get::<Gpu>(), ctx.get_mut::<GpuTimer>()) {
            timer.drain(&gpu, |report, passes| {
                self.accounts.enter(report, passes);
                if let Some(load) =
                    self.gpu_load.as_mut().filter(|_| report.agent_id == GpuLoad::OWNER)
                {
                    load.learn(report);
                }
            });
            first_unmeasured = timer.oldest_waiting();
        }
        let (work, link) = (self.controls.forced_work(), &mut self.negotiation.link);
        self.accounts.close(first_unmeasured, &work, &mut self.runners, link);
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
        let DccLink::Threaded { thread, .. } = &mut engine.governor_mut().negotiation.link else {
            panic!("the DCC has no thread")
        };
        *thread = std::thread::spawn(|| ());
        while !engine.governor().negotiation.link.is_broken() {
            std::thread::yield_now();
        }
        (0..3).for_each(|_| engine.frame(None));
        let (mut boots, mut frames) = (0, 0);
        engine.governor_mut().drain_records(|record| match record {
            Record::Round(round) => boots += u32::from(round.trigger == Trigger::Boot),
            Record::Frame(_) => frames += 1,
        });
        assert_eq!((boots, frames), (2, 3));
        assert!(
            !engine.governor().negotiation.link.is_inline()
                && !engine.governor().negotiation.link.is_broken()
        );
    }
}
