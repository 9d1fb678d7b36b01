//! CRPECS beside bevy_ecs, hecs and shipyard, with plain vectors as the limit.

mod contenders;
mod parts;
mod trial;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering};

use contenders::{Bevy, Hecs, Khora, Plain, Shipyard};
use trial::{ROWS, Row, Trial};

const ROUNDS: usize = 15;
const NAMES: [&str; 5] = ["khora", "bevy_ecs", "hecs", "shipyard", "Vec"];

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

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Each contender's figure for each row. They take turns at a row, since a machine's speed drifts,
/// and another goes first in each round.
fn round(count: usize, number: usize) -> [[f64; 5]; ROWS.len()] {
    let mut trials = [Trial::<Khora>::boxed, Trial::<Bevy>::boxed, Trial::<Hecs>::boxed, Trial::<Shipyard>::boxed, Trial::<Plain>::boxed].map(|new| new(count));
    let mut figures = [[0.0; NAMES.len()]; ROWS.len()];
    for (at, (row, _)) in ROWS.into_iter().enumerate() {
        for who in (0..NAMES.len()).map(|turn| (number + turn) % NAMES.len()) {
            figures[at][who] = trials[who].measure(row);
        }
    }
    for (name, trial) in NAMES.iter().zip(&trials) {
        assert_eq!(trial.checksums(), trials[0].checksums(), "{name} did other work");
    }
    figures
}

fn main() {
    let (mut worst, mut own) = ([0.0_f64; ROWS.len()], [0.0; ROWS.len()]);
    for count in [100_000, 1_000_000] {
        let rounds: Vec<_> = (0..ROUNDS).map(|number| round(count, number)).collect();
        println!("\n{:<22}{}     ratio", format!("{count}, ns each"), NAMES.map(|name| format!("{name:>10}")).concat());
        for (at, (row, name)) in ROWS.into_iter().enumerate() {
            let medians: [f64; 5] = std::array::from_fn(|who| median(rounds.iter().map(|round| round[at][who]).collect()));
            let over = |peer: usize| median(rounds.iter().map(|round| round[at][0] / round[at][peer]).collect());
            let ratio = (1..4).map(over).fold(0.0, f64::max);
            (worst[at], own[at]) = (worst[at].max(ratio), medians[0]);
            match row {
                Row::Settle => println!("AGDF settles the churned world in {:.1} ns an entity", medians[0]),
                _ => println!("{name:<22}{}{ratio:10.2}", medians.map(|it| format!("{it:10.2}")).concat()),
            }
        }
    }
    let field = |(at, (row, name)): (usize, (Row, &str))| match row {
        Row::Bytes | Row::Settle => format!(r#""{name}":{:.1}"#, own[at]),
        _ => format!(r#""{name}":{:.3}"#, worst[at]),
    };
    println!("{{{}}}", ROWS.into_iter().enumerate().map(field).collect::<Vec<_>>().join(","));
}
