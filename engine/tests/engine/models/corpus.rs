//! Public models, against figures from other programs.

use std::fs;

use khora_engine::assets::{ModelData, load_now};
use khora_engine::sdk::prelude::*;

use super::{bounds, showing};
use crate::support::*;

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn each_public_pose_has_its_bounds() {
    let models = corpus().join("models");
    let table = fs::read_to_string(models.join("poses.tsv")).unwrap();
    assert!(table.lines().count() > 1);
    for line in table.lines().skip(1) {
        let cells: Vec<_> = line.split('\t').collect();
        let (file, clip, time) = (models.join(cells[0]), cells[1], cells[2]);
        let components =
            format!(r#""Model": (path: {file:?}), "Animator": (clip: {clip:?}, time: {time})"#);
        let found = bounds(&showing(&scene_of(&[("it", &components)])));
        let figures: Vec<f32> = cells[3..].iter().map(|it| it.parse().unwrap()).collect();
        let [min, max] = [0, 3].map(|at| Vec3::from_slice(&figures[at..]));
        let slack = 0.001 * (max - min).max_element();
        assert!(found.min.abs_diff_eq(min, slack) && found.max.abs_diff_eq(max, slack), "{line}");
    }
}

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn one_model_is_the_same_however_it_was_packed() {
    let files: Vec<_> = fs::read_dir(corpus().join("cases/models")).unwrap().collect();
    assert!(files.len() > 1);
    for file in files {
        let loaded = load_now::<ModelData>(file.unwrap().path()).unwrap();
        assert_eq!((loaded.data.triangle_count(), &loaded.warnings[..]), (72, &[][..]));
        assert!(loaded.data.bounds.max.abs_diff_eq(Vec3::new(10.5, 0.5, 0.5), 0.01));
        assert!(loaded.data.bounds.min.abs_diff_eq(Vec3::splat(-0.5), 0.01));
    }
}
