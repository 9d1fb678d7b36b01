//! Opening the window.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup};
use khora_engine::core::Diagnostic;
use khora_engine::infra::gpu::{Gpu, GpuError};
use khora_engine::scene::Document;

use super::{App, Editor, Start};
use crate::control_room::{DebugAction, Log};
use crate::session::{Folders, Session};

/// The variable that counts restarts after a lost device, so that a dead one ends them.
const RESTARTS: &str = "KHORA_RESTARTS";
const MOST_RESTARTS: u32 = 3;

/// eframe's usual device has no timestamps, and on OpenGL no compute.
pub(super) fn with_our_device(mut setup: WgpuSetup) -> WgpuSetup {
    if let WgpuSetup::CreateNew(new) = &mut setup {
        new.device_descriptor = Arc::new(Gpu::device_descriptor);
    }
    setup
}

pub(crate) fn run(
    editor: Editor,
    file: Option<PathBuf>,
    trace: Option<PathBuf>,
    log: Log,
) -> Result<(), Vec<Diagnostic>> {
    let (replay, file): (Vec<_>, Vec<_>) =
        file.into_iter().partition(|file| crate::trace::is_trace(file));
    if let Some((opened, recorded)) = replay.first().zip(trace.as_ref()) {
        crate::trace::check_apart(opened, recorded).map_err(|problem| vec![problem])?;
    }

    let document =
        file.first().map(|file| Document::open(file, &editor.engine.registry())).transpose()?;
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
        // The default menu's Quit ends the process without asking about unsaved work.
        #[cfg(target_os = "macos")]
        event_loop_builder: Some(Box::new(|events| {
            winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(events, false);
        })),
        ..Default::default()
    };
    let gpu = OnceCell::new();
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut app =
            App::new(creation, Start { editor, document, folders, log, is_on_desktop: true })?;
        if let Some(own) = app.session.engine.gpu() {
            gpu.get_or_init(|| own.clone());
        }
        if let Some(path) = &trace {
            app.room.record_to(path, &mut app.session.engine)?;
        }
        app.queue
            .get_mut()
            .extend(replay.into_iter().map(|path| DebugAction::OpenTrace(path).into()));
        Ok(Box::new(app) as _)
    };
    let window = AssertUnwindSafe(|| eframe::run_native("Khora", options, Box::new(create)));
    match catch_unwind(window) {
        Ok(closed) => closed.map_err(|error| vec![explain(error)]),
        Err(_) if gpu.get().is_some_and(Gpu::is_lost) => {
            restart(&file).map_err(|problem| vec![problem])
        }
        Err(panic) => resume_unwind(panic),
    }
}

/// Leaves the window's loop if its device is gone, since eframe cannot draw even a message then.
pub(super) fn leave_if_device_is_lost(session: &mut Session) {
    if session.engine.gpu().is_some_and(Gpu::is_lost) {
        session.write_journal();
        resume_unwind(Box::new(GpuError::Lost));
    }
}

/// Runs the editor anew, which opens a new device and offers the unsaved work.
fn restart(file: &[PathBuf]) -> Result<(), Diagnostic> {
    let restarts = std::env::var(RESTARTS).ok().and_then(|it| it.parse().ok()).unwrap_or(0_u32);
    let ending = || {
        Diagnostic::error("the graphics device was lost; the next start offers any unsaved work")
    };
    if restarts >= MOST_RESTARTS {
        return Err(ending());
    }
    tracing::warn!("The graphics device was lost, so the editor starts again");
    let mut command = Command::new(std::env::current_exe().map_err(|_| ending())?);
    // A trace is left as it is, and not recorded over.
    command.args(file).env(RESTARTS, (restarts + 1).to_string());
    command.status().is_ok_and(|status| status.success()).then_some(()).ok_or_else(ending)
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
