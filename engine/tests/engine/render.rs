//! Pictures whose values can be derived.

mod adapters;
mod census;
mod culling;
mod fine_steps;
mod interface;
mod limits;
mod machines;
mod materials;
mod panoramas;
mod particles;
mod passes;
mod pools;
mod poses;
mod shadows;
mod significance;
mod streaming;
mod surfaces;
mod terrain;
mod tints;
mod views;

use std::path::Path;

use glam::UVec2;
use image::{Rgba, RgbaImage};
use khora_engine::control::{FrameRecord, Record};
use khora_engine::infra::gpu::Gpu;
use khora_engine::lanes::render::{RenderLane, RenderSettings, RenderView};
use khora_engine::sdk::prelude::*;

use crate::assets::shapes::Shape;
use crate::support::*;

const SIDE: u32 = 96;
const ABOVE: (&str, &str) = (
    "eye",
    r#""Transform": (translation: (0, 9, 0), rotation: (-90, 0, 0)), "Camera": (projection: Orthographic, height: 8)"#,
);
const DARK: (&str, &str) = ("sky", r#""Environment": (intensity: 0)"#);
const FLOOR: (&str, &str) = (
    "floor",
    r#""Transform": (scale: (30, 1, 30)), "Mesh": (shape: Plane), "Material": (roughness: 1)"#,
);

fn engine() -> Engine {
    engine_with(|_: &mut Setup| ())
}

/// With `plain`, which adds nothing to the shading, and `brute`, which also skips nothing.
fn engine_with(more: impl Plugin + 'static) -> Engine {
    engine_on(Gpu::headless().unwrap(), more)
}

fn engine_on(gpu: Gpu, more: impl Plugin + 'static) -> Engine {
    let plugin = |setup: &mut Setup| {
        let mut plain = RenderSettings::LOW;
        (plain.scale, plain.mesh_error) = (1.0, 0.0);
        setup.lane(AgentId::RENDER, RenderLane::new("plain", plain, 20.0));
        plain.culling = false;
        setup.lane(AgentId::RENDER, RenderLane::new("brute", plain, 19.0));
    };
    let mut engine = builder().gpu(gpu).plugin(plugin).plugin(more).build();
    pin(&mut engine, AgentId::RENDER, "plain");
    pin(&mut engine, AgentId::SHADOW, "medium");
    engine
}

fn shoot(engine: &mut Engine) -> RgbaImage {
    engine.sync();
    engine.still_frame(&engine.camera_view(UVec2::splat(SIDE)));
    let gpu = engine.gpu().unwrap();
    assert_eq!(gpu.error_count(), 0);
    engine.picture().read(gpu).unwrap()
}

fn picture(engine: &mut Engine, entities: &[(&str, &str)]) -> RgbaImage {
    engine.load_text(&scene_of(entities)).unwrap();
    shoot(engine)
}

/// One budgeted frame.
fn step(engine: &mut Engine, view: &RenderView) -> (RgbaImage, FrameRecord) {
    engine.frame(Some(view));
    let mut last = None;
    engine.governor_mut().drain_records(|record| {
        if let Record::Frame(frame) = record {
            last = Some(FrameRecord::clone(frame));
        }
    });
    assert_eq!(engine.gpu().unwrap().error_count(), 0);
    (engine.picture().read(engine.gpu().unwrap()).unwrap(), last.unwrap())
}

/// How many pixels differ by more than `tolerance` in a channel.
fn differing(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    let differs =
        |(a, b): &(&Rgba<u8>, &Rgba<u8>)| (0..3).any(|at| a[at].abs_diff(b[at]) > tolerance);
    a.pixels().zip(b.pixels()).filter(differs).count()
}

/// A scene of entities that are named by their places.
fn numbered(entities: &[String]) -> String {
    let ids: Vec<_> = (0..entities.len()).map(|at| at.to_string()).collect();
    scene_of(&ids.iter().zip(entities).map(|(id, it)| (&**id, &**it)).collect::<Vec<_>>())
}

fn block(at: Vec3, size: Vec3, more: &str) -> String {
    let [at, size] = [at, size].map(|it| format!("({}, {}, {})", it.x, it.y, it.z));
    format!(r#""Transform": (translation: {at}, scale: {size}), {more}"#)
}

/// A square from 0 to 1 in X and Z, with `image` on it, in a folder of its own below `folder`.
fn card(folder: &Path, image: &RgbaImage, mut material: serde_json::Value) -> String {
    let folder = tempfile::tempdir_in(folder).unwrap().keep();
    material["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({"index": 0});
    material["extensions"] = serde_json::json!({"KHR_materials_unlit": {}});
    let square = Shape::terrain(1, |_, _| 0.0).mapped(|at| Vec2::new(at.x, at.z));
    let model = square.write(&folder, |file| file["materials"][1] = material);
    image.save(folder.join("flat.png")).unwrap();
    format!(r#""Model": (path: {model:?})"#)
}

fn loaded(engine: &mut Engine, entities: &[String]) -> RgbaImage {
    engine.load_text(&numbered(entities)).unwrap();
    assert_eq!(engine.wait_for_assets(), []);
    shoot(engine)
}

/// The green light at a place on the floor, before tone mapping. It holds from 0.08 to 0.76.
fn light_at(picture: &RgbaImage, x: f32, z: f32) -> f32 {
    let [x, y] = [x, z].map(|metres| ((metres / 8.0 + 0.5) * SIDE as f32) as u32);
    Color::from([f32::from(picture[(x, y)][1]) / 255.0; 3]).to_linear().y + 0.04
}

#[test]
fn a_white_furnace_conserves_energy() {
    let (mut engine, sky) = (
        engine(),
        r#""Environment": (sky: (1, 1, 1), horizon: (1, 1, 1), ground: (1, 1, 1), intensity: 0.5)"#,
    );
    for (roughness, metallic) in [(0.1, 0), (1.0, 0), (0.1, 1), (0.6, 1), (1.0, 1)] {
        let ball = format!(
            r#""Transform": (scale: (6, 6, 6)), "Mesh": (shape: Sphere), "Material": (roughness: {roughness}, metallic: {metallic})"#
        );
        let picture = picture(&mut engine, &[ABOVE, ("sky", sky), ("ball", &ball)]);
        assert!((light_at(&picture, 0.0, 0.0) - 0.5).abs() < 0.01);
        assert!(
            picture.pixels().all(|pixel| pixel[1].abs_diff(picture[(0, 0)][1]) <= 2),
            "{roughness} {metallic}"
        );
    }
}

#[test]
fn a_point_light_falls_off_with_the_square_of_distance() {
    let mut engine = engine();
    let [near, far] = [2, 4].map(|height| {
        let bulb = format!(r#""Transform": (translation: (0, {height}, 0)), "Light": (color: (1, 1, 1), intensity: 0.6, range: 100)"#);
        light_at(&picture(&mut engine, &[ABOVE, DARK, FLOOR, ("bulb", &bulb)]), 0.0, 0.0)
    });
    assert!((near - 0.6).abs() < 0.03 && (near / far - 4.0).abs() < 0.1, "{near} {far}");
}

#[test]
fn an_unlit_colour_comes_back_as_itself_under_every_strategy_and_they_all_differ() {
    let (mut engine, mut seen) = (engine(), Vec::new());
    let card = r#""Transform": (translation: (0, 1, 0), rotation: (0, 20, 0), scale: (3, 1, 3)), "Mesh": (), "Material": (color: (1, 0.2, 0.8), unlit: true)"#;
    engine.load_text(&scene_of(&[ABOVE, FLOOR, ("card", card)])).unwrap();
    let render = ["minimal", "low", "medium", "high", "ultra"].map(|it| (AgentId::RENDER, it));
    for (agent, strategy) in
        render.into_iter().chain(["low", "high", "ultra"].map(|it| (AgentId::SHADOW, it)))
    {
        pin(&mut engine, agent, strategy);
        let picture = shoot(&mut engine);
        assert_eq!(picture[(SIDE / 2, SIDE / 2)].0, [255, 51, 204, 255], "{strategy}");
        assert!(!seen.contains(&picture), "{agent} {strategy}");
        seen.push(picture);
    }
}

#[test]
fn clustering_and_culling_change_no_pixel() {
    let (mut random, mut engine) = (fastrand::Rng::with_seed(8), engine());
    let mut place = |height| {
        format!(
            r#""Transform": (translation: ({}, {height}, {}), rotation: (-70, 30, 0))"#,
            random.i8(-14..14),
            random.i8(-14..14)
        )
    };
    let kinds = [
        r#""Light": (range: 4, shadows: false)"#,
        r#""Light": (kind: Spot, range: 6)"#,
        r#""Mesh": ()"#,
    ];
    let things: Vec<_> = (0..150)
        .map(|at| (at.to_string(), format!("{}, {}", place(2 - at % 3 / 2), kinds[at % 3])))
        .collect();
    let eye =
        ("eye", r#""Transform": (translation: (0, 5, 9), rotation: (-30, 10, 0)), "Camera": ()"#);
    let entities: Vec<_> = things
        .iter()
        .map(|(id, text)| (id.as_str(), text.as_str()))
        .chain([eye, DARK, FLOOR])
        .collect();
    let quick = picture(&mut engine, &entities);
    assert!(quick == shoot(&mut engine));
    pin(&mut engine, AgentId::RENDER, "brute");
    assert!(quick.pixels().filter(|pixel| pixel[0] > 60).count() > 2000);

    assert!(quick.iter().zip(shoot(&mut engine).iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn each_kind_of_light_casts_a_shadow_that_follows_a_mirrored_caster() {
    let mut engine = engine();
    for kind in ["Directional, intensity: 0.7", "Point, intensity: 3", "Spot, angle: 70"] {
        let light = format!(
            r#""Transform": (translation: (0, 3, 3), rotation: (-45, 0, 0)), "Light": (kind: {kind})"#
        );
        let caster = (
            "box",
            r#""Transform": (translation: (0, 1.5, 1.5), scale: (-1, 0.2, 1)), "Mesh": ()"#,
        );
        let before = picture(&mut engine, &[ABOVE, DARK, FLOOR, caster, ("light", &light)]);

        assert!(light_at(&before, 0.0, 0.0) < 0.05 && light_at(&before, 0.0, 1.5) > 0.2, "{kind}");
        set(engine.document_mut(), "box", "Transform.translation.x", "3");
        assert!(light_at(&shoot(&mut engine), 0.0, 0.0) > 0.2, "{kind}");
    }
}

#[test]
fn no_size_no_memory_and_no_device_do_not_end_the_engine() {
    let mut engine = engine();
    let (gpu, good) = (engine.gpu().unwrap().clone(), picture(&mut engine, &[ABOVE, FLOOR]));
    engine.frame(Some(&engine.camera_view(UVec2::new(0, 50))));
    gpu.set_vram_limit(Some(gpu.vram_bytes()));
    engine.frame(Some(&engine.camera_view(UVec2::splat(1000))));
    assert!(engine.governor().statuses().any(|status| status.message.contains("video memory")));
    gpu.set_vram_limit(None);
    run(&mut engine, 200);
    assert!(shoot(&mut engine) == good);
    gpu.device().destroy();
    (0..3).for_each(|_| engine.frame(Some(&engine.camera_view(UVec2::splat(SIDE)))));
    assert!(gpu.is_lost());
}

/// A render lane of a plugin's, on wgpu alone.
struct Flood;

impl Lane for Flood {
    fn strategy_name(&self) -> &'static str {
        "flood"
    }

    fn lane_kind(&self) -> LaneKind {
        LaneKind::Render
    }

    fn estimate_cost(&self, _: &LaneContext<'_>) -> f32 {
        0.1
    }

    fn execute(&mut self, ctx: &LaneContext<'_>) -> Result<(), LaneError> {
        use khora_engine::infra::gpu::GpuTimer;
        use khora_engine::lanes::render::ColorTarget;

        let (gpu, mut picture) = (ctx.get::<Gpu>()?, ctx.get_mut::<ColorTarget>()?);
        picture.resize(&gpu, ctx.get::<RenderView>()?.size)?;
        let (load, store) = (wgpu::LoadOp::Clear(wgpu::Color::GREEN), wgpu::StoreOp::Store);
        let target = picture.view().map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        });
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        drop(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[target],
            timestamp_writes: ctx.get_mut::<GpuTimer>()?.render_pass("flood"),
            ..Default::default()
        }));
        gpu.queue().submit([encoder.finish()]);
        Ok(())
    }
}

#[test]
fn a_plugins_render_lane_draws_the_picture_and_is_timed() {
    let gpu = Gpu::headless().unwrap();
    let plugin = |setup: &mut Setup| _ = setup.lane(AgentId::RENDER, Flood);
    let mut engine = builder().gpu(gpu.clone()).plugin(plugin).build();
    pin(&mut engine, AgentId::RENDER, "flood");
    engine.still_frame(&engine.camera_view(glam::UVec2::new(9, 5)));
    assert_eq!(engine.picture().read(&gpu).unwrap().get_pixel(8, 4).0, [0, 255, 0, 255]);
    assert!(engine.governor().passes(AgentId::RENDER).any(|pass| pass.name == "flood"));
}
