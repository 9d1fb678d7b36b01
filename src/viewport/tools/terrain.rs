//! Sculpting and painting a terrain.

use egui::{Key, Pos2, Ui, vec2};
use glam::{Affine3A, Vec3};
use khora_engine::assets::Sculpt;
use khora_engine::components::{GlobalTransform, Terrain};
use khora_engine::data::{Entity, With};
use khora_engine::scene::EntityId;

use super::{Claim, Tool, ToolContext, brush, options};
use crate::actions::{Action, FileRequest};
use crate::session::{Addition, CustomEdit, EditAction, SelectMode, Session};
use crate::widgets::{EditorContext, Icon, icon_text, primary_button, swatch};

#[derive(Clone, Copy, PartialEq)]
enum Brush {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Paint,
}

const BRUSHES: [(Brush, &str); 5] = [
    (Brush::Raise, "Raise"),
    (Brush::Lower, "Lower"),
    (Brush::Smooth, "Smooth"),
    (Brush::Flatten, "Flatten"),
    (Brush::Paint, "Paint"),
];
const LAYER_NAMES: [&str; 4] =
    ["First material", "Second material", "Third material", "Fourth material"];
/// A brush that is held still dabs this often, in seconds.
const DWELL: f64 = 0.15;
/// At full strength, one dab raises the ground by this share of the radius.
const RISE: f32 = 0.07;

pub(super) struct TerrainTool {
    brush: Brush,
    radius: f32,
    /// In percent.
    strength: f32,
    layer: u8,
    /// In metres, of white in a height map.
    highest: f32,
    stroke: Option<Stroke>,
}

struct Stroke {
    id: EntityId,
    entity: Entity,
    /// From the world to the terrain.
    inward: Affine3A,
    brush: Brush,
    /// The terrain's own height where it began.
    level: f32,
    last: Vec3,
    /// The ground moves under a pointer that does not, and the brush must not follow.
    pointer: Pos2,
    dabbed_at: f64,
}

impl Default for TerrainTool {
    fn default() -> Self {
        Self {
            brush: Brush::Raise,
            radius: 8.0,
            strength: 50.0,
            layer: 1,
            highest: 20.0,
            stroke: None,
        }
    }
}

/// The selected terrain, or else any.
fn chosen_terrain(session: &Session) -> Option<EntityId> {
    let selected = session.selection.primary().filter(|id| session.live::<Terrain>(*id).is_some());
    selected.or_else(|| {
        session.engine.world().query::<(&EntityId, With<Terrain>)>().map(|it| *it.0).min()
    })
}

/// Whatever stands on it is looked through.
fn terrain_under(on: &ToolContext<'_>) -> Option<crate::session::Hit> {
    let session = on.editor.session;
    session.first_hit(on.ray(), |it| {
        session.engine.world().has::<Terrain>(it) && !session.is_locked(it)
    })
}

impl TerrainTool {
    /// Shift turns raising and lowering round, and Ctrl smooths.
    fn brush_with(&self, held: egui::Modifiers) -> Brush {
        match self.brush {
            _ if held.command => Brush::Smooth,
            Brush::Raise if held.shift => Brush::Lower,
            Brush::Lower if held.shift => Brush::Raise,
            brush => brush,
        }
    }

    fn dab(&self, editor: &EditorContext<'_>, stroke: &Stroke, middles: Vec<Vec3>) {
        let (id, inward, share) = (stroke.id, stroke.inward, self.strength / 100.0);
        let radius = inward.transform_vector3(Vec3::X * self.radius).length();
        let rise = inward.transform_vector3(Vec3::Y * self.radius).length() * RISE * share;
        let (label, how) = match stroke.brush {
            Brush::Raise => ("Raise terrain", Sculpt::Raise(rise)),
            Brush::Lower => ("Lower terrain", Sculpt::Raise(-rise)),
            Brush::Smooth => ("Smooth terrain", Sculpt::Smooth(share)),
            Brush::Flatten => ("Flatten terrain", Sculpt::Flatten { height: stroke.level, share }),
            Brush::Paint => ("Paint terrain", Sculpt::Paint { layer: self.layer, share }),
        };
        editor.edit(label, move |edit| {
            middles
                .iter()
                .try_for_each(|at| edit.sculpt(id, inward.transform_point3(*at), radius, how))
        });
    }

    fn layer_buttons(&mut self, ui: &mut Ui, editor: &EditorContext<'_>, id: EntityId) {
        let Some(terrain) = editor.session.live::<Terrain>(id) else { return };
        for ((number, layer), name) in (0..).zip(terrain.layers()).zip(LAYER_NAMES) {
            let is_chosen = self.brush == Brush::Paint && self.layer == number;
            let response =
                swatch(ui, editor.theme, vec2(20.0, 20.0), (name, Some(layer.color)), is_chosen);
            let file = crate::session::file_name(layer.material.as_str().as_ref());
            let hint = format!("{name} {file}\nThe Inspector sets its colour or its file.");
            if response.on_hover_text(hint).clicked() {
                (self.brush, self.layer) = (Brush::Paint, number);
                editor.push(Action::Select(vec![id], SelectMode::Replace));
            }
        }
    }

    fn import_menu(&mut self, ui: &mut Ui, editor: &EditorContext<'_>, id: EntityId) {
        let button = ui.button(icon_text(Icon::Image, "Height Map")).accessible_name("Height Map");
        egui::Popup::menu(&button)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| {
                ui.weak("Black is the terrain's own level.");
                options::number(ui, ("White is", "m"), &mut self.highest, (-10_000.0, 10_000.0));
                if primary_button(ui, editor.theme, "Import…").clicked() {
                    let (highest, endings) =
                        (self.highest, ["png", "exr", "jpg", "jpeg", "tga", "bmp", "webp"]);
                    editor.push(FileRequest::open("Import a Height Map", &endings, move |file| {
                        let import = CustomEdit::new("Import heights", move |edit| {
                            edit.import_heights(id, &file, highest)
                        });
                        EditAction::Custom(import).into()
                    }));
                    ui.close();
                }
            });
    }
}

impl Tool for TerrainTool {
    fn name(&self) -> &'static str {
        "Terrain"
    }

    fn icon(&self) -> Icon {
        Icon::Mountain
    }

    fn keys(&self) -> &'static [&'static str] {
        &["N"]
    }

    fn hint(&self) -> Option<&str> {
        Some(
            "Drag or hold to sculpt · Shift lowers · Ctrl smooths · X next brush · [ and ] size the brush · Esc cancels",
        )
    }

    fn key(&mut self, key: Key, _: &EditorContext<'_>) -> Claim {
        if key != Key::X {
            return brush::resize(&mut self.radius, key);
        }
        self.brush = options::next(self.brush, &BRUSHES);
        Claim::Taken
    }

    fn options(&mut self, ui: &mut Ui, editor: &EditorContext<'_>) {
        let Some(id) = chosen_terrain(editor.session) else {
            ui.label("The scene has no terrain.");
            if primary_button(ui, editor.theme, "Add Terrain").clicked() {
                editor.push(Addition::Terrain);
            }
            return;
        };
        options::choice(ui, &mut self.brush, &BRUSHES);
        self.layer_buttons(ui, editor, id);
        options::number(ui, ("Radius", "m"), &mut self.radius, brush::RADII);
        options::number(ui, ("Strength", "%"), &mut self.strength, (1.0, 100.0));
        self.import_menu(ui, editor, id);
    }

    fn begin(&mut self, on: &ToolContext<'_>) -> Claim {
        let world = on.editor.engine().world();
        let Some(hit) = terrain_under(on) else { return Claim::Passed };
        let Some((id, at)) =
            world.get::<EntityId>(hit.entity).zip(world.get::<GlobalTransform>(hit.entity))
        else {
            return Claim::Passed;
        };
        let inward = at.pose.inverse();
        let stroke = Stroke {
            id: *id,
            entity: hit.entity,
            inward,
            brush: self.brush_with(on.modifiers),
            level: inward.transform_point3(hit.point).y,
            last: hit.point,
            pointer: on.pointer,
            dabbed_at: on.painter.ctx().input(|input| input.time),
        };
        self.dab(on.editor, &stroke, vec![hit.point]);
        self.stroke = Some(stroke);
        Claim::Taken
    }

    fn update(&mut self, on: &ToolContext<'_>) {
        let Some(mut stroke) = self.stroke.take() else { return };
        let (now, has_moved) = (
            on.painter.ctx().input(|it| it.time),
            std::mem::replace(&mut stroke.pointer, on.pointer) != on.pointer,
        );
        let hit = has_moved
            .then(|| on.editor.session.first_hit(on.ray(), |it| it == stroke.entity))
            .flatten();
        let mut middles = hit
            .map(|hit| brush::dabs(&mut stroke.last, hit.point, self.radius / 4.0))
            .unwrap_or_default();
        if middles.is_empty() && now - stroke.dabbed_at >= DWELL {
            middles.push(hit.map_or(stroke.last, |it| it.point));
        }
        if !middles.is_empty() {
            stroke.dabbed_at = now;
            self.dab(on.editor, &stroke, middles);
        }
        on.painter.ctx().request_repaint_after_secs(DWELL as f32);
        self.stroke = Some(stroke);
    }

    fn commit(&mut self, _: &ToolContext<'_>) -> Claim {
        self.cancel();
        Claim::Taken
    }

    fn cancel(&mut self) {
        self.stroke = None;
    }

    fn show(&mut self, on: &ToolContext<'_>) {
        let under = match &self.stroke {
            Some(stroke) => Some((stroke.entity, on.draped(Some(stroke.entity), stroke.last))),
            None => on
                .is_hovered
                .then(|| terrain_under(on))
                .flatten()
                .map(|hit| (hit.entity, hit.point)),
        };
        if let Some((entity, middle)) = under {
            let color = on.editor.theme.viewport.highlight;
            brush::show_rim(on, (middle, self.radius), color, |at| on.draped(Some(entity), at));
            // From above, a slope is hard to see.
            if self.stroke.as_ref().is_some_and(|it| it.brush != Brush::Paint) {
                on.note(format!("{:.1} m high", middle.y));
            }
        }
    }
}
