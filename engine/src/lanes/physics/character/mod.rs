//! Moves a character by sweeping its collider, and carries it with what it stands on.

mod sweep;

use glam::{Affine3A, Vec3};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude as rapier;

use self::sweep::{Obstacle, Sweeper};
use super::placement::Placement;
use super::touches::Meeting;
use super::user_data::entity_of;
use super::{Contact, Physics};
use crate::components::{StepHeight, Transform};
use crate::core::within;
use crate::data::{Entity, World};

/// How far a moving collider may be from where rapier last had it.
const LAG: f32 = 1.0;

/// What came of moving a character.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterMove {
    /// How far it really went.
    pub moved: Vec3,
    /// It stands on something.
    pub is_grounded: bool,
    /// The part of `moved` that comes from what it stood on.
    pub carried: Vec3,
    /// How many degrees what it stood on has turned about the upright.
    pub turned: f32,
}

/// What a character touches, each with the way to it.
pub(super) type Neighbours = smallvec::SmallVec<[(Entity, Vec3); 8]>;

/// Where a character stands. All is in its parent's space, since the parent may carry it as well.
pub(super) struct Stand {
    ground: Entity,
    ground_pose: Affine3A,
    foot: Vec3,
    position: Vec3,
}

impl Stand {
    /// How far the ground under the foot has gone since, and how far it has turned.
    fn carry(&self, world: &World, above: &Affine3A, position: Vec3) -> Option<(Vec3, f32)> {
        let was_put_elsewhere = above.transform_vector3(position - self.position).length() > LAG;
        let ground_pose = above.inverse() * rigid(&Placement::latest(world, self.ground)?);
        if was_put_elsewhere || ground_pose == self.ground_pose {
            return None;
        }
        let change = ground_pose * self.ground_pose.inverse();
        let carried = above.transform_vector3(change.transform_point3(self.foot) - self.foot);
        let right = change.transform_vector3(Vec3::X);
        let turned = (-right.z).atan2(right.x).to_degrees();
        (carried.is_finite() && turned.is_finite()).then_some((carried, turned))
    }
}

fn rigid(placement: &Placement) -> Affine3A {
    Affine3A::from_rotation_translation(placement.pose.rotation, placement.pose.translation)
}

impl Physics {
    /// Slides the entity's collider by `wanted`, up steps and gentle slopes.
    pub fn move_character(
        &mut self,
        world: &mut World,
        entity: Entity,
        wanted: Vec3,
    ) -> Option<CharacterMove> {
        if !self.solids.contains_key(&entity) {
            self.sync(world);
        }
        let solid = self.solids.get(&entity).filter(|_| wanted.length_squared().is_finite())?;
        let shape = self.rapier.colliders.get(solid.handle)?.shape();
        let (above, position) =
            (world.pose_of(world.parent(entity)), world.get::<Transform>(entity)?.translation);
        let into_parent = Some(above.inverse()).filter(Affine3A::is_finite)?;
        let stand = self.stands.remove(&entity);
        let (carried, turned) =
            stand.and_then(|it| it.carry(world, &above, position)).unwrap_or_default();

        let pose = Placement::latest(world, entity)?.pose * solid.middle;
        let start = rapier::Pose::from_translation(carried) * pose;
        let reach = shape.compute_aabb(&start).loosened(wanted.length() + carried.length() + LAG);
        let near = self.rapier.intersect_aabb_conservative(reach, self.solids_but(Some(entity)));
        let obstacles = near.filter_map(|(_, collider)| self.obstacle(world, collider));
        let highest_step =
            within(world.get::<StepHeight>(entity).copied().unwrap_or_default().height, 0.0, 1.0);
        let sweeper = Sweeper::new(shape, start.rotation, highest_step, obstacles);
        let (end, ground) = sweeper.go(start.translation, wanted);
        let mut neighbours: Neighbours = ground.iter().map(|it| (it.entity, Vec3::NEG_Y)).collect();
        neighbours.extend(
            sweeper.against(end).filter(|it| ground.is_none_or(|ground| ground.entity != it.0)),
        );
        drop(sweeper);
        self.meet_neighbours(entity, neighbours);

        let moved = end - pose.translation;
        let position = position + into_parent.transform_vector3(moved);
        world.get_mut::<Transform>(entity)?.translation = position;
        if let Some(ground) = ground
            && let Some(placement) = Placement::latest(world, ground.entity)
        {
            let (ground_pose, foot) =
                (into_parent * rigid(&placement), into_parent.transform_point3(ground.point));
            self.stands
                .insert(entity, Stand { ground: ground.entity, ground_pose, foot, position });
        }
        Some(CharacterMove { moved, is_grounded: ground.is_some(), carried, turned })
    }

    /// A character keeps a gap, so rapier never sees what it walks on or bumps into.
    pub(super) fn meet_neighbours(&mut self, character: Entity, now: Neighbours) {
        let before = self.neighbours.remove(&character).unwrap_or_default();
        let is_among = |all: &Neighbours, entity| all.iter().any(|it| it.0 == entity);
        for &(other, _) in before.iter().filter(|it| !is_among(&now, it.0)) {
            let (entities, toward) = ([character, other], Vec3::ZERO);
            self.touches.meetings.push(Meeting { entities, contact: Contact::Ended, toward });
        }
        for &(other, toward) in now.iter().filter(|it| !is_among(&before, it.0)) {
            let entities = [character, other];
            self.touches.meetings.push(Meeting { entities, contact: Contact::Began, toward });
        }
        if !now.is_empty() {
            self.neighbours.insert(character, now);
        }
    }

    /// A collider where its entity is now, since a cheap strategy does not step in every frame.
    fn obstacle<'a>(&self, world: &World, collider: &'a rapier::Collider) -> Option<Obstacle<'a>> {
        let entity = entity_of(collider.user_data);
        let pose = Placement::latest(world, entity)?.pose * self.solids.get(&entity)?.middle;
        let body = collider.parent().and_then(|it| self.rapier.bodies.get(it));
        let is_loose = body.is_some_and(rapier::RigidBody::is_dynamic);
        Some(Obstacle { entity, shape: collider.shape(), pose, is_loose })
    }
}
