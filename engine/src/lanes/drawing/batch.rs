//! Batches are instances that one draw can serve, and groups are draws that one call can.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Alpha, Class, Maps};
use crate::assets::gpu::{GpuAssets, MapSet, MeshPlace, PageId};
use crate::assets::{Bounds, DataId, MeshData, Part};
use crate::infra::gpu::{Buffer, Gpu, GpuError, MultiDraw};

/// The full mesh and four coarser ones.
const MOST_LEVELS: usize = 5;

/// What must be bound for a draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setting {
    pub class: Class,
    pub maps: MapSet,
    pub page: PageId,
}

pub(crate) struct Batch {
    pub class: Class,
    pub mesh: Arc<MeshData>,
    /// What its instances' poses place: its mesh's box, or a cube that each fits to how it bends.
    pub bounds: Bounds,
    /// One with no textures is all in its instances' looks.
    material: Option<DataId>,
    instances: u32,
    /// Once its mesh and textures are on the GPU.
    pub resident: Option<(Setting, MeshPlace)>,
}

pub(super) struct Group {
    pub setting: Setting,
    pub draws: Range<u32>,
}

/// It matches `Batch` in `cull.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct BatchRow {
    center: [f32; 3],
    first_draw: u32,
    half_size: [f32; 3],
    first_visible: u32,
    errors: [f32; 4],
    levels: u32,
    instances: u32,
    padding: [u32; 2],
}

type Key = (DataId, Option<DataId>, Class);

#[derive(Default)]
pub(crate) struct Batches {
    all: Vec<Option<Batch>>,
    by_key: FxHashMap<Key, u32>,
    vacant: Vec<u32>,
    /// Of all but the blended batches, which the CPU sorts.
    pub(super) groups: Vec<Group>,
    /// For each draw, a level of a batch, where its instances start in a list of visible ones.
    pub(super) first_visible: Vec<u32>,
    pub(super) visible_room: u32,
    /// At full detail, seen or not.
    pub triangles: u64,
    /// Those in the groups.
    pub solid_instances: u32,
    /// Batches, groups, and draws of no instances.
    tables: [Option<Buffer>; 3],
    scratch: Tables,
}

#[derive(Default)]
struct Tables {
    order: Vec<(Setting, DataId, Option<DataId>, usize)>,
    batches: Vec<BatchRow>,
    groups: Vec<[u32; 2]>,
    draws: Vec<wgpu::util::DrawIndexedIndirectArgs>,
}

impl Batches {
    pub fn get(&self, index: u32) -> Option<&Batch> {
        self.all.get(index as usize)?.as_ref()
    }

    /// Those of the batches that can be drawn.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.all.iter().flatten().filter_map(|batch| Some(batch.resident?.0))
    }

    /// The draws that wgpu goes through in one pass over the solid batches.
    pub fn solid_draws(&self, gpu: &Gpu) -> usize {
        match gpu.multi_draw() {
            MultiDraw::Counted => self.groups.len(),
            MultiDraw::Uncounted | MultiDraw::OneByOne => self.first_visible.len(),
        }
    }

    pub(super) fn tables(&self) -> Result<[&Buffer; 3], GpuError> {
        match &self.tables {
            [Some(batches), Some(groups), Some(draws)] => Ok([batches, groups, draws]),
            _ => Err(GpuError::OutOfMemory("instances")),
        }
    }

    pub(super) fn join(&mut self, part: &Part, class: Class) -> u32 {
        let material = (class.maps != Maps::None).then_some(part.material.id);
        let mesh = class.bending.mesh(part);
        let bounds = match part.deform.as_deref().filter(|_| class.bends()) {
            // At about the rig's own size, a pose's scale suits the levels of detail.
            Some(deform) => {
                let half = Vec3::splat(if deform.rig_radius.is_normal() {
                    deform.rig_radius
                } else {
                    1.0
                });
                Bounds { min: -half, max: half }
            }
            None => part.mesh.bounds,
        };
        let index = *self
            .by_key
            .entry((mesh.id, material, class))
            .or_insert_with(|| self.vacant.pop().unwrap_or(self.all.len() as u32));
        self.all.resize_with(self.all.len().max(index as usize + 1), || None);
        let new = || Batch {
            class,
            mesh: Arc::clone(mesh),
            bounds,
            material,
            instances: 0,
            resident: None,
        };
        self.all[index as usize].get_or_insert_with(new).instances += 1;
        index
    }

    pub(super) fn leave(&mut self, index: u32) {
        if let Some(batch) = &mut self.all[index as usize] {
            batch.instances -= 1;
        }
    }

    /// Drops the empty batches, and gives each of the others its place in the GPU's tables.
    pub(super) fn lay_out(&mut self, gpu: &Gpu, assets: &GpuAssets) -> Result<(), GpuError> {
        self.find_residents(assets);
        let Tables { order, batches, groups, draws } = &mut self.scratch;
        order.sort_unstable();
        batches.clear();
        batches.extend(self.all.iter().map(|batch| {
            let Some(Batch { bounds, .. }) = batch else { return BatchRow::default() };
            let (center, half_size) = (bounds.center(), bounds.size() / 2.0);
            BatchRow { center: center.into(), half_size: half_size.into(), ..BatchRow::default() }
        }));
        draws.clear();
        self.groups.clear();
        self.first_visible.clear();
        (self.visible_room, self.solid_instances) = (0, 0);
        let names_instances = gpu.multi_draw() != MultiDraw::OneByOne;
        for &(setting, .., index) in order.iter() {
            let Some(Batch { mesh, instances, resident: Some((_, place)), .. }) = &self.all[index]
            else {
                continue;
            };
            let (first_draw, first_visible) = (draws.len() as u32, self.visible_room);
            self.solid_instances += instances;
            let mut first_index = place.first_index;
            for level in mesh.levels().take(MOST_LEVELS) {
                draws.push(wgpu::util::DrawIndexedIndirectArgs {
                    index_count: level.len() as u32,
                    instance_count: 0,
                    first_index,
                    base_vertex: place.first_vertex as i32,
                    first_instance: if names_instances { self.visible_room } else { 0 },
                });
                self.first_visible.push(self.visible_room);
                first_index += level.len() as u32;
                self.visible_room = self.visible_room.saturating_add(*instances);
            }
            let end = draws.len() as u32;
            match self.groups.last_mut() {
                Some(group) if group.setting == setting => group.draws.end = end,
                _ => self.groups.push(Group { setting, draws: first_draw..end }),
            }
            batches[index] = BatchRow {
                first_draw,
                first_visible,
                errors: std::array::from_fn(|level| {
                    mesh.lods.get(level).map_or(0.0, |it| it.error)
                }),
                levels: end - first_draw,
                instances: *instances,
                ..batches[index]
            };
        }
        groups.clear();
        groups.extend(self.groups.iter().map(|group| [group.draws.start, group.draws.end]));

        let ([for_batches, for_groups, for_draws], usage) =
            (&mut self.tables, wgpu::BufferUsages::STORAGE);
        gpu.fill(for_batches, "batches", usage, batches)?;
        gpu.fill(for_groups, "batches", usage, groups)?;
        gpu.fill(for_draws, "draws", usage, draws)?;
        Ok(())
    }

    fn find_residents(&mut self, assets: &GpuAssets) {
        self.scratch.order.clear();
        self.triangles = 0;
        for (index, place) in self.all.iter_mut().enumerate() {
            if let Some(empty) = place.take_if(|batch| batch.instances == 0) {
                self.by_key.remove(&(empty.mesh.id, empty.material, empty.class));
                self.vacant.push(index as u32);
            }
            let Some(Batch { class, mesh, material, instances, resident, .. }) = place else {
                continue;
            };
            self.triangles += mesh.triangle_count() * u64::from(*instances);
            let places = assets.maps(*material).zip(assets.mesh(mesh.id));
            *resident =
                places.map(|(maps, at)| (Setting { class: *class, maps, page: at.page }, at));
            if let Some((setting, _)) = resident.filter(|_| class.alpha != Alpha::Blend) {
                self.scratch.order.push((setting, mesh.id, *material, index));
            }
        }
    }
}
