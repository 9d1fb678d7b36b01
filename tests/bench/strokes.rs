//! What a stroke of each level tool costs, in a small level and in a large one.

use egui::{Event, Key, Modifiers, PointerButton};

use crate::building::flat;
use crate::driver::{Editor, Home};
use crate::{ROUNDS, median, pass, scene};

/// Both are half a metre a cell, so that a brush covers as many.
fn terrain(cells: usize) -> String {
    let size = cells / 2;
    format!(
        r#"Scene(entities: {{"t": (components: {{"Terrain": (size: {size}, cells: {cells}), "Collider": ()}})}})"#
    )
}

/// Pairs of a wall and its window, the first of them under the stroke.
fn blockouts(count: usize) -> String {
    let entity = |at: usize| {
        let (x, z) = (at / 2 % 10 * 14, at / 20 * 14);
        let fields = ["size: (6, 3, 1)", "size: (1, 2, 1), operation: Subtract"][at % 2];
        format!(
            "\"e{at}\": (components: {{\"Transform\": (translation: ({x}, 0, {z})), \"Blockout\": ({fields})}}),\n"
        )
    };
    format!("Scene(entities: {{\n{}}})\n", String::from_iter((0..count).map(entity)))
}

/// The milliseconds of its seven frames: the press, four moves, the release, and the result.
fn stroke(editor: &mut Editor) -> f64 {
    let places =
        [-5.0, -2.5, 0.0, 2.5, 5.0].map(|at| editor.state().point_of(flat(at, at)).unwrap());
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
    editor.hover_at(places[0]);
    editor.run_steps(2);
    let moves = places[1..].iter().map(|at| Event::PointerMoved(*at));
    let events = [click(places[0], true)].into_iter().chain(moves).chain([click(places[4], false)]);
    let time =
        events.map(|event| pass(editor, vec![event])).sum::<f64>() + pass(editor, Vec::new());
    assert_eq!(editor.document().history_position(), 1);
    editor.press(Modifiers::COMMAND, Key::Z);
    time
}

/// For each tool, its stroke's median in the two scenes, which take turns.
fn compare<const N: usize>(scenes: [String; 2], tools: [(Key, &str); N]) -> [[f64; 2]; N] {
    let homes = scenes.map(|scene| Home::for_building(&scene, 26.0));
    let mut editors = homes.each_ref().map(Home::editor);
    tools.map(|(key, asset)| {
        for editor in &mut editors {
            editor.choose(asset, Modifiers::NONE);
            editor.key(key);
            editor.run_steps(100);
        }
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| editors.each_mut().map(stroke)));
        [0, 1].map(|size| median(rounds.iter().map(|round| round[size])))
    })
}

/// Paint, scatter and blockout, among 1,000 entities and among 100,000.
pub fn among_entities() -> [[f64; 2]; 3] {
    compare(
        [1000, 100_000].map(scene),
        [(Key::P, "flagstone"), (Key::S, "barrel"), (Key::B, "barrel")],
    )
}

/// On 257 points a side, and on 1,025.
pub fn on_terrain() -> [f64; 2] {
    compare([256, 1024].map(terrain), [(Key::N, "barrel")])[0]
}

/// A box drawn across a wall and its window, alone and among 200 shapes.
pub fn among_blockouts() -> [f64; 2] {
    compare([2, 200].map(blockouts), [(Key::B, "barrel")])[0]
}
