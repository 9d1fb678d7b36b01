//! The player's own menu: fullscreen, volume, quality, controls and licences.

mod drawing;

use glam::Vec2;

use super::focus::{Focus, Surroundings, way_pressed};
use crate::assets::player_files::Quality;
use crate::game::bindings::Bindings;
use crate::game::options::Options;
use crate::game::playthrough::Playthrough;
use crate::game::{Button, Input};
use crate::view::Area;

const ROW_SIZE: Vec2 = Vec2::new(560.0, 46.0);
const ROW_PITCH: f32 = 54.0;
const ACTIONS_A_PAGE: usize = 7;
const LINES_A_PAGE: usize = 25;
const LETTERS_A_LINE: usize = 110;
const VOLUME_STEP: i16 = 10;
const QUALITIES: [Quality; 4] = [Quality::Auto, Quality::Low, Quality::Medium, Quality::High];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Main,
    Controls(usize),
    Licences(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Done,
    Fullscreen,
    Volume,
    Quality,
    Open(Page),
    Quit,
    /// By its place among the bindings.
    Action(usize),
    /// To another of so many pages.
    Turn(usize),
    Reset,
    Back,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Stay,
    Close,
    Quit,
}

pub(super) struct SettingsMenu {
    page: Page,
    rows: Vec<Row>,
    chosen: usize,
    focus: Focus,
    /// The action that the next button is for.
    awaited: Option<usize>,
    /// The licences, cut to fit.
    lines: Vec<String>,
}

impl SettingsMenu {
    /// With the game's `focus`, a pointer that has not moved chooses nothing.
    pub fn new(focus: Focus, options: &Options, game: &Playthrough) -> Self {
        let (rows, lines) = Default::default();
        let mut menu = Self { page: Page::Main, rows, chosen: 0, focus, awaited: None, lines };
        menu.open(Page::Main, options, game);
        menu
    }

    fn open(&mut self, page: Page, options: &Options, game: &Playthrough) {
        let notices = options.host.as_ref().map_or("", |host| &host.notices);
        self.page = page;
        self.rows = match page {
            Page::Main => {
                let is_hosted = options.host.is_some();
                let rows = [
                    (Row::Done, true),
                    (Row::Fullscreen, is_hosted),
                    (Row::Volume, true),
                    (Row::Quality, is_hosted),
                    (Row::Open(Page::Controls(0)), true),
                    (Row::Open(Page::Licences(0)), !notices.is_empty()),
                    (Row::Quit, true),
                ];
                rows.into_iter().filter(|(_, is_offered)| *is_offered).map(|it| it.0).collect()
            }
            Page::Controls(page) => {
                let bound =
                    || game.bindings.0.iter().enumerate().filter(|(_, it)| !it.1.is_empty());
                let pages = bound().count().div_ceil(ACTIONS_A_PAGE).max(1);
                let shown = bound().skip(page * ACTIONS_A_PAGE).take(ACTIONS_A_PAGE);
                let actions = shown.map(|(place, _)| Row::Action(place));
                [Row::Turn(pages)]
                    .into_iter()
                    .chain(actions)
                    .chain([Row::Reset, Row::Back])
                    .collect()
            }
            Page::Licences(_) => {
                if self.lines.is_empty() {
                    self.lines = notices.lines().flat_map(cut_to_fit).collect();
                }
                vec![Row::Turn(self.lines.len().div_ceil(LINES_A_PAGE).max(1)), Row::Back]
            }
        };
        self.chosen = 0;
    }

    fn area(&self, place: usize, screen: Area) -> Area {
        let rows = self.rows.len() as f32;
        let top = match self.page {
            Page::Licences(_) => 350.0 - rows * ROW_PITCH,
            Page::Main => 35.0 - rows * ROW_PITCH / 2.0,
            // As for a full page, so that the row that turns pages stays under the pointer.
            Page::Controls(_) => 35.0 - (ACTIONS_A_PAGE + 3) as f32 * ROW_PITCH / 2.0,
        };
        let corner = Vec2::new(-ROW_SIZE.x / 2.0, top + place as f32 * ROW_PITCH);
        Area { corner: screen.at(Vec2::splat(0.5)) + corner, size: ROW_SIZE }
    }

    pub fn follow(
        &mut self,
        (input, screen): (&Input, Area),
        options: &mut Options,
        game: &mut Playthrough,
    ) -> Next {
        if let Some(action) = self.awaited {
            if let Some(button) = Button::ALL.iter().find(|button| input.pressed(**button)) {
                self.awaited = None;
                if *button != Button::Escape {
                    rebind(action, *button, options, game);
                }
            }
            return Next::Stay;
        }
        let is_pressed = |action| game.bindings.state(input, action).is_ok_and(|it| it.pressed);
        let goes_back = [Button::Escape, Button::PadB].into_iter().any(|it| input.pressed(it));
        if goes_back || is_pressed("settings") || is_pressed("pause") {
            return self.press(
                if self.page == Page::Main { Row::Done } else { Row::Back },
                1,
                options,
                game,
            );
        }
        let areas: Vec<_> = (0..self.rows.len()).map(|place| self.area(place, screen)).collect();
        let outcome =
            self.focus.follow((input, screen), &areas, Some(self.chosen), Surroundings::Menu);
        self.chosen = outcome.chosen.unwrap_or(0);
        let (row, sideways) =
            (self.rows[self.chosen], way_pressed(input, Surroundings::Menu).map(|it| it.x as i16));
        let has_steps = matches!(row, Row::Volume | Row::Quality | Row::Turn(_) | Row::Fullscreen);
        // The arrows are drawn at the right end of a row, the one that lowers first.
        let lowering = areas[self.chosen].at(Vec2::X).x - 110.0;
        let is_on_lowering = input.pressed(Button::MouseLeft)
            && input
                .pointer()
                .is_some_and(|at| (lowering - 120.0..lowering).contains(&screen.at(at).x));
        match sideways.filter(|step| has_steps && *step != 0) {
            Some(step) => self.press(row, step, options, game),
            None if outcome.pressed.is_some() => {
                self.press(row, if is_on_lowering { -1 } else { 1 }, options, game)
            }
            None => Next::Stay,
        }
    }

    fn press(
        &mut self,
        row: Row,
        step: i16,
        options: &mut Options,
        game: &mut Playthrough,
    ) -> Next {
        let stepped =
            |from: usize, count: usize| (from + count).saturating_add_signed(step.into()) % count;
        match (row, self.page) {
            (Row::Done, _) => return Next::Close,
            (Row::Quit, _) => return Next::Quit,
            (Row::Fullscreen, _) => options.change(|it| it.fullscreen = !it.fullscreen),
            (Row::Volume, _) => options.change(|it| {
                it.volume = (i16::from(it.volume) + step * VOLUME_STEP).clamp(0, 100) as u8;
            }),
            (Row::Quality, _) => {
                options.change(|it| {
                    it.quality = QUALITIES[stepped(it.quality as usize, QUALITIES.len())]
                });
            }
            (Row::Open(page), _) => self.open(page, options, game),
            (Row::Back, _) | (Row::Turn(_), Page::Main) => self.open(Page::Main, options, game),
            (Row::Action(action), _) => self.awaited = Some(action),
            (Row::Reset, _) => {
                options.change(|it| it.buttons.clear());
                game.bindings = Bindings::of(&game.game.actions, &options.choices.buttons);
            }
            (Row::Turn(pages), Page::Licences(page)) => {
                self.page = Page::Licences(stepped(page, pages))
            }
            (Row::Turn(pages), Page::Controls(page)) => {
                self.open(Page::Controls(stepped(page, pages)), options, game)
            }
        }
        Next::Stay
    }
}

/// Puts `button` in place of the action's others on the same kind of device.
fn rebind(action: usize, button: Button, options: &mut Options, game: &mut Playthrough) {
    let (name, buttons) = &mut game.bindings.0[action];
    buttons.retain(|old| old.is_on_a_pad() != button.is_on_a_pad());
    buttons.insert(if button.is_on_a_pad() { buttons.len() } else { 0 }, button);
    let names = buttons.iter().map(|button| button.name().to_owned()).collect();
    options.change(|choices| {
        choices.buttons.insert(name.clone(), names);
    });
}

fn cut_to_fit(line: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in line.split_inclusive(' ') {
        match lines
            .last_mut()
            .filter(|last| last.is_empty() || last.len() + word.len() <= LETTERS_A_LINE)
        {
            Some(last) => last.push_str(word),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
