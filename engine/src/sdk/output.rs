//! Keeping what is written away from the files that the scene reads.

use std::path::Path;

use super::Engine;
use crate::core::Diagnostic;
use crate::infra::files::is_same_file;

impl Engine {
    /// Refuses `path` as a place for output if the scene reads it: the scene's own file, a prefab,
    /// a model with its buffers and textures, a sound or a panorama. It may wait for assets.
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
}
