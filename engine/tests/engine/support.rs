//! What tests of several layers share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use khora_engine::core::StrategyId;
use khora_engine::reflect::ComponentRegistry;
use khora_engine::scene::{Document, EntityId, Recovery, value_from_ron};
use khora_engine::sdk::EngineBuilder;
use khora_engine::sdk::prelude::*;

/// The folder of public scenes, models and sounds. A test that needs it is ignored unless asked for.
pub fn corpus() -> PathBuf {
    std::env::var_os("KHORA_CORPUS").expect("KHORA_CORPUS names the corpus").into()
}

/// With the files that the editor has built in named by their paths.
pub fn unbundled(text: &str) -> String {
    text.replace("builtin:", &concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/").replace('\\', "/"))
}

pub const YARD: &str = include_str!("../frozen/yard.ron");

pub fn builder() -> EngineBuilder {
    Engine::builder().plugin(khora_engine::plugins::behaviours).pace(Pace::Stepped { fps: 60.0 })
}

pub fn registry() -> Arc<ComponentRegistry> {
    builder().registry()
}

pub fn scene(text: &str) -> Document {
    Document::from_text(text, &registry()).unwrap()
}

pub fn open(path: &Path) -> Document {
    Document::open(path, &registry()).unwrap()
}

pub fn id(spelling: &str) -> EntityId {
    EntityId::new(spelling)
}

/// A scene of entities, each given as its id and its components' text.
pub fn scene_of(entities: &[(&str, &str)]) -> String {
    let entries = entities.iter().map(|(id, components)| {
        format!("\"{id}\": (name: \"{id}\", components: {{{components}}}),\n")
    });
    format!("Scene(version: 1, entities: {{\n{}}})\n", entries.collect::<String>())
}

pub fn playing(builder: EngineBuilder, entities: &[(&str, &str)]) -> Engine {
    let mut engine = builder.build();
    engine.load_text(&scene_of(entities)).unwrap();
    assert_eq!(engine.document().warnings(), []);
    engine.play();
    engine
}

pub fn run(engine: &mut Engine, frames: usize) {
    (0..frames).for_each(|_| engine.frame(None));
}

pub fn pin(engine: &mut Engine, agent: AgentId, strategy: &'static str) {
    engine.governor_mut().pin(agent, Some(StrategyId::new(strategy))).unwrap();
}

pub fn position(engine: &Engine, spelling: &str) -> Vec3 {
    engine
        .world()
        .get::<GlobalTransform>(engine.projection().entity(id(spelling)).unwrap())
        .unwrap()
        .position()
}

/// Sets `Component.field` to a value written as RON.
pub fn set(document: &mut Document, entity: &str, field: &str, ron: &str) {
    let (component, path) = field.split_once('.').unwrap();
    let schema = document.schema(component).unwrap();
    let path = schema.parse_path(path).unwrap();
    let value = value_from_ron(ron, schema.kind_at(&path).unwrap(), field).unwrap();
    document.edit("Set", |edit| edit.set(id(entity), component, &path, value)).unwrap();
}

/// Waits for something that another thread or the system brings about.
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let has_held = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        holds()
    });
    assert!(has_held);
}

/// The scene that a dead editor has left in `root`.
pub fn recover(root: &Path) -> Document {
    // A child process that another test has just forked can hold the lock for a moment.
    let mut found = Vec::new();
    eventually(|| {
        found = Recovery::find(root);
        !found.is_empty()
    });
    found[0].restore(&registry()).unwrap()
}

/// Runs a test in a process of its own with a variable set, and returns what it printed.
pub fn run_again(test: &str, (variable, value): (&str, &str)) -> String {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    let output = command.args([test, "--nocapture"]).env(variable, value).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
