//! `khora export`.

use std::path::PathBuf;

use khora_engine::scene::Document;
use khora_engine::sdk::EngineBuilder;

use super::{Outcome, open, print_diagnostics};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.ron) or model (.gltf, .glb, .fbx, .obj)
    scene: PathBuf,
    /// Where to write it
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
}

pub(super) fn run(arguments: &Arguments, engine: EngineBuilder) -> Outcome {
    let mut engine = open::without_gpu(engine);
    let document = Document::open(&arguments.scene, engine.registry())?;
    print_diagnostics(&open::load(&mut engine, document));
    print_diagnostics(&crate::session::export_glb(&mut engine, &arguments.output)?);
    Ok(())
}
