//! From local transforms to global ones, only where something changed.

use glam::Affine3A;
use rayon::prelude::*;

use super::{Children, Concealed, Driven, GlobalTransform, Parent, Transform, Visibility};
use crate::data::{Block, Checkpoint, Entity, With, Without, World};

/// With fewer entities than this, waking a thread costs more than it saves.
const ENTITIES_A_THREAD: usize = 2048;

/// Keeps one world's [`GlobalTransform`]s up to date.
#[derive(Default)]
pub(crate) struct Propagation {
    seen: Checkpoint,
    blocks: Vec<Block>,
    /// The entities to place next, and where each belongs if that is news.
    wave: Vec<Entity>,
    placed: Vec<Option<GlobalTransform>>,
    next_wave: Vec<Entity>,
    /// By an entity's index, whether it is in the first wave and has moved.
    has_moved: Vec<bool>,
}

impl Propagation {
    pub fn run(&mut self, world: &mut World) {
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        // Most entities of a large scene stand alone, and those need no lookups.
        type Alone = (Without<Parent>, Without<Children>, Without<Visibility>);
        let alone = world.query_mut::<(&Transform, &mut GlobalTransform, Alone)>();
        alone.changed::<Transform>(since).par_for_each(|(local, global, _)| {
            global.pose = local.to_affine();
        });

        self.blocks.extend(world.changed_blocks::<Parent>(since));
        self.blocks.extend(world.changed_blocks::<Visibility>(since));
        self.blocks.extend(world.changed_blocks::<Concealed>(since));
        self.blocks.extend(world.changed_blocks::<Driven>(since));
        self.blocks.sort_unstable();
        self.blocks.dedup();
        for block in world.changed_blocks::<Transform>(since) {
            let done = world.query::<(With<Transform>, With<GlobalTransform>, Alone)>();
            let is_taken = self.blocks.binary_search(&block).is_ok();
            self.wave.extend(done.others_in(block).filter(|_| !is_taken));
        }
        self.wave.extend(self.blocks.drain(..).flat_map(|block| world.entities_in(block)));

        self.place_loners(world);
        self.place_wave(|entity| {
            Some(place(world, entity)).filter(|it| world.get(entity) != Some(it))
        });
        self.leave_to_parents(world);
        while !self.wave.is_empty() {
            for (entity, placed) in self.wave.drain(..).zip(&self.placed) {
                if placed.is_some_and(|placed| world.insert(entity, placed)) {
                    self.next_wave.extend(world.get(entity).into_iter().flat_map(Children::iter));
                }
            }
            std::mem::swap(&mut self.wave, &mut self.next_wave);
            self.place_wave(|entity| Some(place(world, entity)));
        }
    }

    /// Those that have just come need not wait in a wave, which takes memory, if they stand alone.
    fn place_loners(&mut self, world: &mut World) {
        let is_new_loner = |world: &World, entity: Entity| {
            !world.has::<GlobalTransform>(entity)
                && !world.has::<Parent>(entity)
                && !world.has::<Children>(entity)
        };
        for entity in self.wave.drain(..) {
            if is_new_loner(world, entity) {
                world.insert(entity, place(world, entity));
            } else {
                self.next_wave.push(entity);
            }
        }
        std::mem::swap(&mut self.wave, &mut self.next_wave);
    }

    fn place_wave(&mut self, place: impl Fn(Entity) -> Option<GlobalTransform> + Sync) {
        self.placed.clear();
        if self.wave.len() < 2 * ENTITIES_A_THREAD {
            self.placed.extend(self.wave.iter().map(|entity| place(*entity)));
        } else {
            let wave = self.wave.par_iter().with_min_len(ENTITIES_A_THREAD);
            wave.map(|entity| place(*entity)).collect_into_vec(&mut self.placed);
        }
    }

    /// An entity whose parent has moved too will be in a later wave, so each is placed once.
    fn leave_to_parents(&mut self, world: &World) {
        for (entity, _) in self.wave.iter().zip(&self.placed).filter(|(_, placed)| placed.is_some())
        {
            self.has_moved.resize(self.has_moved.len().max(entity.index() + 1), false);
            self.has_moved[entity.index()] = true;
        }
        for (entity, placed) in
            self.wave.iter().zip(&mut self.placed).filter(|(_, placed)| placed.is_some())
        {
            let parent = world.parent(*entity).filter(|parent| world.contains(*parent));
            if parent.is_some_and(|parent| self.has_moved.get(parent.index()) == Some(&true)) {
                *placed = None;
            }
        }
        for entity in &self.wave {
            if let Some(mark) = self.has_moved.get_mut(entity.index()) {
                *mark = false;
            }
        }
    }
}

fn place(world: &World, entity: Entity) -> GlobalTransform {
    let local = world.get(entity).map_or(Affine3A::IDENTITY, Transform::to_affine);
    let hidden = world.get::<Visibility>(entity).is_some_and(|visibility| visibility.hidden);
    let (pose, hides_children) =
        match world.parent(entity).and_then(|parent| world.get::<GlobalTransform>(parent)) {
            Some(above) => {
                let driven = world.get::<Driven>(entity).and_then(|driven| {
                    Some(world.get::<GlobalTransform>(driven.owner)?.pose * driven.in_model)
                });
                (driven.unwrap_or(above.pose * local), hidden || above.hides_children)
            }
            None => (local, hidden),
        };
    GlobalTransform {
        pose,
        hidden: hides_children || world.has::<Concealed>(entity),
        hides_children,
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn after_any_changes_each_entity_is_where_its_ancestors_put_it() {
        let (mut random, mut world) = (fastrand::Rng::with_seed(6), World::new());
        let mut propagation = Propagation::default();
        let all = world.spawn_batch((0..3 * ENTITIES_A_THREAD).map(|_| (Transform::default(),)));
        for changes in [20_000, 3, 300, 20_000, 1] {
            for _ in 0..changes {
                let [entity, other] = [(); 2].map(|()| all[random.usize(..all.len())]);
                match random.u8(..20) {
                    0..4 => world.set_parent(entity, Some(other)),
                    4 => world.set_parent(entity, None),
                    5 => world
                        .insert(entity, Visibility { hidden: random.u8(..9) == 0, locked: false }),
                    _ => world.insert(entity, Transform::at(Vec3::X * f32::from(random.u8(..3)))),
                };
            }
            propagation.run(&mut world);
            for entity in &all {
                let above = || world.lineage(*entity);
                let at: Vec3 =
                    above().map(|it| world.get::<Transform>(it).unwrap().translation).sum();
                let hidden =
                    above().any(|it| world.get::<Visibility>(it).is_some_and(|it| it.hidden));
                let global = world.get::<GlobalTransform>(*entity).unwrap();
                assert_eq!((global.position(), global.hidden), (at, hidden));
            }
        }
    }
}
