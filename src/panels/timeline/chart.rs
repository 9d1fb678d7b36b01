//! One resource, stacked by agent.

use std::ops::Range;
use std::sync::Arc;

use egui::{FontId, Grid, Mesh, Rect, Response, Ui, pos2};
use egui_plot::{AxisHints, Plot, PlotBounds, PlotTransform};
use khora_engine::control::{FrameRecord, Trigger};

use super::GUTTER;
use super::scale::Scale;
use crate::control_room::{Column, Measure, column_width};
use crate::trace::figures::{clock, digits};
use crate::widgets::{EditorContext, agent_label, figure};

/// The least width of a column, in points.
const COLUMN: f64 = 3.0;
/// The least distance between the marks of the upright axis, and the length of a dash, in points.
const MARK_GAP: f32 = 15.0;
const DASH: f32 = 7.0;
/// After a longer silence than this, the editor was asleep.
const LONGEST_FRAME_S: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Chart<'a> {
    pub cx: &'a EditorContext<'a>,
    pub measure: Measure,
    pub times: &'a Range<f64>,
    pub has_clock: bool,
}

/// The frame that the column at `time_s` shows.
pub(super) fn frame_near(
    cx: &EditorContext<'_>,
    measure: Option<Measure>,
    time_s: f64,
    seconds_a_point: f64,
) -> Option<Arc<FrameRecord>> {
    let columns = cx
        .room
        .recording()
        .columns(&(time_s..time_s.next_up()), column_width(COLUMN * seconds_a_point));
    columns.last().map(|column| column.worst(measure.unwrap_or(Measure::Combined)).clone())
}

impl Chart<'_> {
    pub fn show(&self, ui: &mut Ui, height: f32, top: &mut f32) -> Response {
        let Self { cx, measure, times, .. } = *self;
        let seconds_a_point =
            (times.end - times.start) / f64::from((ui.available_width() - GUTTER).max(1.0));
        let columns = cx.room.recording().columns(times, COLUMN * seconds_a_point);
        let frames = || columns.iter().map(|column| column.worst(measure));
        let deadline = frames().filter_map(|frame| measure.deadline(frame)).reduce(f32::max);
        let scale = Scale::around(deadline);
        let tallest = frames().map(|frame| measure.total(frame)).fold(0.0, f32::max);
        let needed = match measure {
            Measure::Vram => {
                // A cap that is far off, as a large card's is, would flatten what is held.
                let caps = frames().filter_map(|frame| measure.budget(frame));
                caps.filter(|cap| *cap < 8.0 * tallest).fold(tallest, f32::max)
            }
            _ => scale.height(tallest.max(deadline.unwrap_or(0.0))),
        };
        let needed = needed.max(1.0);
        if !(needed * 1.08..needed * 1.7).contains(top) {
            *top = needed * 1.25;
        }

        let bars = ui.painter().add(egui::Shape::Noop);
        // It only makes room for the marks, which are not evenly spaced.
        let axis = AxisHints::new_y().min_thickness(GUTTER).formatter(|_, _| String::new());
        let plot = Plot::new(measure.label())
            .height(height + if self.has_clock { 16.0 } else { 0.0 })
            .min_size([0.0; 2].into())
            .custom_y_axes(vec![axis])
            .show_axes([self.has_clock, true]);
        let plot = plot
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_double_click_reset(false)
            .allow_axis_zoom_drag(false);
        let plot =
            plot.show_x(false).show_y(false).show_background(false).show_grid(false).custom_x_axes(
                vec![
                    AxisHints::new_x()
                        .label_spacing(50.0..=51.0)
                        .formatter(|mark, _| clock(mark.value)),
                ],
            );
        let shown = plot.show(ui, |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max(
                [times.start, 0.0],
                [times.end, f64::from(*top)],
            ));
        });
        let frame = *shown.transform.frame();
        ui.painter().set(bars, self.bars(&columns, &shown.transform, scale));
        for amount in scale.marks(*top, *top * MARK_GAP / frame.height().max(1.0)) {
            let at = pos2(
                frame.left() - 5.0,
                shown.transform.position_from_point_y(scale.height(amount).into()),
            );
            let (text, font) = (format!("{amount} {}", measure.unit()), FontId::proportional(11.0));
            ui.painter().text(at, egui::Align2::RIGHT_CENTER, text, font, cx.theme.text.normal);
        }
        self.marks(ui, &shown.transform);
        let title = ui.painter().layout_no_wrap(
            measure.label().into(),
            FontId::proportional(11.0),
            cx.theme.text.normal,
        );
        let plate = Rect::from_min_size(frame.left_top() + egui::vec2(6.0, 8.0), title.size());
        ui.painter().rect_filled(plate.expand2(egui::vec2(4.0, 1.0)), 3, cx.theme.surface.field);
        ui.painter().galley(plate.min, title, cx.theme.text.normal);
        let hovered = shown.response.hover_pos().and_then(|at| {
            frame_near(
                cx,
                Some(measure),
                shown.transform.value_from_position(at).x,
                seconds_a_point,
            )
        });
        let response = shown
            .response
            .with_new_rect(frame)
            .accessible_name(format!("{} over time", measure.label()));
        match hovered {
            Some(frame) => response.on_hover_ui_at_pointer(|ui| self.tooltip(ui, &frame)),
            None => response,
        }
    }

    fn bars(&self, columns: &[Column], transform: &PlotTransform, scale: Scale) -> Mesh {
        let (theme, area, mut mesh) = (self.cx.theme, *transform.frame(), Mesh::default());
        mesh.add_colored_rect(area, theme.surface.field);
        let y_of = |amount: f32| transform.position_from_point_y(scale.height(amount).into());
        if let Some(times) = self.cx.room.recorded_times() {
            let [from, to] = [times.start, times.end]
                .map(|it| area.x_range().clamp(transform.position_from_point_x(it)));
            let tint = theme.surface.field.lerp_to_gamma(theme.status.error, 0.16);
            mesh.add_colored_rect(Rect::from_x_y_ranges(from..=to, area.y_range()), tint);
        }
        let order: Vec<_> = columns
            .last()
            .into_iter()
            .flat_map(|it| theme.in_order(&it.worst(self.measure).agents))
            .map(|(agent, _)| (agent, theme.agent(agent)))
            .collect();
        for (at, column) in columns.iter().enumerate() {
            let next = columns
                .get(at + 1)
                .map(|next| next.start_s)
                .filter(|next| next - column.end_s < LONGEST_FRAME_S);
            let [left, right] = [column.start_s, next.unwrap_or(column.end_s)].map(|time_s| {
                area.x_range().clamp(transform.position_from_point_x(time_s).round())
            });
            let (frame, mut level, mut bottom) = (column.worst(self.measure), 0.0, area.bottom());
            let parts = || {
                order.iter().filter_map(|(agent, color)| Some((frame.agents.get(*agent)?, *color)))
            };
            let measure = self.measure;
            let traded = parts()
                .map(|(part, color)| (measure.of_agent(part) - measure.essential(part), color));
            let essential = parts().map(|(part, color)| {
                (measure.essential(part), color.lerp_to_gamma(theme.chart.unowned, 0.5))
            });
            for (amount, color) in
                traded.chain(essential).chain([(measure.unowned(frame), theme.chart.unowned)])
            {
                level += amount;
                let top = y_of(level).max(area.top());
                if bottom - top >= 0.5 {
                    mesh.add_colored_rect(Rect::from_x_y_ranges(left..=right, top..=bottom), color);
                    bottom = top;
                }
            }
            // What is traded is stacked from the bottom, so the budget can be read against it.
            let budget = self.measure.budget(frame).map(|level| y_of(level).round());
            if let Some(y) = budget.filter(|y| *y > area.top()) {
                mesh.add_colored_rect(
                    Rect::from_x_y_ranges(left..=right, y - 1.0..=y + 1.0),
                    theme.chart.budget,
                );
            }
            // Each frame has the target that it ran under.
            if let Some(y) = self.measure.deadline(frame).map(|ms| y_of(ms).round()) {
                for dash in (left / DASH / 2.0) as i32..=(right / DASH / 2.0) as i32 {
                    let start = dash as f32 * 2.0 * DASH;
                    let across = start.clamp(left, right.max(left))
                        ..=(start + DASH).clamp(left, right.max(left));
                    mesh.add_colored_rect(
                        Rect::from_x_y_ranges(across, y - 1.0..=y + 0.5),
                        theme.chart.missed,
                    );
                }
            }
            if column.missed > 0 {
                mesh.add_colored_rect(
                    Rect::from_x_y_ranges(left..=right, area.top()..=area.top() + 4.0),
                    theme.chart.missed,
                );
            }
        }
        mesh
    }

    /// A mark for each round, and a line at the chosen moment.
    fn marks(&self, ui: &Ui, transform: &PlotTransform) {
        let (cx, area, mut mesh, mut last_x) =
            (self.cx, *transform.frame(), Mesh::default(), f32::MAX);
        for round in cx
            .room
            .recording()
            .rounds_until(self.times.end)
            .rev()
            .take_while(|round| round.time_s >= self.times.start)
        {
            let (x, is_stop) = (
                transform.position_from_point_x(round.time_s).round(),
                round.trigger == Trigger::Emergency,
            );
            if is_stop || last_x - x >= 4.0 {
                let color = if is_stop { cx.theme.status.error } else { cx.theme.chart.round };
                let length = if is_stop { area.height() } else { 12.0 };
                mesh.add_colored_rect(
                    Rect::from_min_max(
                        pos2(x - 1.0, area.top()),
                        pos2(x + 1.0, area.top() + length),
                    ),
                    color,
                );
                last_x = x;
            }
        }
        let painter = ui.painter_at(area);
        painter.add(mesh);
        if let Some(moment) = cx.room.moment().filter(|_| !cx.room.is_following()) {
            painter.vline(
                transform.position_from_point_x(moment.frame.time_s),
                area.y_range(),
                (1.5, cx.theme.text.strong),
            );
        }
    }

    fn tooltip(&self, ui: &mut Ui, frame: &FrameRecord) {
        let (measure, cx) = (self.measure, self.cx);
        let amount = |ui: &mut Ui, value: f32| {
            figure(ui, format!("{:>6} {}", digits(value), measure.unit()));
        };
        ui.strong(format!(
            "Frame {} at {}{}",
            frame.frame,
            clock(frame.time_s),
            if frame.missed { ", missed" } else { "" }
        ));
        Grid::new("values").min_row_height(16.0).show(ui, |ui| {
            for (agent, part) in cx.theme.in_order(&frame.agents) {
                agent_label(ui, cx.theme, agent);
                amount(ui, measure.of_agent(part));
                ui.weak(part.strategy.as_str());
                ui.end_row();
            }
            let essential: f32 = frame.agents.values().map(|part| measure.essential(part)).sum();
            let rest = [
                ("of which essential (dim)", Some(essential).filter(|ms| *ms > 0.0)),
                ("unowned (grey)", Some(measure.unowned(frame))),
                ("agents' budget (line)", measure.budget(frame)),
                ("target (dashes)", measure.deadline(frame)),
            ];
            for (label, value) in
                rest.into_iter().filter_map(|(label, value)| Some((label, value?)))
            {
                ui.label(label);
                amount(ui, value);
                ui.end_row();
            }
        });
    }
}
