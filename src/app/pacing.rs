//! When the engine runs, and what it is told about the rest of the frame.

use std::time::{Duration, Instant};

use egui::Context;
use khora_engine::lanes::render::RenderView;
use khora_engine::scene::Revision;
use khora_engine::sdk::{Attention, Engine, Metronome};

/// With Live off, the view counts as still after this long.
const SETTLING: Duration = Duration::from_millis(250);

/// Wayland never says that a window is hidden; it stops asking for pictures, and eframe then runs a
/// pass with no drawing every quarter of a second. One of those may be only a busy compositor.
const UNDRAWN_WHEN_HIDDEN: u8 = 2;

pub(super) struct Pacer {
    sleeps: bool,
    attention: Attention,
    /// How many passes have begun since one drew.
    undrawn: u8,
    pass_began: Instant,
    /// The part of this pass that went to measuring, which the DCC is not told of.
    excused: Duration,
    /// Whether the latest pass ran a budgeted frame.
    ran_frame: bool,
    metronome: Metronome,
    /// What the picture shows.
    drawn: (Option<RenderView>, Revision, u64),
    /// When something last moved, until the still frame has been drawn.
    moved_at: Option<Instant>,
}

impl Pacer {
    pub fn new(sleeps: bool) -> Self {
        let (attention, drawn) = Default::default();
        Self {
            sleeps,
            attention,
            undrawn: 0,
            pass_began: Instant::now(),
            excused: Duration::ZERO,
            ran_frame: false,
            metronome: Metronome::default(),
            drawn,
            moved_at: Some(Instant::now()),
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.attention == Attention::Minimised
    }

    /// This pass draws, so the window is seen.
    pub fn note_drawing(&mut self, ctx: &Context) {
        if std::mem::take(&mut self.undrawn) > UNDRAWN_WHEN_HIDDEN {
            ctx.request_repaint();
        }
    }

    /// Reports how long the previous frame took, and on a software adapter waits for this one's turn.
    pub fn begin(&mut self, ctx: &Context, frame: &eframe::Frame, engine: &mut Engine) {
        let undrawn = self.undrawn;
        self.undrawn = undrawn.saturating_add(1);
        if self.moved_at.is_some() && undrawn < UNDRAWN_WHEN_HIDDEN {
            // If this pass is not drawn, nothing else asks for the next.
            ctx.request_repaint_after(SETTLING);
        }
        self.attention = ctx.input(|input| match input.viewport() {
            _ if undrawn >= UNDRAWN_WHEN_HIDDEN => Attention::Minimised,
            window if window.minimized == Some(true) || window.occluded == Some(true) => {
                Attention::Minimised
            }
            _ if input.pointer.any_down() && input.pointer.is_decidedly_dragging() => {
                Attention::Dragging
            }
            window if window.focused == Some(true) => Attention::Focused,
            _ => Attention::Unfocused,
        });
        engine.governor_mut().set_attention(self.attention);
        self.metronome.follow_display(engine.governor_mut(), || {
            Some(
                frame.winit_window()?.current_monitor()?.refresh_rate_millihertz()? as f32 / 1000.0,
            )
        });
        if std::mem::take(&mut self.ran_frame) && self.sleeps && !self.is_hidden() {
            match engine.gpu().filter(|gpu| gpu.is_software()) {
                // eframe's figure leaves out rasterising, which here is most of the frame.
                Some(gpu) => {
                    // A lost device is noticed, and answered, right after this.
                    gpu.wait().ok();
                    let busy = self.pass_began.elapsed();
                    engine.governor_mut().report_busy(busy.saturating_sub(self.excused));
                    let is_capped = engine.governor().phase().frame_cap().is_some();
                    if is_capped
                        || ctx.input(|input| input.events.is_empty() && !input.pointer.any_down())
                    {
                        std::thread::sleep(
                            engine
                                .governor()
                                .frame_interval()
                                .saturating_sub(busy)
                                .min(Duration::from_millis(250)),
                        );
                    }
                }
                None => engine.governor_mut().report_busy(
                    Duration::try_from_secs_f32(frame.info().cpu_usage.unwrap_or(0.0))
                        .unwrap_or_default()
                        .saturating_sub(self.excused),
                ),
            }
        }
        (self.pass_began, self.excused) = (Instant::now(), Duration::ZERO);
    }

    /// Does `work` outside the frame's time, with the drawing that it causes if it `draws`.
    pub fn excusing<T>(
        &mut self,
        engine: &mut Engine,
        draws: bool,
        work: impl FnOnce(&mut Engine) -> T,
    ) -> T {
        let software = engine.gpu().filter(|gpu| draws && gpu.is_software()).cloned();
        // A lost device is noticed, and answered, at the end of the pass.
        let finish_drawing = || software.as_ref().and_then(|gpu| gpu.wait().ok());
        finish_drawing();
        let start = Instant::now();
        let outcome = work(engine);
        finish_drawing();
        self.excused += start.elapsed();
        outcome
    }

    /// Whether the picture is out of date.
    pub fn has_changed(&self, engine: &Engine, view: Option<&RenderView>) -> bool {
        (self.drawn.0.as_ref(), self.drawn.1, self.drawn.2)
            != (view, engine.document().revision(), engine.assets().revision())
    }

    /// Has the engine run in this frame, even if its turn has not come.
    pub fn hurry(&mut self) {
        self.metronome = Metronome::default();
    }

    /// For a pass that is not drawn. What it did still keeps the editor awake.
    pub fn skip_engine(&mut self, has_acted: bool) {
        if has_acted {
            self.moved_at = Some(Instant::now());
        }
    }

    pub fn run_engine(
        &mut self,
        ctx: &Context,
        engine: &mut Engine,
        view: Option<&RenderView>,
        has_acted: bool,
    ) {
        // A reload wakes the editor, and must be looked for even if no frame runs.
        engine.assets_mut().poll();
        let (controls, now) = (engine.governor().controls(), Instant::now());
        let is_live = controls.live || controls.forces_anything();
        let has_changed = self.has_changed(engine, view);
        if has_acted || has_changed || is_live || engine.is_busy() {
            self.moved_at = Some(now);
        }
        let Some(moved_at) = self.moved_at else { return };
        if now - moved_at >= SETTLING {
            if let Some(view) = view {
                engine.still_frame(view);
            }
            engine.flush();
            self.moved_at = None;
            return ctx.request_repaint();
        }

        let paces_itself = engine.gpu().is_some_and(|gpu| gpu.is_software()) && !self.is_hidden();
        let is_timed = self.sleeps && !paces_itself;
        let wait = if is_timed { self.metronome.wait() } else { Duration::ZERO };
        // What the user does shows at once, unless the phase caps the rate.
        let is_urgent = has_changed && engine.governor().phase().frame_cap().is_none();
        if !wait.is_zero() && !is_urgent {
            return ctx.request_repaint_after(wait);
        }
        engine.frame(view);
        self.drawn = (view.cloned(), engine.document().revision(), engine.assets().revision());
        self.ran_frame = true;
        self.metronome.beat(engine.governor(), self.pass_began);
        ctx.request_repaint_after(if paces_itself {
            Duration::ZERO
        } else {
            self.metronome.wait()
        });
    }
}
