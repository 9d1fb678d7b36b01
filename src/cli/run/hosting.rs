//! What a game is given when it is played by itself: its title, its notices and a place for its data.

use std::path::{Path, PathBuf};

use khora_engine::scene::{Document, GameFile};
use khora_engine::sdk::Host;

use crate::session::{file_name, short_name};

/// The notices of all that Khora is built from.
pub(in crate::cli) const LICENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/licences.txt"));

/// Whose program is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Program {
    Khora,
    PackedGame,
}

pub(super) struct Hosting {
    pub title: String,
    pub icon: Option<PathBuf>,
    pub host: Host,
}

impl Hosting {
    /// What is wrong with the game's file is told when play begins.
    pub fn of(scene: &Path, document: &Document, program: Program) -> Self {
        let game = GameFile::around(document.folder()).unwrap_or_default();
        let own = Some(game.title.trim().to_owned()).filter(|title| !title.is_empty());
        let named_by = match program {
            Program::Khora => scene.to_owned(),
            Program::PackedGame => std::env::current_exe().unwrap_or_else(|_| scene.to_owned()),
        };
        let name = own.clone().unwrap_or_else(|| short_name(&named_by));
        let mut host = Host::default();
        // A scene that is only being looked at has no name of its own to keep anything under.
        if program == Program::PackedGame || own.is_some() {
            host.data_folder = Host::usual_folder(&name);
        }
        (host.notices, host.pauses_to_settings) = (notices(&game), program == Program::PackedGame);
        let title = match program {
            Program::Khora => own.unwrap_or_else(|| format!("{} - Khora", file_name(scene))),
            Program::PackedGame => name,
        };
        Self { title, icon: game.icon, host }
    }
}

/// The game's own, and then Khora's.
pub(in crate::cli) fn notices(game: &GameFile) -> String {
    game.notice_texts().map(|text| text + "\n\n").collect::<String>() + LICENCES
}
