//! What the program around a game tells the engine, and asks of it.

use glam::Vec2;

use super::{Engine, Host};
use crate::assets::player_files::Quality;
use crate::core::{AgentId, Diagnostic, StrategyId};
use crate::data::Entity;
use crate::game::{Interface, Options, Playthrough, Saves};
use crate::lanes::audio::Sounds;
use crate::script::{ScriptTime, Scripts};

impl Quality {
    /// The strategies that it pins. The other agents still adapt.
    fn pins(self) -> [(AgentId, Option<&'static str>); 3] {
        let [render, shadow, particles] = match self {
            Self::Auto => [None; 3],
            Self::Low => ["low", "low", "low"].map(Some),
            Self::Medium => ["medium", "medium", "medium"].map(Some),
            Self::High => ["ultra", "high", "full"].map(Some),
        };
        [(AgentId::RENDER, render), (AgentId::SHADOW, shadow), (AgentId::PARTICLES, particles)]
    }
}

impl Engine {
    /// Reads the player's settings and saved games, and keeps them from now on. Call it before Play.
    pub fn host(&mut self, host: Host) {
        self.resources.insert(host.data_folder.as_deref().map(Saves::kept_in).unwrap_or_default());
        self.resources.insert(Options::under(host));
        self.follow_options();
    }

    /// Whether the game wants the cursor left free, as for a menu.
    pub fn frees_cursor(&self) -> bool {
        self.play.as_ref().is_some_and(|play| play.game.frees_cursor())
    }

    /// A counter of the latest Play.
    pub fn counter(&self, name: &str) -> f64 {
        self.resources.get::<Playthrough>().map_or(0.0, |game| game.counters.get(name))
    }

    /// The first error that has stopped a script in the latest Play. It has been logged.
    pub fn script_failure(&self) -> Option<Diagnostic> {
        self.resources.get::<Playthrough>()?.script_failure.clone()
    }

    /// What each script of the played scene takes, and how many bytes they hold together.
    #[doc(hidden)]
    pub fn script_costs(&self) -> (Vec<ScriptTime>, usize) {
        self.resources.get::<Scripts>().map(|it| (it.times(), it.memory_used())).unwrap_or_default()
    }

    /// Where a part of the interface was last shown: its top left and bottom right corners, as shares
    /// of the picture.
    #[doc(hidden)]
    pub fn place_on_screen(&self, entity: Entity) -> Option<[Vec2; 2]> {
        self.resources.get::<Interface>()?.corners_of(entity)
    }

    pub(super) fn follow_options(&mut self) {
        if let Some(saves) = self.resources.get_mut::<Saves>() {
            saves.end_frame();
        }
        let Some(options) = self.resources.get_mut::<Options>() else { return };
        let (quality, volume) = (options.choices.quality, options.choices.volume.min(100));
        if std::mem::replace(&mut options.imposed, quality) != quality {
            for (agent, strategy) in quality.pins() {
                // A plugin's agent in a built-in one's place has strategies of its own, and adapts.
                self.governor.pin(agent, strategy.map(StrategyId::new)).ok();
            }
        }
        if let Some(sounds) = self.resources.get_mut::<Sounds>() {
            // Loudness is heard by ratios, so even steps of the square sound more even.
            sounds.volume = (f32::from(volume) / 100.0).powi(2);
        }
    }
}
