//! What each strategy will cost on one resource.
//!
//! It learns the logarithm of real over declared cost, as the sum of a load that all agents share,
//! each agent's own load, a slope across that agent's levels, and a correction for each strategy.
//! One joint filter lets a sample of the strategy in use move the predictions of all the others.

use smallvec::{SmallVec, smallvec};

use super::filter::{Filter, State, Terms};
use crate::control::roster::{Roster, Rung};
use crate::core::StrategyId;

/// Added to every time before its logarithm, so that microseconds of jitter count for little.
const FLOOR_MS: f64 = 0.02;
/// How far each kind of state is expected to lie from 0. Flicker is the noise that all samples of
/// one frame share.
const LOAD_PRIOR: f64 = 1.5;
const SLOPE_PRIOR: f64 = 0.025;
const CORRECTION_PRIOR: f64 = 0.15;
const FLICKER: f64 = 0.05;
/// A correction fades over so many seconds, so that one bad spell never bars a strategy for good.
const CORRECTION_MEMORY: f64 = 240.0;
/// The least noise that a measurement is taken to have.
pub(super) const LEAST_NOISE: f64 = 0.03;
/// The least and the most that loads are taken to wander in a frame.
const WANDER: (f64, f64) = (0.001, 0.04);
/// A frame this many deviations off is either a hitch or the start of a step.
const SURPRISE: f64 = 3.2;
/// A frame this many times too long is most likely a compile or a load.
pub(in crate::control) const GIANT: f64 = 2.5;

/// Unowned time, or one agent's work at one rung.
#[derive(Clone, Copy, Default)]
pub(in crate::control) struct Work {
    /// 0 for unowned time, and then the roster's agents.
    pub channel: usize,
    pub rung: Rung,
    pub declared_ms: f32,
}

/// One measured time: that of one piece of work, or of several together. The first is its owner.
#[derive(Clone)]
pub(super) struct Reading {
    pub works: SmallVec<[Work; 1]>,
    pub measured_ms: f32,
}

#[derive(Clone, Copy)]
struct Strategy {
    id: StrategyId,
    correction: State,
    /// Its level when it was first offered, which stays though others come and go.
    rank: f64,
    samples: u32,
}

#[derive(Clone)]
struct Channel {
    loads: Terms,
    own_load: State,
    slope: State,
    /// By level.
    strategies: Vec<Strategy>,
    noise_variance: f64,
    wander: Wander,
}

/// How far a load is taken to move in a frame.
#[derive(Clone, Copy)]
struct Wander {
    deviation: f64,
    /// The mean of the latest errors, in deviations.
    lag: f64,
}

impl Wander {
    fn calm() -> Self {
        Self { deviation: (WANDER.0 * WANDER.1).sqrt(), lag: 0.0 }
    }

    /// Errors that keep their sign mean that the load moves faster than the filter follows.
    fn learn(&mut self, error: f64) {
        let error = error.clamp(-SURPRISE, SURPRISE);
        self.deviation =
            (self.deviation * (0.15 * error * self.lag).exp()).clamp(WANDER.0, WANDER.1);
        self.lag += 0.07 * (error - self.lag);
    }
}

#[derive(Clone)]
pub(super) struct CostModel {
    filter: Filter,
    flicker: State,
    shared: State,
    channels: Vec<Channel>,
    /// The corrections of strategies that are no longer offered.
    spare: Vec<State>,
    /// Surprising frames in a row with their errors, held until it is clear what they are.
    held: Vec<(Vec<Reading>, f64)>,
    /// Of the logarithm of a whole frame's time.
    noise_variance: f64,
    /// Of the shared load.
    wander: Wander,
    frames: u32,
    /// Frames for which the latest step is still recent.
    settling: u32,
    /// Seconds for which a rise needs more proof, because one has just ended at once.
    wary_of_spikes: f64,
}

impl Default for CostModel {
    fn default() -> Self {
        let mut filter = Filter::default();
        let [flicker, shared, unowned, slope, correction] =
            [FLICKER, LOAD_PRIOR / 3.0, 2.0 * LOAD_PRIOR, 0.0, 0.0].map(|it| filter.add(it));
        let only = Strategy { id: StrategyId::default(), correction, rank: 0.0, samples: 0 };
        let unowned = Channel::new(smallvec![(unowned, 1.0)], unowned, slope, vec![only]);
        Self {
            filter,
            flicker,
            shared,
            noise_variance: unowned.noise_variance,
            channels: vec![unowned],
            spare: Vec::new(),
            held: Vec::new(),
            wander: Wander::calm(),
            frames: 0,
            settling: 0,
            wary_of_spikes: 0.0,
        }
    }
}

impl Channel {
    fn new(loads: Terms, own_load: State, slope: State, strategies: Vec<Strategy>) -> Self {
        Self {
            loads,
            own_load,
            slope,
            strategies,
            noise_variance: (1.5 * FLICKER).powi(2),
            wander: Wander::calm(),
        }
    }

    /// A strategy that is cut all the way has the lower one's resolution, and so about its error.
    fn shape(&self, Rung { level, cut }: Rung) -> Terms {
        let (own, lower) = (self.strategies[level], self.strategies[level.saturating_sub(1)]);
        let depth = f64::from(cut.depth());
        if depth == 0.0 {
            return smallvec![(self.slope, own.rank), (own.correction, 1.0)];
        }
        smallvec![
            (self.slope, own.rank + (lower.rank - own.rank) * depth),
            (own.correction, 1.0 - depth / 2.0),
            (lower.correction, depth / 2.0),
        ]
    }
}

impl CostModel {
    /// Makes room for new agents and strategies, and keeps what it knows of the others.
    pub fn follow(&mut self, roster: &Roster) {
        self.held.clear();
        for _ in self.channels.len()..=roster.0.len() {
            let [load, slope] = [LOAD_PRIOR, SLOPE_PRIOR].map(|it| self.filter.add(it));
            let loads = smallvec![(self.shared, 1.0), (load, 1.0)];
            self.channels.push(Channel::new(loads, load, slope, Vec::new()));
        }
        for (channel, known) in self.channels[1..].iter_mut().zip(&roster.0) {
            let mut old = std::mem::take(&mut channel.strategies);
            for (level, offer) in known.offers.iter().enumerate() {
                let id = offer.strategy_id;
                if let Some(at) = old.iter().position(|it| it.id == id) {
                    channel.strategies.push(old.swap_remove(at));
                    continue;
                }
                let correction = self.spare.pop().unwrap_or_else(|| self.filter.add(0.0));
                self.filter.reset(correction, CORRECTION_PRIOR);
                channel.strategies.push(Strategy {
                    id,
                    correction,
                    rank: level as f64,
                    samples: 0,
                });
            }
            self.spare.extend(old.iter().map(|it| it.correction));
        }
    }

    /// In milliseconds. Until an agent has been measured, it is what that declares.
    pub fn predict(&self, work: Work) -> f64 {
        if self.channels[work.channel].strategies.iter().all(|it| it.samples == 0) {
            return work.declared_ms.into();
        }
        (self.padded_ms(work) - FLOOR_MS).clamp(0.0, 1e6)
    }

    pub fn samples(&self, work: Work) -> u32 {
        self.channels[work.channel].strategies[work.rung.level].samples
    }

    /// One deviation, as a share, of how `work` compares with the rung that is `in_use`.
    pub fn doubt(&self, work: Work, in_use: Rung) -> f64 {
        let channel = &self.channels[work.channel];
        let mut gap = channel.shape(work.rung);
        gap.extend(channel.shape(in_use).into_iter().map(|(state, weight)| (state, -weight)));
        self.filter.variance(&gap).sqrt().min(1.0)
    }

    /// The logarithm of each channel's load.
    pub fn loads(&self) -> impl Iterator<Item = f64> {
        self.channels.iter().map(|channel| self.filter.value(&channel.loads))
    }

    /// Takes all work to be quicker by the logarithm `gain`.
    pub fn speed_up(&mut self, gain: f64) {
        self.held.clear();
        for state in [self.shared, self.channels[0].own_load] {
            *self.filter.mean_mut(state) -= gain;
        }
    }

    /// Takes in one frame, which came `seconds` after the one before.
    pub fn learn(&mut self, readings: Vec<Reading>, seconds: f64) {
        self.next_frame(seconds);
        if readings.is_empty() {
            return;
        }
        (self.frames, self.settling) =
            (self.frames.saturating_add(1), self.settling.saturating_sub(1));
        let errors: SmallVec<[_; 16]> = readings.iter().map(|it| self.error(it)).collect();
        let (error, variance) = self.total_error(&readings);
        let deviations = error / (self.noise_variance + variance).sqrt();
        let total_ms: f32 = readings.iter().map(|it| it.measured_ms).sum();
        // A small agent's step can hide in the whole frame's noise.
        let is_wild = |(it, (error, deviations)): (&Reading, &(f64, f64))| {
            let share = (1.0 - (-error).exp()).abs() * f64::from(it.measured_ms / total_ms);
            deviations.abs() > 2.0 * SURPRISE && share > LEAST_NOISE
        };
        if deviations.abs() > SURPRISE || readings.iter().zip(&errors).any(is_wild) {
            // What is dying away, or was off the other way, is no part of a step.
            self.held.retain(|(_, before)| error / before > 0.6);
            self.held.push((readings, error));
            let is_giant = self.held.iter().any(|(_, error)| *error > GIANT.ln());
            let may_be_spike = is_giant || error > 0.0 && self.wary_of_spikes > 0.0;
            if self.held.len() >= if may_be_spike { 4 } else { 2 } {
                self.believe_step();
            }
            return;
        }
        self.held.clear();
        let unexplained = deviations * deviations * self.noise_variance;
        self.noise_variance += (unexplained - self.noise_variance) / self.memory();
        self.noise_variance = self.noise_variance.max(LEAST_NOISE * LEAST_NOISE);
        self.wander.learn(deviations);
        for (reading, (_, deviations)) in readings.iter().zip(errors) {
            self.channels[reading.works[0].channel].wander.learn(deviations);
        }
        self.absorb(&readings);
    }

    /// The frames over which noise is averaged.
    fn memory(&self) -> f64 {
        (f64::from(self.frames) + 10.0).min(250.0)
    }

    fn next_frame(&mut self, seconds: f64) {
        let fading = (seconds / CORRECTION_MEMORY).min(1.0);
        self.wary_of_spikes -= seconds;
        self.filter.reset(self.flicker, FLICKER);
        self.filter.loosen(self.shared, self.wander.deviation);
        for channel in &self.channels {
            self.filter.loosen(channel.own_load, channel.wander.deviation);
        }
        for strategy in self.channels[1..].iter().flat_map(|it| &it.strategies) {
            self.filter.loosen(strategy.correction, CORRECTION_PRIOR * (fading / 2.0).sqrt());
            *self.filter.mean_mut(strategy.correction) *= 1.0 - fading;
        }
    }

    /// What the agents' errors have in common goes to the shared load, and the rest to their own.
    fn believe_step(&mut self) {
        let held = std::mem::take(&mut self.held);
        if self.settling > 7 && held.iter().all(|(_, error)| *error < 0.0) {
            self.wary_of_spikes = 20.0;
        }
        let mut errors = Vec::new();
        for reading in held.iter().flat_map(|(readings, _)| readings) {
            let error = self.error(reading).0.abs();
            errors.extend(reading.works.iter().map(|work| (work.channel, error)));
        }
        if errors.iter().any(|(_, error)| *error > SURPRISE * CORRECTION_PRIOR) {
            self.settling = 12;
        }
        let owned = errors.iter().filter(|(channel, _)| *channel > 0);
        let common = owned.map(|(_, error)| *error).reduce(f64::min).unwrap_or(0.0);
        self.filter.loosen(self.shared, 1.5 * common);
        for (index, error) in errors {
            let channel = &self.channels[index];
            let explained =
                if index > 0 { common + 2.0 * channel.noise_variance.sqrt() } else { 0.0 };
            self.filter.loosen(channel.own_load, (error - explained).max(0.0));
        }
        for (readings, _) in held {
            self.next_frame(0.0);
            self.absorb(&readings);
        }
    }

    fn absorb(&mut self, readings: &[Reading]) {
        for reading in readings {
            let (mut terms, error) = self.linearised(&reading.works, reading.measured_ms);
            terms.push((self.flicker, 1.0));
            let noise = &mut self.channels[reading.works[0].channel].noise_variance;
            *noise += 0.02 * (self.filter.observe(&terms, error, *noise) - *noise);
            *noise = noise.clamp(LEAST_NOISE * LEAST_NOISE, 1.0);
            for work in &reading.works {
                let (channel, level) = (&mut self.channels[work.channel], work.rung.level);
                channel.strategies[level].samples =
                    channel.strategies[level].samples.saturating_add(1);
            }
        }
    }

    /// The logarithm of measured over predicted, and that in deviations.
    fn error(&self, reading: &Reading) -> (f64, f64) {
        let (terms, error) = self.linearised(&reading.works, reading.measured_ms);
        let noise =
            self.channels[reading.works[0].channel].noise_variance + self.noise_variance / 2.0;
        (error, error / (self.filter.variance(&terms) + noise).sqrt())
    }

    /// That logarithm for the readings' sum, and the variance of its prediction.
    fn total_error(&self, readings: &[Reading]) -> (f64, f64) {
        let works: Vec<_> = readings.iter().flat_map(|it| it.works.iter().copied()).collect();
        let (terms, error) =
            self.linearised(&works, readings.iter().map(|it| it.measured_ms).sum());
        (error, self.filter.variance(&terms))
    }

    /// How the logarithm of the works' sum follows the states, and how far `measured_ms` is above it.
    fn linearised(&self, works: &[Work], measured_ms: f32) -> (Terms, f64) {
        let total: f64 = works.iter().map(|work| self.padded_ms(*work)).sum();
        let mut terms = Terms::new();
        for work in works {
            let share = self.padded_ms(*work) / total;
            let channel = &self.channels[work.channel];
            for (state, weight) in channel.loads.iter().chain(&channel.shape(work.rung)) {
                terms.push((*state, weight * share));
            }
        }
        (terms, ((f64::from(measured_ms) + FLOOR_MS * works.len() as f64) / total).ln())
    }

    fn padded_ms(&self, work: Work) -> f64 {
        let channel = &self.channels[work.channel];
        let factor =
            self.filter.value(&channel.loads) + self.filter.value(&channel.shape(work.rung));
        let factor = factor.clamp(-30.0, 30.0).exp();
        (f64::from(work.declared_ms) + FLOOR_MS) * factor
    }
}
