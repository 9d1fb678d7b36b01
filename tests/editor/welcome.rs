//! The first screen.

use egui_kittest::kittest::Queryable;
use khora_engine::components::{GlobalTransform, Transform};
use khora_engine::core::ThermalState;
use khora_engine::sdk::PlayState;

use crate::driver::*;

/// Which way the mill's sails point as they are drawn, and their angle as others read it.
fn sails(editor: &mut Editor) -> (glam::Vec3A, f32) {
    editor.run_steps(3);
    let engine = editor.state_mut().engine();
    let (world, sails) = (engine.world(), engine.projection().entity(id("sails")).unwrap());
    let drawn = world.get::<GlobalTransform>(sails).unwrap().pose.x_axis;
    (drawn, world.get::<Transform>(sails).unwrap().rotation.z)
}

#[test]
fn the_first_sample_moves_until_it_is_edited_and_is_not_changed_by_that() {
    let home = Home::with("");
    let mut editor = home.editor_with_no_file();
    let (first, second) = (sails(&mut editor), sails(&mut editor));
    assert!(first.0 != second.0 && second.1 == 0.0 && !editor.document().is_dirty());
    editor.click(&["Add", "Cube"]);
    assert_eq!([sails(&mut editor).0.y, sails(&mut editor).0.y], [0.0; 2]);
    assert!(editor.query_by_label("Build a level").is_none());

    editor.command("file.new");
    editor.click(&["Add", "Cube"]);
    editor.command("file.new");
    assert_eq!(editor.state().title(), "Untitled 2 - Khora");
    editor.click(&["Help", "Welcome"]);
    editor.until(|editor| editor.shows("Build a level"));
}

#[test]
fn each_way_in_leads_where_it_says() {
    for (way, title, state) in [
        ("Build a level", "Untitled", PlayState::Stopped),
        ("Make a game", "Sky Garden", PlayState::Playing),
        ("Watch it adapt", "Village Fair", PlayState::Playing),
    ] {
        let home = Home::with("");
        let mut editor = home.editor_with_no_file();
        editor.get_by_role_and_label(egui::Role::Button, way).click();
        editor.run_steps(4);
        assert_eq!(editor.state().title(), format!("{title} - Khora"));
        let engine = editor.state_mut().engine();
        let heat: Option<ThermalState> = engine.governor().controls().forced.thermal;
        assert_eq!((engine.play_state(), heat.is_some()), (state, way == "Watch it adapt"));
    }
}
