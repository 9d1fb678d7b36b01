//! The time to import one model, with Draco and without.

use std::error::Error;
use std::time::Instant;

use khora_engine::assets::{ModelData, load_now};
use serde_json::json;

use crate::draco;

const SIDE: u32 = 256;
const RUNS: usize = 5;

pub fn measure() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let mut medians = Vec::new();
    for (name, file) in ["plain", "Draco"].iter().zip(draco::twins(folder.path(), SIDE)?) {
        let (mut times, mut triangles) = (Vec::new(), 0);
        for _ in 0..RUNS {
            let start = Instant::now();
            triangles = load_now::<ModelData>(&file)?.data.triangle_count();
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
        times.sort_by(f64::total_cmp);
        let (ms, kb) = (times[RUNS / 2], file.with_extension("bin").metadata()?.len() / 1000);
        println!("{name:<6}{triangles} triangles in {kb:5} kB import in {ms:6.1} ms");
        medians.push(ms);
    }
    println!("{}", json!({"draco_over_plain": (100.0 * medians[1] / medians[0]).round() / 100.0}));
    Ok(())
}
