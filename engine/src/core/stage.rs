//! The parts of a frame.

use std::cmp::Ordering;

/// When in a frame an agent works. Stages run one after another, and compare in that order:
/// Prepare, Script, Animate, Simulate, Extract, Present, Upkeep. In each, all essential work comes
/// first, and then the agents' lanes, in the order in which the agents were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Before game systems: the document is projected and assets come in.
    Prepare,
    /// After game systems, with their transforms propagated: physics and the like move things.
    Simulate,
    /// After transforms have propagated: sound and picture.
    Present,
    /// Last, with the time that is left.
    Upkeep,
    /// Game systems run.
    Script,
    /// Between game systems and physics: things are posed.
    Animate,
    /// Nothing moves any more: transforms propagate, and the GPU's copy of the world follows.
    Extract,
}

impl Stage {
    /// In the frame's order. That of the variants is fixed by their released numbers.
    pub(crate) const ALL: [Self; 7] = [
        Self::Prepare,
        Self::Script,
        Self::Animate,
        Self::Simulate,
        Self::Extract,
        Self::Present,
        Self::Upkeep,
    ];
}

impl Ord for Stage {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |stage: &Self| Self::ALL.iter().position(|it| it == stage);
        place(self).cmp(&place(other))
    }
}

impl PartialOrd for Stage {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
