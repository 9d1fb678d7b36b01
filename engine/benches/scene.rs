//! Khora's side of `scripts/bench scene`: one load, and one save after an edit.

use std::error::Error;
use std::time::Instant;

use khora_engine::reflect::Value;
use khora_engine::sdk::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).ok_or("usage: scene FILE.ron")?;
    let mut engine = Engine::builder().pace(Pace::Stepped { fps: 60.0 }).build();

    let start = Instant::now();
    engine.load(&file)?;
    engine.sync();
    let load = start.elapsed();
    let meshes = engine.world().query::<(&Mesh, &GlobalTransform)>().count();

    let document = engine.document_mut();
    let id = document.ids()[document.len() / 2];
    let path = document.schema("Transform")?.parse_path("translation.y")?;
    document.edit("Move", |edit| edit.set(id, "Transform", &path, Value::Float(0.25)))?;
    let start = Instant::now();
    document.save()?;
    println!("{} {} {meshes}", load.as_secs_f64(), start.elapsed().as_secs_f64());
    // A large scene takes a while to drop, which neither side is timed for.
    std::process::exit(0)
}
