//! How each scene was last looked at. It is kept in `views.ron`, and never in the scene.

use std::path::{Path, PathBuf};

use glam::Vec3;
use khora_engine::core::Diagnostic;
use khora_engine::scene::{Document, EntityId};
use serde::{Deserialize, Serialize};

use super::preferences::write_creating_folder;
use super::{Session, config};

const FILE: &str = "views.ron";
const VERSION: u32 = 1;
const MOST_SCENES: usize = 100;
/// Of the selected entities, and of the folded rows.
const MOST_IDS: usize = 2000;
/// Half of what is read.
const MOST_BYTES: usize = 1 << 19;

/// Where the editor's camera is. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CameraSpot {
    pub pivot: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
    pub is_orthographic: bool,
}

#[derive(Clone, Default)]
pub(crate) struct SceneView {
    pub camera: Option<CameraSpot>,
    pub selection: Vec<EntityId>,
    /// The rows that are open where they would be closed, or closed where they would be open.
    pub toggled: Vec<EntityId>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct StoredView {
    scene: PathBuf,
    camera: Option<CameraSpot>,
    selection: Vec<String>,
    toggled: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Views {
    version: u32,
    /// The latest first.
    views: Vec<StoredView>,
}

pub(crate) fn read_views(file: &Path) -> Result<Views, Diagnostic> {
    config::load(file, VERSION, |views: &Views| views.version)
}

impl Session {
    /// With its path. A damaged one is left as it is.
    fn stored_views(&self) -> Option<(PathBuf, Views)> {
        let file = self.preferences.folders.in_config(FILE)?;
        match file.exists().then(|| read_views(&file)).transpose() {
            Ok(views) => Some((file, views.unwrap_or_default())),
            Err(problem) => {
                tracing::debug!("{problem}");
                None
            }
        }
    }

    pub(super) fn recall_view(&self, document: &Document) -> SceneView {
        let all = self.stored_views().map(|(_, all)| all.views).unwrap_or_default();
        let own = all.into_iter().find(|it| Some(it.scene.as_path()) == document.path());
        let ids = |spellings: &[String]| spellings.iter().map(|it| EntityId::new(it)).collect();
        own.map_or_else(SceneView::default, |it| SceneView {
            camera: it.camera,
            selection: ids(&it.selection),
            toggled: ids(&it.toggled),
        })
    }

    /// Stores the open scene's view. The file is read first, since another editor may have written it.
    pub fn keep_view(&mut self) {
        self.view.selection = self.selection.ids().to_vec();
        let document = self.document();
        let Some((scene, (file, mut all))) = document.path().zip(self.stored_views()) else {
            return;
        };
        let spell = |ids: &[EntityId]| {
            let last = &ids[ids.len().saturating_sub(MOST_IDS)..];
            last.iter().filter_map(|id| document.spelling(*id)).map(str::to_owned).collect()
        };
        let own = StoredView {
            scene: scene.to_owned(),
            camera: self.view.camera,
            selection: spell(&self.view.selection),
            toggled: spell(&self.view.toggled),
        };
        if all.views.first() == Some(&own) {
            return;
        }
        all.views.retain(|it| it.scene != own.scene);
        all.views.insert(0, own);
        all.views.truncate(MOST_SCENES);
        all.version = VERSION;
        // RON cannot hold a path that is not Unicode, and such a scene is not remembered.
        while let Ok(text) = ron::to_string(&all) {
            if text.len() <= MOST_BYTES {
                if let Err(problem) = write_creating_folder(&file, &text) {
                    tracing::debug!("{problem}");
                }
                return;
            }
            all.views.pop();
        }
    }
}
