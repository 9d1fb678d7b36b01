//! What each lane costs.

use egui::{Button, Grid, RichText, ScrollArea, Ui};

use crate::control_room::{LANE_WINDOW, LaneStats, lane_stats};
use crate::trace::figures::{UNKNOWN, digits, percent};
use crate::widgets::{EditorContext, Icon, Panel, agent_label, empty_note, figure, moment_banner};

type Figure = fn(&LaneStats) -> Option<f32>;

const NAMES: [&str; 3] = ["Agent", "Lane", "Kind"];
const FIGURES: [(&str, Figure); 7] = [
    ("Estimate", |it| Some(it.estimate.cpu_ms + it.estimate.gpu_ms)),
    ("CPU p50", |it| it.cpu_ms.p50),
    ("CPU p99", |it| it.cpu_ms.p99),
    ("GPU p50", |it| it.gpu_ms.p50),
    ("GPU p99", |it| it.gpu_ms.p99),
    ("Share", |it| it.share),
    ("Errors", |it| Some(it.errors as f32)),
];

#[derive(Default)]
pub(crate) struct Lanes {
    /// The column, and whether it is reversed.
    sorting: Option<(usize, bool)>,
    shows_unused: bool,
    lanes: Vec<LaneStats>,
    /// The recording and the frame that they are of.
    read_for: Option<(u64, u64)>,
}

fn names(lane: &LaneStats) -> [String; 3] {
    [
        lane.agent.to_string(),
        lane.strategy.to_string(),
        lane.kind.map_or(UNKNOWN.into(), |kind| format!("{kind:?}")),
    ]
}

impl Panel for Lanes {
    fn title(&self) -> &'static str {
        "Lanes"
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let Some(frame) = cx.room.moment().map(|moment| &moment.frame) else {
            return empty_note(
                ui,
                Icon::Rows3,
                "No frame yet",
                "What each lane costs appears here.",
            );
        };
        if self.read_for.replace((cx.room.source(), frame.frame)) != self.read_for {
            self.lanes = lane_stats(cx.room.recording(), frame);
            self.lanes.sort_by_key(|lane| {
                cx.theme.in_order(&frame.agents).iter().position(|(agent, _)| *agent == lane.agent)
            });
        }
        moment_banner(ui, cx);
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.shows_unused, "Lanes not in use");
            ui.add(
                egui::Label::new(
                    RichText::new(format!("Milliseconds, over the last {LANE_WINDOW} frames"))
                        .weak(),
                )
                .truncate(),
            );
        });
        let mut lanes: Vec<_> =
            self.lanes.iter().filter(|lane| lane.in_force || self.shows_unused).collect();
        if let Some((column, is_reversed)) = self.sorting {
            match column.checked_sub(NAMES.len()).map(|at| FIGURES[at].1) {
                Some(read) => lanes
                    .sort_by(|a, b| read(b).unwrap_or(-1.0).total_cmp(&read(a).unwrap_or(-1.0))),
                None => lanes.sort_by_key(|lane| names(lane)[column].clone()),
            }
            if is_reversed {
                lanes.reverse();
            }
        }
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            Grid::new("lanes")
                .striped(true)
                .spacing([8.0, 0.0])
                .min_col_width(0.0)
                .min_row_height(17.0)
                .show(ui, |ui| {
                    for (column, title) in
                        NAMES.into_iter().chain(FIGURES.map(|it| it.0)).enumerate()
                    {
                        let sorted = self.sorting.filter(|(sorted, _)| *sorted == column);
                        let text = RichText::new(title).size(12.0).color(if sorted.is_some() {
                            cx.theme.accent
                        } else {
                            cx.theme.text.weak
                        });
                        if ui
                            .add(Button::new(text).frame(false))
                            .on_hover_text("Click to sort")
                            .clicked()
                        {
                            self.sorting =
                                Some((column, sorted.is_some_and(|(_, is_reversed)| !is_reversed)));
                        }
                    }
                    ui.end_row();
                    for lane in lanes.iter() {
                        row(ui, cx, lane);
                    }
                });
        });
    }
}

fn row(ui: &mut Ui, cx: &EditorContext<'_>, lane: &LaneStats) {
    ui.spacing_mut().interact_size.y = 17.0;
    let [_, strategy, kind] = names(lane);
    agent_label(ui, cx.theme, lane.agent);
    ui.label(if lane.in_force {
        RichText::new(strategy).strong()
    } else {
        RichText::new(strategy).weak()
    })
    .on_hover_text(format!("It had work in {} of these frames.", lane.runs));
    ui.label(kind);
    for (_, read) in FIGURES[..5].iter() {
        figure(ui, format!("{:>6}", digits(read(lane))));
    }
    figure(ui, format!("{:>4}", lane.share.map_or(UNKNOWN.into(), percent)));
    figure(ui, format!("{:>3}", lane.errors));
    ui.end_row();
    for pass in &lane.passes {
        ui.label("");
        ui.label(format!("  {}", pass.name));
        ui.weak("pass");
        for _ in 0..3 {
            ui.label("");
        }
        for time in [pass.gpu_ms.p50, pass.gpu_ms.p99] {
            figure(ui, format!("{:>6}", digits(time)));
        }
        figure(ui, format!("{:>4}", pass.share.map_or(UNKNOWN.into(), percent)));
        ui.end_row();
    }
}
