//! The named colours that panels paint with.

use egui::Color32;
use khora_engine::control::ByAgent;
use khora_engine::core::AgentId;
use serde::{Deserialize, Deserializer, de};

/// Declares a group of colours, each written as `"#rrggbb"` in a theme file.
macro_rules! colors {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Deserialize, PartialEq)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$field_doc])* #[serde(deserialize_with = "color")] pub $field: Color32,)*
        }
    };
}

colors! {
    /// Backgrounds.
    Surface {
        /// Behind the bars and between panels.
        window,
        panel,
        /// Buttons, headers and cards.
        raised,
        /// Inside text fields and plots.
        field,
        hover,
        border,
    }
}

colors! {
    /// Text, by emphasis.
    Text { strong, normal, weak }
}

colors! {
    /// How things stand; each reads as text on a panel.
    Status {
        good,
        warning,
        error,
        info,
        /// A state that the user has forced.
        forced,
    }
}

colors! {
    /// What is drawn over the scene.
    ViewportColors {
        x,
        y,
        z,
        /// Around the selection.
        outline,
        /// The handle under the pointer.
        highlight,
        /// Handles and icons that belong to no axis.
        gizmo,
        collider,
        /// The plate behind tools and labels.
        overlay,
        overlay_text,
    }
}

colors! {
    /// Lines and marks in plots.
    Chart { budget, unowned, missed, round, grid }
}

/// One look for the whole editor.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(crate) struct Theme {
    pub(super) version: u32,
    pub is_dark: bool,
    /// Whether every control has a border.
    #[serde(default)]
    pub outlined: bool,
    pub surface: Surface,
    pub text: Text,
    #[serde(deserialize_with = "color")]
    pub accent: Color32,
    /// Text on the accent colour.
    #[serde(deserialize_with = "color")]
    pub on_accent: Color32,
    /// Behind selected rows and text.
    #[serde(deserialize_with = "color")]
    pub selection: Color32,
    pub status: Status,
    pub viewport: ViewportColors,
    pub chart: Chart,
    #[serde(deserialize_with = "agent_colors")]
    agents: Vec<Color32>,
    /// The engine's list, whose agents take those colours in order.
    #[serde(skip)]
    pub agent_order: Vec<AgentId>,
}

/// Version 1 of the format has at least so many in `agents`.
const LEAST_AGENT_COLORS: usize = 8;
/// Of a turn. Hues this far apart never repeat, and neighbours differ most.
const GOLDEN_ANGLE: f32 = 0.381_966;

impl Theme {
    /// The colour of X, Y or Z.
    pub(crate) fn axis(&self, index: usize) -> Color32 {
        match index {
            0 => self.viewport.x,
            1 => self.viewport.y,
            2 => self.viewport.z,
            _ => self.text.weak,
        }
    }

    /// An agent's colour, the same in every panel and every run. Those past the theme's own get other
    /// hues of its first.
    pub(crate) fn agent(&self, agent: AgentId) -> Color32 {
        // One that only a trace knows goes by its name.
        let by_name =
            || self.agent_order.len() + agent.as_str().bytes().map(usize::from).sum::<usize>() % 16;
        let place = self.place_of(agent).unwrap_or_else(by_name);
        self.agents.get(place).copied().unwrap_or_else(|| {
            let mut color = egui::ecolor::Hsva::from(self.agents[0]);
            color.h = (color.h + place as f32 * GOLDEN_ANGLE).fract();
            color.into()
        })
    }

    /// In the engine's order, and then any that it does not have.
    pub(crate) fn in_order<'a, T>(&self, agents: &'a ByAgent<T>) -> Vec<(AgentId, &'a T)> {
        let mut sorted: Vec<_> = agents.iter().collect();
        sorted.sort_by_key(|(agent, _)| self.place_of(*agent).unwrap_or(usize::MAX));
        sorted
    }

    fn place_of(&self, agent: AgentId) -> Option<usize> {
        self.agent_order.iter().position(|known| *known == agent)
    }
}

struct Hex(Color32);

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let parsed = text.is_ascii().then(|| Color32::from_hex(text.trim()).ok()).flatten();
        parsed.map(Self).ok_or_else(|| {
            de::Error::custom(format!("{text:?} is not a colour; write it as \"#rrggbb\""))
        })
    }
}

fn color<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Color32, D::Error> {
    Hex::deserialize(deserializer).map(|hex| hex.0)
}

fn agent_colors<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Color32>, D::Error> {
    let colors = Vec::<Hex>::deserialize(deserializer)?;
    if colors.len() < LEAST_AGENT_COLORS {
        return Err(de::Error::custom(format!(
            "`agents` needs at least {LEAST_AGENT_COLORS} colours"
        )));
    }
    Ok(colors.into_iter().map(|hex| hex.0).collect())
}
