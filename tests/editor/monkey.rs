//! Random use.

use egui::{Event, Key, Modifiers, PointerButton, pos2, vec2};

use crate::driver::*;

const ACTIONS: usize = 10_000;
const ACTIONS_A_FRAME: usize = 4;
/// These would leave the scene, write files, or only slow the test down.
const SPARED: [&str; 11] = [
    "window.palette",
    "file.",
    "sample.",
    "help.",
    "prefab.make",
    "prefab.open",
    "add.file",
    "debug.",
    "measure.",
    "window.customize",
    "window.larger",
];

#[test]
fn ten_thousand_random_actions_undo_to_the_same_bytes() {
    let home = Home::with(ROW);
    let mut editor = home.editor_at(vec2(800.0, 500.0), 1.0);
    let (mut random, mut pos, mut most_steps) =
        (fastrand::Rng::with_seed(7), pos2(400.0, 200.0), 0);
    for action in 0..ACTIONS {
        let ids = editor.document().ids();
        let modifiers = random
            .choice([Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::ALT])
            .unwrap();
        let buttons = [PointerButton::Primary, PointerButton::Primary, PointerButton::Middle];
        let mut events = Vec::new();
        match random.u8(..16) {
            0..4 => {
                let mut commands = editor.state().commands();
                commands.retain(|id| !SPARED.iter().any(|spared| id.starts_with(spared)));
                // Mostly edits, and never so many copies that the scene explodes.
                let edits_only = random.bool();
                commands.retain(|id| {
                    (!edits_only || id.starts_with("edit."))
                        && (ids.len() < 200 || id != "edit.duplicate")
                });
                editor.state_mut().run_command(&random.choice(commands).unwrap());
            }
            4..6 => {
                let some: Vec<_> = (0..random.usize(1..4))
                    .filter_map(|_| random.choice(ids.iter().copied()))
                    .collect();
                editor.state_mut().select(&some);
            }
            6 => editor.state_mut().reparent_selection(random.choice(ids.iter().copied()), None),
            7..11 => {
                // Between the menus and the status bar, or on the gizmo.
                let anywhere = pos2(random.f32() * 800.0, 60.0 + random.f32() * 410.0);
                pos = editor
                    .state()
                    .grip(random.usize(..3))
                    .filter(|at| at.y > 60.0 && random.bool())
                    .unwrap_or(anywhere);
                events.push(Event::PointerMoved(pos));
            }
            11..14 => {
                let (button, pressed) = (random.choice(buttons).unwrap(), random.bool());
                events.push(Event::PointerButton { pos, button, pressed, modifiers });
            }
            14 => events.push(Event::Text(
                random.choice(["0", "-1e30", "é\"\\", "1/0", "2.5"]).unwrap().into(),
            )),
            _ => {
                let key = random
                    .choice([Key::Enter, Key::Escape, Key::ArrowDown, Key::ArrowLeft, Key::Escape])
                    .unwrap();
                events.extend([true, false].map(|pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                }));
            }
        }
        editor.input_mut().events.extend(events);
        if action % ACTIONS_A_FRAME == 0 {
            editor.pin([Some("minimal"), Some("low")]);
            editor.step();
            most_steps = most_steps.max(editor.document().history().len());
        }
    }
    let engine = editor.state_mut().engine();
    assert_eq!(engine.gpu().unwrap().error_count(), 0);
    engine.stop();
    engine.document_mut().commit_gesture();
    engine.document_mut().go_to(0);
    assert!(most_steps > 200, "{most_steps}");
    assert_eq!(editor.document().text(), ROW);
}
