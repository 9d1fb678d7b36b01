//! Where in the level it is worst.

mod map;

use egui::{Label, RichText, ScrollArea, Sense, Ui, vec2};
use glam::UVec2;

use crate::actions::{CameraMove, Tab, requests};
use crate::control_room::MeasureAction;
use crate::survey::{Fit, Survey};
use crate::trace::figures::{digits, ms};
use crate::widgets::{
    EditorContext, Icon, Panel, device_chooser, empty_note, figure, icon_text, measure_button, rgb,
    row_button, section_title, stale_note, target_chooser,
};

const PLACES_LISTED: usize = 20;
const SIZES: [[u32; 2]; 6] =
    [[320, 180], [640, 360], [1280, 720], [1920, 1080], [2560, 1440], [3840, 2160]];

#[derive(Default)]
pub(crate) struct SurveyPanel {
    map: map::Map,
}

impl Panel for SurveyPanel {
    fn title(&self) -> &'static str {
        Tab::SURVEY_TITLE
    }

    fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        ui.horizontal_wrapped(|ui| toolbar(ui, cx));
        let Some(finding) = &cx.room.surveyor.survey else {
            return empty_note(
                ui,
                Icon::Map,
                "Where is it slowest?",
                "A survey plays a copy of the scene, and measures it from its cameras and from every room.",
            );
        };
        ui.add_space(3.0);
        let (survey, room) = (&finding.found, ui.available_size());
        let is_stale = finding.is_stale(cx.engine());
        if room.x > 1.2 * room.y {
            ui.horizontal_top(|ui| {
                self.map.show(ui, cx, survey, vec2((0.4 * room.x).min(1.3 * room.y), room.y));
                ui.vertical(|ui| findings(ui, cx, survey, is_stale));
            });
        } else {
            self.map.show(ui, cx, survey, vec2(room.x, (0.45 * room.y).min(room.x)));
            findings(ui, cx, survey, is_stale);
        }
    }
}

fn toolbar(ui: &mut Ui, cx: &EditorContext<'_>) {
    let (surveyor, governor) = (&cx.room.surveyor, cx.engine().governor());
    measure_button(ui, cx, (Icon::Map, "Survey Level"), MeasureAction::Survey);
    // What is under way would not follow these.
    if surveyor.under_way().is_some() {
        ui.disable();
    }
    let size = surveyor.level_size(cx.engine());
    let sizes = ui.menu_button(format!("{}×{}", size.x, size.y), |ui| {
        cx.menu_choice(
            ui,
            "As in the Viewport",
            surveyor.size.is_none(),
            MeasureAction::SetSize(None),
        );
        for size in SIZES.map(UVec2::from) {
            let label = format!("{}×{}", size.x, size.y);
            cx.menu_choice(
                ui,
                &label,
                surveyor.size == Some(size),
                MeasureAction::SetSize(Some(size)),
            );
        }
    });
    sizes.response.accessible_name("Size to measure at").on_hover_text("The size to measure at");
    let rate = format!("{:.0} fps", governor.outlook().target_fps);
    let rates = ui.menu_button(icon_text(Icon::Gauge, &rate), |ui| target_chooser(ui, cx));
    rates.response.accessible_name("Rate to hold").on_hover_text("The rate to hold");
    let device = governor.controls().forced.device.as_ref().map_or("This machine", |it| &it.name);
    let devices = ui.menu_button(icon_text(Icon::Laptop, device), |ui| device_chooser(ui, cx));
    devices.response.accessible_name("Device to hold on").on_hover_text("The device to hold it on");
    if surveyor.survey.is_some() {
        if ui.checkbox(&mut surveyor.paint.is_some(), "Paint the floor").clicked() {
            cx.push(MeasureAction::TogglePaint);
        }
        if ui.button("Save Report…").clicked() {
            cx.push(requests::survey_report());
        }
    }
}

fn findings(ui: &mut Ui, cx: &EditorContext<'_>, survey: &Survey, is_stale: bool) {
    let status = &cx.theme.status;
    let color = |fit| match fit {
        Fit::AtTop => status.good,
        Fit::ByGivingWay => status.warning,
        Fit::Never => status.error,
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.label(RichText::new(survey.verdict()).color(color(survey.fit())));
        ui.label(format!("{} {}", survey.worst_text(), survey.given_up_text()));
        if let Some(caution) = survey.caution() {
            ui.colored_label(status.warning, caution);
        }
        if is_stale {
            ui.horizontal_wrapped(|ui| {
                stale_note(ui, cx);
                if ui.link("Did it help?").clicked() {
                    cx.push(MeasureAction::Compare(crate::control_room::Baseline::FirstMeasured));
                }
            });
        }
        if let Some(cost) = survey.costs.entities.first() {
            ui.horizontal_wrapped(|ui| {
                ui.label(format!("Costliest there: {}, {}.", cost.name, cost.time_text()));
                if ui.link("See all costs").clicked() {
                    cx.push(Tab::COSTS);
                }
            });
        }
        section_title(ui, "The worst places, each facing its worst way. Click one to go there.");
        ui.spacing_mut().item_spacing.y = 0.0;
        let (mut places, scale) = (survey.marked_places(), survey.heat_scale());
        let time = |at: &usize| survey.places[*at].times.frame_ms;
        places.sort_by(|a, b| time(b).total_cmp(&time(a)));
        for it in places.into_iter().take(PLACES_LISTED).map(|at| &survey.places[at]) {
            let (label, view) = (it.place.label(), &it.place.view);
            let is_here = cx
                .room
                .surveyor
                .view
                .as_ref()
                .is_some_and(|own| own.position.distance(view.position) < 0.01);
            let row = row_button(ui, cx, (&format!("Go to {label}"), is_here), |ui| {
                ui.horizontal(|ui| {
                    let (swatch, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
                    ui.painter().rect_filled(swatch, 2, rgb(scale.color(it.times.frame_ms)));
                    figure(ui, format!("{:>7} ms", digits(it.times.frame_ms)));
                    ui.colored_label(color(it.fit), it.fit.label());
                    ui.add(Label::new(&label).truncate());
                    if is_here && ui.link("What costs here?").clicked() {
                        cx.push(MeasureAction::Costs);
                    }
                });
            });
            let times =
                format!("{} of CPU and {} of GPU time", ms(it.times.cpu_ms), ms(it.times.gpu_ms));
            if row.on_hover_text(times).clicked() {
                cx.push(CameraMove::to(view));
            }
        }
    });
}
