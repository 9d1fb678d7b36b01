//! CRPECS against a plain model.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use khora_engine::data::{Component, Entity, With, Without, World};

#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Spatial, runtime)]
struct Number(u64);

#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = "Test", runtime)]
struct Owned(Arc<u64>);

#[derive(Clone, Debug, PartialEq, Component)]
#[component(runtime)]
struct Marker;

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    number: Option<u64>,
    owned: bool,
    marked: bool,
}

fn assert_same(world: &World, model: &BTreeMap<Entity, Row>) {
    let all = world.query::<(Entity, Option<&Number>, Option<&Owned>, Option<&Marker>)>();
    let row = |number: Option<&Number>, owned: bool, marked| Row {
        number: number.map(|it| it.0),
        owned,
        marked,
    };
    let seen: BTreeMap<_, _> =
        all.map(|(it, n, o, m)| (it, row(n, o.is_some(), m.is_some()))).collect();
    assert_eq!(&seen, model);
    assert_eq!(world.len(), model.len());
    let mut sum = 0;
    world.query::<(&Number, &Owned)>().for_each(|(number, _)| sum += number.0);
    assert_eq!(
        sum,
        model.values().filter(|row| row.owned).filter_map(|row| row.number).sum::<u64>()
    );

    let wanted = model.iter().filter(|(_, row)| row.owned && !row.marked);
    let wanted: Vec<_> = wanted.filter_map(|(it, row)| Some((*it, row.number?))).collect();
    let mut joined = Vec::new();
    world.query::<(Entity, &Number, With<Owned>, Without<Marker>)>().for_each_slice(|run| {
        joined.extend(run.0.iter().zip(run.1).map(|(entity, number)| (*entity, number.0)));
    });
    joined.sort();
    assert_eq!(joined, wanted);
}

#[test]
fn random_operations_match_a_plain_model() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut world, mut model) = (World::new(), BTreeMap::<Entity, Row>::new());
        let (token, mut ever) = (Arc::new(0), vec![]);
        for step in 0..12_000_u64 {
            let entity = random.choice(&ever).copied();
            let row = entity.and_then(|entity| model.get_mut(&entity));
            match (random.u8(..12), entity) {
                (0..3, _) | (_, None) => {
                    let entity = world.spawn((Number(step), Owned(Arc::clone(&token))));
                    let row = Row { number: Some(step), owned: true, marked: false };
                    assert!(model.insert(entity, row).is_none() && !ever.contains(&entity));
                    ever.push(entity);
                }
                (3, _) if step % 300 < 3 => {
                    let count = 1 << random.u8(..12);
                    let batch = (0..count - 1).map(|at| (Number(at), Owned(Arc::clone(&token))));
                    for (at, entity) in (0..).zip(world.spawn_batch(batch)) {
                        let row = Row { number: Some(at), owned: true, marked: false };
                        assert!(model.insert(entity, row).is_none());
                        ever.push(entity);
                    }
                }
                (4, _) if step % 300 < 2 => {
                    let doomed: Vec<_> = (0..1 << random.u8(..11))
                        .filter_map(|_| random.choice(&ever).copied())
                        .collect();
                    world.despawn_batch(&doomed);
                    doomed.iter().for_each(|it| _ = model.remove(it));
                }
                (3 | 4, Some(it)) => assert_eq!(world.despawn(it), model.remove(&it).is_some()),
                (5 | 6, Some(it)) => {
                    assert_eq!(
                        if random.bool() {
                            world.insert(it, Marker)
                        } else {
                            world.view_mut().insert(it, Marker)
                        },
                        row.map(|row| row.marked = true).is_some()
                    );
                }
                (7, Some(it)) => {
                    let number = row.and_then(|row| row.number.take());
                    assert_eq!(world.view_mut().remove(it), number.map(Number));
                }
                (8, Some(it)) => {
                    let owned = row.is_some_and(|row| std::mem::take(&mut row.owned));
                    assert_eq!(world.remove::<Owned>(it).is_some(), owned);
                }
                (9, Some(it)) => {
                    assert_eq!(world.view::<Number>().get(it), world.get(it));
                    assert_eq!(world.get(it).cloned(), row.and_then(|row| row.number).map(Number));
                }
                _ => world.regroup(random.usize(..12)),
            }
            if step % 1000 == 999 {
                world.query_mut::<(&mut Number, With<Marker>)>().for_each(|(it, ())| it.0 += 1);
                let marked = model.values_mut().filter(|row| row.marked);
                marked.filter_map(|row| row.number.as_mut()).for_each(|number| *number += 1);
                assert_same(&world, &model);
                let owners = model.values().filter(|row| row.owned).count();
                assert_eq!(Arc::strong_count(&token), owners + 1, "seed {seed}");
            }
        }
        drop(world);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn regrouping_joins_scattered_matches_and_frees_pages() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..20_000).map(|number| (Number(number),)));
    entities.iter().step_by(10).for_each(|entity| assert!(world.insert(*entity, Marker)));
    entities.iter().skip(1).step_by(2).for_each(|entity| assert!(world.despawn(*entity)));
    let runs = |world: &World| {
        let mut runs = 0;
        world.query::<(&Number, With<Marker>)>().for_each_slice(|_| runs += 1);
        runs
    };
    assert_eq!(runs(&world), 2000);
    while world.needs_regrouping() {
        world.regroup(100);
    }
    assert!(runs(&world) <= 3);
    assert_eq!(world.stats().components.iter().map(|it| it.pages).collect::<Vec<_>>(), [2, 10]);
    assert_eq!(world.get(entities[19_990]), Some(&Number(19_990)));
}

#[test]
fn a_long_column_is_walked_in_long_runs_and_keeps_its_values_as_it_shrinks_and_grows() {
    let mut world = World::new();
    let mut entities = world.spawn_batch((0..20_000).map(|number| (Number(number),)));
    for round in 0..2 {
        entities.extend((entities.len() as _..70_000).map(|number| world.spawn((Number(number),))));
        let (before, mut longest) = (world.checkpoint(), 0);
        world.query_mut::<&mut Number>().for_each_slice(|run| longest = longest.max(run.len()));
        assert!(longest > 10_000, "in round {round}");
        assert_eq!(world.query::<&Number>().changed::<Number>(before).count(), 70_000);

        world.despawn_batch(&entities.split_off(18_000));
        while world.needs_regrouping() {
            world.regroup(100);
        }
        assert_eq!(world.stats().components[0].pages, 18);
        let mut walked = Vec::new();
        world.query::<&Number>().for_each(|number| walked.push(number.0));
        assert!(walked.into_iter().eq(0..18_000));
    }
}

#[test]
fn a_change_is_seen_once_and_only_near_where_it_was_made() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..5000).map(|number| (Number(number),)));
    let before = world.checkpoint();
    assert!(!world.has_changed::<Number>(before));
    world.get_mut::<Number>(entities[3000]).unwrap().0 = 0;
    let changed: Vec<_> = world.query::<Entity>().changed::<Number>(before).collect();
    assert!(changed.contains(&entities[3000]) && changed.len() <= 64);
    assert!(!world.has_changed::<Number>(world.checkpoint()));
    assert!(World::new().has_changed::<Number>(before));
}

#[test]
fn threads_visit_each_match_once() {
    let mut world = World::new();
    world.spawn_batch((0..30_000).map(|number| (Number(number),)));
    let sum = AtomicU64::new(0);
    let mut query = world.query_mut::<&mut Number>();
    query.nth(99);
    query.par_for_each(|number| _ = sum.fetch_add(number.0, Ordering::Relaxed));
    assert_eq!(sum.into_inner(), (100..30_000).sum::<u64>());
}

#[derive(Clone, Component)]
#[component(runtime)]
struct Burning;

#[derive(Clone, Component)]
#[component(runtime, domain = Render)]
struct Drawn;

#[derive(Clone, Component)]
#[component(runtime, domain = Physics)]
struct Solid;

#[derive(Clone, Component)]
#[component(runtime, domain = Spatial)]
struct MisfiledBurning;

/// How many rows regrouping moves while `tag` comes or goes 1,000 times.
fn rows_moved_for<T: Component>(tag: T) -> u64 {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(3));
    let entities: Vec<_> = (0..20_000).map(|_| world.spawn(())).collect();
    for &entity in &entities {
        if random.bool() {
            world.insert(entity, tag.clone());
        }
        if random.bool() {
            world.insert(entity, Drawn);
        }
        if random.bool() {
            world.insert(entity, Solid);
        }
    }
    // As in a frame, game code asks first.
    let counts = [
        world.query::<&T>().count(),
        world.query::<&Solid>().count(),
        world.query::<&Drawn>().count(),
    ];
    assert!(counts.iter().all(|count| *count > 9000));
    world.regroup(usize::MAX);
    let settled = world.stats().rows_moved;
    for _ in 0..1000 {
        let entity = entities[random.usize(..entities.len())];
        if world.remove::<T>(entity).is_none() {
            world.insert(entity, tag.clone());
        }
        world.regroup(usize::MAX);
    }
    world.stats().rows_moved - settled
}

/// Each moved row costs extraction a block, so game code's tags must not shuffle the world.
#[test]
fn a_tag_that_comes_and_goes_moves_few_rows() {
    let (last, first) = (rows_moved_for(Burning), rows_moved_for(MisfiledBurning));
    println!("{last} rows moved, or {first} when sorted first");
    assert!(last <= 1000 && last * 2 < first, "{last} against {first}");
}
