//! Agents' and strategies' names, as people type them.

use super::runner::AgentRunner;
use crate::core::{AgentId, StrategyId, likely_word};

/// A name that no agent or strategy has, with those that there are.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownName(String);

/// Finds names among those of the agents.
#[derive(Clone, Copy)]
pub(in crate::sdk) struct Names<'a>(pub(super) &'a [AgentRunner]);

impl Names<'_> {
    /// The agent with this name, in any letter case.
    pub fn agent(self, typed: &str) -> Result<AgentId, UnknownName> {
        let found = self.agents().find(|agent| is_spelt(agent.as_str(), typed));
        found.ok_or_else(|| self.no_agent(typed))
    }

    /// The agent's strategy with this name, in any letter case; none for a blank one.
    pub fn strategy(self, agent: AgentId, typed: &str) -> Result<Option<StrategyId>, UnknownName> {
        match self.strategies(agent).find(|strategy| is_spelt(strategy.as_str(), typed)) {
            None if !typed.trim().is_empty() => Err(self.no_strategy(agent, typed)),
            found => Ok(found),
        }
    }

    pub fn check(self, agent: AgentId, strategy: Option<StrategyId>) -> Result<(), UnknownName> {
        match strategy {
            _ if self.agents().all(|known| known != agent) => Err(self.no_agent(agent.as_str())),
            Some(strategy) if self.strategies(agent).all(|known| known != strategy) => {
                Err(self.no_strategy(agent, strategy.as_str()))
            }
            _ => Ok(()),
        }
    }

    fn agents(self) -> impl Iterator<Item = AgentId> {
        self.0.iter().map(|runner| runner.id)
    }

    /// From the lowest quality to the highest.
    pub fn strategies(self, agent: AgentId) -> impl Iterator<Item = StrategyId> {
        let named = self.0.iter().filter(move |runner| runner.id == agent);
        named.flat_map(|runner| runner.offers.iter().map(|offer| offer.strategy_id))
    }

    fn no_agent(self, typed: &str) -> UnknownName {
        let known: Vec<_> = self.agents().map(AgentId::as_str).collect();
        let (list, advice) = (known.join(", "), advice(typed, known));
        UnknownName(format!("there is no agent `{typed}`; the agents are {list}{advice}"))
    }

    fn no_strategy(self, agent: AgentId, typed: &str) -> UnknownName {
        let known: Vec<_> = self.strategies(agent).map(StrategyId::as_str).collect();
        let (list, advice) = (known.join(", "), advice(typed, known));
        UnknownName(format!("{agent} has no strategy `{typed}`; it offers {list}{advice}"))
    }
}

fn is_spelt(name: &str, typed: &str) -> bool {
    name.to_lowercase() == typed.trim().to_lowercase()
}

fn advice(typed: &str, known: Vec<&str>) -> String {
    let likely = likely_word(typed.trim(), known);
    likely.map(|word| format!("; did you mean `{word}`?")).unwrap_or_default()
}
