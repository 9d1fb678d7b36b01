//! Passes over the whole picture: occlusion, bloom, tone mapping and scaling.

use rustc_hash::FxHashMap;

use super::renderer::Recording;
use super::targets::{BLOOM_LEVELS, LIGHT_FORMAT};
use super::{AntiAliasing, ColorTarget};
use crate::infra::gpu::{Bindings, Gpu, Kind, PipelineSpec, Texture, color_target};
use crate::lanes::drawing::MASK_FORMAT;

pub(super) const FRAME_WGSL: &str = include_str!("shaders/frame.wgsl");

/// An entry point of `post.wgsl`, as one pass uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    Occlude,
    SmoothOut,
    FindGlare,
    /// Into the bloom level with this number, from the larger one.
    SpreadDown(usize),
    /// Onto the bloom level with this number, from the smaller one.
    SpreadUp(usize),
    ToneMap {
        sharpens: bool,
        blooms: bool,
    },
    Enlarge,
    FilterEdges,
    Outline,
    Lines,
}

impl Effect {
    fn spec(self) -> PipelineSpec<'static> {
        const ADD: wgpu::BlendComponent = wgpu::BlendComponent {
            dst_factor: wgpu::BlendFactor::One,
            ..wgpu::BlendComponent::REPLACE
        };
        const LINES: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
            array_stride: size_of::<super::overlay::LineRow>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32x2],
        };
        let over = Some(wgpu::BlendState::ALPHA_BLENDING);
        let (fragment, format, blend) = match self {
            Self::Occlude => ("occlude", MASK_FORMAT, None),
            Self::SmoothOut => ("smooth_out", MASK_FORMAT, None),
            Self::FindGlare => ("find_glare", LIGHT_FORMAT, None),
            Self::SpreadDown(_) => ("spread", LIGHT_FORMAT, None),
            Self::SpreadUp(_) => {
                ("spread", LIGHT_FORMAT, Some(wgpu::BlendState { color: ADD, alpha: ADD }))
            }
            Self::ToneMap { .. } => ("tone_map", ColorTarget::FORMAT, None),
            Self::Enlarge => ("enlarge", ColorTarget::FORMAT, None),
            Self::FilterEdges => ("filter_edges", ColorTarget::FORMAT, None),
            Self::Outline => ("outline", ColorTarget::FORMAT, over),
            Self::Lines => ("stroke", ColorTarget::FORMAT, over),
        };
        let target = Some(wgpu::ColorTargetState { blend, ..format.into() });
        let constants: &[_] = match self {
            Self::ToneMap { sharpens: true, blooms: true } => &[("SHARPENS", 1.0), ("BLOOMS", 1.0)],
            Self::ToneMap { sharpens: true, .. } => &[("SHARPENS", 1.0)],
            Self::ToneMap { blooms: true, .. } => &[("BLOOMS", 1.0)],
            _ => &[],
        };
        let spec = PipelineSpec {
            vertex: "cover",
            fragment: Some(fragment),
            target,
            constants,
            ..Default::default()
        };
        let primitive = wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        };
        if self == Self::Lines {
            PipelineSpec { vertex: "widen", buffers: &[Some(LINES)], primitive, ..spec }
        } else {
            spec
        }
    }
}

pub(super) struct Post {
    module: wgpu::ShaderModule,
    bindings: Bindings,
    effects: FxHashMap<Effect, (wgpu::RenderPipeline, Bindings)>,
}

impl Post {
    pub fn new(gpu: &Gpu) -> Self {
        let kinds =
            [Kind::Uniform, Kind::Texture, Kind::Texture, Kind::UnfilteredTexture, Kind::Sampler];
        Self {
            module: gpu.shader("post", &[FRAME_WGSL, include_str!("shaders/post.wgsl")]),
            bindings: Bindings::new(gpu, wgpu::ShaderStages::VERTEX_FRAGMENT, &kinds),
            effects: FxHashMap::default(),
        }
    }

    /// Begins a pass onto `target` that is ready to draw `effect`.
    pub fn begin<'a>(
        &mut self,
        on: &'a mut Recording<'_>,
        (effect, name): (Effect, &'static str),
        sources: [Option<&Texture>; 2],
        target: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let build = || {
            (
                on.gpu.render_pipeline(&self.module, &[&self.bindings.layout], effect.spec()),
                self.bindings.clone(),
            )
        };
        let (pipeline, bindings) = self.effects.entry(effect).or_insert_with(build);
        let [source, extra] = sources.map(|texture| texture.unwrap_or(&on.stock.white).into());
        let group = bindings.group(
            on.gpu,
            &[
                on.frame.into(),
                source,
                extra,
                (&on.targets.depth).into(),
                (&on.stock.bilinear).into(),
            ],
        );
        let draws_over = matches!(effect, Effect::SpreadUp(_) | Effect::Outline | Effect::Lines);
        on.timer.count_draws(1);
        let mut pass = on.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color_target(target, !draws_over))],
            timestamp_writes: on.timer.render_pass(name),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass
    }

    fn apply(
        &mut self,
        on: &mut Recording<'_>,
        effect: (Effect, &'static str),
        source: &Texture,
        target: &wgpu::TextureView,
    ) {
        self.begin(on, effect, [Some(source), None], target).draw(0..3, 0..1);
    }

    pub fn occlude(&mut self, on: &mut Recording<'_>) {
        if let [noisy, smooth] = &on.targets.occlusion[..] {
            self.apply(on, (Effect::Occlude, "occlusion"), &on.stock.white, &noisy.view);
            self.apply(on, (Effect::SmoothOut, "occlusion"), noisy, &smooth.view);
        }
    }

    /// From linear light to the finished picture.
    pub fn develop(&mut self, on: &mut Recording<'_>, picture: &wgpu::TextureView) {
        let (targets, bloom) = (on.targets, &on.targets.bloom);
        if !bloom.is_empty() {
            self.apply(on, (Effect::FindGlare, "bloom"), &targets.light, &bloom[0].view);
            for level in 1..BLOOM_LEVELS {
                self.apply(
                    on,
                    (Effect::SpreadDown(level), "bloom"),
                    &bloom[level - 1],
                    &bloom[level].view,
                );
            }
            for level in (0..BLOOM_LEVELS - 1).rev() {
                self.apply(
                    on,
                    (Effect::SpreadUp(level), "bloom"),
                    &bloom[level + 1],
                    &bloom[level].view,
                );
            }
        }
        let toned = targets.toned.as_ref().map_or(picture, |toned| &toned.view);
        self.begin(
            on,
            (
                Effect::ToneMap { sharpens: on.settings.scale < 1.0, blooms: !bloom.is_empty() },
                "tone map",
            ),
            [Some(&targets.light), bloom.first()],
            toned,
        )
        .draw(0..3, 0..1);
        if let Some(toned) = &targets.toned {
            let filters = on.settings.anti_aliasing == AntiAliasing::Filter;
            self.apply(
                on,
                if filters { (Effect::FilterEdges, "edges") } else { (Effect::Enlarge, "upscale") },
                toned,
                picture,
            );
        }
    }
}
