//! Pipelines for the entry points of `post.wgsl`, which work on the whole picture.

use rustc_hash::FxHashMap;

use super::frame::FRAME_WGSL;
use crate::infra::gpu::{Bindings, Bound, Gpu, Kind, PipelineSpec};

/// An entry point, as one pass uses it.
pub(super) struct Effect {
    pub spec: PipelineSpec<'static>,
    /// Tells apart the uses of one entry point that differ in their spec or their textures.
    variant: usize,
}

type Key = (Option<&'static str>, usize);

impl Effect {
    pub fn new(fragment: &'static str, target: impl Into<wgpu::ColorTargetState>) -> Self {
        let (fragment, target) = (Some(fragment), Some(target.into()));
        Self {
            spec: PipelineSpec { vertex: "cover", fragment, target, ..Default::default() },
            variant: 0,
        }
    }

    /// One that is drawn over what its target holds.
    pub fn blended(
        fragment: &'static str,
        format: wgpu::TextureFormat,
        blend: wgpu::BlendState,
    ) -> Self {
        Self::new(fragment, wgpu::ColorTargetState { blend: Some(blend), ..format.into() })
    }

    pub fn variant(self, variant: usize) -> Self {
        Self { variant, ..self }
    }

    pub fn blends(&self) -> bool {
        self.spec.target.as_ref().is_some_and(|target| target.blend.is_some())
    }
}

/// Each effect's bind group, for one view's targets.
#[derive(Default)]
pub(super) struct EffectGroups(FxHashMap<Key, Bindings>);

pub(super) struct Effects {
    module: wgpu::ShaderModule,
    bindings: Bindings,
    pipelines: FxHashMap<Key, wgpu::RenderPipeline>,
}

impl Effects {
    pub fn new(gpu: &Gpu) -> Self {
        let kinds =
            [Kind::Uniform, Kind::Texture, Kind::Texture, Kind::UnfilteredTexture, Kind::Sampler];
        Self {
            module: gpu.shader("post", &[FRAME_WGSL, include_str!("shaders/post.wgsl")]),
            bindings: Bindings::new(gpu, wgpu::ShaderStages::VERTEX_FRAGMENT, &kinds),
            pipelines: FxHashMap::default(),
        }
    }

    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        effect: &Effect,
        groups: &mut EffectGroups,
        bound: &[Bound],
    ) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
        let key = (effect.spec.fragment, effect.variant);
        let build =
            || gpu.render_pipeline(&self.module, &[&self.bindings.layout], effect.spec.clone());
        let pipeline = self.pipelines.entry(key).or_insert_with(build).clone();
        let bindings = groups.0.entry(key).or_insert_with(|| self.bindings.clone());
        (pipeline, bindings.group(gpu, bound))
    }
}
