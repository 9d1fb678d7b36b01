//! The scene's problems, and the log.

use std::path::Path;

use egui::{Label, RichText, ScrollArea, Sense, Ui};
use khora_engine::scene::EntityId;
use tracing::Level;

use crate::actions::Action;
use crate::control_room::{DebugAction, LogLine};
use crate::session::{GameAction, SelectMode, file_name};
use crate::trace::figures::clock;
use crate::widgets::{
    EditorContext, Icon, Panel, badge, empty_note, figure, icon_button, icon_toggle,
    matches_search, search_field,
};

const LEVELS: [(Level, Icon, &str); 4] = [
    (Level::ERROR, Icon::CircleX, "Show errors"),
    (Level::WARN, Icon::TriangleAlert, "Show warnings"),
    (Level::INFO, Icon::Info, "Show information"),
    (Level::DEBUG, Icon::Gavel, "Show rounds and other detail"),
];

pub(crate) struct Console {
    is_shown: [bool; LEVELS.len()],
    query: String,
    /// Where the matching lines lie in the log, and what that was found for.
    matches: Vec<usize>,
    found_for: Option<(u64, [bool; LEVELS.len()], String)>,
}

impl Default for Console {
    fn default() -> Self {
        Self {
            is_shown: [true, true, true, false],
            query: String::new(),
            matches: Vec::new(),
            found_for: None,
        }
    }
}

fn rank(level: Level) -> usize {
    LEVELS.iter().position(|(known, ..)| *known == level).unwrap_or(LEVELS.len() - 1)
}

impl Panel for Console {
    fn title(&self) -> &'static str {
        "Console"
    }

    fn heading(&self, cx: &EditorContext<'_>) -> egui::WidgetText {
        match cx.session.document().warnings().len() {
            0 => self.title().into(),
            count => egui::RichText::new(format!("Console ({count})"))
                .color(cx.theme.status.warning)
                .into(),
        }
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let mut copies = false;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for ((_, icon, name), is_shown) in LEVELS.into_iter().zip(&mut self.is_shown) {
                *is_shown ^= icon_toggle(ui, icon, name, *is_shown).clicked();
            }
            ui.separator();
            copies = icon_button(ui, Icon::Copy, "Copy what is shown").clicked();
            if icon_button(ui, Icon::Eraser, "Clear the log").clicked() {
                cx.push(DebugAction::ClearLog);
            }
            search_field(ui, &mut self.query, "Search the log");
        });
        let log = cx.room.log().lock();
        let wanted = Some((log.revision, self.is_shown, self.query.clone()));
        if self.found_for != wanted {
            let is_match = |line: &LogLine| {
                self.is_shown[rank(line.level)] && matches_search(&line.message, &self.query)
            };
            (self.matches, self.found_for) =
                ((0..log.lines.len()).filter(|at| is_match(&log.lines[*at])).collect(), wanted);
        }
        drop(log);
        let lines = |rows: std::ops::Range<usize>| {
            let log = cx.room.log().lock();
            self.matches[rows]
                .iter()
                .filter_map(|at| log.lines.get(*at).cloned())
                .collect::<Vec<_>>()
        };
        if copies {
            let text = lines(0..self.matches.len()).into_iter().map(|it| {
                format!("{} {} {}: {}\n", clock(it.time_s), it.level, it.source, it.message)
            });
            ui.copy_text(text.collect());
        }
        problems(ui, cx);
        if self.matches.is_empty() {
            return empty_note(
                ui,
                Icon::Terminal,
                "Nothing logged",
                "Messages from the editor and the engine appear here.",
            );
        }
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            22.0,
            self.matches.len(),
            |ui, rows| {
                for line in lines(rows).iter() {
                    ui.horizontal(|ui| row(ui, cx, line));
                }
            },
        );
    }
}

fn row(ui: &mut Ui, cx: &EditorContext<'_>, line: &LogLine) {
    let (status, rank) = (&cx.theme.status, rank(line.level));
    ui.colored_label(
        [status.error, status.warning, status.info, cx.theme.text.weak][rank],
        LEVELS[rank].1.unicode().to_string(),
    );
    figure(ui, clock(line.time_s));
    if line.count > 1 {
        badge(ui, &format!("×{}", line.count), cx.theme.text.weak);
    }
    let place = place_in_code(&line.message);
    let text = match place {
        Some((file, number, rest)) => {
            RichText::new(format!("{}:{number}: {}", file_name(file), rest.replace('\n', " ")))
                .color(status.info)
        }
        None => RichText::new(line.message.replace(['\n', '\t'], " ")),
    };
    let mut message = ui.add(Label::new(text).truncate().sense(Sense::CLICK));
    if let Some((file, number, _)) = place {
        message = message.on_hover_cursor(egui::CursorIcon::PointingHand);
        if message.clicked() {
            cx.push(GameAction::Open(file.to_owned(), Some(number)));
        }
    }
    message.context_menu(|ui| {
        if ui.button("Copy").clicked() {
            ui.copy_text(line.message.clone());
        }
    });
}

/// The script and the line that a message begins with, and what it says of them.
fn place_in_code(message: &str) -> Option<(&Path, u32, &str)> {
    let (file, rest) = message.split_at(message.find(".luau:")? + ".luau".len());
    let (place, cause) = rest.split_once(": ")?;
    let line = place.split(':').nth(1)?.parse().ok()?;
    Some((Path::new(file), line, cause.strip_prefix("error: ").unwrap_or(cause)))
}

/// What was odd about the file when it was read. A click selects the entity.
fn problems(ui: &mut Ui, cx: &EditorContext<'_>) {
    let warnings = cx.session.document().warnings();
    if warnings.is_empty() {
        return;
    }
    ScrollArea::vertical()
        .id_salt("problems")
        .max_height(ui.available_height() / 2.0)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            for warning in warnings {
                let place = warning
                    .position
                    .map(|at| format!("Line {}, column {}: ", at.line, at.column))
                    .unwrap_or_default();
                let text = RichText::new(format!("{place}{}", warning.message))
                    .color(cx.theme.status.warning);
                let entity = warning
                    .entity
                    .as_deref()
                    .map(EntityId::new)
                    .filter(|id| cx.session.document().contains(*id));
                let is_selected = entity.is_some_and(|id| cx.session.selection.contains(id));
                if ui.add(egui::Button::selectable(is_selected, text).wrap()).clicked() {
                    cx.push(Action::Select(Vec::from_iter(entity), SelectMode::Replace));
                }
            }
        });
    ui.separator();
}
