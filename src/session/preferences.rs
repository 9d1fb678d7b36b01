//! What the editor keeps between runs: `settings.ron`, which is the user's to write, and
//! `state.ron`, which is the editor's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use khora_engine::control::Target;
use khora_engine::core::Diagnostic;
use khora_engine::infra::files::write_atomically;
use serde::{Deserialize, Serialize};

use super::config;

const VERSION: u32 = 1;
const MOST_RECENT: usize = 10;
const SETTINGS: &str = "settings.ron";
const STATE: &str = "state.ron";
const SETTINGS_TEMPLATE: &str = include_str!("../../assets/settings.ron");

/// Where the editor keeps its own files. With `None` it keeps nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Folders {
    pub config: Option<PathBuf>,
    pub recovery: Option<PathBuf>,
}

impl Folders {
    pub fn of_user() -> Self {
        let Some(own) = directories::ProjectDirs::from("", "", "Khora") else {
            return Self::default();
        };
        let recovery = own.state_dir().unwrap_or(own.data_local_dir()).join("recovery");
        Self { config: Some(own.config_dir().into()), recovery: Some(recovery) }
    }

    pub fn in_config(&self, name: &str) -> Option<PathBuf> {
        self.config.as_ref().map(|folder| folder.join(name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SnapSteps {
    pub metres: f32,
    pub degrees: f32,
    pub scale: f32,
}

impl Default for SnapSteps {
    fn default() -> Self {
        Self { metres: 0.5, degrees: 15.0, scale: 0.1 }
    }
}

/// What the viewport's switches were left at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Switches {
    pub snap: bool,
    pub snap_relative: bool,
    pub snap_to_surfaces: bool,
    pub snap_to_vertices: bool,
    pub scrolling_orbits: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    version: u32,
    /// Each command's keys, by its id.
    pub shortcuts: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    version: u32,
    pub theme: String,
    pub ui_scale: f32,
    pub target: Target,
    pub live: bool,
    pub snap: SnapSteps,
    pub recent: Vec<PathBuf>,
    /// The scenes in the tabs.
    pub open: Vec<PathBuf>,
    pub asset_folders: Vec<PathBuf>,
    pub switches: Switches,
    pub favourites: Vec<PathBuf>,
    /// In points.
    pub thumbnail_size: f32,
}

impl Default for State {
    fn default() -> Self {
        let (snap, recent, open, asset_folders, switches, favourites) = Default::default();
        Self {
            version: VERSION,
            theme: "Dark".into(),
            ui_scale: 1.0,
            target: Target::Auto,
            live: true,
            snap,
            recent,
            open,
            asset_folders,
            switches,
            favourites,
            thumbnail_size: 62.0,
        }
    }
}

pub(crate) struct Preferences {
    pub folders: Folders,
    pub settings: Settings,
    pub state: State,
    /// What the state's file holds, or `None` if that must be left alone.
    written: Option<State>,
    has_failed: bool,
}

pub(crate) fn read_settings(file: &Path) -> Result<Settings, Diagnostic> {
    config::load(file, VERSION, |settings: &Settings| settings.version)
}

pub(crate) fn read_state(file: &Path) -> Result<State, Diagnostic> {
    config::load(file, VERSION, |state: &State| state.version)
}

/// A file that is not there gives the defaults.
fn read_if_there<T: Default>(
    file: Option<PathBuf>,
    read: fn(&Path) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let Some(file) = file.filter(|file| file.exists()) else { return Ok(T::default()) };
    read(&file).map_err(|mut problem| {
        problem.message += "; the defaults are used, and the file is left as it is";
        problem
    })
}

impl Preferences {
    pub(super) fn load(folders: Folders) -> (Self, Vec<Diagnostic>) {
        let state = read_if_there(folders.in_config(STATE), read_state);
        let written = state.clone().ok();
        let mut preferences = Self {
            folders,
            settings: Settings::default(),
            state: written.clone().unwrap_or_default(),
            written,
            has_failed: false,
        };
        let problems = state.err().into_iter().chain(preferences.reload_settings().err()).collect();
        (preferences, problems)
    }

    pub fn settings_file(&self) -> Option<PathBuf> {
        self.folders.in_config(SETTINGS)
    }

    pub fn reload_settings(&mut self) -> Result<(), Diagnostic> {
        self.settings = Settings::default();
        self.settings = read_if_there(self.settings_file(), read_settings)?;
        Ok(())
    }

    /// Writes a commented settings file unless there is one, and returns its path.
    pub fn create_settings(&self) -> Result<PathBuf, Diagnostic> {
        self.create(SETTINGS, SETTINGS_TEMPLATE)
    }

    /// Writes `text` to a file in the editor's folder unless that exists, and returns its path.
    pub fn create(&self, name: &str, text: &str) -> Result<PathBuf, Diagnostic> {
        let file = self
            .folders
            .in_config(name)
            .ok_or_else(|| Diagnostic::error("there is no home folder to keep it in"))?;
        if file.exists() { Ok(file) } else { write_creating_folder(&file, text).map(|()| file) }
    }

    pub(super) fn remember(&mut self, file: &Path) {
        // RON cannot hold a path that is not Unicode.
        self.state.recent.retain(|known| known != file);
        self.state.recent.splice(..0, file.to_str().map(PathBuf::from));
        self.state.recent.truncate(MOST_RECENT);
    }

    /// Writes the state if it has changed. A failure is told once, and each change tries again.
    pub fn save_state(&mut self) -> Result<(), Diagnostic> {
        let Some(file) = self
            .written
            .take_if(|written| *written != self.state)
            .and(self.folders.in_config(STATE))
        else {
            return Ok(());
        };
        let text = ron::ser::to_string_pretty(&self.state, Default::default())
            .map_err(|error| Diagnostic::warning(error.to_string()))?;
        let outcome = write_creating_folder(&file, &text);
        self.written = Some(self.state.clone());
        let had_failed = std::mem::replace(&mut self.has_failed, outcome.is_err());
        if had_failed { Ok(()) } else { outcome }
    }
}

pub(crate) fn write_creating_folder(file: &Path, text: &str) -> Result<(), Diagnostic> {
    let written = file
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| write_atomically(file, text.as_bytes()));
    written.map_err(|error| {
        Diagnostic::warning(format!("it cannot be written: {error}")).in_file(file)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_with_tabs_opens_whole() {
        let state = read_state(Path::new("tests/frozen/state-with-tabs.ron")).unwrap();
        assert_eq!(state.open, ["yard.ron", "hall.ron"].map(PathBuf::from));
        assert_eq!(state.favourites, [Path::new("kit/wall.glb")]);
        assert_eq!(state.thumbnail_size, 96.0);
        let on = state.switches;
        assert!(on.snap && on.snap_relative && on.snap_to_surfaces && on.snap_to_vertices);
        assert!(on.scrolling_orbits);
    }
}
