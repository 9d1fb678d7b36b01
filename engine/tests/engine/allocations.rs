//! A steady frame allocates nothing on the frame thread, but inside wgpu and rapier.
#![allow(unsafe_code, reason = "an allocator cannot be counted without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::collections::BTreeMap;

use glam::UVec2;
use khora_engine::control::Target;
use khora_engine::infra::gpu::Gpu;
use khora_engine::sdk::prelude::*;

use crate::support::*;

const OURS: &str = "khora_engine::";
const WGPU: &str = "wgpu";
const RAPIER: &str = "rapier3d::";

thread_local! {
    /// Where each allocation came from, while that is asked for.
    static ORIGINS: Cell<Option<&'static mut Vec<Backtrace>>> = const { Cell::new(None) };
}

struct Tracing;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Tracing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // Taken out, so that the backtrace's own allocations are not traced.
        if let Some(origins) = ORIGINS.take() {
            origins.push(Backtrace::force_capture());
            ORIGINS.set(Some(origins));
        }
        // SAFETY: the caller's promises hold.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises hold.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Tracing = Tracing;

/// The crate of the innermost function that belongs to one of the three, and that function.
fn culprit(origin: &Backtrace) -> (&'static str, String) {
    let found = origin.to_string().lines().find_map(|line| {
        let function = line.split_once(": ")?.1.trim_start_matches('<');
        // Parry is rapier's geometry.
        let name = function.replacen("parry3d", RAPIER, 1);
        let owner = [OURS, WGPU, RAPIER].into_iter().find(|owner| name.starts_with(owner))?;
        Some((owner, function.to_owned()))
    });
    found.unwrap_or_else(|| (OURS, origin.to_string()))
}

/// Bodies move by the wall clock. One that fell on would make the scene grow until the sun needed
/// another map, which is no steady frame.
fn hover(game: &mut GameWorld) {
    for (body, placed) in game.query_mut::<(&mut RigidBody, &GlobalTransform)>() {
        body.velocity.y = if placed.pose.translation.y < 3.0 { 2.0 } else { -1.0 };
    }
}

/// With `--nocapture` it prints the other crates' counts.
#[test]
fn a_steady_frame_allocates_nothing_of_ours() {
    const FRAMES: usize = 10;
    // Where backtraces are on, wgpu takes its own, and tracing what those allocate would deadlock.
    if std::env::var("RUST_LIB_BACKTRACE").as_deref() != Ok("0") {
        return print!("{}", run_again("allocates_nothing", ("RUST_LIB_BACKTRACE", "0")));
    }
    let builder = Engine::builder().gpu(Gpu::headless().unwrap());
    let systems = |setup: &mut Setup| _ = setup.system(hover).flexible_system(|_| ());
    let mut engine = builder.plugin(khora_engine::plugins::behaviours).plugin(systems).build();
    let scene = YARD
        .replace(r#""Mesh": (shape: Cube),"#, r#""Mesh": (), "Spinner": (),"#)
        .replace(r#""Mesh": (shape: Cone)"#, r#""Mesh": (), "RigidBody": (), "Light": ()"#);
    engine.load_text(&scene).unwrap();
    engine.governor_mut().controls_mut().target = Target::Fps(0.1);
    engine.play();
    let view = engine.camera_view(UVec2::new(64, 48));
    engine.add_view(engine.camera_view(UVec2::new(32, 24)));
    engine.boot(Some(&view));

    let mut frame = || {
        engine.frame(Some(&view));
        engine.flush();
        let mut has_round = false;
        engine.governor_mut().drain_records(|record| {
            has_round |= matches!(record, khora_engine::control::Record::Round(_));
        });
        has_round
    };
    (0..150).for_each(|_| _ = frame());
    // A round is no steady frame, and the DCC's thread may call one at any time.
    let steady = (0..20).find_map(|_| {
        ORIGINS.set(Some(Box::leak(Box::default())));
        let rounds = (0..FRAMES).filter(|_| frame()).count();
        ORIGINS.take().filter(|_| rounds == 0 && !frame())
    });

    let mut counts = BTreeMap::<_, Vec<_>>::new();
    for (owner, function) in steady.unwrap().iter().map(culprit) {
        counts.entry(owner).or_default().push(function);
    }
    for owner in [WGPU, RAPIER] {
        println!("{owner} {} a frame", counts.get(owner).map_or(0, Vec::len) / FRAMES);
    }
    assert!(counts.contains_key(WGPU), "the backtraces have no names");
    assert_eq!(counts.get(OURS), None);
}
