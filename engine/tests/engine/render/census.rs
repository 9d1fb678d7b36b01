//! Counting work, showing it, and top quality beside the plan.

use khora_engine::lanes::render::ViewMode;

use super::*;

/// Two sheets fill the left half of the view, before a wall that fills it all and hides a ball.
const ROOM: [(&str, &str); 6] = [
    ("camera", r#""Transform": (translation: (0, 0, 5)), "Camera": ()"#),
    ("wall", r#""Transform": (scale: (40, 40, 0.1)), "Mesh": ()"#),
    ("ball", r#""Transform": (translation: (0, 0, -3)), "Mesh": (shape: Sphere), "RigidBody": ()"#),
    (
        "near",
        r#""Transform": (translation: (-5, 0, 2), scale: (10, 10, 0.001)), "Mesh": (), "Material": (opacity: 0.1)"#,
    ),
    (
        "far",
        r#""Transform": (translation: (-5, 0, 1), scale: (10, 10, 0.001)), "Mesh": (), "Material": (opacity: 0.1)"#,
    ),
    ("lamp", r#""Transform": (translation: (0, 0, 3)), "Light": (range: 30), "Spinner": ()"#),
];

fn room() -> (Engine, RenderView) {
    let mut engine = engine();
    engine.load_text(&scene_of(&ROOM)).unwrap();
    let view = engine.camera_view(UVec2::splat(64));
    engine.still_frame(&view);
    (engine, view)
}

#[test]
fn a_census_counts_what_is_seen_lit_and_awake() {
    let (mut engine, view) = room();
    engine.play();
    (0..3).for_each(|_| engine.frame(Some(&view)));
    let census = engine.census(&view);
    let of = |name| {
        let entity = engine.projection().entity(id(name));
        *census.workloads().find(|(it, _)| Some(*it) == entity).unwrap().1
    };
    let counts = [of("wall").cover, of("near").layers, of("far").layers, of("lamp").lit];
    let is_right = |(count, right): (&f32, f32)| (count - right).abs() < 0.05;
    assert!(counts.iter().zip([1.0, 0.5, 0.5, 2.0]).all(is_right), "{counts:?}");
    assert_eq!((of("wall").triangles, of("ball").triangles, of("ball").contacts), (12, 0, Some(0)));
    assert!(of("lamp").shadow_maps > 0.0, "the ball falls in its light");
}

#[test]
fn the_heat_views_colour_by_layers_lamps_and_cost() {
    let (mut engine, mut view) = room();
    view.heat = [(engine.projection().entity(id("near")).unwrap(), 1.0)].into();
    let three_layers = 3_f32.log2() / 4.0;
    let modes = [
        (ViewMode::Overdraw, [three_layers, 0.0]),
        (ViewMode::LightCount, [0.2, 0.2]),
        (ViewMode::Cost, [1.0, 0.0]),
    ];
    for strategy in ["low", "ultra"] {
        pin(&mut engine, AgentId::RENDER, strategy);
        let mut draw = |mode| {
            view.mode = mode;
            engine.still_frame(&view);
            engine.picture().read(engine.gpu().unwrap()).unwrap()
        };
        let lit = draw(ViewMode::Lit);
        for (mode, heats) in modes {
            let picture = draw(mode);
            for (x, heat) in [12, 52].into_iter().zip(heats) {
                for channel in 0..3 {
                    let [lit, shown] =
                        [&lit, &picture].map(|it| f32::from(it.get_pixel(x, 30)[channel]));
                    let right = 0.28 * lit + 0.72 * f32::from(ViewMode::heat_color(heat)[channel]);
                    assert!(
                        (shown - right).abs() < 12.0,
                        "{strategy}, {mode:?} at {x}: {shown}, not {right}"
                    );
                }
            }
        }
    }
    assert_eq!(engine.gpu().unwrap().error_count(), 0);
}

#[test]
fn the_best_picture_ignores_pins_and_leaves_the_frames_alone() {
    let (mut engine, view) = room();
    let gpu = engine.gpu().unwrap().clone();
    pin(&mut engine, AgentId::RENDER, "minimal");
    let (planned, _) = step(&mut engine, &view);
    let best = engine.draw_best(&view).read(&gpu).unwrap();
    engine.governor_mut().drain_records(|_| panic!("it is no frame"));
    assert!(engine.picture().read(&gpu).unwrap() == planned && best != planned);
    engine.governor_mut().controls_mut().clear();
    engine.still_frame(&view);
    assert_eq!(differing(&engine.picture().read(&gpu).unwrap(), &best, 1), 0);
}
