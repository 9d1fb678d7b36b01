//! A game's text, images and bars.

use super::*;

const SCREEN: UVec2 = UVec2::new(480, 270);
const BLACK: (&str, &str) =
    ("back", r#""OnScreen": (anchor: Fill), "ScreenImage": (color: (0, 0, 0))"#);

fn played(engine: &mut Engine, entities: &[(&str, &str)]) -> RgbaImage {
    engine.load_text(&scene_of(entities)).unwrap();
    assert_eq!(engine.wait_for_assets(), []);
    engine.play();
    let mut view = engine.camera_view(SCREEN);
    view.shows_interface = true;
    engine.boot(Some(&view));
    step(engine, &view);
    step(engine, &view).0
}

fn counting(to: u32) -> String {
    format!(r#""Trigger": (on: Start, actions: [SetCounter(counter: "n", to: {to})])"#)
}

#[test]
fn text_is_as_sharp_under_every_strategy() {
    let text = ("text", r#""OnScreen": (), "ScreenText": (text: "Sharp", size: 90)"#);
    let [least, most] = ["minimal", "ultra"].map(|strategy| {
        let mut engine = engine();
        pin(&mut engine, AgentId::RENDER, strategy);
        played(&mut engine, &[BLACK, text])
    });
    assert!(most.pixels().filter(|pixel| pixel[0] > 200).count() > 100);
    assert_eq!(differing(&least, &most, 1), 0);
}

#[test]
fn text_shows_its_counter() {
    let mut engine = engine();
    let [bound, plain, other] = ["{n} of {n:1}", "7 of 7.0", "8 of 7.0"].map(|text| {
        let text = format!(r#""OnScreen": (), "ScreenText": (text: "{text}", size: 90)"#);
        played(&mut engine, &[BLACK, ("count", &counting(7)), ("text", &text)])
    });
    assert!(differing(&bound, &plain, 0) == 0 && differing(&bound, &other, 0) > 0);
}

#[test]
fn an_image_keeps_to_its_corner_and_a_bar_fills_with_its_counter() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("red.png");
    RgbaImage::from_pixel(8, 8, Rgba([255, 0, 0, 255])).save(&file).unwrap();
    let image = format!(
        r#""OnScreen": (anchor: BottomRight, offset: (-80, 0), size: (80, 80)), "ScreenImage": (path: {file:?})"#
    );
    let bar = r#""OnScreen": (anchor: TopLeft, size: (800, 40)), "ScreenBar": (counter: "n", full: 8, color: (0, 1, 0))"#;
    let all = [BLACK, ("count", &counting(2)), ("image", &image), ("meter", bar)];
    let picture = played(&mut engine(), &all);
    let color = |x, y| picture.get_pixel(x, y).0;
    assert_eq!([color(415, 255), color(435, 255), color(455, 255)].map(|it| it[0]), [0, 255, 0]);
    assert!(color(65, 7)[1] == 255 && color(85, 7)[1] < 100);
}

#[test]
#[ignore = "it needs KHORA_CORPUS"]
fn text_is_drawn_in_the_font_that_it_names() {
    let (mut engine, font) = (engine(), corpus().join("platformer/lilita_one_regular.ttf"));
    let [own, named] = [Path::new(""), &font].map(|font| {
        let text = format!(r#""OnScreen": (), "ScreenText": (size: 90, font: {font:?})"#);
        played(&mut engine, &[BLACK, ("text", &text)]).pixels().filter(|it| it[0] > 200).count()
    });
    assert!(named > own * 5 / 4, "a bold font covers {named} pixels, and the light one {own}");
}
