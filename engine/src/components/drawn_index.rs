//! Finds what is drawn near a ray or in a box, without visiting every entity.

use glam::Vec3;

use super::{Drawn, Geometry, GlobalTransform, Piece, Pose};
use crate::assets::Bounds;
use crate::data::{Checkpoint, Entity, With, World};

/// So many blocks share a box, which a question tries before theirs.
const GROUP: usize = 32;

/// Boxes round what one world shows. Each question first takes in what has changed.
#[derive(Default)]
#[doc(hidden)]
pub struct DrawnIndex {
    seen: Checkpoint,
    blocks: Vec<Boxes>,
    groups: Vec<Group>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    all: Bounds,
    has_posed: bool,
}

/// Those of one block of rows, whose entities mostly lie together.
#[derive(Default)]
struct Boxes {
    all: Bounds,
    each: Vec<(Entity, Bounds)>,
    /// A clip can move these without any change to them.
    posed: Vec<Entity>,
}

impl DrawnIndex {
    /// The entities whose boxes a ray meets. Hidden ones are left out.
    pub fn along(&mut self, world: &World, origin: Vec3, direction: Vec3) -> Vec<Entity> {
        self.find(world, |bounds| bounds.ray_entry(origin, direction).is_some())
    }

    /// Likewise, those whose boxes touch `region`.
    pub fn within(&mut self, world: &World, region: Bounds) -> Vec<Entity> {
        self.find(world, |it| it.min.cmple(region.max).all() && it.max.cmpge(region.min).all())
    }

    fn find(&mut self, world: &World, meets: impl Fn(Bounds) -> bool) -> Vec<Entity> {
        self.follow(world);
        let mut found = Vec::new();
        let groups = self.groups.iter().zip(self.blocks.chunks(GROUP));
        let near = groups.filter(|(group, _)| group.has_posed || meets(group.all));
        for Boxes { all, each, posed } in near.flat_map(|(_, blocks)| blocks) {
            if meets(*all) {
                found.extend(each.iter().filter(|it| meets(it.1)).map(|it| it.0));
            }
            let is_met = |it: &&Entity| Drawn::of(world, **it).is_some_and(|it| meets(it.bounds()));
            found.extend(posed.iter().filter(is_met));
        }
        found
    }

    fn follow(&mut self, world: &World) {
        if !world.remembers(self.seen) {
            self.blocks.clear();
            self.groups.clear();
        }
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let mut changed: Vec<_> = world.changed_blocks::<GlobalTransform>(since).collect();
        changed.extend(world.changed_blocks::<Geometry>(since));
        changed.extend(world.changed_blocks::<Pose>(since));
        changed.sort_unstable();
        changed.dedup();
        for &block in &changed {
            let mut boxes = Boxes::default();
            let drawn = world.query::<(Entity, &GlobalTransform, With<Geometry>)>().within(block);
            for (entity, ..) in drawn.filter(|(_, at, ())| !at.hidden) {
                if world.has::<Pose>(entity) || world.has::<Piece>(entity) {
                    boxes.posed.push(entity);
                } else if let Some(bounds) = Drawn::of(world, entity).map(|it| it.bounds()) {
                    boxes.all = boxes.all.union(bounds);
                    boxes.each.push((entity, bounds));
                }
            }
            self.blocks.resize_with(self.blocks.len().max(block.0 + 1), Boxes::default);
            self.blocks[block.0] = boxes;
        }
        self.groups.resize(self.blocks.len().div_ceil(GROUP), Group::default());
        for alike in changed.chunk_by(|a, b| a.0 / GROUP == b.0 / GROUP) {
            let group = alike[0].0 / GROUP;
            let blocks = self.blocks[group * GROUP..].iter().take(GROUP);
            self.groups[group] = Group {
                all: blocks.clone().fold(Bounds::EMPTY, |all, it| all.union(it.all)),
                has_posed: blocks.clone().any(|it| !it.posed.is_empty()),
            };
        }
    }
}
