//! Names of agents, strategies and passes. They are `Copy`, so telemetry carries them without allocating.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize};

/// Keeps one copy of `name` for the life of the process.
pub(crate) fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = names.get(name) {
        return known;
    }
    let kept = &*String::from(name).leak();
    names.insert(kept);
    kept
}

macro_rules! name_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(&'static str);

        impl $name {
            /// A name written in code.
            pub const fn new(name: &'static str) -> Self {
                Self(name)
            }

            /// A name read at run time, from a file or a flag.
            pub fn from_text(name: &str) -> Self {
                Self(intern(name))
            }

            /// The name as people see it.
            pub const fn as_str(self) -> &'static str {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.0)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer).map(|name| Self::from_text(&name))
            }
        }
    };
}

name_type! {
    /// Names an agent in pins, traces and panels.
    AgentId
}

name_type! {
    /// Names one of an agent's strategies; it is its lane's `strategy_name`.
    StrategyId
}

name_type! {
    /// Names a part of an agent's work on the GPU.
    PassName
}

impl AgentId {
    /// Draws the picture.
    pub const RENDER: Self = Self("render");
    /// Draws shadow maps.
    pub const SHADOW: Self = Self("shadow");
    /// Steps rigid bodies.
    pub const PHYSICS: Self = Self("physics");
    /// Mixes sound.
    pub const AUDIO: Self = Self("audio");
    /// Loads and uploads assets.
    pub const ASSET: Self = Self("asset");
    /// Projects and journals the document, and propagates transforms.
    pub const SCENE: Self = Self("scene");
    /// Regroups the world's pages.
    pub const ECS: Self = Self("ecs");
    /// Runs game systems and scripts.
    pub const SCRIPT: Self = Self("script");
    /// Poses models.
    pub const ANIMATION: Self = Self("animation");
    /// Draws particles.
    pub const PARTICLES: Self = Self("particles");
}

/// Stands for the strategy of an agent that has no lane.
impl Default for StrategyId {
    fn default() -> Self {
        Self::new("none")
    }
}
