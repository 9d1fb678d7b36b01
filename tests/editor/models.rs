//! Models' parts, clips and materials, by gestures.

use std::path::Path;

use egui::{Key, Modifiers};
use glam::Vec3;
use khora_engine::components::{Animator, MaterialFile, ModelImport, Visibility};

use crate::driver::{Editor, Home, ROW, id};

const VILLAGER: &str = r#"Scene(entities: {
    "ann": (name: "Ann", components: {"Model": (path: "villager.glb")}),
})"#;

fn with_villager(scene: &str) -> (Home, Editor) {
    let home = Home::with(scene);
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/models/villager.glb");
    std::fs::copy(model, home.path("villager.glb")).unwrap();
    let mut editor = home.editor();
    editor.until(|editor| editor.shows("Expand Ann"));
    (home, editor)
}

#[test]
fn opening_a_model_changes_nothing_and_a_hidden_part_is_one_entry() {
    let (home, mut editor) = with_villager(VILLAGER);
    editor.click(&["Expand Ann"]);
    assert!(editor.shows("hand.l"));
    assert_eq!(editor.state().title(), "scene.ron - Khora");

    editor.select(&["ann/body"]);
    editor.command("edit.hide");
    editor.press(Modifiers::COMMAND, Key::S);
    assert_eq!(home.read("scene.ron").matches("\"ann/").count(), 1);
    let reopened = home.editor().document().read::<Visibility>(id("ann/body"));
    assert_eq!(reopened.map(|it| it.hidden), Some(true));

    editor.press(Modifiers::COMMAND, Key::Z);
    editor.press(Modifiers::COMMAND, Key::S);
    assert_eq!(home.read("scene.ron"), VILLAGER);
}

#[test]
fn a_clip_is_chosen_from_a_list_and_a_scrub_is_one_step() {
    let (_home, mut editor) = with_villager(VILLAGER);
    let animator = |editor: &Editor| editor.document().read::<Animator>(id("ann")).unwrap();
    editor.select(&["ann"]);
    editor.click(&["Animate", "Animator.clip", "Wave"]);
    assert_eq!(animator(&editor).clip, "Wave");

    let middle = editor.place_of("Scrub");
    editor.drag(middle, middle + egui::vec2(30.0, 0.0), 5);
    assert!(animator(&editor).time > 0.1);
    editor.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(animator(&editor), Animator { clip: "Wave".into(), ..Animator::default() });
}

#[test]
fn a_model_in_other_units_is_rescaled_with_one_click() {
    let (_home, mut editor) =
        with_villager(&VILLAGER.replace("\"Model\"", "\"ModelImport\": (scale: 100), \"Model\""));
    editor.select(&["ann"]);
    editor.click(&["Import at scale 1"]);
    assert_eq!(editor.document().read(id("ann")), Some(ModelImport::default()));
    assert!(!editor.shows("far larger"));
}

#[test]
fn an_image_that_is_dropped_on_a_cube_becomes_its_material_until_that_is_undone() {
    let home = Home::with(ROW);
    image::RgbImage::from_pixel(4, 4, [200, 30, 30].into()).save(home.path("red.png")).unwrap();
    let mut editor = home.editor();
    editor.click(&["Assets"]);
    editor.until(|editor| editor.shows("Asset red"));
    let cube = editor.transform(id("b")).translation + Vec3::Y * 0.2;
    let (tile, target) = (editor.place_of("Asset red"), editor.state().point_of(cube).unwrap());
    editor.drag(tile, target, 5);

    let material = editor.document().read::<MaterialFile>(id("b")).unwrap();
    assert_eq!(material.path.as_str(), "red.material.ron");
    let written = home.read("red.material.ron");
    assert!(written.contains("color_map: \"red.png\""), "{written}");

    editor.select(&["b"]);
    editor.enter("File.roughness", "0.9");
    assert!(home.read("red.material.ron").contains("roughness: 0.9"));
    editor.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(home.read("red.material.ron"), written);
    editor.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(editor.document().read::<MaterialFile>(id("b")), None);
    assert!(!home.path("red.material.ron").exists());
}
