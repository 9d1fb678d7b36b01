//! A tool: drag over the ground to plant a row of trees that sway.

use khora::{Claim, EditorContext, Icon, Tool, ToolContext, egui};
use khora_engine::sdk::prelude::*;

use super::agent::Sway;

pub struct Plant {
    /// In metres.
    spacing: f32,
    /// Where this gesture last planted one.
    last: Option<Vec3>,
}

impl Default for Plant {
    fn default() -> Self {
        Self { spacing: 1.0, last: None }
    }
}

/// Under the pointer, on anything but another tree.
fn ground(on: &ToolContext<'_>) -> Vec3 {
    on.landing(|entity| !on.editor.engine().world().has::<Sway>(entity))
}

impl Tool for Plant {
    fn name(&self) -> &'static str {
        "Plant"
    }

    fn icon(&self) -> Icon {
        Icon::TreePine
    }

    fn keys(&self) -> &'static [&'static str] {
        &["P"]
    }

    fn hint(&self) -> Option<&str> {
        Some("Drag to plant trees · Escape takes them back")
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &EditorContext<'_>) {
        ui.add(
            egui::DragValue::new(&mut self.spacing)
                .range(0.5..=10.0)
                .speed(0.02)
                .suffix(" m apart"),
        );
    }

    fn begin(&mut self, _: &ToolContext<'_>) -> Claim {
        self.last = None;
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        let at = ground(on);
        if self.last.is_some_and(|last| last.distance(at) < self.spacing) {
            return;
        }
        self.last = Some(at);
        on.editor.edit("Plant trees", move |edit| {
            let tree = edit.spawn("Tree", None)?;
            edit.insert(tree, &Transform::at(at + Vec3::Y * 0.5))?;
            edit.insert(tree, &Mesh { shape: Shape::Cone })?;
            edit.insert(
                tree,
                &Material { color: Color::new(0.15, 0.5, 0.25), ..Material::default() },
            )?;
            edit.insert(tree, &Sway::default())
        });
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        if on.is_hovered
            && let Some(at) = on.project(ground(on))
        {
            on.painter.circle_stroke(at, 9.0, (2.0, on.editor.accent()));
        }
    }
}
