//! A pipeline for each kind of surface, under each kind of lighting.

use rustc_hash::FxHashMap;
use wgpu::CompareFunction::GreaterEqual;

use crate::assets::gpu::GpuMaterial;
use crate::infra::gpu::{Bindings, Gpu, Kind, PipelineSpec};
use crate::lanes::drawing::{Alpha, Class, GEOMETRY_WGSL, depth_test};
use crate::lanes::render::frame::{FRAME_WGSL, Features};
use crate::lanes::render::targets::LIGHT_FORMAT;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    /// `None` for the sky.
    pub class: Option<Class>,
    pub features: Features,
    pub samples: u32,
    pub is_detailed: bool,
    pub is_wireframe: bool,
}

pub(super) struct Pipelines {
    module: wgpu::ShaderModule,
    layouts: [wgpu::BindGroupLayout; 3],
    built: FxHashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, geometry: &wgpu::BindGroupLayout) -> Self {
        use Kind::*;
        let kinds = [
            Uniform,
            Storage,
            Storage,
            ShadowTexture,
            ShadowSampler,
            Texture,
            Sampler,
            Texture,
            Sampler,
        ];
        let lighting = Bindings::new(gpu, wgpu::ShaderStages::FRAGMENT, &kinds);
        let sources = [
            GEOMETRY_WGSL,
            FRAME_WGSL,
            include_str!("../shaders/lighting.wgsl"),
            include_str!("../shaders/surface.wgsl"),
        ];
        Self {
            module: gpu.shader("surface", &sources),
            layouts: [geometry.clone(), GpuMaterial::layout(gpu), lighting.layout],
            built: FxHashMap::default(),
        }
    }

    /// For the bindings of `lighting.wgsl`.
    pub fn lighting(&self) -> Bindings {
        Bindings::over(self.layouts[2].clone())
    }

    pub fn get(&mut self, gpu: &Gpu, variant: Variant) -> wgpu::RenderPipeline {
        let build = || {
            let Variant { class, features, samples, is_detailed, is_wireframe } = variant;
            let (maps, alpha) =
                class.map_or((0, Alpha::Opaque), |class| (class.maps as u8, class.alpha));
            let constants = [
                ("DETAILED", f64::from(is_detailed)),
                ("PANORAMA", features.has_panorama.into()),
                ("LAMP_SHADOWS", features.has_lamp_shadows.into()),
                ("LAMPS", (features.lamps as u8).into()),
                ("MAPS", maps.into()),
                ("ALPHA", (alpha as u8).into()),
            ];
            let unmarks = wgpu::BlendComponent {
                src_factor: wgpu::BlendFactor::Zero,
                ..wgpu::BlendComponent::OVER
            };
            let blend = (alpha == Alpha::Blend)
                .then_some(wgpu::BlendState { alpha: unmarks, ..wgpu::BlendState::ALPHA_BLENDING });
            let mut primitive = class.map(Class::primitive).unwrap_or_default();
            if is_wireframe && class.is_some() {
                (primitive.polygon_mode, primitive.cull_mode) = (wgpu::PolygonMode::Line, None);
            }
            let spec = PipelineSpec {
                vertex: if class.is_some() { "place" } else { "cover" },
                fragment: Some(if class.is_some() { "paint" } else { "paint_sky" }),
                buffers: if class.is_some() { Class::BUFFERS } else { &[] },
                constants: &constants,
                target: Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() }),
                depth: Some(depth_test(class.is_some() && blend.is_none(), GreaterEqual)),
                primitive,
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            };
            gpu.render_pipeline(&self.module, &self.layouts.each_ref(), spec)
        };
        self.built.entry(variant).or_insert_with(build).clone()
    }
}
