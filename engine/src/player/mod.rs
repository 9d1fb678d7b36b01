//! A window of its own for a game, with input and no editor.

mod gamepads;
mod keys;
mod screen;

use std::path::Path;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Icon, WindowId};

use crate::assets::{Sprite, load_now};
use crate::components::Camera;
use crate::core::Diagnostic;
use crate::data::Entity;
use crate::game::Options;
use crate::lanes::render::RenderView;
use crate::plugins::{FollowCamera, Walker};
use crate::sdk::{Attention, Button, Engine, EngineBuilder, Metronome, PlayState};
pub use gamepads::Gamepads;
use screen::Screen;

const TITLE_INTERVAL: Duration = Duration::from_millis(500);
const LARGEST_ICON: u32 = 256;

type Start<'a> = Box<dyn FnOnce(&mut Engine) -> Result<(), Diagnostic> + 'a>;
type AfterFrame<'a> = Box<dyn FnMut(&mut Engine) -> Flow + 'a>;
type BeforeFrame<'a> = Box<dyn FnMut(&mut Engine) + 'a>;

/// Whether a player goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// It does.
    Continue,
    /// It closes.
    Close,
}

/// Plays a scene in a window, until that is closed or the game quits. A click or a follow camera captures the mouse,
/// and Escape or a menu frees it. F3 shows the frame time and the strategies in the title.
#[must_use]
pub struct Player<'a> {
    title: String,
    size: UVec2,
    icon: Option<Icon>,
    before_frame: BeforeFrame<'a>,
    after_frame: AfterFrame<'a>,
}

impl<'a> Player<'a> {
    /// A window of 1280 by 720 pixels.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            size: UVec2::new(1280, 720),
            icon: None,
            before_frame: Box::new(|_| ()),
            after_frame: Box::new(|_| Flow::Continue),
        }
    }

    /// Sets the window's first size, in pixels.
    pub fn size(self, size: UVec2) -> Self {
        Self { size, ..self }
    }

    /// Gives the window an icon from an image's file. One that cannot be read is warned of.
    pub fn icon(self, image: &Path) -> Self {
        let sprite = match load_now::<Sprite>(image) {
            Ok(sprite) => sprite.data,
            Err(problem) => {
                tracing::warn!("{problem}");
                return self;
            }
        };
        let level = sprite.0.mips.iter().find(|mip| mip.width.max(mip.height) <= LARGEST_ICON);
        let icon =
            level.and_then(|mip| Icon::from_rgba(mip.rgba.clone(), mip.width, mip.height).ok());
        Self { icon, ..self }
    }

    /// Calls `before_frame` before each frame, once that has its input.
    pub fn before_frame(self, before_frame: impl FnMut(&mut Engine) + 'a) -> Self {
        Self { before_frame: Box::new(before_frame), ..self }
    }

    /// Calls `after_frame` after each frame.
    pub fn after_frame(self, after_frame: impl FnMut(&mut Engine) -> Flow + 'a) -> Self {
        Self { after_frame: Box::new(after_frame), ..self }
    }

    /// Opens the window, builds the engine on its GPU, lets `start` load a scene, and plays.
    /// Returns the engine as it was at the end. A process can do this once.
    pub fn run(
        self,
        engine: EngineBuilder,
        start: impl FnOnce(&mut Engine) -> Result<(), Diagnostic> + 'a,
    ) -> Result<Engine, Diagnostic> {
        let no_window = |error| {
            tracing::debug!("{error}");
            Diagnostic::error("no window can be opened, as there seems to be no display")
        };
        let mut app = App {
            player: self,
            waiting: Some((engine, Box::new(start))),
            running: None,
            failure: None,
        };
        EventLoop::new().and_then(|events| events.run_app(&mut app)).map_err(no_window)?;
        match (app.failure, app.running) {
            (None, Some(Running { engine, .. })) => engine.check_game().map(|()| engine),
            (failure, _) => {
                Err(failure.unwrap_or_else(|| Diagnostic::error("the window never opened")))
            }
        }
    }
}

/// What a player is shown: the view of a `FollowCamera`, of a walker's eyes, or else of the first
/// camera, with the game's interface over it.
pub fn played_view(engine: &Engine, size: UVec2) -> Option<RenderView> {
    engine.view_through(played_camera(engine)?, size).map(with_interface)
}

/// The camera of [`played_view`].
pub fn played_camera(engine: &Engine) -> Option<Entity> {
    let following =
        FollowCamera::first(engine.world()).filter(|it| engine.world().has::<Camera>(*it));
    following.or_else(|| Walker::eyes(engine.world())).or_else(|| engine.first_camera())
}

fn with_interface(view: RenderView) -> RenderView {
    RenderView { shows_interface: true, ..view }
}

struct App<'a> {
    player: Player<'a>,
    waiting: Option<(EngineBuilder, Start<'a>)>,
    running: Option<Running>,
    failure: Option<Diagnostic>,
}

struct Running {
    engine: Engine,
    screen: Screen,
    framed: RenderView,
    metronome: Metronome,
    /// When the title last showed the figures, while it shows them.
    figures_shown: Option<Instant>,
    gamepads: Gamepads,
    has_focus: bool,
    /// The mouse is to be captured once the game does not want a free cursor.
    lent_mouse: bool,
    /// Escape has just freed it.
    escaped: bool,
}

impl App<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), Diagnostic> {
        let Some((builder, start)) = self.waiting.take() else { return Ok(()) };
        let screen =
            Screen::open(events, &self.player.title, self.player.size, self.player.icon.take())?;
        let mut engine = builder.gpu(screen.gpu.clone()).build();
        let mut metronome = Metronome::default();
        metronome.follow_display(engine.governor_mut(), || screen.display_rate());
        start(&mut engine)?;
        engine.play();
        let framed = with_interface(engine.camera_view(screen.size()));
        engine.boot(Some(&framed));
        let follows = FollowCamera::first(engine.world()).is_some();
        self.running = Some(Running {
            engine,
            screen,
            framed,
            metronome,
            figures_shown: None,
            gamepads: Gamepads::default(),
            has_focus: true,
            lent_mouse: follows,
            escaped: false,
        });
        Ok(())
    }
}

impl Running {
    fn frame(
        &mut self,
        Player { title, before_frame, .. }: &mut Player<'_>,
    ) -> Result<(), Diagnostic> {
        self.follow_the_game();
        let (engine, start) = (&mut self.engine, Instant::now());
        self.gamepads.feed(self.has_focus.then(|| engine.input_mut()));
        before_frame(engine);
        self.metronome.follow_display(engine.governor_mut(), || self.screen.display_rate());
        let size = self.screen.size();
        // With no camera the view is framed once, or it would follow whatever falls.
        if self.framed.size != size {
            self.framed = with_interface(engine.camera_view(size));
        }
        let view = played_view(engine, size);
        engine.frame(Some(view.as_ref().unwrap_or(&self.framed)));
        let working = start.elapsed();
        self.screen.show(&engine.picture())?;
        let busy = if self.screen.gpu.is_software() { start.elapsed() } else { working };
        engine.governor_mut().report_busy(busy);
        self.metronome.beat(engine.governor(), start);
        if self.figures_shown.is_some_and(|shown| shown.elapsed() > TITLE_INTERVAL) {
            let strategies = engine
                .governor()
                .statuses()
                .map(|it| format!(" | {} {}", it.agent_id, it.current_strategy));
            let ms = busy.as_secs_f32() * 1000.0;
            self.screen
                .window
                .set_title(&format!("{title} | {ms:.1} ms{}", strategies.collect::<String>()));
            self.figures_shown = Some(start);
        }
        Ok(())
    }

    /// Does what the game and the player's settings ask of the window.
    fn follow_the_game(&mut self) {
        let is_free = self.engine.frees_cursor();
        let follows = || FollowCamera::first(self.engine.world()).is_some();
        self.lent_mouse |= is_free && (self.escaped || follows());
        // The frame that follows a press is the one that opens a menu.
        self.escaped &= self.engine.input_mut().pressed(Button::Escape);
        if is_free && self.screen.has_mouse || !is_free && self.lent_mouse {
            self.screen.capture(!is_free && self.has_focus);
            // A window that is not yet shown cannot take it.
            self.lent_mouse = !self.screen.has_mouse && (is_free || self.has_focus);
        }
        let options = self.engine.resources().get::<Options>();
        self.screen.fill_screen(options.is_some_and(|options| options.choices.fullscreen));
    }

    fn key(&mut self, code: KeyCode, title: &str) {
        if code == KeyCode::Escape {
            // If this opens a menu, the mouse is taken again when that closes.
            self.escaped = self.screen.has_mouse;
            self.lent_mouse &= self.engine.frees_cursor();
            self.screen.capture(false);
        } else if code == KeyCode::F3 {
            self.figures_shown = self.figures_shown.xor(Some(Instant::now()));
            self.screen.window.set_title(title);
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Err(failure) = self.open(events) {
            self.failure = Some(failure);
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = &mut self.running else { return };
        let engine = &mut running.engine;
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Focused(true) | WindowEvent::Occluded(false) => {
                running.has_focus |= matches!(event, WindowEvent::Focused(true));
                engine.governor_mut().set_attention(Attention::Focused)
            }
            WindowEvent::Occluded(true) => {
                engine.governor_mut().set_attention(Attention::Minimised)
            }
            WindowEvent::Focused(false) => {
                engine.input_mut().release_all();
                running.has_focus = false;
                running.screen.capture(false);
            }
            WindowEvent::KeyboardInput { event, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else { return };
                keys::apply(keys::of_key(code), event.state, engine.input_mut());
                if event.state.is_pressed() && !event.repeat {
                    running.key(code, &self.player.title);
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                keys::apply(keys::of_mouse(button), state, engine.input_mut());
                if state.is_pressed() && !engine.frees_cursor() {
                    engine.input_mut().point_at(None);
                    running.screen.capture(true);
                }
            }
            WindowEvent::CursorMoved { position, .. } if !running.screen.has_mouse => {
                let at = Vec2::new(position.x as f32, position.y as f32);
                engine.input_mut().point_at(Some(at / running.screen.size().as_vec2()));
            }
            WindowEvent::CursorLeft { .. } => engine.input_mut().point_at(None),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                engine.input_mut().add_scroll(notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                engine.input_mut().add_scroll(pixels.y as f32 / 40.0)
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(running), DeviceEvent::MouseMotion { delta: (x, y) }) =
            (&mut self.running, event)
            && running.screen.has_mouse
        {
            running.engine.input_mut().add_look(Vec2::new(x as f32, y as f32));
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(running) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        if running.metronome.wait().is_zero() {
            self.failure = running.frame(&mut self.player).err();
            let flow = (self.player.after_frame)(&mut running.engine);
            if self.failure.is_some()
                || flow == Flow::Close
                || running.engine.play_state() == PlayState::Stopped
            {
                events.exit();
            }
        }
        events.set_control_flow(ControlFlow::wait_duration(running.metronome.wait()));
    }
}
