//! Questions, the command palette, and Help's two pages.

use egui::{Button, Context, Grid, Key, Modifiers, RichText, ScrollArea, Ui};

use crate::actions::Command;
use crate::session::{FileAction, Question};
use crate::widgets::{
    EditorContext, Icon, dialog, dialog_buttons, icon_text, matches_search, primary_button,
    search_field,
};

/// Of the problems or clashes that a question lists.
const MOST_DETAILS: usize = 200;
const MOUSE: [(&str, &str); 7] = [
    ("Select; again for what lies behind", "Click"),
    ("Add to or toggle the selection", "Shift or Ctrl, and click"),
    ("Select all in a box", "Drag"),
    ("Orbit", "Middle button, or Alt and drag"),
    ("Pan", "Shift and orbit"),
    ("Fly", "Right button, with WASD, Q and E"),
    ("Snap, or stop snapping, while dragging", "Ctrl"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialog {
    Palette,
    Shortcuts,
    About,
}

#[derive(Default)]
pub(super) struct Dialogs {
    open: Option<Dialog>,
    query: String,
    highlighted: usize,
    wants_focus: bool,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, dialog: Dialog) {
        *self = Self { open: Some(dialog), wants_focus: true, ..Self::default() };
    }

    pub fn show(&mut self, ctx: &Context, cx: &EditorContext<'_>) {
        if let Some(question) = cx.session.question() {
            return ask(ctx, cx, question);
        }
        let shown = match self.open {
            Some(Dialog::Palette) => dialog(ctx, "Commands", |ui| self.palette(ui, cx)),
            Some(Dialog::Shortcuts) => {
                dialog(ctx, "Keyboard Shortcuts", |ui| self.shortcuts(ui, cx))
            }
            Some(Dialog::About) => {
                dialog(ctx, concat!("Khora ", env!("CARGO_PKG_VERSION")), |ui| about(ui, cx))
            }
            None => return,
        };
        if shown.should_close() {
            self.open = None;
        }
    }

    fn matching<'a>(&self, cx: &EditorContext<'a>) -> Vec<&'a Command> {
        let mut found: Vec<_> = cx
            .commands
            .iter()
            .filter(|it| matches_search(&format!("{} {}", it.group(), it.label), &self.query))
            .collect();
        found.sort_by_key(|it| !it.label.to_lowercase().starts_with(&self.query.to_lowercase()));
        found
    }

    fn palette(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let search = search_field(ui, &mut self.query, "Type a command");
        if !search.has_focus() {
            search.request_focus();
        }
        let mut found = self.matching(cx);
        found.retain(|command| command.is_enabled(cx.session));
        self.highlighted = if search.changed() {
            0
        } else {
            (self.highlighted + down).saturating_sub(up).min(found.len().saturating_sub(1))
        };
        ScrollArea::vertical()
            .max_height(320.0)
            .min_scrolled_height(320.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                for (at, command) in found.iter().enumerate() {
                    let text = (
                        icon_text(command.icon.unwrap_or(Icon::Dot), &command.label),
                        RichText::new(command.group()).weak(),
                    );
                    let row = Button::selectable(at == self.highlighted, text)
                        .shortcut_text(command.shortcut_text(ui.ctx()));
                    let row = ui.add_sized([ui.available_width(), 24.0], row);
                    if at == self.highlighted && up + down > 0 {
                        row.scroll_to_me(None);
                    }
                    if row.clicked() || at == self.highlighted && enter > 0 {
                        cx.push(command.action.clone());
                        search.surrender_focus();
                        ui.close();
                    }
                }
            });
    }

    fn shortcuts(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        ui.set_width(620.0);
        let search = search_field(ui, &mut self.query, "Search commands");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            search.request_focus();
        }
        ScrollArea::vertical()
            .max_height(400.0)
            .min_scrolled_height(400.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                Grid::new("shortcuts").striped(true).spacing([20.0, 0.0]).show(ui, |ui| {
                    for (what, how) in
                        MOUSE.into_iter().filter(|(what, _)| matches_search(what, &self.query))
                    {
                        ui.label(what);
                        ui.strong(how);
                        ui.end_row();
                    }
                    for command in self.matching(cx) {
                        ui.label(command.label.as_ref());
                        ui.strong(
                            command
                                .shortcuts
                                .iter()
                                .map(|keys| ui.ctx().format_shortcut(keys))
                                .collect::<Vec<_>>()
                                .join(" or "),
                        );
                        ui.label(RichText::new(command.id.as_ref()).size(11.0).weak());
                        ui.end_row();
                    }
                });
            });
        ui.weak("Give a command other keys by its id, in the file that Help > Show Settings File names.");
        close_button(ui, cx);
    }
}

fn about(ui: &mut Ui, cx: &EditorContext<'_>) {
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    if let Some(gpu) = cx.session.engine.gpu() {
        ui.weak(format!("Drawing on {gpu:?}"));
    }
    ui.weak(concat!("Licence: ", env!("CARGO_PKG_LICENSE")));
    close_button(ui, cx);
}

fn close_button(ui: &mut Ui, cx: &EditorContext<'_>) {
    dialog_buttons(ui, |ui| {
        if primary_button(ui, cx.theme, "Close").clicked() {
            ui.close();
        }
    });
}

fn ask(ctx: &Context, cx: &EditorContext<'_>, question: &Question) {
    let answer = |number| cx.push(FileAction::Answer(number));
    let shown = dialog(ctx, question.title, |ui| {
        ui.label(&question.text);
        ScrollArea::vertical().max_height(180.0).show(ui, |ui| {
            for file in &question.listed {
                ui.strong(file);
            }
            let (shown, rest) = question.details.split_at(question.details.len().min(MOST_DETAILS));
            for detail in shown {
                ui.colored_label(cx.theme.status.warning, detail);
            }
            if !rest.is_empty() {
                ui.weak(format!("… and {} more", rest.len()));
            }
        });
        dialog_buttons(ui, |ui| {
            for (number, label) in question.labels().enumerate() {
                let button = if number == 0 {
                    primary_button(ui, cx.theme, label)
                } else {
                    ui.button(label)
                };
                let is_default = number == 0
                    && ui.memory(|memory| memory.focused().is_none())
                    && ui.input(|input| input.key_pressed(Key::Enter));
                if button.clicked() || is_default {
                    answer(number);
                }
            }
        });
    });
    if shown.should_close() {
        answer(question.labels().len() - 1);
    }
}
