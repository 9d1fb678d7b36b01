//! Making a game in the editor.

use egui::{Event, Key, Modifiers, vec2};
use khora_engine::sdk::prelude::*;

use crate::driver::*;
use crate::hands::key_event;

const MILL: &str = r#"Scene(version: 1, entities: {
    "mill": (components: {"Mesh": (), "Script": (path: "mill.luau")}),
})"#;
const TURNING: &str = "local Mill = {}
Mill.speed = 2
function Mill:update() game.set_counter('speed', self.speed) end
return Mill
";

fn counter(editor: &mut Editor, name: &str) -> f64 {
    editor.state_mut().engine().counter(name)
}

#[test]
fn a_character_takes_keys_as_soon_as_play_starts_and_gathers_a_coin() {
    let ground = r#"Scene(version: 1, entities: {"ground": (components: {
        "Transform": (translation: (0, -0.5, 0), scale: (40, 1, 40)), "Mesh": (), "Collider": (),
    })})"#;
    let home = Home::with(ground);
    let mut editor = home.editor();
    for piece in ["add.character", "add.coin", "add.text", "add.pause_menu"] {
        editor.command(piece);
    }
    assert_eq!(editor.document().warnings(), []);
    let named = |name| {
        editor.document().ids().iter().copied().find(|it| editor.document().label(*it) == name)
    };
    let [character, coin] = ["Character", "Coin"].map(|name| named(name).unwrap());
    let beside = editor.transform(character).translation + Vec3::new(1.5, 1.0, 0.0);
    let document = editor.state_mut().engine().document_mut();
    let moved = Transform { translation: beside, ..Transform::default() };
    document.edit("Move", |edit| edit.insert(coin, &moved)).unwrap();
    editor.press(Modifiers::NONE, Key::F5);
    editor.event(key_event(Key::D, true, Modifiers::NONE));
    editor.until(|editor| counter(editor, "coins") == 1.0);
}

#[test]
fn a_scripts_field_is_set_and_reset_in_the_inspector_and_nothing_runs() {
    let home = Home::with(MILL).and("mill.luau", TURNING);
    let mut editor = home.editor_at(vec2(1280.0, 1000.0), 1.0);
    editor.select(&["mill"]);
    editor.until(|editor| editor.shows("Script.values"));
    editor.enter("Script.values.speed", "5");
    assert!(editor.document().text().contains(r#"values: {"speed": 5.0}"#));
    editor.click(&["Reset speed"]);
    assert!(!editor.document().text().contains("speed"));
    assert_eq!(counter(&mut editor, "speed"), 0.0);
}

#[test]
fn code_that_is_typed_during_play_is_saved_and_takes_effect() {
    let home = Home::with(MILL).and("mill.luau", TURNING);
    let mut editor = home.editor_at(vec2(1280.0, 1000.0), 1.0);
    editor.select(&["mill"]);
    editor.command("play.play");
    editor.until(|editor| counter(editor, "speed") == 2.0);
    editor.click(&["Edit Script", "Code"]);
    editor.press(Modifiers::COMMAND, Key::A);
    let faster = TURNING.replace("self.speed)", "self.speed * 4)");
    editor.event(Event::Paste(faster.clone()));
    editor.until(|editor| counter(editor, "speed") == 8.0);
    assert_eq!(home.read("mill.luau"), faster);
    editor.press(Modifiers::COMMAND, Key::A);
    editor.event(Event::Paste(TURNING.replace("self.speed)", "nil + 1)")));
    editor.until(|editor| editor.shows("A script has stopped"));
}

#[test]
fn a_new_script_is_given_to_the_selection_and_the_game_is_packed() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["a"]);
    editor.command("game.new_script");
    editor.type_and_enter("wind mill");
    assert!(home.read("wind mill.luau").contains("function WindMill:update(dt)"));
    editor.command("game.settings");
    assert!(home.read("game.ron").contains("title: \"my scènes "));
    editor.command("game.pack");
    editor.type_and_enter("out");
    editor.until(|editor| editor.shows("in 3 files"));
    assert!(home.read("scene.ron").contains(r#""Script": (path: "wind mill.luau")"#));
}
