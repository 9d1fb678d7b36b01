//! Getting a file into an engine, as several subcommands do.

use std::path::Path;

use khora_engine::core::Diagnostic;
use khora_engine::infra::gpu::Gpu;
use khora_engine::scene::Document;
use khora_engine::sdk::{Engine, EngineBuilder, Pace};

use super::{Failure, Outcome, Pin, print_diagnostics};
use crate::survey::USUAL_FPS;

pub(super) fn without_gpu(engine: EngineBuilder) -> Engine {
    engine.pace(Pace::Stepped { fps: USUAL_FPS }).build()
}

/// The file is read before the GPU is opened, so that its faults are told on any machine.
pub(super) fn headless(
    engine: EngineBuilder,
    file: &Path,
    pace: Pace,
    pins: &[Pin],
) -> Result<Engine, Failure> {
    let document = Document::open(file, &engine.registry())?;
    let mut engine = engine.gpu(Gpu::headless().map_err(Failure::message)?).pace(pace).build();
    pin(&mut engine, pins)?;
    print_diagnostics(&load(&mut engine, document));
    Ok(engine)
}

pub(super) fn pin(engine: &mut Engine, pins: &[Pin]) -> Outcome {
    pins.iter().try_for_each(|pin| {
        engine.governor_mut().pin(pin.agent, Some(pin.strategy)).map_err(Failure::usage)
    })
}

/// Loads the scene's assets too, and returns every warning.
pub(super) fn load(engine: &mut Engine, document: Document) -> Vec<Diagnostic> {
    engine.set_document(document);
    warnings(engine)
}

pub(super) fn warnings(engine: &mut Engine) -> Vec<Diagnostic> {
    let mut warnings = engine.document().warnings().to_vec();
    // The scene or its prefab has said already, with its line, that a file is missing.
    let is_news = |problem: &Diagnostic| {
        problem.file.as_deref().is_none_or(|file| khora_engine::assets::locate(file).is_some())
    };
    let is_same = |a: &Diagnostic, b: &Diagnostic| a.position.is_none() && a.message == b.message;
    let mut later = engine.wait_for_assets();
    later.retain(|problem| is_news(problem) && !warnings.iter().any(|it| is_same(it, problem)));
    warnings.extend(later);
    warnings
}
