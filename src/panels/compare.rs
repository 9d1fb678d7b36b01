//! Whether a change helped.

use egui::{Label, RichText, ScrollArea, Ui};

use crate::actions::{CameraMove, Tab, requests};
use crate::control_room::{Baseline, MeasureAction, Scope};
use crate::survey::{Comparison, Pair, Verdict};
use crate::trace::figures::digits;
use crate::widgets::{
    EditorContext, Icon, Panel, empty_note, figure, measure_button, meter, row_button,
    section_title, stale_note,
};

const PLACES_LISTED: usize = 40;

pub(crate) struct ComparePanel;

impl Panel for ComparePanel {
    fn title(&self) -> &'static str {
        Tab::COMPARE_TITLE
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let surveyor = &cx.room.surveyor;
        ui.horizontal_wrapped(|ui| {
            let action = MeasureAction::Compare(Baseline::FirstMeasured);
            measure_button(ui, cx, (Icon::Scale, "Compare with Before"), action);
            let others = ui.menu_button("With…", |ui| {
                cx.menu_item(ui, MeasureAction::Compare(Baseline::Saved));
                cx.menu_items(
                    ui,
                    [requests::compare_scene(), requests::compare_traces()].map(Into::into),
                );
            });
            others.response.on_hover_text("The saved file, another scene, or two traces");
            ui.separator();
            for (scope, label) in [(Scope::Level, "In the whole level"), (Scope::View, "From here")]
            {
                if ui.radio(surveyor.scope == scope, label).clicked() {
                    cx.push(MeasureAction::SetScope(scope));
                }
            }
        });
        let Some(finding) = &surveyor.comparison else {
            let before = match surveyor.has_first_measured() {
                true => "the scene as it was when you first measured it",
                false => "the saved file",
            };
            let note = format!(
                "The open scene takes turns with {before}, frame by frame and from the same places."
            );
            return empty_note(ui, Icon::Scale, "Did it help?", &note);
        };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let (comparison, [a, b]) = (&finding.found, &finding.found.names);
            ui.horizontal_wrapped(|ui| {
                ui.weak(format!("From {a} to {b}."));
                if finding.is_stale(cx.engine()) && comparison.pairs[0].place.is_some() {
                    stale_note(ui, cx);
                }
            });
            ui.label(
                RichText::new(comparison.headline())
                    .size(15.0)
                    .color(color(cx, comparison.verdict())),
            );
            if comparison.pairs.len() > 1 {
                ui.label(comparison.spread());
            }
            for note in &comparison.notes {
                ui.label(note);
            }
            pairs(ui, cx, comparison);
        });
    }
}

fn color(cx: &EditorContext<'_>, verdict: Verdict) -> egui::Color32 {
    match verdict {
        Verdict::Faster => cx.theme.status.good,
        Verdict::Same => cx.theme.text.normal,
        Verdict::Slower => cx.theme.status.error,
    }
}

fn pairs(ui: &mut Ui, cx: &EditorContext<'_>, comparison: &Comparison) {
    section_title(ui, "Before and after, the greatest change first");
    ui.spacing_mut().item_spacing.y = 0.0;
    let longest = |it: &Pair| it.a.frame_ms.max(it.b.frame_ms);
    let most_ms = comparison.pairs.iter().map(longest).fold(1e-6, f32::max);
    for pair in comparison.by_change().into_iter().take(PLACES_LISTED) {
        let row = |ui: &mut Ui| {
            ui.horizontal(|ui| {
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    meter(ui, 90.0, pair.a.frame_ms / most_ms, cx.theme.chart.unowned);
                    meter(ui, 90.0, pair.b.frame_ms / most_ms, cx.theme.accent);
                });
                figure(
                    ui,
                    format!("{:>7} to {:>7} ms", digits(pair.a.frame_ms), digits(pair.b.frame_ms)),
                );
                let change = match pair.verdict {
                    Verdict::Same => format!("{:<11}", "   the same"),
                    verdict => format!("{:>3.0}% {}", pair.change_percent().abs(), verdict.label()),
                };
                ui.label(RichText::new(change).monospace().color(color(cx, pair.verdict)));
                ui.add(Label::new(&pair.label).truncate());
            });
        };
        match &pair.place {
            Some(place) => {
                if row_button(ui, cx, (&format!("Go to {}", pair.label), false), row).clicked() {
                    cx.push(CameraMove::to(&place.view));
                }
            }
            None => row(ui),
        }
    }
}
