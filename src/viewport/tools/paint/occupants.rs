//! What stands already where a piece is painted.

use std::path::Path;

use glam::{Affine3A, Vec3, Vec3Swizzles};
use khora_engine::assets::Bounds;
use khora_engine::components::GlobalTransform;
use khora_engine::scene::EntityId;

use crate::session::Session;

/// The placed files that fill about the same box as a piece at `pose`. So a doorway takes the place
/// of a wall, and a barrel stands on a floor.
pub(super) fn of(session: &Session, piece: Bounds, pose: &Affine3A) -> Vec<EntityId> {
    let own = piece.transformed(pose);
    let (size, width) = (own.size(), own.size().xz().max_element());
    let slack = Vec3::new(width, size.y.max(0.3 * width), width) * 0.3;
    let is_alike = |other: Bounds| {
        (other.size() - size).abs().cmple(slack).all()
            && (other.center() - own.center()).abs().cmple(slack * 0.6).all()
    };
    let mut near =
        session.things_within(Bounds { min: own.center() - slack, max: own.center() + slack });
    near.retain(|id| session.file_of(*id).is_some() && is_alike(session.bounds_of(*id)));
    near
}

pub(super) fn is_same(session: &Session, id: EntityId, file: &Path, pose: &Affine3A) -> bool {
    session.file_of(id) == Some(file)
        && session.live::<GlobalTransform>(id).is_some_and(|at| at.pose.abs_diff_eq(*pose, 1e-3))
}
