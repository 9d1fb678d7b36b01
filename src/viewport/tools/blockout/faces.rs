//! Pushing a blockout's faces.

use egui::Pos2;
use glam::{Affine3A, Vec3};
use khora_engine::components::{Blockout, GlobalTransform};
use khora_engine::scene::EntityId;

use super::super::ToolContext;
use crate::session::round_to;

/// In points.
const GRAB_DISTANCE: f32 = 10.0;

/// One of the six faces of a blockout's box.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub id: EntityId,
    blockout: Blockout,
    pose: Affine3A,
    pub axis: usize,
    /// 1 or -1.
    side: f32,
}

impl Face {
    /// Those of the selected blockout.
    pub fn all(on: &ToolContext<'_>) -> Vec<Self> {
        let session = on.editor.session;
        let chosen = on.selected.roots.last().and_then(|(id, _)| {
            Some((*id, *session.live::<Blockout>(*id)?, session.live::<GlobalTransform>(*id)?.pose))
        });
        let Some((id, blockout, pose)) = chosen.filter(|it| it.2.inverse().is_finite()) else {
            return Vec::new();
        };
        (0..3)
            .flat_map(|axis| [1.0, -1.0].map(|side| Self { id, blockout, pose, axis, side }))
            .collect()
    }

    pub fn under(on: &ToolContext<'_>) -> Option<Self> {
        let with_distance =
            |face: Self| Some((face, on.project(face.middle())?.distance(on.pointer)));
        let near =
            Self::all(on).into_iter().filter_map(with_distance).filter(|it| it.1 <= GRAB_DISTANCE);
        // Of two that lie behind each other, the one that faces the eye.
        let rank = |(face, distance): &(Self, f32)| distance + 4.0 * f32::from(!face.is_seen(on));
        near.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|it| it.0)
    }

    pub fn middle(&self) -> Vec3 {
        let reach = self.own_way() * self.blockout.size / 2.0;
        self.pose.transform_point3(self.blockout.bounds().center() + reach)
    }

    pub fn is_seen(&self, on: &ToolContext<'_>) -> bool {
        self.way().dot(on.screen.towards(self.middle())) < 0.0
    }

    fn own_way(&self) -> Vec3 {
        Vec3::AXES[self.axis] * self.side
    }

    /// How far one of its own metres outward goes in the world.
    fn way(&self) -> Vec3 {
        self.pose.transform_vector3(self.own_way())
    }

    /// Where the pointer is along its way.
    fn along(&self, on: &ToolContext<'_>, pointer: Pos2) -> Option<f32> {
        let (middle, way) = (self.middle(), self.way());
        let normal = on.screen.towards(middle).reject_from(way).try_normalize()?;
        Some(
            (on.screen.on_plane(pointer, middle, normal)? - middle).dot(way) / way.length_squared(),
        )
    }

    /// The blockout and its pose once the face has been dragged, by whole `step`s. The opposite face
    /// stays, and this one stops short of it.
    pub fn pushed(
        &self,
        on: &ToolContext<'_>,
        from: Pos2,
        step: f32,
    ) -> Option<(Blockout, Affine3A)> {
        let old = self.blockout.size[self.axis];
        let wanted = old + round_to(self.along(on, on.pointer)? - self.along(on, from)?, step);
        let least = Some(old % step).filter(|rest| *rest > 0.01).unwrap_or(step).min(old);
        let mut blockout = self.blockout;
        blockout.size[self.axis] = round_to(wanted.max(least), 0.001);
        // Its origin is in the middle of its base.
        let followed = if self.axis == 1 { f32::from(self.side < 0.0) } else { 0.5 };
        let shift = self.own_way() * (blockout.size[self.axis] - old) * followed;
        blockout.flaw().is_none().then(|| (blockout, self.pose * Affine3A::from_translation(shift)))
    }
}
