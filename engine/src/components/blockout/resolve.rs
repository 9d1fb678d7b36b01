//! Remakes the blockouts that have changed, and those that they touch.

use std::sync::Arc;

use glam::Affine3A;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::combine::{self, NOTHING};
use super::{Blockout, BlockoutOperation};
use crate::assets::{Bounds, ModelData};
use crate::components::generated::Generated;
use crate::components::{Parent, RigidBody, Transform, Visibility};
use crate::data::{Checkpoint, Component, Entity, World};

/// The most later shapes that are taken out of one.
const MOST_OVERLAPS: usize = 256;
/// Shapes that share less than this, in metres, only lie against each other.
const LEAST_OVERLAP: f32 = 1e-3;

/// A blockout's place among its siblings in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Component)]
#[component(domain = Render, runtime)]
pub(crate) struct Precedence(pub i32, pub [u64; 2]);

/// A blockout in its parent's space.
#[derive(Clone, Copy, PartialEq)]
struct Placed {
    blockout: Blockout,
    pose: Affine3A,
    /// Empty if it joins and cuts nothing.
    reach: Bounds,
    precedence: Precedence,
}

impl Placed {
    fn of(world: &World, entity: Entity) -> Option<Self> {
        let blockout = *world.get::<Blockout>(entity)?;
        let pose = world.get(entity).map_or(Affine3A::IDENTITY, Transform::to_affine);
        let is_alone = blockout.flaw().is_some()
            || !pose.inverse().is_finite()
            || world.has::<RigidBody>(entity)
            || world.get::<Visibility>(entity).is_some_and(|it| it.hidden);
        let reach = if is_alone { Bounds::EMPTY } else { blockout.bounds().transformed(&pose) };
        // What a game has spawned comes last.
        let last = Precedence(i32::MAX, [u64::MAX, entity.index() as u64]);
        Some(Self { blockout, pose, reach, precedence: world.get(entity).copied().unwrap_or(last) })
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
    /// By their parent.
    families: FxHashMap<Option<Entity>, Family>,
    parents: FxHashMap<Entity, Option<Entity>>,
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
        for entity in self.suspects(world, since) {
            self.follow(world, entity, &mut stale);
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
            found.extend(self.parents.keys().filter(|it| !world.has::<Blockout>(**it)));
        }
        if !self.parents.is_empty() {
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

    /// Adds to `stale` the entity if it has changed, and those that it carves or did.
    fn follow(&mut self, world: &World, entity: Entity, stale: &mut Vec<Entity>) {
        let new = Placed::of(world, entity).map(|placed| (world.parent(entity), placed));
        let old = self.placed(entity).map(|(parent, _, placed)| (parent, *placed));
        if old == new {
            return;
        }
        stale.push(entity);
        for (parent, placed) in [old, new].into_iter().flatten() {
            let family = self.families.get(&parent).into_iter().flatten();
            stale.extend(family.filter(|(_, other)| placed.carves(other)).map(|(other, _)| *other));
        }
        if let Some(parent) = self.parents.remove(&entity)
            && let Some(family) = self.families.get_mut(&parent)
        {
            family.swap_remove(&entity);
            if family.is_empty() {
                self.families.remove(&parent);
            }
        }
        if let Some((parent, placed)) = new {
            self.parents.insert(entity, parent);
            self.families.entry(parent).or_default().insert(entity, placed);
        }
    }

    fn placed(&self, entity: Entity) -> Option<(Option<Entity>, &Family, &Placed)> {
        let parent = *self.parents.get(&entity)?;
        let family = self.families.get(&parent)?;
        Some((parent, family, family.get(&entity)?))
    }

    /// Its model, and what keeps that from being right.
    fn make(&self, entity: Entity) -> Option<(Arc<ModelData>, Option<String>)> {
        let (_, family, own) = self.placed(entity)?;
        let flaw = own.blockout.flaw();
        if flaw.is_some() || own.blockout.operation == BlockoutOperation::Subtract {
            return Some((Arc::clone(&NOTHING), flaw.map(|it| format!("it is left out, as {it}"))));
        }
        let mut later: Vec<_> = family.values().filter(|other| other.carves(own)).collect();
        later.sort_unstable_by_key(|other| other.precedence);
        let inward = own.pose.as_daffine3().inverse();
        let later: Vec<_> =
            later.iter().map(|other| (other.blockout, inward * other.pose.as_daffine3())).collect();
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
