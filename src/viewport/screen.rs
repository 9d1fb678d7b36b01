//! The mapping between the world and the viewport's points.

use egui::{Pos2, Rect};
use glam::{Vec2, Vec3};
use khora_engine::lanes::render::{Lens, Ray, RenderView};

/// One frame's view, laid over a rectangle. It answers in points, so display scale never matters.
#[derive(Clone, Debug)]
pub(super) struct Screen {
    pub(super) rect: Rect,
    pub(super) view: RenderView,
}

impl Screen {
    pub(super) fn right(&self) -> Vec3 {
        self.view.rotation * Vec3::X
    }

    pub(super) fn up(&self) -> Vec3 {
        self.view.rotation * Vec3::Y
    }

    pub(super) fn forward(&self) -> Vec3 {
        self.view.forward()
    }

    /// The direction in which `point` is seen.
    pub(super) fn towards(&self, point: Vec3) -> Vec3 {
        match self.view.lens {
            Lens::Perspective { .. } => (point - self.view.position).normalize_or(self.forward()),
            _ => self.forward(),
        }
    }

    /// How far ahead of the eye `point` lies.
    pub(super) fn depth(&self, point: Vec3) -> f32 {
        (point - self.view.position).dot(self.forward())
    }

    /// The length in the world that one point on screen covers at `point`.
    pub(super) fn metres_per_point(&self, point: Vec3) -> f32 {
        self.view.pixel_size_at(point) * self.pixels_per_point().y
    }

    /// Where `point` appears, unless it is behind the eye.
    pub(super) fn project(&self, point: Vec3) -> Option<Pos2> {
        let offset = self.view.project(point)? / self.pixels_per_point();
        offset.is_finite().then(|| self.rect.min + egui::vec2(offset.x, offset.y))
    }

    pub(super) fn ray(&self, through: Pos2) -> Ray {
        let offset = through - self.rect.min;
        self.view.ray(Vec2::new(offset.x, offset.y) * self.pixels_per_point())
    }

    /// The point of a plane that is seen at `at`, unless the plane is edge-on or behind the eye.
    pub(super) fn on_plane(&self, at: Pos2, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let ray = self.ray(at);
        let facing = ray.direction.dot(normal);
        let distance = (point - ray.origin).dot(normal) / facing;
        (facing.abs() > 1e-3 && distance > 0.0).then(|| ray.origin + ray.direction * distance)
    }

    fn pixels_per_point(&self) -> Vec2 {
        self.view.size.as_vec2() / Vec2::new(self.rect.width(), self.rect.height())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::viewport::camera::OrbitCamera;

    pub(in crate::viewport) fn screen_of(camera: &OrbitCamera) -> Screen {
        let rect = Rect::from_min_size(egui::pos2(200.0, 50.0), egui::vec2(800.0, 500.0));
        Screen { rect, view: camera.view(glam::UVec2::new(1000, 625)) }
    }

    #[test]
    fn the_ray_through_a_projected_point_passes_through_it() {
        let mut camera = OrbitCamera::default();
        for _ in 0..2 {
            let screen = screen_of(&camera);
            let point = Vec3::new(1.5, 0.7, -2.0);
            let ray = screen.ray(screen.project(point).unwrap());
            assert!((point - ray.origin).reject_from(ray.direction).length() < 1e-3);
            camera.toggle_orthographic();
        }
    }
}
