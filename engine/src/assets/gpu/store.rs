//! Which assets are resident, and which are waiting to be.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::materials::{MapSet, Materials};
use super::mesh_pool::{MeshPlace, MeshPool, PageId};
use super::texels::TextureKey;
use super::textures::{Meanwhile, Textures};
use crate::assets::{DataId, MeshData, ModelData};
use crate::infra::gpu::{Bound, Gpu, GpuError};

/// The models in video memory. It is a resource, and the renderer draws only what is here.
#[derive(Default)]
pub struct GpuAssets {
    wanted_meshes: FxHashMap<DataId, Weak<MeshData>>,
    queued_meshes: VecDeque<Weak<MeshData>>,
    /// Those that the engine has made since the last frame.
    generated_meshes: Vec<Weak<MeshData>>,
    /// Those that found no room, and are tried again when some may have been made.
    refused_meshes: Vec<Weak<MeshData>>,
    meshes: MeshPool,
    textures: Textures,
    materials: Materials,
    has_unbound_materials: bool,
    max_texture_side: Option<u32>,
    /// Uploads stop once so many bytes are resident.
    pub(crate) memory_limit: Option<u64>,
    /// Answers of `vram_bytes_at` that still hold.
    totals: FxHashMap<u32, u64>,
    generation: u64,
    has_told_of_refusal: bool,
}

impl GpuAssets {
    /// Queues whatever of `model` is not yet resident or queued.
    pub fn request(&mut self, gpu: &Gpu, model: &ModelData) {
        let before = self.textures.pending();
        for part in &model.parts {
            self.request_mesh(&part.mesh);
            if self.materials.admit(&part.material) {
                self.has_unbound_materials = true;
                let slots = TextureKey::all_of(&part.material)
                    .into_iter()
                    .zip(part.material.shaded_slots());
                for (key, slot) in slots.filter_map(|(key, slot)| key.zip(slot)) {
                    self.textures.request(gpu, key, &slot.texture);
                }
            }
        }
        if before != self.textures.pending() {
            self.totals.clear();
        }
    }

    pub(crate) fn request_mesh(&mut self, mesh: &Arc<MeshData>) {
        if self.wanted_meshes.insert(mesh.id, Arc::downgrade(mesh)).is_none() {
            match mesh.is_generated {
                true => self.generated_meshes.push(Arc::downgrade(mesh)),
                false => self.queued_meshes.push_back(Arc::downgrade(mesh)),
            }
            self.totals.clear();
        }
    }

    /// Uploads the meshes that the engine has just made, or what is being sculpted or pushed would
    /// flicker. Those that find no room join the queue.
    pub(crate) fn upload_generated(&mut self, gpu: &Gpu) {
        while let Some(wanted) = self.generated_meshes.pop() {
            let (Some(mesh), room) = (wanted.upgrade(), self.room()) else { continue };
            let rest = self.generated_meshes.iter().filter_map(Weak::upgrade);
            let to_follow = || rest.map(|it| it.packed_bytes()).sum();
            if room == 0 || self.meshes.add(gpu, &mesh, to_follow, room).is_err() {
                self.queued_meshes.push_back(wanted);
            }
            self.generation += 1;
        }
    }

    /// How many things are queued or being made.
    pub fn pending(&self) -> usize {
        self.queued_meshes.len() + self.textures.pending() + usize::from(self.has_unbound_materials)
    }

    /// The bytes that may still be uploaded.
    pub(crate) fn room(&self) -> u64 {
        self.memory_limit
            .unwrap_or(u64::MAX)
            .saturating_sub(self.meshes.bytes + self.textures.pool.bytes)
    }

    /// Uploads one thing that is ready, then more while `may_go_on`.
    /// A texture that finds no room is made smaller; anything else is an error, and waits for
    /// memory to be freed.
    pub(crate) fn upload_while(
        &mut self,
        gpu: &Gpu,
        meanwhile: Meanwhile,
        may_go_on: impl Fn() -> bool,
    ) -> Result<(), GpuError> {
        let (mut outcome, mut has_uploaded) = (Ok(()), false);
        while self.pending() > 0 && self.room() > 0 && (!has_uploaded || may_go_on()) {
            match self.upload_next(gpu, meanwhile) {
                Ok(false) => break,
                Ok(true) => {}
                Err(error) => outcome = Err(error),
            }
            has_uploaded = true;
        }
        if has_uploaded || self.has_unbound_materials {
            outcome = outcome.and(self.bind_materials(gpu));
            // Staging memory is freed only after a submission.
            gpu.queue().submit([]);
        }
        if let Err(error @ GpuError::OutOfMemory(_)) = &outcome
            && !std::mem::replace(&mut self.has_told_of_refusal, true)
        {
            tracing::warn!("Part of a model is not drawn: {error}");
        }
        outcome
    }

    /// Limits the longer side of every texture, and queues those that it changes.
    pub fn set_max_texture_size(&mut self, side: u32) {
        if self.max_texture_side.replace(side).unwrap_or(u32::MAX) != side {
            self.textures.set_max_side(side);
            self.queued_meshes.extend(self.refused_meshes.drain(..));
        }
    }

    /// The video memory that all requested data would take with textures limited to `side`.
    pub fn vram_bytes_at(&mut self, side: u32) -> u64 {
        *self.totals.entry(side).or_insert_with(|| {
            let meshes = self.wanted_meshes.values().filter_map(Weak::upgrade);
            meshes.map(|mesh| mesh.packed_bytes().element_sum()).sum::<u64>()
                + self.textures.bytes_at(side)
        })
    }

    /// The video memory of each mesh and each texture.
    pub(crate) fn bytes_by_id(&self) -> FxHashMap<DataId, u64> {
        let meshes = self.wanted_meshes.values().filter_map(Weak::upgrade);
        let mut all: FxHashMap<_, _> =
            meshes.map(|mesh| (mesh.id, mesh.packed_bytes().element_sum())).collect();
        for (id, bytes) in self.textures.resident_bytes() {
            *all.entry(id).or_default() += bytes;
        }
        all
    }

    /// Frees the copies of data that nothing holds any more.
    pub fn collect(&mut self, gpu: &Gpu) {
        let before = self.wanted_meshes.len();
        self.wanted_meshes.retain(|_, mesh| mesh.strong_count() > 0);
        self.materials.collect();
        if !self.textures.collect(gpu) && self.wanted_meshes.len() == before {
            return;
        }
        self.meshes.retain(gpu, |id| self.wanted_meshes.contains_key(&id));
        self.totals.clear();
        self.queued_meshes.extend(self.refused_meshes.drain(..));
        self.textures.queue_misfits();
        // The next upload tries again, and tells of a failure.
        self.has_unbound_materials = self.bind_materials(gpu).is_err();
    }

    /// Changes whenever something is uploaded or moved.
    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn mesh(&self, id: DataId) -> Option<MeshPlace> {
        self.meshes.place(id)
    }

    /// Its place in the table of materials. The first serves all that need no place of their own.
    pub(crate) fn material_row(&self, id: DataId) -> u32 {
        self.materials.row(id)
    }

    /// The textures that a material reads, if it can be drawn.
    pub(crate) fn maps(&self, material: Option<DataId>) -> Option<MapSet> {
        self.materials.maps(material)
    }

    pub(crate) fn bind_page(&self, pass: &mut wgpu::RenderPass<'_>, page: PageId) {
        self.meshes.bind(pass, page);
    }

    pub(crate) fn bind_maps(&self, pass: &mut wgpu::RenderPass<'_>, maps: MapSet) {
        pass.set_bind_group(1, self.materials.group(maps).map(|(group, _)| group), &[]);
    }

    pub(crate) fn bound_in(&self, maps: MapSet) -> &[Bound] {
        self.materials.group(maps).map_or(&[], |(_, bound)| bound)
    }

    /// Says whether there was anything to upload.
    fn upload_next(&mut self, gpu: &Gpu, meanwhile: Meanwhile) -> Result<bool, GpuError> {
        let room = self.room();
        let Some(queued) = self.queued_meshes.pop_front() else {
            self.textures.allowed_bytes = room;
            return self.textures.upload_next(gpu, meanwhile);
        };
        let Some(mesh) = queued.upgrade() else { return Ok(true) };
        let rest = self.queued_meshes.iter().filter_map(Weak::upgrade);
        let outcome = self.meshes.add(gpu, &mesh, || rest.map(|it| it.packed_bytes()).sum(), room);
        if outcome.is_err() {
            self.refused_meshes.push(queued);
        }
        outcome.map(|()| true)
    }

    fn bind_materials(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        (self.generation, self.has_unbound_materials) = (self.generation + 1, false);
        self.materials.bind(gpu, &self.textures)
    }
}
