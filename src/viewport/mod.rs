//! The 3D view: navigation, picking, gizmos, and the engine's picture.

mod camera;
mod commands;
mod compass;
mod composite;
mod difference;
mod findings;
mod game_input;
mod gizmo;
mod landing;
mod links;
mod markers;
mod memory;
mod navigate;
mod panes;
mod pictures;
mod plates;
mod screen;
mod screen_parts;
mod scrolling;
mod selected;
mod sketch;
mod toolbar;
pub(crate) mod tools;
mod vertices;
mod wipe;

use std::cell::RefCell;

use egui::{Key, Pos2, Rect, Response, Sense, Ui};
use glam::{Affine3A, Vec3};
use khora_engine::components::Camera;
use khora_engine::data::Entity;
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::physics::ColliderOutlines;
use khora_engine::lanes::render::{RenderView, ViewMode};
use khora_engine::player::played_camera;
use khora_engine::sdk::{Engine, PlayState};
use rustc_hash::FxHashSet;

use crate::actions::ViewOption;
use crate::session::Session;
use crate::widgets::{EditorContext, context_menu};
use camera::OrbitCamera;
use composite::Composite;
use game_input::GameInput;

use navigate::{Gesture, Navigator, Pointer};

use panes::Panes;
use screen::Screen;
use selected::Selected;
use sketch::Sketch;
use tools::{Claim, ToolContext, Toolbox};
use wipe::{Showing, Wipe};

/// In points, of two rows of a tool's options.
const OPTIONS_HEIGHT: f32 = 62.0;

pub(crate) struct Viewport {
    composite: Composite,
    wipe: Wipe,
    camera: OrbitCamera,
    navigator: Navigator,
    selected: Selected,
    toolbox: Toolbox,
    game: GameInput,
    panes: Panes,
    /// Where the chosen piece is previewed.
    ghosts: Vec<Affine3A>,
    colliders: ColliderOutlines,

    mode: ViewMode,
    options: FxHashSet<ViewOption>,
    /// As of the latest pass in which it was shown.
    screen: Option<Screen>,
    is_shown: bool,
    /// Where the pointer last was.
    pointer: Pos2,
    /// A scene has opened, and the camera is to be placed once its models are in.
    awaits_scene: bool,
    was_playing: bool,
}

impl Viewport {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, toolbox: Toolbox) -> Self {
        Self {
            composite: Composite::new(gpu, format),
            wipe: Wipe::new(gpu, format),
            camera: OrbitCamera::default(),
            navigator: Navigator::default(),
            selected: Selected::default(),
            toolbox,
            game: GameInput::default(),
            panes: Panes::new(format),
            ghosts: Vec::new(),
            colliders: ColliderOutlines::default(),

            mode: ViewMode::default(),
            options: [ViewOption::Grid, ViewOption::Icons].into_iter().collect(),
            screen: None,
            is_shown: false,
            pointer: Pos2::ZERO,
            awaits_scene: false,
            was_playing: false,
        }
    }

    pub fn is_on(&self, option: ViewOption) -> bool {
        self.options.contains(&option)
    }

    /// How top quality is shown beside the plan, if it is.
    fn beside_best(&self) -> Option<Showing> {
        let ways =
            [(ViewOption::Wipe, Showing::Wipe), (ViewOption::Difference, Showing::Difference)];
        ways.into_iter().find(|(option, _)| self.is_on(*option)).map(|(_, showing)| showing)
    }

    /// Whether the plan's own picture must stay, where a still one at top quality would take its place.
    pub fn shows_the_plan(&self) -> bool {
        self.is_shown && self.beside_best().is_some()
    }

    /// Draws the picture at top quality, if that is shown.
    pub fn draw_best(&mut self, engine: &mut Engine) {
        let is_wanted = self.shows_the_plan();
        self.wipe.draw(engine, self.screen.as_ref().filter(|_| is_wanted).map(|it| &it.view));
    }

    pub fn begin_pass(&mut self) {
        self.panes.begin_pass();
        self.ghosts.clear();
        if !std::mem::take(&mut self.is_shown) {
            self.game.stop_listening();
            self.toolbox.drop_gesture();
        }
    }

    /// What the engine is to draw, unless the viewport is hidden.
    pub fn view(&self) -> Option<&RenderView> {
        self.screen.as_ref().filter(|_| self.is_shown).map(|screen| &screen.view)
    }

    /// Whether plain keys belong to flying, dragging or the game, and so are no shortcuts.
    pub fn captures_keyboard(&self) -> bool {
        self.navigator.gesture() == Some(Gesture::Fly)
            || self.toolbox.is_in_gesture()
            || self.game.is_listening()
    }

    /// Offers a plain key to the tool in hand.
    pub fn key(&mut self, key: Key, cx: &EditorContext<'_>) -> Claim {
        let is_free =
            self.is_shown && !cx.session.is_playing() && self.navigator.gesture().is_none();
        if is_free { self.toolbox.key(key, cx) } else { Claim::Passed }
    }

    /// The keys of the tool in hand.
    pub fn hint(&mut self) -> Option<&str> {
        self.toolbox.in_hand().hint()
    }

    /// Hands the engine the game's input, the previews and the other views. Says whether it has
    /// something new to draw.
    pub fn feed(&mut self, session: &mut Session) -> bool {
        self.game.feed(session.engine.input_mut());
        session.show_ghosts(&self.ghosts) | self.panes.feed(&mut session.engine)
    }

    pub fn present(&self, engine: &Engine) {
        if let Some(gpu) = engine.gpu() {
            self.composite.set_picture(gpu, &engine.picture());
            self.panes.present(engine, gpu);
        }
    }

    /// Where a point of the world appears.
    pub fn point_of(&self, point: Vec3) -> Option<Pos2> {
        self.screen.as_ref()?.project(point)
    }

    /// Where the gizmo's handle for an axis can be held.
    pub fn grip(&self, axis: usize) -> Option<Pos2> {
        self.toolbox.grip(axis)
    }

    pub fn camera_pose(&self) -> Affine3A {
        self.camera.pose()
    }

    /// The camera that is looked through or aligned: the selected one, or else the first.
    fn scene_camera(session: &Session) -> Option<Entity> {
        let selected = session
            .selection
            .primary()
            .filter(|id| !session.is_playing() && session.live::<Camera>(*id).is_some());
        selected.and_then(|id| session.entity(id)).or_else(|| session.engine.first_camera())
    }

    /// While a game plays, the camera that its player would look through.
    fn played_camera(session: &Session) -> Option<Entity> {
        (session.is_playing() && game_input::is_a_game(session.engine.world()))
            .then(|| played_camera(&session.engine))?
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &EditorContext<'_>) {
        let (session, pixels_per_point) = (cx.session, ui.ctx().pixels_per_point());
        self.toolbar(ui, cx);
        let whole = ui.available_rect_before_wrap().intersect(ui.clip_rect());
        let is_held = self.captures_keyboard() || egui::Popup::is_any_open(ui.ctx());
        let (rect, others) = self.panes.lay_out(ui, whole, &mut self.camera, is_held);
        let (rect, size) = pictures::in_pixels(ui, rect);
        let response =
            ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG).accessible_name("Scene view");
        if size.min_element() == 0 {
            return;
        }
        let (size, enlargement) = pictures::as_on_device(size, &session.engine);
        self.is_shown = true;
        self.follow_session(session, rect);
        self.selected.follow(session);
        self.composite.queue(ui.painter(), rect);
        if let Some(showing) = self.beside_best() {
            self.wipe.queue(ui, cx, rect, showing);
        }

        let through = Self::played_camera(session)
            .or_else(|| Self::scene_camera(session))
            .filter(|_| self.is_on(ViewOption::ThroughCamera));
        let through = through.and_then(|camera| session.engine.view_through(camera, size));
        let is_playing = session.engine.play_state() == PlayState::Playing;
        let is_game = through.is_some() && is_playing;
        let is_flying = self.navigator.gesture() == Some(Gesture::Fly);
        if is_playing
            && !is_flying
            && !ui.ctx().text_edit_focused()
            && !egui::Popup::is_any_open(ui.ctx())
        {
            let looks = is_game && response.dragged() && !session.engine.frees_cursor();
            self.game.listen(
                ui,
                Some(rect).filter(|_| response.hovered() || response.dragged()),
                looks,
            );
        } else {
            self.game.stop_listening();
        }
        let mut screen =
            Screen { rect, view: through.clone().unwrap_or_else(|| self.camera.view(size)) };
        if !is_game {
            screen = self.navigate(ui, &response, session, screen, through.is_some());
        }
        self.add_overlays(&mut screen.view, cx, pixels_per_point * enlargement, is_game);
        // Plates and icons would cover its corners.
        let shows_interface = session.is_playing() || screen_parts::are_selected(session);
        let is_laying_out = shows_interface && !session.is_playing();
        screen.view.shows_interface = shows_interface;
        screen.view.moves_particles = session.is_showing_off();

        self.show_other_panes(ui, cx, (rect, &others), &screen.view);
        let painter = ui.painter_at(rect);
        let markers = if !is_game && !is_laying_out && self.is_on(ViewOption::Icons) {
            links::add(cx, &mut screen.view.lines);
            markers::show(&painter, cx, &mut screen)
        } else {
            Vec::new()
        };
        if is_game {
            self.toolbox.drop_gesture();
        } else {
            let (pointer, modifiers) =
                ui.input(|input| (input.pointer.interact_pos(), input.modifiers));
            self.pointer = pointer.unwrap_or(self.pointer);
            let sketch = RefCell::<Sketch>::default();
            let on = ToolContext {
                sketch: &sketch,
                editor: cx,
                painter: &painter,
                pointer: self.pointer,
                is_hovered: response.hovered(),
                modifiers,
                screen: &screen,
                camera: &self.camera,
                options: &self.options,
                selected: &self.selected,
                markers: &markers,
            };
            self.toolbox.run(&response, &on, self.navigator.gesture().is_some());
            let Sketch { lines, ghosts } = sketch.take();
            screen.view.lines.extend(lines);
            self.ghosts = ghosts;
            response.context_menu(|ui| context_menu(ui, cx, None));
            screen_parts::show_grip(ui, cx, rect);
            if through.is_none() && !is_laying_out {
                // A tool's options leave room for it only in the whole view's corner.
                let is_covered =
                    rect.top() < whole.top() + 1.0 && rect.right() < whole.right() - 8.0;
                let lowered =
                    rect.with_min_y(rect.top() + if is_covered { OPTIONS_HEIGHT } else { 0.0 });
                compass::show(ui, cx, lowered, &mut self.camera);
            }
        }
        let free =
            if shows_interface { whole.shrink(8.0) } else { self.tool_plates(ui, cx, whole) };
        let free = self.captions(&ui.painter_at(whole), cx, free, (is_game, markers.len()));
        plates::notices(ui, cx, free);
        if through.is_none() {
            self.show_camera_view(ui, cx, rect);
        }
        pictures::grid_label(ui, cx, rect, &screen.view);
        findings::legend(ui, cx, rect, &screen.view);
        if let Some(showing) = self.beside_best() {
            if showing == Showing::Wipe {
                self.wipe.grip(ui, cx, rect);
            }
            findings::wipe_labels(ui, cx, rect, showing);
        }
        findings::trace_notice(ui, cx, whole);
        self.screen = Some(screen);
    }

    fn follow_session(&mut self, session: &Session, rect: Rect) {
        if self.awaits_scene {
            self.awaits_scene = session.engine.assets().progress().is_some();
            self.show_scene(session, rect.aspect_ratio());
        }
        if std::mem::replace(&mut self.was_playing, session.is_playing()) != session.is_playing() {
            self.options.remove(&ViewOption::ThroughCamera);
            self.options.extend(Self::played_camera(session).map(|_| ViewOption::ThroughCamera));
        }
    }

    /// Moving while looking through a camera leaves it, from where it stands.
    fn navigate(
        &mut self,
        ui: &Ui,
        response: &Response,
        session: &Session,
        screen: Screen,
        is_through: bool,
    ) -> Screen {
        let seen_from =
            Affine3A::from_rotation_translation(screen.view.rotation, screen.view.position);
        let before = if is_through {
            OrbitCamera::at(seen_from, self.camera.distance())
        } else {
            self.camera
        };
        let (pointer, mut camera) = (Pointer::of(response), before);
        let surface = |at| Some(session.first_hit(screen.ray(at), |_| true)?.point);
        self.navigator.scrolling_orbits = self.is_on(ViewOption::ScrollingOrbits);
        ui.input(|input| self.navigator.steer(input, pointer, &screen, &mut camera, surface));
        if self.navigator.gesture() == Some(Gesture::Fly) {
            ui.ctx().request_repaint();
        }
        if camera == before {
            return screen;
        }
        (self.camera, self.awaits_scene) = (camera, false);
        self.options.remove(&ViewOption::ThroughCamera);
        Screen { view: camera.view(screen.view.size), ..screen }
    }

    /// Where to add something: under `at` if that lies in the view, or else in its middle.
    pub fn insertion_point(&self, session: &Session, at: Option<Pos2>) -> landing::Landing {
        let Some(screen) = &self.screen else { return Default::default() };
        let at = at.filter(|at| screen.rect.contains(*at)).unwrap_or(screen.rect.center());
        let step = self.is_on(ViewOption::Snap).then_some(session.preferences.state.snap.metres);
        landing::landing(session, (screen, &self.camera), at, step, |_| true)
    }
}
