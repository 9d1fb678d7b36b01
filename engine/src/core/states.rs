//! The states of the engine and of the machine, by which GORNA shares out a frame.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A word that names none of a state's values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{typed}` is not one of {known}")]
pub struct UnknownState {
    typed: String,
    known: String,
}

macro_rules! state {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$meta])* $variant,)*
        }

        impl $name {
            /// Every value, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name as people see it. Parsing takes it in any case.
            pub const fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.label())
            }
        }

        impl FromStr for $name {
            type Err = UnknownState;

            fn from_str(typed: &str) -> Result<Self, UnknownState> {
                let found = Self::ALL.iter().find(|it| it.label().eq_ignore_ascii_case(typed));
                found.copied().ok_or_else(|| UnknownState {
                    typed: typed.to_owned(),
                    known: [$($word),*].join(", ").to_lowercase(),
                })
            }
        }
    };
}

state! {
    /// What the engine is being used for. It weighs the agents and may cap the frame rate.
    ExecutionPhase {
        /// A scene is loading.
        Boot = "Boot",
        /// A game's menu, with the simulation paused.
        Menu = "Menu",
        /// The scene is being built.
        #[default]
        Editing = "Editing",
        /// The scene is playing.
        Simulation = "Simulation",
        /// Nobody is looking.
        Background = "Background",
    }
}

state! {
    /// How near the device is to its own temperature limits.
    ThermalState {
        /// Far from any limit.
        #[default]
        Cool = "Cool",
        /// Approaching the point at which it slows itself down.
        Warm = "Warm",
        /// At that point or past it.
        Throttling = "Throttling",
        /// Close to shutting down.
        Critical = "Critical",
    }
}

state! {
    /// Where the power comes from.
    BatteryState {
        /// Plugged in.
        #[default]
        Mains = "Mains",
        /// On a battery with charge to spare.
        High = "High",
        /// On a battery that is running down.
        Low = "Low",
        /// On a battery that is nearly empty.
        Critical = "Critical",
    }
}

state! {
    /// One of the three things that GORNA budgets.
    ResourceKind {
        /// Processor time. On a software adapter it includes the GPU's.
        #[default]
        Cpu = "CPU",
        /// Graphics time.
        Gpu = "GPU",
        /// Video memory.
        Vram = "VRAM",
    }
}

impl ExecutionPhase {
    /// The most frames a second that the phase allows.
    pub const fn frame_cap(self) -> Option<f32> {
        match self {
            Self::Menu => Some(30.0),
            Self::Background => Some(5.0),
            Self::Boot | Self::Editing | Self::Simulation => None,
        }
    }

    /// Whether simulated time stands still, even while playing.
    pub const fn pauses_simulation(self) -> bool {
        matches!(self, Self::Menu)
    }
}

impl ThermalState {
    /// The share of the budget that may be spent.
    pub const fn multiplier(self) -> f32 {
        match self {
            Self::Cool => 1.0,
            Self::Warm => 0.9,
            Self::Throttling => 0.6,
            Self::Critical => 0.4,
        }
    }
}

impl BatteryState {
    /// The share of the budget that may be spent.
    pub const fn multiplier(self) -> f32 {
        match self {
            Self::Mains | Self::High => 1.0,
            Self::Low => 0.8,
            Self::Critical => 0.5,
        }
    }
}
