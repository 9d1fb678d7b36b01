//! Khora's own file dialog, for a system that has none.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use egui::{Button, Key, ScrollArea, TextEdit, Ui};
use khora_engine::infra::files::real_folder;

use crate::actions::{Choice, FileRequest};
use crate::widgets::{
    EditorContext, Icon, dialog_buttons, icon_button, icon_text, is_entered, matches_search,
    primary_button, select_all,
};

/// It ends with the path that was chosen, and how long that took.
pub(super) type SystemDialog = JoinHandle<(Option<PathBuf>, Duration)>;

pub(super) struct Browser {
    pub request: FileRequest,
    folder: PathBuf,
    /// Each name, and whether it is a folder's.
    entries: Vec<(bool, String)>,
    pub name: String,
    /// What has been typed, which narrows the list.
    filter: String,
    /// The name of a folder that is being made.
    new_folder: Option<String>,
    /// The file that a second Save would replace.
    replacing: Option<PathBuf>,
    problem: Option<String>,
    wants_focus: bool,
    pub system: Option<SystemDialog>,
}

impl Browser {
    pub fn new(
        request: FileRequest,
        folder: PathBuf,
        name: String,
        system: Option<SystemDialog>,
    ) -> Self {
        let (entries, filter, new_folder, replacing, problem) = Default::default();
        let mut browser = Self {
            request,
            folder: PathBuf::new(),
            entries,
            name,
            filter,
            new_folder,
            replacing,
            problem,
            wants_focus: true,
            system,
        };
        browser.enter(folder);
        browser
    }

    fn has_ending(&self, path: &Path) -> bool {
        let endings = &self.request.extensions;
        endings.is_empty()
            || path
                .extension()
                .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
    }

    pub fn with_ending(&self, path: PathBuf) -> PathBuf {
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
        self.filter.clear();
        (self.folder, self.wants_focus) = (real_folder(&folder).unwrap_or(folder), true);
    }

    /// The chosen path, if what is typed settles it.
    pub fn accept(&mut self) -> Option<PathBuf> {
        let home = self
            .name
            .strip_prefix("~/")
            .zip(std::env::home_dir())
            .map(|(rest, home)| home.join(rest));
        let mut typed = home.unwrap_or_else(|| self.folder.join(self.name.trim()));
        let is_new = matches!(self.request.choice, Choice::NewFile(_));
        if let [(_, only)] = &self.shown()[..]
            && !is_new
            && !self.filter.is_empty()
            && !typed.exists()
        {
            typed = self.folder.join(only);
        }
        let path = self.with_ending(typed.clone());
        self.wants_focus = true;
        self.problem = Some(match self.request.choice {
            Choice::Folder if typed.is_dir() => return Some(real_folder(&typed).unwrap_or(typed)),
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

    fn shown(&self) -> Vec<(bool, String)> {
        self.entries
            .iter()
            .filter(|(_, name)| matches_search(name, &self.filter))
            .cloned()
            .collect()
    }

    fn new_folder_row(&mut self, ui: &mut Ui, is_new: bool) {
        let Some(name) = &mut self.new_folder else { return };
        let field = TextEdit::singleline(name)
            .hint_text("The new folder's name")
            .desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Folder name");
        if is_new {
            field.request_focus();
        } else if !field.has_focus() {
            let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
            let Some(name) =
                self.new_folder.take().filter(|it| is_entered && !it.trim().is_empty())
            else {
                return;
            };
            let folder = self.folder.join(name.trim());
            match std::fs::create_dir_all(&folder) {
                Ok(()) => self.enter(folder),
                Err(error) => self.problem = Some(format!("That folder cannot be made: {error}")),
            }
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) -> Option<PathBuf> {
        ui.set_width(540.0);
        let (mut accepts, mut makes_folder) = (false, false);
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
            makes_folder = self.request.choice != Choice::ExistingFile
                && icon_button(ui, Icon::FolderPlus, "New folder").clicked();
            ui.add(egui::Label::new(self.folder.to_string_lossy()).truncate());
        });
        if makes_folder {
            self.new_folder = Some(String::new());
        }
        self.new_folder_row(ui, makes_folder);
        let (shown, mut entered) = (self.shown(), None);
        egui::Frame::new().fill(cx.theme.surface.field).corner_radius(4).inner_margin(4).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ScrollArea::vertical()
                    .max_height(280.0)
                    .min_scrolled_height(280.0)
                    .auto_shrink(false)
                    .show_rows(ui, 22.0, shown.len(), |ui, rows| {
                        for (is_folder, name) in &shown[rows] {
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
            if !self.filter.is_empty() && !matches!(self.request.choice, Choice::NewFile(_)) {
                self.name.clear();
            }
            self.enter(folder);
        }
        let field = TextEdit::singleline(&mut self.name)
            .hint_text("A path, a name, or part of one")
            .desired_width(f32::INFINITY)
            .show(ui);
        if field.response.changed() {
            self.filter = if self.name.contains(std::path::is_separator) {
                String::new()
            } else {
                self.name.clone()
            };
        }
        accepts |= is_entered(&field.response);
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
