//! A panel: how much sways, and buttons that change all of it.

use khora::{EditorContext, Panel, Place, egui};
use khora_engine::sdk::prelude::*;

use super::agent::Sway;

pub struct WindPanel;

impl Panel for WindPanel {
    fn title(&self) -> &'static str {
        "Wind"
    }

    fn place(&self) -> Place {
        Place::Right
    }

    fn ui(&mut self, ui: &mut egui::Ui, editor: &EditorContext<'_>) {
        let swaying = || editor.engine().world().query::<(&EntityId, &Sway)>().map(|(id, _)| *id);
        ui.label(format!("Swaying: {}", swaying().count()));
        ui.horizontal(|ui| {
            for (weather, angle) in [("Calm", 0.0), ("Breeze", 12.0), ("Storm", 35.0)] {
                if ui.button(weather).clicked() {
                    let ids: Vec<_> = swaying().collect();
                    editor.edit(weather, move |edit| {
                        ids.iter().try_for_each(|id| edit.insert(*id, &Sway { angle }))
                    });
                }
            }
        });
    }
}
