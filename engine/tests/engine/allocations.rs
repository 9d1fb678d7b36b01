//! A steady frame allocates nothing on the frame thread, but inside wgpu and rapier.
#![allow(unsafe_code, reason = "an allocator cannot be counted without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use khora_engine::control::Target;
use khora_engine::sdk::prelude::*;

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises hold.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises hold.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing_of_ours() {
    let mut engine = Engine::builder().plugin(khora_engine::plugins::behaviours).build();
    engine
        .load_text(&YARD.replace(r#""Mesh": (shape: Cube),"#, r#""Mesh": (), "Spinner": (),"#))
        .unwrap();
    engine.governor_mut().controls_mut().target = Target::Fps(0.1);
    // Rapier's step is the only caller into another crate here, so physics is left out.
    engine.governor_mut().controls_mut().rule_mut(AgentId::PHYSICS).fault =
        Some(khora_engine::control::Fault::Stall);
    engine.play();
    let mut frame = || {
        std::thread::sleep(std::time::Duration::from_millis(1));
        let before = ALLOCATIONS.get();
        engine.frame(None);
        engine.governor_mut().drain_records(|_| ());
        ALLOCATIONS.get() - before
    };
    (0..150).for_each(|_| _ = frame());
    assert_eq!((0..100).map(|_| frame()).sum::<u64>(), 0);
}
