//! What lasts from Play to Stop, through all the scenes that a game loads.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;

use super::bindings::{Bindings, Named};
use crate::core::Diagnostic;
use crate::scene::GameFile;

/// A script that makes up a name in every frame must not fill memory.
const MOST_COUNTERS: usize = 10_000;
pub(super) const LONGEST_NAME: usize = 256;

/// Numbers by name. One that was never set is 0.
#[derive(Clone, Default)]
pub(crate) struct Counters(BTreeMap<String, f64>);

impl Counters {
    pub fn get(&self, name: &str) -> f64 {
        self.0.get(name).copied().unwrap_or(0.0)
    }

    /// Says whether there was room for it.
    pub fn set(&mut self, name: &str, value: f64) -> bool {
        let has_room = self.0.len() < MOST_COUNTERS && name.len() <= LONGEST_NAME;
        match self.0.get_mut(name) {
            Some(held) => *held = value,
            None if has_room => {
                self.0.insert(name.to_owned(), value);
            }
            None => return false,
        }
        true
    }
}

/// It is a resource of one Play.
#[derive(Default)]
pub(crate) struct Playthrough {
    pub game: GameFile,
    pub bindings: Bindings,
    pub counters: Counters,
    /// As they were when the scene began, which is what a restart goes back to.
    pub counters_at_start: Counters,
    /// The first error that stopped a script.
    pub script_failure: Option<Diagnostic>,
    /// The game has itself asked about the `pause` action since the interface last looked.
    pub heeds_pause: Cell<bool>,
    /// Where chance starts from. It is 0 when every run should be the same.
    seed: u32,
}

impl Playthrough {
    /// Another for each scene, so that a restart does not repeat itself.
    pub fn next_seed(&mut self) -> u32 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9);
        self.seed
    }

    /// For the game that the scenes in `folder` belong to. What is wrong with its file is logged.
    pub fn of(folder: Option<&Path>, rebound: &Named, seed: u32) -> Self {
        let game = GameFile::around(folder).unwrap_or_else(|problem| {
            tracing::error!("{problem}");
            let folder = problem.file.as_deref().and_then(Path::parent).map(Path::to_owned);
            GameFile { folder, ..GameFile::default() }
        });
        for problem in game.problems() {
            tracing::warn!("{problem}");
        }
        Self { bindings: Bindings::of(&game.actions, rebound), game, seed, ..Self::default() }
    }
}
