//! What a player chooses, and what the program around a game offers.

use std::path::PathBuf;

use super::kept_file::KeptFile;
use crate::assets::player_files::{Choices, Quality};

/// What a program that plays one game gives it. With one, the `settings` action opens a menu of
/// fullscreen, volume, quality, controls and licences.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Host {
    /// Where saved games and settings are kept. With none, they last until the program ends.
    pub data_folder: Option<PathBuf>,
    /// The licence notices that the menu shows.
    pub notices: String,
    /// Whether the `pause` action opens that menu too, while the game does not listen for it.
    pub pauses_to_settings: bool,
}

impl Host {
    /// The folder that the system has for the data of the game of this title.
    pub fn usual_folder(title: &str) -> Option<PathBuf> {
        let is_plain = |letter: char| letter.is_alphanumeric() || letter == ' ' || letter == '-';
        let name: String =
            title.chars().map(|it| if is_plain(it) { it } else { '_' }).take(60).collect();
        // The ending keeps it from being a name that Windows reserves.
        let folder = format!("{} data", name.trim());
        Some(directories::BaseDirs::new()?.data_dir().join("khora-games").join(folder))
    }
}

/// It is a resource.
#[derive(Default)]
pub(crate) struct Options {
    pub choices: Choices,
    pub host: Option<Host>,
    /// The quality that the agents have been told of.
    pub imposed: Quality,
    file: Option<KeptFile>,
}

impl Options {
    pub fn under(host: Host) -> Self {
        let opened = host.data_folder.as_deref().map(KeptFile::open);
        let (file, choices) = opened.unzip();
        Self { choices: choices.unwrap_or_default(), host: Some(host), file, ..Self::default() }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Choices)) {
        change(&mut self.choices);
        if let Some(file) = &self.file {
            file.write(&self.choices);
        }
    }
}
