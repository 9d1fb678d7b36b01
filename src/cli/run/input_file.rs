//! Recorded input: a line for each event, as `30 press D`.

use std::collections::VecDeque;
use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use glam::Vec2;
use khora_engine::core::{Diagnostic, Position, likely_word};
use khora_engine::sdk::{Button, Input, Stick};

/// A file that states none is of version 1.
const VERSION: u32 = 1;
const MOST_BYTES: u64 = 256 << 20;
const STICKS: [(&str, Stick); 2] = [("left", Stick::Left), ("right", Stick::Right)];
/// Each verb, with what it takes.
const VERBS: [(&str, &str); 6] = [
    ("press", "a button, as `30 press D`"),
    ("release", "a button, as `60 release D`"),
    ("look", "the mouse's way in pixels, as `30 look 12 -4`"),
    ("scroll", "the wheel's notches, as `30 scroll 1`"),
    ("pointer", "shares of the picture, as `30 pointer 0.5 0.5`, or `none`"),
    ("stick", "a side and a lean, as `30 stick left 0 1`"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    Press(Button),
    Release(Button),
    Look(Vec2),
    Scroll(f32),
    Pointer(Option<Vec2>),
    Stick(Stick, Vec2),
}

impl Event {
    fn read(words: &[&str]) -> Result<Self, String> {
        let verb = words.first().map(|verb| verb.to_lowercase()).unwrap_or_default();
        let Some((_, usage)) = VERBS.iter().find(|(known, _)| *known == verb) else {
            let verbs = VERBS.map(|(verb, _)| verb);
            return Err(match likely_word(&verb, verbs) {
                Some(likely) => format!("{verb:.40?} is no event; did you mean {likely}?"),
                None => format!("after the frame comes one of {}", verbs.join(", ")),
            });
        };
        let number = |word: &str| word.parse().ok().filter(|it: &f32| it.is_finite());
        let pair = |x, y| Some(Vec2::new(number(x)?, number(y)?));
        let event = match (verb.as_str(), &words[1..]) {
            ("press", [button]) => Some(Self::Press(Button::typed(button)?)),
            ("release", [button]) => Some(Self::Release(Button::typed(button)?)),
            ("look", [x, y]) => pair(x, y).map(Self::Look),
            ("scroll", [notches]) => number(notches).map(Self::Scroll),
            ("pointer", [none]) if none.eq_ignore_ascii_case("none") => Some(Self::Pointer(None)),
            ("pointer", [x, y]) => pair(x, y).map(|at| Self::Pointer(Some(at))),
            ("stick", [side, x, y]) => {
                let stick = STICKS.iter().find(|(name, _)| name.eq_ignore_ascii_case(side));
                stick.zip(pair(x, y)).map(|((_, stick), lean)| Self::Stick(*stick, lean))
            }
            _ => None,
        };
        event.ok_or_else(|| format!("{verb} takes {usage}"))
    }

    fn apply(self, input: &mut Input) {
        match self {
            Self::Press(button) => input.press(button),
            Self::Release(button) => input.release(button),
            Self::Look(way) => input.add_look(way),
            Self::Scroll(notches) => input.add_scroll(notches),
            Self::Pointer(at) => input.point_at(at),
            Self::Stick(stick, lean) => input.lean(stick, lean),
        }
    }
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Press(button) => write!(f, "press {}", button.name()),
            Self::Release(button) => write!(f, "release {}", button.name()),
            Self::Look(way) => write!(f, "look {} {}", way.x, way.y),
            Self::Scroll(notches) => write!(f, "scroll {notches}"),
            Self::Pointer(None) => f.write_str("pointer none"),
            Self::Pointer(Some(at)) => write!(f, "pointer {} {}", at.x, at.y),
            Self::Stick(stick, lean) => {
                write!(f, "stick {} {} {}", STICKS[stick as usize].0, lean.x, lean.y)
            }
        }
    }
}

fn check_version(words: &[&str]) -> Result<(), String> {
    match words.first().and_then(|word| word.parse::<u32>().ok()) {
        Some(version) if version > VERSION => {
            Err(format!("this is version {version}, and this Khora reads up to {VERSION}"))
        }
        Some(_) if words.len() == 1 => Ok(()),
        _ => Err("version takes a whole number, as `version 1`".into()),
    }
}

pub(crate) struct Replay {
    /// In the order of their frames, and within one in the file's.
    events: VecDeque<(u64, Event)>,
    input: Input,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
        let replay = match read {
            Err(error) => Err(Diagnostic::error(format!("it cannot be read: {error}"))),
            Ok(length) if length as u64 > MOST_BYTES => {
                Err(Diagnostic::error("it is larger than the limit of 256 MiB"))
            }
            Ok(_) => Self::read(&encoding_rs::UTF_8.decode(&bytes).0),
        };
        replay.map_err(|problem| problem.in_file(path))
    }

    fn read(text: &str) -> Result<Self, Diagnostic> {
        // A shell that appends a newline to UTF-16 leaves half a character.
        let text = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
        let mut events = Vec::new();
        for (line, text) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let text = text.split('#').next().unwrap_or_default();
            let words: Vec<_> = text.split_whitespace().take(6).collect();
            let Some((first, rest)) = words.split_first() else { continue };
            let refusal = |cause: String| Diagnostic::error(cause).at(Position { line, column: 1 });
            // Recordings that have been joined have several.
            if first.eq_ignore_ascii_case("version") {
                check_version(rest).map_err(refusal)?;
                continue;
            }
            let frame = (first.parse())
                .map_err(|_| refusal("a line begins with its frame, as `30 press D`".into()))?;
            events.push((frame, Event::read(rest).map_err(refusal)?));
        }
        events.sort_by_key(|(frame, _)| *frame);
        Ok(Self { events: events.into(), input: Input::default() })
    }

    /// The frame of its last event.
    pub fn length(&self) -> u64 {
        self.events.back().map_or(0, |(frame, _)| *frame)
    }

    /// What the game is to see in the next frame, which is `frame`.
    pub fn input_at(&mut self, frame: u64) -> Input {
        self.input.end_frame();
        while let Some((_, event)) = self.events.pop_front_if(|(due, _)| *due <= frame) {
            event.apply(&mut self.input);
        }
        self.input
    }
}

pub(super) struct Recording {
    pub text: String,
    /// What a replay of the text has come to.
    replayed: Input,
}

impl Default for Recording {
    fn default() -> Self {
        Self { text: format!("version {VERSION}\n"), replayed: Input::default() }
    }
}

impl Recording {
    /// Adds the events that lead to `input`.
    pub fn note(&mut self, frame: u64, input: &Input) {
        self.replayed.end_frame();
        for (_, stick) in STICKS {
            if input.stick(stick) != self.replayed.stick(stick) {
                self.add(frame, Event::Stick(stick, input.stick(stick)));
            }
        }
        if input.pointer() != self.replayed.pointer() {
            self.add(frame, Event::Pointer(input.pointer()));
        }
        for &button in Button::ALL {
            let lacks = |own: &Input, has: fn(&Input, Button) -> bool| {
                has(input, button) && !has(own, button)
            };
            // A button may go down and come up within a frame, either way round.
            while lacks(&self.replayed, Input::pressed)
                || lacks(&self.replayed, Input::released)
                || self.replayed.is_down(button) != input.is_down(button)
            {
                let is_down = self.replayed.is_down(button);
                self.add(
                    frame,
                    if is_down { Event::Release(button) } else { Event::Press(button) },
                );
            }
        }
        if input.look() != Vec2::ZERO {
            self.add(frame, Event::Look(input.look()));
        }
        if input.scroll() != 0.0 {
            self.add(frame, Event::Scroll(input.scroll()));
        }
    }

    fn add(&mut self, frame: u64, event: Event) {
        event.apply(&mut self.replayed);
        // Writing to a string cannot fail.
        writeln!(self.text, "{frame} {event}").ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_input_replays_as_it_was_recorded() {
        let mut random = fastrand::Rng::with_seed(20);
        let (mut input, mut seen, mut recording) =
            (Input::default(), Vec::new(), Recording::default());
        for frame in 0..2000 {
            for _ in 0..random.usize(..5) {
                let pair = Vec2::new(random.f32() * 2.0 - 1.0, random.f32() * 2.0 - 1.0);
                let button = [Button::D, Button::MouseLeft, Button::PadA][random.usize(..3)];
                let events = [
                    Event::Press(button),
                    Event::Release(button),
                    Event::Look(pair),
                    Event::Scroll(pair.x),
                    Event::Pointer(random.bool().then_some(pair)),
                ];
                events[random.usize(..events.len())].apply(&mut input);
            }
            if random.bool() {
                input.lean(Stick::Left, Vec2::new(random.f32() * 2.0 - 1.0, random.f32()));
            }
            recording.note(frame, &input);
            seen.push(input);
            input.end_frame();
        }
        let mut replay = Replay::read(&recording.text).unwrap();
        for (frame, input) in (0..).zip(seen) {
            assert_eq!(replay.input_at(frame), input, "frame {frame}");
        }
    }

    #[test]
    fn version_1_opens_whole_with_or_without_its_first_line() {
        let text = include_str!("../../../tests/frozen/walk.input");
        let expected = [
            (0, Event::Pointer(Some(Vec2::new(0.25, 0.75)))),
            (1, Event::Press(Button::D)),
            (1, Event::Press(Button::PadA)),
            (2, Event::Look(Vec2::new(12.0, -4.5))),
            (2, Event::Scroll(-1.0)),
            (3, Event::Stick(Stick::Left, Vec2::Y)),
            (3, Event::Stick(Stick::Right, Vec2::new(-0.5, 0.0))),
            (4, Event::Release(Button::D)),
            (4, Event::Pointer(None)),
        ];
        for text in [text, text.strip_prefix("version 1\n").unwrap()] {
            assert_eq!(Replay::read(text).unwrap().events, expected);
        }
    }

    #[test]
    fn a_typed_file_reads_like_a_clean_one() {
        let clean = Replay::read("30 press D\n60 release Num1\n").unwrap();
        let typed = Replay::read("# a walk\r\n\r\n60\tRelease  1 # done\r\n  30 PRESS d").unwrap();
        assert_eq!(typed.events, clean.events);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, told) in [
            ("\n30 pres D", "line 2, column 1: error: \"pres\" is no event; did you mean press?"),
            ("30 press Spcae", "did you mean Space?"),
            ("press D", "a line begins with its frame"),
            ("30 look 1 nan", "look takes the mouse's way"),
            ("version one", "as `version 1`"),
            ("\u{fffd}30 press D", "a line begins with its frame"),
            ("30", "after the frame comes one of press"),
        ] {
            let problem = Replay::read(text).err().unwrap().to_string();
            assert!(problem.contains(told), "{problem}");
        }
    }
}
