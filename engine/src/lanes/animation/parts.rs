//! Ties an open model's pose to its parts: moving one moves the pose, and clips move them.

use glam::Affine3A;

use super::playback::Playback;
use crate::assets::rig::Motion;
use crate::components::{Animator, Driven, OpenModel, Piece, Pose, Transform};
use crate::data::{Checkpoint, Component, Entity, With, World};

/// On a part: its `Transform` as its model's pose has it.
#[derive(Clone, Copy, PartialEq, Component)]
#[component(domain = Render, runtime)]
struct Known(Transform);

#[derive(Default)]
pub(super) struct Parts {
    moved: Vec<Entity>,
    driven: Vec<(Entity, Option<Driven>)>,
}

impl Parts {
    /// Tells each pose of the parts that have been moved.
    pub fn follow(&mut self, world: &mut World, since: Checkpoint) {
        let parts = world.query::<(Entity, &Transform, &Known)>().changed::<Transform>(since);
        self.moved.extend(parts.filter(|(_, now, known)| **now != known.0).map(|(part, ..)| part));
        for part in self.moved.drain(..) {
            take_in(world, part);
        }
    }

    /// For a pose that is new.
    pub fn take_in_all(world: &mut World, owner: Entity) {
        let parts = world.get::<OpenModel>(owner).map(|open| open.0.clone());
        for part in parts.into_iter().flatten().flatten() {
            take_in(world, part);
        }
    }

    /// For a pose that is gone.
    pub fn release(world: &mut World, owner: Entity) {
        let parts = world.get::<OpenModel>(owner).map(|open| open.0.clone());
        for part in parts.into_iter().flatten().flatten() {
            world.remove::<Driven>(part);
            world.remove::<Known>(part);
        }
    }

    /// Puts each part that a clip moves where its model's pose has it.
    pub fn drive(&mut self, world: &mut World) {
        for (owner, pose, OpenModel(parts), ()) in
            world.query::<(Entity, &Pose, &OpenModel, With<Animator>)>()
        {
            let keyed = parts.iter().zip(&pose.model.rig.motion).enumerate();
            for (node, (part, _)) in keyed.filter(|(_, (_, motion))| **motion == Motion::Keyed) {
                let wanted = pose.node(node).map(|in_model| Driven { owner, in_model });
                let changed = part.filter(|part| world.get(*part) != wanted.as_ref());
                self.driven.extend(changed.map(|part| (part, wanted)));
            }
        }
        for (part, driven) in self.driven.drain(..) {
            world.set(part, driven);
        }
    }
}

fn take_in(world: &mut World, part: Entity) {
    let (Some(&Piece { owner, node }), Some(&local)) =
        (world.get(part), world.get::<Transform>(part))
    else {
        return;
    };
    world.insert(part, Known(local));
    let Some(rest) = world.get::<Pose>(owner).and_then(|pose| pose.model.nodes.get(node)) else {
        return;
    };
    let edit = Some((node, local.to_affine())).filter(|(_, now)| !is_like(now, &rest.local));
    if let Some(playback) = world.get_mut::<Playback>(owner) {
        playback.edits.retain(|(other, _)| *other != node);
        playback.edits.extend(edit);
        playback.edits.sort_unstable_by_key(|(node, _)| *node);
        playback.jump();
    }
}

/// A part's `Transform` has its node's numbers rounded.
fn is_like(a: &Affine3A, b: &Affine3A) -> bool {
    let size = b.matrix3.to_cols_array().into_iter().fold(0.0, |most, it| it.abs().max(most));
    a.matrix3.abs_diff_eq(b.matrix3, 1e-4 * size + 1e-6)
        && a.translation.abs_diff_eq(b.translation, 2e-5 + 1e-6 * b.translation.length())
}
