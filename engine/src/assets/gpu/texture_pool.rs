//! Textures of one size and format as the layers of one array, so that one call can draw with them all.

use rustc_hash::FxHashMap;

use super::texels::TextureKey;
use crate::infra::gpu::{Gpu, GpuError, MemoryUse, Texture, TextureSpec};

/// An array is copied to grow, and so needs its size twice over for a moment.
const MOST_ARRAY_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ArrayId(usize);

#[derive(Clone, Copy)]
pub(super) struct TexturePlace {
    pub array: ArrayId,
    pub layer: u32,
}

struct Array {
    texture: Texture,
    /// That of one layer.
    spec: TextureSpec,
    layers: Vec<Option<TextureKey>>,
}

impl Array {
    fn new(gpu: &Gpu, spec: TextureSpec, layers: usize) -> Result<Self, GpuError> {
        let whole = TextureSpec {
            layers: gpu.has_layered_textures().then_some(layers as u32),
            usage: spec.usage | wgpu::TextureUsages::COPY_SRC,
            ..spec
        };
        Ok(Self {
            texture: gpu.texture(MemoryUse::Assets, whole)?,
            spec,
            layers: vec![None; layers],
        })
    }

    fn held(&self) -> usize {
        self.layers.iter().flatten().count()
    }
}

#[derive(Default)]
pub(super) struct TexturePool {
    arrays: Vec<Option<Array>>,
    places: FxHashMap<TextureKey, TexturePlace>,
    /// Those of its textures, without the layers that are kept for more.
    pub bytes: u64,
}

impl TexturePool {
    pub fn place(&self, key: TextureKey) -> Option<TexturePlace> {
        self.places.get(&key).copied()
    }

    pub fn texture(&self, ArrayId(array): ArrayId) -> Option<&Texture> {
        Some(&self.arrays.get(array)?.as_ref()?.texture)
    }

    pub fn spec(&self, key: TextureKey) -> Option<TextureSpec> {
        Some(self.arrays[self.place(key)?.array.0].as_ref()?.spec)
    }

    /// Replaces any other copy. If room must be made, it is made for those `to_follow` too, as
    /// far as `allowed` bytes go.
    pub fn add<'a>(
        &mut self,
        gpu: &Gpu,
        (key, spec): (TextureKey, TextureSpec),
        levels: impl Iterator<Item = &'a [u8]>,
        to_follow: impl FnOnce() -> usize,
        allowed: u64,
    ) -> Result<(), GpuError> {
        let fits = |array: &Array| array.spec == spec && array.layers.contains(&None);
        let index = match self.arrays.iter().position(|array| array.as_ref().is_some_and(fits)) {
            Some(index) => index,
            None => self.make_room(gpu, spec, 1 + to_follow(), allowed)?,
        };
        let Some(array) = &mut self.arrays[index] else { return Ok(()) };
        let layer = array.layers.iter().position(Option::is_none).unwrap_or(0);
        array.layers[layer] = Some(key);
        for (level, texels) in (0..spec.mips).zip(levels) {
            array.texture.write(gpu, (level, layer as u32), texels);
        }
        self.remove(key);
        self.bytes += spec.bytes();
        self.places.insert(key, TexturePlace { array: ArrayId(index), layer: layer as u32 });
        Ok(())
    }

    pub fn remove(&mut self, key: TextureKey) {
        let Some(TexturePlace { array: ArrayId(index), layer }) = self.places.remove(&key) else {
            return;
        };
        if let Some(array) = &mut self.arrays[index] {
            array.layers[layer as usize] = None;
            self.bytes -= array.spec.bytes();
        }
        self.arrays[index].take_if(|array| array.held() == 0);
    }

    /// Shrinks each array of which over a quarter is empty.
    pub fn shrink(&mut self, gpu: &Gpu) {
        for index in 0..self.arrays.len() {
            if let Some(array) = &self.arrays[index]
                && 4 * array.held() < 3 * array.layers.len()
            {
                // With no room for the copy, the array stays as it is.
                self.repack(gpu, index, array.held()).ok();
            }
        }
    }

    fn make_room(
        &mut self,
        gpu: &Gpu,
        spec: TextureSpec,
        more: usize,
        allowed: u64,
    ) -> Result<usize, GpuError> {
        let layers = if gpu.has_layered_textures() {
            gpu.device().limits().max_texture_array_layers
        } else {
            1
        };
        let most = (MOST_ARRAY_BYTES / spec.bytes()).clamp(1, layers.into()) as usize;
        let most_new = (allowed / spec.bytes()).clamp(1, most as u64) as usize;
        let growable = self.arrays.iter().enumerate().find_map(|(index, array)| {
            let array = array.as_ref().filter(|it| it.spec == spec && it.layers.len() < most)?;
            Some((index, array.layers.len()))
        });
        if let Some((index, held)) = growable
            && self.repack(gpu, index, (held + more.max(held / 8).min(most_new)).min(most)).is_ok()
        {
            return Ok(index);
        }
        let array =
            Array::new(gpu, spec, more.min(most_new)).or_else(|_| Array::new(gpu, spec, 1))?;
        let index = self.arrays.iter().position(Option::is_none).unwrap_or(self.arrays.len());
        self.arrays.resize_with(self.arrays.len().max(index + 1), || None);
        self.arrays[index] = Some(array);
        Ok(index)
    }

    /// Moves an array's textures, with no gaps, into one of so many layers.
    fn repack(&mut self, gpu: &Gpu, index: usize, layers: usize) -> Result<(), GpuError> {
        let Some(old) = &mut self.arrays[index] else { return Ok(()) };
        let (mut new, mut encoder) = (Array::new(gpu, old.spec, layers)?, gpu.encoder("textures"));
        let (mut from, mut to) = (0, 0);
        for run in old.layers.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let depth_or_array_layers = run.len() as u32;
            for level in (0..old.spec.mips).filter(|_| run[0].is_some()) {
                let size =
                    wgpu::Extent3d { depth_or_array_layers, ..old.texture.level_size(level) };
                let (source, target) = (old.texture.at(level, from), new.texture.at(level, to));
                encoder.copy_texture_to_texture(source, target, size);
            }
            for key in run.iter().flatten() {
                new.layers[to as usize] = Some(*key);
                self.places.insert(*key, TexturePlace { array: ArrayId(index), layer: to });
                to += 1;
            }
            from += depth_or_array_layers;
        }
        gpu.submit(encoder);
        *old = new;
        Ok(())
    }
}
