//! What a whole run came to, as a report for people and as JSON for scripts.

use std::fmt;

use khora_engine::control::{ByAgent, FrameRecord, Outlook, Record, RoundRecord};
use khora_engine::core::{AgentId, StrategyId};
use serde::Serialize;
use serde::ser::SerializeMap;

use super::figures::{counted, maybe_ms, ms, percentile};

/// The median and the 99th percentile; both are `None` where nothing was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Spread {
    pub p50: Option<f32>,
    pub p99: Option<f32>,
}

impl Spread {
    pub(crate) fn of(values: impl IntoIterator<Item = f32>) -> Self {
        let mut values: Vec<f32> = values.into_iter().collect();
        values.sort_unstable_by(f32::total_cmp);
        Self { p50: percentile(&values, 0.5), p99: percentile(&values, 0.99) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "median {}, 99th percentile {}", maybe_ms(self.p50), maybe_ms(self.p99))
    }
}

#[derive(Clone, Debug, Default, Serialize)]
struct AgentSummary {
    offers: Vec<StrategyId>,
    strategy: StrategyId,
    health: f32,
    switches: u64,
    /// Whether it had no work in any frame.
    idle: bool,
    /// What holds it below its top strategy, if anything does.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// Totals over the records that it has been given.
#[derive(Debug, Default)]
pub(crate) struct Summary {
    missed: u64,
    rounds: u64,
    cpu_ms: Vec<f32>,
    gpu_ms: Vec<f32>,
    outlook: Outlook,
    agents: ByAgent<AgentSummary>,
}

impl Summary {
    pub(crate) fn add(&mut self, record: &Record) {
        match record {
            Record::Frame(frame) => self.add_frame(frame),
            Record::Round(round) => self.add_round(round),
        }
    }

    fn add_frame(&mut self, frame: &FrameRecord) {
        self.missed += u64::from(frame.missed);
        self.cpu_ms.push(frame.cpu_ms);
        self.gpu_ms.extend(frame.gpu_ms);
        self.outlook = frame.outlook;
        for (id, part) in frame.agents.iter() {
            self.update(id, |agent| {
                (agent.strategy, agent.health) = (part.strategy, part.health);
                agent.idle &= part.idle;
            });
        }
    }

    fn add_round(&mut self, round: &RoundRecord) {
        self.rounds += 1;
        for (id, grant) in round.grants.iter() {
            let offers = round.offers.get(id).into_iter().flatten();
            self.update(id, |agent| {
                agent.offers = offers.map(|offer| offer.strategy).collect();
                agent.strategy = grant.strategy;
                agent.switches += u64::from(grant.is_switch());
                agent.reason = grant.next.map(|_| grant.reason.clone());
            });
        }
    }

    fn update(&mut self, id: AgentId, change: impl FnOnce(&mut AgentSummary)) {
        if self.agents.get(id).is_none() {
            self.agents.insert(id, AgentSummary { idle: true, health: 1.0, ..Default::default() });
        }
        if let Some(agent) = self.agents.get_mut(id) {
            change(agent);
        }
    }

    pub(crate) fn frames(&self) -> u64 {
        self.cpu_ms.len() as u64
    }

    pub(crate) fn missed(&self) -> u64 {
        self.missed
    }

    pub(crate) fn missed_percent(&self) -> f64 {
        100.0 * self.missed as f64 / self.frames().max(1) as f64
    }

    fn switches(&self) -> u64 {
        self.agents.values().map(|agent| agent.switches).sum()
    }

    fn write_agents(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "\n{:<10} {:<12} {:<8} {:>6} {:>8}",
            "agent", "strategy", "level", "health", "changes"
        )?;
        for (id, agent) in self.agents.iter() {
            let AgentSummary { strategy, offers, health, switches, idle, .. } = agent;
            let rank = offers.iter().position(|offer| offer == strategy);
            let level = rank.map(|rank| format!("{} of {}", rank + 1, offers.len()));
            let level = if *idle { "idle".into() } else { level.unwrap_or_default() };
            writeln!(f, "{id:<10} {strategy:<12} {level:<8} {health:>6.2} {switches:>8}")?;
        }
        let working = self.agents.values().filter(|agent| !agent.idle);
        let reasons: Vec<_> = working.filter_map(|agent| agent.reason.as_deref()).collect();
        if !reasons.is_empty() {
            writeln!(f, "\nBelow top quality at the end:")?;
        }
        reasons.iter().try_for_each(|reason| writeln!(f, "  {reason}"))
    }
}

impl Serialize for Summary {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("frames", &self.frames())?;
        map.serialize_entry("missed", &self.missed)?;
        map.serialize_entry("rounds", &self.rounds)?;
        map.serialize_entry("switches", &self.switches())?;
        map.serialize_entry("target_fps", &self.outlook.target_fps)?;
        map.serialize_entry("cpu_ms", &Spread::of(self.cpu_ms.iter().copied()))?;
        map.serialize_entry("gpu_ms", &Spread::of(self.gpu_ms.iter().copied()))?;
        map.serialize_entry("agents", &self.agents)?;
        map.end()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outlook { target_fps, software, .. } = self.outlook;
        let (frames, each) = (counted(self.frames(), "frame"), ms(self.outlook.target_ms()));
        let (missed, share) = (self.missed, self.missed_percent());
        writeln!(f, "{frames} at {target_fps} fps ({each} each): {missed} missed ({share:.1}%)")?;
        writeln!(f, "CPU  {}", Spread::of(self.cpu_ms.iter().copied()))?;
        let note = if software { " (a software adapter, so it adds to the CPU's)" } else { "" };
        writeln!(f, "GPU  {}{note}", Spread::of(self.gpu_ms.iter().copied()))?;
        let changes = counted(self.switches(), "change");
        writeln!(f, "{}, {changes} of strategy", counted(self.rounds, "round"))?;
        self.write_agents(f)
    }
}
