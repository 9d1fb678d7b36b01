//! Which of Khora's files a file is, and checking those that are not scenes.

use std::path::Path;
use std::sync::Arc;

use khora_engine::assets::check_file;
use khora_engine::core::{Diagnostic, Severity};
use khora_engine::reflect::AssetKind;
use khora_engine::scene::{Document, GameFile, Recovery};
use khora_engine::sdk::Engine;
use ron::Value;
use serde::Deserialize;

use crate::actions::Commands;
use crate::cli::run::Replay;
use crate::session::{config, read_settings, read_state, read_views};
use crate::{app, control_room, theme, trace};

/// Any file that Khora reads, other than a scene or a model.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Theme,
    Settings,
    Profile,
    State,
    Views,
    Layout,
    Journal,
    Trace,
    Sound,
    Panorama,
    Material,
    Terrain,
    Script,
    Font,
    Game,
    Input,
    SavedGames,
    PlayerSettings,
    PluginAsset,
}

/// The RON files, each with its struct's name and the fields that no other has.
const SIGNS: [(Kind, &str, &[&str]); 7] = [
    (Kind::Game, "Game", &["actions", "include", "notices"]),
    (Kind::Theme, "Theme", &["is_dark", "surface"]),
    (Kind::Settings, "Settings", &["shortcuts"]),
    (
        Kind::Profile,
        "Profile",
        &["cpu_speed", "gpu_speed", "vram_mb", "target_fps", "cpu_score", "gpu_score"],
    ),
    (Kind::State, "State", &["theme", "ui_scale", "recent"]),
    (Kind::Views, "Views", &["views"]),
    (Kind::Layout, "Layout", &["workspace"]),
];

impl Kind {
    pub fn of(file: &Path) -> Option<Self> {
        let ends_in = |ending| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        match AssetKind::of(file) {
            Some(AssetKind::Sound) => Some(Self::Sound),
            Some(AssetKind::Environment) => Some(Self::Panorama),
            // A scene may have such a name too.
            Some(AssetKind::Material) if Document::open(file, &Arc::default()).is_err() => {
                Some(Self::Material)
            }
            Some(AssetKind::Terrain) => Some(Self::Terrain),
            Some(AssetKind::Script) => Some(Self::Script),
            Some(AssetKind::Font) => Some(Self::Font),
            Some(AssetKind::Scene) if file.ends_with(GameFile::NAME) && file.is_file() => {
                (!GameFile::is_a_scene(file)).then_some(Self::Game)
            }
            None if ends_in("input") => Some(Self::Input),
            None if ends_in("json") => match file.file_prefix()?.to_str()? {
                "saved" => Some(Self::SavedGames),
                "settings" => Some(Self::PlayerSettings),
                _ => None,
            },
            Some(AssetKind::Any) => Some(Self::PluginAsset),
            Some(AssetKind::Scene) if file.is_file() => Self::of_ron(&config::read(file).ok()?),
            None if trace::is_trace(file) => Some(Self::Trace),
            None if Recovery::is_journal(file) => Some(Self::Journal),
            _ => None,
        }
    }

    fn of_ron(text: &str) -> Option<Self> {
        /// Reading one gives the name of any other struct, even in a file that goes wrong later.
        #[derive(Deserialize)]
        struct Scene {}

        if let Err(ron::Error::ExpectedDifferentStructName { found, .. }) =
            ron::from_str::<Scene>(text).map_err(|error| error.code)
        {
            let sign = SIGNS.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(&found));
            return sign.map(|(kind, ..)| *kind);
        }
        let Ok(Value::Map(fields)) = ron::from_str(text) else { return None };
        let has = |name: &&str| fields.get(&Value::String((*name).into())).is_some();
        let sign = SIGNS.iter().find(|(.., own)| own.iter().any(has) && !has(&"entities"));
        sign.map(|(kind, ..)| *kind)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Theme => "a theme",
            Self::Settings => "settings",
            Self::Profile => "a device profile",
            Self::State => "the editor's state",
            Self::Views => "the editor's views",
            Self::Layout => "a layout",
            Self::Journal => "a journal",
            Self::Trace => "a trace",
            Self::Sound => "a sound",
            Self::Panorama => "a panorama",
            Self::Material => "a material",
            Self::Terrain => "a terrain",
            Self::Script => "a script",
            Self::Font => "a font",
            Self::Game => "a game's file",
            Self::Input => "recorded input",
            Self::SavedGames => "saved games",
            Self::PlayerSettings => "a player's settings",
            Self::PluginAsset => "a plugin's asset",
        }
    }

    /// The file's warnings, or why it is refused.
    pub fn check(
        self,
        file: &Path,
        engine: &Engine,
        commands: &Commands,
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let checked = match self {
            Self::Theme => theme::read_theme(file).map(|_| Vec::new()),
            Self::Settings => read_settings(file).map(|settings| {
                let mistakes = commands.clone().rebind(&settings.shortcuts).into_iter();
                mistakes.map(|cause| Diagnostic::warning(cause).in_file(file)).collect()
            }),
            Self::Profile => control_room::read_profile(file).map(|_| Vec::new()),
            Self::State => read_state(file).map(|_| Vec::new()),
            Self::Views => read_views(file).map(|_| Vec::new()),
            Self::Layout => app::Layout::check(file).map(|()| Vec::new()),
            Self::Journal => {
                return Recovery::read(file, engine.registry()).map(|it| it.warnings().to_vec());
            }
            Self::Trace => trace::read(file, drop).map(|read| read.warnings),
            Self::Game => GameFile::open(file).map(|game| game.problems()),
            Self::Input => Replay::open(file).map(|_| Vec::new()),
            Self::Sound
            | Self::Panorama
            | Self::Material
            | Self::Terrain
            | Self::Script
            | Self::Font
            | Self::SavedGames
            | Self::PlayerSettings
            | Self::PluginAsset => check_file(file),
        };
        // The editor only warns of a file that it can do without.
        checked.map_err(|mut refusal| {
            refusal.severity = Severity::Error;
            vec![refusal]
        })
    }
}
