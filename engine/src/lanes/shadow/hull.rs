//! Boxes and frustums, and where two of them overlap.

use glam::{BVec3, Mat4, Vec3, Vec4};
use smallvec::SmallVec;

use crate::assets::Bounds;
use crate::view::{Frustum, RenderView};

/// A convex space with six faces.
pub(super) struct Hull {
    /// Those whose numbers differ in one bit share an edge.
    corners: [Vec3; 8],
    /// They face inward.
    planes: [Vec4; 6],
}

impl Hull {
    /// A little larger than `bounds`, so that rounding does not lose a flat one.
    pub fn around(bounds: Bounds) -> Self {
        let margin = 1e-4 * (bounds.size().length() + bounds.center().length());
        let (min, max) = (bounds.min - margin, bounds.max + margin);
        let plane = |side: usize| match side {
            0..3 => Vec3::AXES[side].extend(-min[side]),
            _ => (-Vec3::AXES[side - 3]).extend(max[side - 3]),
        };
        Self { corners: corners(min, max), planes: std::array::from_fn(plane) }
    }

    /// What `view` sees between two distances ahead.
    pub fn slice(view: &RenderView, from: f32, to: f32) -> Self {
        let corner = |at: Vec3| {
            let across = at.truncate() * view.half_extent_at(at.z);
            view.position + view.rotation * across.extend(-at.z)
        };
        let Frustum(mut planes) = Frustum::of(&view.view_projection());
        let (forward, eye) = (view.forward(), view.forward().dot(view.position));
        (planes[4], planes[5]) = (forward.extend(-eye - from), (-forward).extend(eye + to));
        Self {
            corners: corners(Vec3::new(-1.0, -1.0, from), Vec3::new(1.0, 1.0, to)).map(corner),
            planes,
        }
    }

    pub fn of(view_projection: &Mat4) -> Self {
        let (to_world, clip) =
            (view_projection.inverse(), corners(Vec3::new(-1.0, -1.0, 0.0), Vec3::ONE));
        Self {
            corners: clip.map(|it| to_world.project_point3(it)),
            planes: Frustum::of(view_projection).0,
        }
    }

    /// The corners of the space that is in both.
    pub fn overlap(&self, other: &Self) -> SmallVec<[Vec3; 48]> {
        self.edges_within(other).chain(other.edges_within(self)).flatten().collect()
    }

    fn edges_within(&self, other: &Self) -> impl Iterator<Item = [Vec3; 2]> {
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from ^ bit)));
        edges.filter(|(from, to)| from < to).filter_map(|(from, to)| {
            let (from, to) = (self.corners[from], self.corners[to]);
            let (mut enter, mut leave) = (0.0_f32, 1.0_f32);
            for plane in other.planes {
                let [a, b] = [from, to].map(|end| plane.dot(end.extend(1.0)));
                match (a < 0.0, b < 0.0) {
                    (true, true) => return None,
                    (true, false) => enter = enter.max(a / (a - b)),
                    (false, true) => leave = leave.min(a / (a - b)),
                    (false, false) => {}
                }
            }
            (enter <= leave).then(|| [enter, leave].map(|share| from.lerp(to, share)))
        })
    }
}

pub(super) fn corners(min: Vec3, max: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|at| {
        Vec3::select(BVec3::new(at & 1 != 0, at & 2 != 0, at & 4 != 0), max, min)
    })
}
