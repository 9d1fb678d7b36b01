//! A crowd, and what each animation strategy costs and gets wrong.

use std::collections::BTreeMap;
use std::error::Error;

use image::RgbaImage;
use khora_engine::assets::{ModelData, load_now};
use khora_engine::control::Record;
use khora_engine::sdk::prelude::*;
use serde_json::json;

use crate::workload::Workload;

type Done = Result<(), Box<dyn Error>>;

/// By then every character has had its turn, under any strategy.
const SETTLING_FRAMES: usize = 16;
/// It shares no factor with a strategy's period.
const FRAMES_A_PICTURE: usize = 23;

pub fn gather(world: &mut World, work: &Workload) -> Done {
    let path = work.file(".glb").ok_or("a crowd needs a model")?;
    let clips = load_now::<ModelData>(path)?.data.clips.clone();
    if clips.is_empty() {
        return Err(format!("{path} has no clips").into());
    }
    world.spawn_batch(work.characters(clips.len()).map(|it| {
        let (clip, rotation) = (&clips[it.clip], Vec3::Y * it.turn_degrees);
        let time = it.phase * clip.duration;
        (
            Transform { translation: it.at.into(), rotation, scale: Vec3::splat(it.scale) },
            Model { path: AssetPath::new(path) },
            Animator { clip: clip.name.to_string(), time, ..Animator::default() },
        )
    }));
    Ok(())
}

/// Plays the same frames under each strategy, and prints their means as one line of JSON.
pub fn measure(
    engine: &mut Engine,
    work: &Workload,
    start: fn(&mut Engine, &Workload) -> Done,
) -> Done {
    let strategies: Vec<_> = engine.governor().strategies(AgentId::ANIMATION).collect();
    let (mut results, mut best) = (BTreeMap::new(), None);
    for strategy in strategies.into_iter().rev() {
        engine.governor_mut().pin(AgentId::ANIMATION, Some(strategy))?;
        start(engine, work)?;
        let (mut means, mut pictures) = (BTreeMap::<&str, f32>::new(), Vec::new());
        for frame in 0..SETTLING_FRAMES + work.frames {
            engine.frame(Some(&engine.camera_view(work.size.into())));
            let weight = f32::from(frame >= SETTLING_FRAMES) / work.frames as f32;
            engine.governor_mut().drain_records(|record| {
                let Record::Frame(frame) = record else { return };
                let own = frame.agents.get(AgentId::ANIMATION).map_or(f32::NAN, |it| it.cpu_ms);
                let gpu_ms = frame.gpu_ms.unwrap_or(f32::NAN);
                for (name, ms) in [("agent_ms", own), ("cpu_ms", frame.cpu_ms), ("gpu_ms", gpu_ms)]
                {
                    *means.entry(name).or_default() += weight * ms;
                }
            });
            if (frame + 1) % FRAMES_A_PICTURE == 0 {
                pictures.push(engine.picture().read(engine.gpu().ok_or("there is no GPU")?)?);
            }
        }
        means.insert("error", error(&pictures, best.get_or_insert_with(|| pictures.clone())));
        results.insert(strategy.to_string(), means);
    }
    println!("{}", json!(results));
    Ok(())
}

/// The root mean square difference of the colours, out of 255.
fn error(pictures: &[RgbaImage], best: &[RgbaImage]) -> f32 {
    let pairs = pictures.iter().zip(best).flat_map(|(a, b)| a.iter().zip(b.iter()));
    let sum: f64 = pairs.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    (sum / pictures.iter().map(|it| it.len() as f64 * 0.75).sum::<f64>()).sqrt() as f32
}
