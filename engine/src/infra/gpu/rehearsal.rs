//! Mesa's software adapter compiles a pipeline when it first draws, for the kinds of texture that
//! are bound, and holds up the queue meanwhile. So that draw is first made on a second device, from
//! which the driver's own cache carries the result over.

use std::hash::{Hash, Hasher};

use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages};

use super::{
    Bindings, Bound, Gpu, GpuError, Kind, Layout, MemoryUse, PipelineSpec, Recipe, TextureSpec,
    color_target, depth_target,
};

/// No shader binds a larger uniform.
const BUFFER_BYTES: usize = 16 << 10;

/// Bindings that are alike in this need no new compiling. On a real GPU all are.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Likeness(u64);

impl Gpu {
    pub(crate) fn likeness(&self, bound: &[Bound]) -> Likeness {
        let mut hasher = rustc_hash::FxHasher::default();
        for bound in bound.iter().filter(|_| self.is_software()) {
            match bound {
                Bound::View(view) => small_like(view.texture()).hash(&mut hasher),
                Bound::Sampler(sampler) => sampler.hash(&mut hasher),
                Bound::Buffer(_) | Bound::Window(..) => {}
            }
        }
        Likeness(hasher.finish())
    }

    /// A device to rehearse on, if this one needs it.
    pub(super) fn understudy(&self) -> Option<Self> {
        if !self.is_software() {
            return None;
        }
        let required_features = self.device().features() - wgpu::Features::PIPELINE_CACHE;
        let descriptor =
            wgpu::DeviceDescriptor { required_features, ..Self::device_descriptor(self.adapter()) };
        let (device, queue) =
            pollster::block_on(self.adapter().request_device(&descriptor)).ok()?;
        Self::wrap(self.adapter().clone(), device, queue).ok()
    }
}

/// It has all that the driver compiles for: the format, whether there are several mip levels and
/// layers, and which sides are powers of two.
fn small_like(texture: &wgpu::Texture) -> TextureSpec {
    let size = UVec2::new(texture.width(), texture.height())
        .map(|side| if side.is_power_of_two() { 8 } else { 12 });
    TextureSpec {
        mips: texture.mip_level_count().min(2),
        layers: Some(texture.depth_or_array_layers().min(2)),
        ..TextureSpec::data("rehearsal", size, texture.format())
    }
}

impl PipelineSpec {
    /// Draws one empty triangle on `stage`, unless a texture that it binds is not known.
    pub(super) fn rehearse_on(&self, stage: &Gpu, real: &Gpu) -> Result<(), GpuError> {
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::VERTEX;
        let zeros = stage.buffer(MemoryUse::Render, "rehearsal", usage, BUFFER_BYTES)?;
        let mut examples =
            self.bound.iter().filter(|it| matches!(it, Bound::View(_) | Bound::Sampler(_)));
        let mut imitate = |kind: &Kind| match kind {
            Kind::Uniform | Kind::Storage | Kind::WrittenStorage => Some(Bound::from(&zeros)),
            Kind::UniformAt(size) | Kind::StorageAt(size) => {
                Some(Bound::Window(zeros.clone(), *size))
            }
            _ => imitation(examples.next()?, *kind, stage, real),
        };
        let group = |layout: &Layout| {
            let bound = layout.kinds.iter().map(&mut imitate).collect::<Option<Vec<_>>>()?;
            let offsets =
                vec![0; bound.iter().filter(|it| matches!(it, Bound::Window(..))).count()];
            Some((Bindings::default().group(stage, *layout, &bound), offsets))
        };
        let Some(groups) = self.groups.iter().map(group).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };

        let attachment = |format| {
            let spec = TextureSpec::target("rehearsal", UVec2::splat(12), format);
            let (samples, usage) = (self.multisample.count, TextureUsages::RENDER_ATTACHMENT);
            stage.texture(MemoryUse::Render, TextureSpec { samples, usage, ..spec })
        };
        let color = self.target.as_ref().map(|it| attachment(it.format)).transpose()?;
        let depth = self.depth.as_ref().map(|it| attachment(it.format)).transpose()?;
        let colors = Vec::from_iter(color.as_ref().map(|it| Some(color_target(&it.view, true))));
        let mut encoder = stage.encoder("rehearsal");
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors,
            depth_stencil_attachment: depth.as_ref().map(|it| depth_target(&it.view, true)),
            ..Default::default()
        });
        pass.set_pipeline(&self.build(stage));
        for (index, (group, offsets)) in (0..).zip(&groups) {
            pass.set_bind_group(index, group, offsets);
        }
        for slot in 0..self.buffers.len() {
            pass.set_vertex_buffer(slot as u32, zeros.slice(..));
        }
        pass.draw(0..3, 0..1);
        drop(pass);
        stage.submit(encoder);
        stage.wait()
    }
}

fn imitation(example: &Bound, kind: Kind, stage: &Gpu, real: &Gpu) -> Option<Bound> {
    match example {
        Bound::View(view) => {
            let mut spec = small_like(view.texture());
            spec.layers.take_if(|_| !(matches!(kind, Kind::Map) && stage.has_layered_textures()));
            Some((&stage.texture(MemoryUse::Render, spec).ok()?).into())
        }
        Bound::Sampler(sampler) => {
            Some(Bound::Sampler(stage.sampler(real.descriptor_of(sampler)?)))
        }
        Bound::Buffer(_) | Bound::Window(..) => None,
    }
}
