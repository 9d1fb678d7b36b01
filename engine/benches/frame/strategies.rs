//! A level under each strategy, with the CPU's and the GPU's time apart.

use std::collections::BTreeMap;
use std::error::Error;

use khora_engine::control::Record;
use khora_engine::core::StrategyId;
use khora_engine::sdk::prelude::*;
use serde_json::json;

use crate::workload::Workload;

const WITH_SHADOWS: [(&str, &str); 5] = [
    ("minimal", "low"),
    ("low", "low"),
    ("medium", "medium"),
    ("high", "high"),
    ("ultra", "ultra"),
];
/// After a switch, these make the strategy's targets and first shadow maps.
const SETTLING_FRAMES: usize = 3;

/// Prints each strategy's means as one line of JSON.
pub fn measure(engine: &mut Engine, work: &Workload) -> Result<(), Box<dyn Error>> {
    let matched = [("matched", "matched")];
    let mut results = BTreeMap::new();
    for (render, shadow) in if work.has("matched") { &matched[..] } else { &WITH_SHADOWS } {
        engine.governor_mut().pin(AgentId::RENDER, Some(StrategyId::new(render)))?;
        engine.governor_mut().pin(AgentId::SHADOW, Some(StrategyId::new(shadow)))?;
        let mut means = BTreeMap::<String, f32>::new();
        for frame in 0..SETTLING_FRAMES + work.frames {
            engine.frame(Some(&engine.camera_view(work.size.into())));
            let weight = f32::from(frame >= SETTLING_FRAMES) / work.frames as f32;
            let mut add =
                |name: &str, value: f32| *means.entry(name.into()).or_default() += weight * value;
            let mut drawn = Vec::new();
            engine.governor_mut().drain_records(|record| {
                let Record::Frame(frame) = record else { return };
                add("cpu_ms", frame.cpu_ms);
                add("gpu_ms", frame.gpu_ms.unwrap_or(f32::NAN));
                for (id, agent) in frame.agents.iter() {
                    add(&format!("cpu_ms of {id}"), agent.cpu_ms);
                    add("calls", agent.draw_calls as f32);
                    add(
                        "asset_mb",
                        f32::from(id == AgentId::ASSET) * agent.vram_bytes as f32 / 1e6,
                    );
                    drawn.extend((agent.gpu_ms != Some(0.0)).then_some(id));
                }
            });
            for pass in drawn.into_iter().flat_map(|agent| engine.governor().passes(agent)) {
                add(&format!("gpu_ms of {}", pass.name), pass.gpu_ms);
            }
        }
        results.insert(render, means);
    }
    println!("{}", json!(results));
    Ok(())
}
