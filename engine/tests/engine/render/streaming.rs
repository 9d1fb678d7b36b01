//! In real time, frames go on while shaders and textures are made.

use glam::UVec2;
use khora_engine::infra::gpu::Gpu;
use khora_engine::sdk::prelude::*;

use super::{SIDE, block, differing, pools};
use crate::support::*;

#[test]
fn a_new_kind_of_surface_has_a_stand_in_at_first_and_then_its_own_look() {
    let (gpu, folder) = (Gpu::headless().unwrap(), tempfile::tempdir().unwrap());
    let mut engine = builder().gpu(gpu.clone()).pace(Pace::RealTime).build();
    for (agent, strategy) in
        [(AgentId::RENDER, "high"), (AgentId::SHADOW, "low"), (AgentId::ASSET, "eager")]
    {
        pin(&mut engine, agent, strategy);
    }
    let mut scene =
        vec![block(Vec3::Y, Vec3::splat(3.0), r#""Mesh": (), "Material": (color: (1, 0, 0))"#)];
    scene.extend(pools::cards(folder.path(), 3, 256));
    engine.load_text(&super::numbered(&scene)).unwrap();
    let view = engine.camera_view(UVec2::splat(SIDE));
    let frame = |engine: &mut Engine| {
        engine.frame(Some(&view));
        engine.picture().read(&gpu).unwrap()
    };
    let settle = |engine: &mut Engine| {
        eventually(|| !frame(engine).is_empty() && !engine.is_busy());
        let settled = frame(engine);
        engine.still_frame(&view);
        assert_eq!(differing(&settled, &engine.picture().read(&gpu).unwrap(), 0), 0);
        settled
    };
    let solid = settle(&mut engine);

    set(engine.document_mut(), "0", "Material.opacity", "0.3");
    engine.sync();
    let (meanwhile, middle) = (frame(&mut engine), (SIDE / 2, SIDE / 2));
    assert!(engine.is_busy() && meanwhile[middle][0] > 2 * meanwhile[middle][1].min(100));
    let blended = settle(&mut engine);
    assert!(blended[middle] != meanwhile[middle] && blended[middle] != solid[middle]);
    assert_eq!(gpu.error_count(), 0);
}
