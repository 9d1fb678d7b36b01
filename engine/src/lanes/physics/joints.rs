//! Keeps rapier's joints in step with the world's.

use glam::{Quat, Vec3};
use rapier3d::prelude::{
    GenericJoint, GenericJointBuilder, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel,
    Pose, RigidBodyBuilder, RigidBodyHandle,
};
use rustc_hash::FxHashMap;

use super::Physics;
use super::placement::Placement;
use crate::components::{GlobalTransform, Joint, JointKind};
use crate::core::within;
use crate::data::{Entity, World};
use crate::scene::{EntityId, SpawnedId};

/// How quickly a motor closes the gap to its speed, in a second.
const MOTOR_GRIP: f32 = 200.0;

struct Tie {
    settings: Joint,
    /// There is none while one of its ends has no body.
    handle: Option<ImpulseJointHandle>,
    /// What it is tied to, which may have no body that would take the joint with it.
    other: Option<Entity>,
}

impl Tie {
    fn has_lost_its_hold(&self, world: &World) -> bool {
        self.other.is_some_and(|other| !world.contains(other))
    }
}

#[derive(Default)]
pub(super) struct Joints {
    ties: FxHashMap<Entity, Tie>,
    /// The body that stands for the world.
    ground: Option<RigidBodyHandle>,
    /// How many bodies there were when the ties were last looked at.
    bodies_seen: usize,
}

impl Physics {
    pub(super) fn sync_joints(&mut self, world: &World, have_changed: bool) {
        let Joints { ties, bodies_seen, .. } = &mut self.joints;
        let has_new_bodies = std::mem::replace(bodies_seen, self.bodies.len()) != self.bodies.len();
        let is_loose = |tie: &Tie| has_new_bodies || tie.has_lost_its_hold(world);
        if !have_changed && !ties.values().any(is_loose) {
            return;
        }
        let rapier = &mut *self.rapier;
        ties.retain(|entity, tie| {
            let live = tie.handle.filter(|it| rapier.impulse_joints.contains(*it));
            let same_place = |new: &&Joint| {
                let old = &tie.settings;
                (new.kind, &new.to, new.anchor, new.axis)
                    == (old.kind, &old.to, old.anchor, old.axis)
                    && !tie.has_lost_its_hold(world)
            };
            let (Some(handle), Some(new)) = (live, world.get::<Joint>(*entity).filter(same_place))
            else {
                if let Some(handle) = live {
                    rapier.remove_impulse_joint(handle);
                }
                return false;
            };
            if *new != tie.settings
                && let Some(live) = rapier.impulse_joints.get_mut(handle, true)
            {
                live.data = described(new, live.data.local_frame1, live.data.local_frame2);
                tie.settings = new.clone();
            }
            true
        });
        let all = world.query::<(Entity, &Joint)>();
        let mut untied: Vec<_> = all.filter(|(entity, _)| !ties.contains_key(entity)).collect();
        if untied.is_empty() {
            return;
        }
        untied.sort_unstable_by_key(|(entity, _)| *entity);
        let directory = SpawnedId::directory(world);
        for (entity, settings) in untied {
            let other = directory.get(&EntityId::new(settings.to.as_str())).copied();
            let handle = self.tie(world, (entity, settings), other);
            self.joints.ties.insert(entity, Tie { settings: settings.clone(), handle, other });
        }
    }

    fn tie(
        &mut self,
        world: &World,
        (entity, settings): (Entity, &Joint),
        other: Option<Entity>,
    ) -> Option<ImpulseJointHandle> {
        let body_of =
            |entity| world.lineage(entity).find_map(|it| Some(self.bodies.get(&it)?.handle));
        let own = body_of(entity)?;
        let other = match settings.to.is_empty() {
            true => None,
            false => body_of(other?),
        };
        let ground = || self.rapier.insert_body(RigidBodyBuilder::fixed());
        let other = other.unwrap_or_else(|| *self.joints.ground.get_or_insert_with(ground));

        let anchor = world.get::<GlobalTransform>(entity)?.pose.transform_point3(settings.anchor);
        let axis =
            Placement::of(world, entity)?.pose.rotation * settings.axis.normalize_or(Vec3::Y);
        // Rapier leaves a frame's X free.
        let frame = Pose::from_parts(anchor, Quat::from_rotation_arc(Vec3::X, axis));
        let within_body =
            |body: RigidBodyHandle| self.rapier.bodies[body].position().inverse() * frame;
        let joint = described(settings, within_body(other), within_body(own));
        let is_usable = own != other && anchor.abs().max_element() < 1e7;
        is_usable.then(|| self.rapier.insert_impulse_joint(other, own, joint))
    }
}

fn described(settings: &Joint, in_other: Pose, in_own: Pose) -> GenericJoint {
    let (locked, free) = match settings.kind {
        JointKind::Hinge => {
            (JointAxesMask::LOCKED_REVOLUTE_AXES, Some((JointAxis::AngX, 1_f32.to_radians())))
        }
        JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, Some((JointAxis::LinX, 1.0))),
        JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, None),
    };
    let mut joint = GenericJointBuilder::new(locked)
        .local_frame1(in_other)
        .local_frame2(in_own)
        .contacts_enabled(false);
    if let Some((axis, unit)) = free {
        let usable = |number: f32| within(number, -1e5, 1e5) * unit;
        if let Some(limits) = settings.limits {
            joint = joint.limits(axis, [limits.min_element(), limits.max_element()].map(usable));
        }
        if let Some(speed) = settings.motor {
            joint = joint.motor_model(axis, MotorModel::AccelerationBased).motor_velocity(
                axis,
                usable(speed),
                MOTOR_GRIP,
            );
        }
    }
    joint.build()
}
