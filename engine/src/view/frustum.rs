//! The space that a view sees.

use glam::{Mat4, Vec4};

use crate::assets::Bounds;

/// Six planes that face inward.
#[derive(Clone, Copy)]
pub(crate) struct Frustum(pub [Vec4; 6]);

impl Frustum {
    pub fn of(view_projection: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row));
        Self([w + x, w - x, w + y, w - y, z, w - z])
    }

    pub fn touches(&self, bounds: Bounds) -> bool {
        let (center, half) = (bounds.center().extend(1.0), bounds.size() / 2.0);
        !bounds.is_empty()
            && self
                .0
                .iter()
                .all(|plane| plane.dot(center) + plane.truncate().abs().dot(half) >= 0.0)
    }
}
