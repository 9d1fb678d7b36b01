//! Shader modules, samplers, and what the driver has compiled in earlier runs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::Gpu;
use crate::infra::cache::Cache;

/// How a shader reads a material's texture, with layers and without.
const LAYERED_MAPS: &str = "alias Map = texture_2d_array<f32>;
    fn read_map(map: Map, how: sampler, uv: vec2f, layer: u32) -> vec4f {
        return textureSample(map, how, uv, layer);
    }";
const PLAIN_MAPS: &str = "alias Map = texture_2d<f32>;
    fn read_map(map: Map, how: sampler, uv: vec2f, layer: u32) -> vec4f {
        return textureSample(map, how, uv);
    }";

/// One module, from several files' text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shader {
    /// No two have the same.
    pub label: &'static str,
    pub sources: &'static [&'static str],
}

/// What the clones of a [`Gpu`] share for compiling.
#[derive(Default)]
pub(super) struct Programs {
    modules: Mutex<FxHashMap<&'static str, Arc<OnceLock<wgpu::ShaderModule>>>>,
    samplers: Mutex<Vec<(wgpu::SamplerDescriptor<'static>, wgpu::Sampler)>>,
    cache: OnceLock<Option<PipelineCache>>,
}

struct PipelineCache {
    raw: wgpu::PipelineCache,
    name: String,
    stored_bytes: AtomicUsize,
}

impl Gpu {
    /// The one sampler of this description.
    pub(crate) fn sampler(&self, descriptor: wgpu::SamplerDescriptor<'static>) -> wgpu::Sampler {
        let mut known = self.programs.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, sampler)) = known.iter().find(|(held, _)| *held == descriptor) {
            return sampler.clone();
        }
        let sampler = self.device().create_sampler(&descriptor);
        known.push((descriptor, sampler.clone()));
        sampler
    }

    pub(super) fn descriptor_of(
        &self,
        sampler: &wgpu::Sampler,
    ) -> Option<wgpu::SamplerDescriptor<'static>> {
        let known = self.programs.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().find(|(_, held)| held == sampler).map(|(descriptor, _)| descriptor.clone())
    }
}

#[allow(unsafe_code, reason = "wgpu cannot check a cache's origin, or that a loop ends")]
impl Gpu {
    pub(super) fn module(&self, shader: Shader) -> wgpu::ShaderModule {
        let mut modules = self.programs.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let module = Arc::clone(modules.entry(shader.label).or_default());
        drop(modules);
        let parse = || {
            let maps = if self.has_layered_textures() { LAYERED_MAPS } else { PLAIN_MAPS };
            let source = wgpu::ShaderSource::Wgsl((shader.sources.concat() + maps).into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(shader.label), source };
            let checks = wgpu::ShaderRuntimeChecks {
                force_loop_bounding: false,
                ..wgpu::ShaderRuntimeChecks::checked()
            };
            // SAFETY: only the engine's own shaders come here, and each of their loops counts up
            // to a limit or clears the bits of a word. Every other check stays on.
            unsafe { self.device().create_shader_module_trusted(descriptor, checks) }
        };
        module.get_or_init(parse).clone()
    }

    /// Only Vulkan has one. The other back ends' drivers keep their own.
    pub(super) fn pipeline_cache(&self) -> Option<&wgpu::PipelineCache> {
        let open = || {
            let is_able = self.device().features().contains(wgpu::Features::PIPELINE_CACHE);
            let name = wgpu::util::pipeline_cache_key(self.info()).filter(|_| is_able)?;
            let data = Cache::load(&name);
            let descriptor = wgpu::PipelineCacheDescriptor {
                label: None,
                data: data.as_deref(),
                fallback: true,
            };
            // SAFETY: the data is what `get_data` gave for an adapter of this key, as its checksum
            // has shown. wgpu drops that of another driver.
            let raw = unsafe { self.device().create_pipeline_cache(&descriptor) };
            Some(PipelineCache { raw, name, stored_bytes: data.map_or(0, |it| it.len()).into() })
        };
        self.programs.cache.get_or_init(open).as_ref().map(|cache| &cache.raw)
    }

    /// Keeps what has been compiled for later runs, if any of it is new.
    pub(super) fn store_pipelines(&self) {
        if let Some(Some(cache)) = self.programs.cache.get()
            && let Some(data) = cache.raw.get_data()
            && cache.stored_bytes.swap(data.len(), Ordering::Relaxed) != data.len()
        {
            Cache::store(&cache.name, &data);
        }
    }
}
