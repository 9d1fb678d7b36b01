//! An array with a copy on the GPU, which is rewritten only where it changed.

use std::ops::Range;

use bytemuck::Pod;

use crate::infra::gpu::{Buffer, Gpu, GpuError};

/// Changes this near each other go up in one write.
const WRITE_GAP: usize = 256;

/// The runs of an array that have changed.
#[derive(Default)]
pub(super) struct Stale(Vec<Range<usize>>);

impl Stale {
    #[inline]
    pub fn add(&mut self, new: Range<usize>) {
        match self.0.last_mut() {
            Some(run) if new.start < run.end + WRITE_GAP && run.start < new.end + WRITE_GAP => {
                *run = run.start.min(new.start)..run.end.max(new.end);
            }
            _ => self.0.push(new),
        }
    }

    pub fn take_from(&mut self, other: &mut Self) {
        for run in other.0.drain(..) {
            self.add(run);
        }
    }
}

#[derive(Default)]
pub(super) struct Mirrored<T> {
    pub values: Vec<T>,
    pub stale: Stale,
    pub buffer: Option<Buffer>,
}

impl<T: Pod> Mirrored<T> {
    #[inline]
    pub fn set(&mut self, slot: usize, value: T) {
        match self.values.get_mut(slot) {
            Some(held) => *held = value,
            None => self.values.push(value),
        }
        self.stale.add(slot..slot + 1);
    }

    pub fn upload(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let bytes = size_of_val(self.values.as_slice());
        let (buffer, is_new) =
            gpu.reserve(&mut self.buffer, "instances", wgpu::BufferUsages::STORAGE, bytes)?;
        if is_new || self.stale.0.len() > self.values.len() / WRITE_GAP + 8 {
            self.stale.0.clear();
            self.stale.0.push(0..self.values.len());
        }
        for run in self.stale.0.drain(..) {
            let offset = (run.start * size_of::<T>()) as u64;
            gpu.queue().write_buffer(buffer, offset, bytemuck::cast_slice(&self.values[run]));
        }
        Ok(())
    }
}
