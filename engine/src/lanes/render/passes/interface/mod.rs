//! A game's interface, over everything and at the picture's full size.

mod painter;

use glam::UVec2;

use self::painter::Painter;
use crate::assets::Assets;
use crate::core::{LaneContext, LaneError};
use crate::infra::gpu::{
    Buffer, Gpu, GpuError, MemoryUse, PipelineSpec, Pipelines, Shader, Texture, TextureSpec,
};
use crate::lanes::render::kept::{BoundImage, Kept};
use crate::lanes::render::renderer::WARMING_SIZE;
use crate::lanes::render::{ColorTarget, Pass, PassStage, Recording};
use crate::view::Canvas;

const NAME: &str = "interface";
const VERTICES: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<epaint::Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Atlas,
    Picture,
}

impl Source {
    fn recipe(self) -> PipelineSpec {
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        PipelineSpec {
            shader: Shader {
                label: NAME,
                sources: &[include_str!("../../shaders/interface.wgsl")],
            },
            groups: &[BoundImage::LAYOUT],
            vertex: "place",
            fragment: Some("paint"),
            buffers: &[Some(VERTICES)],
            constants: [("PREMULTIPLIED", f64::from(self == Self::Atlas))][..].into(),
            target: Some(wgpu::ColorTargetState { blend, ..ColorTarget::FORMAT.into() }),
            ..Default::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Interface {
    pipelines: Pipelines<Source, PipelineSpec>,
    painter: Option<Painter>,
    /// What the buffers show: a canvas, at a size and a revision of the assets.
    painted: (Canvas, Option<(UVec2, u64)>),
    atlas: Option<(Texture, BoundImage)>,
    pictures: Kept<BoundImage>,
    vertices: Option<Buffer>,
    indices: Option<Buffer>,
}

impl Interface {
    fn repaint(&mut self, gpu: &Gpu, canvas: &Canvas, size: UVec2) -> Result<(), GpuError> {
        let painter = self.painter.get_or_insert_with(|| Painter::new(gpu.max_texture_side()));
        painter.paint(canvas, size);
        if painter.fonts.font_image_delta().is_some() || self.atlas.is_none() {
            let image = painter.fonts.texture_atlas().image();
            let size = UVec2::from(image.size.map(|side| side as u32));
            self.atlas.take_if(|(texture, _)| texture.extent() != size);
            let (texture, _) = match &mut self.atlas {
                Some(atlas) => atlas,
                none => {
                    let spec = TextureSpec::data("letters", size, ColorTarget::FORMAT);
                    let texture = gpu.texture(MemoryUse::Render, spec)?;
                    let bound = BoundImage::over(gpu, &texture);
                    none.insert((texture, bound))
                }
            };
            texture.write(gpu, (0, 0), image.as_raw());
        }
        gpu.fill(&mut self.vertices, NAME, wgpu::BufferUsages::VERTEX, &painter.mesh.vertices)?;
        gpu.fill(&mut self.indices, NAME, wgpu::BufferUsages::INDEX, &painter.mesh.indices)?;
        Ok(())
    }
}

impl Pass for Interface {
    fn name(&self) -> &'static str {
        NAME
    }

    fn stage(&self) -> PassStage {
        PassStage::Interface
    }

    fn record(&mut self, on: &mut Recording<'_>, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        let (canvas, Recording { gpu, view, compiler, .. }) = (ctx.get::<Canvas>()?, &*on);
        if !view.shows_interface || canvas.marks.is_empty() || view.size == WARMING_SIZE {
            return Ok(());
        }
        let (gpu, compiler, now) =
            (*gpu, *compiler, Some((view.size, ctx.get::<Assets>()?.revision())));
        if self.painted.1 != now || self.painted.0 != *canvas {
            self.painted.1 = None;
            self.repaint(gpu, &canvas, view.size)?;
            self.painted.0.copy_from(&canvas);
            self.painted.1 = now;
        }
        let (Some(painter), Some((_, atlas)), Some(vertices), Some(indices)) =
            (&self.painter, &self.atlas, &self.vertices, &self.indices)
        else {
            return Ok(());
        };
        let mut pass = on.draw_picture();
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for (indices, picture) in &painter.runs {
            let (source, image) = match picture {
                Some(it) => {
                    (Source::Picture, self.pictures.get(it, || BoundImage::upload(gpu, &it.0))?)
                }
                None => (Source::Atlas, atlas),
            };
            if let Some(pipeline) = self.pipelines.get(compiler, source, || source.recipe()) {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &image.group, &[]);
                pass.draw_indexed(indices.clone(), 0, 0..1);
            }
        }
        Ok(())
    }
}
