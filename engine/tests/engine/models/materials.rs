//! Material files as text. What they look like is tested with the renderer.

use std::fs;
use std::path::Path;

use khora_engine::reflect::{FieldPath, Value};
use khora_engine::scene::MaterialDocument;

use crate::support::*;

const FROZEN: &str = include_str!("../../frozen/bricks.material.ron");

fn read(folder: &Path, bytes: impl AsRef<[u8]>) -> Result<MaterialDocument, String> {
    let path = folder.join("a.material.ron");
    fs::write(&path, bytes).unwrap();
    MaterialDocument::open(&path).map_err(|it| it.to_string())
}

#[test]
fn version_one_opens_whole_and_saves_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let material = read(folder.path(), FROZEN).unwrap();
    assert_eq!(material.bytes(), FROZEN.as_bytes());
    for line in FROZEN.lines().skip(3).filter(|it| it.contains(':') && !it.contains("false")) {
        let without = read(folder.path(), FROZEN.replace(line, "")).unwrap();
        assert_ne!(without.value(), material.value(), "{line}");
    }
}

#[test]
fn an_edit_changes_only_its_own_text_and_undo_restores_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        "\u{feff}// Mine.\r\nMaterial(\r\n\troughness: 0.25, // Wet.\r\n\tsparkle: 3,\r\n)\r\n";
    let mut material = read(folder.path(), text).unwrap();
    material.set(&FieldPath::field("roughness"), Value::Float(0.75)).unwrap();
    let mut document = scene(&scene_of(&[]));
    document.edit("Set", |edit| edit.save_material(&material)).unwrap();
    let saved = || fs::read_to_string(material.path()).unwrap();
    assert_eq!(saved(), text.replace("0.25", "0.75"));
    assert!(document.undo());
    assert_eq!(saved(), text);
}

#[test]
fn a_bad_file_is_refused_with_its_place_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (text, place, cause) in [
        ("Material(\nversion: 2)", ":2:10", "this is version 2"),
        ("Scene(entities: {})", ":1:1", "this is not a material"),
        ("Material(\n  roughness: \"high\")", ":2:14", "number"),
        (&" ".repeat(2 << 20), "", "limit"),
    ] {
        let refusal = read(folder.path(), text).err().unwrap();
        assert!(
            refusal.contains(&format!("a.material.ron{place}")) && refusal.contains(cause),
            "{refusal}"
        );
    }
}

#[test]
fn any_damage_is_refused_or_survives_an_edit() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(5));
    let mut opened = 0;
    for _ in 0..1500 {
        let (mut bytes, at) = (FROZEN.as_bytes().to_vec(), random.usize(..FROZEN.len() - 8));
        let new = ["", "(", ")", ",", "\"", "//", "/*", "1e39", "\n"][random.usize(..9)];
        bytes.splice(at..at + random.usize(..8), new.bytes());
        let Ok(mut material) = read(folder.path(), &bytes) else { continue };
        assert_eq!(material.bytes(), bytes);
        material.set(&FieldPath::field("metallic"), Value::Float(0.625)).unwrap();
        assert_eq!(read(folder.path(), material.bytes()).unwrap().value(), material.value());
        opened += 1;
    }
    assert!(opened > 100, "{opened}");
}
