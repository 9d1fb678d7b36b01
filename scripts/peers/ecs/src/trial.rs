//! One contender's work in one round, a row at a time.

use std::hint::black_box;
use std::sync::atomic::Ordering;
use std::time::Instant;

use crate::contenders::Contender;
use crate::parts::LETTERS;
use crate::{HELD, median};

#[derive(Clone, Copy)]
pub enum Row {
    Spawn,
    Bytes,
    Iterate,
    AddRemove,
    ChurnedBefore,
    Settle,
    Churned,
    RandomGet,
    SparseBefore,
    Sparse,
    Fragmented,
    Despawn,
}

/// Each works on the world that the one before has left.
pub const ROWS: [(Row, &str); 12] = [
    (Row::Spawn, "spawn"),
    (Row::Bytes, "bytes_per_entity"),
    (Row::Iterate, "iterate"),
    (Row::AddRemove, "add_remove"),
    (Row::ChurnedBefore, "join_churned_before"),
    (Row::Settle, "agdf_ns_per_entity"),
    (Row::Churned, "join_churned"),
    (Row::RandomGet, "random_get"),
    (Row::SparseBefore, "join_sparse_before"),
    (Row::Sparse, "join_sparse"),
    (Row::Fragmented, "fragmented"),
    (Row::Despawn, "despawn"),
];

pub trait Measured {
    /// Nanoseconds, or bytes, an entity.
    fn measure(&mut self, row: Row) -> f64;
    /// Proof that the work was done.
    fn checksums(&self) -> &[f64];
}

pub struct Trial<C: Contender> {
    world: C,
    /// In the order of their making.
    ids: Vec<C::Id>,
    /// Places in `ids`, shuffled.
    order: Vec<usize>,
    random: fastrand::Rng,
    bytes: f64,
    checksums: Vec<f64>,
}

impl<C: Contender + 'static> Trial<C> {
    pub fn boxed(count: usize) -> Box<dyn Measured> {
        let (mut random, mut order) = (fastrand::Rng::with_seed(1), (0..count).collect::<Vec<_>>());
        random.shuffle(&mut order);
        Box::new(Self { world: C::default(), ids: Vec::new(), order, random, bytes: 0.0, checksums: Vec::new() })
    }

    fn shuffled(&self) -> Vec<C::Id> {
        self.order.iter().map(|at| self.ids[*at]).collect()
    }

    fn start_anew(&mut self) {
        self.checksums.push(self.world.checksum());
        self.world = C::default();
        self.ids = self.world.spawn_full(self.order.len());
    }

    /// Of 30%, a third go, a third go and come back, and a third change shape.
    fn churn(&mut self) {
        let (shuffled, tenth, world) = (self.shuffled(), self.order.len() / 10, &mut self.world);
        self.checksums.extend([world.sum_of(&shuffled), world.checksum()]);
        let [gone, back, reshaped] = [0, 1, 2].map(|third| &shuffled[third * tenth..][..tenth]);
        world.despawn(gone);
        world.despawn(back);
        world.spawn_full(back.len());
        for (at, id) in reshaped.iter().enumerate() {
            if at % 2 == 0 { world.remove_mass(*id) } else { world.add_letter(*id, at / 2 % 3) }
        }
    }
}

impl<C: Contender + 'static> Measured for Trial<C> {
    fn measure(&mut self, row: Row) -> f64 {
        let (count, tenth) = (self.order.len(), self.order.len() / 10);
        let churned_matches = count - tenth - tenth / 2;
        match row {
            Row::Spawn => {
                let before = HELD.load(Ordering::Relaxed);
                self.world = C::default();
                let time = nanoseconds(count, || self.ids = self.world.spawn_full(count));
                self.bytes = (HELD.load(Ordering::Relaxed) - before) as f64;
                time
            }
            Row::Bytes => self.bytes / count as f64 - size_of::<C::Id>() as f64,
            Row::Iterate => streaming(count, || self.world.iterate()),
            Row::AddRemove => passes(count, || self.world.add_and_remove(&self.ids)),
            Row::ChurnedBefore => {
                self.churn();
                streaming(churned_matches, || self.world.join())
            }
            Row::Settle => nanoseconds(count, || self.world.settle()),
            Row::Churned => streaming(churned_matches, || self.world.join()),
            Row::RandomGet => {
                let mut survivors = self.shuffled().split_off(2 * tenth);
                self.random.shuffle(&mut survivors);
                self.checksums.push(self.world.sum_of(&survivors));
                streaming(survivors.len(), || _ = black_box(self.world.sum_of(&survivors)))
            }
            Row::SparseBefore => {
                self.start_anew();
                for at in &self.order[tenth..] {
                    self.world.remove_mass(self.ids[*at]);
                }
                streaming(tenth, || self.world.join())
            }
            Row::Sparse => {
                self.world.settle();
                streaming(tenth, || self.world.join())
            }
            Row::Fragmented => {
                self.start_anew();
                for id in &self.ids {
                    self.world.add_letter(*id, self.random.usize(..LETTERS));
                }
                streaming(count, || self.world.bump())
            }
            Row::Despawn => {
                self.start_anew();
                let shuffled = self.shuffled();
                let time = nanoseconds(count, || self.world.despawn(&shuffled));
                self.checksums.push(self.world.checksum());
                time
            }
        }
    }

    fn checksums(&self) -> &[f64] {
        &self.checksums
    }
}

fn nanoseconds(count: usize, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9 / count as f64
}

/// The median of several passes, after one that warms the caches.
fn passes(count: usize, mut work: impl FnMut()) -> f64 {
    work();
    median((0..5).map(|_| nanoseconds(count, &mut work)).collect())
}

/// For a loop at the speed of memory. The last cache takes tens of passes to settle, so with fewer
/// a contender's time would depend on what had run just before.
fn streaming(count: usize, mut work: impl FnMut()) -> f64 {
    (0..30).for_each(|_| work());
    passes(count, work)
}
