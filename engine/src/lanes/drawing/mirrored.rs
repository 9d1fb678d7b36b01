//! An array with a copy on the GPU, which is rewritten only where it changed.

use std::ops::Range;

use bytemuck::Pod;

use crate::infra::gpu::{Buffer, Gpu, GpuError};

/// Changes this near each other go up in one write.
const WRITE_GAP: usize = 256;

#[derive(Default)]
pub(super) struct Mirrored<T> {
    pub values: Vec<T>,
    stale: Vec<Range<usize>>,
    pub buffer: Option<Buffer>,
}

impl<T: Pod> Mirrored<T> {
    #[inline]
    pub fn set(&mut self, slot: usize, value: T) {
        match self.values.get_mut(slot) {
            Some(held) => *held = value,
            None => self.values.push(value),
        }
        match self.stale.last_mut() {
            Some(run)
                if (run.start.saturating_sub(WRITE_GAP)..run.end + WRITE_GAP).contains(&slot) =>
            {
                *run = run.start.min(slot)..run.end.max(slot + 1);
            }
            _ => self.stale.push(slot..slot + 1),
        }
    }

    pub fn upload(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let bytes = size_of_val(self.values.as_slice());
        let (buffer, is_new) =
            gpu.reserve(&mut self.buffer, "instances", wgpu::BufferUsages::STORAGE, bytes)?;
        if is_new || self.stale.len() > self.values.len() / WRITE_GAP + 8 {
            self.stale.clear();
            self.stale.push(0..self.values.len());
        }
        for run in self.stale.drain(..) {
            let offset = (run.start * size_of::<T>()) as u64;
            gpu.queue().write_buffer(buffer, offset, bytemuck::cast_slice(&self.values[run]));
        }
        Ok(())
    }
}
