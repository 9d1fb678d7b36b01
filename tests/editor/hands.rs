//! Input as the window reports it, played at any speed.

use egui::{Event, Key, Modifiers, PointerButton, Pos2};

use crate::driver::Editor;

/// A run of events.
#[derive(Clone, Default)]
pub struct Hands(pub Vec<Event>);

pub fn key_event(key: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers }
}

impl Hands {
    pub fn event(mut self, event: Event) -> Self {
        self.0.push(event);
        self
    }

    fn holding(mut self, modifiers: Modifiers, events: impl IntoIterator<Item = Event>) -> Self {
        let change = |to| modifiers.any().then_some(Event::ModifiersChanged(to));
        self.0.extend(change(modifiers).into_iter().chain(events).chain(change(Modifiers::NONE)));
        self
    }

    pub fn chord(self, modifiers: Modifiers, key: Key) -> Self {
        self.holding(modifiers, [true, false].map(|pressed| key_event(key, pressed, modifiers)))
    }

    pub fn key(self, key: Key) -> Self {
        self.chord(Modifiers::NONE, key)
    }

    /// Ctrl and each of these letters.
    pub fn ctrl(self, letters: &str) -> Self {
        letters.chars().fold(self, |hands, letter| {
            hands.chord(Modifiers::COMMAND, Key::from_name(&letter.to_string()).unwrap())
        })
    }

    /// Ctrl and C, X or V, of which the window reports `event` instead of the press.
    pub fn clipboard(self, key: Key, event: Option<Event>) -> Self {
        let release = key_event(key, false, Modifiers::COMMAND);
        self.holding(Modifiers::COMMAND, event.into_iter().chain([release]))
    }

    /// A tab is Tab, and a line's end is Enter.
    pub fn text(self, text: &str) -> Self {
        text.chars().fold(self, |hands, letter| match letter {
            '\t' => hands.key(Key::Tab),
            '\n' => hands.key(Key::Enter),
            _ => {
                let held = if letter.is_uppercase() { Modifiers::SHIFT } else { Modifiers::NONE };
                let key = Key::from_name(&letter.to_string());
                let [down, up] = [true, false].map(|is| key.map(|key| key_event(key, is, held)));
                hands.holding(held, down.into_iter().chain([Event::Text(letter.into())]).chain(up))
            }
        })
    }

    pub fn button(self, pos: Pos2, button: PointerButton, pressed: bool) -> Self {
        let modifiers = Modifiers::NONE;
        self.event(Event::PointerButton { pos, button, pressed, modifiers })
    }

    pub fn click(self, pos: Pos2) -> Self {
        self.click_with(Modifiers::NONE, pos)
    }

    pub fn click_with(self, modifiers: Modifiers, pos: Pos2) -> Self {
        let button = PointerButton::Primary;
        let click =
            [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        self.event(Event::PointerMoved(pos)).holding(modifiers, click)
    }

    /// Gives the editor every event in one frame.
    pub fn in_one_frame(&self, editor: &mut Editor) {
        editor.input_mut().events.extend(self.0.iter().cloned());
        editor.step();
    }

    /// [`Self::in_one_frame`], and then the frames that it takes to act on them. Returns how many.
    pub fn at_once(&self, editor: &mut Editor) -> usize {
        self.in_one_frame(editor);
        editor.catch_up()
    }

    /// Ends a frame after every few keys, wherever that falls.
    pub fn unevenly(&self, editor: &mut Editor, random: &mut fastrand::Rng) {
        let is_joined = |_: &Event, next: &Event| matches!(next, Event::Text(_));
        for events in self.0.chunk_by(is_joined) {
            editor.input_mut().events.extend_from_slice(events);
            if random.u8(..5) == 0 {
                editor.step();
            }
        }
        editor.step();
        editor.catch_up();
    }

    /// Leaves some frames after each press, so that no event ever has to wait.
    pub fn slowly(&self, editor: &mut Editor) {
        for events in self.0.chunk_by(|_, next| matches!(next, Event::Text(_))) {
            editor.input_mut().events.extend_from_slice(events);
            editor.run_steps(match events[0] {
                Event::Key { pressed: true, .. } | Event::PointerButton { .. } => 4,
                _ => 1,
            });
        }
        editor.catch_up();
    }
}

impl Editor {
    /// Runs frames until no input waits, and two more. Returns how many it took.
    pub fn catch_up(&mut self) -> usize {
        let mut frames = 0;
        while khora::testing::has_waiting_input(&self.ctx) {
            assert!(frames < 100 && self.ctx.has_requested_repaint());
            self.step();
            frames += 1;
        }
        self.run_steps(2);
        frames
    }
}
