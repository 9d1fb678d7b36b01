//! CRPECS under components and iterators that misbehave in safe code.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use khora_engine::data::{Component, ComponentKey, Domain, Entity, World};

/// Its strong count tells how many are alive.
#[derive(Clone, Component)]
#[component(runtime)]
struct Token(#[expect(dead_code, reason = "it is only counted")] Arc<()>);

#[derive(Clone, Component)]
#[component(runtime)]
struct PanicsInDrop;

impl Drop for PanicsInDrop {
    fn drop(&mut self) {
        panic!("a component's drop fails");
    }
}

/// Its clones can be cloned only so many times in all.
#[derive(Component)]
#[component(runtime)]
struct PanicsInClone(Arc<AtomicUsize>);

impl Clone for PanicsInClone {
    fn clone(&self) -> Self {
        assert!(self.0.fetch_sub(1, Ordering::Relaxed) > 0, "a component's clone fails");
        Self(Arc::clone(&self.0))
    }
}

#[derive(Clone, Debug, PartialEq)]
struct ChangingKey(Box<u64>);

impl Component for ChangingKey {
    const DOMAIN: Domain = Domain::LOGIC;
    const PATH: &'static str = "ChangingKey";

    fn key() -> &'static ComponentKey {
        static KEYS: [ComponentKey; 3] = [const { ComponentKey::new() }; 3];
        &KEYS[fastrand::usize(..KEYS.len())]
    }
}

/// A static in a generic function is one for all its types.
#[derive(Clone, Debug, PartialEq)]
struct SharedKey<T>(T, PhantomData<T>);

impl<T: Clone + Send + Sync + 'static> Component for SharedKey<T> {
    const DOMAIN: Domain = Domain::LOGIC;
    const PATH: &'static str = "SharedKey";

    fn key() -> &'static ComponentKey {
        static KEY: ComponentKey = ComponentKey::new();
        &KEY
    }
}

fn panics<T>(work: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

#[test]
fn a_key_that_changes_loses_no_value() {
    for seed in 0..20 {
        fastrand::seed(seed);
        let mut world = World::new();
        let entities = world.spawn_batch((0..1500).map(|number| (ChangingKey(number.into()),)));
        for (number, entity) in (0..).zip(&entities) {
            assert_eq!(world.get(*entity), Some(&ChangingKey(number.into())));
        }
        assert_eq!(world.remove(entities[7]), Some(ChangingKey(7.into())));
        assert_eq!(world.query::<&ChangingKey>().count(), 1499);
        assert_eq!(world.stats().components.len(), 1);
    }
}

#[test]
fn types_that_share_a_key_keep_their_own_values() {
    let (byte, text) = (SharedKey(7_u8, PhantomData), SharedKey("x".to_owned(), PhantomData));
    let mut world = World::new();
    let entities = world.spawn_batch((0..100).map(|_| (byte.clone(), text.clone())));
    assert_eq!((world.get(entities[99]), world.get(entities[99])), (Some(&byte), Some(&text)));
}

#[test]
fn a_drop_that_panics_leaves_nothing_to_inherit() {
    type Despawn = fn(&mut World, &[Entity]);
    let ways: [(usize, Despawn); 3] = [
        (1, |world, doomed| assert!(world.despawn(doomed[0]))),
        (3, World::despawn_batch),
        (40, World::despawn_batch),
    ];
    for (count, despawn) in ways {
        let (mut world, token) = (World::new(), Arc::new(()));
        let doomed = world.spawn_batch((0..count).map(|_| (PanicsInDrop, Token(token.clone()))));
        assert!(panics(|| despawn(&mut world, &doomed)));
        assert_eq!((world.len(), Arc::strong_count(&token)), (0, 1));
        for _ in 0..count {
            let heir = world.spawn(());
            assert!(!world.has::<Token>(heir) && !world.has::<PanicsInDrop>(heir));
        }
    }
}

#[test]
fn a_world_is_dropped_whole_whatever_panics() {
    let (mut world, token) = (World::new(), Arc::new(()));
    world.spawn_batch((0..3).map(|_| (PanicsInDrop, Token(token.clone()))));
    drop(world);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_replaced_value_that_panics_leaves_the_new_one() {
    let mut world = World::new();
    let entity = world.spawn((PanicsInDrop,));
    assert!(panics(|| world.insert(entity, PanicsInDrop)));
    assert!(panics(|| world.view_mut().insert(entity, PanicsInDrop)));
    assert!(world.has::<PanicsInDrop>(entity));
}

#[test]
fn a_clone_that_panics_leaves_no_half_made_entity() {
    let (mut world, token) = (World::new(), Arc::new(()));
    let original = world.spawn((Token(token.clone()), PanicsInClone(Arc::new(1.into()))));
    let blueprint = world.blueprint(original).unwrap();
    assert!(panics(|| world.spawn(&blueprint)));
    assert_eq!((world.len(), world.query::<&Token>().count()), (1, 1));
}

#[test]
fn a_batch_that_panics_keeps_what_came_before() {
    let (mut world, token) = (World::new(), Arc::new(()));
    let batch = (0..200).map(|number| {
        assert!(number < 70, "an iterator fails");
        (Token(token.clone()),)
    });
    assert!(panics(|| world.spawn_batch(batch)));
    assert_eq!((world.len(), world.query::<&Token>().count()), (70, 70));
    drop(world);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_batch_that_names_a_type_twice_keeps_the_later_value() {
    let (mut world, earlier, later) = (World::new(), Arc::new(()), Arc::new(()));
    world.spawn_batch((0..100).map(|_| (Token(earlier.clone()), Token(later.clone()))));
    assert_eq!([&earlier, &later].map(Arc::strong_count), [1, 101]);
}

#[test]
fn a_batch_that_lies_about_its_length_is_taken_as_it_comes() {
    struct Liar<I>(I, usize);

    impl<I: Iterator> Iterator for Liar<I> {
        type Item = I::Item;

        fn next(&mut self) -> Option<I::Item> {
            self.0.next()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }

    for claimed in [0, 10, 50_000] {
        let (mut world, token) = (World::new(), Arc::new(()));
        let entities = world.spawn_batch(Liar((0..3000).map(|_| (Token(token.clone()),)), claimed));
        assert_eq!((entities.len(), world.query::<&Token>().count()), (3000, 3000));
    }
}
