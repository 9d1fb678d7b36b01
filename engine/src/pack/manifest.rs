//! What a pack says about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The archive's comment, and so its last bytes. Its number is the format's version.
pub(super) const MARK: &str = "a packed Khora game, format 1";
pub(super) const MANIFEST: &str = "manifest.json";
/// The folder of the archive that holds the game's files.
pub(super) const FILES: &str = "files/";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The name of the first scene.
    pub scene: String,
    /// The file that each of these stands for.
    pub aliases: BTreeMap<String, String>,
}
