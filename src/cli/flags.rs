//! Flag values that several subcommands take.

use std::str::FromStr;

use khora_engine::core::{AgentId, StrategyId};

pub(super) fn number(text: &str, least: f32, most: f32) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|it| (least..=most).contains(it))
        .ok_or(format!("expected a number from {least} to {most}"))
}

/// With or without its sign.
pub(super) fn percent(text: &str) -> Result<f32, String> {
    number(text.trim_end_matches('%'), 0.0, 100.0)
}

/// A picture's size in pixels, typed as `WxH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Size {
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Size {
    const LONGEST_SIDE: u32 = 8192;

    pub(super) fn pixels(self) -> glam::UVec2 {
        glam::UVec2::new(self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |side: &str| {
            side.trim().parse().ok().filter(|pixels| (1..=Self::LONGEST_SIDE).contains(pixels))
        };
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }))
            .ok_or_else(|| {
                format!("expected WxH such as 1280x720, each side from 1 to {}", Self::LONGEST_SIDE)
            })
    }
}

/// A strategy that an agent must keep, typed as `AGENT=STRATEGY`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pin {
    pub(super) agent: AgentId,
    pub(super) strategy: StrategyId,
}

impl FromStr for Pin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (agent, strategy) =
            text.split_once('=').ok_or("expected AGENT=STRATEGY, such as shadow=low")?;
        Ok(Self {
            agent: AgentId::from_text(agent.trim()),
            strategy: StrategyId::from_text(strategy.trim()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_two_sides_that_a_texture_can_have() {
        assert_eq!("320x180".parse(), Ok(Size { width: 320, height: 180 }));
        for wrong in ["320", "0x180", "320x", "-1x5", "99999x2"] {
            assert!(wrong.parse::<Size>().is_err(), "{wrong}");
        }
    }
}
