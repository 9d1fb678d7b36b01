//! A number that can be dragged, or typed as a simple sum.

use egui::text::{CCursor, CCursorRange};
use egui::{
    Align2, Color32, CursorIcon, Id, Key, Rect, Response, Role, Sense, StrokeKind, TextEdit,
    TextStyle, Ui, WidgetInfo, vec2,
};

const HEIGHT: f32 = 20.0;
const MOST_BRACKETS: usize = 32;

pub(crate) struct NumberField<'a> {
    /// `None` where several entities differ.
    pub value: Option<f32>,
    /// Its accessible name, which also tells it from its neighbours.
    pub name: &'a str,
    pub unit: &'a str,
    /// What one point of dragging adds.
    pub step: f32,
    /// Dragging stays inside; typing too.
    pub range: (f32, f32),
    pub width: f32,
    /// A stripe that marks an axis.
    pub color: Option<Color32>,
}

/// While it is typed in. Only text that was really changed is ever written back.
#[derive(Clone)]
struct Typing {
    text: String,
    is_changed: bool,
}

impl<'a> NumberField<'a> {
    pub fn new(name: &'a str, value: Option<f32>) -> Self {
        Self {
            value,
            name,
            unit: "",
            step: 0.01,
            range: (f32::MIN, f32::MAX),
            width: 64.0,
            color: None,
        }
    }

    /// Returns the new value, if the user has given one.
    pub fn show(self, ui: &mut Ui) -> Option<f32> {
        let id = ui.scope_id().with(self.name);
        let typed = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id))
            && ui.is_enabled();
        let new = if typed { self.typed(ui, id) } else { self.dragged(ui, id) };
        new.filter(|new| new.is_finite()).map(|new| new.max(self.range.0).min(self.range.1))
    }

    fn typed(&self, ui: &mut Ui, id: Id) -> Option<f32> {
        let held = ui.data_mut(|data| data.get_temp::<Typing>(id));
        let current = self.value.map(|value| value.to_string()).unwrap_or_default();
        let mut typing = held
            .clone()
            .filter(|it| it.is_changed)
            .unwrap_or(Typing { text: current, is_changed: false });
        if held.is_none() {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::two(
                CCursor::new(0),
                CCursor::new(typing.text.chars().count()),
            )));
            state.store(ui.ctx(), id);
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
        is_kept.then(|| evaluate(typing.text.trim().trim_end_matches(self.unit))).flatten()
    }

    fn dragged(&self, ui: &mut Ui, id: Id) -> Option<f32> {
        ui.data_mut(|data| data.remove::<Typing>(id));
        let (_, rect) = ui.allocate_space(vec2(self.width, HEIGHT));
        let response = ui
            .interact(rect, id, Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo {
            value: self.value.map(f64::from),
            ..WidgetInfo::labeled(Role::SpinButton, ui.is_enabled(), self.name)
        });
        if response.clicked() {
            response.request_focus();
        }
        self.paint(ui, rect, &response);
        let start_id = id.with("start");
        if response.drag_started() {
            ui.data_mut(|data| data.insert_temp(start_id, self.value.unwrap_or(0.0)));
        }
        let (start, moved) =
            (ui.data_mut(|data| data.get_temp::<f32>(start_id))?, response.total_drag_delta()?.x);
        let step =
            f64::from(self.step) * if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
        let unit = 10_f64.powf(step.log10().floor().min(0.0));
        Some((((f64::from(start) + f64::from(moved) * step) / unit).round() * unit) as f32 + 0.0)
            .filter(|new| Some(*new) != self.value)
    }

    fn paint(&self, ui: &Ui, rect: Rect, response: &Response) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let (look, painter) = (ui.style().interact(response), ui.painter_at(rect));
        let fill = if response.hovered() { look.bg_fill } else { ui.visuals().extreme_bg_color };
        painter.rect(rect, look.corner_radius, fill, look.bg_stroke, StrokeKind::Inside);
        self.color.inspect(|color| {
            _ = painter.rect_filled(
                rect.with_max_x(rect.left() + 2.0).shrink2(vec2(0.0, 3.0)),
                0,
                *color,
            )
        });
        let decimals = self.value.map_or(0, |value| if value.abs() < 100.0 { 3 } else { 1 });
        let digits = self.value.map(|value| {
            format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
        });
        let font = TextStyle::Body.resolve(ui.style());
        let (text, color) = digits
            .map_or(("mixed".into(), ui.visuals().weak_text_color()), |digits| {
                (digits, look.text_color())
            });
        let shown = painter.text(
            rect.left_center() + vec2(6.0, 0.0),
            Align2::LEFT_CENTER,
            text,
            font,
            color,
        );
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
    }
}

/// The value of a sum of products, with brackets. A comma is a decimal point.
fn evaluate(text: &str) -> Option<f32> {
    let text: String = text.replace(',', ".").replace('−', "-").split_whitespace().collect();
    let mut rest = text.as_str();
    sum(&mut rest, 0).filter(|_| rest.is_empty()).map(|value| value as f32)
}

fn eat(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).inspect(|after| *rest = after).is_some()
}

fn sum(rest: &mut &str, depth: usize) -> Option<f64> {
    let mut total = product(rest, depth)?;
    while rest.starts_with(['+', '-']) {
        total += product(rest, depth)?;
    }
    Some(total)
}

fn product(rest: &mut &str, depth: usize) -> Option<f64> {
    let mut total = factor(rest, depth)?;
    loop {
        match () {
            () if eat(rest, '*') => total *= factor(rest, depth)?,
            () if eat(rest, '/') => total /= factor(rest, depth)?,
            () => return Some(total),
        }
    }
}

fn factor(rest: &mut &str, depth: usize) -> Option<f64> {
    match () {
        () if depth > MOST_BRACKETS => None,
        () if eat(rest, '-') => Some(-factor(rest, depth + 1)?),
        () if eat(rest, '+') => factor(rest, depth + 1),
        () if eat(rest, '(') => sum(rest, depth + 1).filter(|_| eat(rest, ')')),
        () => {
            let longest = (1..=rest.len().min(64))
                .rev()
                .find_map(|end| Some((rest.get(..end)?.parse().ok()?, end)));
            longest.map(|(number, end)| {
                *rest = &rest[end..];
                number
            })
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sums_are_read_as_people_type_them() {
        let cases = [
            ("2+3*4", 14.0),
            ("(2 + 3) * -4", -20.0),
            ("1,5", 1.5),
            ("1e-3", 0.001),
            ("10-2-3", 5.0),
            ("90/4", 22.5),
        ];
        cases
            .iter()
            .for_each(|(text, value)| assert_eq!(super::evaluate(text), Some(*value), "{text}"));
        ["", "2+", "(1", "one", "1é"]
            .iter()
            .for_each(|text| assert_eq!(super::evaluate(text), None, "{text}"));
    }
}
