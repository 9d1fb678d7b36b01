//! An agent's lanes.

use super::{Lane, LaneKind};

/// The lanes of one agent. Whatever it holds is offered in the next round.
#[derive(Default)]
pub struct LaneRegistry {
    lanes: Vec<Box<dyn Lane>>,
}

impl LaneRegistry {
    /// An empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a lane, and returns the one that had its strategy name before.
    pub fn register(&mut self, lane: Box<dyn Lane>) -> Option<Box<dyn Lane>> {
        let name = lane.strategy_name();
        if let Some(held) = self.lanes.iter_mut().find(|held| held.strategy_name() == name) {
            return Some(std::mem::replace(held, lane));
        }
        self.lanes.push(lane);
        None
    }

    /// The lane with this strategy name.
    pub fn get(&self, strategy: &str) -> Option<&dyn Lane> {
        self.all().find(|lane| lane.strategy_name() == strategy)
    }

    /// The lane with this strategy name, for running.
    pub fn get_mut(&mut self, strategy: &str) -> Option<&mut dyn Lane> {
        self.all_mut().find(|lane| lane.strategy_name() == strategy)
    }

    /// The lanes that do one kind of work.
    pub fn find_by_kind(&self, kind: LaneKind) -> impl Iterator<Item = &dyn Lane> {
        self.all().filter(move |lane| lane.lane_kind() == kind)
    }

    /// Every lane, in the order of registration.
    pub fn all(&self) -> impl Iterator<Item = &dyn Lane> {
        self.lanes.iter().map(Box::as_ref)
    }

    /// Every lane, for running.
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut dyn Lane> {
        self.lanes.iter_mut().map(Box::as_mut)
    }
}

impl<L: Lane> FromIterator<L> for LaneRegistry {
    fn from_iter<I: IntoIterator<Item = L>>(lanes: I) -> Self {
        let mut registry = Self::new();
        for lane in lanes {
            registry.register(Box::new(lane));
        }
        registry
    }
}
