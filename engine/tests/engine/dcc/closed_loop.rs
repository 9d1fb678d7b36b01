//! Whatever the model gets wrong, misses stop when a plan fits.

use super::*;

impl Machine {
    /// The percentage of the latest frames that took longer than the target allows.
    fn missed(&self, frames: usize) -> f32 {
        let latest = self.times.iter().rev().take(frames);
        let missed = latest.filter(|[cpu, gpu]| cpu.max(*gpu) > self.dcc.outlook().target_ms());
        100.0 * missed.count() as f32 / frames as f32
    }

    fn at_rate(seed: u64, fps: f32) -> Self {
        let mut machine = Self::cold(seed);
        (machine.controls.target, machine.fps) = (Target::Fps(fps), fps.into());
        machine.load[..2].fill(60.0 / fps);
        machine
    }

    fn times_of(&self, trigger: Trigger) -> Vec<f64> {
        self.rounds.iter().filter(|it| it.trigger == trigger).map(|it| it.time_s).collect()
    }
}

#[test]
fn a_lane_that_costs_far_more_cpu_time_than_it_declares_is_cut() {
    for phase in [ExecutionPhase::Editing, ExecutionPhase::Simulation] {
        let mut machine = Machine::cold(1);
        machine.situation.phase = phase;
        machine.hidden[0] = [40.0, 40.0, 80.0, 120.0].map(|factor| [factor, 1.0]);
        assert!(machine.run(1200)[0] < 3 && machine.missed(1200) <= 1.0, "{:?}", machine.levels);
    }
}

#[test]
fn when_nothing_fits_the_plan_misses_by_least() {
    let mut machine = Machine::cold(2);
    machine.hidden[0] = [[800.0, 1.0]; 4];
    assert_eq!((machine.run(300)[0], machine.dcc.outlook().fits), (0, false));
}

#[test]
fn two_strategies_of_which_neither_fits_do_not_take_turns() {
    let mut machine = Machine::cold(6);
    (machine.noise, machine.offered[2]) = (0.6, 2);
    machine.situation.phase = ExecutionPhase::Editing;
    machine.hidden[2][..2].copy_from_slice(&[[30.0, 1.0], [5.0, 1.0]]);
    let levels: Vec<_> = (0..300).map(|_| machine.run(1)[2]).collect();
    let switches = levels.windows(2).filter(|pair| pair[0] != pair[1]).count();
    assert!((1..=3).contains(&switches), "{levels:?}");
}

#[test]
fn spikes_that_recur_get_room_and_give_it_back_when_they_end() {
    for (resource, factor, every) in [(1, 2.2, 10), (0, 3.0, 6), (1, 1.8, 40)] {
        let mut machine = Machine::new(3);
        machine.situation.phase = ExecutionPhase::Simulation;
        for frame in 0..1800 {
            machine.load[resource] = if frame % every == 0 { factor } else { 1.0 };
            machine.run(1);
        }
        let (missed, levels) = (machine.missed(1800), machine.levels);
        assert!(missed <= 1.0 && levels.iter().sum::<usize>() >= 5, "{every}: {missed} {levels:?}");
        machine.load[resource] = 1.0;
        assert_eq!(machine.run(1200), [3; 3], "{every}");
    }
}

#[test]
fn a_load_that_rises_without_noise_is_met_before_frames_are_missed() {
    let mut machine = Machine::cold(4);
    machine.noise = 0.002;
    machine.run(3000);
    for _ in 0..180 {
        machine.load[1] *= 1.005;
        machine.run(1);
    }
    assert_eq!(machine.missed(180), 0.0);
}

#[test]
fn a_few_unlucky_frames_cost_no_quality_though_physics_is_served_first() {
    let mut machine = Machine::cold(5);
    machine.situation.phase = ExecutionPhase::Simulation;
    assert_eq!(machine.run(20), [3; 3]);
    for frame in 0..1000 {
        machine.load[1] = if [20, 70, 130, 170].contains(&frame) { 2.2 } else { 1.0 };
        assert_eq!(machine.run(1), [3; 3], "{frame}");
    }
}

#[test]
fn a_resting_lane_is_judged_by_its_wakings_and_not_by_what_it_declares() {
    let mut machine = Machine::cold(11);
    let wake_now_and_then = |machine: &mut Machine, declared: f32| {
        for frame in 0..600 {
            let ms = if frame % 20 == 19 { 3.0 } else { 0.001 };
            machine.shadows = (declared, ms / (3.2 * declared));
            machine.run(1);
        }
    };
    machine.shadows = (3.0, 1.0);
    machine.run(5);
    wake_now_and_then(&mut machine, 3.0);
    assert_eq!(machine.levels, [3; 3]);

    let rounds = machine.rounds.len();
    machine.extra.push(DccInput::ForceRound);
    wake_now_and_then(&mut machine, 12.0);
    let mut grants = machine.rounds[rounds..].iter().flat_map(|it| it.grants.values());
    assert!(!grants.any(|it| it.is_switch()) && machine.missed(600) == 0.0);
}

#[test]
fn spikes_whose_size_varies_are_not_forgotten_once_there_are_too_many_to_keep() {
    let mut machine = Machine::at_rate(12, 60.0);
    for frame in 0..4000 {
        let spike = if frame % 10 == 9 { 2.4 + 0.5 * (frame as f32 / 110.0).sin() } else { 1.0 };
        machine.load[1] = 1.1 * spike;
        machine.shadows.1 = if frame % 10 < 4 { 0.5 } else { 0.001 };
        machine.run(1);
    }
    let missed = machine.missed(3600);
    assert!(missed <= 0.1, "{missed} {:?}", machine.times_of(Trigger::Headroom));
}

#[test]
fn hiccups_around_switches_bar_no_strategy_and_reviews_switch_nothing() {
    for seed in 0..12 {
        let mut machine = Machine::new(seed);
        for _ in 0..40 {
            machine.load[1] = 1.0 + 3.0 * machine.random.f32().powi(2);
            let frames = machine.random.usize(1..12);
            machine.run(frames);
        }
        machine.load[1] = 1.0;
        assert_eq!(machine.run(1800), [3; 3], "{seed}");
        let reviews = machine.rounds.iter().filter(|it| it.trigger == Trigger::Review);
        assert!(!reviews.flat_map(|it| it.grants.values()).any(|it| it.is_switch()), "{seed}");
    }
}

#[test]
fn a_lone_hitch_of_any_size_changes_nothing() {
    for factor in [1.5, 2.0, 4.0, 30.0] {
        let mut machine = Machine::new(4);
        let rounds = machine.rounds.len();
        machine.load[..2].fill(factor);
        machine.run(1);
        machine.load[..2].fill(1.0);
        machine.run(300);
        assert_eq!(machine.rounds.len(), rounds, "{factor}");
    }
}

#[test]
fn quality_comes_back_within_a_second_or_so_at_any_rate() {
    for fps in [5.0, 60.0, 240.0] {
        let (mut machine, second) = (Machine::at_rate(5, fps), fps as usize);
        machine.run(4 * second);
        machine.load[1] *= 2.4;
        assert!(machine.run(6 * second)[0] < 2);
        machine.load[1] /= 2.4;
        assert_eq!(machine.run(second), [3; 3], "{fps}");
    }
}

#[test]
fn an_upgrade_that_keeps_failing_is_tried_ever_more_seldom() {
    // Each time that render has been at its best for a moment, all drawing slows down.
    let (mut machine, mut frames_at_best) = (Machine::new(6), 0);
    for _ in 0..3600 {
        frames_at_best = if machine.levels[0] == 3 { frames_at_best + 1 } else { 0 };
        let slowed = if frames_at_best > 10 { 1.6 } else { machine.load[1] - 0.02 };
        machine.load[1] = slowed.max(1.0);
        machine.run(1);
    }
    let tries = machine.times_of(Trigger::Headroom);
    let [early, late] =
        [0.0..10.0, 50.0..60.0].map(|it| tries.iter().filter(|at| it.contains(*at)).count());
    assert!(late < early && machine.missed(3600) <= 1.0, "{tries:?} {}", machine.missed(3600));
}

#[test]
fn what_was_learnt_survives_a_change_of_strategies() {
    let mut machine = Machine::cold(7);
    (machine.offered[1], machine.load[1]) = (3, 2.0);
    machine.run(300);
    machine.offered[1] = 4;
    machine.extra.push(DccInput::ForceRound);
    machine.run(1);
    let round = machine.rounds.last().unwrap();
    for agent in [AgentId::RENDER, AgentId::SHADOW] {
        let offers = round.offers.get(agent).unwrap();
        let factors: Vec<_> =
            offers.iter().map(|it| it.predicted.gpu_ms / it.declared.gpu_ms).collect();
        assert!(
            factors.len() == 4 && factors.iter().all(|it| (1.7..2.3).contains(it)),
            "{factors:?}"
        );
    }
}

#[test]
fn the_whole_frames_gpu_time_is_enough() {
    let mut machine = Machine::cold(8);
    machine.is_blind = true;
    assert_eq!(machine.run(200), [3; 3]);
    machine.load[1] = 1.7;
    assert!((1..3).contains(&machine.run(900)[0]) && machine.missed(900) <= 1.0);
}

#[test]
fn a_gpu_that_slows_when_underused_is_given_more_work() {
    let mut machine = Machine::new(9);
    machine.controls.forced.thermal = Some(ThermalState::Critical);
    let (mut clock, mut work_ms) = (1.0_f32, 0.0);
    for frame in 0..1500 {
        if frame == 300 {
            machine.controls.forced.thermal = None;
        }
        // Its governor aims to be busy for four fifths of the time.
        clock = (clock + 0.3 * (work_ms / (0.8 * 16.67) - clock)).clamp(0.3, 1.0);
        machine.load[1] = 1.0 / clock;
        machine.run(1);
        work_ms = machine.times.last().unwrap()[1] * clock;
    }
    assert_eq!(machine.levels, [3; 3], "{clock}");
}

#[test]
fn a_forced_overrun_leaves_no_cost_behind() {
    let mut machine = Machine::new(10);
    machine.controls.rule_mut(AgentId::PHYSICS).fault = Some(Fault::Overrun);
    machine.hidden[2] = [20.0, 10.0, 7.0, 5.0].map(|factor| [factor, 1.0]);
    machine.run(300);
    machine.controls.clear();
    machine.hidden[2] = [[1.0; 2]; 4];
    assert_eq!(machine.run(2), [3; 3]);
    assert!(machine.dcc.expectations().all(|(_, cost)| cost.cpu_ms < 9.0));
}
