//! Pipelines that draw shapes and no light: shadow maps, early depth, and the selection's mask.

use wgpu::CompareFunction::{Always, Greater};

use super::{Alpha, BEND_WGSL, Cells, Class, GEOMETRY_LAYOUT, GEOMETRY_WGSL, MATERIAL_WGSL, Maps};
use crate::assets::Topology;
use crate::assets::gpu::MAPS_LAYOUT;
use crate::infra::gpu::{Compiler, PipelineSpec, Pipelines, Shader};

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(crate) const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

const SHADER: Shader = Shader {
    label: "depth",
    sources: &[GEOMETRY_WGSL, BEND_WGSL, MATERIAL_WGSL, include_str!("depth.wgsl")],
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum DepthUse {
    Shadow,
    Camera {
        samples: u32,
    },
    /// The opaque parts of blended surfaces, in a pass that also has colour.
    BehindBlending {
        samples: u32,
        color: wgpu::TextureFormat,
    },
    Mask,
}

pub(crate) fn depth_test(writes: bool, compare: wgpu::CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

#[derive(Default)]
pub(crate) struct DepthPipelines {
    shapes: Pipelines<(Class, DepthUse), PipelineSpec>,
    eraser: Pipelines<(), PipelineSpec>,
}

impl DepthPipelines {
    pub fn get(
        &mut self,
        compiler: &Compiler,
        mut class: Class,
        purpose: DepthUse,
    ) -> Option<wgpu::RenderPipeline> {
        (class.maps, class.is_splat) = (Maps::None, false);
        if matches!(purpose, DepthUse::Shadow | DepthUse::Mask) {
            // A wall that has one face only must still stop light from behind.
            (class.is_double_sided, class.is_mirrored) = (true, false);
        }
        if purpose == DepthUse::Mask {
            class.alpha = Alpha::Opaque;
        }
        class.is_world_mapped &= class.alpha != Alpha::Opaque;
        self.shapes.get(compiler, (class, purpose), || spec(class, purpose))
    }

    /// Fills the viewpoint's cells with the farthest depth.
    pub fn erase(&mut self, compiler: &Compiler, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.eraser.wait_for(compiler, (), || PipelineSpec {
            shader: SHADER,
            groups: &[GEOMETRY_LAYOUT],
            vertex: "erase",
            depth: Some(depth_test(true, Always)),
            ..Default::default()
        }));
        pass.draw(0..6 * Cells::SIDE.pow(2), 0..1);
    }
}

fn spec(class: Class, purpose: DepthUse) -> PipelineSpec {
    let mut spec = PipelineSpec {
        shader: SHADER,
        groups: &[GEOMETRY_LAYOUT],
        vertex: "place",
        buffers: class.buffers(),
        constants: [
            ("BENDS", class.bends().into()),
            ("WORLD_MAPPED", class.is_world_mapped.into()),
        ][..]
            .into(),
        primitive: class.primitive(),
        ..Default::default()
    };
    if class.alpha != Alpha::Opaque {
        (spec.vertex, spec.fragment) = ("place_cut", Some("cut"));
        spec.groups = &[GEOMETRY_LAYOUT, MAPS_LAYOUT];
    }
    let mut depth = depth_test(true, Greater);
    match purpose {
        DepthUse::Shadow if class.topology == Topology::Triangles => depth.bias.slope_scale = -1.5,
        DepthUse::Shadow => {}
        DepthUse::Camera { samples } => spec.multisample.count = samples,
        DepthUse::BehindBlending { samples, color } => {
            spec.multisample.count = samples;
            spec.constants.push(("IS_BLENDED", 1.0));
            let write_mask = wgpu::ColorWrites::empty();
            spec.target = Some(wgpu::ColorTargetState { write_mask, ..color.into() });
        }
        DepthUse::Mask => {
            return PipelineSpec {
                fragment: Some("fill"),
                target: Some(MASK_FORMAT.into()),
                ..spec
            };
        }
    }
    PipelineSpec { depth: Some(depth), ..spec }
}
