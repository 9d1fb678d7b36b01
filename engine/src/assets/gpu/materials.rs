//! One table of all materials, and the few sets of texture arrays that they read.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sampler::create_sampler;
use super::texels::TextureKey;
use super::texture_pool::{ArrayId, TexturePlace};
use super::textures::Textures;
use crate::assets::layers::LayerFactors;
use crate::assets::{AlphaMode, DataId, MaterialData, Sampler, TextureSlot};
use crate::infra::gpu::{
    Bindings, Bound, Buffer, Gpu, GpuError, Kind, Layout, MemoryUse, Texture, TextureSpec,
};

/// The bindings of `material.wgsl`: the table, then a texture and a sampler for each slot.
pub(crate) const MAPS_LAYOUT: Layout = {
    use Kind::{Map, Sampler, Storage};
    let kinds = &[
        Storage, Map, Sampler, Map, Sampler, Map, Sampler, Map, Sampler, Map, Sampler, Map, Sampler,
    ];
    Layout { stages: wgpu::ShaderStages::VERTEX_FRAGMENT, kinds }
};
/// Compression moves an alpha of 0 or 1 a little, so a cutoff keeps this far from them.
const CUTOFF_MARGIN: f32 = 0.01;
const SLOTS: usize = MaterialData::SHADED_SLOTS;

/// It matches `Slot` in `material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct SlotRow {
    /// The rows that give U and V from both sets of coordinates.
    rows: [[f32; 4]; 2],
    offset: [f32; 2],
    layer: u32,
    padding: u32,
}

impl SlotRow {
    fn of(slot: &TextureSlot, layer: u32) -> Self {
        let [[a, b], [c, d], offset] = slot.transform.matrix().to_cols_array_2d();
        let row = |u, v| if slot.uv_set == 0 { [u, v, 0.0, 0.0] } else { [0.0, 0.0, u, v] };
        Self { rows: [row(a, c), row(b, d)], offset, layer, padding: 0 }
    }
}

/// What instances cannot override. It matches `Material` in `material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct MaterialRow {
    slots: [SlotRow; SLOTS],
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    padding: f32,
    layers: LayersRow,
}

/// It matches `Layers` in `material.wgsl`. A terrain has its four colours here instead.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct LayersRow {
    reflectance: Vec3,
    specular: f32,
    sheen: Vec3,
    sheen_roughness: f32,
    absorption: Vec3,
    thickness: f32,
    transmission: f32,
    ior: f32,
    coat: f32,
    coat_roughness: f32,
}

impl LayersRow {
    fn of(layers: &LayerFactors) -> Self {
        // glTF's 0 stands for an infinite index.
        let ior = if layers.ior < 1.0 { 1e3 } else { layers.ior };
        let kept = layers.attenuation_color.max(Vec3::splat(1e-6));
        Self {
            reflectance: (layers.specular_color * ((ior - 1.0) / (ior + 1.0)).powi(2)).saturate(),
            specular: layers.specular,
            sheen: layers.sheen_color,
            sheen_roughness: layers.sheen_roughness.max(0.07),
            absorption: -kept.ln() / layers.attenuation_distance.max(1e-6),
            thickness: layers.thickness,
            transmission: layers.transmission,
            ior,
            coat: layers.clearcoat,
            coat_roughness: layers.clearcoat_roughness.max(0.05),
        }
    }
}

impl MaterialRow {
    fn of(material: &MaterialData, places: [Option<TexturePlace>; SLOTS]) -> Self {
        let slots = material.shaded_slots();
        // The first row serves all the maps of a material that is mapped by the world.
        let any = slots.into_iter().flatten().next().filter(|_| material.is_world_mapped);
        let slot = |at: usize| {
            Some(SlotRow::of(slots[at].or(any)?, places[at].map_or(0, |place| place.layer)))
        };
        let alpha_cutoff = match material.alpha {
            AlphaMode::Mask(cutoff) if slots[0].is_some() && cutoff > 0.0 && cutoff <= 1.0 => {
                cutoff.clamp(CUTOFF_MARGIN, 1.0 - CUTOFF_MARGIN)
            }
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Opaque | AlphaMode::Blend => 0.0,
        };
        Self {
            slots: std::array::from_fn(|at| slot(at).unwrap_or_default()),
            normal_scale: if places[2].is_some() { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff,
            padding: 0.0,
            layers: match (&material.splat, &material.layers) {
                (Some(splat), _) => bytemuck::cast(**splat),
                (_, Some(layers)) => LayersRow::of(&layers.shaded),
                _ => LayersRow::default(),
            },
        }
    }
}

/// Names the arrays and samplers of one bind group, which materials share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MapSet(usize);

type Maps = [Option<(ArrayId, Sampler)>; SLOTS];

struct Listed {
    data: Weak<MaterialData>,
    row: u32,
    /// None while a texture is on its way.
    maps: Option<MapSet>,
}

/// The first row and the first set serve every material that has no texture, layers or cutoff.
#[derive(Default)]
pub(super) struct Materials {
    listed: FxHashMap<DataId, Listed>,
    vacant_rows: Vec<u32>,
    rows: Vec<MaterialRow>,
    table: Option<Buffer>,
    sets: Vec<Bindings>,
    white: Option<Texture>,
}

impl Materials {
    /// Says whether it is new here.
    pub fn admit(&mut self, material: &Arc<MaterialData>) -> bool {
        let is_plain = material.slots().iter().all(Option::is_none)
            && material.layers.is_none()
            && !matches!(material.alpha, AlphaMode::Mask(_));
        if is_plain || self.listed.contains_key(&material.id) {
            return false;
        }
        let row = self.vacant_rows.pop().unwrap_or(self.listed.len() as u32 + 1);
        self.listed.insert(material.id, Listed { data: Arc::downgrade(material), row, maps: None });
        true
    }

    pub fn row(&self, material: DataId) -> u32 {
        self.listed.get(&material).map_or(0, |listed| listed.row)
    }

    /// The set that a material reads, if it can be drawn.
    pub fn maps(&self, material: Option<DataId>) -> Option<MapSet> {
        let listed = material.and_then(|id| self.listed.get(&id));
        listed.map_or(Some(MapSet::default()), |it| it.maps).filter(|it| it.0 < self.sets.len())
    }

    pub fn group(&self, MapSet(set): MapSet) -> Option<(&wgpu::BindGroup, &[Bound])> {
        self.sets.get(set)?.made()
    }

    pub fn collect(&mut self) {
        let gone = self.listed.extract_if(|_, listed| listed.data.strong_count() == 0);
        self.vacant_rows.extend(gone.map(|(_, listed)| listed.row));
    }

    /// Points every material at its textures as they lie now. One with no copy reads as white.
    pub fn bind(&mut self, gpu: &Gpu, textures: &Textures) -> Result<(), GpuError> {
        self.sets.clear();
        self.rows.resize(1 + self.listed.len() + self.vacant_rows.len(), MaterialRow::default());
        let mut sets = IndexSet::<Maps, FxBuildHasher>::from_iter([[None; SLOTS]]);
        let mut listed: Vec<_> = self.listed.values_mut().collect();
        listed.sort_unstable_by_key(|listed| listed.row);
        for listed in listed {
            listed.maps = None;
            let Some(material) = listed.data.upgrade() else { continue };
            let (keys, slots) = (TextureKey::all_of(&material), material.shaded_slots());
            if keys.into_iter().flatten().any(|key| textures.is_on_its_way(key)) {
                continue;
            }
            let places = keys.map(|key| textures.pool.place(key?));
            self.rows[listed.row as usize] = MaterialRow::of(&material, places);
            let maps = std::array::from_fn(|at| Some((places[at]?.array, slots[at]?.sampler)));
            listed.maps = Some(MapSet(sets.insert_full(maps).0));
        }

        let table =
            gpu.fill(&mut self.table, "materials", wgpu::BufferUsages::STORAGE, &self.rows)?;
        let white = match &mut self.white {
            Some(white) => white,
            none => none.insert(white(gpu)?),
        };
        for maps in sets {
            let mut bound = vec![Bound::from(table)];
            for map in maps {
                let texture = map.and_then(|(array, _)| textures.pool.texture(array));
                let how = map.map(|(_, sampler)| sampler).unwrap_or_default();

                bound.extend([
                    texture.unwrap_or(white).into(),
                    Bound::Sampler(create_sampler(gpu, how)),
                ]);
            }
            let mut bindings = Bindings::default();
            bindings.group(gpu, MAPS_LAYOUT, &bound);
            self.sets.push(bindings);
        }
        Ok(())
    }
}

fn white(gpu: &Gpu) -> Result<Texture, GpuError> {
    let spec = TextureSpec {
        layers: gpu.has_layered_textures().then_some(1),
        ..TextureSpec::data("texture", UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm)
    };
    let white = gpu.texture(MemoryUse::Assets, spec)?;
    white.write(gpu, (0, 0), &[255; 4]);
    Ok(white)
}
