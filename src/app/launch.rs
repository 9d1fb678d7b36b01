//! Opening the window.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup};
use khora_engine::core::Diagnostic;
use khora_engine::infra::gpu::{Gpu, GpuError};
use khora_engine::scene::Document;
use khora_engine::sdk::EngineBuilder;

use super::{App, Start};
use crate::control_room::{DebugAction, Log};
use crate::session::Folders;

/// eframe's usual device has no timestamps, and on OpenGL no compute.
pub(super) fn with_our_device(mut setup: WgpuSetup) -> WgpuSetup {
    if let WgpuSetup::CreateNew(new) = &mut setup {
        new.device_descriptor = Arc::new(Gpu::device_descriptor);
    }
    setup
}

pub(crate) fn run(
    engine: EngineBuilder,
    file: Option<PathBuf>,
    trace: Option<PathBuf>,
    log: Log,
) -> Result<(), Vec<Diagnostic>> {
    let (replay, file): (Vec<_>, Vec<_>) =
        file.into_iter().partition(|file| file.extension().is_some_and(|it| it == "jsonl"));
    let document = file.first().map(|file| Document::open(file, &engine.registry())).transpose()?;
    let folders = Folders::of_user();
    let mut viewport = egui::ViewportBuilder::default()
        .with_title("Khora")
        .with_app_id("khora")
        .with_inner_size([1400.0, 840.0])
        .with_min_inner_size([800.0, 500.0]);
    viewport.icon = eframe::icon_data::from_png_bytes(crate::samples::ICON).ok().map(Arc::new);
    let usual = WgpuConfiguration::default();
    let options = eframe::NativeOptions {
        viewport,
        wgpu_options: WgpuConfiguration { wgpu_setup: with_our_device(usual.wgpu_setup), ..usual },
        persistence_path: folders.in_config("window.ron"),
        dithering: false,
        ..Default::default()
    };
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut app =
            App::new(creation, Start { engine, document, folders, log, is_on_desktop: true })?;
        trace.iter().try_for_each(|path| app.room.record_to(path))?;
        app.queue
            .get_mut()
            .extend(replay.into_iter().map(|path| DebugAction::OpenTrace(path).into()));
        Ok(Box::new(app) as _)
    };
    eframe::run_native("Khora", options, Box::new(create)).map_err(|error| vec![explain(error)])
}

fn explain(error: eframe::Error) -> Diagnostic {
    match error {
        eframe::Error::AppCreation(cause) => cause
            .downcast()
            .map_or_else(|other| Diagnostic::error(other.to_string()), |problem| *problem),
        eframe::Error::Wgpu(_) => Diagnostic::error(GpuError::NoAdapter.to_string()),
        _ => Diagnostic::error(
            "no window can be opened, as there seems to be no display; `khora render FILE -o OUT.png` and `khora run --headless` need none",
        ),
    }
}
