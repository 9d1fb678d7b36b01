//! A round's sentences.

use super::{Explainer, listed, way_up};
use crate::control::{Balance, Bar, RoundRecord, Steps};
use crate::core::{AgentId, Cut, ResourceKind};
use crate::telemetry::FrameSample;

/// The frames whose mean is given as what had been measured.
const RECENT_FRAMES: usize = 3;
const MOST_NAMED: usize = 3;

impl Explainer<'_> {
    /// The cause with the sum, what changes, and what stands in the way of more.
    pub(super) fn reason(&self, record: &RoundRecord, balance: Balance) -> String {
        let (cause, changes) = (self.cause(), self.changes(record));
        let rest = self.lack(record).or_else(|| next_step(record));
        format!("{cause}: {balance}. Now {changes}{}.", rest.unwrap_or_default())
    }

    fn lack(&self, record: &RoundRecord) -> Option<String> {
        let shortage = self.space.shortage(&self.chosen.places).filter(|_| !self.chosen.fits)?;
        let held = record.offers.iter().filter_map(|(agent, all)| match all.first()?.barred? {
            Bar::Pin => Some(format!("{agent}'s pin")),
            Bar::Floor => Some(format!("{agent}'s floor")),
            _ => None,
        });
        let with = listed(held.collect()).map(|rules| format!(" with {rules}")).unwrap_or_default();
        Some(match self.is_on_time(record) && shortage.resource != ResourceKind::Vram {
            true => format!(". Most frames will be on time, but the least{with} lacks {shortage}"),
            false => format!("; no plan fits{with}, and even this one lacks {shortage}"),
        })
    }

    /// Whether a usual frame meets the target, whatever the margin and the multiplier take.
    fn is_on_time(&self, record: &RoundRecord) -> bool {
        let costs = || record.grants.values().map(|it| it.predicted).chain([record.unowned]);
        let (cpu_ms, gpu_ms) =
            (costs().map(|it| it.cpu_ms).sum(), costs().map(|it| it.gpu_ms).sum());
        self.outlook.busy_ms(cpu_ms, gpu_ms) <= self.outlook.target_ms()
    }

    fn changes(&self, record: &RoundRecord) -> String {
        let mut changes = Vec::new();
        let picks = self.space.agents.iter().zip(&self.chosen.places);
        for ((agent, grant), (prospects, place)) in record.grants.iter().zip(picks) {
            let (before, strategy) =
                (prospects.granted.map(|it| prospects.all[it]), grant.strategy);
            let change = match before {
                None => format!("{agent} starts at {strategy}"),
                Some(old) if grant.is_switch() => {
                    let bar = old.offer.barred.map(|it| format!(" ({})", it.explanation()));
                    let (old, bar) = (old.offer.strategy, bar.unwrap_or_default());
                    format!("{agent} goes from {old} to {strategy}{bar}")
                }
                Some(old) if old.rung != prospects.all[*place].rung => {
                    let is_whole = prospects.all[*place].rung.cut == Cut::NONE;
                    let how = if is_whole { "is back at" } else { "works at" };
                    format!("{agent} {how} {:.0}% scale", 100.0 * grant.scale.unwrap_or(1.0))
                }
                Some(_) => continue,
            };
            changes.push((importance(record, agent), change));
        }
        changes.sort_by_key(|(importance, _)| *importance);
        let rest = match changes.len().saturating_sub(MOST_NAMED) {
            0 => None,
            1 => Some("one more agent changes".to_owned()),
            more => Some(format!("{more} more agents change")),
        };
        let named = changes.into_iter().take(MOST_NAMED).map(|(_, change)| change);
        listed(named.chain(rest).collect())
            .unwrap_or_else(|| "every agent keeps its strategy".to_owned())
    }

    pub(super) fn steps(&self, record: &RoundRecord, balance: Balance) -> Steps {
        let offers = || record.offers.values().flatten();
        let search = match (self.chosen.fits, self.chosen.is_exact) {
            (false, _) => "The plan that passes the budget by least is taken",
            (true, true) => "The plan of the highest utility is taken",
            (true, false) => "The search stopped at its limit, and the best plan found is taken",
        };
        Steps {
            awareness: self.awareness(),
            analysis: format!("{}. {}.", self.cause(), self.budget(record, balance.resource)),
            negotiation: format!(
                "{} agents offered {} strategies, of which {} were barred.",
                record.offers.iter().len(),
                offers().count(),
                offers().filter(|offer| offer.barred.is_some()).count()
            ),
            arbitration: format!("{search}: {}.", self.balance(&self.chosen.places, None)),
            application: format!("From the next frame, {}.", self.changes(record)),
        }
    }

    fn awareness(&self) -> String {
        let recent = || self.store.frames().rev().take(RECENT_FRAMES);
        let mean =
            |time: fn(&FrameSample) -> f32| recent().map(time).sum::<f32>() / recent().len() as f32;
        let [cpu_speed, gpu_speed] = self.predictor.controls.forced.speeds();
        let cpu_ms = mean(|it| {
            it.cost.unowned_cpu_ms + it.lanes.iter().map(|it| it.cost.cpu_ms).sum::<f32>()
        }) / cpu_speed;
        let gpu_ms = mean(|it| {
            it.cost.unowned_gpu_ms + it.lanes.iter().filter_map(|it| it.gpu_ms).sum::<f32>()
        }) / gpu_speed;
        if !(cpu_ms + gpu_ms).is_finite() {
            return "There were no usable measurements.".to_owned();
        }
        format!(
            "The latest frames took {cpu_ms:.1} ms of CPU and {gpu_ms:.1} ms of GPU time, against a \
             target of {:.1} ms.",
            self.outlook.target_ms()
        )
    }

    /// Where the time budget comes from.
    fn budget(&self, record: &RoundRecord, resource: ResourceKind) -> String {
        let (outlook, unowned) = (self.outlook, record.unowned);
        let (outside_ms, budget_ms) = match resource {
            _ if outlook.software => (unowned.cpu_ms + unowned.gpu_ms, outlook.budget_ms),
            ResourceKind::Gpu => (unowned.gpu_ms, outlook.gpu_budget_ms),
            _ => (unowned.cpu_ms, outlook.budget_ms),
        };
        if record.forced.budget_ms.is_some() {
            return format!("A budget of {budget_ms:.2} ms is being previewed");
        }
        format!(
            "The budget is ({:.2} ms of target − {outside_ms:.2} ms that cannot be traded) × {:.2} \
             = {budget_ms:.2} ms",
            outlook.target_ms(),
            outlook.multiplier
        )
    }
}

/// What the agent that matters most would need to rise.
fn next_step(record: &RoundRecord) -> Option<String> {
    let wanting = record.grants.iter().filter_map(|(agent, it)| Some((agent, it, it.next?)));
    let (agent, _, next) =
        wanting.min_by_key(|(agent, grant, _)| (!grant.is_switch(), importance(record, *agent)))?;
    Some(format!(". For {agent}, {}", way_up(next)))
}

/// Smaller for the agents whose quality is worth more.
fn importance(record: &RoundRecord, agent: AgentId) -> i64 {
    let top = record.offers.get(agent).and_then(|offers| offers.last());
    top.map_or(0, |offer| -offer.utility as i64)
}
