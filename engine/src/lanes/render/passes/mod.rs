//! The built-in passes, one a file. `grid` is part of `lines`; `blending`, `glass`,
//! `resolve` and `surface_pipelines` are part of `surfaces`.

mod blending;
mod bloom;
mod cull;
mod depth;
mod edges;
mod glass;
mod grid;
mod heat;
mod interface;
mod lamps;
mod lines;
mod occlusion;
mod outline;
mod particles;
mod patches;
mod resolve;
mod surface_pipelines;
mod surfaces;
mod tone_map;
mod upscale;

use super::Pass;

/// In the order in which they run.
pub(crate) fn built_in_passes() -> Vec<Box<dyn Pass>> {
    vec![
        Box::new(cull::Cull::default()),
        Box::new(depth::EarlyDepth),
        Box::new(occlusion::Occlusion),
        Box::new(lamps::Lamps::default()),
        Box::new(surfaces::Surfaces::default()),
        Box::new(particles::ParticlePass::default()),
        Box::new(bloom::Bloom),
        Box::new(tone_map::ToneMap),
        Box::new(edges::EdgeFilter),
        Box::new(upscale::Upscale),
        Box::new(heat::Heat::default()),
        Box::new(patches::Patches::default()),
        Box::new(lines::Lines::default()),
        Box::new(outline::Outline),
        Box::new(interface::Interface::default()),
    ]
}
