//! Hands and eyes for the editor.

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use khora::testing::{self, App};
use khora_engine::components::Transform;
use khora_engine::control::Target;
use khora_engine::core::{AgentId, StrategyId};
use khora_engine::scene::{Document, EntityId};
use khora_engine::sdk::{EngineBuilder, Pace};
use tempfile::TempDir;

/// Three cubes in a row, typed by hand.
pub const ROW: &str = include_str!("../frozen/row.ron");

pub fn id(spelling: &str) -> EntityId {
    EntityId::new(spelling)
}

pub fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen").join(name)
}

/// A folder that holds `scene.ron`, and the editor's own files.
pub struct Home(TempDir);

impl Home {
    pub fn with(scene: &str) -> Self {
        Self(TempDir::with_prefix("my scènes ").unwrap()).and("scene.ron", scene)
    }

    pub fn and(self, name: &str, text: &str) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn editor(&self) -> Editor {
        self.editor_at(Vec2::new(1280.0, 720.0), 1.0)
    }

    pub fn editor_at(&self, size: Vec2, display_scale: f32) -> Editor {
        self.editor_with(testing::engine(), size, display_scale)
    }

    pub fn editor_with(&self, engine: EngineBuilder, size: Vec2, display_scale: f32) -> Editor {
        self.start(testing::with_engine(khora::Editor::new(), |_| engine), size, display_scale)
    }

    pub fn editor_with_no_file(&self) -> Editor {
        self.launch(khora::Editor::new(), None, (Vec2::new(1280.0, 720.0), 1.0))
    }

    pub fn start(&self, editor: khora::Editor, size: Vec2, display_scale: f32) -> Editor {
        self.launch(editor, Some("scene.ron"), (size, display_scale))
    }

    fn launch(
        &self,
        editor: khora::Editor,
        file: Option<&str>,
        (size, display_scale): (Vec2, f32),
    ) -> Editor {
        let mut document = None;
        let editor = testing::with_engine(editor, |engine| {
            document = file.map(|it| Document::open(&self.path(it), &engine.registry()).unwrap());
            engine.pace(Pace::Stepped { fps: 60.0 })
        });
        let harness = Harness::builder()
            .with_size(size)
            .with_pixels_per_point(display_scale)
            .with_step_dt(0.1)
            .with_max_steps(1)
            .with_accessibility_check(false)
            .wgpu_setup(testing::device(egui_kittest::wgpu::default_wgpu_setup()))
            .build_eframe(|creation| {
                let mut app =
                    testing::extended_app(creation, editor, document, self.0.path()).unwrap();
                app.engine().governor_mut().controls_mut().target = Target::Fps(60.0);
                app
            });
        let mut editor = Editor(harness);
        editor.pin([Some("minimal"), Some("low")]);
        editor.run_steps(3);
        editor
    }
}

pub struct Editor(Harness<'static, App>);

impl std::ops::Deref for Editor {
    type Target = Harness<'static, App>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Editor {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Editor {
    /// Pins or frees the render and the shadow agent. The cheapest strategies keep tests quick.
    pub fn pin(&mut self, strategies: [Option<&'static str>; 2]) {
        for (agent, strategy) in [AgentId::RENDER, AgentId::SHADOW].into_iter().zip(strategies) {
            self.state_mut()
                .engine()
                .governor_mut()
                .pin(agent, strategy.map(StrategyId::new))
                .unwrap();
        }
    }

    pub fn document(&self) -> &Document {
        self.state().document()
    }

    pub fn transform(&self, entity: EntityId) -> Transform {
        self.document().read(entity).unwrap_or_default()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.query_all_by_label_contains(text).next().is_some()
    }

    /// A place in the scene view.
    pub fn ground(&self) -> Pos2 {
        self.state().point_of(Vec3::ZERO).unwrap()
    }

    /// Where the topmost widget with this name is.
    #[track_caller]
    pub fn place_of(&self, name: &str) -> Pos2 {
        let node = self.get_all_by_label(name).last().unwrap();
        node.rect().center()
    }

    #[track_caller]
    pub fn click(&mut self, names: &[&str]) {
        for name in names {
            self.click_at(self.place_of(name), Modifiers::NONE);
        }
    }

    pub fn click_at(&mut self, pos: Pos2, modifiers: Modifiers) {
        self.hover_at(pos);
        for pressed in [true, false] {
            let button = PointerButton::Primary;
            self.event_modifiers(
                Event::PointerButton { pos, button, pressed, modifiers },
                modifiers,
            );
        }
        self.run_steps(4);
    }

    #[track_caller]
    pub fn right_click(&mut self, name: &str) {
        let (pos, button, modifiers) =
            (self.place_of(name), PointerButton::Secondary, Modifiers::NONE);
        self.hover_at(pos);
        for pressed in [true, false] {
            self.event(Event::PointerButton { pos, button, pressed, modifiers });
        }
        self.run_steps(4);
    }

    /// Presses at `from`, and moves to `to` over some frames. The button stays down.
    pub fn hold_and_move(&mut self, from: Pos2, to: Pos2, frames: usize) {
        self.hover_at(from);
        self.drag_at(from);
        (1..=frames).for_each(|step| self.hover_at(from.lerp(to, step as f32 / frames as f32)));
        self.run_steps(2);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2, frames: usize) {
        self.hold_and_move(from, to, frames);
        self.drop_at(to);
        self.run_steps(2);
    }

    /// Drags the gizmo's X handle as far as `metres` look from the world's origin.
    pub fn drag_along_x(&mut self, metres: f32) {
        let [from, to] =
            [Vec3::ZERO, Vec3::X * metres].map(|at| self.state().point_of(at).unwrap());
        let grip = self.state().grip(0).unwrap();
        self.drag(grip, grip + (to - from), 5);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.key_press_modifiers(modifiers, key);
        self.run_steps(3);
    }

    pub fn type_and_enter(&mut self, text: &str) {
        self.event(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn enter(&mut self, field: &str, text: &str) {
        self.click(&[field]);
        self.type_and_enter(text);
    }

    pub fn command(&mut self, id: &str) {
        assert!(self.state().commands().iter().any(|it| it == id), "{id} is not enabled");
        self.state_mut().run_command(id);
        self.run_steps(3);
    }

    pub fn open_trace(&mut self, path: &Path) {
        let ctx = self.ctx.clone();
        self.state_mut().open_trace(path, &ctx);
    }

    pub fn select(&mut self, spellings: &[&str]) {
        self.state_mut().select(&spellings.iter().map(|it| id(it)).collect::<Vec<_>>());
        self.run_steps(2);
    }

    /// Waits for something that another thread or the system brings about.
    #[track_caller]
    pub fn until(&mut self, holds: impl Fn(&mut Self) -> bool) {
        let has_held = (0..2000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.step();
            holds(self)
        });
        assert!(has_held);
        self.run_steps(2);
    }
}
