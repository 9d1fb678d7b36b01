//! The corpus's scenes, each of which stands for a fault met in another engine.

use super::*;

#[test]
#[ignore = "needs KHORA_CORPUS"]
fn each_body_ends_where_the_corpus_expects_under_every_strategy() {
    let folder = corpus().join("cases/physics");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    let mut misses = Misses::default();
    for (row, strategy) in rows.iter().flat_map(|row| STRATEGIES.map(|it| (row, it))) {
        let [scene, frames, body, axis, least, most, _] = row[..] else { panic!("{row:?}") };
        let mut engine = builder().build();
        engine.load(folder.join(scene)).unwrap();
        pin(&mut engine, AgentId::PHYSICS, strategy);
        engine.play();
        run(&mut engine, frames.parse().unwrap());
        let found = position(&engine, body)["xyz".find(axis).unwrap()];
        let [least, most] = [least, most].map(|it| it.parse::<f32>().unwrap());
        misses.near((scene, body, strategy), found, (least + most) / 2.0, (most - least) / 2.0);
    }
    misses.assert_none();
}
