//! Undo and redo of the steps that write a prefab's file.

use std::fs;
use std::path::PathBuf;

use khora_engine::components::Light;
use khora_engine::scene::Document;

use crate::support::*;

const LAMP: &str = "Scene(entities: {\"bulb\": (components: {\"Light\": ()}) /* mine */})";

struct Street {
    folder: tempfile::TempDir,
    document: Document,
}

impl Street {
    fn new() -> Self {
        let (folder, instance) = (tempfile::tempdir().unwrap(), r#""Prefab": (path: "lamp.ron")"#);
        let text = scene_of(&[("a", instance), ("b", instance), ("bench", r#""Mesh": ()"#)]);
        fs::write(folder.path().join("lamp.ron"), LAMP).unwrap();
        fs::write(folder.path().join("street.ron"), text).unwrap();
        Self { document: open(&folder.path().join("street.ron")), folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    fn apply(&mut self, intensity: &str) {
        set(&mut self.document, "a/bulb", "Light.intensity", intensity);
        self.document.apply_overrides(id("a"), None).unwrap();
    }

    fn make_bench(&mut self) {
        self.document.make_prefab(&[id("bench")], &self.path("bench.ron")).unwrap();
    }

    fn intensities(&self) -> [f32; 2] {
        ["a/bulb", "b/bulb"].map(|bulb| self.document.read::<Light>(id(bulb)).unwrap().intensity)
    }
}

#[test]
fn undoing_an_apply_restores_the_prefab_and_redoing_writes_it_again() {
    let mut street = Street::new();
    street.apply("5");
    street.apply("7");
    let applied = street.read("lamp.ron");
    street.document.go_to(1);
    assert_eq!((street.intensities(), street.read("lamp.ron")), ([5.0, 1.0], Some(LAMP.into())));
    street.document.go_to(4);
    assert_eq!((street.intensities(), street.read("lamp.ron")), ([7.0, 7.0], applied));
    assert_eq!(street.document.take_notices(), []);
}

#[test]
fn undoing_make_prefab_removes_its_file_or_restores_the_one_it_replaced() {
    for before in [None, Some("Scene() // somebody's")] {
        let mut street = Street::new();
        before.iter().for_each(|text| fs::write(street.path("bench.ron"), text).unwrap());
        street.make_bench();
        let (made, entities) = (street.read("bench.ron"), street.document.len());
        street.document.undo();
        assert!(street.read("bench.ron").as_deref() == before && !street.document.is_dirty());
        street.document.redo();
        assert_eq!((street.read("bench.ron"), street.document.len()), (made, entities));
        assert_eq!(street.document.take_notices(), []);
    }
}

#[test]
fn a_file_that_has_changed_since_is_left_alone_with_a_notice() {
    let mut street = Street::new();
    street.apply("5");
    street.make_bench();
    let theirs = LAMP.replace("mine", "theirs");
    for name in ["lamp.ron", "bench.ron"] {
        fs::write(street.path(name), &theirs).unwrap();
    }
    street.document.go_to(1);
    assert_eq!(
        [street.read("lamp.ron").unwrap(), street.read("bench.ron").unwrap()],
        [&*theirs; 2]
    );
    let notices = street.document.take_notices();
    assert!(notices.len() == 2 && notices.iter().all(|it| it.message.contains("has changed")));
    assert_eq!(street.intensities(), [5.0, 1.0]);
}

#[test]
fn a_prefab_that_the_saved_scene_needs_stays_until_the_next_save() {
    let mut street = Street::new();
    street.make_bench();
    street.document.save().unwrap();
    street.document.undo();
    assert_eq!(open(&street.path("street.ron")).warnings(), []);
    assert!(street.document.take_notices()[0].message.contains("next save"));
    street.document.save().unwrap();
    assert_eq!(street.read("bench.ron"), None);
}

#[test]
fn a_make_prefab_that_fails_leaves_no_file() {
    let mut street = Street::new();
    set(&mut street.document, "a", "Transform.scale", "(1, 0, 1)");
    let child = street.document.edit("", |edit| edit.spawn("Flat", Some(id("a")))).unwrap();
    assert!(street.document.make_prefab(&[child], &street.path("flat.ron")).is_err());
    assert_eq!(street.read("flat.ron"), None);
}
