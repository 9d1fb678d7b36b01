//! Random use.

use std::collections::BTreeSet;

use egui::{Event, Key, Modifiers, PointerButton, pos2, vec2};
use glam::Vec3;
use khora_engine::assets::Sculpt;
use khora_engine::scene::Document;

use crate::building::flat;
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
                        && (ids.len() < 200
                            || !["edit.duplicate", "edit.repeat"].contains(&id.as_str()))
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
            // The file dialog could make folders anywhere.
            while editor.shows("Parent folder") {
                editor.key(Key::Escape);
            }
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

/// The row, on a hill that has been saved.
fn level() -> Home {
    let hill = r#"entities: {"hill": (components: {"Terrain": (size: 32, cells: 64)}),"#;
    let home = Home::for_building(&ROW.replacen("entities: {", hill, 1), 30.0);
    let registry = khora::testing::engine().registry();
    let mut scene = Document::open(&home.path("scene.ron"), &registry).unwrap();
    scene.edit("", |edit| edit.sculpt(id("hill"), Vec3::X * 6.0, 4.0, Sculpt::Raise(1.0))).unwrap();
    scene.save().unwrap();
    home
}

/// What may come before a stroke, or in the middle of one.
fn interrupt(editor: &mut Editor, random: &mut fastrand::Rng) {
    let keys = [Key::X, Key::X, Key::R, Key::PageUp, Key::PageDown, Key::OpenBracket, Key::Escape];
    match random.u8(..8) {
        0..3 => editor.key_press(random.choice(keys).unwrap()),
        3 => editor.key_press_modifiers(Modifiers::COMMAND, Key::Z),
        4 => {
            // The hill is spared, or there would soon be none to sculpt.
            let mut ids = editor.document().ids();
            ids.retain(|it| *it != id("hill"));
            editor.state_mut().select(random.choice(ids).as_slice());
            editor.step();
            let mut commands = editor.state().commands();
            commands.retain(|it| {
                it.starts_with("edit.") && !it.ends_with("_with") && it != "edit.select_all"
            });
            editor.state_mut().run_command(&random.choice(commands).unwrap());
        }
        _ => {}
    }
    editor.step();
}

#[test]
fn random_strokes_of_the_level_tools_undo_to_the_same_bytes() {
    let home = level();
    let bytes =
        || ["scene.ron", "scene.terrain"].map(|name| std::fs::read(home.path(name)).unwrap());
    let (before, mut random, mut verbs) = (bytes(), fastrand::Rng::with_seed(3), BTreeSet::new());
    let mut editor = home.editor_at(vec2(1100.0, 620.0), 1.0);
    for stroke in 0..90 {
        if stroke % 15 == 0 {
            let (piece, held) = (["flagstone", "gate", "crate"][stroke / 15 % 3], Modifiers::NONE);
            editor.choose(piece, held);
        }
        let tool = random.choice(["paint", "scatter", "blockout", "terrain", "array", "ruler"]);
        editor.state_mut().run_command(&format!("tool.{}", tool.unwrap()));
        interrupt(&mut editor, &mut random);
        let held = [Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND];
        let path = [(); 3].map(|()| flat(random.f32() * 14.0 - 7.0, random.f32() * 12.0 - 3.0));
        editor.begin_stroke(random.choice(held).unwrap(), &path[..random.usize(1..=3)]);
        if random.u8(..4) == 0 {
            interrupt(&mut editor, &mut random);
        }
        editor.end_stroke();
        verbs.extend(
            editor.document().history().filter_map(|it| it.split(' ').next()).map(str::to_owned),
        );
    }
    let wanted = ["Paint", "Erase", "Scatter", "Raise", "Smooth", "Array", "Add"];
    assert!(wanted.iter().all(|it| verbs.contains(*it)), "{verbs:?}");
    let engine = editor.state_mut().engine();
    assert_eq!(engine.gpu().unwrap().error_count(), 0);
    engine.document_mut().save().unwrap();
    assert!(bytes().iter().zip(&before).all(|(now, then)| now != then));
    engine.document_mut().go_to(0);
    engine.document_mut().save().unwrap();
    assert!(bytes() == before);
}
