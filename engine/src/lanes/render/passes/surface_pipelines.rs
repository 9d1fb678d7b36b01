//! A pipeline for each kind of surface, under each kind of lighting.

use wgpu::CompareFunction::GreaterEqual;

use super::glass::BEHIND_LAYOUT;
use crate::assets::gpu::MAPS_LAYOUT;
use crate::infra::gpu::{Bound, Compiler, Kind, Layout, Likeness, PipelineSpec, Pipelines, Shader};
use crate::lanes::drawing::{
    Alpha, BEND_WGSL, Bending, Class, Drawer, GEOMETRY_LAYOUT, GEOMETRY_WGSL, MATERIAL_WGSL, Maps,
    Setting, depth_test,
};
use crate::lanes::render::frame::{FRAME_WGSL, Features};
use crate::lanes::render::targets::LIGHT_FORMAT;

const SHADER: Shader = Shader {
    label: "surface",
    sources: &[
        GEOMETRY_WGSL,
        BEND_WGSL,
        MATERIAL_WGSL,
        FRAME_WGSL,
        LIGHTING_WGSL,
        include_str!("../shaders/surface.wgsl"),
        include_str!("../shaders/glass.wgsl"),
    ],
};
pub(super) const LIGHTING_WGSL: &str = include_str!("../shaders/lighting.wgsl");
/// Its bindings.
pub(super) const LIGHTING_LAYOUT: Layout = {
    use Kind::*;
    let kinds = &[
        Uniform,
        Storage,
        Storage,
        ShadowTexture,
        ShadowSampler,
        Texture,
        Sampler,
        Texture,
        Sampler,
        ShadowTexture,
    ];
    Layout { stages: wgpu::ShaderStages::FRAGMENT, kinds }
};

/// What the pipelines of one picture have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shading {
    pub features: Features,
    pub samples: u32,
    pub is_detailed: bool,
    pub is_wireframe: bool,
    pub lighting: Likeness,
}

#[derive(Default)]
pub(super) struct SurfacePipelines {
    surfaces: Pipelines<(Shading, Class, Likeness), PipelineSpec>,
    skies: Pipelines<(u32, bool), PipelineSpec>,
}

impl SurfacePipelines {
    /// Until its own is compiled, the likest one stands in.
    pub fn get(
        &mut self,
        (compiler, drawer): (&Compiler, Drawer<'_>),
        (shading, lighting, behind): (Shading, &[Bound], &[Bound]),
        setting: Setting,
    ) -> Option<wgpu::RenderPipeline> {
        let (class, maps) = (setting.class, drawer.likeness(setting));
        let own = self.surfaces.get(compiler, (shading, class, maps), || {
            surface(
                shading,
                class,
                [drawer.assets.bound_in(setting.maps), lighting, behind].concat(),
            )
        });
        let can_serve = |(how, it, its_maps): &(Shading, Class, Likeness)| {
            (how.samples, how.lighting, how.features.lamps, it.topology)
                == (shading.samples, shading.lighting, shading.features.lamps, class.topology)
                && (it.bending, it.is_splat) == (class.bending, class.is_splat)
                && (it.maps < Maps::Layers || it.maps == class.maps)
                && (it.maps == Maps::None || *its_maps == maps)
        };
        let merit = |(how, it, _): &(Shading, Class, Likeness)| {
            let faces_alike = it.is_double_sided || it.is_mirrored == class.is_mirrored;
            let lines_alike = how.is_wireframe == shading.is_wireframe;
            (
                faces_alike,
                lines_alike,
                it.alpha == class.alpha,
                it.maps == class.maps,
                *how == shading,
            )
        };
        own.or_else(|| {
            let usable = self.surfaces.ready().filter(|(key, _)| can_serve(key));
            usable.max_by_key(|(key, _)| merit(key)).map(|(_, pipeline)| pipeline.clone())
        })
    }

    pub fn sky(
        &mut self,
        compiler: &Compiler,
        shading: Shading,
        lighting: &[Bound],
    ) -> Option<wgpu::RenderPipeline> {
        let (count, has_panorama) = (shading.samples, shading.features.has_panorama);
        self.skies.get(compiler, (count, has_panorama), || PipelineSpec {
            shader: SHADER,
            groups: &[Layout::UNUSED, Layout::UNUSED, LIGHTING_LAYOUT],
            vertex: "cover",
            fragment: Some("paint_sky"),
            constants: [("PANORAMA", has_panorama.into())][..].into(),
            target: Some(LIGHT_FORMAT.into()),
            depth: Some(depth_test(false, GreaterEqual)),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            bound: lighting.to_vec(),
            ..Default::default()
        })
    }
}

fn surface(
    Shading { features, samples, is_detailed, is_wireframe, .. }: Shading,
    class: Class,
    bound: Vec<Bound>,
) -> PipelineSpec {
    let constants = [
        ("DETAILED", f64::from(is_detailed)),
        ("PANORAMA", features.has_panorama.into()),
        ("LAMP_SHADOWS", features.has_lamp_shadows.into()),
        ("LAMPS", (features.lamps as u8).into()),
        ("MAPS", (class.maps as u8).into()),
        ("ALPHA", (class.alpha as u8).into()),
        ("LAYERED", (class.maps >= Maps::Layers).into()),
        ("WORLD_MAPPED", class.is_world_mapped.into()),
        ("SPLAT", class.is_splat.into()),
        ("BENDS", class.bends().into()),
        ("FACETED", (class.bending == Bending::Faceted).into()),
    ];
    let unmarks =
        wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, ..wgpu::BlendComponent::OVER };
    let is_glass = class.maps == Maps::Glass;
    let color = match is_glass {
        true => wgpu::BlendComponent::OVER,
        false => wgpu::BlendState::ALPHA_BLENDING.color,
    };
    let blend = (class.alpha == Alpha::Blend).then_some(wgpu::BlendState { color, alpha: unmarks });
    let mut primitive = class.primitive();
    if is_wireframe {
        (primitive.polygon_mode, primitive.cull_mode) = (wgpu::PolygonMode::Line, None);
    }
    PipelineSpec {
        shader: SHADER,
        groups: match is_glass {
            true => &[GEOMETRY_LAYOUT, MAPS_LAYOUT, LIGHTING_LAYOUT, BEHIND_LAYOUT],
            false => &[GEOMETRY_LAYOUT, MAPS_LAYOUT, LIGHTING_LAYOUT],
        },
        vertex: "place",
        fragment: Some(if is_glass { "paint_glass" } else { "paint" }),
        buffers: class.buffers(),
        constants: constants[..].into(),
        target: Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() }),
        // A map may make only some of a mesh glass, and the rest must hide its far side.
        depth: Some(depth_test(blend.is_none() || is_glass, GreaterEqual)),
        primitive,
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        bound,
    }
}
