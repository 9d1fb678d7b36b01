//! Several scenes at once, what is remembered of each, and the files around them.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use crate::building::BARE;
use crate::driver::*;
use crate::hands::Hands;

const GROVE: &str = r#"Scene(version: 1, entities: {
    "g": (name: "Grove", components: {"Prefab": (path: "parts/row.ron")}),
})
"#;

fn grove() -> Home {
    Home::with(GROVE).and("parts/row.ron", ROW)
}

/// With the prefab in a second tab, and an unsaved edit in each.
fn both_edited(home: &Home) -> Editor {
    let mut editor = home.editor();
    editor.select(&["g"]);
    editor.enter("Transform.translation.y", "3");
    editor.command("prefab.open");
    editor.select(&["b"]);
    editor.enter("Transform.translation.x", "5");
    editor
}

fn menu_of(editor: &mut Editor, name: &str) {
    editor.until(|editor| editor.shows(name));
    editor.right_click(name);
}

#[test]
fn a_prefab_opens_beside_its_level_which_keeps_its_edits_and_follows_the_save() {
    let home = grove();
    let mut editor = both_edited(&home);
    editor.press(Modifiers::COMMAND, Key::S);
    editor.click(&["Scene scene.ron"]);
    editor.until(|editor| editor.transform(id("g/b")).translation.x == 5.0);
    assert_eq!((editor.state().selected(), editor.place(id("g")).y), (&[id("g")][..], 3.0));
    editor.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(editor.document().text(), GROVE);
    editor.click(&["Close row.ron"]);
    assert!(!editor.shows("Scene row.ron"));
}

#[test]
fn quitting_asks_about_each_unsaved_scene_and_cancel_keeps_them_all() {
    let home = grove();
    let mut editor = both_edited(&home);
    editor.press(Modifiers::COMMAND, Key::Q);
    editor.click(&["Don't Save"]);
    assert!(editor.shows("scene.ron has changes"));
    editor.click(&["Cancel", "Close row.ron"]);
    assert!(editor.shows("row.ron has changes"));
    editor.click(&["Save"]);
    assert_eq!(home.read("parts/row.ron"), ROW.replace("0.13", "5.0"));
    assert_eq!(editor.state().title(), "scene.ron * - Khora");
}

#[test]
fn the_edits_of_every_tab_are_offered_after_a_crash() {
    let home = grove();
    let mut editor = both_edited(&home);
    editor.state_mut().engine().gpu().unwrap().device().destroy();
    let crash = std::panic::AssertUnwindSafe(move || editor.run_steps(5));
    assert!(std::panic::catch_unwind(crash).is_err());
    let mut next = home.editor();
    next.click(&["Recover", "Recover", "Scene row.ron"]);
    assert_eq!(next.transform(id("b")).translation.x, 5.0);
    next.click(&["Scene scene.ron"]);
    assert_eq!(next.transform(id("g")).translation.y, 3.0);
}

#[test]
fn the_last_scene_returns_with_its_view_selection_folds_and_snapping() {
    let home = Home::with(ROW);
    let mut editor = home.editor();
    editor.select(&["b"]);
    editor.click(&["Collapse Cedar"]);
    ["view.top", "view.frame", "tool.snap"].iter().for_each(|it| editor.command(it));
    editor.run_steps(50);
    let seen = editor.state().point_of(Vec3::X).unwrap();
    drop(editor);

    let mut next = home.editor_with_no_file();
    assert_eq!(
        (next.state().title(), next.state().selected()),
        ("scene.ron - Khora", &[id("b")][..])
    );
    assert!(
        next.state().point_of(Vec3::X).unwrap().distance(seen) < 1.0 && next.shows("Expand Cedar")
    );
    next.drag_along_x(1.0);
    assert_eq!((next.place(id("b")), home.read("scene.ron").as_str()), (Vec3::X, ROW));
}

#[test]
fn every_tab_returns_and_a_new_scene_keeps_the_assets_of_the_others() {
    let home = grove();
    let mut editor = home.editor();
    editor.select(&["g"]);
    editor.command("prefab.open");
    editor.command("file.new");
    editor.until(|editor| editor.shows("Folder parts"));
    editor.click(&["Scene scene.ron"]);
    drop(editor);
    let next = home.editor_with_no_file();
    assert!(next.state().title() == "scene.ron - Khora" && next.shows("Scene row.ron"));
}

#[test]
fn version_1_views_open_whole_and_damaged_ones_are_left_alone() {
    let home = Home::with(ROW);
    let views = std::fs::read_to_string(frozen("views.ron")).unwrap();
    let views = views.replace("\"/levels/scene.ron\"", &format!("{:?}", home.path("scene.ron")));
    let home = home.and("config/views.ron", &views);
    let editor = home.editor();
    assert!(editor.state().selected() == [id("a"), id("b")] && editor.shows("Expand Cedar"));
    assert!(editor.state().point_of(Vec3::Y * 9.0).unwrap().distance(editor.ground()) < 1.0);
    drop(editor);

    let home = home.and("config/views.ron", "(version: 1, ]");
    let mut editor = home.editor();
    editor.select(&["c"]);
    editor.run_steps(50);
    assert_eq!(home.read("config/views.ron"), "(version: 1, ]");
}

#[test]
fn each_pane_of_a_split_picks_and_a_selected_camera_has_a_view() {
    let home = Home::with(&ROW.replace("(0, 4, 0)", "(2, 4, 2)").replacen(
        "entities: {",
        r#"entities: {"eye": (components: {"Camera": (), "Transform": (translation: (0, 9, 9), rotation: (-45, 0, 0))}),"#,
        1,
    ));
    let mut editor = home.editor();
    let (middle, memory) = (editor.ground(), |editor: &mut Editor| {
        editor.state_mut().engine().gpu().unwrap().vram_bytes()
    });
    let alone = memory(&mut editor);
    editor.select(&["eye"]);
    editor.until(|editor| memory(editor) > alone);
    editor.command("view.split_in_two");
    let mut found = Vec::new();
    for side in [-150.0, 150.0] {
        editor.select(&[]);
        editor.hover_at(middle + vec2(side, 0.0));
        editor.run_steps(2);
        found.push(editor.ground().x);
        editor.click_at(editor.ground(), Modifiers::NONE);
        assert_eq!(editor.state().selected(), [id("b")]);
    }
    assert!(found[0] < middle.x - 100.0 && found[1] > middle.x + 100.0, "{found:?}");
}

#[test]
fn a_renamed_or_moved_file_is_followed_after_a_list_and_undo_takes_it_back() {
    let home = grove().and("other.ron", GROVE).and("spare/none.ron", BARE);
    let mut editor = home.editor();
    editor.click(&["Search assets"]);
    editor.type_and_enter("row");
    menu_of(&mut editor, "Asset row");
    editor.click(&["Rename…"]);
    editor.type_and_enter("rows");
    assert!(editor.shows("other.ron") && home.read("other.ron") == GROVE);
    editor.click(&["Rename"]);
    editor.until(|editor| editor.shows("Asset rows"));
    editor.drag(editor.place_of("Asset rows"), editor.place_of("Folder spare"), 4);
    editor.click(&["Move"]);
    let followed = GROVE.replace("parts/row", "spare/rows");
    assert_eq!(
        [home.read("scene.ron"), home.read("other.ron"), editor.document().text()],
        [&*followed; 3]
    );
    assert!(editor.document().contains(id("g/b")) && !editor.document().is_dirty());

    (0..2).for_each(|_| editor.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(
        ["scene.ron", "other.ron", "parts/row.ron"].map(|it| home.read(it)),
        [GROVE, GROVE, ROW]
    );
}

#[test]
fn assets_are_narrowed_by_folder_kind_and_favourite() {
    let home = grove();
    let mut editor = home.editor_at(vec2(1600.0, 1000.0), 1.0);
    let tiles = |editor: &Editor| editor.query_all_by_label_contains("Asset ").count();
    editor.until(|editor| editor.shows("Folder parts"));
    editor.click(&["Folder parts"]);
    assert!(tiles(&editor) == 1 && editor.shows("Asset row"));
    editor.click(&["Folder All", "Kind of asset", "Sounds"]);
    assert_eq!(tiles(&editor), 5);
    menu_of(&mut editor, "Asset chime");
    editor.click(&["Add to Favourites"]);
    drop(editor);
    let mut next = home.editor();
    next.click(&["Folder Favourites"]);
    next.until(|editor| tiles(editor) == 1 && editor.shows("Asset chime"));
}

#[test]
fn the_file_picker_filters_and_makes_folders() {
    let home = grove().and("cellar.ron", ROW).and("attic.ron", ROW);
    let mut editor = home.editor();
    editor.command("file.open");
    Hands::default().text("cel").at_once(&mut editor);
    assert!(editor.shows("cellar.ron") && !editor.shows("attic.ron"));
    editor.key(Key::Enter);
    editor.command("file.save_as");
    editor.click(&["New folder"]);
    editor.type_and_enter("deep");
    editor.click(&["Save"]);
    assert_eq!(home.read("deep/cellar.ron"), ROW);
}
