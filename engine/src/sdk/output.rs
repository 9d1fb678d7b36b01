//! Keeping what is written away from the files that the scene reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Engine;
use crate::assets::load_now;
use crate::core::Diagnostic;
use crate::data::Entity;
use crate::infra::files::is_same_file;
use crate::reflect::{AssetKind, Value};
use crate::scene::GameFile;
use crate::script::{Literal, ScriptCode, module_file};

impl Engine {
    /// Refuses `path` as a place for output if the scene reads it: the scene's own file, a prefab,
    /// a model with its buffers and textures, a sound, a panorama, or a file of its game. It may wait for assets.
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
        } else if self.files_of_the_game().iter().any(|file| is_it(file)) {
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
    fn files_of_the_game(&self) -> Vec<PathBuf> {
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
        let mut files = Vec::new();
        for script in named.iter().filter(|file| AssetKind::of(file) == Some(AssetKind::Script)) {
            let Ok(code) = load_now::<ScriptCode>(script) else { continue };
            for Literal { text, .. } in &code.data.literals {
                let folders = [script.parent(), folder, game.folder.as_deref()];
                files.extend(folders.into_iter().flatten().map(|folder| folder.join(text)));
                files.extend(module_file(script, text, game.folder.as_deref()));
            }
        }
        files
            .into_iter()
            .chain(named)
            .chain(game.path)
            .chain(game.icon)
            .chain(game.notices)
            .collect()
    }
}
