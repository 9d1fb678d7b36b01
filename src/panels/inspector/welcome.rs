//! Three ways in, which stand beside the first sample until something is selected.

use egui::{
    CursorIcon, Frame, Label, Margin, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo,
};

use crate::actions::{Action, AppAction, PlayAction, Workspace, requests};
use crate::control_room::DebugAction;
use crate::samples::SAMPLE_GAME;
use crate::session::FileAction;
use crate::widgets::{EditorContext, Icon};

struct Way {
    icon: Icon,
    title: &'static str,
    note: &'static str,
    actions: fn() -> Vec<Action>,
}

const WAYS: [Way; 3] = [
    Way {
        icon: Icon::Blocks,
        title: "Build a level",
        note: "Start a new scene. Drag in assets, or pick one and paint with P.",
        actions: || vec![FileAction::New.into()],
    },
    Way {
        icon: Icon::Gamepad2,
        title: "Make a game",
        note: "Play a small one, take it apart, and ship yours with File > Pack Game.",
        actions: || vec![FileAction::OpenSample(SAMPLE_GAME).into(), PlayAction::PlayOrStop.into()],
    },
    Way {
        icon: Icon::Flame,
        title: "Watch it adapt",
        note: "Play this fair as the machine heats up, and read what it gives up and why.",
        actions: || {
            let tune = AppAction::Workspace(Workspace::Tune);
            vec![tune.into(), PlayAction::PlayOrStop.into(), DebugAction::ToggleHeatRamp.into()]
        },
    },
];

pub(super) fn ui(ui: &mut Ui, cx: &EditorContext<'_>) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin::symmetric(8, 6)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.label(RichText::new("Welcome to Khora").size(20.0).strong());
            ui.weak("Click anything in this scene to change it, or begin here.");
            for way in &WAYS {
                if is_chosen(ui, cx, way) {
                    for action in (way.actions)() {
                        cx.push(action);
                    }
                }
            }
            if ui.link("Open a scene or a model of your own…").clicked() {
                cx.push(requests::open());
            }
        });
    });
}

fn is_chosen(ui: &mut Ui, cx: &EditorContext<'_>, way: &Way) -> bool {
    let card = ui.scope_builder(UiBuilder::new().id_salt(way.title).sense(Sense::click()), |ui| {
        let look = *ui.style().interact(&ui.response());
        let frame = Frame::new().fill(look.weak_bg_fill).corner_radius(6).inner_margin(10);
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_top(|ui| {
                let text = |ui: &mut Ui, text| ui.add(Label::new(text).selectable(false).wrap());
                text(ui, RichText::new(way.icon.unicode()).size(24.0).color(cx.theme.accent));
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    text(ui, RichText::new(way.title).size(15.0).strong());
                    text(ui, RichText::new(way.note));
                });
            });
        });
    });
    card.response.widget_info(|| WidgetInfo::labeled(Role::Button, true, way.title));
    card.response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}
