//! Makes fast input do what slow input does.
//!
//! egui shows all of a frame's events to every widget at once, and takes some passes to move the
//! focus or open a dialog. So events wait in a queue here, and each stroke gets a pass of its own
//! once the one before has taken effect. The extra passes run within the frame and are not drawn,
//! so the queue does not drain at the pace of the picture.

mod clipboard;
mod stroke;

use std::collections::VecDeque;
use std::num::NonZeroUsize;

use egui::{
    Context, Event, FullOutput, Id, Key, LayerId, OutputCommand, PointerButton, Popup, RawInput,
    ViewportCommand,
};

use clipboard::Pastes;
use stroke::{Listener, Role};

/// What is left after this many passes waits for the next frame, so that the window keeps drawing.
const MOST_PASSES: NonZeroUsize = NonZeroUsize::new(64).expect("it is not zero");
/// The focus must stay put for this many passes. A dialog spends one on measuring itself.
const CALM_PASSES: u8 = 2;
/// Input goes on after this many passes even if the focus never rests.
const MOST_RESTLESS_PASSES: u8 = 8;
/// A held key acts at most this often in a frame, so that it stops when it is let go.
const MOST_REPEATS: u8 = 8;

/// Where input would go.
#[derive(Default, PartialEq)]
struct Focus {
    widget: Option<Id>,
    dialog: Option<LayerId>,
    has_popup: bool,
}

impl Focus {
    fn of(ctx: &Context) -> Self {
        let (widget, dialog) = ctx.memory(|memory| (memory.focused(), memory.top_modal_layer()));
        Self { widget, dialog, has_popup: Popup::is_any_open(ctx) }
    }
}

/// Tells when the latest stroke has had all its effects.
#[derive(Default)]
struct Settling {
    focus: Focus,
    /// Passes begun since the latest stroke or move of the focus.
    still: u8,
    /// Passes begun since the latest stroke or rest.
    restless: u8,
}

impl Settling {
    fn begin_pass(&mut self, focus: Focus) {
        if focus != self.focus {
            (self.focus, self.still) = (focus, 0);
        }
        self.still = self.still.saturating_add(1);
        self.restless = if self.still > CALM_PASSES { 0 } else { self.restless.saturating_add(1) };
    }

    fn disturb(&mut self) {
        (self.still, self.restless) = (0, 0);
    }

    fn is_over(&self) -> bool {
        self.still > CALM_PASSES || self.restless > MOST_RESTLESS_PASSES
    }
}

/// What has happened in the current frame.
#[derive(Default)]
struct ThisFrame {
    repeats: u8,
    has_pressed_pointer: bool,
    /// The rest of the input waits for the next frame.
    is_closed: bool,
}

#[derive(Default)]
struct InputQueue {
    waiting: VecDeque<Event>,
    settling: Settling,
    listener: Listener,
    /// The key pressed last, until any is let go.
    held: Option<Key>,
    pastes: Pastes,
    frame: ThisFrame,
    /// The role of the weightiest event that the current pass was given.
    dealt: Option<Role>,
    window_has_focus: bool,
    ends_typing: bool,
}

impl InputQueue {
    /// The events of one pass: at most one stroke, and what needs no pass of its own.
    fn deal(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(next) = self.waiting.front() {
            let role = self.listener.role_of(next);
            let is_repeat = role == Role::Stroke
                && stroke::pressed_key(next).is_some_and(|key| self.held == Some(key));
            if is_repeat && self.frame.repeats >= MOST_REPEATS {
                self.waiting.pop_front();
                self.waiting.pop_front_if(|next| matches!(next, Event::Text(_)));
                continue;
            }
            let may_go = match events.last() {
                Some(last) if self.dealt == Some(Role::Stroke) => {
                    stroke::continues_stroke(last, next)
                }
                _ if role == Role::Passive => true,
                _ if role == Role::Stroke && self.dealt == Some(Role::Plain) => false,
                // What a button lands on may appear only once the pointer is there.
                _ => self.settling.is_over() && !stroke::follows_a_move(&events, next),
            };
            let Some(event) = self.waiting.pop_front_if(|_| may_go) else { break };
            self.frame.repeats += u8::from(is_repeat);
            self.dealt = self.dealt.max(Some(role));
            self.note(&event);
            events.push(event);
        }
        if self.dealt == Some(Role::Stroke) {
            self.settling.disturb();
        }
        events
    }

    fn note(&mut self, event: &Event) {
        self.pastes.note(event);
        match event {
            Event::Key { pressed: false, .. } => self.held = None,
            Event::WindowFocused(has_focus) => {
                (self.window_has_focus, self.held) = (*has_focus, None)
            }
            Event::PointerButton { pressed: true, .. } => self.frame.has_pressed_pointer = true,
            _ => self.held = stroke::pressed_key(event).or(self.held),
        }
    }

    fn holds_a_release(&self) -> bool {
        self.waiting.iter().any(|event| {
            matches!(
                event,
                Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
            )
        })
    }
}

impl egui::Plugin for InputQueue {
    fn debug_name(&self) -> &'static str {
        "input queue"
    }

    fn input_hook(&mut self, ctx: &Context, input: &mut RawInput) {
        let is_new_frame = ctx.current_pass_index() == 0;
        if is_new_frame {
            self.pastes.put_requested_first(&mut input.events, &mut self.waiting);
        }
        self.waiting.extend(input.events.drain(..));
        // The length of one slow frame must not make a long press of a click.
        if !is_new_frame || self.frame.has_pressed_pointer && self.holds_a_release() {
            input.time = Some(ctx.input(|input| input.time));
        }
        if is_new_frame {
            self.frame = ThisFrame::default();
        }
        self.settling.begin_pass(Focus::of(ctx));
        self.dealt = None;
        if !self.frame.is_closed {
            input.events = self.deal();
        }
        // Fields stop taking text when the window loses the focus, which must wait its turn too.
        if self.waiting.iter().any(|event| matches!(event, Event::WindowFocused(_))) {
            input.focused = self.window_has_focus;
        }
        self.window_has_focus = input.focused;
    }

    fn on_begin_pass(&mut self, ui: &mut egui::Ui) {
        if std::mem::take(&mut self.ends_typing) {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        for command in &output.platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.pastes.refresh(&mut self.waiting, text);
            }
        }
        let mut commands = output.viewport_output.values().flat_map(|window| &window.commands);
        if commands.any(|command| *command == ViewportCommand::RequestPaste) {
            self.pastes.expect_one();
            self.frame.is_closed = true;
        }
        let (passes, platform) = (ctx.options(|it| it.max_passes.get()), &output.platform_output);
        if platform.requested_discard() && platform.num_completed_passes < passes {
            // Nobody will see them, and the next plugin would tessellate them.
            output.shapes.clear();
        }
    }
}

/// Puts the queue between the window and egui. It must come before any plugin that paints.
pub(super) fn install(ctx: &Context) {
    ctx.options_mut(|options| options.max_passes = MOST_PASSES);
    ctx.add_plugin(InputQueue::default());
}

fn with_queue<R>(ctx: &Context, work: impl FnOnce(&mut InputQueue) -> R) -> R {
    work(&mut ctx.plugin::<InputQueue>().lock())
}

/// Asks for another pass if input is waiting.
///
/// While `is_captured`, plain keys belong to flying or to the game.
pub(super) fn end_pass(ctx: &Context, is_captured: bool) {
    let listener = if ctx.text_edit_focused() {
        Listener::Field
    } else if is_captured && Focus::of(ctx).dialog.is_none() {
        Listener::Viewport
    } else {
        Listener::Shortcuts
    };
    with_queue(ctx, |queue| {
        queue.listener = listener;
        let is_behind = !queue.waiting.is_empty();
        if is_behind {
            ctx.request_repaint();
        }
        if is_behind && !queue.frame.is_closed {
            ctx.request_discard("input is waiting");
        } else if queue.dealt.is_none() && ctx.current_pass_index() > 0 {
            // The many passes are for input. A layout gets one more, as is usual in egui.
            ctx.output_mut(|output| output.request_discard_reasons.clear());
        }
    });
}

/// Whether input is waiting.
pub(super) fn is_behind(ctx: &Context) -> bool {
    with_queue(ctx, |queue| !queue.waiting.is_empty())
}

/// Keeps the rest of the input for the next frame.
pub(super) fn wait_for_next_frame(ctx: &Context) {
    with_queue(ctx, |queue| queue.frame.is_closed = true);
}

/// Whether all input so far has taken effect.
pub(super) fn is_settled(ctx: &Context) -> bool {
    with_queue(ctx, |queue| {
        queue.waiting.is_empty() && queue.settling.is_over() && queue.dealt < Some(Role::Plain)
    })
}

/// Has the next pass take the focus from its field, which then hands in its text.
pub(super) fn end_typing(ctx: &Context) {
    with_queue(ctx, |queue| {
        queue.ends_typing = true;
        queue.settling.disturb();
    });
}

/// Drops the input that is waiting.
pub(super) fn forget(ctx: &Context) {
    with_queue(ctx, |queue| queue.waiting.clear());
}
