//! Pipelines that draw shapes and no light: shadow maps, early depth, and the selection's mask.

use rustc_hash::FxHashMap;

use super::{Alpha, Class, Maps, Viewpoint};
use crate::assets::Topology;
use crate::assets::gpu::GpuMaterial;
use crate::infra::gpu::{Bindings, Gpu, Kind, PipelineSpec};

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(crate) const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum DepthUse {
    Shadow,
    Camera,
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

pub(crate) struct DepthPass {
    /// For what [`super::Culler::prepare`] returns.
    pub bindings: Bindings,
    /// Fills the viewport with the farthest depth.
    pub eraser: wgpu::RenderPipeline,
    module: wgpu::ShaderModule,
    material: wgpu::BindGroupLayout,
    pipelines: FxHashMap<(Class, DepthUse), wgpu::RenderPipeline>,
}

impl DepthPass {
    pub fn new(gpu: &Gpu) -> Self {
        let kinds = [Kind::UniformAt(Viewpoint::SIZE), Kind::Storage, Kind::Storage];
        let module = gpu.shader("depth", &[super::GEOMETRY_WGSL, include_str!("depth.wgsl")]);
        let depth = Some(depth_test(true, wgpu::CompareFunction::Always));
        Self {
            bindings: Bindings::new(gpu, wgpu::ShaderStages::VERTEX, &kinds),
            eraser: gpu.render_pipeline(
                &module,
                &[],
                PipelineSpec { vertex: "erase", depth, ..Default::default() },
            ),
            module,
            material: GpuMaterial::layout(gpu),
            pipelines: FxHashMap::default(),
        }
    }

    pub fn pipeline(
        &mut self,
        gpu: &Gpu,
        mut class: Class,
        purpose: DepthUse,
    ) -> wgpu::RenderPipeline {
        class.maps = Maps::None;
        if purpose != DepthUse::Camera {
            // A wall that has one face only must still stop light from behind.
            (class.is_double_sided, class.is_mirrored) = (true, false);
        }
        let build = || {
            let mut depth = depth_test(true, wgpu::CompareFunction::Greater);
            if purpose == DepthUse::Shadow && class.topology == Topology::Triangles {
                depth.bias.slope_scale = -1.5;
            }
            let (vertex, fragment) = match (purpose, class.alpha) {
                (DepthUse::Mask, _) => ("place", Some("fill")),
                (_, Alpha::Mask) => ("place_cut", Some("cut")),
                _ => ("place", None),
            };
            let is_mask = purpose == DepthUse::Mask;
            let spec = PipelineSpec {
                vertex,
                fragment,
                buffers: Class::BUFFERS,
                target: is_mask.then(|| MASK_FORMAT.into()),
                depth: (!is_mask).then_some(depth),
                primitive: class.primitive(),
                ..Default::default()
            };
            gpu.render_pipeline(&self.module, &[&self.bindings.layout, &self.material], spec)
        };
        self.pipelines.entry((class, purpose)).or_insert_with(build).clone()
    }
}
