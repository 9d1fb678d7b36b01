//! A small editor for a script or a game's file.

mod colors;

use std::path::PathBuf;
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Align2, FontId, Galley, Id, Key, Layout, Modifiers, Rect, ScrollArea, TextBuffer,
    TextEdit, Ui,
};
use khora_engine::core::{Diagnostic, Severity};

use crate::actions::{PlayAction, Tab, requests};
use crate::session::{CodeFile, GameAction, file_name};
use crate::widgets::{EditorContext, Icon, Panel, empty_note, icon_button, icon_text};

const FONT_SIZE: f32 = 13.0;
/// The room for line numbers, in points.
const GUTTER: f32 = 38.0;

#[derive(Default)]
pub(crate) struct Code {
    /// The file, and how often it had been asked for when it was last shown.
    visited: (PathBuf, u64),
    /// The text that was last coloured, with its colours.
    colored: Option<(egui::Color32, egui::text::LayoutJob)>,
}

impl Panel for Code {
    fn title(&self) -> &'static str {
        Tab::CODE_TITLE
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some(code) = cx.session.code() else {
            let note =
                "Select an entity and choose Add > New Script, or double-click a script in Assets.";
            return empty_note(ui, Icon::FileCode, "No script is open", note);
        };
        let mut problems =
            cx.session.script_fields(&code.path).map(|it| it.diagnostics()).unwrap_or_default();
        problems.extend(code.problems.iter().cloned());
        header(ui, cx, code, problems.first());
        let id = Id::unique(("code", &code.path));
        if ui.memory(|memory| memory.has_focus(id)) {
            if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
                cx.push(GameAction::SaveCode);
            }
            if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F5)) {
                ui.memory_mut(|memory| memory.surrender_focus(id));
                cx.push(PlayAction::PlayOrStop);
            }
        }
        let wrong_line = problems.first().and_then(|problem| problem.position).map(|at| at.line);
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 4, cx.theme.surface.field);
        ScrollArea::both()
            .id_salt(id)
            .auto_shrink(false)
            .show(ui, |ui| self.text(ui, cx, (code, id), wrong_line));
    }
}

fn header(ui: &mut Ui, cx: &EditorContext<'_>, code: &CodeFile, problem: Option<&Diagnostic>) {
    ui.horizontal(|ui| {
        ui.strong(icon_text(Icon::FileCode, &file_name(&code.path)))
            .on_hover_text(code.path.to_string_lossy());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if code.path.is_file()
                && icon_button(ui, Icon::ExternalLink, "Open in External Editor").clicked()
            {
                cx.push(GameAction::OpenOutside(code.path.clone()));
            }
            if icon_button(ui, Icon::FolderOpen, "Open Script").clicked() {
                cx.push(requests::open_script());
            }
            let (text, color) = match (problem, code.refusal) {
                _ if code.time_to_saving().is_some() => ("Typing…".into(), cx.theme.text.weak),
                (Some(problem), _) => {
                    let line = problem
                        .position
                        .map(|at| format!("Line {}: ", at.line))
                        .unwrap_or_default();
                    let status = &cx.theme.status;
                    (
                        line + &problem.message,
                        if problem.severity == Severity::Error {
                            status.error
                        } else {
                            status.warning
                        },
                    )
                }
                (None, refusal) => (refusal.unwrap_or("Saved").to_owned(), cx.theme.text.weak),
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(egui::RichText::new(text).color(color)).truncate());
            });
        });
    });
}

impl Code {
    fn text(
        &mut self,
        ui: &mut Ui,
        cx: &EditorContext<'_>,
        (code, id): (&CodeFile, Id),
        wrong_line: Option<u32>,
    ) {
        let (font, mut text, mut fixed) =
            (FontId::monospace(FONT_SIZE), code.text.clone(), code.text.as_str());
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _: f32| -> Arc<Galley> {
            let plain = cx.theme.text.normal;
            self.colored.take_if(|(color, job)| *color != plain || job.text != text.as_str());
            let color =
                || (plain, colors::colored(text.as_str(), code.is_script(), &font, cx.theme));
            let job = self.colored.get_or_insert_with(color).1.clone();
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let buffer: &mut dyn TextBuffer =
            if code.refusal.is_some() { &mut fixed } else { &mut text };
        let margin = egui::Margin { left: GUTTER as i8, right: 8, top: 4, bottom: 4 };
        let field = TextEdit::multiline(buffer)
            .id(id)
            .code_editor()
            .font(font.clone())
            .layouter(&mut layouter);
        let field =
            field.frame(egui::Frame::NONE.inner_margin(margin)).desired_width(f32::INFINITY);
        let mut output = field.min_size(ui.available_size()).show(ui);
        output.response.response.clone().accessible_name("Code");
        let is_moved = output.response.has_focus()
            && ui
                .input(|input| input.events.iter().any(|it| matches!(it, egui::Event::Key { .. })));
        let mut cursor = None;
        if output.response.changed() {
            let has_broken_line = ui.input(|input| input.key_pressed(Key::Enter));
            cursor = output
                .cursor_range
                .filter(|_| has_broken_line)
                .and_then(|at| keep_indent(&mut text, at.primary));
            cx.push(GameAction::Type(text));
        }
        let visit = (code.path.clone(), code.visit.0);
        if std::mem::replace(&mut self.visited, visit.clone()) != visit
            && let Some(line) = code.visit.1
        {
            let before = code.text.split_inclusive('\n').take(line.saturating_sub(1) as usize);
            let start = CCursor::new(before.map(|line| line.chars().count()).sum::<usize>());
            ui.scroll_to_rect(
                output
                    .galley
                    .pos_from_cursor(start)
                    .translate(output.galley_pos.to_vec2())
                    .with_min_x(ui.min_rect().left()),
                Some(Align::Center),
            );
            output.response.request_focus();
            cursor = Some(start);
        }
        if let Some(at) = cursor.or(output.cursor_range.map(|it| it.primary)).filter(|_| is_moved) {
            // The numbers come back into view whenever they fit there with the cursor.
            let place = output.galley.pos_from_cursor(at).translate(output.galley_pos.to_vec2());
            let with_numbers = place.with_min_x(ui.min_rect().left());
            if with_numbers.width() < ui.clip_rect().width() - GUTTER {
                ui.scroll_to_rect(with_numbers, None);
            }
        }
        number_lines(ui, cx, &output, (&font, wrong_line));
        if let Some(cursor) = cursor {
            output.state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            output.state.store(ui.ctx(), id);
        }
    }
}

/// Begins the line that has just been opened as the one before it begins. Returns the cursor's new place.
fn keep_indent(text: &mut String, cursor: CCursor) -> Option<CCursor> {
    let at = text.char_indices().nth(cursor.index.into()).map_or(text.len(), |(at, _)| at);
    let above = text[..at].strip_suffix('\n')?.rsplit('\n').next()?;
    let indent = above[..above.len() - above.trim_start_matches([' ', '\t']).len()].to_owned();
    text.insert_str(at, &indent);
    Some(cursor + indent.len())
}

fn number_lines(
    ui: &Ui,
    cx: &EditorContext<'_>,
    output: &TextEditOutput,
    (font, wrong_line): (&FontId, Option<u32>),
) {
    let cursor = output
        .cursor_range
        .map(|range| output.galley.layout_from_cursor(range.primary).row as u32 + 1);
    for (number, row) in (1..).zip(&output.galley.rows) {
        let row = row.rect().translate(output.galley_pos.to_vec2());
        let across = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range());
        if !ui.is_rect_visible(across) {
            continue;
        }
        let tint = [(wrong_line, cx.theme.status.error), (cursor, cx.theme.text.weak)];
        if let Some((_, color)) = tint.into_iter().find(|(line, _)| *line == Some(number)) {
            ui.painter().rect_filled(across, 0, color.gamma_multiply(0.16));
        }
        let at = egui::pos2(output.galley_pos.x - 10.0, row.top());
        ui.painter().text(at, Align2::RIGHT_TOP, number, font.clone(), cx.theme.text.weak);
    }
}
