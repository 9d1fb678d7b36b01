//! What lies over the picture: the strip of tools, the options of the one in hand, and notices.

use egui::{
    Align, Align2, FontId, Frame, Layout, Margin, Rect, Role, Sense, Shape, Ui, UiBuilder,
    WidgetInfo, vec2,
};

use super::Viewport;
use crate::actions::ViewAction;
use crate::session::LevelAction;
use crate::widgets::{EditorContext, Icon, icon_button, primary_button};

const MARGIN: f32 = 8.0;
/// A tool's button with its name, and without.
const NAMED: egui::Vec2 = vec2(52.0, 38.0);
const BARE: egui::Vec2 = vec2(28.0, 24.0);
/// What the axis widget takes of the top right corner.
const COMPASS_ROOM: f32 = 84.0;

/// Widgets on a panel's ground, which takes the clicks that fall between them. With no widgets
/// there is no ground. Returns what it covers.
fn plate(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    name: &str,
    (area, layout): (Rect, Layout),
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    let builder = UiBuilder::new()
        .id_salt(name)
        .max_rect(area)
        .layout(layout)
        .sense(Sense::CLICK | Sense::DRAG);
    let mut outer = ui.new_child(builder);
    let ground = outer.painter().add(Shape::Noop);
    let mut frame = Frame::new().inner_margin(Margin::symmetric(5, 4)).begin(&mut outer);
    let start = frame.content_ui.cursor();
    frame.content_ui.spacing_mut().item_spacing = vec2(4.0, 3.0);
    contents(&mut frame.content_ui);
    if frame.content_ui.cursor() == start {
        return Rect::from_min_size(area.min, vec2(0.0, 0.0));
    }
    let covered = frame.end(&mut outer).rect;
    outer
        .painter()
        .set(ground, Shape::rect_filled(covered, 6, cx.theme.surface.panel.gamma_multiply(0.95)));
    covered
}

impl Viewport {
    /// Returns what they leave free of the view's top.
    pub(super) fn tool_plates(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, view: Rect) -> Rect {
        let area = view.shrink(MARGIN);
        let in_hand = self.toolbox.in_hand().name();
        let tools: Vec<_> = self.toolbox.builders().map(|it| (it.name(), it.icon())).collect();
        let size = if area.height() > (NAMED.y + 3.0) * tools.len() as f32 + MARGIN {
            NAMED
        } else {
            BARE
        };
        let strip = plate(
            ui,
            cx,
            "tools",
            (area.with_max_x(area.left() + size.x + 10.0), Layout::top_down(Align::Min)),
            |ui| {
                for (name, icon) in tools {
                    tool_button(ui, cx, (name, icon), size, name == in_hand);
                }
            },
        );
        let rest = area.with_min_x(strip.right() + 6.0);
        let room = rest.with_max_x((rest.right() - COMPASS_ROOM).max(rest.left() + 120.0));
        let wrapping = Layout::left_to_right(Align::Center).with_main_wrap(true);
        let options =
            plate(ui, cx, in_hand, (room.with_max_y(room.top() + 30.0), wrapping), |ui| {
                self.toolbox.in_hand().options(ui, cx);
            });
        rest.with_min_y(options.bottom() + if options.height() > 0.0 { 6.0 } else { 0.0 })
    }
}

fn tool_button(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    (name, icon): (&'static str, Icon),
    size: egui::Vec2,
    is_in_hand: bool,
) {
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_in_hand, name));
    let (look, painter) =
        (ui.style().interact_selectable(&response, is_in_hand), ui.painter_at(rect));
    if is_in_hand || response.hovered() {
        painter.rect_filled(rect, look.corner_radius, look.weak_bg_fill);
    }
    let middle = rect.center_top() + vec2(0.0, BARE.y / 2.0 + 1.0);
    painter.text(
        middle,
        Align2::CENTER_CENTER,
        icon.unicode(),
        FontId::proportional(15.0),
        look.text_color(),
    );
    if size == NAMED {
        let foot = rect.center_bottom() - vec2(0.0, 2.0);
        painter.text(
            foot,
            Align2::CENTER_BOTTOM,
            name,
            FontId::proportional(10.5),
            look.text_color(),
        );
    }
    let action = ViewAction::Tool(name);
    let keys = cx.commands.for_action(&action.into()).map(|it| it.shortcut_text(ui.ctx()));
    if response.on_hover_text(format!("{name}  {}", keys.unwrap_or_default())).clicked() {
        cx.push(if is_in_hand { ViewAction::PutToolDown } else { action });
    }
}

/// What is amiss with the played scene, or hidden in the edited one, with the way out.
pub(super) fn notices(ui: &mut Ui, cx: &EditorContext<'_>, free: Rect) {
    let row = (free.with_max_y(free.top() + 30.0), Layout::left_to_right(Align::Center));
    if let Some((hint, fix)) = cx.session.footing_hint() {
        plate(ui, cx, "footing", row, |ui| {
            ui.colored_label(cx.theme.status.warning, Icon::TriangleAlert.unicode().to_string());
            ui.label(hint);
            if primary_button(ui, cx.theme, &fix).clicked() {
                cx.push(LevelAction::GiveFooting);
            }
            if icon_button(ui, Icon::X, "Dismiss the hint").clicked() {
                cx.push(LevelAction::DismissFooting);
            }
        });
    } else if cx.session.is_isolating() {
        plate(ui, cx, "isolated", row, |ui| {
            ui.label("Isolated");
            if ui.button("Show All").clicked() {
                cx.push(LevelAction::Isolate);
            }
        });
    }
}
