//! Letting things come to rest without playing the scene.

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::Physics;
use crate::assets::Bounds;
use crate::components::{
    Collider, Geometry, GlobalTransform, OpenModel, Propagation, RigidBody, Transform,
};
use crate::data::{Entity, World};

const MOST_STEPS: usize = 8 * 60;
/// What lies further aside than this, in metres, is left out.
const REACH: f32 = 15.0;

/// Where each of `roots` comes to rest, as one rigid body with all below it, when everything else
/// that is drawn stands still. One that finds nothing to rest on is left out.
pub fn settle(world: &World, roots: &[Entity]) -> Vec<(Entity, Affine3A)> {
    let mut trial = World::new();
    let pose_of = |entity| world.get::<GlobalTransform>(entity).copied().unwrap_or_default().pose;
    let mut body = |root: &Entity| {
        trial.spawn((
            Transform::default().moved_to(&pose_of(*root)),
            RigidBody { damping: 0.3, ..RigidBody::default() },
        ))
    };
    let bodies: FxHashMap<_, _> = roots.iter().map(|root| (*root, body(root))).collect();
    let around = Bounds::around(roots.iter().map(|root| pose_of(*root).translation.into()));
    for (entity, geometry, at) in world
        .query::<(Entity, &Geometry, &GlobalTransform)>()
        .filter(|it| !it.2.hidden && !world.has::<OpenModel>(it.0))
    {
        let root = world.lineage(entity).find(|it| bodies.contains_key(it));
        let bounds =
            geometry.model().map_or(Bounds::EMPTY, |model| model.bounds.transformed(&at.pose));
        let gap = (bounds.min - around.max).max(around.min - bounds.max).with_y(0.0).max_element();
        if root.is_some() || gap < REACH {
            let local = root.map_or(at.pose, |root| pose_of(root).inverse() * at.pose);
            let collider = Collider { friction: 0.9, ..Collider::default() };
            let solid =
                trial.spawn((Transform::default().moved_to(&local), geometry.clone(), collider));
            trial.set_parent(solid, root.map(|root| bodies[&root]));
        }
    }
    let (mut physics, mut propagation) = (Physics::default(), Propagation::default());
    for _ in 0..MOST_STEPS {
        propagation.run(&mut trial);
        physics.advance(&mut trial, 1.0 / 60.0, 60.0, 8);
        if physics.awake == 0 {
            break;
        }
    }
    let rested = |root: &Entity| {
        let is_falling = trial.get::<RigidBody>(bodies[root])?.velocity.y < -5.0;
        Some((*root, trial.get::<Transform>(bodies[root]).filter(|_| !is_falling)?.to_affine()))
    };
    roots.iter().filter_map(rested).collect()
}
