//! The lit pass: solid surfaces, the sky, then blended ones from far to near.

use rustc_hash::FxHashMap;
use wgpu::CompareFunction::GreaterEqual;

use super::ViewMode;
use super::frame::{CELLS, Features, LampRow};
use super::post::FRAME_WGSL;
use super::renderer::Recording;
use super::targets::LIGHT_FORMAT;
use crate::assets::gpu::GpuMaterial;
use crate::infra::gpu::{
    Bindings, Buffer, Gpu, GpuError, Kind, PipelineSpec, Texture, color_target, depth_target,
};
use crate::lanes::drawing::{Alpha, Class, Culler, GEOMETRY_WGSL, Lights, ShadowAtlas, depth_test};
use crate::view::Frustum;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    /// `None` for the sky.
    class: Option<Class>,
    features: Features,
    samples: u32,
    is_detailed: bool,
    is_wireframe: bool,
}

struct Pipelines {
    module: wgpu::ShaderModule,
    layouts: [wgpu::BindGroupLayout; 3],
    built: FxHashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    fn get(&mut self, gpu: &Gpu, variant: Variant) -> wgpu::RenderPipeline {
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

pub(super) struct Surfaces {
    pipelines: Pipelines,
    lighting: Bindings,
    clustering: (wgpu::ComputePipeline, Bindings),
    /// The lights' revision and the shadowed lamps that `lamps` was written for.
    lamps_for: (u64, Vec<(usize, usize)>),
    lamp_rows: Vec<LampRow>,
    lamps: Option<Buffer>,
    cells: Option<Buffer>,
    blended: Vec<u32>,
    blended_list: Option<Buffer>,
}

impl Surfaces {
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
            include_str!("shaders/lighting.wgsl"),
            include_str!("shaders/surface.wgsl"),
        ];
        let layouts = [geometry.clone(), GpuMaterial::layout(gpu), lighting.layout.clone()];
        let cells =
            Bindings::new(gpu, wgpu::ShaderStages::COMPUTE, &[Uniform, Storage, WrittenStorage]);
        let cluster = gpu.shader("cluster", &[FRAME_WGSL, include_str!("shaders/cluster.wgsl")]);
        Self {
            pipelines: Pipelines {
                module: gpu.shader("surface", &sources),
                layouts,
                built: FxHashMap::default(),
            },
            lighting,
            clustering: (gpu.compute_pipeline(&cluster, &cells.layout), cells),
            lamps_for: Default::default(),
            lamp_rows: Vec::new(),
            lamps: None,
            cells: None,
            blended: Vec::new(),
            blended_list: None,
        }
    }

    /// Uploads the lamps and sorts them into cells. Returns the bindings of `lighting.wgsl`.
    pub fn light(
        &mut self,
        on: &mut Recording<'_>,
        (lights, atlas): (&Lights, &ShadowAtlas),
        panorama: Option<&Texture>,
        cell_words: u32,
    ) -> Result<wgpu::BindGroup, GpuError> {
        let (gpu, stock, usage) = (on.gpu, on.stock, wgpu::BufferUsages::STORAGE);
        let (lamps, is_new) = gpu.reserve(
            &mut self.lamps,
            "lights",
            usage,
            lights.lamps.len() * size_of::<LampRow>(),
        )?;
        if is_new || self.lamps_for.0 != lights.revision || self.lamps_for.1 != atlas.lamps {
            self.lamps_for.0 = lights.revision;
            self.lamps_for.1.clone_from(&atlas.lamps);
            self.lamp_rows.clear();
            self.lamp_rows.extend(lights.lamps.iter().map(LampRow::from));
            for (index, tile) in &atlas.lamps {
                self.lamp_rows
                    .get_mut(*index)
                    .into_iter()
                    .for_each(|row| row.first_tile = *tile as i32);
            }
            gpu.queue().write_buffer(lamps, 0, bytemuck::cast_slice(&self.lamp_rows));
        }
        let (cells, _) = gpu.reserve(
            &mut self.cells,
            "light cells",
            usage,
            (CELLS.element_product() * cell_words * 4) as usize,
        )?;
        if cell_words > 0 {
            let (pipeline, bindings) = &mut self.clustering;
            let timestamp_writes = on.timer.compute_pass("lights");
            let mut pass = on
                .encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &bindings.group(gpu, &[on.frame.into(), lamps.into(), cells.into()]),
                &[],
            );
            pass.dispatch_workgroups(CELLS.element_product() / 64, cell_words, 1);
        }
        let bound = [
            on.frame.into(),
            lamps.into(),
            cells.into(),
            atlas.texture.as_ref().unwrap_or(&stock.no_shadows).into(),
            (&stock.comparing).into(),
            panorama.unwrap_or(&stock.white).into(),
            (&stock.wrapping).into(),
            on.targets.occlusion.last().unwrap_or(&stock.white).into(),
            (&stock.bilinear).into(),
        ];
        Ok(self.lighting.group(gpu, &bound))
    }

    pub fn draw(
        &mut self,
        on: &mut Recording<'_>,
        culler: &Culler,
        lighting: &wgpu::BindGroup,
        features: Features,
    ) -> Result<(), GpuError> {
        let Recording { gpu, view, settings, targets, instances, assets, .. } = *on;
        let frustum = Frustum::of(&view.view_projection());
        self.blended.clear();
        self.blended.extend(
            instances
                .blended
                .iter()
                .filter(|slot| !settings.culling || frustum.touches(instances.bounds_of(**slot))),
        );
        let ahead = |slot: &u32| instances.bounds_of(*slot).center().dot(view.forward());
        self.blended.sort_unstable_by(|a, b| ahead(b).total_cmp(&ahead(a)).then(a.cmp(b)));
        let blended = gpu.fill(
            &mut self.blended_list,
            "blended instances",
            wgpu::BufferUsages::VERTEX,
            &self.blended,
        )?;

        let is_wireframe = view.mode == ViewMode::Wireframe
            && gpu.device().features().contains(wgpu::Features::POLYGON_MODE_LINE);
        let (color, depth) = match &targets.multisampled[..] {
            [light, depth] => {
                let mut color = color_target(&light.view, true);
                (color.resolve_target, color.ops.store) =
                    (Some(&targets.light.view), wgpu::StoreOp::Discard);
                (color, depth_target(&depth.view, true))
            }
            _ => (
                color_target(&targets.light.view, true),
                depth_target(&targets.depth.view, is_wireframe || !settings.has_early_depth(view)),
            ),
        };
        let mut pass = on.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            timestamp_writes: on.timer.render_pass("surfaces"),
            ..Default::default()
        });
        let variant = |class| Variant {
            class,
            features,
            samples: settings.samples(),
            is_detailed: settings.detailed_shading,
            is_wireframe,
        };
        let mut pipeline = |class| self.pipelines.get(gpu, variant(class));
        pass.set_bind_group(0, &on.geometry, &[0]);
        pass.set_bind_group(2, lighting, &[]);
        let solid = culler.draw(&mut pass, instances, assets, |class| pipeline(Some(class)));
        pass.set_bind_group(1, &on.stock.no_material.bind_group, &[]);
        pass.set_pipeline(&pipeline(None));
        pass.draw(0..3, 0..1);
        let blended =
            Culler::draw_list(&mut pass, (&self.blended, blended), instances, assets, |class| {
                pipeline(Some(class))
            });
        on.timer.count_draws(solid + 1 + blended);
        Ok(())
    }
}
