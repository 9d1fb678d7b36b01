//! Choosing a file: with the system's dialog, or where there is none, with our own.

use std::path::{Path, PathBuf};

use std::time::{Duration, Instant};

use egui::Context;

use super::file_browser::{Browser, SystemDialog};

use crate::actions::{Choice, FileRequest};
use crate::session::{Session, short_name};
use crate::widgets::{EditorContext, dialog, dialog_buttons};

/// On Linux with no portal and no zenity, rfd answers as Cancel does, but sooner than a person could.
/// Elsewhere there is always a dialog, and a quick Cancel is just that.
const QUICKEST_CANCEL: Duration =
    if cfg!(target_os = "linux") { Duration::from_millis(700) } else { Duration::ZERO };

#[derive(PartialEq, Eq)]
pub(super) enum Outcome {
    Nothing,
    Cancelled,
}

pub(super) struct FileDialog {
    has_system_dialog: bool,
    open: Option<Browser>,
    last_folder: Option<PathBuf>,
}

/// Whether anything is installed that rfd could ask.
fn system_may_have_dialog() -> bool {
    let paths = |name, usual: &str| {
        std::env::split_paths(&std::env::var_os(name).unwrap_or_else(|| usual.into()))
            .collect::<Vec<_>>()
    };
    !cfg!(target_os = "linux")
        || Path::new("/.flatpak-info").exists()
        || paths("PATH", "").iter().any(|folder| folder.join("zenity").exists())
        || paths("XDG_DATA_DIRS", "/usr/local/share:/usr/share")
            .iter()
            .any(|folder| folder.join("xdg-desktop-portal/portals").exists())
}

impl FileDialog {
    pub fn new(is_on_desktop: bool) -> Self {
        Self {
            has_system_dialog: is_on_desktop && system_may_have_dialog(),
            open: None,
            last_folder: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, request: FileRequest, session: &Session, ctx: &Context) {
        let own = session.work_folder().map(Path::to_owned);
        let last = self.last_folder.clone().filter(|_| request.choice == Choice::ExistingFile);
        let folder = request
            .start
            .clone()
            .or(last)
            .or(own)
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default();
        let name = match (&request.choice, request.extensions.first()) {
            (Choice::NewFile(name), Some(ending)) if name.is_empty() => {
                Path::new(&session.scene_name()).with_extension(ending).display().to_string()
            }
            (Choice::NewFile(name), Some(ending)) => format!("{name}.{ending}"),
            (Choice::NewFile(name), None) if name.is_empty() => {
                short_name(session.scene_name().as_ref())
            }
            (Choice::NewFile(name), None) => name.clone(),
            _ => String::new(),
        };
        let system = if self.has_system_dialog {
            ask_system(&request, &folder, &name, ctx.clone())
        } else {
            None
        };
        self.open = Some(Browser::new(request, folder, name, system));
    }

    pub fn show(&mut self, ctx: &Context, cx: &EditorContext<'_>) -> Outcome {
        let Some(browser) = &mut self.open else { return Outcome::Nothing };
        let chosen = match browser
            .system
            .take_if(|system| system.is_finished())
            .map(|system| system.join().unwrap_or_default())
        {
            Some((None, took)) if took < QUICKEST_CANCEL => {
                self.has_system_dialog = false;
                ctx.request_repaint();
                return Outcome::Nothing;
            }
            // An ending that we add may name another file than the system asked about.
            Some((Some(path), _))
                if browser.with_ending(path.clone()) != path
                    && browser.with_ending(path.clone()).exists() =>
            {
                browser.name = path.display().to_string();
                browser.accept();
                return Outcome::Nothing;
            }
            Some((chosen, _)) => chosen.map(|path| browser.with_ending(path)),
            None if browser.system.is_some() => {
                // The system's dialog does not block this window, where the scene could change under it.
                dialog(ctx, browser.request.title, |ui| {
                    ui.label("Waiting for the system's file dialog.");
                    if dialog_buttons(ui, |ui| ui.button("Choose Here Instead")).clicked() {
                        browser.system = None;
                    }
                });
                ctx.request_repaint_after_secs(0.2);
                return Outcome::Nothing;
            }
            None => {
                let shown = dialog(ctx, browser.request.title, |ui| browser.ui(ui, cx));
                if shown.inner.is_none() && !shown.should_close() {
                    return Outcome::Nothing;
                }
                shown.inner
            }
        };
        let Some((browser, path)) = self.open.take().zip(chosen) else { return Outcome::Cancelled };
        self.last_folder = path.parent().map(Path::to_owned);
        cx.push(browser.request.action_for(path));
        Outcome::Nothing
    }
}

fn ask_system(
    request: &FileRequest,
    folder: &Path,
    name: &str,
    ctx: Context,
) -> Option<SystemDialog> {
    let mut dialog = rfd::AsyncFileDialog::new().set_title(request.title).set_directory(folder);
    if !request.extensions.is_empty() {
        dialog = dialog.add_filter(request.extensions.join(", "), &request.extensions);
    }
    // macOS wants the dialog made on this thread; only the waiting is done on another.
    let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match request.choice {
        Choice::ExistingFile => Box::pin(dialog.pick_file()),
        Choice::NewFile(_) => Box::pin(dialog.set_file_name(name).save_file()),
        Choice::Folder => Box::pin(dialog.pick_folder()),
    };
    let start = Instant::now();
    let wait = move || {
        let chosen = pollster::block_on(answer).map(|file| file.path().to_owned());
        ctx.request_repaint();
        (chosen, start.elapsed())
    };
    std::thread::Builder::new().name("khora-dialog".into()).spawn(wait).ok()
}
