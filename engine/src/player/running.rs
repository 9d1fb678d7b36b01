//! A game while its window is open: its frames, its input and who has the mouse.

use std::time::{Duration, Instant};

use glam::Vec2;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::gamepads::Gamepads;
use super::keys;
use super::screen::Screen;
use super::sight::Sight;
use super::view::{follow_camera, played_view, with_interface};
use crate::core::Diagnostic;
use crate::game::Options;
use crate::lanes::render::RenderView;
use crate::sdk::{Attention, Button, Engine, EngineBuilder, Metronome};

const TITLE_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Running {
    pub engine: Engine,
    pub screen: Screen,
    framed: RenderView,
    pub metronome: Metronome,
    /// When the title last showed the figures, while it shows them.
    figures_shown: Option<Instant>,
    gamepads: Gamepads,
    has_focus: bool,
    /// The mouse is to be captured once the game does not want a free cursor.
    lent_mouse: bool,
    /// Escape has just freed it.
    escaped: bool,
}

impl Running {
    pub fn start(
        builder: EngineBuilder,
        screen: Screen,
        start: impl FnOnce(&mut Engine) -> Result<(), Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut engine = builder.gpu(screen.gpu.clone()).build();
        let mut metronome = Metronome::default();
        metronome.follow_display(engine.governor_mut(), || screen.display_rate());
        start(&mut engine)?;
        engine.play();
        let framed = with_interface(engine.camera_view(screen.size()));
        engine.boot(Some(&framed));
        Ok(Self {
            screen,
            framed,
            metronome,
            figures_shown: None,
            gamepads: Gamepads::default(),
            has_focus: true,
            lent_mouse: follow_camera(&engine).is_some(),
            engine,
            escaped: false,
        })
    }

    pub fn frame(
        &mut self,
        title: &str,
        before_frame: &mut dyn FnMut(&mut Engine),
    ) -> Result<(), Diagnostic> {
        self.follow_the_game();
        let (engine, start) = (&mut self.engine, Instant::now());
        let is_hidden = self.screen.sight() == Sight::Hidden;
        engine.governor_mut().set_attention(if is_hidden {
            Attention::Minimised
        } else {
            Attention::Focused
        });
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
        self.lent_mouse |= is_free && (self.escaped || follow_camera(&self.engine).is_some());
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

    pub fn hear(&mut self, event: WindowEvent, title: &str) {
        let engine = &mut self.engine;
        match event {
            WindowEvent::Focused(true) => self.has_focus = true,
            WindowEvent::Occluded(is_covered) => self.screen.lookout.is_covered = is_covered,
            WindowEvent::RedrawRequested => self.screen.lookout.asked_for_picture(),
            WindowEvent::Focused(false) => {
                engine.input_mut().release_all();
                self.has_focus = false;
                self.screen.capture(false);
            }
            WindowEvent::KeyboardInput { event, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else { return };
                keys::apply(keys::of_key(code), event.state, engine.input_mut());
                if event.state.is_pressed() && !event.repeat {
                    self.key(code, title);
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                keys::apply(keys::of_mouse(button), state, engine.input_mut());
                if state.is_pressed() && !engine.frees_cursor() {
                    engine.input_mut().point_at(None);
                    self.screen.capture(true);
                }
            }
            WindowEvent::CursorMoved { position, .. } if !self.screen.has_mouse => {
                let at = Vec2::new(position.x as f32, position.y as f32);
                engine.input_mut().point_at(Some(at / self.screen.size().as_vec2()));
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
