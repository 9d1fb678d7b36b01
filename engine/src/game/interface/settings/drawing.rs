//! What the settings menu says, and how it looks.

use glam::{Vec2, Vec4};

use super::{LINES_A_PAGE, Page, Row, SettingsMenu};
use crate::components::ScreenButton;
use crate::game::interface::layout::{BUTTON_ROUNDING, with_opacity};
use crate::game::options::Options;
use crate::game::playthrough::Playthrough;
use crate::view::{Area, Canvas, TextStyle};

impl SettingsMenu {
    /// What a row says at its left, and at its right.
    fn words(&self, row: Row, options: &Options, game: &Playthrough) -> (String, String) {
        let (choices, stepping) = (&options.choices, |value: String| format!("‹    {value}    ›"));
        let (name, value) = match (row, self.page) {
            (Row::Done, _) => ("Done", String::new()),
            (Row::Fullscreen, _) => {
                ("Fullscreen", if choices.fullscreen { "On" } else { "Off" }.into())
            }
            (Row::Volume, _) => ("Volume", stepping(format!("{}%", choices.volume))),
            (Row::Quality, _) => ("Quality", stepping(format!("{:?}", choices.quality))),
            (Row::Open(Page::Licences(_)), _) => ("Licences", String::new()),
            (Row::Open(_), _) => ("Controls", String::new()),
            (Row::Quit, _) => ("Quit", String::new()),
            (Row::Reset, _) => ("Reset all", String::new()),
            (Row::Back, _) | (Row::Turn(_), Page::Main) => ("Done", String::new()),
            (Row::Turn(pages), Page::Controls(page) | Page::Licences(page)) => {
                ("Page", stepping(format!("{} of {pages}", page + 1)))
            }
            (Row::Action(action), _) => {
                let (name, buttons) = &game.bindings.0[action];
                let mut letters = name.chars().map(|it| if it == '_' { ' ' } else { it });
                let name = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters);
                let names: Vec<_> = buttons.iter().map(|button| in_words(button.name())).collect();
                let is_awaited = self.awaited == Some(action);
                return (
                    name.collect(),
                    if is_awaited { "Press a button…".into() } else { names.join(", ") },
                );
            }
        };
        (name.into(), value)
    }

    pub fn draw(&self, screen: Area, options: &Options, game: &Playthrough, canvas: &mut Canvas) {
        canvas.panel(screen, Vec4::new(0.03, 0.04, 0.07, 0.88), 0.0);
        let write = |canvas: &mut Canvas, at, align, size, text: &str| {
            let style = TextStyle {
                align,
                width: f32::INFINITY,
                size,
                color: Vec4::ONE,
                shadow: 0.0,
                font: None,
            };
            canvas.text(at, style, |out| out.push_str(text));
        };
        let middle = screen.at(Vec2::splat(0.5));
        let above_rows = self.area(0, screen).at(Vec2::new(0.5, 0.0)) - Vec2::Y * 44.0;
        let (title, at) = match self.page {
            Page::Main => ("Settings", above_rows),
            Page::Controls(_) => ("Controls", above_rows),
            Page::Licences(page) => {
                let shown = self.lines.chunks(LINES_A_PAGE).nth(page).unwrap_or_default();
                write(
                    canvas,
                    middle + Vec2::new(-420.0, -275.0),
                    Vec2::ZERO,
                    17.0,
                    &shown.join("\n"),
                );
                ("Licences", middle - Vec2::Y * 315.0)
            }
        };
        write(canvas, at, Vec2::splat(0.5), 42.0, title);
        let colors = ScreenButton::default();
        for (place, row) in self.rows.iter().enumerate() {
            let (area, (name, value)) = (self.area(place, screen), self.words(*row, options, game));
            let color = if place == self.chosen { colors.chosen_color } else { colors.color };
            canvas.panel(area, with_opacity(color, 1.0), BUTTON_ROUNDING);
            let (left, right) = (Vec2::new(0.0, 0.5), Vec2::new(1.0, 0.5));
            write(canvas, area.at(left) + Vec2::X * 20.0, left, 24.0, &name);
            write(canvas, area.at(right) - Vec2::X * 20.0, right, 22.0, &value);
        }
    }
}

/// `LeftStickUp` as "Left Stick Up".
fn in_words(name: &str) -> String {
    let gap = |(at, letter): (usize, char)| (at > 0 && letter.is_uppercase()).then_some(' ');
    name.char_indices().flat_map(|it| gap(it).into_iter().chain([it.1])).collect()
}
