//! A level to build in, and gestures at points of the world.

use egui::{Event, Key, Modifiers, PointerButton};
use glam::Vec3;
use khora_engine::scene::EntityId;

use crate::driver::{Editor, Home};

pub const BARE: &str = "Scene(version: 1, entities: {\n})\n";

fn piece(middle: &str, size: &str) -> String {
    format!(
        r#"Scene(entities: {{"it": (components: {{"Transform": (translation: ({middle}), scale: ({size})), "Mesh": ()}})}})"#
    )
}

impl Home {
    /// With a kit for a grid of 2 m, and a view down on the origin from so far.
    pub fn for_building(scene: &str, distance: f32) -> Self {
        let home = Self::with(scene)
            .and("flagstone.ron", &piece("0, -0.05, 0", "2, 0.1, 2"))
            .and("partition.ron", &piece("0, 1, 0", "2, 2, 0.2"))
            .and("gate.ron", &piece("0, 1, 0", "2, 2, 0.3"));
        let views = format!(
            "(version: 1, views: [(scene: {:?}, selection: [], toggled: [], camera: Some((
                pivot: (0, 0, 0), yaw: 0.2, pitch: -0.8, distance: {distance}, is_orthographic: false)))])",
            home.path("scene.ron")
        );
        // The editor would write its state later, and that tile would move the others under a click.
        // Small tiles are all in view.
        home.and("config/views.ron", &views)
            .and("config/state.ron", "(version: 1, thumbnail_size: 48)")
    }
}

pub fn flat(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

impl Editor {
    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Clicks a tile in Assets, and waits for its file.
    pub fn choose(&mut self, name: &str, held: Modifiers) {
        let tile = format!("Asset {name}");
        self.until(|editor| editor.shows(&tile));
        self.click_at(self.place_of(&tile), held);
        self.state_mut().engine().wait_for_assets();
        self.run_steps(2);
    }

    /// Presses at the first point and goes through the others. The button stays down.
    pub fn begin_stroke(&mut self, modifiers: Modifiers, points: &[Vec3]) {
        let places: Vec<_> = points.iter().map(|it| self.state().point_of(*it).unwrap()).collect();
        let (pos, button) = (places[0], PointerButton::Primary);
        self.event(Event::ModifiersChanged(modifiers));
        self.hover_at(pos);
        self.event(Event::PointerButton { pos, button, pressed: true, modifiers });
        for place in &places[1..] {
            self.hover_at(*place);
        }
        self.step();
    }

    pub fn end_stroke(&mut self) {
        let (pos, modifiers) =
            self.ctx.input(|it| (it.pointer.latest_pos().unwrap(), it.modifiers));
        let button = PointerButton::Primary;
        self.event(Event::PointerButton { pos, button, pressed: false, modifiers });
        self.event(Event::ModifiersChanged(Modifiers::NONE));
        self.run_steps(3);
    }

    pub fn stroke(&mut self, modifiers: Modifiers, points: &[Vec3]) {
        self.begin_stroke(modifiers, points);
        self.end_stroke();
    }

    /// What the group of this name holds.
    pub fn group(&self, name: &str) -> Vec<EntityId> {
        let group = self.document().find_named(name);
        group.into_iter().flat_map(|it| self.document().children(Some(it))).collect()
    }

    pub fn place(&self, id: EntityId) -> Vec3 {
        self.document().world_pose(id).translation.into()
    }
}
