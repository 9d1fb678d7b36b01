//! Gives a pose to each model that needs one, and keeps those right that time does not move.

use std::sync::Arc;

use super::parts::Parts;
use super::playback::Playback;
use super::schedule::pose_now;
use crate::assets::ModelData;
use crate::components::{
    Animator, Collider, Geometry, Importance, ModelPart, OpenModel, Parent, Pose, RigidBody,
};
use crate::data::{Checkpoint, Entity, With, Without, World};

/// It is a scene's resource.
#[derive(Default)]
pub(crate) struct Rigging {
    seen: Checkpoint,
    pending: Vec<Entity>,
    pub(super) parts: Parts,
}

impl Rigging {
    /// While the scene `is_running`, the lane and the clocks see to the poses that exist already.
    pub fn run(&mut self, world: &mut World, is_running: bool) {
        let since = self.seen;
        self.find_outdated(world, since);
        let has_news = !self.pending.is_empty();
        for entity in self.pending.drain(..) {
            rig(world, entity);
        }
        self.parts.follow(world, since);
        let has_changed = [
            World::has_changed::<Importance>,
            World::has_changed::<Parent>,
            World::has_changed::<Collider>,
        ];
        if has_news || has_changed.iter().any(|has_changed| has_changed(world, since)) {
            self.weigh(world);
        }
        if !is_running
            && (world.has_changed::<Animator>(since) || world.has_changed::<Playback>(since))
        {
            self.pose_the_changed(world, since);
        }
        if has_news || !is_running && world.has_changed::<Pose>(since) {
            self.parts.drive(world);
        }
        self.seen = world.checkpoint();
    }

    fn find_outdated(&mut self, world: &World, since: Checkpoint) {
        if world.has_changed::<Animator>(since) {
            let gained =
                world.query::<(Entity, With<Animator>, Without<Pose>)>().changed::<Animator>(since);
            self.pending.extend(
                gained.map(|(entity, ..)| entity).filter(|it| model_to_pose(world, *it).is_some()),
            );
            let lost = world.query::<(Entity, &Playback, Without<Animator>)>();
            self.pending
                .extend(lost.filter(|(_, playback, ())| !playback.knows(None)).map(|it| it.0));
        }
        for block in
            world.changed_blocks::<Geometry>(since).chain(world.changed_blocks::<OpenModel>(since))
        {
            let is_outdated = |entity: &Entity| {
                let held = world.get::<Pose>(*entity).zip(world.get::<Playback>(*entity));
                let held =
                    held.map(|(pose, playback)| (pose.model.id, pose.owner, playback.is_open));
                let is_open = world.has::<OpenModel>(*entity);
                held != model_to_pose(world, *entity).map(|model| (model.id, *entity, is_open))
            };
            self.pending.extend(world.entities_in(block).filter(is_outdated));
        }
        self.pending.sort_unstable();
        self.pending.dedup();
    }

    fn weigh(&mut self, world: &mut World) {
        self.pending.extend(world.query::<(Entity, With<Playback>)>().map(|(entity, ())| entity));
        for entity in self.pending.drain(..) {
            let now = (Importance::of(world, entity), moves_something_solid(world, entity));
            if world.get::<Playback>(entity).is_some_and(|it| (it.weight, it.is_exact) != now)
                && let Some(playback) = world.get_mut::<Playback>(entity)
            {
                (playback.weight, playback.is_exact) = now;
            }
        }
    }

    fn pose_the_changed(&mut self, world: &mut World, since: Checkpoint) {
        let all = || world.query::<(Entity, &Playback, Option<&Animator>)>();
        let changed = all().changed::<Animator>(since).chain(all().changed::<Playback>(since));
        let outdated = changed
            .filter(|(_, playback, animator)| playback.has_jumped || !playback.knows(*animator));
        self.pending.extend(outdated.map(|(entity, ..)| entity));
        self.pending.sort_unstable();
        self.pending.dedup();
        for entity in self.pending.drain(..) {
            pose_anew(world, entity);
        }
    }
}

/// Its model, if clips or its parts can move that.
fn model_to_pose(world: &World, entity: Entity) -> Option<&Arc<ModelData>> {
    let (is_animated, is_open) = (world.has::<Animator>(entity), world.has::<OpenModel>(entity));
    let model = Geometry::whole_of(world, entity).filter(|_| is_animated || is_open)?;
    (is_animated && !model.clips.is_empty() || is_open && !model.rig.joints.is_empty())
        .then_some(model)
}

fn rig(world: &mut World, entity: Entity) {
    Parts::release(world, entity);
    match model_to_pose(world, entity).cloned() {
        Some(model) => {
            let playback = Playback::new(world.has::<OpenModel>(entity));
            world.insert(entity, Pose::new(entity, model));
            world.insert(entity, playback);
            Parts::take_in_all(world, entity);
            pose_anew(world, entity);
        }
        None => {
            world.remove::<Pose>(entity);
            world.remove::<Playback>(entity);
        }
    }
    // What they draw is now drawn another way.
    for drawn in ModelPart::below(world, entity).into_iter().chain([entity]) {
        world.get_mut::<Geometry>(drawn);
    }
}

fn pose_anew(world: &mut World, entity: Entity) {
    let Some(mut playback) = world.get_mut::<Playback>(entity).map(std::mem::take) else { return };
    let animator = world.get::<Animator>(entity);
    if let Some(pose) = world.get::<Pose>(entity).filter(|_| !playback.knows(animator)) {
        playback.follow(animator, &pose.model, false);
    }
    if let Some(pose) = world.get_mut::<Pose>(entity) {
        pose_now(pose, &mut playback);
    }
    world.insert(entity, playback);
}

fn moves_something_solid(world: &World, entity: Entity) -> bool {
    let is_solid = |it: &Entity| world.has::<Collider>(*it) || world.has::<RigidBody>(*it);
    world.has::<OpenModel>(entity)
        && (world.subtree(entity).iter().skip(1).any(is_solid)
            || OpenModel::is_solid_by_parts(world, entity)
                && world.lineage(entity).any(|it| is_solid(&it)))
}
