//! Taking in a scene, and all that it uses.

use super::Engine;
use super::frame::PATIENT_FRAMES;
use crate::core::{Diagnostic, Severity, Stage};
use crate::scene::Document;

impl Engine {
    /// Stops playing, and takes another scene.
    pub fn set_document(&mut self, document: Document) {
        self.swap_document(document);
    }

    /// As [`Engine::set_document`], and hands back the scene that it had.
    #[doc(hidden)]
    pub fn swap_document(&mut self, document: Document) -> Document {
        self.stop();
        let old = std::mem::replace(&mut self.document, document);
        self.sync();
        old
    }

    /// Opens a scene's file. The error is its first problem; [`Document::open`] gives all.
    pub fn load(&mut self, path: impl AsRef<std::path::Path>) -> Result<(), Diagnostic> {
        let document =
            Document::open(path.as_ref(), &self.registry).map_err(Diagnostic::first_of)?;
        self.set_document(document);
        Ok(())
    }

    /// Takes a scene from its text.
    pub fn load_text(&mut self, text: &str) -> Result<(), Diagnostic> {
        let document = Document::from_text(text, &self.registry).map_err(Diagnostic::first_of)?;
        self.set_document(document);
        Ok(())
    }

    /// Brings the world up to date with every edit, whatever that costs.
    pub fn sync(&mut self) {
        self.edited.projection.sync(&self.document, &mut self.edited.world);
        self.between_frames(|governor, ctx| {
            for stage in [Stage::Animate, Stage::Extract] {
                governor.run_essential(stage, ctx);
            }
        });
    }

    /// Loads all that the world uses, and returns what was wrong with those files, as warnings.
    pub fn wait_for_assets(&mut self) -> Vec<Diagnostic> {
        // What has loaded may name more files.
        let mut problems = loop {
            self.sync();
            let problems = self.between_frames(|governor, ctx| governor.preload(ctx));
            if self.assets.progress().is_none() {
                break problems;
            }
            self.assets.wait();
        };
        self.patient_frames = PATIENT_FRAMES;
        for problem in &mut problems {
            problem.severity = Severity::Warning;
        }
        problems.sort_by(|a, b| (&a.file, &a.message).cmp(&(&b.file, &b.message)));
        problems.dedup();
        problems
    }
}
