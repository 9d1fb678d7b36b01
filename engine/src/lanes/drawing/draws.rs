//! Binding for draws, and draws in an order that the CPU gives.

use std::ops::Range;

use wgpu::BufferUsages as Usage;
use wgpu::util::DrawIndexedIndirectArgs;

use super::{Instances, Maps, Setting};
use crate::assets::gpu::GpuAssets;
use crate::infra::gpu::{Buffer, Gpu, GpuError, Likeness, MultiDraw};

pub(super) const DRAW_BYTES: u64 = size_of::<DrawIndexedIndirectArgs>() as u64;

/// What instances are drawn from.
#[derive(Clone, Copy)]
pub(crate) struct Drawer<'a> {
    pub gpu: &'a Gpu,
    pub instances: &'a Instances,
    pub assets: &'a GpuAssets,
}

impl Drawer<'_> {
    /// That of the textures which a shader reads under `setting`.
    pub fn likeness(self, setting: Setting) -> Likeness {
        match setting.class.maps {
            Maps::None => Likeness::default(),
            _ => self.gpu.likeness(self.assets.bound_in(setting.maps)),
        }
    }

    pub(super) fn bind(
        self,
        pass: &mut wgpu::RenderPass<'_>,
        setting: Setting,
        pipeline: &wgpu::RenderPipeline,
    ) {
        pass.set_pipeline(pipeline);
        self.assets.bind_maps(pass, setting.maps);
        self.assets.bind_page(pass, setting.page);
    }
}

/// Instances that are drawn in a given order, at full detail.
#[derive(Default)]
pub(crate) struct OrderedDraws {
    draws: Vec<DrawIndexedIndirectArgs>,
    /// Neighbouring draws that one call can take.
    runs: Vec<(Setting, Range<u32>)>,
    lengths: Vec<u32>,
    slot_buffer: Option<Buffer>,
    draw_buffer: Option<Buffer>,
    length_buffer: Option<Buffer>,
}

impl OrderedDraws {
    pub fn set(&mut self, gpu: &Gpu, instances: &Instances, slots: &[u32]) -> Result<(), GpuError> {
        self.draws.clear();
        self.runs.clear();
        let mut first_instance = 0;
        for alike in slots.chunk_by(|a, b| instances.batch_index(*a) == instances.batch_index(*b)) {
            if let Some(batch) = instances.batch_of(alike[0])
                && let Some((setting, place)) = batch.resident
            {
                let draw = self.draws.len() as u32;
                match self.runs.last_mut() {
                    Some((last, draws)) if *last == setting => draws.end += 1,
                    _ => self.runs.push((setting, draw..draw + 1)),
                }
                self.draws.push(DrawIndexedIndirectArgs {
                    index_count: batch.mesh.indices.len() as u32,
                    instance_count: alike.len() as u32,
                    first_index: place.first_index,
                    base_vertex: place.first_vertex as i32,
                    first_instance,
                });
            }
            first_instance += alike.len() as u32;
        }
        if self.runs.is_empty() {
            return Ok(());
        }
        gpu.fill(&mut self.slot_buffer, "listed instances", Usage::VERTEX, slots)?;
        if gpu.multi_draw() == MultiDraw::Counted {
            self.lengths.clear();
            self.lengths.extend(self.runs.iter().map(|(_, draws)| draws.len() as u32));
            gpu.fill(&mut self.draw_buffer, "draws", Usage::INDIRECT, &self.draws)?;
            gpu.fill(&mut self.length_buffer, "draws", Usage::INDIRECT, &self.lengths)?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Draws them with the pipelines that `pipeline` has. Counts the calls.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        drawer: Drawer<'_>,
        mut pipeline: impl FnMut(Setting) -> Option<wgpu::RenderPipeline>,
    ) -> u32 {
        let Some(slots) = self.slot_buffer.as_ref().filter(|_| !self.is_empty()) else { return 0 };
        pass.set_vertex_buffer(1, slots.slice(..));
        let mut calls = 0;
        for (run, (setting, draws)) in (0..).zip(&self.runs) {
            let Some(pipeline) = pipeline(*setting) else { continue };
            drawer.bind(pass, *setting, &pipeline);
            if let (Some(buffer), Some(lengths)) = (&self.draw_buffer, &self.length_buffer) {
                let (first, count) = (u64::from(draws.start) * DRAW_BYTES, draws.len() as u32);
                pass.multi_draw_indexed_indirect_count(buffer, first, lengths, run * 4, count);
                calls += 1;
                continue;
            }
            for it in &self.draws[draws.start as usize..draws.end as usize] {
                let instances = it.first_instance..it.first_instance + it.instance_count;
                pass.draw_indexed(
                    it.first_index..it.first_index + it.index_count,
                    it.base_vertex,
                    instances,
                );
                calls += 1;
            }
        }
        calls
    }
}
