//! Formats that a plugin adds, and files that are not on disk.

use std::path::Path;

use khora_engine::assets::{
    Asset, Import, Importer, LoadState, MeshData, SoundData, check_file, load_now, register_builtin,
};
use khora_engine::core::{Diagnostic, Position};
use khora_engine::reflect::AssetKind;
use khora_engine::sdk::prelude::*;

use crate::audio::{listen, peaks};
use crate::support::*;

/// The text of the file that its own file names.
struct Quote(String);

impl Asset for Quote {}

struct Quotes;

impl Importer for Quotes {
    type Asset = Quote;

    fn extensions(&self) -> &'static [&'static str] {
        &["quote"]
    }

    fn import(&self, file: &Import) -> Result<Quote, Diagnostic> {
        let name = String::from_utf8_lossy(&file.bytes()?).into_owned();
        assert_ne!(name, "panic");
        let missing = |error| {
            Diagnostic::error(format!("{name}: {error}")).at(Position { line: 1, column: 1 })
        };
        Ok(Quote(String::from_utf8_lossy(&file.read_beside(&name).map_err(missing)?).into()))
    }
}

struct Hum;

impl Importer for Hum {
    type Asset = SoundData;

    fn extensions(&self) -> &'static [&'static str] {
        &["hum"]
    }

    fn import(&self, _: &Import) -> Result<SoundData, Diagnostic> {
        Ok(SoundData::mono(48_000, vec![0.25; 48_000]))
    }
}

fn formats(setup: &mut Setup) {
    setup.importer(Quotes).importer(Hum);
}

#[test]
fn a_plugins_own_asset_loads_and_follows_every_file_that_it_read() {
    let folder = tempfile::tempdir().unwrap();
    let (file, quoted) = (folder.path().join("a.QUOTE"), folder.path().join("b.txt"));
    std::fs::write(&file, "b.txt").unwrap();
    let mut engine = builder().plugin(formats).build();
    let handle = engine.assets_mut().load::<Quote>(&file);
    engine.assets_mut().wait();
    assert_eq!(handle.state(), LoadState::Failed);
    let refusal = check_file(&file).unwrap_err().to_string();
    assert!(refusal.ends_with("a.QUOTE:1:1: error: b.txt: there is no such file"), "{refusal}");

    std::fs::write(&quoted, "hello").unwrap();
    eventually(|| {
        engine.frame(None);
        handle.get().is_some_and(|quote| quote.0 == "hello")
    });
    std::fs::write(&file, "panic").unwrap();
    let told = load_now::<Quote>(&file).err().unwrap().message;
    assert!(
        told.starts_with("the file is damaged, or its importer is at fault: it panicked: "),
        "{told}"
    );
}

#[test]
fn a_plugins_format_of_sound_plays_in_a_scene() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fridge.hum");
    std::fs::write(&file, "hum").unwrap();
    let source = format!(r#""AudioSource": (path: {file:?}, spatial: false)"#);
    let mut engine = playing(builder().plugin(formats), &[("fridge", &source)]);
    assert!(peaks(&listen(&mut engine, 5)).iter().all(|peak| (peak - 0.25).abs() < 0.03));
    assert_eq!(AssetKind::of(&file), Some(AssetKind::Sound));
    assert!(AssetKind::Sound.known_extensions().contains(&"hum"));
}

#[test]
fn triangles_that_make_no_mesh_are_refused() {
    let corners = || vec![Vec3::ZERO, Vec3::X, Vec3::Y];
    let cases = [
        (corners(), vec![], vec![0, 1, 3], "index 3"),
        (corners(), vec![], vec![], "no triangles"),
        (corners(), vec![], vec![0, 1], "lacks a corner"),
        (vec![Vec3::NAN; 3], vec![], vec![0, 1, 2], "finite"),
        (corners(), vec![Vec3::Z], vec![0, 1, 2], "1 normals"),
    ];
    for (positions, normals, indices, cause) in cases {
        let refusal = MeshData::from_triangles(positions, normals, indices).unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    let flat = MeshData::from_triangles(corners(), vec![], vec![0, 1, 2]).unwrap();
    assert_eq!(flat.normals, [Vec3::Z; 3]);
}

#[test]
fn a_scene_and_a_prefab_come_from_the_same_source_of_bytes_as_assets() {
    register_builtin(&[
        ("tests/lamp.ron", br#"Scene(entities: {"bulb": (components: {"Light": ()})})"#),
        ("tests/room.ron", br#"Scene(entities: {"a": (components: {"Prefab": (path: "builtin:tests/lamp.ron")})})"#),
    ]);
    let room = open(Path::new("builtin:tests/room.ron"));
    assert_eq!(room.warnings(), []);
    assert!(room.read::<Light>(id("a/bulb")).is_some());
}
