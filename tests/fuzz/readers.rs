//! Each reader, and what it promises beyond not panicking.

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use khora_engine::assets::{HdrImage, ModelData, check_file, load_now};
use khora_engine::core::Diagnostic;
use khora_engine::reflect::{ComponentRegistry, FieldPath, Value};
use khora_engine::scene::{Document, GameFile, MaterialDocument, Recovery};
use khora_engine::sdk::Engine;
use serde::Serialize;

use crate::app::Layout;
use crate::cli::Replay;
use crate::control_room::read_profile;
use crate::session::{config, read_settings, read_state, read_views};
use crate::theme::read_theme;
use crate::trace::{self, Entry, Format, Summary};
use crate::widgets::Quantity;

/// Its name, its file's, its seeds, and a function that says whether a file opens, and panics at a
/// broken promise.
pub struct Reader(pub &'static str, pub &'static str, pub Seeds, pub fn(&Path) -> bool);

type Seeds = &'static [&'static str];

#[rustfmt::skip]
pub const READERS: &[Reader] = &[
    Reader("scene", "a.ron", &["engine/tests/frozen/yard.ron", "engine/tests/frozen/version-1.ron", "engine/tests/frozen/hill.ron", "assets/pieces/pause-menu.ron", "scenes/new.ron"], scene),
    Reader("material", "a.material.ron", &["engine/tests/frozen/bricks.material.ron"], material),
    Reader("terrain", "a.terrain", &["engine/tests/frozen/hill.terrain"], checked),
    Reader("journal", "edits", &["engine/tests/frozen/journal-2/edits", "engine/tests/frozen/recovery/editor-1/edits"], |it| Recovery::read(it, &REGISTRY).is_ok()),
    Reader("game", "game.ron", &["engine/tests/frozen/game/game.ron"], |it| opened(GameFile::open(it).map(|game| game.problems())).is_some()),
    Reader("saved-games", "saved.json", &["engine/tests/frozen/game/saved.json"], checked),
    Reader("player-settings", "settings.json", &["engine/tests/frozen/game/settings.json"], checked),
    Reader("input", "a.input", &["tests/frozen/walk.input"], input),
    Reader("profile", "a.ron", &["tests/frozen/measured-profile.ron", "tests/frozen/profile.ron"], |it| opened(read_profile(it)).is_some()),
    Reader("theme", "a.ron", &["tests/frozen/theme.ron"], |it| opened(read_theme(it)).is_some()),
    Reader("settings", "a.ron", &["tests/frozen/settings.ron"], |it| opened(read_settings(it)).is_some()),
    Reader("state", "a.ron", &["tests/frozen/state-with-tabs.ron", "tests/frozen/state.ron"], |it| written_again(it, read_state)),
    Reader("views", "a.ron", &["tests/frozen/views.ron"], |it| written_again(it, read_views)),
    Reader("layout", "a.ron", &["tests/frozen/layout.ron", "tests/frozen/layout-with-titles.ron"], layout),
    Reader("trace", "a.jsonl", &["tests/frozen/trace-with-origin.jsonl"], trace),
    Reader("gltf", "a.glb", &["tests/fuzz/seeds/figure.glb"], model),
    Reader("draco", "a.glb", &["tests/fuzz/seeds/figure-draco.glb"], model),
    Reader("meshopt", "a.glb", &["tests/fuzz/seeds/figure-meshopt.glb"], model),
    Reader("fbx", "a.fbx", &["tests/fuzz/seeds/sail.fbx"], model),
    Reader("obj", "a.obj", &["tests/fuzz/seeds/lid.obj"], model),
    Reader("mtl", "lid.mtl", &["tests/fuzz/seeds/lid.mtl"], |it| model(&it.with_extension("obj"))),
    Reader("ktx2", "a.ktx2", &["engine/tests/images/halves-etc1s.ktx2", "engine/tests/images/halves-uastc.ktx2"], |it| opened(load_now::<HdrImage>(it)).is_some()),
    Reader("sum", "a.sum", &["tests/fuzz/seeds/sum.txt"], sum),
];

static REGISTRY: LazyLock<Arc<ComponentRegistry>> =
    LazyLock::new(|| Engine::builder().plugin(khora_engine::plugins::behaviours).registry());

/// A refusal names its file, and is no panic that was caught.
fn opened<T>(read: Result<T, Diagnostic>) -> Option<T> {
    if let Err(refusal) = &read {
        assert!(refusal.file.is_some() && !refusal.message.contains("panicked"), "{refusal}");
    }
    read.ok()
}

fn checked(file: &Path) -> bool {
    opened(check_file(file)).is_some()
}

fn scene(file: &Path) -> bool {
    let Ok(mut document) = Document::open(file, &REGISTRY) else { return false };
    let (text, bytes) = (document.text(), fs::read(file).unwrap());
    document.save_copy(file).unwrap();
    assert!(fs::read(file).unwrap() == bytes, "a save changed it");
    // The file alone decides the edits, so that a case can be tried again.
    let mut random = fastrand::Rng::with_seed(bytes.iter().copied().map(u64::from).sum());
    for _ in 0..3 {
        let Some(id) = random.choice(document.ids()) else { break };
        let _refusal = document.edit("Edit", |edit| match random.u8(..6) {
            0 => edit.rename(id, "a \"new\" name"),
            1 => edit.delete(&[id]),
            2 => edit.spawn("child", Some(id)).map(drop),
            3 => edit.remove_component(id, "Mesh"),
            4 => edit.group(&[id]).map(drop),
            _ => {
                let path =
                    edit.schema("Transform")?.parse_path("translation.y").unwrap_or_default();
                edit.set(id, "Transform", &path, Value::Float(0.1))
            }
        });
    }
    let edited = document.text();
    let again = Document::from_text(&edited, &REGISTRY).map(|again| again.ids());
    assert_eq!(again, Ok(document.ids()), "edited, it reads otherwise:\n{edited}");
    let ron_reads = |text: &str| ron::from_str::<ron::Value>(text).is_ok();
    assert!(ron_reads(&edited) || !ron_reads(&text), "edited, the ron crate refuses it:\n{edited}");
    document.go_to(0);
    assert_eq!(document.text(), text, "undo did not restore it");
    true
}

fn material(file: &Path) -> bool {
    let Some(mut material) = opened(MaterialDocument::open(file)) else { return false };
    assert!(material.bytes() == fs::read(file).unwrap(), "a save would change it");
    material.set(&FieldPath::field("metallic"), Value::Float(0.625)).unwrap();
    material.reset(&FieldPath::field("tiling")).unwrap();
    let copy = file.with_file_name("edited.material.ron");
    fs::write(&copy, material.bytes()).unwrap();
    assert_eq!(MaterialDocument::open(&copy).unwrap().value(), material.value());
    // An engine's setup is what adds the importer.
    LazyLock::force(&REGISTRY);
    assert!(checked(file), "it opens, but is not imported");
    true
}

fn input(file: &Path) -> bool {
    let Some(mut replay) = opened(Replay::open(file)) else { return false };
    for frame in (0..5).chain([replay.length()]) {
        replay.input_at(frame);
    }
    true
}

/// What the editor writes of a file that it has read, it reads as the same.
fn written_again<T: Serialize>(file: &Path, read: fn(&Path) -> Result<T, Diagnostic>) -> bool {
    let Some(value) = opened(read(file)) else { return false };
    let (text, copy) = (ron::to_string(&value).unwrap(), file.with_file_name("copy.ron"));
    fs::write(&copy, &text).unwrap();
    assert_eq!(ron::to_string(&read(&copy).unwrap()).unwrap(), text);
    true
}

fn layout(file: &Path) -> bool {
    opened(Layout::check(file)).is_some()
        && written_again(file, |file| config::parse::<Layout>(&config::read(file)?))
}

fn trace(file: &Path) -> bool {
    let (mut records, mut summary) = (Vec::new(), Summary::default());
    let Some(rest) = opened(trace::read(file, |it| records.push(it))) else { return false };
    for record in &records {
        summary.add(record);
    }
    assert!(!summary.to_string().is_empty());
    let entries: Vec<_> = records.iter().map(Entry::from).collect();
    let copy = file.with_file_name("copy.jsonl");
    for format in [Format::Chrome, Format::Csv, Format::Trace] {
        trace::save((&rest.origin, &entries), format, &copy).unwrap();
    }
    let mut count = 0;
    trace::read(&copy, |_| count += 1).unwrap();
    assert_eq!(count, records.len());
    true
}

fn model(file: &Path) -> bool {
    let Some(loaded) = opened(load_now::<ModelData>(file)) else { return false };
    for mesh in loaded.data.meshes() {
        assert!(mesh.positions.iter().all(|it| it.is_finite()));
        assert!(mesh.indices.iter().all(|it| (*it as usize) < mesh.positions.len()));
    }
    true
}

fn sum(file: &Path) -> bool {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
    let (real, whole) = (f32::typed(&text), i64::typed(&text));
    assert!(real.is_none_or(f32::is_finite));
    real.is_some() || whole.is_some()
}
