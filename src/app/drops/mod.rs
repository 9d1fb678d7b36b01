//! Files that are dropped on the window.

#[cfg(target_os = "linux")]
mod wayland;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use egui::Context;
use khora_engine::reflect::AssetKind;

use crate::actions::{Action, AppAction};
use crate::control_room::DebugAction;
use crate::session::{Addition, FileAction};

pub(super) struct Drops {
    /// Those that winit does not tell of.
    heard: Receiver<PathBuf>,
    #[cfg(target_os = "linux")]
    _listener: Option<wayland::Listener>,
}

impl Drops {
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "winit hears all"))]
    pub fn new(creation: &eframe::CreationContext<'_>) -> Self {
        let (sender, heard) = mpsc::channel();
        Self {
            heard,
            #[cfg(target_os = "linux")]
            _listener: wayland::Listener::start(creation, sender),
        }
    }

    pub fn take(&self, ctx: &Context) -> Vec<Action> {
        ctx.input(|input| {
            let told = input.raw.dropped_files.iter().map(|file| file.path().to_owned());
            let files = told.chain(self.heard.try_iter());
            files.map(|file| dropped(&file, input.modifiers.shift)).collect()
        })
    }
}

/// A scene that is dropped on the window opens, or with Shift is added as a prefab.
fn dropped(file: &Path, adds_scenes: bool) -> Action {
    match AssetKind::of(file) {
        Some(AssetKind::Script) => FileAction::Open(file.into()).into(),
        Some(AssetKind::Scene) if !adds_scenes => FileAction::Open(file.into()).into(),
        None if file.is_dir() => AppAction::AddAssetFolder(file.into()).into(),
        None if crate::trace::is_trace(file) => DebugAction::OpenTrace(file.into()).into(),
        _ => Addition::File(file.into()).into(),
    }
}
