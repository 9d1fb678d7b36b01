//! CRPECS, the chunked relational page ECS.
//!
//! An entity has the same row in every column. Each component type keeps fixed-size pages
//! and a presence mask, so a join is an AND of masks, and adding a component moves nothing.
#![allow(unsafe_code, reason = "pages hold values only where their mask says so")]

mod bundle;
mod changes;
mod column;
mod columns;
mod component;
mod entity;
mod fetch;
mod pages;
mod panics;
mod query;
mod regroup;
mod stats;
mod view;
mod world;

pub use bundle::{Blueprint, Bundle};
pub(crate) use changes::Block;
pub use changes::Checkpoint;
pub use component::{Component, ComponentKey, Domain};
pub use entity::Entity;
pub use fetch::{Dense, Fetch, ReadOnly, With, Without};
pub use khora_macros::Component;
pub use query::Query;
pub use stats::{ComponentStats, WorldStats};
pub use view::{View, ViewMut};
pub use world::World;

/// The rows that one word of a mask covers, and the grain of change tracking.
const BLOCK_ROWS: usize = u64::BITS as usize;
const PAGE_BLOCKS: usize = 16;
const PAGE_ROWS: usize = BLOCK_ROWS * PAGE_BLOCKS;
const SLAB_PAGES: usize = 16;
const SLAB_BLOCKS: usize = PAGE_BLOCKS * SLAB_PAGES;

/// The places of the set bits, lowest first.
#[inline]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

#[inline]
fn bit_of(row: usize) -> u64 {
    1 << (row % BLOCK_ROWS)
}

/// Runs `work`, and all that is inlined into it, with the widest vectors that this CPU has.
#[inline]
pub(crate) fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn widened<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the CPU has just said that it has AVX2.
        return unsafe { widened(work) };
    }
    work()
}
