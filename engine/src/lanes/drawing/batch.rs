//! Instances that one draw call can serve.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use crate::assets::gpu::GpuMesh;
use crate::assets::{AlphaMode, DataId, MeshData, Part, Topology};
use crate::components::Material;

/// The full mesh and four coarser ones.
const MOST_LEVELS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Alpha {
    Opaque,
    Mask,
    Blend,
}

/// Which of a material's textures its shader reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Maps {
    None,
    Color,
    All,
}

/// All about a batch that needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class {
    pub alpha: Alpha,
    pub maps: Maps,
    pub topology: Topology,
    pub is_double_sided: bool,
    pub is_mirrored: bool,
}

impl Class {
    pub const BUFFERS: &[Option<wgpu::VertexBufferLayout<'static>>] = &[
        Some(GpuMesh::LAYOUT),
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<u32>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![5 => Uint32],
        }),
    ];

    pub(super) fn of(part: &Part, own: Option<&Material>, is_mirrored: bool) -> Self {
        let alpha = match part.material.alpha {
            _ if own.is_some_and(|own| own.opacity < 1.0) => Alpha::Blend,
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask(_) => Alpha::Mask,
            AlphaMode::Blend => Alpha::Blend,
        };
        let maps = match part.material.slots() {
            [None, None, None, None, None] => Maps::None,
            [_, None, None, None, None] => Maps::Color,
            _ => Maps::All,
        };
        let is_double_sided = part.material.double_sided || own.is_some_and(|own| own.double_sided);
        Self { alpha, maps, topology: part.mesh.topology, is_double_sided, is_mirrored }
    }

    pub fn primitive(self) -> wgpu::PrimitiveState {
        wgpu::PrimitiveState {
            topology: match self.topology {
                Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                Topology::Lines => wgpu::PrimitiveTopology::LineList,
                Topology::Points => wgpu::PrimitiveTopology::PointList,
            },
            front_face: if self.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!self.is_double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        }
    }
}

pub(crate) struct Batch {
    pub class: Class,
    pub mesh: Arc<MeshData>,
    pub material: DataId,
    pub instances: u32,
    /// Where its draws, one a level, and its lists of visible instances start.
    pub first_draw: u32,
    pub first_visible: u32,
}

impl Batch {
    pub fn levels(&self) -> u32 {
        (1 + self.mesh.lods.len()).min(MOST_LEVELS) as u32
    }
}

/// It matches `Batch` in `cull.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct BatchRow {
    center: [f32; 3],
    first_draw: u32,
    half_size: [f32; 3],
    first_visible: u32,
    errors: [f32; 4],
    levels: u32,
    instances: u32,
    padding: [u32; 2],
}

/// As wgpu reads an indexed indirect draw.
pub(super) type DrawRow = [u32; 5];

#[derive(Default)]
pub(crate) struct Batches {
    all: Vec<Option<Batch>>,
    by_key: FxHashMap<(DataId, DataId, Class), u32>,
    vacant: Vec<u32>,
    /// The batches that the GPU culls, sorted by pipeline and material.
    order: Vec<u32>,
    pub(super) rows: Vec<BatchRow>,
    pub(super) draws: Vec<DrawRow>,
    pub(super) visible_room: u32,
    pub triangles: u64,
}

impl Batches {
    pub fn get(&self, index: u32) -> Option<&Batch> {
        self.all.get(index as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Batch> {
        self.all.iter().flatten()
    }

    /// The draw calls that one pass over the solid batches takes.
    pub fn solid_draws(&self) -> usize {
        self.draws.len()
    }

    /// All but the blended ones, which are sorted and drawn by the CPU's list.
    pub fn solid(&self) -> impl Iterator<Item = &Batch> {
        self.order.iter().filter_map(|index| self.get(*index))
    }

    pub(super) fn join(&mut self, part: &Part, class: Class) -> u32 {
        let key = (part.mesh.id, part.material.id, class);
        let index = match self.by_key.get(&key) {
            Some(index) => *index,
            None => {
                let index = self.vacant.pop().unwrap_or(self.all.len() as u32);
                if index as usize == self.all.len() {
                    self.all.push(None);
                }
                self.by_key.insert(key, index);
                index
            }
        };
        let (mesh, material) = (&part.mesh, part.material.id);
        let new = || Batch {
            class,
            mesh: Arc::clone(mesh),
            material,
            instances: 0,
            first_draw: 0,
            first_visible: 0,
        };
        self.all[index as usize].get_or_insert_with(new).instances += 1;
        index
    }

    pub(super) fn leave(&mut self, index: u32) {
        for batch in self.all[index as usize].iter_mut() {
            batch.instances -= 1;
        }
    }

    /// Drops the empty batches, and gives each of the others its place in the GPU's tables.
    pub(super) fn lay_out(&mut self) {
        self.order.clear();
        self.rows.clear();
        self.draws.clear();
        (self.visible_room, self.triangles) = (0, 0);
        for (index, place) in (0..).zip(&mut self.all) {
            if let Some(empty) = place.take_if(|batch| batch.instances == 0) {
                self.by_key.remove(&(empty.mesh.id, empty.material, empty.class));
                self.vacant.push(index);
            }
            self.triangles +=
                place.as_ref().map_or(0, |it| it.mesh.triangle_count() * u64::from(it.instances));
            let Some(batch) = place.as_mut().filter(|batch| batch.class.alpha != Alpha::Blend)
            else {
                self.rows.push(BatchRow::default());
                continue;
            };
            (batch.first_draw, batch.first_visible) = (self.draws.len() as u32, self.visible_room);
            let mesh = &batch.mesh;
            let lists =
                std::iter::once(&mesh.indices).chain(mesh.lods.iter().map(|lod| &lod.indices));
            let mut first_index = 0;
            for list in lists.take(MOST_LEVELS) {
                self.draws.push([list.len() as u32, 0, first_index, 0, 0]);
                first_index += list.len() as u32;
            }
            self.visible_room = self.visible_room.saturating_add(batch.levels() * batch.instances);
            self.order.push(index);
            self.rows.push(BatchRow {
                center: mesh.bounds.center().into(),
                first_draw: batch.first_draw,
                half_size: (mesh.bounds.size() / 2.0).into(),
                first_visible: batch.first_visible,
                errors: std::array::from_fn(|level| {
                    mesh.lods.get(level).map_or(0.0, |lod| lod.error)
                }),
                levels: batch.levels(),
                instances: batch.instances,
                padding: [0; 2],
            });
        }
        let all = &self.all;
        self.order.sort_unstable_by_key(|index| {
            all[*index as usize].as_ref().map(|it| (it.class, it.material, it.mesh.id))
        });
    }
}
