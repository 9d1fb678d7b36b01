//! Renaming a file, and what follows it.

use std::fs;
use std::path::{Path, PathBuf};

use khora_engine::scene::FileMove;

use super::*;

const LEVEL: &str = r#"Scene(entities: {
    // Kept.
    "a": (components: {"Prefab": (path: "parts/door.ron")}),
    "b": (components: {"Mesh": (), "MaterialFile": (path: "parts/wood.material.ron")}),
})"#;
const DOOR: &str = r#"Scene(entities: {"leaf": (components: {"Mesh": (), "MaterialFile": (path: "wood.material.ron")})})"#;
const WOOD: &str = "Material(version: 1, color_map: \"../oak.png\") // Kept.\n";

fn project() -> (tempfile::TempDir, Vec<PathBuf>) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    let texts = [
        ("level.ron", LEVEL),
        ("parts/door.ron", DOOR),
        ("parts/wood.material.ron", WOOD),
        ("oak.png", "-"),
    ];
    let write = |(name, text)| {
        let file = folder.path().join(name);
        fs::write(&file, text).unwrap();
        file
    };
    let files = texts.map(write).into();
    (folder, files)
}

fn read(file: impl AsRef<Path>) -> String {
    fs::read_to_string(file).unwrap()
}

#[test]
fn scenes_prefabs_and_materials_follow_a_file_there_and_back() {
    let (folder, files) = project();
    let moves = [(3, "maps/ash.png", 1), (2, "wood.material.ron", 3), (1, "far/away/gate.ron", 2)];
    for (moved, to, users) in moves {
        let there = FileMove::new(&files[moved], &folder.path().join(to));
        assert_eq!(there.users(&files, &registry()).len(), users, "{to}");
        there.run(&files, &registry(), &mut []).unwrap();
        let level = open(&files[0]);
        assert!(level.warnings().is_empty() && level.contains(id("a/leaf")), "{to}");
        assert!(moved != 3 || read(&files[2]).contains("\"../maps/ash.png\") // Kept."));
        assert!(moved != 2 || read(there.to()).contains("\"oak.png\""));
        there.reversed().run(&files, &registry(), &mut []).unwrap();
        assert_eq!([0, 1, 2].map(|at| read(&files[at])), [LEVEL, DOOR, WOOD]);
    }
}

#[test]
fn an_open_scene_follows_with_its_unsaved_edits_and_its_history() {
    let (folder, files) = project();
    let mut level = open(&files[0]);
    level.edit("", |edit| edit.delete(&[id("a")])).unwrap();
    let there = FileMove::new(&files[1], &folder.path().join("gate.ron"));
    there.run(&files, &registry(), &mut [&mut level]).unwrap();
    assert!(level.is_dirty() && !level.has_changed_outside() && level.take_notices().is_empty());
    level.undo();
    assert!(!level.is_dirty() && level.contains(id("a/leaf")) && level.text() == read(&files[0]));
    let itself = FileMove::new(&files[0], &folder.path().join("parts/moved.ron"));
    itself.run(&files, &registry(), &mut [&mut level]).unwrap();
    assert!(level.path() == Some(itself.to()) && !level.has_changed_outside());
    assert_eq!(level.text(), read(itself.to()));
}

#[test]
fn a_move_that_cannot_be_finished_changes_nothing() {
    let (folder, files) = project();
    let refusal = |to: &str| {
        let run =
            FileMove::new(&files[2], &folder.path().join(to)).run(&files, &registry(), &mut []);
        assert_eq!([0, 1, 2].map(|at| read(&files[at])), [LEVEL, DOOR, WOOD]);
        run.unwrap_err().to_string()
    };
    assert!(refusal("level.ron").contains("exists") && refusal("wood.ron").contains("ending"));
    let mut permissions = files[1].metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&files[1], permissions).unwrap();
    assert!(refusal("teak.material.ron").contains("door.ron"));
    assert!(!folder.path().join("teak.material.ron").exists());
}

#[test]
fn what_cannot_follow_is_named_first() {
    let (folder, mut files) = project();
    let texts = [
        ("broken.ron", "Scene(entities: {\"oak.png"),
        ("log.obj", "mtllib log.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"),
        ("log.mtl", "newmtl m\nmap_Kd oak.png\n"),
    ];
    for (name, text) in texts {
        fs::write(folder.path().join(name), text).unwrap();
        files.push(folder.path().join(name));
    }
    let casualties = |from: usize, to: &str| {
        FileMove::new(&files[from], &folder.path().join(to)).casualties(&files, &registry())
    };
    assert_eq!(
        casualties(3, "ash.png"),
        ["broken.ron names it, and cannot follow", "log.obj names it, and cannot follow"]
    );
    assert!(casualties(5, "parts/log.obj").contains(&"log.obj needs log.mtl, which stays".into()));
}
