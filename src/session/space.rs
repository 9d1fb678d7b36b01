//! Where things are: what a ray meets, what lies in a box, and rounding to a grid.

use glam::Vec3;
use khora_engine::assets::Bounds;
use khora_engine::components::{Blockout, Drawn, GlobalTransform};
use khora_engine::data::{Entity, World};
use khora_engine::lanes::render::Ray;
use khora_engine::scene::EntityId;

use super::Session;
use super::level::Ghost;

#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub entity: Entity,
    pub distance: f32,
    pub point: Vec3,
    /// It faces the ray.
    pub normal: Vec3,
    /// Among its model's.
    pub part: usize,
}

impl Session {
    /// Every entity whose triangles the ray meets, the nearest first.
    pub fn hits(&self, ray: Ray) -> Vec<Hit> {
        self.hits_among(ray, |_| true)
    }

    /// The nearest of those that `counts`.
    pub fn first_hit(&self, ray: Ray, counts: impl Fn(Entity) -> bool) -> Option<Hit> {
        self.hits_among(ray, counts).first().copied()
    }

    fn hits_among(
        &self,
        Ray { origin, direction }: Ray,
        counts: impl Fn(Entity) -> bool,
    ) -> Vec<Hit> {
        let world = self.engine.world();
        let near = self.index.borrow_mut().along(world, origin, direction);
        let hit = |entity| {
            let hit = Drawn::of(world, entity)?.cast_ray(origin, direction)?;
            let (distance, point) = (hit.distance, origin + direction * hit.distance);
            Some(Hit { entity, distance, point, normal: hit.normal, part: hit.part })
        };
        let counted = near.into_iter().filter(|it| !world.has::<Ghost>(*it) && counts(*it));
        let mut hits: Vec<_> = counted.filter_map(hit).collect();
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    /// The things that are drawn in `region` and are not locked. A prefab's instance is one thing.
    pub fn things_within(&self, region: Bounds) -> Vec<EntityId> {
        let near = self.index.borrow_mut().within(self.engine.world(), region);
        let mut ids: Vec<_> = near.into_iter().filter_map(|it| self.thing_of(it)).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The entity, or the instance or model that it is part of, unless it is locked.
    pub fn thing_of(&self, entity: Entity) -> Option<EntityId> {
        let id = *self.engine.world().get(entity).filter(|_| !self.is_locked(entity))?;
        Some(self.document().instance_of(id).unwrap_or(id))
    }

    /// The box around the entity and all below it.
    pub fn bounds_of(&self, id: EntityId) -> Bounds {
        let world = self.engine.world();
        self.entity(id).map_or(Bounds::EMPTY, |entity| bounds_of(world, &world.subtree(entity)))
    }
}

/// The box around what the entities draw or cut out, or else around their origins.
pub(crate) fn bounds_of(world: &World, entities: &[Entity]) -> Bounds {
    let filled = |entity: &Entity| match Drawn::of(world, *entity) {
        Some(drawn) if entities.len() < 64 => Some(drawn.exact_bounds()),
        Some(drawn) => Some(drawn.bounds()),
        None => {
            let (hole, at) =
                (world.get::<Blockout>(*entity)?, world.get::<GlobalTransform>(*entity)?);
            Some(hole.bounds().transformed(&at.pose))
        }
    };
    let origins =
        entities.iter().filter_map(|it| Some(world.get::<GlobalTransform>(*it)?.position()));
    entities
        .iter()
        .filter_map(filled)
        .reduce(Bounds::union)
        .unwrap_or_else(|| Bounds::around(origins))
}

/// The multiple of `step` nearest to `value`, as the f32 that one would get by typing it.
pub(crate) fn round_to(value: f32, step: f32) -> f32 {
    if step <= 0.0 {
        return value;
    }
    // 0.1_f32 is not a tenth, and its error would grow with the multiple.
    let step = (f64::from(step) * 1e6).round().max(1.0) / 1e6;
    ((f64::from(value) / step).round() * step) as f32 + 0.0
}
