//! Skins, morphs and moving nodes, as the GPU draws them.

use super::*;
use crate::models::puppet::Puppet;

/// Lays the puppet on its back above the floor, so that its Y runs up the picture.
const LYING: &str =
    r#""Transform": (translation: (-1, 2, 3), rotation: (-90, 0, 0), scale: (2, 1, 1)),"#;
const SUN: &str = r#""Transform": (rotation: (-45, -90, 0)), "Light": (kind: Directional)"#;

fn stage(puppet: String) -> Vec<String> {
    [ABOVE.1, DARK.1, FLOOR.1, SUN].map(String::from).into_iter().chain([puppet + LYING]).collect()
}

#[test]
fn a_pose_and_its_shadow_look_like_a_mesh_made_in_that_shape() {
    let (puppet, mut engine) = (Puppet::new(), engine());
    let rest = loaded(&mut engine, &stage(puppet.with("")));
    for (fields, height) in [(r#"clip: "Reach""#, 4.0), (r#"clip: "Grow", time: 0.75"#, 4.25)] {
        let folder = tempfile::tempdir().unwrap();
        let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y * height];
        let shape = Shape { positions, indices: vec![0, 1, 2], ..Shape::default() };
        let rigid =
            shape.write(folder.path(), |file| file["materials"][0]["doubleSided"] = true.into());
        let rigid = loaded(&mut engine, &stage(format!(r#""Model": (path: {rigid:?}),"#)));
        let posed = loaded(&mut engine, &stage(puppet.playing(fields)));
        let counts = [&rigid, &rest].map(|other| differing(&posed, other, 24));
        assert!(counts[0] < 25 && counts[1] > 150, "{fields}: {counts:?}");
    }
}

#[test]
fn a_playing_clip_redraws_its_shadow_and_is_not_culled_by_its_rest_pose() {
    let (puppet, mut engine) = (Puppet::new(), engine());
    pin(&mut engine, AgentId::ANIMATION, "full");
    let scene = |time| {
        let mut all = stage(puppet.playing(&format!(r#"clip: "Grow", time: {time}"#)));
        // At rest it lies below the picture's edge.
        all[4] = all[4].replace("(-1, 2, 3)", "(-1, 2, 6.3)");
        all
    };
    let still = loaded(&mut engine, &scene(0.9));
    let before = loaded(&mut engine, &scene(0.0));
    engine.play();
    engine.wait_for_assets();
    let view = engine.camera_view(UVec2::splat(SIDE));
    let played = (0..54).map(|_| step(&mut engine, &view).0).last().unwrap();
    let counts = [&still, &before].map(|other| differing(&played, other, 24));
    assert!(counts[0] < 10 && counts[1] > 50, "{counts:?}");
}
