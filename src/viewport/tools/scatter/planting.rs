//! Where the things of one dab stand, and how each is turned and sized.

use std::hash::BuildHasher;
use std::path::PathBuf;

use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, Vec3Swizzles};
use khora_engine::components::Terrain;
use khora_engine::lanes::render::Ray;
use rustc_hash::FxBuildHasher;

use super::{Ground, ScatterTool, Stroke, is_scattered, standing_near};
use crate::session::{Session, round_to};

impl ScatterTool {
    /// Where a square of the grid has its chance. It is the same in each stroke with the same
    /// models, so going over the ground again adds nothing.
    fn chance(&self, session: &Session, square: IVec2) -> (Vec2, fastrand::Rng) {
        let files: Vec<_> = session.pieces().iter().map(|it| it.file.file_name()).collect();
        let mut random = fastrand::Rng::with_seed(FxBuildHasher.hash_one((square, files)));
        let at = (square.as_vec2() + Vec2::new(random.f32(), random.f32())) * self.square();
        (at.map(|it| round_to(it, 0.01)), random)
    }

    pub(super) fn square(&self) -> f32 {
        10.0 / self.density.sqrt()
    }

    /// The point and the normal of the surface below `at`, if that is near the brush's height.
    fn footing(
        &self,
        session: &Session,
        ground: Ground,
        at: Vec2,
        height: f32,
    ) -> Option<(Vec3, Vec3)> {
        let reach = self.radius * self.steepest.clamp(10.0, 60.0).to_radians().tan();
        let (origin, is_scattered) = (Vec3::new(at.x, height + reach, at.y), is_scattered(session));
        let hit = session.first_hit(Ray { origin, direction: Vec3::NEG_Y }, |it| !is_scattered(it));
        let (point, normal) = match hit {
            Some(hit)
                if ground == Ground::Terrain
                    && !session.engine.world().has::<Terrain>(hit.entity) =>
            {
                return None;
            }
            Some(hit) => (hit.point, hit.normal),
            None => (ground == Ground::Anywhere).then_some((origin.with_y(0.0), Vec3::Y))?,
        };
        (point.y > height - reach).then_some((point.with_y(round_to(point.y, 0.01)), normal))
    }

    pub(super) fn plant(
        &self,
        session: &Session,
        stroke: &mut Stroke,
        middle: Vec3,
    ) -> Vec<(PathBuf, Affine3A)> {
        let [first, last] = [-self.radius, self.radius]
            .map(|it| ((middle.xz() + it) / self.square()).floor().as_ivec2());
        let reach = self.radius + self.spacing;
        let mut taken: Vec<_> =
            standing_near(session, middle, reach).into_iter().map(|it| it.1).collect();
        taken.extend(stroke.placed.iter().filter(|at| at.xz().distance(middle.xz()) <= reach));
        let mut placed = Vec::new();
        for square in
            (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
        {
            let (at, mut random) = self.chance(session, square);
            if at.distance(middle.xz()) > self.radius || !stroke.tried.insert(square) {
                continue;
            }
            let is_free =
                |point: &Vec3| taken.iter().all(|it| it.distance(*point) >= self.spacing.max(0.02));
            let footing =
                self.footing(session, stroke.ground, at, middle.y).filter(|it| is_free(&it.0));
            if footing.is_some_and(|(_, normal)| normal.y < self.steepest.to_radians().cos() - 1e-4)
            {
                stroke.too_steep += 1;
                continue;
            }
            let Some(((point, normal), piece)) = footing.zip(random.choice(session.pieces()))
            else {
                continue;
            };
            let turn =
                Quat::from_rotation_y(((random.f32() - 0.5) * self.turn).round().to_radians());
            let lean =
                if self.leans { Quat::from_rotation_arc(Vec3::Y, normal) } else { Quat::IDENTITY };
            let scale = round_to(1.0 + (2.0 * random.f32() - 1.0) * self.variety / 100.0, 0.01);
            placed.push((
                piece.file.clone(),
                Affine3A::from_scale_rotation_translation(Vec3::splat(scale), lean * turn, point),
            ));
            taken.push(point);
            stroke.placed.push(point);
        }
        placed
    }
}
