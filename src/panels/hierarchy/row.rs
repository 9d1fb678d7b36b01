//! One entity's row.

use egui::{
    Align2, FontId, Key, Rect, Response, Role, Sense, StrokeKind, TextEdit, Ui, WidgetInfo, vec2,
};
use khora_engine::components::{GlobalTransform, Visibility};
use khora_engine::scene::EntityId;

use super::{DraggedRows, Hierarchy, ROW_HEIGHT};
use crate::actions::ViewAction;
use crate::session::EditAction;
use crate::widgets::{EditorContext, Icon, context_menu, listed_icon, select_all};

const ICON: f32 = 18.0;

impl Hierarchy {
    pub(super) fn row(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, id: EntityId, indent: f32) {
        let (session, theme, document) = (cx.session, cx.theme, cx.session.document());
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let (label, is_selected) = (document.label(id), session.selection.contains(id));
        let response = ui.interact(rect, ui.scope_id().with(id), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, label));
        let is_hovered = response.contains_pointer();
        if is_selected || is_hovered {
            ui.painter().rect_filled(
                rect,
                3,
                if is_selected { theme.selection } else { theme.surface.raised },
            );
        }
        let left = rect.left() + indent;
        let cell = |x: f32| Rect::from_min_size(egui::pos2(x, rect.top()), vec2(ICON, ROW_HEIGHT));
        let glyph = |area: Rect, icon: Icon, color| {
            ui.painter().text(
                area.center(),
                Align2::CENTER_CENTER,
                icon.unicode(),
                FontId::proportional(13.0),
                color,
            );
        };
        let switch = |x: f32, icon: Icon, name: &str| {
            let button = ui.interact(cell(x), response.id.with(name), Sense::CLICK);
            button
                .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{name} {label}")));
            glyph(
                cell(x),
                icon,
                if button.hovered() { theme.text.strong } else { theme.text.weak },
            );
            button.on_hover_text(name).clicked()
        };

        let (has_children, has_parts) =
            (document.children(Some(id)).next().is_some(), session.can_open_model(id));
        let is_open = has_children && self.rows.is_open(document, id);
        if (has_children || has_parts)
            && !self.rows.is_searching()
            && switch(
                left,
                if is_open { Icon::ChevronDown } else { Icon::ChevronRight },
                if is_open { "Collapse" } else { "Expand" },
            )
        {
            self.set_open(cx, id, !is_open);
        }
        let Visibility { hidden, locked } = session.live(id).copied().unwrap_or_default();
        if (hidden || is_hovered)
            && switch(
                rect.right() - ICON - 6.0,
                if hidden { Icon::EyeOff } else { Icon::Eye },
                if hidden { "Show" } else { "Hide" },
            )
        {
            cx.push(EditAction::Hide(Some(id)));
        }
        if (locked || is_hovered)
            && switch(
                rect.right() - 2.0 * ICON - 6.0,
                if locked { Icon::Lock } else { Icon::LockOpen },
                if locked { "Unlock" } else { "Lock" },
            )
        {
            cx.push(EditAction::Lock(Some(id)));
        }
        let color = match () {
            () if session.live::<GlobalTransform>(id).is_some_and(|at| at.hidden) => {
                theme.text.weak
            }
            () if is_selected => theme.text.strong,
            () if document.instance_of(id).is_some()
                || session.live::<khora_engine::components::Prefab>(id).is_some() =>
            {
                theme.status.info
            }
            () => theme.text.normal,
        };
        let is_missing = session
            .live::<khora_engine::components::Geometry>(id)
            .is_some_and(|it| it.is_placeholder());
        match is_missing {
            true => glyph(cell(left + ICON - 2.0), Icon::TriangleAlert, theme.status.warning),
            false => glyph(cell(left + ICON - 2.0), listed_icon(session, id), color),
        }
        let text = rect.with_min_x(left + 2.0 * ICON + 1.0).with_max_x(
            rect.right() - if is_hovered || hidden || locked { 2.0 * ICON + 6.0 } else { 0.0 },
        );
        if self.renaming.as_ref().is_some_and(|(renamed, _)| *renamed == id) {
            return self.name_field(ui, cx, text.with_max_x(rect.right()));
        }
        let shown = &label[..label.floor_char_boundary(200)];
        ui.painter_at(text).text(
            text.left_center(),
            Align2::LEFT_CENTER,
            shown.replace('\n', " "),
            FontId::proportional(13.0),
            color,
        );
        self.answer(ui, cx, id, &response, left);
    }

    fn answer(
        &mut self,
        ui: &Ui,
        cx: &EditorContext<'_>,
        id: EntityId,
        response: &Response,
        left: f32,
    ) {
        let (document, selection) = (cx.session.document(), &cx.session.selection);
        if response.clicked() || response.secondary_clicked() && !selection.contains(id) {
            self.choose(cx, id, ui.input(|input| input.modifiers));
        }
        if response.double_clicked() {
            cx.push(ViewAction::FrameSelection);
        }
        response.context_menu(|ui| context_menu(ui, cx, Some(id)));
        if response.drag_started_by(egui::PointerButton::Primary) {
            if !selection.contains(id) {
                self.choose(cx, id, egui::Modifiers::NONE);
            }
            response.dnd_set_drag_payload(DraggedRows(if selection.contains(id) {
                selection.ids().clone()
            } else {
                [id].into()
            }));
        }
        let Some((dragged, at)) =
            response.dnd_hover_payload::<DraggedRows>().zip(ui.pointer_latest_pos())
        else {
            return;
        };
        let (rect, stroke) = (response.rect.with_min_x(left), (2.0, cx.theme.accent));
        let first_child =
            document.children(Some(id)).next().filter(|_| self.rows.is_open(document, id));
        let (line, parent, before) = match (at.y - rect.top()) / ROW_HEIGHT {
            ..0.25 => (Some(rect.top()), document.parent(id), Some(id)),
            0.75.. if first_child.is_some() => (Some(rect.bottom()), Some(id), first_child),
            0.75.. => (Some(rect.bottom()), document.parent(id), document.next_sibling(id)),
            _ if dragged.0.contains(&id) => return,
            _ => (None, Some(id), None),
        };
        match line {
            Some(y) => ui.painter().hline(rect.x_range(), y, stroke),
            None => ui.painter().rect_stroke(rect, 3, stroke, StrokeKind::Inside),
        };
        if response.dnd_release_payload::<DraggedRows>().is_some() {
            cx.push(EditAction::Reparent { ids: dragged.0.clone(), parent, before });
        }
    }

    fn name_field(&mut self, ui: &mut Ui, cx: &EditorContext<'_>, rect: Rect) {
        let Some((id, name)) = &mut self.renaming else { return };
        // The palette holds the keyboard for one more pass after it has asked for this.
        if ui.memory(|memory| memory.top_modal_layer().is_some()) {
            return ui.ctx().request_repaint();
        }
        let field = ui.scope_id().with("name");
        if !ui.memory(|memory| memory.has_focus(field) || memory.had_focus_last_frame(field)) {
            select_all(ui.ctx(), field, name);
            ui.memory_mut(|memory| memory.request_focus(field));
        }
        if !ui
            .place(rect, TextEdit::singleline(name).id(field))
            .accessible_name("New name")
            .has_focus()
        {
            let is_new = name != cx.session.document().label(*id) && !name.trim().is_empty();
            if is_new && !ui.input(|input| input.key_pressed(Key::Escape)) {
                cx.push(EditAction::Rename(*id, name.trim().to_owned()));
            }
            self.renaming = None;
        }
    }
}
