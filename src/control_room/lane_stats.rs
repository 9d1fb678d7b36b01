//! What each lane cost over the frames that led up to a moment.

use khora_engine::control::{AgentFrame, FrameRecord};
use khora_engine::core::{AgentId, Cost, LaneKind, PassName, StrategyId};

use super::Recording;
use crate::trace::Spread;

/// Enough for a 99th percentile to be more than the one worst frame.
pub(crate) const LANE_WINDOW: usize = 240;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LaneStats {
    pub agent: AgentId,
    pub strategy: StrategyId,
    pub kind: Option<LaneKind>,
    /// It is its agent's strategy at the moment.
    pub in_force: bool,
    /// What the lane itself expects.
    pub estimate: Cost,
    /// The frames in which it had work.
    pub runs: usize,
    pub cpu_ms: Spread,
    pub gpu_ms: Spread,
    /// Its part of the busy time of the frames in which it ran.
    pub share: Option<f32>,
    pub errors: usize,
    /// In the order in which they run.
    pub passes: Vec<PassStats>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PassStats {
    pub name: PassName,
    /// Over the frames in which it ran.
    pub gpu_ms: Spread,
    pub share: Option<f32>,
}

/// Every lane on offer at `frame`, whether it ran or not.
pub(crate) fn lane_stats(recording: &Recording, frame: &FrameRecord) -> Vec<LaneStats> {
    let window: Vec<_> = recording.frames_back_from(frame.time_s).take(LANE_WINDOW).collect();
    let round = recording.round_at(frame.time_s);
    let mut lanes = Vec::new();
    for (agent, part) in frame.agents.iter() {
        let offers = round.and_then(|round| round.record.offers.get(agent));
        let mut strategies: Vec<_> =
            offers.into_iter().flatten().map(|offer| (offer.strategy, offer.declared)).collect();
        match strategies.iter_mut().find(|(strategy, _)| *strategy == part.strategy) {
            Some((_, estimate)) => *estimate = part.estimate,
            None => strategies.push((part.strategy, part.estimate)),
        }
        for (strategy, estimate) in strategies.into_iter().rev() {
            let runs = runs_of(agent, strategy, &window);
            lanes.push(LaneStats {
                agent,
                strategy,
                kind: runs.first().map_or(part, |(_, run)| run).kind,
                in_force: strategy == part.strategy,
                estimate,
                runs: runs.len(),
                cpu_ms: Spread::of(runs.iter().map(|(_, run)| run.lane_ms)),
                gpu_ms: Spread::of(runs.iter().filter_map(|(_, run)| run.gpu_ms)),
                share: share(&runs),
                errors: runs.iter().filter(|(_, run)| run.failed).count(),
                passes: passes(agent, &runs),
            });
        }
    }
    lanes
}

type Run<'a> = (&'a FrameRecord, &'a AgentFrame);

fn runs_of<'a>(agent: AgentId, strategy: StrategyId, window: &[&'a FrameRecord]) -> Vec<Run<'a>> {
    let parts = window.iter().filter_map(|frame| Some((*frame, frame.agents.get(agent)?)));
    parts.filter(|(_, part)| !part.idle && part.strategy == strategy).collect()
}

fn passes(agent: AgentId, runs: &[Run<'_>]) -> Vec<PassStats> {
    let all = || runs.iter().flat_map(|(frame, _)| &frame.passes).filter(|it| it.agent == agent);
    let mut names = Vec::new();
    for pass in all() {
        if !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    let whole: f32 = runs.iter().map(|(frame, _)| frame.busy_ms()).sum();
    let stats = |name| {
        let times = || all().filter(|it| it.name == name).map(|it| it.gpu_ms);
        PassStats {
            name,
            gpu_ms: Spread::of(times()),
            share: (whole > 0.0).then(|| times().sum::<f32>() / whole),
        }
    };
    names.into_iter().map(stats).collect()
}

fn share(runs: &[Run<'_>]) -> Option<f32> {
    let own =
        |(frame, run): &Run<'_>| frame.outlook.busy_ms(run.lane_ms, run.gpu_ms.unwrap_or(0.0));
    let whole: f32 = runs.iter().map(|(frame, _)| frame.busy_ms()).sum();
    (whole > 0.0).then(|| runs.iter().map(own).sum::<f32>() / whole)
}
