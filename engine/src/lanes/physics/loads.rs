//! Lets light bodies bear heavy ones.
//!
//! Rapier's contacts are springs as stiff as the lighter body, so a load sinks in by the ratio of
//! the masses. What is pressed between a load and a support is lent inertia, but no weight, until
//! the ratio is small.

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::contact;
use rapier3d::prelude as rapier;
use rustc_hash::FxHashMap;

use super::Physics;
use super::solids::solids_of;
use super::sync::gravity_scale;
use super::user_data::entity_of;
use crate::data::Entity;

/// How many times its own mass a body bears unaided.
const BEARABLE: f32 = 5.0;
/// The least upward share of a contact's normal at which one body lies on the other.
const LEAST_UPWARD: f32 = 0.5;
/// Falling faster than this, in metres a second, a load must be borne from its first touch.
const LANDING_SPEED: f32 = 1.0;

#[derive(Default)]
pub(super) struct Loads {
    /// The heaviest mass that presses on each body that needs aid, in this step and the one before.
    borne: FxHashMap<Entity, f32>,
    borne_before: FxHashMap<Entity, f32>,
    pressing: Vec<(Entity, f32)>,
    aided: Vec<Entity>,
}

impl Physics {
    pub(super) fn bear_loads(&mut self) {
        let (loads, rapier) = (&mut self.loads, &mut self.rapier);
        std::mem::swap(&mut loads.borne, &mut loads.borne_before);
        loads.borne.clear();
        let dynamic = || self.bodies.iter().filter(|(_, it)| it.is_dynamic() && it.mass > 0.0);
        let lightest = dynamic().map(|(_, it)| it.mass).fold(f32::INFINITY, f32::min);
        let is_asleep = |handle| rapier.bodies.get(handle).is_some_and(|it| it.is_sleeping());
        let heavy =
            dynamic().filter(|(_, it)| it.mass > BEARABLE * lightest && !is_asleep(it.handle));
        loads.pressing.extend(heavy.map(|(entity, it)| (*entity, it.mass)));
        // The heaviest goes down first, so that no body is visited twice.
        loads.pressing.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        while let Some((above, load)) = loads.pressing.pop() {
            let above = self.bodies[&above].handle;
            for below in beneath(rapier, above).flatten().chain(landed_on(rapier, above)) {
                let entity = entity_of(rapier.bodies[below].user_data);
                let needs_aid = self.bodies.get(&entity).is_some_and(|it| {
                    it.is_dynamic() && it.mass > 0.0 && load > BEARABLE * it.mass
                });
                if needs_aid
                    && !loads.borne.contains_key(&entity)
                    && beneath(rapier, below).next().is_some()
                {
                    loads.borne.insert(entity, load);
                    loads.pressing.push((entity, load));
                }
            }
        }
        // Those asleep keep their aid, to have it when they wake.
        let sleepers = loads.borne_before.iter();
        loads.borne.extend(
            sleepers.filter(|(it, _)| self.bodies.get(it).is_some_and(|it| is_asleep(it.handle))),
        );

        let aided = &mut loads.aided;
        aided.extend(loads.borne.keys().chain(loads.borne_before.keys()));
        aided.sort_unstable();
        aided.dedup();
        for (entity, body) in aided.drain(..).filter_map(|it| Some((it, self.bodies.get(&it)?))) {
            let load = loads.borne.get(&entity);
            let inertia = load.map_or(body.mass, |load| body.mass.max(load / BEARABLE));
            let own_share = if inertia > 0.0 { body.mass / inertia } else { 1.0 };
            let gravity = gravity_scale(&body.settings) * own_share;
            if rapier.bodies[body.handle].gravity_scale() != gravity
                || load != loads.borne_before.get(&entity)
            {
                let live = &mut rapier.bodies[body.handle];
                live.set_additional_mass(inertia - body.mass, false);
                live.set_gravity_scale(gravity, false);
            }
        }
    }
}

/// For each collider that the body lies on, its body if it has one.
fn beneath(
    rapier: &rapier::PhysicsWorld,
    body: rapier::RigidBodyHandle,
) -> impl Iterator<Item = Option<rapier::RigidBodyHandle>> {
    rapier.bodies[body].colliders().iter().flat_map(move |&own| {
        rapier.contact_pairs_with(own).filter_map(move |pair| {
            let (other, down) = match pair.collider1 == own {
                true => (pair.collider2, Vec3::NEG_Y),
                false => (pair.collider1, Vec3::Y),
            };
            let mut touches = pair.solver_manifolds().iter().map(|it| &it.data);
            let lies_on = touches
                .any(|it| !it.solver_contacts.is_empty() && it.normal.dot(down) > LEAST_UPWARD);
            lies_on.then(|| rapier.colliders.get(other))?.map(|it| it.parent())
        })
    })
}

/// The bodies that a falling one has come down on since rapier last looked for contacts.
fn landed_on(
    rapier: &rapier::PhysicsWorld,
    body: rapier::RigidBodyHandle,
) -> impl Iterator<Item = rapier::RigidBodyHandle> {
    let (falling, margin) =
        (&rapier.bodies[body], rapier.integration_parameters.prediction_distance());
    let count = if falling.linvel().y < -LANDING_SPEED { usize::MAX } else { 0 };
    let others = rapier::QueryFilter::only_dynamic().exclude_sensors().exclude_rigid_body(body);
    solids_of(rapier, falling).take(count).flat_map(move |(_, own)| {
        let others = others.groups(own.collision_groups());
        let near = rapier.intersect_aabb_conservative(own.compute_aabb().loosened(margin), others);
        near.filter_map(move |(_, other)| {
            let is_light = |it: &rapier::RigidBodyHandle| {
                rapier.bodies[*it].mass() * BEARABLE < falling.mass()
            };
            let below = other.parent().filter(is_light)?;
            let met = contact(other.position(), other.shape(), own.position(), own.shape(), margin);
            (met.ok()??.normal1.y > LEAST_UPWARD).then_some(below)
        })
    })
}
