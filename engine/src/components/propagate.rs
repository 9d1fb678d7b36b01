//! From local transforms to global ones, only where something changed.

use glam::Affine3A;

use super::{Children, GlobalTransform, Parent, Transform, Visibility};
use crate::data::{Block, Checkpoint, Entity, With, Without, World};

/// Keeps one world's [`GlobalTransform`]s up to date.
#[derive(Default)]
pub(crate) struct Propagation {
    seen: Checkpoint,
    blocks: Vec<Block>,
    pending: Vec<Entity>,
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

        for block in world.changed_blocks::<Transform>(since) {
            let done = world.query::<(Entity, With<Transform>, With<GlobalTransform>, Alone)>();
            let mut done = done.within(block).map(|(entity, ..)| entity).peekable();
            let others = world.entities_in(block).filter(|it| done.next_if_eq(it).is_none());
            self.pending.extend(others);
        }
        self.blocks.extend(world.changed_blocks::<Parent>(since));
        self.blocks.extend(world.changed_blocks::<Visibility>(since));
        self.pending.extend(self.blocks.drain(..).flat_map(|block| world.entities_in(block)));

        // Parents are usually spawned first, and taking them first places each child once.
        self.pending.reverse();
        while let Some(entity) = self.pending.pop() {
            let placed = place(world, entity);
            if world.get(entity) != Some(&placed) && world.insert(entity, placed) {
                self.pending.extend(world.get(entity).into_iter().flat_map(Children::iter));
            }
        }
    }
}

fn place(world: &World, entity: Entity) -> GlobalTransform {
    let local = world.get(entity).map_or(Affine3A::IDENTITY, Transform::to_affine);
    let hidden = world.get::<Visibility>(entity).is_some_and(|visibility| visibility.hidden);
    match world.parent(entity).and_then(|parent| world.get::<GlobalTransform>(parent)) {
        Some(above) => GlobalTransform { pose: above.pose * local, hidden: hidden || above.hidden },
        None => GlobalTransform { pose: local, hidden },
    }
}
