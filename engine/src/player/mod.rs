//! A window of its own for a game, with input and no editor.

mod gamepads;
mod keys;
mod running;
mod screen;
mod sight;
mod view;

use std::path::Path;

use glam::{UVec2, Vec2};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Icon, WindowId};

use crate::assets::{Sprite, load_now};
use crate::core::Diagnostic;
use crate::sdk::{Engine, EngineBuilder, PlayState};
#[doc(hidden)]
pub use gamepads::Gamepads;
use running::Running;
use screen::Screen;
use sight::Sight;
pub use view::{played_camera, played_view};

/// What to say when winit will not start.
#[doc(hidden)]
pub const NO_WINDOW: &str = if cfg!(target_os = "linux") {
    "no window can be opened, as there seems to be no display, or its libraries are missing \
     (libx11-xcb1, libxcursor1, libxi6 and libxkbcommon-x11-0 on Debian and Ubuntu)"
} else {
    "no window can be opened, as there seems to be no display"
};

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
    #[doc(hidden)]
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
            Diagnostic::error(NO_WINDOW)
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

struct App<'a> {
    player: Player<'a>,
    waiting: Option<(EngineBuilder, Start<'a>)>,
    running: Option<Running>,
    failure: Option<Diagnostic>,
}

impl App<'_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), Diagnostic> {
        let Some((builder, start)) = self.waiting.take() else { return Ok(()) };
        let screen =
            Screen::open(events, &self.player.title, self.player.size, self.player.icon.take())?;
        self.running = Some(Running::start(builder, screen, start)?);
        Ok(())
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
        match event {
            WindowEvent::CloseRequested => events.exit(),
            event => running.hear(event, &self.player.title),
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

    /// Quit on macOS ends the process from inside the loop, so saved games are written out now.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        if cfg!(target_os = "macos") && !events.exiting() {
            self.running = None;
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(running) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        if let Sight::Awaited(until) = running.screen.sight() {
            return events.set_control_flow(ControlFlow::WaitUntil(until));
        }
        if running.metronome.wait().is_zero() {
            self.failure = running.frame(&self.player.title, &mut self.player.before_frame).err();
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
