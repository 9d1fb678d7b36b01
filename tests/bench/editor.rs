//! How the editor's CPU time grows with the scene and with the recorded history.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../editor/building.rs"]
mod building;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../editor/driver.rs"]
mod driver;
mod strokes;

use std::time::Instant;

use driver::{Editor, Home, frozen, id};
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use glam::Vec3;
use khora_engine::infra::gpu::Gpu;
use serde_json::{Value, json};

const ROUNDS: usize = 21;
/// The first is a frame with no action, and the next six are the edits.
const WORK: [&str; 10] = [
    "frame",
    "select",
    "rename",
    "move",
    "reparent",
    "delete",
    "undo",
    "pick",
    "search",
    "select_all",
];
const TEN_MINUTES: usize = 36_000;

/// Groups of a hundred cubes each, on a grid.
fn scene(count: usize) -> String {
    let entity = |at: usize| {
        let (parent, x, z) = match at % 100 {
            0 => (String::new(), at / 100 % 32 * 20, at / 3200 * 20),
            place => (format!("parent: \"e{}\", ", at - place), place % 10 * 2, place / 10 * 2),
        };
        format!(
            "\"e{at}\": (name: \"Thing {at}\", {parent}components: {{\"Transform\": (translation: ({x}, 0, {z})), \"Mesh\": ()}}),\n"
        )
    };
    format!("Scene(version: 1, entities: {{\n{}}})\n", (0..count).map(entity).collect::<String>())
}

/// The milliseconds of one pass with these events, less the wait for the GPU.
fn pass(editor: &mut Editor, events: Vec<Event>) -> f64 {
    editor.input_mut().events = events;
    let (before, start) = (Gpu::time_waited(), Instant::now());
    editor.step();
    (start.elapsed() - (Gpu::time_waited() - before)).as_secs_f64() * 1000.0
}

/// An action's frame, or the next one, which shows its result, if that is slower.
fn slower_pass(editor: &mut Editor, events: Vec<Event>) -> f64 {
    pass(editor, events).max(pass(editor, Vec::new()))
}

fn key(key: Key, modifiers: Modifiers) -> Vec<Event> {
    [true, false]
        .map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
        .into()
}

fn typed(editor: &mut Editor, field: &str, text: &str) -> f64 {
    editor.click(&[field]);
    slower_pass(editor, [vec![Event::Text(text.into())], key(Key::Enter, Modifiers::NONE)].concat())
}

fn round(editor: &mut Editor, number: usize) -> [f64; WORK.len()] {
    let (entity, count) = (id(&format!("e{}", 501 + number)), editor.document().len());
    let frame = pass(editor, Vec::new());
    editor.state_mut().select(&[entity]);
    let select = slower_pass(editor, Vec::new());
    let name = format!("Renamed {number}");
    let rename = typed(editor, "Name", &name);
    let moved = typed(editor, "Transform.translation.y", "2");
    editor.state_mut().reparent_selection(Some(id("e700")), None);
    let reparent = slower_pass(editor, Vec::new());
    let delete = slower_pass(editor, key(Key::Delete, Modifiers::NONE));
    assert_eq!(editor.document().len(), count - 1);
    let undo = slower_pass(editor, key(Key::Z, Modifiers::COMMAND));
    assert_eq!(
        (editor.document().label(entity), editor.document().parent(entity)),
        (name.as_str(), Some(id("e700")))
    );
    assert_eq!(editor.transform(entity).translation.y, 2.0);

    let (pos, button, modifiers) =
        (editor.state().point_of(Vec3::ZERO).unwrap(), PointerButton::Primary, Modifiers::NONE);
    editor.hover_at(pos);
    editor.step();
    let pick = slower_pass(
        editor,
        [true, false]
            .map(|pressed| Event::PointerButton { pos, button, pressed, modifiers })
            .into(),
    );
    editor.remove_cursor();
    let search = typed(editor, "Search the scene", "77");
    editor.click(&["Search the scene"]);
    editor.press(Modifiers::COMMAND, Key::A);
    [Key::Backspace, Key::Enter].into_iter().for_each(|key| editor.press(Modifiers::NONE, key));
    let select_all = slower_pass(editor, key(Key::A, Modifiers::COMMAND));
    assert_eq!(editor.state().selected().len(), count);
    editor.select(&["e1"]);
    [frame, select, rename, moved, reparent, delete, undo, pick, search, select_all]
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The frozen trace, repeated to so many frames at 60 a second.
fn trace(frames: usize) -> String {
    let text = std::fs::read_to_string(frozen("trace.jsonl")).unwrap();
    let (header, records) = text.split_once('\n').unwrap();
    let (mut trace, mut frame) = (format!("{header}\n"), 0);
    for line in records.lines().cycle() {
        let mut record: Value = serde_json::from_str(line).unwrap();
        (record["frame"], record["time_s"]) = (frame.into(), (frame as f64 / 60.0).into());
        trace += &format!("{record}\n");
        frame += usize::from(record["type"] == "frame");
        if frame == frames {
            break;
        }
    }
    trace
}

/// A frame's time with every panel of the control room open, for the least history and a full one.
fn history() -> [f64; 2] {
    let pair = |way, a: &str, b: &str| format!("{way}(0.5, ({a}, {b}))");
    let [a, b, c, d] = [
        ["Viewport", "Timeline"],
        ["Negotiations", "Quality"],
        ["Agents", "Lanes"],
        ["World", "Console"],
    ]
    .map(|[top, low]| pair("Above", &format!("Tabs([{top}], 0)"), &format!("Tabs([{low}], 0)")));
    let all = pair("Beside", &pair("Beside", &a, &b), &pair("Beside", &c, &d));
    let layout = format!("(version: 1, workspace: Tune, build: {all}, tune: {all})");
    let homes = [1, TEN_MINUTES].map(|frames| {
        Home::with(&scene(1)).and("config/layout.ron", &layout).and("t.jsonl", &trace(frames))
    });
    let mut editors = homes.each_ref().map(|home| {
        let mut editor = home.editor_at(vec2(1920.0, 1080.0), 1.0);
        editor.open_trace(&home.path("t.jsonl"));
        editor
    });
    let rounds: Vec<_> = (0..10 * ROUNDS)
        .map(|_| editors.each_mut().map(|editor| pass(editor, Vec::new())))
        .collect();
    [0, 1].map(|which| median(rounds.iter().map(|round| round[which])))
}

fn main() {
    let homes = [1000, 100_000].map(|count| Home::with(&scene(count)));
    let mut editors = homes.each_ref().map(|home| {
        let mut editor = home.editor();
        editor.select(&["e0"]);
        editor.command("view.frame");
        editor.run_steps(100);
        editor
    });
    let rounds: Vec<_> =
        (0..ROUNDS).map(|number| editors.each_mut().map(|editor| round(editor, number))).collect();
    let medians: [[f64; 2]; WORK.len()] = std::array::from_fn(|work| {
        [0, 1].map(|size| median(rounds.iter().map(|round| round[size][work])))
    });
    let row = |name: &str, [small, large]: [f64; 2]| {
        println!("{name:<12}{small:10.2}{large:10.2}{:8.2}", large / small)
    };
    println!("{:<12}{:>10}{:>10}{:>8}", "ms", "1,000", "100,000", "ratio");
    WORK.iter().zip(medians).for_each(|(name, times)| row(name, times));
    drop(editors);
    let among_entities = strokes::among_entities();
    ["paint", "scatter", "blockout"]
        .iter()
        .zip(among_entities)
        .for_each(|(name, times)| row(name, times));
    let (terrain, blockouts) = (strokes::on_terrain(), strokes::among_blockouts());
    println!("\n{:<12}{:>10}{:>10}", "", "257", "1,025");
    row("terrain", terrain);
    println!("\n{:<12}{:>10}{:>10}", "", "2 shapes", "200");
    row("blockout", blockouts);
    let history = history();
    println!("\n{:<12}{:>10}{:>10}", "", "1 frame", "10 min");
    row("history", history);

    let rounded = |figure: f64| (figure * 1000.0).round() / 1000.0;
    let growth = |[small, large]: [f64; 2]| rounded(large / small);
    let [pick, search, select_all] = [7, 8, 9].map(|work| rounded(medians[work][1]));
    let figures = json!({
        "frame_growth": growth(medians[0]),
        "edit_growth": medians[1..7].iter().copied().map(growth).fold(0.0, f64::max),
        "stroke_growth": among_entities.map(growth).into_iter().fold(0.0, f64::max),
        "terrain_growth": growth(terrain),
        "blockout_growth": growth(blockouts),
        "history_growth": growth(history),
        "pick_ms": pick, "search_ms": search, "select_all_ms": select_all,
    });
    println!("{figures}");
}
