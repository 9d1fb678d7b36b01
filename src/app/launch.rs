//! Opening the window.

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuError, WgpuSetup};
use khora_engine::core::Diagnostic;
use khora_engine::infra::gpu::{Gpu, GpuError};
use khora_engine::player::NO_WINDOW;
use khora_engine::scene::Document;

use super::{App, Editor, Start};
use crate::control_room::{DebugAction, Log};
use crate::session::{Folders, Session};

/// The variable that counts restarts after a lost device, so that a dead one ends them.
const RESTARTS: &str = "KHORA_RESTARTS";
const MOST_RESTARTS: u32 = 3;

type Created = Result<App, Box<dyn std::error::Error + Send + Sync>>;

enum Ending {
    Closed,
    Failed(Diagnostic),
    Panicked(Box<dyn Any + Send>),
}

/// What eframe draws the window with.
pub(super) struct WindowDevice {
    pub gpu: Gpu,
    pub format: wgpu::TextureFormat,
}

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
    let window_file = folders.in_config("window.ron");
    let mut start = Some(Start { editor, document, folders, log, is_on_desktop: true });
    let gpu = OnceCell::new();
    let mut create = |creation: &eframe::CreationContext<'_>| -> Created {
        let device = device_of(creation)?;
        if device.gpu.is_outdone_by_opengl() {
            return Err(GpuError::NoAdapter.into());
        }
        gpu.get_or_init(|| device.gpu.clone());
        let mut app = App::new(creation, device, start.take().ok_or(GpuError::NoAdapter)?);
        if let Some(path) = &trace {
            app.room.record_to(path, &mut app.session.engine)?;
        }
        let opening = replay.iter().map(|path| DebugAction::OpenTrace(path.clone()).into());
        app.queue.get_mut().extend(opening);
        Ok(app)
    };
    let ending = Gpu::on_first_working_backend(|backends| {
        let options = options(backends, window_file.clone());
        let window = || {
            eframe::run_native(
                "Khora",
                options,
                Box::new(|creation| Ok(Box::new(create(creation)?))),
            )
        };
        match catch_unwind(AssertUnwindSafe(window)) {
            Ok(Ok(())) => Ok(Ending::Closed),
            Ok(Err(error)) => explain(error).map(Ending::Failed),
            // winit's loop cannot run again after one, so no other back end is tried.
            Err(panic) => Ok(Ending::Panicked(panic)),
        }
    });
    let no_device = |error: GpuError| Err(Diagnostic::error(error.to_string()));
    let outcome = match (ending, gpu.get()) {
        (Ok(Ending::Closed), _) => Ok(()),
        (Ok(Ending::Failed(problem)), _) => Err(problem),
        (Ok(Ending::Panicked(panic)), None) => no_device(GpuError::of_panic(&*panic)),
        (Ok(Ending::Panicked(_)), Some(gpu)) if gpu.is_lost() => restart(&file),
        (Ok(Ending::Panicked(panic)), Some(_)) => resume_unwind(panic),
        (Err(error), _) => no_device(error),
    };
    outcome.map_err(|problem| vec![problem])
}

fn options(backends: wgpu::Backends, window_file: Option<PathBuf>) -> eframe::NativeOptions {
    let mut viewport = egui::ViewportBuilder::default()
        .with_title("Khora")
        .with_app_id("khora")
        .with_inner_size([1400.0, 840.0])
        .with_min_inner_size([800.0, 500.0]);
    viewport.icon = eframe::icon_data::from_png_bytes(crate::samples::ICON).ok().map(Arc::new);
    let usual = WgpuConfiguration::default();
    let mut wgpu_setup = with_our_device(usual.wgpu_setup);
    if let WgpuSetup::CreateNew(new) = &mut wgpu_setup {
        new.instance_descriptor.backends = backends;
    }
    eframe::NativeOptions {
        viewport,
        wgpu_options: WgpuConfiguration { wgpu_setup, ..usual },
        persistence_path: window_file,
        dithering: false,
        // The default menu's Quit ends the process without asking about unsaved work.
        #[cfg(target_os = "macos")]
        event_loop_builder: Some(Box::new(|events| {
            winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(events, false);
        })),
        ..Default::default()
    }
}

pub(super) fn device_of(creation: &eframe::CreationContext<'_>) -> Result<WindowDevice, GpuError> {
    let state = creation.wgpu_render_state.as_ref().ok_or(GpuError::NoAdapter)?;
    let gpu = Gpu::wrap(state.adapter.clone(), state.device.clone(), state.queue.clone())?;
    Ok(WindowDevice { gpu, format: state.target_format })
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
    // The dead window goes only with this process.
    #[cfg(unix)]
    let started = Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    let started = command.spawn().map(drop);
    started.map_err(|_: std::io::Error| ending())
}

/// Gives back an error of the device, which another back end might not have.
fn explain(error: eframe::Error) -> Result<Diagnostic, GpuError> {
    match error {
        eframe::Error::AppCreation(cause) => match cause.downcast::<GpuError>() {
            Ok(error) => Err(*error),
            Err(cause) => Ok(cause
                .downcast()
                .map_or_else(|other| Diagnostic::error(other.to_string()), |problem| *problem)),
        },
        eframe::Error::Wgpu(WgpuError::RequestDeviceError(error)) => {
            Err(GpuError::Refused(error.to_string()))
        }
        eframe::Error::Wgpu(_) => Err(GpuError::NoAdapter),
        _ => Ok(Diagnostic::error(format!(
            "{NO_WINDOW}; `khora render FILE -o OUT.png` and `khora run --headless` need none"
        ))),
    }
}
