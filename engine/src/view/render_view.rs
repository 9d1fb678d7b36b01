//! What to draw, and from where.

use std::sync::Arc;

use glam::camera::rh::proj::directx;
use glam::{Affine3A, Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4Swizzles};

use super::{Grid, OverlayLine, OverlayPatch, ViewMode};
use crate::assets::Bounds;
use crate::components::{Camera, CameraProjection};
use crate::data::Entity;

/// How a view flattens the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f32,
    },
    /// Distance changes nothing.
    Orthographic {
        /// How much is seen from the bottom to the top, in metres.
        height: f32,
    },
}

/// A half-line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
}

/// One picture's camera and overlays. Pixels count from the top left corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderView {
    /// Where the camera is.
    pub position: Vec3,
    /// Unturned, it faces -Z with Y up.
    pub rotation: Quat,
    /// Its projection.
    pub lens: Lens,
    /// The nearest distance drawn, in metres. An orthographic view's may be negative.
    pub near: f32,
    /// The farthest distance drawn, in metres.
    pub far: f32,
    /// In pixels. With a side of zero, nothing is drawn.
    pub size: UVec2,
    /// Scales the width of the grid, the outline and the lines.
    pub pixels_per_point: f32,
    /// What is shown of each surface.
    pub mode: ViewMode,
    /// A grid, if one is wanted.
    pub grid: Option<Grid>,
    /// Entities to draw an outline around. Their children are not implied.
    pub outlined: Vec<Entity>,
    /// sRGB and alpha.
    pub outline_color: [u8; 4],
    /// Drawn over the picture, at its full resolution.
    pub lines: Vec<OverlayLine>,
    /// Drawn under the lines.
    #[doc(hidden)]
    pub patches: Arc<[OverlayPatch]>,
    /// For [`ViewMode::Cost`], from 0 to 1. An entity that is not listed has 0.
    #[doc(hidden)]
    pub heat: Arc<[(Entity, f32)]>,
    /// Whether the game's texts, images, bars and buttons are drawn over it.
    pub shows_interface: bool,
    /// Whether a stopped scene's particles move though none of their emitters is outlined.
    #[doc(hidden)]
    pub moves_particles: bool,
}

impl RenderView {
    /// A lit perspective view from the origin, with no overlays.
    pub fn new(size: UVec2) -> Self {
        Self {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            lens: Lens::Perspective { fov: 50.0 },
            near: 0.05,
            far: 2000.0,
            size,
            pixels_per_point: 1.0,
            mode: ViewMode::Lit,
            grid: None,
            outlined: Vec::new(),
            outline_color: [255, 160, 40, 255],
            lines: Vec::new(),
            patches: Arc::default(),
            heat: Arc::default(),
            shows_interface: false,
            moves_particles: false,
        }
    }

    /// What `camera` sees from `pose`, whose scale does not count.
    pub fn through(camera: &Camera, pose: &Affine3A, size: UVec2) -> Self {
        let back = Vec3::from(pose.z_axis).normalize_or(Vec3::Z);
        let right = Vec3::from(pose.y_axis).cross(back).normalize_or(back.any_orthonormal_vector());
        let lens = match camera.projection {
            CameraProjection::Perspective => Lens::Perspective { fov: camera.fov },
            CameraProjection::Orthographic => Lens::Orthographic { height: camera.height },
        };
        Self {
            position: pose.translation.into(),
            rotation: Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)),
            lens,
            near: camera.near,
            far: camera.far,
            ..Self::new(size)
        }
    }

    /// A view from the front, the right and above that `bounds` fills.
    pub fn framing(bounds: Bounds, size: UVec2) -> Self {
        let mut view = Self::new(size);
        view.rotation = Quat::from_euler(glam::EulerRot::YXZ, 0.5, -0.4, 0.0);
        let half = if bounds.size() == Vec3::ZERO { Vec3::ONE } else { bounds.size() * 0.5 };
        let slope = view.half_extent() / 1.1;
        let distance = (0..8).fold(0.0_f32, |farthest, corner: u8| {
            let side = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let at = view.rotation.inverse() * Vec3::select(side, half, -half);
            farthest.max(at.z + (at.truncate().abs() / slope).max_element())
        });
        view.position = bounds.center() - view.forward() * distance;
        (view.near, view.far) = (distance * 0.002, distance * 100.0);
        view
    }

    /// Turns the camera toward `target`, keeping its horizon level.
    pub fn look_at(&mut self, target: Vec3) {
        let to = target - self.position;
        let (yaw, pitch) = ((-to.x).atan2(-to.z), to.y.atan2(to.x.hypot(to.z)));
        self.rotation = Quat::from_euler(glam::EulerRot::YXZ, yaw, pitch, 0.0);
    }

    /// The way that the camera faces.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// From the world to the camera.
    pub fn view_matrix(&self) -> Mat4 {
        Affine3A::from_rotation_translation(self.rotation, self.position).inverse().into()
    }

    /// From the camera to clip space. Depth is reversed: 1 at `near` and 0 at `far`.
    pub fn projection_matrix(&self) -> Mat4 {
        let (half, (near, far)) = (self.half_extent(), self.depth_range());
        match self.lens {
            Lens::Perspective { .. } => {
                directx::perspective(2.0 * half.y.atan(), half.x / half.y, far, near)
            }
            Lens::Orthographic { .. } => {
                directx::orthographic(-half.x, half.x, -half.y, half.y, far, near)
            }
        }
    }

    /// From the world to clip space.
    pub fn view_projection(&self) -> Mat4 {
        self.projection_matrix() * self.view_matrix()
    }

    /// The ray through `pixel`, from the camera or an orthographic view's near plane.
    pub fn ray(&self, pixel: Vec2) -> Ray {
        let across =
            (pixel / self.pixels() * 2.0 - 1.0) * Vec2::new(1.0, -1.0) * self.half_extent();
        match self.lens {
            Lens::Perspective { .. } => Ray {
                origin: self.position,
                direction: (self.rotation * across.extend(-1.0)).normalize_or(Vec3::NEG_Z),
            },
            Lens::Orthographic { .. } => Ray {
                origin: self.position + self.rotation * across.extend(-self.near),
                direction: self.forward(),
            },
        }
    }

    /// The pixel that shows `point`, which may lie outside the picture, unless the point is
    /// behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.view_projection() * point.extend(1.0);
        (clip.w > 1e-6).then(|| (clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5) * self.pixels())
    }

    /// The metres that one pixel covers at `point`.
    pub fn pixel_size_at(&self, point: Vec3) -> f32 {
        let depth = (point - self.position).dot(self.forward()).max(self.depth_range().0);
        2.0 * self.half_extent_at(depth).y / self.pixels().y
    }

    /// Half the width and height that are seen at `depth`.
    pub(crate) fn half_extent_at(&self, depth: f32) -> Vec2 {
        self.half_extent() * if self.is_perspective() { depth } else { 1.0 }
    }

    pub(crate) fn is_perspective(&self) -> bool {
        matches!(self.lens, Lens::Perspective { .. })
    }

    /// `near` and `far`, made usable whatever was typed.
    pub(crate) fn depth_range(&self) -> (f32, f32) {
        let near = self.near.max(if self.is_perspective() { 1e-5 } else { -1e9 }).min(1e9);
        (near, self.far.min(1e12).max(near + near.abs() * 1e-3 + 1e-5))
    }

    fn half_extent(&self) -> Vec2 {
        let up = match self.lens {
            Lens::Perspective { fov } => (fov.clamp(0.1, 179.0).to_radians() * 0.5).tan(),
            Lens::Orthographic { height } => height.max(1e-5) * 0.5,
        };
        Vec2::new(up * self.pixels().x / self.pixels().y, up)
    }

    fn pixels(&self) -> Vec2 {
        self.size.max(UVec2::ONE).as_vec2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixels_ray_projects_back_to_it() {
        for lens in [Lens::Perspective { fov: 70.0 }, Lens::Orthographic { height: 6.0 }] {
            let position = Vec3::new(3.0, 2.0, 5.0);
            let mut view = RenderView { lens, position, ..RenderView::new(UVec2::new(300, 200)) };
            view.look_at(Vec3::ZERO);
            assert!(view.project(Vec3::ZERO).unwrap().abs_diff_eq(Vec2::new(150.0, 100.0), 0.01));
            let pixel = Vec2::new(40.0, 170.0);
            let ray = view.ray(pixel);
            let back = view.project(ray.origin + ray.direction * 7.0).unwrap();
            assert!(back.abs_diff_eq(pixel, 0.01), "{lens:?} gave {back}");
        }
    }

    #[test]
    fn a_framing_view_holds_every_corner_however_narrow_it_is() {
        let bounds = Bounds { min: Vec3::new(-4.0, 0.0, 1.0), max: Vec3::new(9.0, 2.0, 3.0) };
        for size in [UVec2::new(400, 100), UVec2::new(100, 400)] {
            let view = RenderView::framing(bounds, size);
            for corner in [bounds.min, bounds.max, bounds.min.with_x(9.0)] {
                let pixel = view.project(corner).unwrap();
                assert!(pixel.cmpgt(Vec2::ZERO).all() && pixel.cmplt(size.as_vec2()).all());
            }
        }
    }
}
