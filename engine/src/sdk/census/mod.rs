//! Counting the work that each entity causes.

mod raster;
mod sight;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Engine;
use crate::assets::DataId;
use crate::assets::gpu::GpuAssets;
use crate::data::Entity;
use crate::lanes::drawing::Lights;
use crate::lanes::physics::Physics;
use crate::lanes::shadow::ShadowMapper;
use crate::view::RenderView;
use sight::Shaded;

/// The work that one entity causes. Pixels are in pictures: 0.5 is half of the view's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Workload {
    /// Those drawn at top quality, once hidden parts are left out and far ones made coarser.
    pub triangles: u64,
    /// The pixels that its solid surfaces fill.
    pub cover: f32,
    /// The pixels of its blended and cut-out surfaces, each layer counted.
    pub layers: f32,
    /// The pixels, of any surface, that its light is worked out for.
    pub lit: f32,
    /// Its light's shadow maps that were drawn anew, parts of maps as parts.
    pub shadow_maps: f32,
    /// The colliders that its body touches, if it has one that is awake.
    pub contacts: Option<u32>,
}

/// What a frame had to do, by whose it was.
#[derive(Debug, Default)]
pub struct Census {
    workloads: Workloads,
    vram_bytes: FxHashMap<DataId, u64>,
}

#[derive(Debug, Default)]
struct Workloads(IndexMap<Entity, Workload, FxBuildHasher>);

impl Workloads {
    fn of(&mut self, entity: Entity) -> &mut Workload {
        self.0.entry(entity).or_default()
    }
}

impl Census {
    /// Each entity that caused any work.
    pub fn workloads(&self) -> impl Iterator<Item = (Entity, &Workload)> {
        self.workloads.0.iter().map(|(entity, workload)| (*entity, workload))
    }

    /// The video memory that a mesh or a texture holds.
    pub fn vram_bytes(&self, data: DataId) -> u64 {
        self.vram_bytes.get(&data).copied().unwrap_or(0)
    }
}

impl Engine {
    /// Counts the work of the latest frame, which was given `view`. It draws a coarse picture on the
    /// CPU, and so takes some milliseconds.
    pub fn census(&self, view: &RenderView) -> Census {
        let (mut workloads, resources) = (Workloads::default(), &self.resources);
        let shaded = Shaded::count(self.world(), view, &mut workloads);
        if let Some((lights, shadows)) =
            resources.get::<Lights>().zip(resources.get::<ShadowMapper>())
        {
            let lamps = || lights.in_view.iter().filter_map(|at| lights.lamps.get(*at));
            let lit = lamps().map(|lamp| (lamp, shaded.within_reach_of(lamp)));
            for (lamp, lit) in lit.chain(lights.suns.iter().map(|sun| (sun, shaded.total()))) {
                if let Some(owner) = lamp.owner {
                    workloads.of(owner).lit += lit;
                }
            }
            for (lamp_at, share) in shadows.redrawn() {
                let caster = match lamp_at {
                    Some(at) => lamps().find(|lamp| lamp.position == at && lamp.casts_shadows),
                    None => lights.suns.first(),
                };
                if let Some(owner) = caster.and_then(|it| it.owner) {
                    workloads.of(owner).shadow_maps += share;
                }
            }
        }
        if let Some(physics) = resources.get::<Physics>() {
            for (entity, contacts) in physics.awake_bodies() {
                workloads.of(entity).contacts = Some(contacts);
            }
        }
        let vram_bytes =
            resources.get::<GpuAssets>().map(|it| it.bytes_by_id()).unwrap_or_default();
        Census { workloads, vram_bytes }
    }
}
