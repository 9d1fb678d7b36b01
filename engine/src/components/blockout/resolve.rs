//! Remakes the blockouts that have changed, and those that they touch.

use std::sync::Arc;

use glam::{Affine3A, DAffine3};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::combine::{self, NOTHING};
use super::{Blockout, BlockoutOperation};
use crate::assets::{Bounds, ModelData};
use crate::components::generated::Generated;
use crate::components::{Children, Parent, RigidBody, Transform, Visibility};
use crate::data::{Checkpoint, Component, Entity, World};

/// The most later shapes that are taken out of one.
const MOST_OVERLAPS: usize = 256;
/// Shapes that share less than this, in metres, only lie against each other.
const LEAST_OVERLAP: f32 = 1e-3;

/// A blockout's place among its siblings in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct Precedence(pub i32, pub [u64; 2]);

/// A blockout in its family's space.
#[derive(Clone, PartialEq)]
struct Placed {
    blockout: Blockout,
    pose: DAffine3,
    /// Empty if it joins and cuts nothing.
    reach: Bounds,
    /// Those of the blockouts above it, and then its own.
    precedence: SmallVec<[Precedence; 2]>,
}

impl Placed {
    /// With the head of its family: the nearest entity above that is no blockout, or a blockout that
    /// is a body and so moves apart from the rest.
    fn of(world: &World, entity: Entity) -> Option<(Option<Entity>, Self)> {
        let blockout = *world.get::<Blockout>(entity)?;
        let (mut pose, mut precedence, mut head) =
            (DAffine3::IDENTITY, SmallVec::new(), Some(entity));
        let mut is_hidden = false;
        while let Some(it) =
            head.filter(|it| world.has::<Blockout>(*it) && !world.has::<RigidBody>(*it))
        {
            pose =
                world.get(it).map_or(Affine3A::IDENTITY, Transform::to_affine).as_daffine3() * pose;
            // What a game has spawned comes last.
            let last = Precedence(i32::MAX, [u64::MAX, it.index() as u64]);
            precedence.insert(0, world.get(it).copied().unwrap_or(last));
            is_hidden |= world.get::<Visibility>(it).is_some_and(|it| it.hidden);
            head = world.parent(it);
        }
        let is_alone = is_hidden || blockout.flaw().is_some() || !pose.inverse().is_finite();
        let reach = if is_alone {
            Bounds::EMPTY
        } else {
            blockout.bounds().transformed(&pose.as_affine3a())
        };
        Some((head, Self { blockout, pose, reach, precedence }))
    }

    /// Whether it is taken out of `earlier`.
    fn carves(&self, earlier: &Self) -> bool {
        let shared = self.reach.max.min(earlier.reach.max) - self.reach.min.max(earlier.reach.min);
        shared.min_element() > LEAST_OVERLAP && self.precedence > earlier.precedence
    }
}

type Family = IndexMap<Entity, Placed, FxBuildHasher>;

#[derive(Default)]
pub(crate) struct BlockoutResolver {
    seen: Checkpoint,
    /// By their head.
    families: FxHashMap<Option<Entity>, Family>,
    heads: FxHashMap<Entity, Option<Entity>>,
    /// Why each of these is not drawn as the scene asks.
    pub problems: FxHashMap<Entity, String>,
}

impl BlockoutResolver {
    pub fn run(&mut self, world: &mut World) {
        if !world.remembers(self.seen) {
            *self = Self::default();
        }
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let mut stale = Vec::new();
        let mut suspects = self.suspects(world, since);
        while let Some(entity) = suspects.pop() {
            if self.follow(world, entity, &mut stale) {
                suspects.extend(world.get::<Children>(entity).into_iter().flat_map(Children::iter));
            }
        }
        if stale.is_empty() {
            return;
        }
        stale.sort_unstable();
        stale.dedup();
        let made: Vec<_> = stale.par_iter().map(|entity| self.make(*entity)).collect();
        for (entity, made) in stale.into_iter().zip(made) {
            let (model, problem) = made.unzip();
            world.set(entity, model.map(Generated));
            match problem.flatten() {
                Some(problem) => self.problems.insert(entity, problem),
                None => self.problems.remove(&entity),
            };
        }
    }

    /// Those that may have changed, come or gone.
    fn suspects(&self, world: &World, since: Checkpoint) -> Vec<Entity> {
        let mut blocks: Vec<_> = world.changed_blocks::<Blockout>(since).collect();
        let mut found = Vec::new();
        if !blocks.is_empty() {
            found.extend(self.heads.keys().filter(|it| !world.has::<Blockout>(**it)));
        }
        if !self.heads.is_empty() {
            blocks.extend(world.changed_blocks::<Transform>(since));
            blocks.extend(world.changed_blocks::<Parent>(since));
            blocks.extend(world.changed_blocks::<Precedence>(since));
            blocks.extend(world.changed_blocks::<Visibility>(since));
            blocks.extend(world.changed_blocks::<RigidBody>(since));
            blocks.sort_unstable();
            blocks.dedup();
        }
        for block in blocks {
            found.extend(world.query::<(Entity, &Blockout)>().within(block).map(|it| it.0));
        }
        found
    }

    /// Says whether the entity has changed. If so, adds it to `stale`, and those that it carves or did.
    fn follow(&mut self, world: &World, entity: Entity, stale: &mut Vec<Entity>) -> bool {
        let new = Placed::of(world, entity);
        let old = self.placed(entity).map(|(head, _, placed)| (head, placed.clone()));
        if old == new {
            return false;
        }
        stale.push(entity);
        for (head, placed) in [&old, &new].into_iter().flatten() {
            let family = self.families.get(head).into_iter().flatten();
            stale.extend(family.filter(|(_, other)| placed.carves(other)).map(|(other, _)| *other));
        }
        if let Some(head) = self.heads.remove(&entity)
            && let Some(family) = self.families.get_mut(&head)
        {
            family.swap_remove(&entity);
            if family.is_empty() {
                self.families.remove(&head);
            }
        }
        if let Some((head, placed)) = new {
            self.heads.insert(entity, head);
            self.families.entry(head).or_default().insert(entity, placed);
        }
        true
    }

    fn placed(&self, entity: Entity) -> Option<(Option<Entity>, &Family, &Placed)> {
        let head = *self.heads.get(&entity)?;
        let family = self.families.get(&head)?;
        Some((head, family, family.get(&entity)?))
    }

    /// Its model, and what keeps that from being right.
    fn make(&self, entity: Entity) -> Option<(Arc<ModelData>, Option<String>)> {
        let (_, family, own) = self.placed(entity)?;
        let flaw = own.blockout.flaw();
        if flaw.is_some() || own.blockout.operation == BlockoutOperation::Subtract {
            return Some((Arc::clone(&NOTHING), flaw.map(|it| format!("it is left out, as {it}"))));
        }
        let mut later: Vec<_> = family.values().filter(|other| other.carves(own)).collect();
        later.sort_unstable_by_key(|other| &other.precedence);
        let inward = own.pose.inverse();
        let later: Vec<_> =
            later.iter().map(|other| (other.blockout, inward * other.pose)).collect();
        let made = match later.len() {
            ..=MOST_OVERLAPS => combine::model(&own.blockout, &later),
            _ => Err(format!("they are more than the limit of {MOST_OVERLAPS}")),
        };
        Some(match made {
            Ok(model) => (model, None),
            Err(cause) => (
                combine::model(&own.blockout, &[]).unwrap_or_else(|_| Arc::clone(&NOTHING)),
                Some(format!("the shapes that overlap it do not cut it, as {cause}")),
            ),
        })
    }
}
