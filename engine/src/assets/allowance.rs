//! The memory that one model may take.

use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) const MAX_DECODED_BYTES: usize = 4 << 30;
pub(super) const TOO_LARGE: &str = "the model takes more than the limit of 4 GiB once decoded";

/// Counts memory that is about to be taken, since a few bytes can declare any amount.
#[derive(Default)]
pub(super) struct Allowance(AtomicUsize);

impl Allowance {
    /// Returns the bytes.
    pub fn reserve(&self, count: usize, bytes_each: usize) -> Result<usize, String> {
        let bytes = count.saturating_mul(bytes_each).min(MAX_DECODED_BYTES + 1);
        if self.0.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_DECODED_BYTES {
            return Err(TOO_LARGE.into());
        }
        Ok(bytes)
    }

    pub fn left(&self) -> usize {
        MAX_DECODED_BYTES.saturating_sub(self.0.load(Ordering::Relaxed))
    }
}
