//! Several views of one engine.

use khora_engine::control::Record;
use khora_engine::lanes::render::RenderView;

use super::*;

const ROOM: [(&str, &str); 5] = [
    DARK,
    FLOOR,
    ("box", r#""Transform": (translation: (0, 1, 0)), "Mesh": ()"#),
    ("sun", r#""Transform": (rotation: (-50, 30, 0)), "Light": (kind: Directional)"#),
    ("lamp", r#""Transform": (translation: (2, 3, 0)), "Light": (shadows: true)"#),
];

fn from(position: Vec3, size: [u32; 2]) -> RenderView {
    let mut view = RenderView::new(size.into());
    view.position = position;
    view.look_at(Vec3::ZERO);
    view
}

#[test]
fn each_view_shows_what_it_would_alone_also_after_things_move() {
    let [mut both, mut alone] = [(); 2].map(|()| engine());
    let (main, mut side) =
        (from(Vec3::new(0.0, 5.0, 6.0), [64, 48]), from(Vec3::new(-7.0, 9.0, 1.0), [40, 70]));
    both.load_text(&scene_of(&ROOM)).unwrap();
    alone.load_text(&scene_of(&ROOM)).unwrap();
    side.outlined = both.projection().entity(id("box")).into_iter().collect();
    let added = both.add_view(side.clone());
    let read = |engine: &Engine, picture: khora_engine::lanes::render::ColorTarget| {
        picture.read(engine.gpu().unwrap()).unwrap()
    };
    // The added view sits the third move out, and must not keep the shadows from before it.
    for (x, is_drawn) in [("0", true), ("1.5", true), ("-1", false), ("-1", true)] {
        both.view_mut(added).unwrap().size = if is_drawn { side.size } else { UVec2::ZERO };
        for engine in [&mut both, &mut alone] {
            set(engine.document_mut(), "box", "Transform.translation.x", x);
        }
        both.still_frame(&main);
        alone.still_frame(&main);
        assert!(read(&both, both.picture()) == read(&alone, alone.picture()), "main, at {x}");
        alone.still_frame(&side);
        assert_eq!(read(&both, both.picture_of(added)) == read(&alone, alone.picture()), is_drawn);
    }
    assert_eq!(both.gpu().unwrap().error_count(), 0);
}

#[test]
fn a_second_view_is_bid_for_measured_and_freed() {
    let mut engine = engine();
    engine.load_text(&scene_of(&ROOM)).unwrap();
    let view = from(Vec3::splat(5.0), [64, 48]);
    // It uploads every mesh, however busy the machine is.
    engine.still_frame(&view);
    let measure = |engine: &mut Engine| {
        let mut last = None;
        for _ in 0..3 {
            engine.frame(Some(&view));
        }
        engine.governor_mut().drain_records(|record| {
            if let Record::Frame(frame) = record {
                last = frame.agents.get(AgentId::RENDER).cloned();
            }
        });
        (last.unwrap(), engine.gpu().unwrap().vram_bytes())
    };
    let (one, held) = measure(&mut engine);
    let added = engine.add_view(view.clone());
    let (two, more) = measure(&mut engine);
    assert_eq!(two.draw_calls, 2 * one.draw_calls);
    assert_eq!(two.estimate.gpu_ms, 2.0 * one.estimate.gpu_ms);
    engine.remove_view(added);
    assert!(more > held && measure(&mut engine).1 == held);
    assert_eq!(engine.picture_of(added).size(), UVec2::ZERO);
}
