//! A row of colours, each of which tints the whole selection with one click.

use egui::{Ui, vec2};
use khora_engine::components::Material;
use khora_engine::reflect::Color;
use khora_engine::scene::EntityId;

use crate::session::LevelAction;
use crate::widgets::{EditorContext, swatch};

/// They are light, since a tint can only darken a model's own colours.
const SWATCHES: [(&str, Option<Color>); 10] = [
    ("Its own colours", None),
    ("Red", Some(Color::new(1.0, 0.42, 0.38))),
    ("Orange", Some(Color::new(1.0, 0.68, 0.35))),
    ("Yellow", Some(Color::new(1.0, 0.93, 0.45))),
    ("Green", Some(Color::new(0.58, 1.0, 0.52))),
    ("Teal", Some(Color::new(0.48, 1.0, 0.95))),
    ("Blue", Some(Color::new(0.52, 0.74, 1.0))),
    ("Purple", Some(Color::new(0.8, 0.6, 1.0))),
    ("Brown", Some(Color::new(0.58, 0.42, 0.3))),
    ("Dark grey", Some(Color::new(0.35, 0.36, 0.38))),
];

pub(super) fn row(ui: &mut Ui, cx: &EditorContext<'_>, primary: EntityId) {
    let now =
        cx.session.live::<Material>(primary).map(|it| it.color).filter(|it| *it != Color::WHITE);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.label("Tint")
            .on_hover_text("Tints all that is selected. Its Material then has any other colour.");
        let width = (ui.available_width() / SWATCHES.len() as f32 - 3.0).clamp(8.0, 26.0);
        for (name, color) in SWATCHES {
            let response = swatch(ui, cx.theme, vec2(width, 18.0), (name, color), color == now);
            if response.on_hover_text(name).clicked() {
                cx.push(LevelAction::Recolor(color));
            }
        }
    });
}
