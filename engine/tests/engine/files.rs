//! Reading, saving, merging and recovering scenes.

use std::fs;
use std::path::Path;

use khora_engine::components::{Light, Transform};
use khora_engine::core::Severity;
use khora_engine::scene::{Document, Journal, MergeError, Recovery, SaveError, Side, value_to_ron};

use crate::support::*;

fn saved(folder: &Path, text: &str) -> Document {
    fs::write(folder.join("scene.ron"), text).unwrap();
    open(&folder.join("scene.ron"))
}

fn meaning(document: &Document) -> Vec<String> {
    let describe = |id| {
        format!(
            "{:?} {:?} {:?}",
            document.label(id),
            document.parent(id),
            document.components(id).iter().map(|it| &it.1).collect::<Vec<_>>()
        )
    };
    document.ids().into_iter().map(describe).collect()
}

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn each_public_scene_gets_the_result_of_its_kind() {
    let scenes = corpus().join("scenes");
    let files =
        |kind: &str| fs::read_dir(scenes.join(kind)).unwrap().map(|entry| entry.unwrap().path());
    let (clean, folder) = (open(&scenes.join("clean.ron")), tempfile::tempdir().unwrap());
    for file in files("same").chain(files("warns")) {
        let copy = folder.path().join("copy.ron");
        fs::copy(&file, &copy).unwrap();
        fs::set_permissions(
            &copy,
            fs::File::create(folder.path().join("plain"))
                .unwrap()
                .metadata()
                .unwrap()
                .permissions(),
        )
        .unwrap();
        let mut document = open(&copy);
        let is_same = file.parent().unwrap().ends_with("same");
        assert_eq!(document.warnings().is_empty(), is_same, "{file:?}");
        assert!(!is_same || meaning(&document) == meaning(&clean), "{file:?}");
        document.save().unwrap();
        assert_eq!(fs::read(&copy).unwrap(), fs::read(&file).unwrap(), "{file:?}");
    }
    for file in files("refused") {
        let problem = &Document::open(&file, &registry()).err().unwrap()[0];
        assert!(
            problem.severity == Severity::Error
                && problem.position.is_some()
                && problem.file == Some(file)
        );
    }
}

#[test]
fn one_edit_changes_only_that_values_text() {
    let mut document = scene(YARD);
    set(&mut document, "box", "Transform.translation.x", "2.5");
    set(&mut document, "box", "Material.metallic", "1");
    assert_eq!(
        document.text(),
        YARD.replace("(1.0, 3,", "(2.5, 3,").replace("sheen: 2", "sheen: 2, metallic: 1.0")
    );
}

#[test]
fn awkward_numbers_come_back_with_the_same_bits() {
    for (typed, written) in
        [("1e-5", "1e-5"), ("-0.0", "-0.0"), ("16777216", "16777216.0"), ("0.1", "0.1")]
    {
        let mut document = scene(YARD);
        set(&mut document, "top", "Transform.translation.z", typed);
        assert!(document.text().contains(&format!("0.55, {written})")));
        let read = scene(&document.text()).read::<Transform>(id("top")).unwrap().translation.z;
        assert_eq!(read.to_bits(), typed.parse::<f32>().unwrap().to_bits());
    }
}

#[test]
fn rons_other_spellings_read_alike() {
    let plain = scene(
        r#"Scene(version: 1, entities: {"a": (name: "é\"", components: {"Light": (intensity: 16.0, range: 0.5)})})"#,
    );
    for text in [
        r##"#![enable(implicit_some)] (entities: {r"a": (components: {"Light": Light(range: .5, intensity: 0x10,),}, name: r#"é""#)}, version: 1,)"##,
        r#"Scene /* a /* nested */ one */ (entities: {"\x61": (name: Some("\u{e9}\""), parent: None, components: {"Light": (intensity: 1_6f32, r#range: +5E-1)})}) // end"#,
    ] {
        assert_eq!(
            (meaning(&scene(text)), scene(text).warnings()),
            (meaning(&plain), &[][..]),
            "{text}"
        );
    }
}

#[test]
fn limits_refuse_by_name_and_never_overflow_the_stack() {
    let chain: String =
        (0..5000).map(|at| format!("\"{at}\": (parent: \"{}\"),", at + 1)).collect();
    for text in [
        format!("Scene(entities: {{\"a\": (x: {}", "[".repeat(100_000)),
        format!("Scene(entities: {{{chain}}})"),
    ] {
        assert!(
            Document::from_text(&text, &registry()).err().unwrap()[0].message.contains("limit")
        );
    }
}

#[test]
fn version_1_opens_whole_with_each_component_that_it_had() {
    const COMPONENTS: &str = "AudioListener AudioSource Budget Camera Collider Environment Light \
        Material Mesh Model Prefab RigidBody Spawner Spinner Transform Visibility Walker";
    let document = open(Path::new("tests/frozen/version-1.ron"));
    assert_eq!(document.warnings(), []);
    let components = document.components(id("all"));
    let names: Vec<_> = components.iter().map(|(schema, _)| schema.name).collect();
    assert_eq!(names.join(" "), COMPONENTS);
    assert!(components.iter().all(|(_, value)| document.text().contains(&value_to_ron(value))));
    assert_eq!(
        document.read::<Light>(id("all/bulb")).map(|light| (light.intensity, light.range)),
        Some((3.0, 4.0))
    );
}

#[test]
fn the_references_table_lists_each_component_as_it_is() {
    let reference = fs::read_to_string("../docs/scene-format.md").unwrap();
    let rows =
        registry().iter().map(|kind| kind.schema()).collect::<Vec<_>>().into_iter().map(|schema| {
            let fields: Vec<_> = schema
                .fields
                .iter()
                .map(|it| format!("`{}: {}`", it.name, value_to_ron(&it.default)))
                .collect();
            format!("| `{}` | {} | {} |\n", schema.name, fields.join(", "), schema.doc)
        });
    let table: String = rows.collect();
    assert!(reference.contains(&table), "the table should be:\n{table}");
}

#[test]
fn a_failed_save_leaves_the_scene_unsaved() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, file) = (saved(folder.path(), YARD), folder.path().join("scene.ron"));
    set(&mut document, "box", "Mesh.shape", "Sphere");
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert!(document.save().unwrap_err().to_string().contains("read-only"));
    assert!(document.save_as(&folder.path().join("nowhere/scene.ron")).is_err());
    assert!(
        document.is_dirty()
            && document.path() == Some(&file)
            && fs::read_to_string(&file).unwrap() == YARD
    );
}

#[test]
fn saving_elsewhere_keeps_paths_working_through_undo() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = saved(folder.path(), &scene_of(&[("a", r#""Model": (path: "kit/a.glb")"#)]));
    set(&mut document, "a", "Model.path", "\"b.glb\"");
    fs::create_dir(folder.path().join("deeper")).unwrap();
    document.save_as(&folder.path().join("deeper/scene.ron")).unwrap();
    assert!(document.text().contains("\"../b.glb\""));
    document.undo();
    assert!(document.text().contains("\"../kit/a.glb\"") && document.is_dirty());
}

#[test]
fn outside_changes_merge_by_field_and_are_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, file) = (saved(folder.path(), YARD), folder.path().join("scene.ron"));
    set(&mut document, "box", "Material.roughness", "0.9");
    fs::write(&file, &YARD[..200]).unwrap();
    assert!(matches!(document.merge_from_disk(None), Err(MergeError::Unreadable(_))));
    let theirs = YARD.replace("0.8, 0.4", "0.1, 0.4");
    fs::write(&file, &theirs).unwrap();
    assert!(matches!(document.save(), Err(SaveError::ChangedOutside(_))));
    document.merge_from_disk(None).unwrap();
    assert_eq!(document.text(), theirs.replace("0.60", "0.9"));

    fs::write(&file, theirs.replace("0.60", "0.2").replace("Sun", "Star")).unwrap();
    assert_eq!(
        document.merge_from_disk(None),
        Err(MergeError::Clashes(vec!["Boîte: Material.roughness".into()]))
    );
    document.merge_from_disk(Some(Side::Mine)).unwrap();
    document.save().unwrap();
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        theirs.replace("0.60", "0.9").replace("Sun", "Star")
    );
}

#[test]
fn two_branches_that_add_entities_merge_in_git() {
    let folder = tempfile::tempdir().unwrap();
    let grown = |text: &str, count, seed| {
        let mut document = scene(text);
        fastrand::seed(seed);
        document
            .edit("Add", |edit| (0..count).try_for_each(|_| edit.spawn("New", None).map(drop)))
            .unwrap();
        document.text()
    };
    let base = grown(&Document::new(&registry()).text(), 200, 1);
    for (name, text) in
        [("mine", grown(&base, 3, 2)), ("theirs", grown(&base, 3, 3)), ("base", base)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let merged = std::process::Command::new("git")
        .args(["merge-file", "mine", "base", "theirs"])
        .current_dir(&folder)
        .status();
    assert!(merged.unwrap().success());
    assert_eq!(open(&folder.path().join("mine")).len(), 206);
}

#[test]
fn a_dead_editors_edits_are_offered_and_a_living_ones_are_not() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, root) = (saved(folder.path(), YARD), folder.path().join("recovery"));
    let mut journal = Journal::open(&root).unwrap();
    for roughness in ["0.1", "0.2"] {
        set(&mut document, "box", "Material.roughness", roughness);
        journal.follow(&document);
    }
    assert!(Recovery::find(&root).is_empty());
    drop(journal);
    let mut restored = recover(&root);
    assert!(restored.is_dirty() && restored.text() == document.text());
    assert_eq!(fs::read_to_string(folder.path().join("scene.ron")).unwrap(), YARD);
    restored.save().unwrap();
}

#[test]
fn after_any_edits_undos_and_saves_the_journal_holds_the_file_and_the_edits_or_nothing() {
    let mut clean_ends = 0;
    for seed in 0..60 {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let (mut document, root) = (saved(folder.path(), YARD), folder.path().join("recovery"));
        let mut journal = Journal::open(&root).unwrap();
        for step in 0..12 {
            if random.u8(..4) > 0 {
                journal.follow(&document);
            }
            match random.u8(..8) {
                0 | 1 => set(&mut document, "box", "Transform.translation.x", &step.to_string()),
                2 => _ = document.edit("", |edit| edit.spawn("New", None)).unwrap(),
                3..6 => _ = document.undo(),
                6 => document.save().unwrap(),
                _ => document.save_as(&folder.path().join(format!("{step}.ron"))).unwrap(),
            }
        }
        journal.follow(&document);
        drop(journal);
        let own = fs::read_dir(&root).unwrap().next().unwrap().unwrap().path();
        let Ok(kept) = fs::read_to_string(own.join("edits")) else {
            assert!(!document.is_dirty(), "seed {seed}");
            clean_ends += 1;
            continue;
        };
        let on_disk = fs::read_to_string(document.path().unwrap()).unwrap();
        assert_eq!(kept.split_once('\n').unwrap().1, on_disk + &document.text(), "seed {seed}");
        assert!(document.is_dirty() && recover(&root).path() == document.path(), "seed {seed}");
    }
    assert!((10..50).contains(&clean_ends), "{clean_ends}");
}

#[test]
fn a_version_1_journal_restores() {
    let found = Recovery::find(Path::new("tests/frozen/recovery"));
    let restored = found[0].restore(&registry()).unwrap();
    assert!(restored.is_dirty() && restored.label(id("a")) == "Unsaved");
}

#[test]
fn a_newer_journal_is_not_offered_and_is_left_as_it_is() {
    let (root, text) = (tempfile::tempdir().unwrap(), "{\"version\": 99}\n");
    let folder = root.path().join("editor");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("lock"), "").unwrap();
    std::fs::write(folder.join("edits"), text).unwrap();
    assert!(Recovery::find(root.path()).is_empty());
    assert_eq!(std::fs::read_to_string(folder.join("edits")).unwrap(), text);
}

#[test]
fn the_sdk_page_quotes_the_examples_as_they_are() {
    let page = fs::read_to_string("../docs/sdk.md").unwrap();
    for (example, first_words) in
        [("game", "//! A whole game"), ("custom_lane", "struct Drift;"), ("crowd", "fn crowd(")]
    {
        let quoted = page.split("```rust\n").find(|it| it.starts_with(first_words)).unwrap();
        let source = fs::read_to_string(format!("examples/{example}.rs")).unwrap();
        assert!(source.contains(quoted.split("```").next().unwrap()), "{example}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "a folder in use cannot be removed there")]
fn a_journal_that_cannot_write_says_so_and_tries_again_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, root) = (saved(folder.path(), YARD), folder.path().join("recovery"));
    let mut journal = Journal::open(&root).unwrap();
    fs::remove_dir_all(&root).unwrap();
    fs::write(&root, "in the folder's way").unwrap();
    set(&mut document, "box", "Material.roughness", "0.1");
    journal.follow(&document);
    eventually(|| journal.problem().is_some_and(|it| it.message.contains("recovery")));

    fs::remove_file(&root).unwrap();
    eventually(|| journal.problem().is_none());
    drop(journal);
    assert_eq!(recover(&root).text(), document.text());
}

#[test]
fn a_scene_whose_file_is_deleted_is_unsaved_and_outlives_a_crash() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, root) = (saved(folder.path(), YARD), folder.path().join("recovery"));
    fs::remove_file(folder.path().join("scene.ron")).unwrap();
    document.look_for_file();
    Journal::open(&root).unwrap().follow(&document);
    let mut restored = recover(&root);
    assert!(document.is_dirty() && restored.is_dirty());
    restored.save().unwrap();
    document.look_for_file();
    assert!(!document.is_dirty() && !document.has_changed_outside() && !restored.is_dirty());
}
