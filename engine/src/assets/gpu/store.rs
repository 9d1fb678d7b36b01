//! Which assets are resident, and which are waiting to be.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::material::{GpuMaterial, MaterialFactory, texture_spec, upload_texture};
use super::mesh::GpuMesh;
use crate::assets::{DataId, MaterialData, MeshData, ModelData, TextureData};
use crate::infra::gpu::{Gpu, GpuError, Texture};

/// Data that was asked for, and its copy once that is uploaded.
struct Residence<Data, Copy> {
    data: Weak<Data>,
    copy: Option<Copy>,
}

struct Table<Data, Copy>(FxHashMap<DataId, Residence<Data, Copy>>);

impl<Data, Copy> Default for Table<Data, Copy> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Data, Copy> Table<Data, Copy> {
    /// Says whether the data is new here.
    fn admit(&mut self, id: DataId, data: &Arc<Data>) -> bool {
        let new = !self.0.contains_key(&id);
        if new {
            self.0.insert(id, Residence { data: Arc::downgrade(data), copy: None });
        }
        new
    }

    fn copy(&self, id: DataId) -> Option<&Copy> {
        self.0.get(&id)?.copy.as_ref()
    }

    fn fill(
        &mut self,
        id: DataId,
        upload: impl FnOnce(&Data) -> Result<Copy, GpuError>,
    ) -> Result<(), GpuError> {
        if let Some(held) = self.0.get_mut(&id)
            && let Some(data) = held.data.upgrade()
        {
            held.copy = Some(upload(&data)?);
        }
        Ok(())
    }

    fn live(&self) -> impl Iterator<Item = Arc<Data>> {
        self.0.values().filter_map(|held| held.data.upgrade())
    }

    fn collect(&mut self) {
        self.0.retain(|_, held| held.data.strong_count() > 0);
    }
}

#[derive(Clone, Copy)]
enum Job {
    Mesh(DataId),
    Texture(DataId),
    Material(DataId),
}

/// The models in video memory. It is a resource, and the renderer draws only what is here.
#[derive(Default)]
pub struct GpuAssets {
    meshes: Table<MeshData, GpuMesh>,
    textures: Table<TextureData, Texture>,
    materials: Table<MaterialData, GpuMaterial>,
    factory: Option<MaterialFactory>,
    jobs: VecDeque<Job>,
    /// What found no room, and is tried again when some may have been made.
    refused: Vec<Job>,
    max_texture_side: Option<u32>,
    /// Answers of `vram_bytes_at` that still hold.
    totals: FxHashMap<u32, u64>,
    generation: u64,
    /// Whether the want of memory has been told, for what is left out and for what is made smaller.
    has_told_of_refusal: bool,
    has_told_of_shrinking: bool,
}

impl GpuAssets {
    /// Queues whatever of `model` is not yet resident or queued.
    pub fn request(&mut self, model: &ModelData) {
        self.totals.clear();
        for part in &model.parts {
            if self.meshes.admit(part.mesh.id, &part.mesh) {
                self.jobs.push_back(Job::Mesh(part.mesh.id));
            }
            if self.materials.admit(part.material.id, &part.material) {
                for slot in part.material.slots().into_iter().flatten() {
                    if self.textures.admit(slot.texture.id, &slot.texture) {
                        self.jobs.push_back(Job::Texture(slot.texture.id));
                    }
                }
                self.jobs.push_back(Job::Material(part.material.id));
            }
        }
    }

    /// How many meshes, textures and materials are queued.
    pub fn pending(&self) -> usize {
        self.jobs.len()
    }

    /// Uploads at least one queued thing, then more while `may_go_on`.
    /// A texture that finds no room is made smaller; anything else is an error, and waits for
    /// memory to be freed.
    pub fn upload_while(
        &mut self,
        gpu: &Gpu,
        may_go_on: impl Fn() -> bool,
    ) -> Result<(), GpuError> {
        let mut outcome = Ok(());
        while let Some(job) = self.jobs.pop_front() {
            self.generation += 1;
            if let Err(error) = self.run(gpu, job) {
                let is_full = matches!(error, GpuError::OutOfMemory(_));
                if is_full && !std::mem::replace(&mut self.has_told_of_refusal, true) {
                    tracing::warn!("Part of a model is not drawn: {error}");
                }
                self.refused.push(job);
                outcome = Err(error);
            }
            if self.jobs.is_empty() || !may_go_on() {
                // Staging memory is freed only after a submission.
                gpu.queue().submit([]);
                break;
            }
        }
        outcome
    }

    /// Limits the longer side of every texture, and queues those that it changes. The old ones
    /// are drawn until the new ones are in.
    pub fn set_max_texture_size(&mut self, side: u32) {
        let before = self.max_texture_side.replace(side).unwrap_or(u32::MAX);
        if before == side {
            return;
        }
        let changes =
            |data: &TextureData| texture_spec(data, before).size != texture_spec(data, side).size;
        let textures = self.textures.live().filter(|texture| changes(texture));
        self.jobs.extend(textures.map(|texture| Job::Texture(texture.id)));
        let materials = self.materials.live().filter(|material| {
            material.slots().into_iter().flatten().any(|slot| changes(&slot.texture))
        });
        self.jobs.extend(materials.map(|material| Job::Material(material.id)));
        self.jobs.extend(self.refused.drain(..));
    }

    /// The video memory that all requested data would take with textures limited to `side`.
    pub fn vram_bytes_at(&mut self, side: u32) -> u64 {
        let bytes = self.totals.get(&side).copied().unwrap_or_else(|| self.count_bytes_at(side));
        *self.totals.entry(side).or_insert(bytes)
    }

    fn count_bytes_at(&self, side: u32) -> u64 {
        let textures = self.textures.live().map(|texture| texture_spec(&texture, side).bytes());
        let meshes = self.meshes.live().map(|mesh| {
            let coarser: usize = mesh.lods.iter().map(|lod| lod.indices.len()).sum();
            mesh.positions.len() as u64 * GpuMesh::LAYOUT.array_stride
                + ((mesh.indices.len() + coarser) * size_of::<u32>()) as u64
        });
        textures.chain(meshes).sum()
    }

    /// Frees the copies of data that nothing holds any more.
    pub fn collect(&mut self) {
        let before = self.meshes.0.len() + self.textures.0.len();
        self.meshes.collect();
        self.materials.collect();
        self.textures.collect();
        if self.meshes.0.len() + self.textures.0.len() < before {
            self.totals.clear();
            self.jobs.extend(self.refused.drain(..));
        }
    }

    /// Changes whenever something is uploaded.
    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn mesh(&self, id: DataId) -> Option<&GpuMesh> {
        self.meshes.copy(id)
    }

    pub(crate) fn material(&self, id: DataId) -> Option<&GpuMaterial> {
        self.materials.copy(id)
    }

    fn run(&mut self, gpu: &Gpu, job: Job) -> Result<(), GpuError> {
        match job {
            Job::Mesh(id) => self.meshes.fill(id, |mesh| GpuMesh::upload(gpu, mesh)),
            Job::Texture(id) => {
                let side = self.max_texture_side.unwrap_or(u32::MAX);
                self.textures.fill(id, |texture| {
                    let copy = upload_texture(gpu, texture, side)?;
                    if copy.extent() != texture_spec(texture, side).size
                        && !std::mem::replace(&mut self.has_told_of_shrinking, true)
                    {
                        let name = &texture.name;
                        tracing::warn!(
                            "The graphics device has no room for the texture {name:?} at its \
                             full size; any such texture is drawn smaller"
                        );
                    }
                    Ok(copy)
                })
            }
            Job::Material(id) => {
                let factory = match &mut self.factory {
                    Some(factory) => factory,
                    none => none.insert(MaterialFactory::new(gpu)?),
                };
                let find = |texture: &TextureData| self.textures.copy(texture.id);
                self.materials.fill(id, |material| factory.build(gpu, material, find))
            }
        }
    }
}
