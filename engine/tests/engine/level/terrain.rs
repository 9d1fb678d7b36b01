//! Sculpting, and keeping what was sculpted.

use std::fs;
use std::path::Path;

use khora_engine::assets::Sculpt;
use khora_engine::scene::{Document, Journal, MergeError, Recovery, SaveError, Side};

use super::*;

const HILL: (&str, &str) = ("hill", r#""Terrain": (size: 64, cells: 128), "Collider": ()"#);

fn raise(document: &mut Document, x: f32, metres: f32) {
    let at = Vec3::new(x, 0.0, 0.0);
    document.edit("Raise", |edit| edit.sculpt(id("hill"), at, 6.0, Sculpt::Raise(metres))).unwrap();
}

fn height_in(engine: &Engine, x: f32) -> f32 {
    let hit = drawn(engine, "hill").unwrap().cast_ray(Vec3::new(x, 100.0, 0.0), Vec3::NEG_Y);
    ((100.0 - hit.unwrap().distance) * 100.0).round() / 100.0
}

/// At -20 and at 20.
fn heights(document: &Document) -> [f32; 2] {
    let mut engine = builder().build();
    engine.set_document(document.duplicate().unwrap());
    assert_eq!(engine.wait_for_assets(), []);
    [-20.0, 20.0].map(|x| height_in(&engine, x))
}

/// With a hill of 2 m at -20.
fn saved(folder: &Path) -> Document {
    let mut document = scene(&scene_of(&[HILL]));
    raise(&mut document, -20.0, 2.0);
    document.save_as(&folder.join("level.ron")).unwrap();
    document
}

fn files(folder: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(
        folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names
}

#[test]
fn a_terrain_is_saved_beside_its_scene_and_undo_restores_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, file) = (saved(folder.path()), folder.path().join("level.terrain"));
    assert_eq!(files(folder.path()), ["level.ron", "level.terrain"]);
    assert!(document.text().contains(r#"path: "level.terrain""#) && !document.is_dirty());
    let bytes = fs::read(&file).unwrap();
    raise(&mut document, 20.0, -3.0);
    assert!(document.is_dirty() && fs::read(&file).unwrap() == bytes);
    document.save().unwrap();
    assert_eq!(heights(&open(&folder.path().join("level.ron"))), [2.0, -3.0]);
    document.undo();
    document.save().unwrap();
    assert_eq!(fs::read(&file).unwrap(), bytes);
    document.undo();
    assert_eq!((document.text(), heights(&document)), (scene_of(&[HILL]), [0.0; 2]));
    document.go_to(2);
    assert_eq!(heights(&document), [2.0, -3.0]);
}

#[test]
fn a_scene_saved_under_another_name_leaves_the_first_ones_terrain_alone() {
    let folder = tempfile::tempdir().unwrap();
    saved(folder.path());
    let mut document = open(&folder.path().join("level.ron"));
    document.save_as(&folder.path().join("plain.ron")).unwrap();
    raise(&mut document, 20.0, 1.0);
    document.save_as(&folder.path().join("night.ron")).unwrap();
    let kept = ["level", "plain", "night"]
        .map(|it| heights(&open(&folder.path().join(format!("{it}.ron")))));
    assert_eq!(kept, [[2.0, 0.0], [2.0, 0.0], [2.0, 1.0]]);
    assert!(document.save_as(&folder.path().join("refused.glb")).is_err());
    assert_eq!(files(folder.path()).len(), 6);
}

#[test]
fn unsaved_sculpting_is_recovered_whether_or_not_it_has_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut untitled = scene(&scene_of(&[HILL]));
    raise(&mut untitled, -20.0, 2.0);
    for (number, mut document) in [untitled, saved(folder.path())].into_iter().enumerate() {
        let root = folder.path().join(format!("recovery{number}"));
        let mut journal = Journal::open(&root).unwrap();
        for _ in 0..2 {
            raise(&mut document, 20.0, 2.5);
            journal.follow(&document);
        }
        drop(journal);
        let mut restored = recover(&root);
        assert!(
            restored.is_dirty()
                && restored.warnings().is_empty()
                && !restored.has_changed_outside()
        );
        let file = restored.path().map_or(folder.path().join("new.ron"), Into::into);
        restored.save_as(&file).unwrap();
        assert_eq!(heights(&open(&file)), [2.0, 5.0]);
    }
}

#[test]
fn a_change_from_outside_is_merged_and_never_saved_over() {
    let folder = tempfile::tempdir().unwrap();
    let (mut mine, file) = (saved(folder.path()), folder.path().join("level.ron"));
    let raise_outside = |x| {
        let mut theirs = open(&file);
        raise(&mut theirs, x, 1.0);
        theirs.save().unwrap();
    };
    raise(&mut mine, 20.0, 4.0);
    raise_outside(-20.0);
    assert!(matches!(mine.save(), Err(SaveError::ChangedOutside(_))));
    mine.merge_from_disk(None).unwrap();
    assert_eq!(heights(&mine), [3.0, 4.0]);
    raise_outside(20.0);
    assert!(matches!(mine.merge_from_disk(None), Err(MergeError::Clashes(_))));
    mine.merge_from_disk(Some(Side::Mine)).unwrap();
    mine.save().unwrap();
    fs::remove_file(folder.path().join("level.terrain")).unwrap();
    mine.look_for_file();
    assert!(mine.is_dirty());
    mine.save().unwrap();
    assert_eq!(heights(&open(&file)), [3.0, 4.0]);
}

#[test]
fn a_refused_stroke_changes_nothing_and_a_damaged_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, file) = (saved(folder.path()), folder.path().join("level.terrain"));
    let wide =
        document.edit("", |edit| edit.sculpt(id("hill"), Vec3::ZERO, 65.0, Sculpt::Raise(1.0)));
    assert!(wide.unwrap_err().to_string().contains("limit of 128 cells") && !document.is_dirty());
    let bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    let mut engine = builder().build();
    engine.load(folder.path().join("level.ron")).unwrap();
    let problem = engine.wait_for_assets()[0].to_string();
    assert!(problem.contains("level.terrain") && problem.contains("cut short"), "{problem}");
    let stroke = |edit: &mut khora_engine::scene::Edit<'_>| {
        edit.sculpt(id("hill"), Vec3::ZERO, 5.0, Sculpt::Raise(1.0))
    };
    assert!(engine.document_mut().edit("", stroke).is_err() && !engine.document().is_dirty());
}

#[test]
fn each_brush_does_its_job_and_remakes_only_the_squares_under_it() {
    let mut engine = showing(&[("hill", r#""Terrain": (size: 128, cells: 256)"#)]);
    let mut touch = |radius, how| {
        let at = Vec3::new(-16.0, 0.0, 0.0);
        let before = model(&engine, "hill");
        engine.document_mut().edit("", |edit| edit.sculpt(id("hill"), at, radius, how)).unwrap();
        engine.sync();
        let after = model(&engine, "hill");
        let remade = before.parts.iter().zip(&after.parts).filter(|(a, b)| a.mesh.id != b.mesh.id);
        assert_eq!(remade.count(), 2, "{how:?}");
        (height_in(&engine, -16.0), after)
    };
    assert_eq!(touch(1.5, Sculpt::Raise(4.0)).0, 4.0);
    assert!((0.5..3.0).contains(&touch(6.0, Sculpt::Smooth(1.0)).0));
    assert_eq!(touch(6.0, Sculpt::Flatten { height: -1.0, share: 1.0 }).0, -1.0);
    let (_, painted) = touch(6.0, Sculpt::Paint { layer: 2, share: 1.0 });
    let shares: Vec<_> = painted.parts.iter().flat_map(|it| &it.mesh.colors).collect();
    assert!(
        shares.iter().any(|it| it.z == 1.0)
            && shares.iter().all(|it| (it.element_sum() - 1.0).abs() < 1e-5)
    );
    let lods = &painted.parts[5].mesh.lods;
    assert!(lods.len() == 4 && lods[0].error > 0.0 && lods.is_sorted_by_key(|it| it.error));
}

#[test]
fn a_height_map_keeps_sixteen_bits_and_a_walker_climbs_it() {
    let folder = tempfile::tempdir().unwrap();
    let slope =
        image::ImageBuffer::from_fn(65, 65, |_, row| image::Luma([(64 - row as u16) * 1000]));
    slope.save(folder.path().join("slope.png")).unwrap();
    let mut engine =
        showing(&[HILL, ("walker", r#""Transform": (translation: (0.2, 11, 0)), "Walker": ()"#)]);
    let import = |name: &str| {
        let file = folder.path().join(name);
        move |edit: &mut khora_engine::scene::Edit<'_>| edit.import_heights(id("hill"), &file, 20.0)
    };
    assert!(
        engine
            .document_mut()
            .edit("", import("none.png"))
            .unwrap_err()
            .to_string()
            .contains("none.png")
    );
    engine.document_mut().edit("", import("slope.png")).unwrap();
    engine.sync();
    assert_eq!(height_in(&engine, 0.0), 9.77);
    let end = walked(&mut engine, 200);
    let ground = 9.766 - end.z * 20.0 * 1000.0 / 65535.0;
    assert!(end.z < -10.0 && (end.y - ground - 0.93).abs() < 0.05, "{end}");
}

#[test]
fn a_version_1_terrain_and_a_version_2_journal_open() {
    assert_eq!(heights(&open(Path::new("tests/frozen/hill.ron"))), [2.0, 0.0]);
    let restored = Recovery::read(Path::new("tests/frozen/journal-2/edits"), &registry()).unwrap();
    assert_eq!(heights(&restored), [0.0, 1.5]);
}
