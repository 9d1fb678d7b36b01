//! Ready-made parts of a game, each a small scene that is pasted in.

/// What the Add menu offers under Game and under Screen.
#[derive(Debug, PartialEq)]
pub(crate) struct GamePiece {
    pub name: &'static str,
    pub(super) text: &'static str,
    pub is_on_screen: bool,
}

const fn in_world(name: &'static str, text: &'static str) -> GamePiece {
    GamePiece { name, text, is_on_screen: false }
}

const fn on_screen(name: &'static str, text: &'static str) -> GamePiece {
    GamePiece { name, text, is_on_screen: true }
}

macro_rules! piece {
    ($file:literal) => {
        include_str!(concat!("../../assets/pieces/", $file, ".ron"))
    };
}

pub(crate) static GAME_PIECES: [GamePiece; 11] = [
    in_world("Character", piece!("character")),
    in_world("Coin", piece!("coin")),
    in_world("Trigger", piece!("trigger")),
    in_world("Checkpoint", piece!("checkpoint")),
    in_world("Moving Platform", piece!("moving-platform")),
    in_world("Particles", piece!("particles")),
    on_screen("Text", piece!("text")),
    on_screen("Image", piece!("image")),
    on_screen("Bar", piece!("bar")),
    on_screen("Button", piece!("button")),
    on_screen("Pause Menu", piece!("pause-menu")),
];
