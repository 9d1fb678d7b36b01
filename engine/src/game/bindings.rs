//! Named actions, and the buttons that stand for each.

use std::collections::BTreeMap;

use super::{Button, Input};
use crate::core::{Diagnostic, likely_word};
use crate::scene::GameFile;

/// What every game has, until its `game.ron` says otherwise.
const USUAL: &[(&str, &[Button])] = {
    use Button::*;
    &[
        ("forward", &[W, ArrowUp, LeftStickUp]),
        ("back", &[S, ArrowDown, LeftStickDown]),
        ("left", &[A, ArrowLeft, LeftStickLeft]),
        ("right", &[D, ArrowRight, LeftStickRight]),
        ("jump", &[Space, PadA]),
        ("run", &[Shift, PadLeftStick]),
        ("use", &[F, PadX]),
        ("look_left", &[Q, RightStickLeft]),
        ("look_right", &[E, RightStickRight]),
        ("look_up", &[T, RightStickUp]),
        ("look_down", &[G, RightStickDown]),
        ("zoom_in", &[Z, PadRightBumper]),
        ("zoom_out", &[X, PadLeftBumper]),
        ("pause", &[Escape, PadStart]),
        ("settings", &[F1, PadSelect]),
    ]
};

/// The names of the buttons for some actions, as files hold them.
pub(crate) type Named = BTreeMap<String, Vec<String>>;

#[derive(Clone)]
pub(crate) struct Bindings(pub(super) Vec<(String, Vec<Button>)>);

impl Default for Bindings {
    fn default() -> Self {
        Self(USUAL.iter().map(|(name, buttons)| ((*name).to_owned(), buttons.to_vec())).collect())
    }
}

impl Bindings {
    /// The game's own, and then the player's changes to those.
    pub fn of(game: &Named, player: &Named) -> Self {
        let mut bindings = Self::default();
        for (name, typed) in game {
            bindings.set(name, typed);
        }
        for (name, typed) in player {
            if bindings.buttons(name).is_some_and(|own| !own.is_empty()) {
                bindings.set(name, typed);
            }
        }
        bindings
    }

    fn set(&mut self, action: &str, typed: &[String]) {
        let buttons = typed.iter().filter_map(|name| Button::typed(name).ok()).collect();
        match self.0.iter_mut().find(|(name, _)| name == action) {
            Some((_, own)) => *own = buttons,
            None => self.0.push((action.to_owned(), buttons)),
        }
    }

    fn buttons(&self, action: &str) -> Option<&[Button]> {
        self.0.iter().find(|(name, _)| name == action).map(|(_, buttons)| &buttons[..])
    }

    /// The state of an action, or else of the button of that name.
    pub fn state(&self, input: &Input, name: &str) -> Result<ActionState, String> {
        if let Some(buttons) = self.buttons(name) {
            return Ok(ActionState::of(input, buttons));
        }
        let button = Button::from_name(name).map_or_else(|| Button::typed(name), Ok);
        button.map(|button| ActionState::of(input, &[button])).map_err(|cause| {
            match likely_word(name, self.0.iter().map(|(action, _)| action.as_str())) {
                Some(likely) => format!("there is no action {name:?}; did you mean {likely:?}?"),
                None => format!("{} lists no such action, and {cause}", GameFile::NAME),
            }
        })
    }
}

/// How an input action stands in this frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ActionState {
    /// One of its buttons is down.
    pub held: bool,
    /// One has gone down since the last frame.
    pub pressed: bool,
    /// The last has come up since the last frame.
    pub released: bool,
    /// From 0 to 1. Only a stick has values between.
    pub strength: f32,
}

impl ActionState {
    fn of(input: &Input, buttons: &[Button]) -> Self {
        let any = |is_so: fn(&Input, Button) -> bool| buttons.iter().any(|it| is_so(input, *it));
        Self {
            held: any(Input::held),
            pressed: any(Input::pressed),
            released: any(Input::released) && !any(Input::is_down),
            strength: buttons.iter().map(|button| input.strength(*button)).fold(0.0, f32::max),
        }
    }
}

impl GameFile {
    /// [`Self::warnings`], and one for each name among its actions that no button has.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.warnings.clone();
        for (action, names) in &self.actions {
            for cause in names.iter().filter_map(|name| Button::typed(name).err()) {
                let warning = Diagnostic::warning(format!("in the action {action:?}, {cause}"));
                problems.push(warning.in_file(self.path.clone().unwrap_or_default()));
            }
        }
        problems
    }
}
