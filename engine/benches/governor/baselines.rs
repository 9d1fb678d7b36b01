//! What engines usually do: trust declared costs, or step along a quality ladder.

use crate::agents::AGENTS;
use crate::briefing::Briefing;
use crate::machine::{Costs, FRAME_MS, Plan, vram_mb};

fn is_valid(ms: f64) -> bool {
    ms.is_finite() && ms > 0.0
}

fn decides_in(frame: usize) -> bool {
    frame.is_multiple_of(3)
}

pub struct Greedy<'a> {
    declared: &'a Costs,
    unowned: [f64; 2],
    plan: Plan,
}

impl<'a> Greedy<'a> {
    pub fn new(declared: &'a Costs) -> Self {
        Self { declared, unowned: [2.5, 1.0], plan: Plan::default() }
    }

    pub fn decide(&mut self, briefing: &Briefing) -> Plan {
        if !decides_in(briefing.frame) {
            return self.plan;
        }
        self.plan = Plan::default();
        for agent in [3, 0, 1, 4, 2] {
            while self.plan[agent] + 1 < self.declared[agent].len() {
                let mut raised = self.plan;
                raised[agent] += 1;
                let cost = |at: usize| {
                    self.declared.iter().zip(raised).map(|(it, level)| it[level][at]).sum::<f64>()
                };
                if (0..2).any(|at| cost(at) + self.unowned[at] > 0.85 * FRAME_MS)
                    || vram_mb(&raised) > briefing.vram_cap_mb
                {
                    break;
                }
                self.plan = raised;
            }
        }
        self.plan
    }
}

struct Rungs {
    /// The agent that each step up raises.
    steps: Vec<usize>,
    height: usize,
    /// Frame times since the last move.
    history: Vec<f64>,
    moved_at: usize,
}

pub struct Ladder([Rungs; 2]);

impl Ladder {
    pub fn new(declared: &Costs) -> Self {
        Self([(0, &[3, 4][..], 2), (1, &[0, 1, 2][..], 5)].map(
            |(resource, agents, height): (usize, &[usize], _)| {
                let mut levels = Plan::default();
                let next = || {
                    let gain = |agent: usize| {
                        let (level, table) = (levels[agent], AGENTS[agent].1);
                        (table[level + 1][3] - table[level][3])
                            / (table[level + 1][resource] - table[level][resource])
                    };
                    let open = agents
                        .iter()
                        .copied()
                        .filter(|agent| levels[*agent] + 1 < declared[*agent].len());
                    let best = open.max_by(|a, b| gain(*a).total_cmp(&gain(*b)))?;
                    levels[best] += 1;
                    Some(best)
                };
                Rungs {
                    steps: std::iter::from_fn(next).collect(),
                    height,
                    history: Vec::new(),
                    moved_at: 0,
                }
            },
        ))
    }

    fn plan(&self) -> Plan {
        let mut plan = Plan::default();
        self.0
            .iter()
            .flat_map(|rungs| &rungs.steps[..rungs.height])
            .for_each(|agent| plan[*agent] += 1);
        plan
    }

    pub fn decide(&mut self, briefing: &Briefing) -> Plan {
        let before = self.0.each_ref().map(|rungs| rungs.height);
        for (resource, rungs) in self.0.iter_mut().enumerate() {
            let fresh = briefing.report.filter(|report| report.frame >= rungs.moved_at);
            rungs
                .history
                .extend(fresh.map(|report| report.totals[resource]).filter(|ms| is_valid(*ms)));
            if decides_in(briefing.frame) {
                rungs.height = rungs.wanted();
            }
        }
        while decides_in(briefing.frame)
            && vram_mb(&self.plan()) > briefing.vram_cap_mb
            && self.0[1].height > 0
        {
            self.0[1].height -= 1;
        }
        for (rungs, _) in
            self.0.iter_mut().zip(before).filter(|(rungs, before)| rungs.height != *before)
        {
            rungs.history.clear();
            rungs.moved_at = briefing.frame;
        }
        self.plan()
    }
}

impl Rungs {
    fn wanted(&self) -> usize {
        let median = |frames: usize| {
            let mut recent = self.history[self.history.len().checked_sub(frames)?..].to_vec();
            recent.sort_by(f64::total_cmp);
            Some(recent[(frames - 1) / 2].midpoint(recent[frames / 2]) / FRAME_MS)
        };
        match self.history[..] {
            [.., a, b] if a.min(b) > FRAME_MS => self
                .height
                .saturating_sub((1 + ((a.min(b) / FRAME_MS - 1.0) * 10.0) as usize).min(5)),
            _ if median(15).is_some_and(|share| share > 0.85) => self.height.saturating_sub(1),
            _ if median(60).is_some_and(|share| share < 0.7) => {
                self.steps.len().min(self.height + 1)
            }
            _ => self.height,
        }
    }
}
