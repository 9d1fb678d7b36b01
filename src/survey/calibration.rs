//! A machine's speed, as the rate at which it runs one built-in scene.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use glam::UVec2;
use khora_engine::core::{AgentId, Diagnostic, StrategyId};
use khora_engine::infra::gpu::Gpu;
use khora_engine::scene::Document;
use khora_engine::sdk::Engine;
use serde::{Deserialize, Serialize};

use super::rig::{Care, Conditions, Rig};
use super::task::Progress;
use super::times::Times;
use crate::session::{config, write_creating_folder};

/// A change to this size, to the strategies or to the scene changes the meaning of every stored score.
const SIZE: UVec2 = UVec2::new(1280, 720);
const STRATEGIES: [[&str; 2]; 3] = [["low", "medium"], ["high", "high"], ["ultra", "ultra"]];
const CARE: Care = Care { least: 4, most: 200, patience: Duration::from_millis(700) };

/// The frames a second that the CPU alone, and the GPU alone, would manage in that scene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub cpu: f32,
    pub gpu: f32,
}

/// A lit room of balls and boxes, with a little smoke, in which a paddle stirs a heap of bodies.
fn scene() -> String {
    let mut entities = String::new();
    let mut place = |at: [f32; 3], scale: [f32; 3], components: &str| {
        let (id, [at, scale]) =
            (entities.len(), [at, scale].map(|[x, y, z]| format!("({x}, {y}, {z})")));
        let transform = format!(r#""Transform": (translation: {at}, scale: {scale})"#);
        // Writing to a string cannot fail.
        writeln!(entities, r#""{id}": (components: {{{transform}, {components}}}),"#).ok();
    };
    let solid = r#""Mesh": (shape: Cube), "Collider": ()"#;
    place([0.0, 2.0, 7.0], [1.0; 3], r#""Camera": (fov: 60)"#);
    place([0.0, -0.5, 0.0], [20.0, 1.0, 20.0], solid);
    for side in [-1.0, 1.0] {
        place([side * 8.0, 3.0, 0.0], [1.0, 6.0, 20.0], solid);
        place([0.0, 3.0, side * 9.0], [20.0, 6.0, 1.0], solid);
        place([side * 2.0, 0.4, -3.0], [0.2, 0.8, 4.0], solid);
        place([0.0, 0.4, side * 2.0 - 3.0], [4.0, 0.8, 0.2], solid);
        place([side * 4.0, 3.0, 2.0], [1.0; 3], r#""Light": (range: 8)"#);
        place([side * 5.0, 3.0, -5.0], [1.0; 3], r#""Light": (range: 8, shadows: false)"#);
        place(
            [side * 3.0, 2.0, 1.0],
            [3.0, 3.0, 0.01],
            r#""Mesh": (shape: Cube), "Material": (opacity: 0.1)"#,
        );
    }
    for at in 0..48_u8 {
        let (across, along) = (f32::from(at % 8) * 1.8 - 6.3, f32::from(at / 8) * 1.5 - 4.0);
        let shape = ["Sphere", "Cube", "Cylinder"][usize::from(at % 3)];
        let height = if across.abs() < 2.0 { 4.5 } else { 0.4 };
        place([across, height, along], [0.8; 3], &format!(r#""Mesh": (shape: {shape})"#));
    }
    let paddle = r#""RigidBody": (kind: Kinematic), "Spinner": (speed: (0, 40, 0))"#;
    place([0.0, 0.15, -3.0], [3.0, 0.3, 0.2], &format!("{solid}, {paddle}"));
    for at in 0..100_u8 {
        let [x, y, z] = [at % 5, at / 25, at / 5 % 5].map(|it| f32::from(it) * 0.5);
        place([x - 1.0, y + 0.6, z - 4.0], [0.3; 3], r#""Mesh": (shape: Cube), "RigidBody": ()"#);
    }
    let sun =
        r#""Transform": (rotation: (-55, 30, 0)), "Light": (kind: Directional, intensity: 0.4)"#;
    format!(r#"Scene(entities: {{{entities} "sun": (components: {{{sun}}})}})"#)
}

/// Measures this machine, and keeps the scores for [`own_scores`].
pub(crate) async fn calibrate(gpu: Gpu, progress: &Progress) -> Result<Scores, Diagnostic> {
    let builder = Engine::builder().gpu(gpu.clone()).plugin(khora_engine::plugins::behaviours);
    let document = Document::from_text(&scene(), &builder.registry())
        .map_err(|_| Diagnostic::error("the calibration's scene cannot be read"))?;
    let conditions = Conditions { size: SIZE, pins: Vec::new(), device: None, target_fps: None };
    let mut rig = Rig::load(builder, document, conditions, progress).await?;
    let view = rig.engine.camera_view(SIZE);
    rig.start(&view).await?;
    let mut logarithms = [0.0; 2];
    for (done, strategies) in STRATEGIES.into_iter().enumerate() {
        progress.set("Calibrating", done, STRATEGIES.len());
        for (agent, strategy) in [AgentId::RENDER, AgentId::SHADOW].into_iter().zip(strategies) {
            rig.engine.governor_mut().controls_mut().rule_mut(agent).pin =
                Some(StrategyId::new(strategy));
        }
        let times = Times::usual(rig.visit(&view, CARE).await?.iter().map(Times::of));
        logarithms[0] += times.cpu_ms.max(1e-3).ln();
        logarithms[1] += times.gpu_ms.max(1e-3).ln();
    }
    let rates = logarithms.map(|sum| 1000.0 / (sum / STRATEGIES.len() as f32).exp());
    let scores = Scores { cpu: rates[0], gpu: rates[1] };
    let kept = Kept { machine: machine(&gpu), scores };
    if let Some((file, text)) = kept_file().zip(ron::to_string(&kept).ok())
        && let Err(problem) = write_creating_folder(&file, &text)
    {
        tracing::debug!("{problem}");
    }
    Ok(scores)
}

#[derive(Serialize, Deserialize)]
struct Kept {
    machine: String,
    scores: Scores,
}

/// What the scores are of.
fn machine(gpu: &Gpu) -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let build = (env!("CARGO_PKG_VERSION"), cfg!(debug_assertions));
    format!("{gpu:?} {} {cores} {build:?}", gpu.info().driver_info)
}

fn kept_file() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "Khora")?.cache_dir().join("calibration.ron"))
}

/// Those of the latest calibration, if it was of this adapter, driver and version.
pub(crate) fn own_scores(gpu: &Gpu) -> Option<Scores> {
    let kept: Kept = config::parse(&config::read(&kept_file()?).ok()?).ok()?;
    let is_usable = [kept.scores.cpu, kept.scores.gpu].iter().all(|it| it.is_normal() && *it > 0.0);
    (kept.machine == machine(gpu) && is_usable).then_some(kept.scores)
}
