//! A number that can be dragged, or typed as a simple sum.

mod change;
mod quantity;
mod sum;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, CursorIcon, Id, Key, Rect, Response, Role, Sense, StrokeKind, TextEdit,
    TextStyle, Ui, WidgetInfo, vec2,
};

use super::text::select_all;
use change::Change;
pub(crate) use quantity::Quantity;

const HEIGHT: f32 = 20.0;
/// Points between the left edge and the digits.
const INDENT: f32 = 6.0;

pub(crate) struct NumberField<'a, N> {
    /// `None` where several entities differ.
    pub value: Option<N>,
    /// Its accessible name, which also tells it from its neighbours.
    pub name: &'a str,
    pub unit: &'a str,
    /// What one point of dragging adds.
    pub step: f32,
    /// Typing stays inside, and a drag goes no further out than it began.
    pub range: (N, N),
    pub width: f32,
    /// A stripe that marks an axis.
    pub color: Option<Color32>,
}

/// What the user has given a field.
pub(crate) enum Entry<N> {
    Value(N),
    Change(Change),
}

/// While it is typed in. Only text that was really changed is ever written back.
#[derive(Clone)]
struct Typing {
    text: String,
    is_changed: bool,
}

impl<'a, N: Quantity> NumberField<'a, N> {
    pub fn new(name: &'a str, value: Option<N>) -> Self {
        Self { value, name, unit: "", step: 0.01, range: N::RANGE, width: 64.0, color: None }
    }

    /// Returns the new value, if the user has given one.
    pub fn show(self, ui: &mut Ui) -> Option<N> {
        match self.show_for_many(ui)? {
            Entry::Value(new) => Some(new),
            Entry::Change(change) => change.applied_to(self.value?, self.range),
        }
    }

    /// As [`Self::show`], and a number counts as soon as it is typed.
    pub fn show_live(self, ui: &mut Ui) -> Option<N> {
        let (id, range) = (ui.scope_id().with(self.name), self.range);
        self.show(ui).or_else(|| {
            let typing = ui.data(|data| data.get_temp::<Typing>(id)).filter(|it| it.is_changed)?;
            Some(within(N::typed(typing.text.trim())?, range))
        })
    }

    /// As [`Self::show`], but a change such as `+=1` is left for the caller to apply to each value.
    pub fn show_for_many(&self, ui: &mut Ui) -> Option<Entry<N>> {
        let id = ui.scope_id().with(self.name);
        let typed = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id))
            && ui.is_enabled();
        if typed {
            self.typed(ui, id)
        } else {
            self.dragged(ui, id).filter(|new| Some(*new) != self.value).map(Entry::Value)
        }
    }

    fn typed(&self, ui: &mut Ui, id: Id) -> Option<Entry<N>> {
        let held = ui.data_mut(|data| data.get_temp::<Typing>(id));
        let current = self.value.map(|value| value.to_string()).unwrap_or_default();
        let mut typing = held
            .clone()
            .filter(|it| it.is_changed)
            .unwrap_or(Typing { text: current, is_changed: false });
        if held.is_none() {
            select_all(ui.ctx(), id, &typing.text);
        }
        let response = ui
            .add_sized([self.width, HEIGHT], TextEdit::singleline(&mut typing.text).id(id))
            .accessible_name(self.name);
        typing.is_changed |= response.changed();
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, typing));
            return None;
        }
        ui.data_mut(|data| data.remove::<Typing>(id));
        let is_kept = typing.is_changed && !ui.input(|input| input.key_pressed(Key::Escape));
        let text = Some(typing.text.trim().trim_end_matches(self.unit)).filter(|_| is_kept)?;
        if let Some(change) = Change::read(text) {
            return Some(Entry::Change(change));
        }
        let new = N::typed(text)?;
        // A value that the file holds outside the range is left there.
        Some(Entry::Value(if Some(new) == self.value { new } else { within(new, self.range) }))
    }

    fn dragged(&self, ui: &mut Ui, id: Id) -> Option<N> {
        ui.data_mut(|data| data.remove::<Typing>(id));
        let (_, rect) = ui.allocate_space(vec2(self.width, HEIGHT));
        let response = ui
            .interact(rect, id, Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo {
            value: self.value.map(N::roughly),
            ..WidgetInfo::labeled(Role::SpinButton, ui.is_enabled(), self.name)
        });
        if response.clicked() {
            response.request_focus();
        }
        let shown = self.paint(ui, rect, &response);
        if let Some(exact) = self.value.filter(|_| response.hovered()).map(|it| it.to_string())
            && shown.is_none_or(|shown| shown != exact)
        {
            response.clone().on_hover_text(format!("{exact} {}", self.unit).trim_end());
        }
        self.follow_drag(ui, &response)
    }

    fn follow_drag(&self, ui: &Ui, response: &Response) -> Option<N> {
        let start_id = response.id.with("start");
        if response.drag_started() {
            ui.data_mut(|data| data.insert_temp(start_id, self.value));
        }
        let moved = response.total_drag_delta()?.x;
        let start = ui.data(|data| data.get_temp::<Option<N>>(start_id))?;
        // egui takes a long press for a drag, which must not round the value.
        if moved == 0.0 {
            return start;
        }
        let step =
            f64::from(self.step) * if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
        let new = start.unwrap_or_default().dragged(moved.into(), step)?;
        let (least, most) = self.range;
        let reach = |end: N, is_past: fn(&N, &N) -> bool| start.filter(|it| is_past(it, &end));
        Some(within(
            new,
            (reach(least, N::lt).unwrap_or(least), reach(most, N::gt).unwrap_or(most)),
        ))
    }

    /// Returns the digits, unless some had to be left out.
    fn paint(&self, ui: &Ui, rect: Rect, response: &Response) -> Option<String> {
        if !ui.is_rect_visible(rect) {
            return None;
        }
        let (look, painter) = (ui.style().interact(response), ui.painter_at(rect));
        let fill = if response.hovered() { look.bg_fill } else { ui.visuals().extreme_bg_color };
        painter.rect(rect, look.corner_radius, fill, look.bg_stroke, StrokeKind::Inside);
        if let Some(color) = self.color {
            painter.rect_filled(
                rect.with_max_x(rect.left() + 2.0).shrink2(vec2(0.0, 3.0)),
                0,
                color,
            );
        }
        let (text, color) = match self.value {
            Some(value) => (value.brief(), look.text_color()),
            None => ("mixed".into(), ui.visuals().weak_text_color()),
        };
        let font = TextStyle::Body.resolve(ui.style());
        let mut job = LayoutJob::simple_singleline(text.clone(), font, color);
        job.wrap = TextWrapping::truncate_at_width(rect.width() - INDENT);
        let digits = painter.layout_job(job);
        let is_whole = !digits.elided;
        let shown =
            Align2::LEFT_CENTER.anchor_size(rect.left_center() + vec2(INDENT, 0.0), digits.size());
        painter.galley(shown.min, digits, color);
        let unit = painter.layout_no_wrap(
            self.unit.into(),
            TextStyle::Small.resolve(ui.style()),
            ui.visuals().weak_text_color(),
        );
        if shown.right() + unit.size().x + 6.0 < rect.right() {
            painter.galley(
                rect.right_center() - vec2(unit.size().x + 4.0, unit.size().y / 2.0),
                unit,
                color,
            );
        }
        is_whole.then_some(text)
    }
}

/// Unlike `clamp`, this takes any range.
fn within<N: Quantity>(value: N, (least, most): (N, N)) -> N {
    match value {
        _ if value > most => most,
        _ if value < least => least,
        _ => value,
    }
}
