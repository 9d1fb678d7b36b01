//! How much of the scene a view draws, read back from the GPU without waiting.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::infra::gpu::{Buffer, Gpu};

const PICTURES_A_COUNT: u32 = 8;
/// A share is kept until it is wrong by this factor, so that bids do not follow every glance.
const TOLERATED_FACTOR: f32 = 2.0;
const LEAST_SHARE: f32 = 1e-4;

/// It is a view's resource.
pub(crate) struct SeenShare {
    /// Of all triangles.
    pub share: f32,
    readable: Option<Buffer>,
    /// The bytes that are on their way, and all the triangles that there were then.
    asked: Option<(u64, f32)>,
    has_come: Arc<AtomicBool>,
    pictures_to_skip: u32,
}

impl Default for SeenShare {
    fn default() -> Self {
        Self {
            share: 1.0,
            readable: None,
            asked: None,
            has_come: Arc::default(),
            pictures_to_skip: 0,
        }
    }
}

impl SeenShare {
    /// `headers` are those of the list that has just been drawn.
    pub fn measure(
        &mut self,
        gpu: &Gpu,
        headers: Option<(&Buffer, Range<u64>)>,
        all_triangles: f32,
    ) {
        if self.has_come.swap(false, Ordering::Acquire) {
            self.take_in();
        }
        self.pictures_to_skip = self.pictures_to_skip.saturating_sub(1);
        let is_due = self.asked.is_none() && self.pictures_to_skip == 0;
        let Some((source, range)) = headers.filter(|(_, range)| is_due && !range.is_empty()) else {
            return;
        };
        let (bytes, usage) = (range.end - range.start, wgpu::BufferUsages::MAP_READ);
        // With no room for it, the share stays as it is.
        let Ok((readable, _)) = gpu.reserve(&mut self.readable, "counts", usage, bytes as usize)
        else {
            return;
        };
        let (mut encoder, has_come) = (gpu.encoder("counts"), Arc::clone(&self.has_come));
        encoder.copy_buffer_to_buffer(source, range.start, readable, 0, bytes);
        gpu.submit(encoder);
        readable
            .map_async(wgpu::MapMode::Read, .., move |_| has_come.store(true, Ordering::Release));
        (self.asked, self.pictures_to_skip) = (Some((bytes, all_triangles)), PICTURES_A_COUNT);
    }

    fn take_in(&mut self) {
        let Some(((bytes, all), readable)) = self.asked.take().zip(self.readable.as_ref()) else {
            return;
        };
        let Ok(headers) = readable.get_mapped_range(..bytes) else { return };
        let triangles = headers.as_chunks().0.iter().skip(1).step_by(2);
        let seen: f32 = triangles.map(|word| u32::from_le_bytes(*word) as f32).sum();
        drop(headers);
        readable.unmap();
        let share = (seen / all.max(1.0)).clamp(LEAST_SHARE, 1.0);
        if share.max(self.share) > TOLERATED_FACTOR * share.min(self.share) {
            self.share = share;
        }
    }
}
