//! One file's tile.

use std::path::Path;

use egui::{Align2, FontId, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2};
use khora_engine::reflect::AssetKind;

use super::thumbnails::Thumbnails;
use crate::actions::{AppAction, ViewAction};
use khora_engine::scene::GameFile;

use crate::session::{
    Addition, FileAction, GameAction, LevelAction, SelectMode, is_code, is_paint, is_piece,
    short_name,
};
use crate::viewport::tools::{paint, scatter};
use crate::widgets::{DraggedAsset, EditorContext, Icon};

const STAR: f32 = 18.0;

/// With its name, around a picture of this side.
pub(super) fn size_for(picture: f32) -> Vec2 {
    vec2(picture.max(52.0) + 24.0, picture + 34.0)
}

/// The open scene cannot be put into itself.
fn is_front(cx: &EditorContext<'_>, file: &Path) -> bool {
    cx.session.document().path() == Some(file)
}

pub(super) fn show(
    ui: &mut Ui,
    cx: &EditorContext<'_>,
    file: &Path,
    side: f32,
    thumbnails: &mut Thumbnails,
) -> Response {
    let (_, rect) = ui.allocate_space(size_for(side));
    let (response, name) =
        (ui.interact(rect, ui.scope_id().with(file), Sense::click_and_drag()), short_name(file));
    let is_chosen = cx.session.pieces().iter().any(|it| it.file == file);
    response.widget_info(|| {
        WidgetInfo::selected(Role::Button, true, is_chosen, format!("Asset {name}"))
    });
    if is_chosen || response.hovered() || response.dragged() {
        ui.painter().rect_filled(
            rect.shrink(1.0),
            4,
            if is_chosen { cx.theme.selection } else { cx.theme.surface.raised },
        );
    }
    let frame =
        Rect::from_center_size(rect.center_top() + vec2(0.0, side / 2.0 + 3.0), Vec2::splat(side));
    picture(ui, cx, file, frame, thumbnails);
    let color = if AssetKind::of(file) == Some(AssetKind::Scene) {
        cx.theme.status.info
    } else {
        cx.theme.text.normal
    };
    let mut caption = egui::text::LayoutJob::simple(
        name.replace('_', " "),
        FontId::proportional(11.0),
        color,
        rect.width() - 6.0,
    );
    (caption.wrap.max_rows, caption.halign) = (2, egui::Align::Center);
    ui.painter().galley(
        frame.center_bottom() + vec2(0.0, 2.0),
        ui.painter().layout_job(caption),
        color,
    );
    star(ui, cx, file, frame, response.contains_pointer());
    if is_front(cx, file) {
        return response.on_hover_text(format!("{}\nThis is the open scene.", file.display()));
    }
    response.dnd_set_drag_payload(DraggedAsset(file.to_owned()));
    if response.double_clicked() && is_code(file) {
        cx.push(GameAction::Open(file.to_owned(), None));
    } else if response.double_clicked() {
        cx.push(Addition::File(file.to_owned()));
    } else if response.clicked() && is_piece(file) {
        let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
        cx.push(LevelAction::Choose(
            file.to_owned(),
            if adds { SelectMode::Toggle } else { SelectMode::Replace },
        ));
    }
    let click = if is_piece(file) { " Click to paint or scatter it." } else { "" };
    response.on_hover_text(format!(
        "{}\nDrag it into the viewport, or double-click.{click}",
        file.display()
    ))
}

fn picture(ui: &Ui, cx: &EditorContext<'_>, file: &Path, frame: Rect, thumbnails: &mut Thumbnails) {
    let (icon, has_picture) = match AssetKind::of(file) {
        Some(AssetKind::Scene) if file.ends_with(GameFile::NAME) => (Icon::Gamepad2, false),
        Some(AssetKind::Script) => (Icon::FileCode, false),
        Some(AssetKind::Font) => (Icon::Type, false),
        Some(AssetKind::Model) => (Icon::Shapes, true),
        Some(AssetKind::Scene) => (Icon::Package, !is_front(cx, file)),
        Some(AssetKind::Texture) => (Icon::Image, true),
        Some(AssetKind::Material) => (Icon::Palette, true),
        Some(AssetKind::Sound) => (Icon::Volume2, false),
        _ => (Icon::CloudSun, false),
    };
    match has_picture.then(|| thumbnails.get(file, ui.ctx())).flatten() {
        Some(picture) => {
            egui::Image::new((picture.id(), frame.size())).corner_radius(4).paint_at(ui, frame)
        }
        None => {
            ui.painter().rect_filled(frame, 4, cx.theme.surface.field);
            ui.painter().text(
                frame.center(),
                Align2::CENTER_CENTER,
                icon.unicode(),
                FontId::proportional(24.0),
                cx.theme.text.weak,
            );
        }
    }
}

fn star(ui: &Ui, cx: &EditorContext<'_>, file: &Path, frame: Rect, is_hovered: bool) {
    let is_favourite = cx.session.preferences.state.favourites.iter().any(|it| it == file);
    if !is_favourite && !is_hovered {
        return;
    }
    let area =
        Rect::from_center_size(frame.right_top() + vec2(-2.0, STAR / 2.0 - 2.0), Vec2::splat(STAR));
    let button = ui.interact(area, ui.scope_id().with(("star", file)), Sense::CLICK);
    let color =
        if is_favourite { cx.theme.viewport.highlight } else { cx.theme.viewport.overlay_text };
    ui.painter().circle_filled(area.center(), STAR / 2.0, cx.theme.viewport.overlay);
    ui.painter().text(
        area.center(),
        Align2::CENTER_CENTER,
        Icon::Star.unicode(),
        FontId::proportional(11.0),
        color,
    );
    let name = format!("Favourite {}", short_name(file));
    button.widget_info(|| WidgetInfo::selected(Role::Button, true, is_favourite, &name));
    if button.on_hover_text("Favourite").clicked() {
        cx.push(AppAction::ToggleFavourite(file.to_owned()));
    }
}

pub(super) fn menu(ui: &mut Ui, cx: &EditorContext<'_>, file: &Path) {
    let own = || file.to_owned();
    if !is_front(cx, file) {
        let verb = if is_paint(file) { "Apply to Selection" } else { "Add to Scene" };
        cx.menu_entry(ui, Some(Icon::Plus), verb, Addition::File(own()));
    }
    if is_piece(file) && !is_front(cx, file) {
        for (tool, icon, label) in [
            (paint::NAME, Icon::BrickWall, "Paint with This"),
            (scatter::NAME, Icon::Trees, "Scatter This"),
        ] {
            if cx
                .menu_entry(ui, Some(icon), label, LevelAction::Choose(own(), SelectMode::Replace))
                .clicked()
            {
                cx.push(ViewAction::Tool(tool));
            }
        }
        ui.add_enabled_ui(!cx.selection().is_empty(), |ui| {
            cx.menu_entry(
                ui,
                Some(Icon::Replace),
                "Replace the Selection",
                LevelAction::Replace(Some(own())),
            )
        });
        cx.menu_entry(ui, Some(Icon::FolderOpen), "Open", FileAction::Open(own()));
    }
    let is_favourite = cx.session.preferences.state.favourites.iter().any(|it| it == file);
    let label = if is_favourite { "Remove from Favourites" } else { "Add to Favourites" };
    cx.menu_entry(ui, Some(Icon::Star), label, AppAction::ToggleFavourite(own()));
}
