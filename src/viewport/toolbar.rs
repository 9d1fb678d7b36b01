//! The tools above the view, its menu, and the captions over it.

use egui::{Align, Align2, Color32, FontId, Layout, Painter, Pos2, Rect, Ui, vec2};

use super::gizmo::GizmoKind;
use super::markers::MOST_MARKERS;
use super::{Gesture, Viewport};
use crate::actions::{AppAction, Side, Split, VIEW_MODES, ViewAction, ViewOption};
use crate::widgets::{EditorContext, Icon, NumberField, icon_button, icon_text};

/// With fewer points left than this, the view's menu shows its icon alone.
const TITLE_ROOM: f32 = 190.0;

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 3)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                let in_hand = self.toolbox.in_hand().name();
                for tool in self.toolbox.handlers() {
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
                snap_step(ui, cx, in_hand);
                egui::Popup::menu(&icon_button(ui, Icon::ChevronDown, "More snapping"))
                    .show(|ui| self.snap_menu(ui, cx));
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

    fn snap_menu(&self, ui: &mut Ui, cx: &EditorContext<'_>) {
        use ViewOption::{Snap, SnapRelative, SnapToSurface, SnapToVertex};
        for option in [Snap, SnapRelative, SnapToSurface, SnapToVertex] {
            cx.menu_toggle(ui, ViewAction::Toggle(option), self.is_on(option));
        }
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
        cx.submenu(ui, Icon::LayoutGrid, "Split", |ui| {
            for (split, _) in Split::ALL {
                cx.menu_toggle(ui, ViewAction::Split(split), self.panes.split == split);
            }
        });
        cx.submenu(ui, Icon::Magnet, "Snap", |ui| self.snap_menu(ui, cx));
        cx.menu_toggle(ui, crate::session::LevelAction::Isolate, cx.session.is_isolating());
        toggle(ui, ViewOption::ScrollingOrbits);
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

    /// Returns what is left of `free`, which is the room at the view's top.
    pub(super) fn captions(
        &mut self,
        painter: &Painter,
        cx: &EditorContext<'_>,
        mut free: Rect,
        (is_game, icons): (bool, usize),
    ) -> Rect {
        let (rect, colors, engine) = (painter.clip_rect(), &cx.theme.viewport, &cx.session.engine);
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
            let icon = if forced.thermal.is_some() { Icon::Flame } else { Icon::Gauge };
            let text = icon_text(icon, &format!("Forced · {}{estimate}", labels.join(" · ")));
            free.min.y = caption(painter, cx, (free.min, Align2::LEFT_TOP), text, colors.outline)
                .bottom()
                + 6.0;
        }
        let hint = match self.navigator.gesture() {
            _ if self.beside_best().is_some() => return free,
            _ if is_game && !super::game_input::has_a_player(engine.world()) => {
                "F5 stops".to_owned()
            }
            _ if is_game => {
                "WASD walks · drag or Q and E to look · Space jumps · F5 stops".to_owned()
            }
            Some(Gesture::Fly) => format!(
                "WASD, Q and E fly at {:.1} m/s · the wheel changes the speed",
                self.navigator.fly_speed()
            ),
            _ if icons >= MOST_MARKERS => {
                format!("At most {MOST_MARKERS} icons are shown; move closer for others")
            }
            None if cx.room.surveyor.paint.is_some() || self.mode.is_heat() => return free,
            None if self.panes.split != Split::One || self.toolbox.in_hand().hint().is_some() => {
                return free;
            }
            None if cx.session.selection.is_empty()
                && cx.session.document().history().len() == 0 =>
            {
                "Click to select · middle or Alt drag orbits · right button flies · wheel zooms"
                    .to_owned()
            }
            _ => return free,
        };
        let corner = egui::pos2(free.left(), rect.bottom() - 8.0);
        caption(painter, cx, (corner, Align2::LEFT_BOTTOM), hint, colors.overlay_text);
        free
    }
}

/// Returns its plate.
pub(super) fn caption(
    painter: &Painter,
    cx: &EditorContext<'_>,
    (at, anchor): (Pos2, Align2),
    text: String,
    color: Color32,
) -> Rect {
    let width = (painter.clip_rect().width() - 180.0).max(120.0);
    let text = painter.layout(text, FontId::proportional(12.0), color, width);
    let plate = anchor.anchor_size(at, text.size() + vec2(14.0, 8.0));
    painter.rect_filled(plate, 5, cx.theme.viewport.overlay);
    painter.galley(plate.min + vec2(7.0, 4.0), text, color);
    plate
}

/// That of the tool with this name.
fn snap_step(ui: &mut Ui, cx: &EditorContext<'_>, tool: &str) {
    let mut steps = cx.session.preferences.state.snap;
    let (value, unit, step) = match tool {
        _ if tool == GizmoKind::Rotate.verb() => (&mut steps.degrees, "°", 0.2),
        _ if tool == GizmoKind::Scale.verb() => (&mut steps.scale, "×", 0.002),
        _ => (&mut steps.metres, "m", 0.01),
    };
    let field = NumberField {
        unit,
        step,
        range: (0.001, 1000.0),
        width: 58.0,
        ..NumberField::new("Snap step", Some(*value))
    };
    if let Some(new) = field.show(ui) {
        *value = new;
        cx.push(AppAction::SetSnap(steps));
    }
}
