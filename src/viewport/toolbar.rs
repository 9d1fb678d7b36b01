//! The tools above the view, its menu, and the captions over it.

use egui::{Align, Align2, FontId, Layout, Painter, Pos2, Ui, vec2};

use super::markers::MOST_MARKERS;
use super::{Gesture, Viewport};
use crate::actions::{Side, VIEW_MODES, ViewAction, ViewOption};
use crate::widgets::{EditorContext, Icon, icon_text};

/// With fewer points left than this, the view's menu shows its icon alone.
const TITLE_ROOM: f32 = 190.0;

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 3)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                let in_hand = self.toolbox.in_hand().name();
                for tool in self.toolbox.tools() {
                    cx.tool_button(ui, ViewAction::Tool(tool.name()), tool.name() == in_hand);
                }
                for pair in [
                    [ViewOption::LocalAxes, ViewOption::AboutCentre],
                    [ViewOption::SnapToSurface, ViewOption::Snap],
                ] {
                    ui.separator();
                    for option in pair {
                        cx.tool_button(ui, ViewAction::Toggle(option), self.is_on(option));
                    }
                }
                self.toolbox.in_hand().options(ui, cx);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let through = self.is_on(ViewOption::ThroughCamera);
                    let camera = if through { "Camera" } else { self.camera.label() };
                    let mode = VIEW_MODES.iter().find(|(mode, _)| *mode == self.mode);
                    let title = format!("{camera} · {}", mode.map_or("", |(_, label)| label));
                    let title = if ui.available_width() < TITLE_ROOM { "" } else { &title };
                    ui.menu_button(icon_text(Icon::Eye, title).trim_end(), |ui| self.menu(ui, cx))
                        .response
                        .accessible_name("View options");
                    cx.tool_button(ui, ViewAction::Toggle(ViewOption::ThroughCamera), through);
                });
            });
        });
    }

    pub fn menu(&self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let toggle = |ui: &mut Ui, option| {
            cx.menu_toggle(ui, ViewAction::Toggle(option), self.is_on(option));
        };
        cx.menu_items(
            ui,
            [ViewAction::FrameSelection, ViewAction::FrameAll, ViewAction::ToggleOrthographic]
                .map(Into::into),
        );
        cx.submenu(ui, Icon::Compass, "View From", |ui| {
            cx.menu_items(ui, Side::ALL.map(|side| ViewAction::ViewFrom(side).into()))
        });
        toggle(ui, ViewOption::ThroughCamera);
        cx.menu_item(ui, ViewAction::AlignCamera);
        ui.separator();
        for (mode, _) in VIEW_MODES {
            cx.menu_toggle(ui, ViewAction::Mode(mode), self.mode == mode);
        }
        ui.separator();
        for option in [ViewOption::Grid, ViewOption::Icons, ViewOption::Colliders] {
            toggle(ui, option);
        }
        ui.separator();
        toggle(ui, ViewOption::Wipe);
        toggle(ui, ViewOption::Difference);
    }

    pub(super) fn captions(
        &mut self,
        painter: &Painter,
        cx: &EditorContext<'_>,
        is_game: bool,
        icons: usize,
    ) {
        let (rect, colors, engine) = (painter.clip_rect(), &cx.theme.viewport, &cx.session.engine);
        let caption = |at: Pos2, anchor: Align2, text: String, color| {
            let text =
                painter.layout(text, FontId::proportional(12.0), color, rect.width() - 110.0);
            let plate = anchor.anchor_size(at, text.size() + vec2(14.0, 8.0));
            painter.rect_filled(plate, 5, colors.overlay);
            painter.galley(plate.min + vec2(7.0, 4.0), text, color);
        };
        let forced = &engine.governor().controls().forced;
        let labels: Vec<_> =
            crate::control_room::forced_states(forced).map(|it| it.label).collect();
        if !labels.is_empty() {
            let estimate = if forced.device.is_some() || forced.budget_ms.is_some() {
                " (an estimate)"
            } else {
                ""
            };
            painter.rect_stroke(rect, 0, (2.0, cx.theme.status.forced), egui::StrokeKind::Inside);
            caption(
                rect.left_top() + vec2(8.0, 8.0),
                Align2::LEFT_TOP,
                icon_text(Icon::Flame, &format!("Forced · {}{estimate}", labels.join(" · "))),
                colors.outline,
            );
        }
        let hint = match self.navigator.gesture() {
            _ if self.beside_best().is_some() => return,
            _ if is_game => {
                "WASD walks · drag or Q and E to look · Space jumps · F5 stops".to_owned()
            }
            Some(Gesture::Fly) => format!(
                "WASD, Q and E fly at {:.1} m/s · the wheel changes the speed",
                self.navigator.fly_speed()
            ),
            _ if !cx.session.is_playing()
                && let Some(hint) = self.toolbox.in_hand().hint() =>
            {
                hint.to_owned()
            }
            _ if icons >= MOST_MARKERS => {
                format!("At most {MOST_MARKERS} icons are shown; move closer for others")
            }
            None if cx.room.surveyor.paint.is_some() || self.mode.is_heat() => return,
            None if cx.session.selection.is_empty()
                && cx.session.document().history().len() == 0 =>
            {
                "Click to select · middle or Alt drag orbits · right button flies · wheel zooms"
                    .to_owned()
            }
            _ => return,
        };
        caption(
            rect.left_bottom() + vec2(8.0, -8.0),
            Align2::LEFT_BOTTOM,
            hint,
            colors.overlay_text,
        );
    }
}
