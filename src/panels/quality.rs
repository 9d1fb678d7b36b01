//! Quality against budget for the open scene.

use egui::{RichText, Ui};
use egui_plot::{AxisHints, Line, Plot, Points, VLine};
use khora_engine::control::CurvePoint;

use crate::control_room::DebugAction;
use crate::trace::figures::{digits, percent};
use crate::widgets::{EditorContext, Icon, Panel, Place, device_chooser, empty_note};

#[derive(Default)]
pub(crate) struct Quality {
    curve: Vec<CurvePoint>,
    /// The recording and the round that it is of.
    made_for: Option<(u64, u64)>,
    hovered: Option<usize>,
}

impl Panel for Quality {
    fn title(&self) -> &'static str {
        "Quality Curve"
    }

    fn place(&self) -> Place {
        Place::Right
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some(round) = cx.room.moment().and_then(|moment| moment.round.as_ref()) else {
            return empty_note(
                ui,
                Icon::ChartLine,
                "No round yet",
                "What each budget buys, and where each agent gives way, appears here.",
            );
        };
        if self.made_for.replace((cx.room.source(), round.serial)) != self.made_for {
            (self.curve, self.hovered) = (round.record.quality_curve(), None);
        }
        let forced = &cx.session.engine.governor().controls().forced;
        ui.horizontal(|ui| {
            let device = forced.device.as_ref().map_or("This machine", |device| &device.name);
            ui.menu_button(crate::widgets::icon_text(Icon::Laptop, device), |ui| {
                device_chooser(ui, cx)
            })
            .response
            .accessible_name("Preview a device");
            if forced.budget_ms.is_some() && ui.button("End preview").clicked() {
                cx.push(DebugAction::PreviewBudget(None));
            }
        });
        ui.label(
            RichText::new("An estimate, from costs measured here. Click a point to preview it.")
                .weak(),
        );
        self.legend(ui, cx, round.record.outlook.budget_ms);
        let place =
            |point: &CurvePoint| [f64::from(point.budget_ms), f64::from(point.quality) * 100.0];
        let plot = Plot::new("quality")
            .height((ui.available_height() - 44.0).max(80.0))
            .include_x(0.0)
            .include_y(0.0)
            .include_y(100.0)
            .set_margin_fraction([0.1, 0.04].into());
        let plot = plot
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .show_x(false)
            .show_y(false)
            .grid_color(cx.theme.chart.grid);
        let shown = plot
            .custom_x_axes(vec![
                AxisHints::new_x().label("Budget, in ms a frame").label_spacing(30.0..=31.0),
            ])
            .custom_y_axes(vec![
                AxisHints::new_y()
                    .label("Quality, as a share of the top")
                    .label_spacing(18.0..=19.0)
                    .formatter(|mark, _| format!("{:.0}%", mark.value)),
            ])
            .show(ui, |plot| {
                // Stroke by stroke, since one line through right angles is drawn as a band.
                for pair in self.curve.windows(2) {
                    let (from, to) = (place(&pair[0]), place(&pair[1]));
                    for end in [from, to] {
                        plot.line(
                            Line::new("", vec![[to[0], from[1]], end]).color(cx.theme.text.weak),
                        );
                    }
                }
                let budget_ms = round.record.outlook.budget_ms;
                if self.shows_budget(budget_ms) {
                    plot.vline(VLine::new("Budget", budget_ms).color(cx.theme.chart.budget));
                }
                for (at, point) in self.curve.iter().enumerate() {
                    let color = self
                        .losses(cx, at)
                        .first()
                        .map_or(cx.theme.text.strong, |(agent, _)| cx.theme.agent(*agent));
                    plot.points(
                        Points::new("", vec![place(point)])
                            .color(color)
                            .radius(if self.hovered == Some(at) { 6.0 } else { 3.5 }),
                    );
                }
            });
        let distance = |at: &usize, pointer: egui::Pos2| {
            shown.transform.position_from_point(&place(&self.curve[*at]).into()).distance(pointer)
        };
        self.hovered = shown.response.hover_pos().and_then(|to| {
            (0..self.curve.len()).min_by(|a, b| distance(a, to).total_cmp(&distance(b, to)))
        });
        if let Some(at) = self.hovered {
            let (point, losses) = (
                &self.curve[at],
                self.losses(cx, at)
                    .into_iter()
                    .map(|(_, text)| text)
                    .collect::<Vec<_>>()
                    .join(", "),
            );
            let below = if losses.is_empty() {
                "Below it nothing fits.".into()
            } else {
                format!("Below it, {losses}.")
            };
            ui.label(format!(
                "{} ms buys {} of the quality. {below}",
                digits(point.budget_ms),
                percent(point.quality)
            ));
            // A hair more, since predictions move between this round and the next.
            if shown.response.clicked() {
                cx.push(DebugAction::PreviewBudget(Some((point.budget_ms * 10.1).ceil() / 10.0)));
            }
        }
        shown.response.accessible_name("Quality against budget");
    }
}

impl Quality {
    /// One far past the curve would squeeze that into a corner.
    fn shows_budget(&self, budget_ms: f32) -> bool {
        self.curve.last().is_some_and(|top| budget_ms < 2.0 * top.budget_ms)
    }

    fn legend(&self, ui: &mut Ui, cx: &EditorContext<'_>, budget_ms: f32) {
        let mut entries = Vec::new();
        for at in (0..self.curve.len()).rev() {
            let entry = match self.losses(cx, at).first() {
                Some((agent, _)) => (cx.theme.agent(*agent), agent.as_str()),
                None => (cx.theme.text.strong, "the least"),
            };
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.weak("Gives way below a point:");
            for (color, name) in entries {
                // One label, so that a line never breaks between a colour and its name.
                let mut entry = egui::text::LayoutJob::default();
                let format =
                    |color| egui::TextFormat::simple(egui::FontId::proportional(13.0), color);
                entry.append(
                    "\u{a0}\u{a0}\u{a0}",
                    0.0,
                    egui::TextFormat { background: color, ..format(color) },
                );
                entry.append(
                    &format!(" {name}").replace(' ', "\u{a0}"),
                    0.0,
                    format(cx.theme.text.normal),
                );
                ui.label(entry);
            }
        });
        let place =
            if self.shows_budget(budget_ms) { "at the upright line" } else { "far to the right" };
        ui.weak(format!("The budget is {} ms, {place}.", digits(budget_ms)));
    }

    /// Who gives way just below the point with this number.
    fn losses(
        &self,
        cx: &EditorContext<'_>,
        at: usize,
    ) -> Vec<(khora_engine::core::AgentId, String)> {
        let Some(below) = at.checked_sub(1).map(|below| &self.curve[below].plan) else {
            return Vec::new();
        };
        let changes =
            cx.theme.in_order(&self.curve[at].plan).into_iter().filter_map(|(agent, own)| {
                Some((agent, own, below.get(agent).filter(|it| *it != own)?))
            });
        changes
            .map(|(agent, own, lower)| (agent, format!("{agent} goes from {own} to {lower}")))
            .collect()
    }
}
