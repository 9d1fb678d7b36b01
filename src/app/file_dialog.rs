//! Choosing a file: with the system's dialog, or where there is none, with our own.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::{Button, Context, Key, ScrollArea, TextEdit, Ui};

use crate::actions::{Choice, FileRequest};
use crate::session::Session;
use crate::widgets::{
    EditorContext, Icon, dialog, dialog_buttons, icon_button, icon_text, primary_button, select_all,
};

/// With no portal and no zenity, rfd answers as Cancel does, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(700);

#[derive(PartialEq, Eq)]
pub(super) enum Outcome {
    Nothing,
    Cancelled,
}

struct Browser {
    request: FileRequest,
    folder: PathBuf,
    /// Each name, and whether it is a folder's.
    entries: Vec<(bool, String)>,
    name: String,
    /// The file that a second Save would replace.
    replacing: Option<PathBuf>,
    problem: Option<String>,
    wants_focus: bool,
    system: Option<JoinHandle<(Option<PathBuf>, Duration)>>,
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
        let own = session.document().folder().map(Path::to_owned);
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
            _ => String::new(),
        };
        let system = if self.has_system_dialog {
            ask_system(&request, &folder, &name, ctx.clone())
        } else {
            None
        };
        let browser = Browser {
            request,
            folder: PathBuf::new(),
            entries: Vec::new(),
            name,
            replacing: None,
            problem: None,
            wants_focus: true,
            system,
        };
        self.open.insert(browser).enter(folder);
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
) -> Option<JoinHandle<(Option<PathBuf>, Duration)>> {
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

impl Browser {
    fn has_ending(&self, path: &Path) -> bool {
        let endings = &self.request.extensions;
        endings.is_empty()
            || path
                .extension()
                .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
    }

    fn with_ending(&self, path: PathBuf) -> PathBuf {
        let lacks = matches!(self.request.choice, Choice::NewFile(_)) && !self.has_ending(&path);
        self.request
            .extensions
            .first()
            .filter(|_| lacks)
            .map(|ending| path.with_added_extension(ending))
            .unwrap_or(path)
    }

    fn enter(&mut self, folder: PathBuf) {
        let listing = folder.read_dir();
        self.problem =
            listing.as_ref().err().map(|error| format!("This folder cannot be read: {error}"));
        let entries =
            listing.into_iter().flatten().flatten().map(|entry| {
                (entry.path().is_dir(), entry.file_name().to_string_lossy().into_owned())
            });
        let is_listed = |(is_folder, name): &(bool, String)| {
            !name.starts_with('.')
                && (*is_folder
                    || self.request.choice != Choice::Folder && self.has_ending(name.as_ref()))
        };
        self.entries = entries.filter(is_listed).collect();
        self.entries.sort_by_cached_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
        (self.folder, self.wants_focus) = (folder.canonicalize().unwrap_or(folder), true);
    }

    /// The chosen path, if what is typed settles it.
    fn accept(&mut self) -> Option<PathBuf> {
        let home = self
            .name
            .strip_prefix("~/")
            .zip(std::env::home_dir())
            .map(|(rest, home)| home.join(rest));
        let typed = home.unwrap_or_else(|| self.folder.join(self.name.trim()));
        let path = self.with_ending(typed.clone());
        self.wants_focus = true;
        self.problem = Some(match self.request.choice {
            Choice::Folder if typed.is_dir() => return Some(typed.canonicalize().unwrap_or(typed)),
            _ if typed.is_dir() => {
                self.name.clear();
                self.enter(typed);
                return None;
            }
            Choice::NewFile(_)
                if path.exists()
                    && self.replacing.replace(path.clone()).as_ref() != Some(&path) =>
            {
                "That file exists. Save again to replace it.".into()
            }
            Choice::NewFile(_) => return Some(path),
            Choice::ExistingFile if path.exists() => return Some(path),
            _ => format!("There is no {}.", typed.display()),
        });
        None
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) -> Option<PathBuf> {
        ui.set_width(540.0);
        let mut accepts = false;
        ui.horizontal(|ui| {
            if icon_button(ui, Icon::ArrowUp, "Parent folder").clicked()
                && let Some(parent) = self.folder.parent()
            {
                self.enter(parent.to_owned());
            }
            if icon_button(ui, Icon::House, "Home folder").clicked()
                && let Some(home) = std::env::home_dir()
            {
                self.enter(home);
            }
            ui.add(egui::Label::new(self.folder.to_string_lossy()).truncate());
        });
        let mut entered = None;
        egui::Frame::new().fill(cx.theme.surface.field).corner_radius(4).inner_margin(4).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ScrollArea::vertical()
                    .max_height(280.0)
                    .min_scrolled_height(280.0)
                    .auto_shrink(false)
                    .show_rows(ui, 22.0, self.entries.len(), |ui, rows| {
                        for (is_folder, name) in &self.entries[rows] {
                            let row = Button::selectable(
                                *name == self.name,
                                icon_text(if *is_folder { Icon::Folder } else { Icon::File }, name),
                            );
                            let row = ui
                                .add_sized(
                                    [ui.available_width(), 22.0],
                                    row.right_text("").truncate(),
                                )
                                .accessible_name(name);
                            match is_folder {
                                true if row.clicked() && !row.double_clicked() => {
                                    entered = Some(self.folder.join(name))
                                }
                                false if row.clicked() => {
                                    (self.name, accepts) = (name.clone(), row.double_clicked())
                                }
                                _ => {}
                            }
                        }
                    });
            },
        );
        if let Some(folder) = entered {
            self.enter(folder);
        }
        let field = TextEdit::singleline(&mut self.name)
            .hint_text("A name or a path")
            .desired_width(f32::INFINITY)
            .show(ui);
        accepts |= field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            select_all(ui.ctx(), field.response.id, &self.name);
            field.response.request_focus();
        }
        egui::Response::clone(&field.response).accessible_name("File name");
        if let Some(problem) = &self.problem {
            ui.colored_label(cx.theme.status.warning, problem);
        }
        dialog_buttons(ui, |ui| {
            let verb = match self.request.choice {
                Choice::ExistingFile => "Open",
                Choice::NewFile(_) => "Save",
                Choice::Folder => "Choose Folder",
            };
            accepts |= primary_button(ui, cx.theme, verb).clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
        if accepts { self.accept() } else { None }
    }
}
