//! Painting, scattering, blocking out and sculpting.

use egui::{Key, Modifiers};
use glam::Vec3;
use khora_engine::components::{Blockout, Drawn, Geometry, GlobalTransform, Model};
use khora_engine::data::With;
use khora_engine::sdk::prelude::Button;

use crate::building::{BARE, flat};
use crate::driver::*;

const NONE: Modifiers = Modifiers::NONE;
const GROUND_FLOOR: &str = "Floor at 0 m";
const FIELD: &str = r#"Scene(version: 1, entities: {
    "field": (components: {"Terrain": (size: 64, cells: 128)}),
})
"#;

fn names_in(editor: &Editor, group: &str, stem: &str) -> usize {
    let all = editor.group(group).into_iter();
    all.filter(|it| editor.document().label(*it).starts_with(stem)).count()
}

fn drawn_count(editor: &mut Editor) -> usize {
    editor.state_mut().engine().world().query::<With<Geometry>>().count()
}

fn height_at(editor: &mut Editor, at: Vec3) -> f32 {
    let engine = editor.state_mut().engine();
    let field = Drawn::of(engine.world(), engine.projection().entity(id("field")).unwrap());
    100.0 - field.unwrap().cast_ray(at.with_y(100.0), Vec3::NEG_Y).unwrap().distance
}

#[test]
fn a_floor_takes_three_gestures_and_thirty_walls_three_more() {
    let home = Home::for_building(BARE, 26.0);
    let mut editor = home.editor();
    editor.choose("flagstone", NONE);
    editor.key(Key::P);
    editor.stroke(NONE, &[flat(-5.0, -5.0), flat(5.0, 5.0)]);
    let places = Vec::from_iter(editor.group(GROUND_FLOOR).iter().map(|it| editor.place(*it)));
    let wanted = (0..36).map(|at| flat((at % 6 * 2 - 5) as f32, (at / 6 * 2 - 5) as f32));
    assert_eq!(places, Vec::from_iter(wanted));

    editor.choose("partition", NONE);
    editor.stroke(NONE, &[flat(-6.0, -6.0), flat(6.0, 6.0)]);
    editor.stroke(NONE, &[flat(-5.5, -5.5), flat(0.0, 0.0)]);
    assert_eq!(names_in(&editor, GROUND_FLOOR, "partition"), 30);
    assert_eq!(editor.document().history().len(), 3);
    assert!(editor.shows("Shift erases"));
}

#[test]
fn a_painted_piece_is_replaced_erased_picked_turned_and_put_on_another_floor() {
    let home = Home::for_building(BARE, 16.0);
    let mut editor = home.editor();
    editor.choose("partition", NONE);
    editor.key(Key::P);
    editor.stroke(NONE, &[flat(-4.0, 0.0), flat(4.0, 0.0)]);
    let on_wall = |x| [Vec3::new(x, 1.6, 0.1)];
    editor.choose("gate", NONE);
    editor.stroke(NONE, &on_wall(1.0));
    editor.stroke(Modifiers::SHIFT, &on_wall(3.0));
    let counts = ["partition", "gate"].map(|it| names_in(&editor, GROUND_FLOOR, it));
    assert_eq!(counts, [2, 1]);

    editor.stroke(Modifiers::COMMAND, &on_wall(-3.0));
    editor.key(Key::PageUp);
    editor.key(Key::R);
    editor.stroke(NONE, &[Vec3::new(-1.0, 2.0, -2.0)]);
    let &[upper] = &editor.group("Floor at 2 m")[..] else { panic!("one is upstairs") };
    assert!(editor.document().label(upper).starts_with("partition"));
    assert_eq!(editor.place(upper), Vec3::new(-1.0, 2.0, -2.0));
    assert!(editor.document().world_pose(upper).z_axis.z < -0.99);
}

#[test]
fn stairs_return_to_the_floors_grid_after_a_barrel_and_a_floor_is_shown_alone() {
    let steps = r#"Scene(entities: {"it": (components: {"Transform": (translation: (0, 1, 0), scale: (2.5, 2, 2)), "Mesh": ()})})"#;
    let home = Home::for_building(BARE, 16.0).and("flight.ron", steps);
    let mut editor = home.editor();
    editor.key(Key::P);
    editor.choose("flagstone", NONE);
    editor.key(Key::PageUp);
    editor.stroke(NONE, &[Vec3::new(1.0, 2.0, 1.0)]);
    editor.key(Key::PageDown);
    editor.choose("barrel", NONE);
    editor.choose("flight", NONE);
    editor.stroke(NONE, &[flat(-2.9, 1.0)]);
    assert_eq!(editor.place(editor.group(GROUND_FLOOR)[0]), flat(-3.0, 1.0));

    for hidden in [[false, true], [false, false]] {
        editor.click(&["Show this floor alone"]);
        editor.run_steps(2);
        let pieces = [GROUND_FLOOR, "Floor at 2 m"].map(|it| editor.group(it)[0]);
        let drawn = pieces.map(|it| editor.document().children(Some(it)).next().unwrap());
        let engine = editor.state_mut().engine();
        let placed = |id| engine.world().get::<GlobalTransform>(engine.projection().entity(id)?);
        assert_eq!(drawn.map(|it| placed(it).unwrap().hidden), hidden);
    }
}

#[test]
fn each_tool_previews_cancels_with_escape_and_is_one_step() {
    for (key, asset) in
        [(Key::P, "flagstone"), (Key::S, "tree"), (Key::B, "tree"), (Key::N, "tree")]
    {
        let home = Home::for_building(FIELD, 26.0);
        let mut editor = home.editor();
        editor.choose(asset, NONE);
        editor.key(key);
        let path = [flat(-5.0, -5.0), flat(0.0, 1.0), flat(5.0, 5.0)];
        let look = |editor: &mut Editor| (drawn_count(editor), height_at(editor, path[1]));
        let before = look(&mut editor);
        editor.begin_stroke(NONE, &path);
        editor.run_steps(2);
        assert_ne!(look(&mut editor), before, "{key:?}");
        editor.key(Key::Escape);
        editor.end_stroke();
        editor.remove_cursor();
        editor.run_steps(3);
        assert_eq!((look(&mut editor), editor.document().history().len()), (before, 0), "{key:?}");

        editor.stroke(NONE, &path);
        assert_eq!(editor.document().history().len(), 1, "{key:?}");
        editor.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(
            (editor.document().text().as_str(), height_at(&mut editor, path[1])),
            (FIELD, 0.0)
        );
    }
}

#[test]
fn two_hundred_plants_stand_on_uneven_ground_apart_and_off_the_cliffs() {
    let home = Home::for_building(FIELD, 50.0);
    let mut editor = home.editor();
    editor.key(Key::N);
    editor.begin_stroke(NONE, &[Vec3::ZERO]);
    editor.run_steps(40);
    editor.end_stroke();
    assert!(height_at(&mut editor, Vec3::ZERO) > 5.0);

    editor.choose("lantern", NONE);
    editor.choose("barrel", Modifiers::COMMAND);
    editor.key(Key::S);
    let path =
        [flat(-20.0, 8.0), flat(-6.0, 0.0), flat(4.0, 4.0), flat(20.0, 8.0), flat(20.0, -8.0)];
    editor.stroke(NONE, &path);
    let all = editor.group("Scatter");
    assert!(
        all.len() >= 200 && names_in(&editor, "Scatter", "barrel").abs_diff(all.len() / 2) < 40,
        "{}",
        all.len()
    );
    let places = Vec::from_iter(all.iter().map(|it| editor.place(*it)));
    for (number, at) in places.iter().enumerate() {
        let [here, east, south] =
            [Vec3::ZERO, Vec3::X, Vec3::Z].map(|way| height_at(&mut editor, *at + way * 0.02));
        assert!((here - at.y).abs() < 0.011 && (east - here).hypot(south - here) < 0.024, "{at}");
        assert!(places[..number].iter().all(|other| other.distance(*at) > 0.3));
    }
    assert!(places.iter().any(|at| at.y > 0.3));
    let looks = all.iter().map(|it| editor.transform(*it));
    assert!(looks.filter(|it| it.scale.x != 1.0 && it.rotation.y != 0.0).count() > 150);

    editor.stroke(Modifiers::SHIFT, &path[..1]);
    let left = editor.group("Scatter");
    assert!(!left.is_empty() && left.iter().all(|it| editor.place(*it).distance(path[0]) > 5.9));
    assert!(editor.document().read::<Model>(left[0]).is_some());
}

#[test]
fn a_room_with_a_doorway_and_stairs_is_walked_after_eight_gestures() {
    let home = Home::for_building(BARE, 20.0);
    let mut editor = home.editor();
    editor.key(Key::B);
    editor.click(&["Room"]);
    editor.stroke(NONE, &[flat(-4.0, -8.0), flat(4.0, 4.0)]);
    editor.click(&["Stairs"]);
    editor.stroke(NONE, &[Vec3::new(-1.0, 0.25, -2.0), Vec3::new(1.0, 0.25, -7.0)]);
    editor.click(&["Box"]);
    editor.stroke(Modifiers::SHIFT, &[Vec3::new(-1.0, 2.5, 4.0), Vec3::new(1.0, 0.5, 4.0)]);
    editor.hover_at(editor.state().point_of(Vec3::new(0.0, 0.25, -1.0)).unwrap());
    editor.press(Modifiers::SHIFT, Key::F5);
    assert!(editor.state_mut().engine().time().is_simulating());
    editor.key(Key::F5);

    let walker = editor.document().find_named("Walker").unwrap();
    assert!(editor.place(walker).abs_diff_eq(Vec3::new(0.0, 1.25, -1.0), 0.03));
    assert_eq!(editor.transform(walker).rotation.y, 11.0);
    editor.state_mut().select(&[walker]);
    editor.run_steps(2);
    editor.enter("Transform.rotation.y", "0");
    let engine = editor.state_mut().engine();
    let walk = |engine: &mut khora_engine::sdk::Engine, button, frames| {
        engine.play();
        engine.input_mut().press(button);
        (0..frames).for_each(|_| engine.frame(None));
        engine.input_mut().release(button);
        let entity = engine.projection().entity(walker).unwrap();
        let end = engine.world().get::<GlobalTransform>(entity).unwrap().position();
        engine.stop();
        end
    };
    let (up, out) = (walk(engine, Button::W, 88), walk(engine, Button::S, 100));
    assert!(up.y > 2.9 && out.z > 4.5, "{up} {out}");
}

#[test]
fn a_pushed_face_moves_alone_and_stops_short_of_the_opposite_one() {
    let home = Home::for_building(BARE, 14.0);
    let mut editor = home.editor();
    editor.key(Key::B);
    editor.stroke(NONE, &[flat(-1.0, -1.0), flat(1.0, 1.0)]);
    let block = editor.state().selected()[0];
    let extent = |editor: &Editor| {
        let half = editor.document().read::<Blockout>(block).unwrap().size.x / 2.0;
        [-half, half].map(|it| editor.place(block).x + it)
    };
    editor.stroke(Modifiers::SHIFT, &[Vec3::new(-0.5, 1.5, 1.0), Vec3::new(0.5, 1.0, 1.0)]);
    let hole = editor.document().children(Some(block)).next().unwrap();
    editor.state_mut().select(&[block]);
    editor.run_steps(2);
    let on_x = |x| Vec3::new(x, 1.0, 0.0);
    editor.stroke(NONE, &[on_x(1.0), on_x(2.0), on_x(3.1)]);
    assert_eq!((extent(&editor), editor.document().history().len()), ([-1.0, 3.0], 3));
    assert_eq!(editor.place(hole), Vec3::Y);
    editor.stroke(NONE, &[on_x(3.0), on_x(-4.0)]);
    assert_eq!(extent(&editor), [-1.0, -0.5]);
}

#[test]
fn degenerate_shapes_and_strokes_past_a_limit_say_so_and_change_nothing() {
    let home = Home::for_building(FIELD, 26.0);
    let mut editor = home.editor();
    editor.choose("flagstone", NONE);
    let cases = [
        (Key::B, None, NONE, 0.0, "Nothing was drawn"),
        (Key::B, None, Modifiers::SHIFT, 5.0, "cuts only blockouts"),
        (Key::P, Some(("Grid", "0.05")), NONE, 5.0, "limit of 5000"),
        (Key::N, Some(("Radius", "100")), NONE, 5.0, "limit of 128 cells"),
        (Key::S, Some(("Per 100 m²", "90000")), NONE, 5.0, "limit of 5000"),
    ];
    for (key, option, held, z, message) in cases {
        editor.key(key);
        if let Some((field, value)) = option {
            editor.enter(field, value);
        }
        editor.stroke(held, &[flat(-5.0, 0.0), flat(5.0, z)]);
        assert!(editor.shows(message), "{message}");
        assert_eq!(
            (editor.document().text().as_str(), editor.document().history().len()),
            (FIELD, 0)
        );
    }
}

#[test]
fn a_height_map_is_imported_and_saved_beside_the_scene() {
    let home = Home::for_building(FIELD, 26.0);
    image::GrayImage::from_pixel(8, 8, [51].into()).save(home.path("plateau.png")).unwrap();
    let mut editor = home.editor();
    editor.key(Key::N);
    editor.click(&["Height Map", "Import…"]);
    editor.type_and_enter("plat");
    editor.press(Modifiers::COMMAND, Key::S);
    let mut reopened = home.editor();
    reopened.state_mut().engine().wait_for_assets();
    assert!((height_at(&mut reopened, Vec3::X) - 4.0).abs() < 1e-3);
    assert!(home.path("scene.terrain").is_file());
}

#[test]
fn a_click_on_a_distant_walker_selects_it_and_not_its_eyes() {
    let scene = r#"Scene(version: 1, entities: {
        "walker": (components: {"Walker": ()}),
        "eyes": (parent: "walker", components: {"Transform": (translation: (0, 0.7, 0)), "Camera": ()}),
    })"#;
    let home = Home::for_building(scene, 80.0);
    let mut editor = home.editor();
    editor.click_at(editor.state().point_of(Vec3::Y * 0.7).unwrap(), NONE);
    editor.run_steps(3);
    assert_eq!(editor.state().selected(), [id("walker")]);
}
