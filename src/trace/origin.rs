//! What was measured, and on what: a trace's header, and the head of a report.

use std::fmt;
use std::path::{Path, PathBuf};

use khora_engine::sdk::Engine;
use serde::{Deserialize, Serialize};

/// The first release's traces have the version alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    /// The program's version.
    pub khora: Option<String>,
    /// Its file, unless it was untitled.
    pub scene: Option<String>,
    pub adapter: Option<String>,
    /// Of the picture, in pixels.
    pub size: Option<[u32; 2]>,
}

impl Origin {
    /// As of the latest frame.
    pub fn of(engine: &Engine) -> Self {
        Self {
            khora: Some(env!("CARGO_PKG_VERSION").to_owned()),
            scene: engine.document().path().map(|path| path.to_string_lossy().into_owned()),
            adapter: engine.gpu().map(|gpu| format!("{gpu:?}")),
            size: Some(engine.picture().size().to_array()).filter(|size| size[0] > 0),
        }
    }

    pub fn scene_file(&self) -> Option<PathBuf> {
        self.scene.as_ref().map(PathBuf::from)
    }

    /// Without its folders, whichever system wrote them.
    pub fn scene_name(&self) -> Option<&str> {
        self.scene.as_deref()?.rsplit(['/', '\\']).next()
    }

    pub fn is_of(&self, scene: Option<&Path>) -> bool {
        let pair = self.scene_file().zip(scene);
        pair.is_some_and(|(own, other)| khora_engine::infra::files::is_same_file(&own, other))
    }

    pub fn size_text(&self) -> Option<String> {
        self.size.map(|[width, height]| format!("{width}×{height}"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.khora.as_ref().map(|version| format!("Khora {version}"));
        let facts =
            [self.scene_name().map(Into::into), self.size_text(), self.adapter.clone(), version];
        f.write_str(&Vec::from_iter(facts.into_iter().flatten()).join(" · "))
    }
}
