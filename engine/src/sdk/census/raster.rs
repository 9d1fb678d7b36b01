//! A coarse picture's depth, drawn on the CPU, for telling what is seen.

use glam::{BVec3, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use smallvec::SmallVec;

use crate::assets::Bounds;

/// Which faces of a mesh are drawn.
#[derive(Clone, Copy)]
pub(super) enum Faces {
    Front,
    /// As when it is mirrored.
    Back,
    Both,
}

pub(super) struct Raster {
    size: UVec2,
    view_projection: Mat4,
    /// Reversed, as the renderer's is: 0 is the sky.
    pub depths: Vec<f32>,
}

impl Raster {
    pub fn new(size: UVec2, view_projection: Mat4) -> Self {
        Self { size, view_projection, depths: vec![0.0; size.element_product() as usize] }
    }

    /// Across, down and depth.
    fn on_screen(&self, clip: Vec4) -> Vec3 {
        let at = (clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5) * self.size.as_vec2();
        at.extend(clip.z / clip.w)
    }

    /// What turns a pixel and its depth back into a point of the world.
    pub fn unprojection(&self) -> impl Fn(usize, f32) -> Vec3 + use<> {
        let (inverse, size) = (self.view_projection.as_dmat4().inverse(), self.size);
        move |pixel, depth| {
            let at = UVec2::new(pixel as u32 % size.x, pixel as u32 / size.x).as_vec2() + 0.5;
            let across = (at / size.as_vec2() - 0.5) * Vec2::new(2.0, -2.0);
            inverse.project_point3(across.extend(depth).as_dvec3()).as_vec3()
        }
    }

    /// Whether all of a box lies behind what has been drawn.
    pub fn hides(&self, bounds: Bounds) -> bool {
        let mut seen = Bounds::EMPTY;
        for corner in 0..8_u8 {
            let side = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let clip =
                self.view_projection * Vec3::select(side, bounds.max, bounds.min).extend(1.0);
            if clip.z >= clip.w {
                return false;
            }
            seen = seen.union(Bounds::around([self.on_screen(clip)]));
        }
        let (low, high) = (seen.min.truncate().floor(), seen.max.truncate().ceil());
        self.pixels(low, high).all(|(pixel, _)| self.depths[pixel] > seen.max.z)
    }

    /// Each pixel from `low` to before `high`, with its middle.
    fn pixels(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = (usize, Vec2)> + use<> {
        let ([low, high], width) =
            ([low, high].map(|it| it.as_uvec2().min(self.size)), self.size.x);
        (low.y..high.y).flat_map(move |y| {
            (low.x..high.x)
                .map(move |x| ((y * width + x) as usize, UVec2::new(x, y).as_vec2() + 0.5))
        })
    }

    /// Calls `shade` with each pixel of a triangle that is in front: its place, the depth held there,
    /// and its own.
    pub fn cover(
        &mut self,
        corners: [Vec4; 3],
        faces: Faces,
        mut shade: impl FnMut(usize, &mut f32, f32),
    ) {
        let mut outline = SmallVec::<[Vec3; 4]>::new();
        for (from, to) in [0, 1, 2].map(|at| (corners[at], corners[(at + 1) % 3])) {
            let (from_ahead, to_ahead) = (from.w - from.z, to.w - to.z);
            if from_ahead >= 0.0 {
                outline.push(self.on_screen(from));
            }
            if (from_ahead >= 0.0) != (to_ahead >= 0.0) {
                outline.push(self.on_screen(from.lerp(to, from_ahead / (from_ahead - to_ahead))));
            }
        }
        for last in 2..outline.len() {
            let points = [outline[0], outline[last - 1], outline[last]];
            // What is cut at the near plane reaches far outside the picture, where floats are coarse.
            let [a, b, c] = points.map(|it| it.truncate().as_dvec2());
            let area = (b - a).perp_dot(c - a);
            let is_drawn = match faces {
                Faces::Front => area < 0.0,
                Faces::Back => area > 0.0,
                Faces::Both => area.abs() > 0.0,
            };
            if !is_drawn {
                continue;
            }
            let (low, high) =
                (a.min(b).min(c).round().as_vec2(), a.max(b).max(c).round().as_vec2());
            for (pixel, middle) in self.pixels(low, high) {
                let [a, b, c] = [a, b, c].map(|it| it - middle.as_dvec2());
                let shares = glam::dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                let depth = shares.as_vec3().dot(Vec3::from(points.map(|it| it.z)));
                if shares.min_element() >= 0.0 && depth > self.depths[pixel] {
                    shade(pixel, &mut self.depths[pixel], depth);
                }
            }
        }
    }
}
