//! Brings textures to the GPU: a small stand-in at once, and the real one when it has been made.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::texels::{Compression, PALETTE_SIDE, TextureKey, own_levels};
use super::texture_pool::TexturePool;
use crate::assets::{DataId, TextureData, job};
use crate::core::contain;
use crate::infra::gpu::{Gpu, GpuError, TextureSpec};

/// No more are made at once, so that a model which is asked for later is not held up for long.
const MOST_BYTES_IN_THE_MAKING: u64 = 32 << 20;

/// What to do about a texture that is still being made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meanwhile {
    ShowAStandIn,
    Wait,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Queued,
    BeingMade,
    /// It is resident, or there is no room for it at any size.
    Settled,
}

struct Wanted {
    data: Weak<TextureData>,
    stage: Stage,
    /// Lowered each time that there is no room for it.
    max_side: u32,
}

struct Made {
    key: TextureKey,
    spec: TextureSpec,
    bytes: Option<Vec<u8>>,
}

pub(super) struct Textures {
    pub pool: TexturePool,
    wanted: FxHashMap<TextureKey, Wanted>,
    queued: VecDeque<TextureKey>,
    without_stand_in: Vec<TextureKey>,
    /// How many are being made, and their bytes.
    in_the_making: (usize, u64),
    made: (Sender<Made>, Receiver<Made>),
    /// How many bytes the pool may grow by, for those that are still to come.
    pub allowed_bytes: u64,
    max_side: u32,
    device_side: u32,
    compression: Compression,
    has_told_of_shrinking: bool,
}

impl Default for Textures {
    fn default() -> Self {
        Self {
            pool: TexturePool::default(),
            wanted: FxHashMap::default(),
            queued: VecDeque::new(),
            without_stand_in: Vec::new(),
            in_the_making: (0, 0),
            made: mpsc::channel(),
            allowed_bytes: u64::MAX,
            max_side: u32::MAX,
            device_side: u32::MAX,
            compression: Compression::None,
            has_told_of_shrinking: false,
        }
    }
}

impl Textures {
    pub fn request(&mut self, gpu: &Gpu, key: TextureKey, data: &Arc<TextureData>) {
        if self.wanted.contains_key(&key) {
            return;
        }
        self.device_side = gpu.max_texture_side();
        if gpu.has_compressed_textures() {
            self.compression = if gpu.is_software() { Compression::Bc3 } else { Compression::Bc7 };
        }
        let data = Arc::downgrade(data);
        self.wanted.insert(key, Wanted { data, stage: Stage::Queued, max_side: u32::MAX });
        self.queued.push_back(key);
        self.without_stand_in.push(key);
    }

    pub fn pending(&self) -> usize {
        self.queued.len() + self.in_the_making.0
    }

    /// Whether a material should wait for it.
    pub fn is_on_its_way(&self, key: TextureKey) -> bool {
        self.pool.place(key).is_none()
            && self.wanted.get(&key).is_some_and(|wanted| wanted.stage != Stage::Settled)
    }

    /// Limits the longer side of every texture. The old ones are drawn until the new ones are in.
    pub fn set_max_side(&mut self, side: u32) {
        self.max_side = side;
        self.queue_misfits();
    }

    /// The video memory that each resident copy takes.
    pub fn resident_bytes(&self) -> impl Iterator<Item = (DataId, u64)> {
        self.wanted.keys().filter_map(|key| Some((key.id, self.pool.spec(*key)?.bytes())))
    }

    /// The video memory that all would take with no side longer than `side`.
    pub fn bytes_at(&self, side: u32) -> u64 {
        let bytes = |(key, wanted): (&TextureKey, &Wanted)| {
            Some(key.spec(&*wanted.data.upgrade()?, side, self.compression).bytes())
        };
        self.wanted.iter().filter_map(bytes).sum()
    }

    /// Frees the copies of textures that nothing holds any more, and says whether there were any.
    pub fn collect(&mut self, gpu: &Gpu) -> bool {
        let before = self.wanted.len();
        for (key, _) in self.wanted.extract_if(|_, wanted| wanted.data.strong_count() == 0) {
            self.pool.remove(key);
        }
        if self.wanted.len() < before {
            self.pool.shrink(gpu);
        }
        self.wanted.len() < before
    }

    /// Queues those that are not at the size that is wanted, and gives each another chance of it.
    pub fn queue_misfits(&mut self) {
        let mut keys: Vec<_> = self.wanted.keys().copied().collect();
        keys.sort_unstable();
        for key in keys {
            self.wanted.entry(key).and_modify(|wanted| wanted.max_side = u32::MAX);
            if self.target(key).is_some_and(|(_, spec)| self.pool.spec(key) != Some(spec)) {
                self.queue(key);
            }
        }
    }

    /// Uploads one texture, and says whether there was one to upload.
    pub fn upload_next(&mut self, gpu: &Gpu, meanwhile: Meanwhile) -> Result<bool, GpuError> {
        while self.in_the_making.1 < MOST_BYTES_IN_THE_MAKING
            && let Some(key) = self.queued.pop_front()
        {
            let Some((data, spec)) = self.target(key) else { continue };
            if key.is_plain(spec) {
                let levels = own_levels(&data, spec).map(|mip| &mip.rgba[..]);
                return self.settle(gpu, key, spec, levels).map(|()| true);
            }
            self.start_making(key, data, spec);
        }
        let made = match meanwhile {
            Meanwhile::Wait if self.in_the_making.0 > 0 => Gpu::waiting(|| self.made.1.recv().ok()),
            _ => self.made.1.try_recv().ok(),
        };
        match made {
            Some(made) => self.receive(gpu, made).map(|()| true),
            None => Ok(self.upload_a_stand_in(gpu)),
        }
    }

    /// The form that it should have now.
    fn target(&self, key: TextureKey) -> Option<(Arc<TextureData>, TextureSpec)> {
        let wanted = self.wanted.get(&key)?;
        let side = wanted.max_side.min(self.max_side).min(self.device_side);
        let data = wanted.data.upgrade()?;
        let spec = key.spec(&data, side, self.compression);
        Some((data, spec))
    }

    /// One that is being made is looked at again when it comes.
    fn queue(&mut self, key: TextureKey) {
        if self.wanted.get(&key).is_some_and(|wanted| wanted.stage == Stage::Settled) {
            self.set_stage(key, Stage::Queued);
            self.queued.push_back(key);
        }
    }

    fn set_stage(&mut self, key: TextureKey, stage: Stage) {
        self.wanted.entry(key).and_modify(|wanted| wanted.stage = stage);
    }

    fn start_making(&mut self, key: TextureKey, data: Arc<TextureData>, spec: TextureSpec) {
        self.set_stage(key, Stage::BeingMade);
        self.in_the_making = (self.in_the_making.0 + 1, self.in_the_making.1 + spec.bytes());
        let sender = self.made.0.clone();
        job::spawn(move || {
            let bytes = contain(|| Ok(key.load_or_make(&data, spec))).ok();
            drop(data);
            // The engine may have ended.
            sender.send(Made { key, spec, bytes }).ok();
        });
    }

    fn receive(&mut self, gpu: &Gpu, Made { key, spec, bytes }: Made) -> Result<(), GpuError> {
        self.in_the_making = (self.in_the_making.0 - 1, self.in_the_making.1 - spec.bytes());
        self.set_stage(key, Stage::Settled);
        match (bytes, self.target(key)) {
            (Some(bytes), Some((_, wanted))) if wanted == spec => {
                return self.settle(gpu, key, spec, split(&bytes, spec));
            }
            (Some(_), Some(_)) => self.queue(key),
            (None, _) | (_, None) => {}
        }
        Ok(())
    }

    /// A texture that finds no room is made smaller.
    fn settle<'a>(
        &mut self,
        gpu: &Gpu,
        key: TextureKey,
        spec: TextureSpec,
        levels: impl Iterator<Item = &'a [u8]>,
    ) -> Result<(), GpuError> {
        self.set_stage(key, Stage::Settled);
        let mut pool = std::mem::take(&mut self.pool);
        let is_alike = |(other, wanted): &(&TextureKey, &Wanted)| {
            wanted.stage != Stage::Settled && self.target(**other).is_some_and(|it| it.1 == spec)
        };
        let outcome = pool.add(
            gpu,
            (key, spec),
            levels,
            || self.wanted.iter().filter(is_alike).count(),
            self.allowed_bytes,
        );
        self.pool = pool;
        match outcome {
            Ok(()) => self.tell_if_shrunk(key, spec),
            Err(GpuError::OutOfMemory(_)) if spec.size.max_element() > 1 => {
                let side = spec.size.max_element() / 2;
                self.wanted.entry(key).and_modify(|wanted| wanted.max_side = side);
                self.queue(key);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn tell_if_shrunk(&mut self, key: TextureKey, spec: TextureSpec) {
        if let Some((data, _)) = self.target(key)
            && key.spec(&data, self.max_side, self.compression) != spec
            && !std::mem::replace(&mut self.has_told_of_shrinking, true)
        {
            let name = &data.name;
            tracing::warn!(
                "The graphics device has no room for the texture {name:?} at its full size; any \
                 such texture is drawn smaller"
            );
        }
    }

    fn upload_a_stand_in(&mut self, gpu: &Gpu) -> bool {
        while let Some(key) = self.without_stand_in.pop() {
            if let Some((data, _)) = self.target(key).filter(|_| self.is_on_its_way(key)) {
                // A software adapter would compile its shaders again for another format.
                let spec = match self.compression {
                    Compression::Bc3 => key.spec(&data, 4 * PALETTE_SIDE, Compression::Bc3),
                    Compression::Bc7 | Compression::None => {
                        key.spec(&data, PALETTE_SIDE, Compression::None)
                    }
                };
                let (bytes, waiting) = (key.make(&data, spec), self.without_stand_in.len());
                // With no room for it, the surface waits for the real one.
                self.pool
                    .add(gpu, (key, spec), split(&bytes, spec), || waiting, self.allowed_bytes)
                    .ok();
                return true;
            }
        }
        false
    }
}

/// The levels in what [`TextureKey::make`] gives.
fn split(mut bytes: &[u8], spec: TextureSpec) -> impl Iterator<Item = &[u8]> {
    (0..spec.mips).map_while(move |level| bytes.split_off(..spec.level_bytes(level) as usize))
}
