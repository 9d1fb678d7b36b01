//! What the things in view cost, why, and what to try.

use egui::{RichText, ScrollArea, Ui, vec2};

use crate::actions::{Action, CameraMove, Tab};
use crate::control_room::MeasureAction;
use crate::session::{GameAction, SelectMode, file_name};
use crate::survey::{Cost, Costs, Figure};
use crate::trace::figures::{bytes, ms};
use crate::widgets::{
    EditorContext, Icon, Panel, badge, empty_note, figure, measure_button, meter, row_button,
    stale_note,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum List {
    #[default]
    Entities,
    Lights,
    Models,
    Textures,
    Scripts,
}

#[derive(Default)]
pub(crate) struct CostsPanel {
    list: List,
}

impl Panel for CostsPanel {
    fn title(&self) -> &'static str {
        Tab::COSTS_TITLE
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let measured = cx.room.surveyor.costs.as_ref();
        ui.horizontal_wrapped(|ui| {
            measure_button(ui, cx, (Icon::Timer, "Measure from Here"), MeasureAction::Costs);
            ui.separator();
            for list in [List::Entities, List::Lights, List::Models, List::Textures, List::Scripts]
            {
                ui.selectable_value(&mut self.list, list, format!("{list:?}"));
            }
            if measured.is_some() {
                ui.separator();
                if ui.button("Follow the view").on_hover_text("Back to estimates").clicked() {
                    cx.push(MeasureAction::FollowView);
                }
            }
        });
        if self.list == List::Scripts {
            return scripts(ui, cx);
        }
        let Some(costs) = measured.map(|it| &it.found.0).or_else(|| cx.room.estimates()) else {
            return empty_note(
                ui,
                Icon::Timer,
                "No view yet",
                "What the things in the viewport cost appears here.",
            );
        };
        let frame = ms(costs.frame.frame_ms);
        ui.horizontal_wrapped(|ui| match measured {
            Some(measured) => {
                ui.weak(format!("From {}, while playing at top quality: {frame} a frame.", measured.found.1));
                if measured.is_stale(cx.engine()) {
                    stale_note(ui, cx);
                }
            }
            None if cx.session.is_playing() => {
                ui.weak(format!("Estimates for this view, of {frame} a frame."));
            }
            None => {
                ui.weak(format!(
                    "Estimates for this view, of {frame} a frame. Measuring also finds what costs only in play."
                ));
            }
        });
        self.rows(ui, cx, costs);
    }
}

impl CostsPanel {
    fn rows(&self, ui: &mut Ui, cx: &EditorContext<'_>, costs: &Costs) {
        let all = match self.list {
            List::Entities | List::Lights | List::Scripts => &costs.entities,
            List::Models => &costs.models,
            List::Textures => &costs.textures,
        };
        let listed: Vec<_> =
            all.iter().filter(|it| it.is_light || self.list != List::Lights).collect();
        let amount = |cost: &Cost| match cost.figure {
            Figure::Counted => cost.vram_bytes as f32,
            _ => cost.saving.work_ms(),
        };
        let Some(most) = listed.first().map(|it| amount(it).max(1e-6)) else {
            ui.label("Nothing of this kind costs anything from here.");
            return;
        };
        ScrollArea::vertical().id_salt(self.list as u8).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for cost in listed {
                let is_chosen = !cost.ids.is_empty() && cx.selection() == cost.ids;
                let share = amount(cost) / most;
                if row_button(ui, cx, (&cost.name, is_chosen), |ui| {
                    row(ui, cx, cost, (share, costs.view.position))
                })
                .clicked()
                {
                    let ids =
                        cost.ids.iter().copied().filter(|id| cx.session.document().contains(*id));
                    cx.push(Action::Select(ids.collect(), SelectMode::Replace));
                    cx.push(CameraMove::Show {
                        bounds: cost.bounds,
                        seen_from: costs.view.position,
                    });
                    cx.push(Tab::INSPECTOR);
                }
            }
        });
    }
}

/// What each script takes just now. A click opens it.
fn scripts(ui: &mut Ui, cx: &EditorContext<'_>) {
    let (mut times, memory) = cx.engine().script_costs();
    times.sort_by(|a, b| b.ms.total_cmp(&a.ms));
    let Some(most) = times.first().map(|time| time.ms.max(1e-6)) else {
        return empty_note(
            ui,
            Icon::FileCode,
            "No script is running",
            "Play the scene to see what each takes.",
        );
    };
    ui.weak(format!("Timed in the latest frames. Scripts hold {}.", bytes(memory as u64)));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for time in times {
            let name = file_name(&time.file);
            let row = row_button(ui, cx, (&name, false), |ui| {
                ui.horizontal(|ui| {
                    figure(ui, format!("{:>7.3} ms", time.ms));
                    meter(ui, 80.0, time.ms / most, cx.theme.accent);
                    ui.strong(&name);
                    let entities = if time.entities == 1 { "entity" } else { "entities" };
                    ui.weak(match time.flexible {
                        0 => format!("{} {entities}, in every frame", time.entities),
                        flexible => {
                            format!("{} {entities}, {flexible} of them flexible", time.entities)
                        }
                    });
                });
            });
            if row.clicked() {
                cx.push(GameAction::Open(time.file, None));
            }
        }
    });
}

fn row(ui: &mut Ui, cx: &EditorContext<'_>, cost: &Cost, (share, seen_from): (f32, glam::Vec3)) {
    let (amount, color, meaning) = match cost.figure {
        Figure::Measured { noise_ms } => (
            cost.time_text(),
            cx.theme.status.good,
            format!(
                "Leaving it out saved {} of CPU and {} of GPU time, give or take {}.",
                ms(cost.saving.cpu_ms),
                ms(cost.saving.gpu_ms),
                ms(noise_ms)
            ),
        ),
        Figure::Estimated => (
            cost.time_text(),
            cx.theme.text.weak,
            "Its share of the frame, going by counters.".into(),
        ),
        Figure::Counted => (bytes(cost.vram_bytes), cx.theme.text.weak, "Its video memory.".into()),
    };
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            vec2(86.0, 0.0),
            egui::Layout::top_down(egui::Align::Max),
            |ui| {
                ui.set_width(86.0);
                figure(ui, amount).on_hover_text(&meaning);
                ui.add_space(4.0);
                meter(ui, 80.0, share, cx.theme.accent);
            },
        );
        ui.add_space(4.0);
        ui.vertical(|ui| {
            ui.horizontal_wrapped(|ui| {
                badge(ui, cost.figure.label(), color).on_hover_text(&meaning);
                if cost.vram_bytes > 0 && cost.figure != Figure::Counted {
                    figure(ui, bytes(cost.vram_bytes));
                }
                ui.label(RichText::new(&cost.name).strong());
                ui.colored_label(
                    if cost.is_suspect() { cx.theme.status.warning } else { cx.theme.text.normal },
                    &cost.why,
                );
            });
            ui.horizontal_wrapped(|ui| {
                ui.weak(&cost.advice);
                if let Some(id) = cost.culprit.filter(|id| cx.session.document().contains(*id))
                    && ui.link(format!("Select “{}”", cx.session.document().label(id))).clicked()
                {
                    cx.select(&[id]);
                    cx.push(CameraMove::Show { bounds: cost.bounds, seen_from });
                    cx.push(Tab::INSPECTOR);
                }
            });
        });
    });
}
