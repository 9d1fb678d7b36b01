//! Fast input on slow frames does what slow input does.

use egui::{
    Event, Key, Modifiers, PointerButton, ViewportCommand, ViewportEvent, ViewportId, vec2,
};
use glam::Vec3;
use khora_engine::components::{Light, RigidBody, Transform};
use khora_engine::sdk::{Button, PlayState};

use crate::driver::*;
use crate::hands::{Hands, key_event};

/// With Beech selected, plays what `script` makes at three speeds. Each must pass `check`, and
/// leave the same scene and the same steps.
fn at_every_speed(script: impl Fn(&Editor) -> Hands, check: impl Fn(&Editor, &Home)) {
    let speeds: [fn(&Hands, &mut Editor); 3] = [
        Hands::slowly,
        |hands, editor| _ = hands.at_once(editor),
        |hands, editor| hands.unevenly(editor, &mut fastrand::Rng::with_seed(11)),
    ];
    let results = speeds.map(|play| {
        let home = Home::with(ROW);
        let mut editor = home.editor_at(vec2(1000.0, 700.0), 1.0);
        editor.select(&["b"]);
        play(&script(&editor), &mut editor);
        check(&editor, &home);
        let document = editor.document();
        let entities = document.ids().into_iter().map(|id| {
            let is_selected = editor.state().selected().contains(&id);
            (document.label(id).to_owned(), document.components(id), is_selected)
        });
        (entities.collect::<Vec<_>>(), document.history().len())
    });
    assert!(results[0] == results[1] && results[0] == results[2], "{results:#?}");
}

fn selected_name(editor: &Editor) -> &str {
    editor.document().label(editor.state().selected()[0])
}

fn sent(editor: &Editor, command: &ViewportCommand) -> bool {
    editor.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
}

#[test]
fn commands_typed_into_the_palette_run_in_order_and_fire_no_shortcut() {
    at_every_speed(
        |_| {
            let hands = Hands::default().ctrl("p").text("sphere\n");
            let hands = hands.ctrl("p").text("hide").key(Key::Escape);
            let hands = hands.ctrl("p").text("add light").key(Key::ArrowDown).text("\n");
            hands.ctrl("p").text("rename\nHall Lé\n").ctrl("s")
        },
        |editor, home| {
            assert_eq!((editor.document().len(), editor.document().history().len()), (7, 3));
            assert_eq!(selected_name(editor), "Hall Lé");
            let saved = home.read("scene.ron");
            assert!(
                ["Sphere", "Spot", "Hall Lé"].iter().all(|word| saved.contains(word)),
                "{saved}"
            );
        },
    );
}

#[test]
fn numbers_and_tabs_land_in_their_fields() {
    at_every_speed(
        |editor| {
            let hands = Hands::default().click(editor.place_of("Transform.translation.x"));
            let hands = hands.text("1.5\t-20\t7").chord(Modifiers::SHIFT, Key::Tab).text("3*5\t");
            let hands = hands.text("99").key(Key::Escape);
            let hands = hands.click(editor.place_of("Transform.scale.y")).text("45");
            let hands = hands.key(Key::Backspace).clipboard(Key::V, Some(Event::Paste("2".into())));
            hands.click(editor.place_of("Transform.rotation.z")).text("30\n").ctrl("s")
        },
        |editor, _| {
            let Transform { translation, rotation, scale } = editor.transform(id("b"));
            assert_eq!(translation, Vec3::new(1.5, 15.0, 7.0));
            assert_eq!((rotation, scale), (Vec3::Z * 30.0, Vec3::new(1.0, 42.0, 1.0)));
            assert!(!editor.document().is_dirty());
        },
    );
}

#[test]
fn tab_goes_from_one_row_of_numbers_to_the_next() {
    at_every_speed(
        |editor| Hands::default().click(editor.place_of("Transform.translation.z")).text("7\t30\n"),
        |editor, _| assert_eq!(editor.transform(id("b")).rotation, Vec3::X * 30.0),
    );
}

#[test]
fn each_shortcut_acts_on_the_result_of_the_one_before() {
    at_every_speed(
        |_| {
            let hands = Hands::default().ctrl("ddddd").ctrl("zzzz");
            let hands = hands.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z).ctrl("y");
            hands.key(Key::ArrowDown).key(Key::ArrowDown).key(Key::F2).text("Elm\n").text("hlh")
        },
        |editor, _| {
            assert_eq!((editor.document().len(), editor.document().history().len()), (8, 7));
            assert_eq!(selected_name(editor), "Elm");
        },
    );
}

#[test]
fn searches_and_the_file_dialog_get_all_that_is_typed() {
    at_every_speed(
        |editor| {
            let hands = Hands::default().click(editor.place_of("Add Component")).text("rigid\n");
            let hands = hands.key(Key::F1).text("hl").key(Key::Escape);
            let hands = hands.click(editor.place_of("Search the scene")).text("sun\n");
            // The search hides the row that is to be renamed.
            let hands = hands.key(Key::F2).text("Holly\n");
            hands.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::S).text("hill 1\n").ctrl("d")
        },
        |editor, home| {
            assert!(editor.document().read::<RigidBody>(id("b")).is_some());
            assert_eq!(editor.document().history().len(), 3);
            assert_eq!(home.read("hill 1.ron").matches("Holly").count(), 1);
        },
    );
}

#[test]
fn clicks_keep_their_places_and_their_modifiers() {
    at_every_speed(
        |editor| {
            let hands = Hands::default().click(editor.place_of("Ash"));
            let hands = hands.click_with(Modifiers::COMMAND, editor.place_of("Sun"));
            hands.key(Key::Delete)
        },
        |editor, _| assert_eq!(editor.document().ids(), ["b", "c", "d"].map(id)),
    );
}

#[test]
fn a_paste_holds_what_was_copied_just_before_it() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    for (on_clipboard, count) in [(Some(Event::Paste("stale".into())), 6), (None, 7)] {
        editor.select(&["s"]);
        let hands = Hands::default().clipboard(Key::C, Some(Event::Copy));
        hands.clipboard(Key::V, on_clipboard).at_once(&mut editor);
        assert_eq!(editor.document().len(), count);
        assert!(editor.document().read::<Light>(editor.state().selected()[0]).is_some());
    }

    // The Paste command asks the window, which answers in the next frame.
    let hands = Hands::default().ctrl("p").text("paste\n").key(Key::F2).text("Moon\n");
    hands.in_one_frame(&mut editor);
    assert!(sent(&editor, &ViewportCommand::RequestPaste));
    let copied = editor.document().copy(&[id("a")]).unwrap();
    Hands::default().event(Event::Paste(copied)).at_once(&mut editor);
    assert_eq!((editor.document().len(), selected_name(&editor)), (8, "Moon"));
}

#[test]
fn long_typing_takes_few_frames_and_then_the_editor_sleeps() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    editor.click(&["Live"]);
    editor.remove_cursor();
    editor.step();
    let (name, frame) =
        ("Hollow Tree ".repeat(100) + "1", editor.state_mut().engine().time().frame);
    Hands::default().key(Key::F2).text(&name).text("\n").in_one_frame(&mut editor);
    assert_eq!(selected_name(&editor), name);
    assert_eq!(editor.state_mut().engine().time().frame, frame + 1);

    let frames = Hands::default().ctrl(&"zy".repeat(30)).ctrl("z").at_once(&mut editor);
    assert!((1..=3).contains(&frames), "{frames}");
    assert_eq!(editor.document().text(), ROW);
    editor.until(|editor| !editor.ctx.has_requested_repaint());
}

#[test]
fn a_held_key_stops_when_it_is_let_go() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    Hands::default().ctrl(&"d".repeat(30)).at_once(&mut editor);
    let held = Hands(vec![key_event(Key::Z, true, Modifiers::COMMAND); 100]);
    let frames = held.event(key_event(Key::Z, false, Modifiers::COMMAND)).at_once(&mut editor);
    assert_eq!(frames, 0);
    assert!((20..29).contains(&editor.document().history_position()));
}

#[test]
fn flying_takes_its_keys_and_stops() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    let (at, seen) = (editor.ground(), |it: &Editor| it.state().point_of(Vec3::ZERO));
    let before = seen(&editor);
    let hands = Hands::default().event(Event::PointerMoved(at));
    let hands = hands.button(at, PointerButton::Secondary, true).text(&"dh".repeat(100));
    assert_eq!(hands.at_once(&mut editor), 0);
    let after = seen(&editor);
    editor.run_steps(3);
    assert!(after != before && seen(&editor) == after);
    assert_eq!(editor.document().history().len(), 0);
}

#[test]
fn the_game_gets_its_keys_at_once_and_each_step_is_taken() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.command("add.walker");
    let hands = Hands::default().key(Key::F5).text(&"ad".repeat(100));
    assert_eq!(hands.event(key_event(Key::W, true, Modifiers::NONE)).at_once(&mut editor), 1);
    let held = |editor: &mut Editor| {
        [Button::A, Button::W].map(|it| editor.state_mut().engine().input_mut().held(it))
    };
    assert_eq!(held(&mut editor), [false, true]);
    Hands::default()
        .event(key_event(Key::W, false, Modifiers::NONE))
        .key(Key::F6)
        .at_once(&mut editor);
    assert_eq!(held(&mut editor), [false, false]);

    let mut taken = |hands: Hands| {
        let before = editor.state_mut().engine().time().elapsed;
        hands.at_once(&mut editor);
        assert_eq!(editor.state_mut().engine().play_state(), PlayState::Paused);
        (editor.state_mut().engine().time().elapsed - before).as_secs_f32()
    };
    let one = taken(Hands::default().key(Key::F7));
    let three = taken(Hands::default().key(Key::F7).key(Key::F7).key(Key::F7));
    assert!(one > 0.0 && (three / one - 3.0).abs() < 0.01, "{one} {three}");
}

#[test]
fn a_click_across_a_very_slow_frame_is_still_a_click() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    let at = editor.place_of("Transform.translation.x");
    let hands = Hands::default().event(Event::PointerMoved(at));
    hands.button(at, PointerButton::Primary, true).in_one_frame(&mut editor);
    editor.input_mut().time = Some(editor.ctx.time() + 2.0);
    Hands::default().button(at, PointerButton::Primary, false).text("7\n").at_once(&mut editor);
    assert_eq!(editor.transform(id("b")).translation.x, 7.0);
}

#[test]
fn typing_comes_before_the_loss_of_focus_that_follows_it() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    editor.input_mut().focused = false;
    let hands = Hands::default().key(Key::F2).text("Hazel").key(Key::Enter);
    hands.event(Event::WindowFocused(false)).at_once(&mut editor);
    assert_eq!((selected_name(&editor), editor.document().history().len()), ("Hazel", 1));
}

#[test]
fn closing_waits_for_what_was_typed_before_it() {
    let close_after = |ending: Hands| {
        let home = Home::with(ROW);
        let mut editor = home.editor();
        editor.select(&["b"]);
        let window = editor.input_mut().viewports.get_mut(&ViewportId::ROOT).unwrap();
        window.events.push(ViewportEvent::Close);
        let mut hands = Hands::default().click(editor.place_of("Transform.translation.x"));
        hands = hands.text("12").text(&"\t".repeat(30)).key(Key::Escape).key(Key::F2).text("Yew");
        Hands([hands.0, ending.0].concat()).in_one_frame(&mut editor);
        assert!(sent(&editor, &ViewportCommand::CancelClose));
        let has_closed = (0..20).any(|_| {
            editor.step();
            sent(&editor, &ViewportCommand::Close)
        });
        assert_eq!(
            (selected_name(&editor), editor.transform(id("b")).translation.x),
            ("Yew", 12.0)
        );
        (has_closed, editor.shows("Don't Save"), home.read("scene.ron").contains("Yew"))
    };
    assert_eq!(close_after(Hands::default().text("\n").ctrl("s")), (true, false, true));
    assert_eq!(close_after(Hands::default()), (false, true, false));
}
