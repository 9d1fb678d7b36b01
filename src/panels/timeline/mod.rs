//! Cost by agent over time, against the budget, with what was decided.

mod bands;
mod chart;
mod scale;

use std::ops::Range;

use egui::{Response, ScrollArea, Ui};

use crate::control_room::{DebugAction, HORIZON_S, Look, Measure};
use crate::widgets::{EditorContext, Icon, Panel, agent_label, badge, empty_note, icon_button};

/// Left of the plots, for their axes and the bands' names.
const GUTTER: f32 = 58.0;
const LEAST_CHART: f32 = 70.0;

pub(crate) struct Timeline {
    span_s: f64,
    /// That of the live history, while a trace is shown.
    live_span_s: Option<f64>,
    /// The time at the right edge, while the past is shown.
    end_s: Option<f64>,
    measure: Option<Measure>,
    source: u64,
    /// The top of each measure's axis, which moves only when it must.
    tops: [f32; 4],
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            span_s: 20.0,
            live_span_s: None,
            end_s: None,
            measure: None,
            source: 0,
            tops: [0.0; 4],
        }
    }
}

impl Panel for Timeline {
    fn title(&self) -> &'static str {
        "Budget Timeline"
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some(frame) = cx.room.moment().map(|moment| &moment.frame) else {
            return empty_note(
                ui,
                Icon::ChartArea,
                "No frame yet",
                "Each frame's cost by agent, the budget and every decision appear here.",
            );
        };
        let recorded = cx.room.recording().times();
        if std::mem::replace(&mut self.source, cx.room.source()) != self.source {
            self.span_s = self.live_span_s.take().unwrap_or(self.span_s);
            if cx.room.opened_trace().is_some() {
                self.live_span_s = Some(self.span_s);
                (self.span_s, self.end_s) =
                    ((recorded.end - recorded.start).max(0.1) * 1.02, Some(recorded.end));
            }
        }
        let held = self.end_s.unwrap_or(recorded.end);
        let is_in_view = (held - self.span_s..=held).contains(&frame.time_s)
            || ui.input(|input| input.pointer.any_down());
        self.end_s = (!cx.room.is_following()).then_some(if is_in_view {
            held
        } else {
            (frame.time_s + self.span_s / 2.0).min(recorded.end)
        });
        let end_s = self.end_s.unwrap_or(recorded.end).max(recorded.start + self.span_s);
        let times = end_s - self.span_s..end_s;

        let offered: &[Measure] = if frame.outlook.software {
            &[Measure::Combined, Measure::Cpu, Measure::Gpu, Measure::Vram]
        } else {
            &[Measure::Cpu, Measure::Gpu, Measure::Vram]
        };
        let usual = if frame.outlook.software { &offered[..1] } else { &offered[..2] };
        let shown = self
            .measure
            .filter(|it| offered.contains(it))
            .map_or(usual.to_vec(), |only| vec![only]);
        self.toolbar(ui, cx, offered, &shown);
        let bands_height = (bands::height(frame))
            .min(
                (ui.available_height() - LEAST_CHART * shown.len() as f32 - 18.0)
                    .max(bands::HEIGHT * 2.0),
            )
            .min(ui.available_height() * 0.5);
        let chart_height = (ui.available_height() - bands_height - 20.0) / shown.len() as f32;
        ui.spacing_mut().item_spacing.y = 1.0;
        let mut across = ui.max_rect().x_range();
        for (at, measure) in shown.iter().enumerate() {
            let chart = chart::Chart {
                cx,
                measure: *measure,
                times: &times,
                has_clock: at + 1 == shown.len(),
            };
            let response = chart.show(ui, chart_height, &mut self.tops[*measure as usize]);
            across = response.rect.x_range();
            self.steer(ui, cx, &response, &times);
        }
        ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| bands::show(ui, cx, frame, &times, across));
    }
}

impl Timeline {
    fn toolbar(
        &mut self,
        ui: &mut Ui,
        cx: &EditorContext<'_>,
        offered: &[Measure],
        shown: &[Measure],
    ) {
        let look = |look| cx.push(DebugAction::Look(look));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            match cx.room.is_following() {
                true => icon_button(ui, Icon::Pause, "Pause the timeline")
                    .clicked()
                    .then(|| look(Look::At(f64::MAX))),
                false => icon_button(ui, Icon::Radio, "Return to live")
                    .clicked()
                    .then(|| look(Look::Live)),
            };
            if icon_button(ui, Icon::ChevronLeft, "Previous frame").clicked() {
                look(Look::Step(-1));
            }
            if icon_button(ui, Icon::ChevronRight, "Next frame").clicked() {
                look(Look::Step(1));
            }
            if icon_button(ui, Icon::ZoomOut, "Show more time").clicked() {
                self.zoom(2.0);
            }
            if icon_button(ui, Icon::ZoomIn, "Show less time").clicked() {
                self.zoom(0.5);
            }
            ui.separator();
            for measure in offered {
                if ui.selectable_label(shown.contains(measure), measure.label()).clicked() {
                    self.measure = Some(*measure).filter(|only| self.measure != Some(*only));
                }
            }
            if let Some(file) = cx.room.opened_trace() {
                badge(
                    ui,
                    &file.file_name().unwrap_or_default().to_string_lossy(),
                    cx.theme.status.info,
                )
                .on_hover_text(
                    cx.room.opened_origin().map(ToString::to_string).unwrap_or_default(),
                );
            }
            ui.separator();
            ui.spacing_mut().item_spacing.x = 9.0;
            for (agent, _) in cx
                .room
                .moment()
                .into_iter()
                .flat_map(|moment| cx.theme.in_order(&moment.frame.agents))
            {
                if ui.available_width() > 70.0 {
                    agent_label(ui, cx.theme, agent);
                }
            }
        });
    }

    fn zoom(&mut self, factor: f64) {
        self.span_s = (self.span_s * factor).clamp(0.1, HORIZON_S.max(self.span_s));
    }

    /// The wheel zooms, the left button scrubs, and the others pan.
    fn steer(&mut self, ui: &Ui, cx: &EditorContext<'_>, response: &Response, times: &Range<f64>) {
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else {
            return;
        };
        let seconds_a_point = self.span_s / f64::from(response.rect.width().max(1.0));
        let time_s = times.end
            - f64::from(response.rect.right() - response.rect.clamp(pointer).x) * seconds_a_point;
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
        let before = self.span_s;
        self.zoom(f64::from((-scroll.y / 200.0).exp2() / pinch));
        self.end_s = self.end_s.map(|end_s| time_s + (end_s - time_s) * self.span_s / before);
        let is_scrubbing = response.clicked() || response.dragged_by(egui::PointerButton::Primary);
        let pan = f64::from(scroll.x + if is_scrubbing { 0.0 } else { response.drag_delta().x })
            * seconds_a_point;
        if is_scrubbing || pan != 0.0 {
            let recorded = cx.room.recording().times();
            let end_s = (times.end - pan).min(recorded.end.max(times.end)).max(recorded.start);
            let chosen = cx.room.moment().map_or(end_s, |moment| moment.frame.time_s);
            self.end_s = Some(end_s);
            let worst = chart::frame_near(cx, self.measure, time_s, seconds_a_point)
                .map_or(time_s, |frame| frame.time_s);
            cx.push(DebugAction::Look(Look::At(if is_scrubbing {
                worst
            } else {
                chosen.clamp(end_s - self.span_s * 0.98, end_s)
            })));
        }
    }
}
