//! Choosing and pressing one of some buttons, by the mouse, the keys or a gamepad.

use glam::Vec2;

use crate::game::{Button, Input};
use crate::view::Area;

/// Each way on the screen, with the cross's button for it and then those that a game also moves by.
const WAYS: [(Vec2, [Button; 4]); 4] = {
    use Button::*;
    [
        (Vec2::NEG_Y, [PadUp, ArrowUp, W, LeftStickUp]),
        (Vec2::Y, [PadDown, ArrowDown, S, LeftStickDown]),
        (Vec2::NEG_X, [PadLeft, ArrowLeft, A, LeftStickLeft]),
        (Vec2::X, [PadRight, ArrowRight, D, LeftStickRight]),
    ]
};

/// Whether the game goes on around the buttons, and needs its own keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Surroundings {
    Menu,
    Game,
}

/// The way that has just been pressed.
pub(super) fn way_pressed(input: &Input, surroundings: Surroundings) -> Option<Vec2> {
    let usable = if surroundings == Surroundings::Menu { 4 } else { 1 };
    WAYS.iter().find(|(_, all)| all[..usable].iter().any(|it| input.pressed(*it))).map(|it| it.0)
}

#[derive(Clone, Default)]
pub(super) struct Focus {
    last_pointer: Option<Vec2>,
}

/// The places of two of the buttons.
#[derive(Default)]
pub(super) struct Outcome {
    pub chosen: Option<usize>,
    pub pressed: Option<usize>,
}

impl Focus {
    pub fn follow(
        &mut self,
        (input, screen): (&Input, Area),
        areas: &[Area],
        mut chosen: Option<usize>,
        surroundings: Surroundings,
    ) -> Outcome {
        let is_menu = surroundings == Surroundings::Menu;
        let under =
            input.pointer().and_then(|at| areas.iter().rposition(|it| it.contains(screen.at(at))));
        let has_moved =
            std::mem::replace(&mut self.last_pointer, input.pointer()) != input.pointer();
        if has_moved && (under.is_some() || !is_menu) {
            chosen = under;
        }
        let first = (!areas.is_empty()).then_some(0);
        chosen = chosen.or(first.filter(|_| is_menu));
        if let Some(way) = way_pressed(input, surroundings) {
            chosen = chosen.map_or(first, |from| neighbour(areas, from, way).or(Some(from)));
        }
        let is_confirmed = input.pressed(Button::Enter)
            || input.pressed(Button::PadA)
            || is_menu && input.pressed(Button::Space);
        let clicked = under.filter(|_| input.pressed(Button::MouseLeft));
        let pressed = clicked.or(chosen.filter(|_| is_confirmed));
        // Outside a menu the gamepad's A is the game's own again afterwards.
        Outcome {
            chosen: if is_menu || !is_confirmed { clicked.or(chosen) } else { under },
            pressed,
        }
    }
}

/// The nearest that lies that way, or else the farthest the other way.
fn neighbour(areas: &[Area], from: usize, way: Vec2) -> Option<usize> {
    let middle = |place: usize| areas[place].at(Vec2::splat(0.5));
    let rank = |place: usize| {
        let offset = middle(place) - middle(from);
        let (along, aside) = (offset.dot(way), offset.perp_dot(way).abs());
        (along.abs() > 1.0).then_some((along < 0.0, along + 2.0 * aside, place))
    };
    let ranked = (0..areas.len()).filter_map(rank);
    ranked.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., place)| place)
}
