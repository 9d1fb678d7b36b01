//! CRPECS beside bevy_ecs, hecs and shipyard, with plain vectors as the limit.

mod contenders;
mod parts;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::Instant;

use contenders::{Bevy, Contender, Hecs, Khora, Plain, Shipyard};
use parts::LETTERS;

const ROUNDS: usize = 7;
const NAMES: [&str; 5] = ["khora", "bevy_ecs", "hecs", "shipyard", "Vec"];
const WORK: [&str; 10] = [
    "iterate", "join_churned_before", "join_churned", "join_sparse_before", "join_sparse", "fragmented", "add_remove", "random_get", "spawn", "despawn",
];

struct Counting;
static HELD: AtomicIsize = AtomicIsize::new(0);

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promises hold.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promises hold.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        HELD.fetch_add(size as isize - layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promises hold.
        unsafe { System.realloc(block, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// One contender's round: nanoseconds an entity for each kind of work, and proof that it was done.
struct Round {
    times: [f64; WORK.len()],
    checksums: Vec<f64>,
    bytes: f64,
    settling: f64,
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

/// For a loop at the speed of memory. The last cache takes about ten passes to settle, so with fewer
/// a contender's time would depend on what it had run just before.
fn streaming(count: usize, mut work: impl FnMut()) -> f64 {
    (0..10).for_each(|_| work());
    passes(count, work)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn round<C: Contender>(count: usize) -> Round {
    let (mut random, mut checksums) = (fastrand::Rng::with_seed(1), Vec::new());
    let mut order: Vec<_> = (0..count).collect();
    random.shuffle(&mut order);

    let (before, mut world, mut ids) = (HELD.load(Ordering::Relaxed), C::default(), Vec::new());
    let spawn = nanoseconds(count, || ids = world.spawn_full(count));
    let bytes = (HELD.load(Ordering::Relaxed) - before) as f64 / count as f64 - size_of::<C::Id>() as f64;
    let shuffled: Vec<_> = order.iter().map(|at| ids[*at]).collect();
    let iterate = streaming(count, || world.iterate());
    let add_remove = passes(count, || world.add_and_remove(&ids));
    checksums.extend([world.sum_of(&shuffled), world.checksum()]);

    // Of 30%, a third go, a third go and come back, and a third change shape.
    let [gone, back, reshaped] = [0, 1, 2].map(|third| &shuffled[third * count / 10..][..count / 10]);
    world.despawn(gone);
    world.despawn(back);
    world.spawn_full(back.len());
    reshaped.iter().enumerate().for_each(|(at, id)| if at % 2 == 0 { world.remove_mass(*id) } else { world.add_letter(*id, at / 2 % 3) });
    let matches = count - gone.len() - reshaped.len() / 2;
    let churned_before = streaming(matches, || world.join());
    let settling = nanoseconds(count, || world.settle());
    let churned = streaming(matches, || world.join());
    let mut survivors = shuffled[gone.len() + back.len()..].to_vec();
    random.shuffle(&mut survivors);
    let random_get = streaming(survivors.len(), || _ = black_box(world.sum_of(&survivors)));
    checksums.extend([world.sum_of(&survivors), world.checksum()]);

    let mut world = C::default();
    let ids = world.spawn_full(count);
    order[count / 10..].iter().for_each(|at| world.remove_mass(ids[*at]));
    let sparse_before = streaming(count / 10, || world.join());
    world.settle();
    let sparse = streaming(count / 10, || world.join());
    checksums.push(world.checksum());

    let mut world = C::default();
    let ids = world.spawn_full(count);
    ids.iter().for_each(|id| world.add_letter(*id, random.usize(..LETTERS)));
    let fragmented = streaming(count, || world.bump());
    checksums.push(world.checksum());

    let mut world = C::default();
    let ids = world.spawn_full(count);
    let shuffled: Vec<_> = order.iter().map(|at| ids[*at]).collect();
    let despawn = nanoseconds(count, || world.despawn(&shuffled));
    checksums.push(world.checksum());
    let times = [iterate, churned_before, churned, sparse_before, sparse, fragmented, add_remove, random_get, spawn, despawn];
    Round { times, checksums, bytes, settling }
}

fn main() {
    let contenders = [round::<Khora>, round::<Bevy>, round::<Hecs>, round::<Shipyard>, round::<Plain>];
    let (mut worst, mut extra) = ([0.0_f64; WORK.len()], String::new());
    for count in [100_000, 1_000_000] {
        let rounds: Vec<_> = (0..ROUNDS).map(|_| contenders.map(|round| round(count))).collect();
        for (name, round) in NAMES.iter().zip(&rounds[0]) {
            assert_eq!(round.checksums, rounds[0][0].checksums, "{name} did other work");
        }
        println!("\n{:<22}{}     ratio", format!("{count}, ns each"), NAMES.map(|name| format!("{name:>10}")).concat());
        let row = |name: &str, read: &dyn Fn(&Round) -> f64| {
            let medians: [f64; 5] = std::array::from_fn(|who| median(rounds.iter().map(|round| read(&round[who])).collect()));
            let ratio = medians[0] / medians[1..4].iter().copied().fold(f64::MAX, f64::min);
            println!("{name:<22}{}{ratio:10.2}", medians.map(|it| format!("{it:10.2}")).concat());
            (ratio, medians)
        };
        for (at, name) in WORK.iter().enumerate() {
            worst[at] = worst[at].max(row(name, &|round| round.times[at]).0);
        }
        let bytes = row("bytes an entity", &|round| round.bytes).1[0];
        let settling = median(rounds.iter().map(|round| round[0].settling).collect());
        println!("AGDF settles the churned world in {settling:.1} ns an entity");
        extra = format!(r#""bytes_per_entity":{bytes:.1},"agdf_ns_per_entity":{settling:.1}"#);
    }
    let ratios: String = WORK.iter().zip(worst).map(|(name, ratio)| format!(r#""{name}":{ratio:.3},"#)).collect();
    println!("{{{ratios}{extra}}}");
}
