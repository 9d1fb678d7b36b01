//! Taking what a play has come to back into the scene.

use super::edit::Done;
use super::format::TRANSFORM;
use super::{Edit, Projection};
use crate::components::{Animator, BodyKind, GlobalTransform, RigidBody, Transform};
use crate::core::Diagnostic;
use crate::data::{Entity, World};
use crate::reflect::{FieldPath, Reflect, Value};

impl Edit<'_> {
    /// Gives each entity the transform that it has in `world`.
    pub(crate) fn keep_poses(&mut self, world: &World, projection: &Projection) -> Done {
        for id in self.ids() {
            let Some(entity) = projection.entity(id) else { continue };
            let Some(live) = world.get::<Transform>(entity) else { continue };
            if let Some(cause) = obstacle(world, entity) {
                let notice =
                    format!("\"{}\" keeps the pose that it had, as {cause}", self.label(id));
                let notice =
                    Diagnostic::warning(notice).about(self.spelling(id).unwrap_or_default());
                self.document.notify(notice);
            } else if *live != self.read::<Transform>(id).unwrap_or_default() {
                self.set(id, TRANSFORM, &FieldPath::default(), live.to_value())?;
            }
        }
        Ok(())
    }

    /// Gives each body whose pose can be kept the velocity that it has in `world`.
    pub(crate) fn keep_velocities(&mut self, world: &World, projection: &Projection) -> Done {
        for id in self.ids() {
            let Some(entity) = projection.entity(id) else { continue };
            let Some(&RigidBody { velocity, .. }) = world.get(entity) else { continue };
            let is_new = self.read::<RigidBody>(id).is_some_and(|own| own.velocity != velocity);
            if is_new && obstacle(world, entity).is_none() {
                self.set(id, "RigidBody", &FieldPath::field("velocity"), Value::Vec3(velocity))?;
            }
        }
        Ok(())
    }

    /// Gives each `Animator` the clip and the time that it has in `world`.
    pub(crate) fn keep_clip_times(&mut self, world: &World, projection: &Projection) -> Done {
        for id in self.ids() {
            let live = projection.entity(id).and_then(|entity| world.get::<Animator>(entity));
            if let Some((live, own)) =
                live.filter(|it| it.time.is_finite()).zip(self.read::<Animator>(id))
            {
                self.insert(id, &Animator { clip: live.clip.clone(), time: live.time, ..own })?;
            }
        }
        Ok(())
    }
}

/// Why a scene cannot hold the state that the entity has come to.
fn obstacle(world: &World, entity: Entity) -> Option<&'static str> {
    let (local, body) = (world.get::<Transform>(entity)?, world.get::<RigidBody>(entity));
    let above = world.parent(entity).and_then(|parent| world.get::<GlobalTransform>(parent));
    let is_flattened = above.is_some_and(|above| !above.pose.inverse().is_finite());
    if is_flattened && body.is_some_and(|body| body.kind == BodyKind::Dynamic) {
        return Some("its new one cannot be expressed under a parent whose scale is 0");
    }
    let mut numbers = [local.translation, local.rotation, local.scale]
        .into_iter()
        .chain(body.map(|it| it.velocity));
    numbers.any(|it| !it.is_finite()).then_some("it has come to numbers that are not finite")
}
