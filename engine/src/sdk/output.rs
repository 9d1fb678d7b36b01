//! Keeping what is written away from the files that the scene reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Engine;
use crate::core::Diagnostic;
use crate::data::Entity;
use crate::infra::files::is_same_file;
use crate::pack::Contents;
use crate::reflect::Value;
use crate::scene::GameFile;

impl Engine {
    /// Refuses `path` as a place for output if the scene reads it: the scene's own file, a prefab,
    /// a model with its buffers and textures, a sound, a panorama, or a file of its game. It may wait for assets.
    #[doc(hidden)]
    pub fn check_output(&mut self, path: &Path) -> Result<(), Diagnostic> {
        if !path.is_file() {
            return Ok(());
        }
        self.wait_for_assets();
        let scenes = [&self.document, self.played_scene()];
        let has_played = self.play.is_some() || self.ended.is_some();
        let is_it = |file: &Path| is_same_file(file, path);
        let role = if scenes.iter().filter_map(|scene| scene.path()).any(is_it) {
            "it is the scene itself".to_owned()
        } else if scenes.iter().flat_map(|scene| scene.prefab_files()).any(is_it) {
            "the scene uses it as a prefab".to_owned()
        } else if self.files_of_the_game().files().any(is_it) {
            "the game uses it".to_owned()
        } else {
            // A game may have let go of a model that it needs again when it is next played.
            let mut read = self.assets.files_read().filter(|it| it.is_wanted || has_played);
            match read.find(|read| is_it(read.file)) {
                None => return Ok(()),
                Some(read) if is_it(read.asset) => "the scene uses it".to_owned(),
                Some(read) => format!("it is part of {}", read.asset.display()),
            }
        };
        let cause = format!("it is not written over, as {role}; choose another name");
        Err(Diagnostic::error(cause).in_file(path))
    }

    /// Those that are read only when a trigger or a script asks for them, and `game.ron`.
    fn files_of_the_game(&self) -> Contents {
        let (world, folder) = (&self.edited.world, self.document.folder());
        let game = GameFile::around(folder).unwrap_or_default();
        let mut named = BTreeSet::new();
        for kind in self.registry.iter().filter(|kind| kind.is_late_built_in()) {
            for mut value in world.query::<Entity>().filter_map(|entity| kind.read(world, entity)) {
                value.visit_mut(&mut |leaf| {
                    if let Value::Asset(path) = leaf {
                        named.insert(PathBuf::from(path.as_str()));
                    }
                });
            }
        }
        let scene = self.document.path().map(Path::to_owned).unwrap_or_default();
        Contents::reached_from(scene, named, game, &self.registry)
    }
}
