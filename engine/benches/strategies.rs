//! Each render and shadow strategy's cost, and how far its picture lies from the best.

use std::error::Error;
use std::path::PathBuf;

use glam::UVec2;
use khora_engine::control::Record;
use khora_engine::infra::gpu::Gpu;
use khora_engine::sdk::prelude::*;

const FRAMES: usize = 9;
const AGENTS: [AgentId; 2] = [AgentId::RENDER, AgentId::SHADOW];

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments =
        std::env::args().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from);
    let scene =
        arguments.next().ok_or("usage: scripts/bench strategies SCENE [FOLDER_FOR_PICTURES]")?;
    let (folder, gpu) = (arguments.next(), Gpu::headless()?);
    println!("{} at 960x540 on {gpu:?}", scene.display());
    let mut engine = Engine::builder().gpu(gpu.clone()).pace(Pace::Stepped { fps: 60.0 }).build();
    engine.load(&scene)?;
    engine.wait_for_assets().into_iter().next().map_or(Ok(()), Err)?;
    let (mut figures, mut totals) = (serde_json::Map::new(), [0.0; 2]);
    for agent in AGENTS {
        let (strategies, mut best) =
            (engine.governor().strategies(agent).collect::<Vec<_>>(), None);
        for (rank, strategy) in strategies.iter().rev().enumerate() {
            engine.governor_mut().pin(agent, Some(*strategy))?;
            let mut times = Vec::new();
            for frame in (0..FRAMES).rev() {
                // Loading the scene again makes every shadow map stale.
                engine.load(&scene)?;
                engine.still_frame(&engine.camera_view(UVec2::new(960, 540)));
                engine.governor_mut().drain_records(|record| match record {
                    Record::Frame(record) if frame + 2 < FRAMES => {
                        times.extend(record.agents.get(agent).and_then(|it| it.gpu_ms))
                    }
                    _ => {}
                });
            }
            times.sort_by(f32::total_cmp);
            let (gpu_ms, picture) = (
                *times.get(times.len() / 2).ok_or("this device has no timestamps")?,
                engine.picture().read(&gpu)?,
            );
            let pairs = picture.iter().zip(best.get_or_insert_with(|| picture.clone()).iter());
            let error = (pairs.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum::<f64>()
                / (picture.len() as f64 * 0.75))
                .sqrt();
            let brightness =
                picture.pixels().flat_map(|it| &it.0[..3]).map(|it| f64::from(*it)).sum::<f64>()
                    / (picture.len() as f64 * 0.75);
            let passes: String = engine
                .governor()
                .passes(agent)
                .map(|it| format!("  {} {:.2}", it.name, it.gpu_ms))
                .collect();
            println!(
                "{agent:<7}{strategy:<8}{gpu_ms:8.2} ms  error {error:5.2}  brightness {brightness:5.1} |{passes}"
            );
            folder.iter().try_for_each(|folder| {
                picture.save(folder.join(format!("{agent}-{strategy}.png")))
            })?;
            figures.extend([
                (format!("{agent}_{strategy}_ms"), gpu_ms.into()),
                (format!("{agent}_{strategy}_error"), error.into()),
            ]);
            totals[0] += if rank == 0 { gpu_ms } else { 0.0 };
            totals[1] += if rank + 1 == strategies.len() { gpu_ms } else { 0.0 };
        }
        engine.governor_mut().pin(agent, None)?;
    }
    figures.insert("top_over_lowest".into(), (totals[0] / totals[1]).into());
    println!("{}", serde_json::Value::from(figures));
    Ok(())
}
