//! The scene's tree.

mod row;
mod rows;

use egui::{Key, Modifiers, ScrollArea, Sense, Ui, vec2};
use khora_engine::scene::EntityId;

use crate::actions::Action;
use crate::session::{EditAction, Ids, SelectMode};
use crate::widgets::{
    EditorContext, Icon, Panel, Place, add_menu, context_menu, empty_note, icon_button,
    matches_search, search_field,
};
use rows::Rows;

const INDENT: f32 = 13.0;
/// A deep tree, such as a skeleton, takes smaller steps to stay within this share of the width.
const INDENTED_SHARE: f32 = 0.25;
const LEAST_INDENT: f32 = 4.0;
const ROW_HEIGHT: f32 = 22.0;

/// The payload of rows that are being dragged.
struct DraggedRows(Ids);

#[derive(Default)]
pub(crate) struct Hierarchy {
    rows: Rows,
    query: String,
    /// Where a range selection starts.
    anchor: Option<EntityId>,
    renaming: Option<(EntityId, String)>,
    revealed: u64,
    in_view: std::ops::Range<usize>,
}

impl Panel for Hierarchy {
    fn title(&self) -> &'static str {
        "Hierarchy"
    }

    fn place(&self) -> Place {
        Place::Left
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let document = cx.session.document();
        ui.horizontal(|ui| {
            egui::Popup::menu(&icon_button(ui, Icon::Plus, "Add an entity"))
                .show(|ui| add_menu(ui, cx, None));
            search_field(ui, &mut self.query, "Search the scene");
        });
        self.rows.follow(document, &self.query);
        if ui.ui_contains_pointer() || ui.memory(|memory| memory.focused().is_none()) {
            self.walk(ui, cx);
        }
        let background = ui
            .interact(
                ui.available_rect_before_wrap(),
                ui.scope_id().with("background"),
                Sense::CLICK,
            )
            .accessible_name("Below the tree");
        if background.clicked() {
            cx.push(Action::Select(Vec::new(), SelectMode::Replace));
        }
        if let Some(dragged) = background
            .dnd_hover_payload::<DraggedRows>()
            .filter(|_| ui.input(|input| input.pointer.any_released()))
            && ui.pointer_latest_pos().is_some_and(|at| {
                at.y > background.rect.top() + self.rows.ids.len() as f32 * ROW_HEIGHT
            })
        {
            cx.push(EditAction::Reparent { ids: dragged.0.clone(), parent: None, before: None });
        }
        background.context_menu(|ui| context_menu(ui, cx, None));
        if self.rows.ids.is_empty() {
            let (title, note) = if self.rows.is_searching() {
                ("No match", "No entity has such a name.")
            } else {
                ("The scene is empty", "Add something with +, or drag in a model.")
            };
            return empty_note(ui, Icon::ListTree, title, note);
        }

        let mut area = ScrollArea::vertical().auto_shrink(false);
        if let Some(row) = self
            .reveal(cx)
            .filter(|row| !(self.in_view.start..self.in_view.end.saturating_sub(1)).contains(row))
        {
            area = area.vertical_scroll_offset(
                (row as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0),
            );
        }
        ui.spacing_mut().item_spacing = vec2(2.0, 0.0);
        let shown = area.show_rows(ui, ROW_HEIGHT, self.rows.ids.len(), |ui, rows| {
            let listed: Vec<_> =
                rows.clone().map(|row| (self.rows.ids[row], self.rows.depths[row])).collect();
            let room = ui.available_width() * INDENTED_SHARE;
            let step = (room / f32::from(self.rows.deepest.max(1))).clamp(LEAST_INDENT, INDENT);
            for (id, depth) in listed {
                self.row(ui, cx, id, (f32::from(depth) * step).min(1.5 * room));
            }
            self.scroll_while_dragging(ui);
            rows
        });
        self.in_view = shown.inner;
    }
}

impl Hierarchy {
    pub fn rename(&mut self, id: EntityId, name: &str) {
        (self.renaming, self.revealed) = (Some((id, name.to_owned())), 0);
        // Without its row, the new name would be taken for shortcuts.
        if !matches_search(name, &self.query) {
            self.query.clear();
        }
    }

    /// The rows that are not open or closed as they would be by themselves.
    pub fn toggled(&self) -> Vec<EntityId> {
        self.rows.toggled()
    }

    /// Rises when those change.
    pub fn folds_revision(&self) -> u64 {
        self.rows.folds_revision
    }

    /// For another scene, whose `selection` may lie under a row that was left closed.
    pub fn restore(&mut self, toggled: &[EntityId], selection: u64) {
        self.rows.restore(toggled);
        (self.revealed, self.renaming) = (selection, None);
    }

    /// Closes a group that has not been listed yet.
    pub fn fold_new(&mut self, id: EntityId) {
        self.rows.toggle_unlisted(id);
    }

    fn set_open(&mut self, cx: &EditorContext<'_>, id: EntityId, open: bool) {
        if open && cx.session.can_open_model(id) {
            self.rows.toggle_unlisted(id);
            cx.push(Action::OpenModel(id));
        } else {
            self.rows.set_open(cx.session.document(), id, open);
        }
    }

    fn scroll_while_dragging(&self, ui: &Ui) {
        let pointer = ui.pointer_latest_pos().filter(|at| ui.clip_rect().x_range().contains(at.x));
        if let Some(at) =
            pointer.filter(|_| egui::DragAndDrop::has_payload_of_type::<DraggedRows>(ui.ctx()))
        {
            let inner = ui.clip_rect().shrink(ROW_HEIGHT);
            ui.scroll_with_delta(vec2(0.0, (inner.clamp(at).y - at.y) / 2.0));
        }
    }

    /// Opens the way to a new selection, and returns its row.
    fn reveal(&mut self, cx: &EditorContext<'_>) -> Option<usize> {
        let (selection, document) = (&cx.session.selection, cx.session.document());
        let is_new =
            std::mem::replace(&mut self.revealed, selection.revision()) != selection.revision();
        let is_wanted = self.renaming.is_some() || selection.ids().len() < 100;
        let id = selection.primary().filter(|_| is_new && is_wanted)?;
        for above in document.ancestors(id) {
            self.rows.set_open(document, above, true);
        }
        self.rows.position(id)
    }

    fn walk(&mut self, ui: &Ui, cx: &EditorContext<'_>) {
        let (document, primary) = (cx.session.document(), cx.session.selection.primary());
        if ui.ctx().text_edit_focused()
            || cx.session.is_playing() && !ui.ui_contains_pointer()
            || egui::Popup::is_any_open(ui.ctx())
            || ui.memory(|it| it.top_modal_layer().is_some())
        {
            return;
        }
        let keys = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight];
        let extends = ui.input(|input| input.modifiers.shift);
        let Some(key) = keys
            .into_iter()
            .find(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key)))
        else {
            return;
        };
        let row = primary.and_then(|id| self.rows.position(id));
        let beside = |step| {
            self.rows.ids.get(row.map_or(Some(0), |row| row.checked_add_signed(step))?).copied()
        };
        let has_children = |id| document.children(Some(id)).next().is_some();
        let branch = primary.filter(|id| has_children(*id) || cx.session.can_open_model(*id));
        let next =
            match (key, branch.map(|id| (id, has_children(id) && self.rows.is_open(document, id))))
            {
                (Key::ArrowLeft, Some((id, true))) | (Key::ArrowRight, Some((id, false))) => {
                    return self.set_open(cx, id, key == Key::ArrowRight);
                }
                (Key::ArrowLeft, _) => primary.and_then(|id| document.parent(id)),
                (Key::ArrowUp, _) => beside(-1),
                _ => beside(1),
            };
        if let Some(id) = next {
            self.choose(cx, id, if extends { Modifiers::SHIFT } else { Modifiers::NONE });
        }
    }

    fn choose(&mut self, cx: &EditorContext<'_>, id: EntityId, held: Modifiers) {
        let anchor = self
            .anchor
            .filter(|it| cx.session.selection.contains(*it))
            .or(cx.session.selection.primary());
        let ends = anchor
            .filter(|_| held.shift)
            .and_then(|anchor| self.rows.position(anchor).zip(self.rows.position(id)));
        self.anchor = if ends.is_some() { anchor } else { Some(id) };
        cx.push(match ends {
            Some((from, to)) if from <= to => {
                Action::Select(self.rows.ids[from..=to].to_vec(), SelectMode::Replace)
            }
            Some((from, to)) => Action::Select(
                self.rows.ids[to..=from].iter().rev().copied().collect(),
                SelectMode::Replace,
            ),
            None => Action::Select(
                vec![id],
                if held.command { SelectMode::Toggle } else { SelectMode::Replace },
            ),
        });
    }
}
