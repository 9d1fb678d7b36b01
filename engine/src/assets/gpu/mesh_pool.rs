//! Buffers that many meshes share, so that one call can draw them all.

use glam::U64Vec2;
use rustc_hash::FxHashMap;

use super::mesh::VERTEX_LAYOUT;
use crate::assets::{DataId, MeshData};
use crate::infra::gpu::{Buffer, Gpu, GpuError, MemoryUse};

/// A page is copied to grow, and so needs its size twice over for a moment.
const MOST_PAGE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PageId(usize);

#[derive(Clone, Copy)]
pub(crate) struct MeshPlace {
    pub page: PageId,
    pub first_vertex: u32,
    pub first_index: u32,
}

/// Here and below, a pair of numbers is bytes of vertices and bytes of indices.
struct Page {
    buffers: [Buffer; 2],
    /// Where the next mesh goes.
    end: U64Vec2,
}

impl Page {
    fn new(gpu: &Gpu, room: U64Vec2) -> Result<Self, GpuError> {
        use wgpu::BufferUsages as Usage;
        let make =
            |usage, bytes| gpu.buffer(MemoryUse::Assets, "mesh", usage | Usage::COPY_SRC, bytes);
        let buffers = [make(Usage::VERTEX, room.x as usize)?, make(Usage::INDEX, room.y as usize)?];
        Ok(Self { buffers, end: U64Vec2::ZERO })
    }

    fn room(&self) -> U64Vec2 {
        self.buffers.each_ref().map(|buffer| buffer.size()).into()
    }
}

struct Span {
    page: usize,
    start: U64Vec2,
    bytes: U64Vec2,
}

#[derive(Default)]
pub(super) struct MeshPool {
    pages: Vec<Option<Page>>,
    spans: FxHashMap<DataId, Span>,
    /// Those of its meshes, without the room that is kept for more.
    pub bytes: u64,
}

impl MeshPool {
    pub fn place(&self, mesh: DataId) -> Option<MeshPlace> {
        self.spans.get(&mesh).map(|span| MeshPlace {
            page: PageId(span.page),
            first_vertex: (span.start.x / VERTEX_LAYOUT.array_stride) as u32,
            first_index: (span.start.y / size_of::<u32>() as u64) as u32,
        })
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, PageId(page): PageId) {
        if let Some(Some(Page { buffers: [vertices, indices], .. })) = self.pages.get(page) {
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        }
    }

    /// If room must be made, it is made for the bytes that are `to_follow` too, as far as
    /// `allowed` bytes go.
    pub fn add(
        &mut self,
        gpu: &Gpu,
        mesh: &MeshData,
        to_follow: impl FnOnce() -> U64Vec2,
        allowed: u64,
    ) -> Result<(), GpuError> {
        let bytes = mesh.packed_bytes();
        let fits = |page: &Page| (page.end + bytes).cmple(page.room()).all();
        let page = match self.pages.iter().position(|page| page.as_ref().is_some_and(fits)) {
            Some(page) => page,
            None => self.make_room(gpu, bytes, to_follow(), allowed)?,
        };
        if let Some(Page { buffers: [vertices, indices], end }) = &mut self.pages[page] {
            let levels: Vec<u32> = mesh.levels().flatten().copied().collect();
            gpu.queue().write_buffer(
                vertices,
                end.x,
                bytemuck::cast_slice(&mesh.packed_vertices()),
            );
            gpu.queue().write_buffer(indices, end.y, bytemuck::cast_slice(&levels));
            self.spans.insert(mesh.id, Span { page, start: *end, bytes });
            *end += bytes;
            self.bytes += bytes.element_sum();
        }
        Ok(())
    }

    /// Drops the other meshes, and shrinks each page that is then mostly empty.
    pub fn retain(&mut self, gpu: &Gpu, is_kept: impl Fn(DataId) -> bool) {
        self.spans.retain(|id, _| is_kept(*id));
        self.bytes = self.spans.values().map(|span| span.bytes.element_sum()).sum();
        for page in 0..self.pages.len() {
            let (held, room) = (self.held(page), self.pages[page].as_ref().map(Page::room));
            if self.spans.values().all(|span| span.page != page) {
                self.pages[page] = None;
            } else if room.is_some_and(|room| 2 * held.element_sum() < room.element_sum()) {
                // With no room for the copy, the page stays as it is.
                self.repack(gpu, page, held).ok();
            }
        }
    }

    fn held(&self, page: usize) -> U64Vec2 {
        self.spans.values().filter(|span| span.page == page).map(|span| span.bytes).sum()
    }

    fn make_room(
        &mut self,
        gpu: &Gpu,
        bytes: U64Vec2,
        more: U64Vec2,
        allowed: u64,
    ) -> Result<usize, GpuError> {
        let with_ahead = |ahead: U64Vec2| {
            let share = allowed.saturating_sub(bytes.element_sum()) as f64
                / ahead.element_sum().max(1) as f64;
            bytes + (ahead.as_dvec2() * share.min(1.0)).as_u64vec2()
        };
        let most = U64Vec2::splat(MOST_PAGE_BYTES.min(gpu.device().limits().max_buffer_size));
        if let Some(page) = self.pages.iter().rposition(Option::is_some) {
            let held = self.held(page);
            let room = (held + with_ahead(more.max(held / 4))).min(most);
            if (held + bytes).cmple(room).all() && self.repack(gpu, page, room).is_ok() {
                return Ok(page);
            }
        }
        let roomy = Page::new(gpu, with_ahead(more).min(most).max(bytes));
        let page = roomy.or_else(|_| Page::new(gpu, bytes))?;
        while self.pages.pop_if(|page| page.is_none()).is_some() {}
        self.pages.push(Some(page));
        Ok(self.pages.len() - 1)
    }

    /// Moves a page's meshes, with no gaps, into buffers of this size.
    fn repack(&mut self, gpu: &Gpu, page: usize, room: U64Vec2) -> Result<(), GpuError> {
        let Some(old) = &mut self.pages[page] else { return Ok(()) };
        let (mut new, mut encoder) = (Page::new(gpu, room)?, gpu.encoder("meshes"));
        let mut spans: Vec<_> = self.spans.values_mut().filter(|span| span.page == page).collect();
        spans.sort_unstable_by_key(|span| span.start.to_array());
        for run in spans.chunk_by_mut(|a, b| a.start + a.bytes == b.start) {
            let (from, to) = (run[0].start, new.end);
            for span in run {
                span.start = new.end;
                new.end += span.bytes;
            }
            for (kind, (source, target)) in old.buffers.iter().zip(&new.buffers).enumerate() {
                let bytes = (new.end - to)[kind];
                encoder.copy_buffer_to_buffer(source, from[kind], target, to[kind], bytes);
            }
        }
        gpu.submit(encoder);
        *old = new;
        Ok(())
    }
}
