//! Slides a shape along walls, up steps and gentle slopes, and off steep ones.

use glam::{Quat, Vec3};
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes, contact};
use rapier3d::prelude::{Pose, Ray, Shape};
use smallvec::SmallVec;

use crate::data::Entity;

/// The least upward share of the normal of a face to stand on: 45 degrees, and one for rounding.
const LEVEL: f32 = 0.694;

/// How far past an edge the top of a step is looked for: just behind it, and behind a round nose.
const TREADS: [f32; 2] = [0.02, 0.15];
/// As shares of the character's height: the gap that it keeps, and how far down it follows the ground.
const GAP: f32 = 0.01;
const SNAP: f32 = 0.2;
/// It stands on what is this near beneath it.
const FOOTING: f32 = 0.05;
const MOST_SLIDES: usize = 5;
/// Keeps rounding from turning a slide back into its surface.
const NUDGE: f32 = 1e-4;

pub(super) struct Obstacle<'a> {
    pub entity: Entity,
    pub shape: &'a dyn Shape,
    pub pose: Pose,
    /// It is a dynamic body, which is no stair and pushes nobody.
    pub is_loose: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub entity: Entity,
    pub point: Vec3,
    normal: Vec3,
    /// How much of the way was free.
    share: f32,
    is_loose: bool,
}

pub(super) struct Sweeper<'a> {
    shape: &'a dyn Shape,
    rotation: Quat,
    height: f32,
    /// From its middle down to its feet.
    legs: f32,
    highest_step: f32,
    obstacles: SmallVec<[Obstacle<'a>; 32]>,
}

impl<'a> Sweeper<'a> {
    pub fn new(
        shape: &'a dyn Shape,
        rotation: Quat,
        highest_step: f32,
        obstacles: impl Iterator<Item = Obstacle<'a>>,
    ) -> Self {
        let bounds = shape.compute_aabb(&Pose::from_parts(Vec3::ZERO, rotation));
        let (height, legs) = (bounds.extents().y, -bounds.mins.y);

        Self { shape, rotation, height, legs, highest_step, obstacles: obstacles.collect() }
    }

    /// Where it gets to, and what it stands on there.
    pub fn go(&self, from: Vec3, wanted: Vec3) -> (Vec3, Option<Touch>) {
        let from = self.freed(from);
        let was_grounded = self.ground(from, FOOTING).is_some();
        let (at, is_wedged) =
            self.rise(self.walk(from, wanted.with_y(0.0), was_grounded), wanted.y);
        let depth = SNAP * self.height;
        match self.ground(at, depth).filter(|_| was_grounded && wanted.y <= 0.0) {
            Some(ground) => (at - Vec3::Y * depth * ground.share, Some(ground)),
            None => (at, self.ground(at, FOOTING).or(is_wedged)),
        }
    }

    /// What it is up against at `at`, each with the way to it.
    pub fn against(&self, at: Vec3) -> impl Iterator<Item = (Entity, Vec3)> {
        let pose = Pose::from_parts(at, self.rotation);
        self.obstacles.iter().filter_map(move |other| {
            let met = contact(&other.pose, other.shape, &pose, self.shape, 2.0 * self.gap());
            Some((other.entity, -met.ok()??.normal1.normalize_or_zero()))
        })
    }

    fn gap(&self) -> f32 {
        GAP * self.height
    }

    /// Out of what has moved into it.
    fn freed(&self, mut at: Vec3) -> Vec3 {
        for _ in 0..MOST_SLIDES {
            let before = at;
            for other in self.obstacles.iter().filter(|it| !it.is_loose) {
                let pose = Pose::from_parts(at, self.rotation);
                let met = contact(&other.pose, other.shape, &pose, self.shape, self.gap() / 2.0);
                if let Ok(Some(met)) = met {
                    let out = (self.gap() - met.dist).min(SNAP * self.height);
                    at += met.normal1.normalize_or_zero() * out;
                }
            }
            if at == before {
                break;
            }
        }
        at
    }

    fn walk(&self, mut at: Vec3, wanted: Vec3, is_grounded: bool) -> Vec3 {
        let mut way = wanted;
        for _ in 0..MOST_SLIDES {
            let Some(touch) = self.cast(at, way) else { return at + way };
            (at, way) = (at + way * touch.share, way * (1.0 - touch.share));
            let mut normal = touch.normal;
            if normal.y < LEVEL {
                let may_step = is_grounded && !touch.is_loose;
                if let Some(top) = may_step.then(|| self.step_up(at, way.with_y(0.0))).flatten() {
                    return top;
                }
                // A steep face is an upright wall, which gives no height.
                (normal, way.y) = (normal.with_y(0.0).normalize_or(normal), way.y.min(0.0));
            }
            way = way.reject_from_normalized(normal) + normal * NUDGE;
            if way.dot(wanted) <= 0.0 {
                break;
            }
        }
        at
    }

    fn step_up(&self, from: Vec3, way: Vec3) -> Option<Vec3> {
        let free = |at, way: Vec3| at + way * self.cast(at, way).map_or(1.0, |it| it.share);
        // Sliding straight up a tall riser, it could graze that.
        let above = free(
            from - way.normalize_or_zero() * 10.0 * NUDGE,
            Vec3::Y * (self.highest_step + self.gap()),
        );
        let ahead = Some(free(above, way)).filter(|it| it.distance(above) > way.length() / 2.0)?;
        let depth = above.y - from.y + FOOTING;
        let touch = self.cast(ahead, Vec3::NEG_Y * depth).filter(|it| !it.is_loose)?;
        let is_low = self.step_height(&touch)? - (from.y - self.legs) <= self.highest_step;
        is_low.then_some(ahead - Vec3::Y * depth * touch.share)
    }

    /// Goes up or down, sliding off what cannot be stood on. Between steep faces it may be wedged.
    fn rise(&self, mut at: Vec3, by: f32) -> (Vec3, Option<Touch>) {
        let (start, mut way, mut last) = (at, Vec3::Y * by, None);
        for _ in 0..MOST_SLIDES {
            let Some(touch) = self.cast(at, way) else { return (at + way, None) };
            (at, way, last) = (at + way * touch.share, way * (1.0 - touch.share), Some(touch));
            if by < 0.0 && self.step_height(&touch).is_some() {
                return (at, None);
            }
            way = way.reject_from_normalized(touch.normal) + touch.normal * NUDGE;
            if way.y * by <= 0.0 {
                break;
            }
        }
        (at, last.filter(|_| by < 0.0 && start.y - at.y < -by / 100.0))
    }

    fn ground(&self, at: Vec3, depth: f32) -> Option<Touch> {
        self.cast(at, Vec3::NEG_Y * depth).filter(|it| self.step_height(it).is_some())
    }

    /// The height of the level face that is touched, or whose edge is.
    fn step_height(&self, touch: &Touch) -> Option<f32> {
        if touch.normal.y >= LEVEL {
            return Some(touch.point.y);
        }
        let inward = -touch.normal.with_y(0.0).try_normalize().filter(|_| touch.normal.y > 0.0)?;
        TREADS.into_iter().find_map(|step_height| {
            let ray = Ray::new(touch.point + (inward + Vec3::Y) * step_height, Vec3::NEG_Y);
            let hits = self.obstacles.iter().filter_map(|it| {
                it.shape.cast_ray_and_get_normal(&it.pose, &ray, step_height + self.gap(), true)
            });
            let top = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
            let is_level = top.time_of_impact > 0.0 && top.normal.y >= LEVEL;
            is_level.then(|| ray.point_at(top.time_of_impact).y)
        })
    }

    fn cast(&self, from: Vec3, way: Vec3) -> Option<Touch> {
        let (direction, length) = (way.try_normalize()?, way.length());
        let pose = Pose::from_parts(from, self.rotation);
        let options = ShapeCastOptions {
            max_time_of_impact: length,
            target_distance: self.gap(),
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let touches = self.obstacles.iter().filter_map(|it| {
            let hit =
                cast_shapes(&it.pose, Vec3::ZERO, it.shape, &pose, direction, self.shape, options);
            let hit = hit.ok()??;
            Some(Touch {
                entity: it.entity,
                point: it.pose * hit.witness1,
                normal: (it.pose.rotation * hit.normal1).try_normalize()?,
                share: hit.time_of_impact / length,
                is_loose: it.is_loose,
            })
        });
        touches.min_by(|a, b| a.share.total_cmp(&b.share))
    }
}
