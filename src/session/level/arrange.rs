//! Lining up, spacing out, mirroring and grouping the selection.

use glam::{Affine3A, Vec3};
use khora_engine::assets::Bounds;
use khora_engine::components::GlobalTransform;
use khora_engine::scene::{EditError, EntityId};

use super::{Outcome, refused};
use crate::session::{EditAction, Session, bounds_of, round_to};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    pub fn unit(self) -> Vec3 {
        Vec3::AXES[self as usize]
    }

    pub fn letter(self) -> &'static str {
        ["X", "Y", "Z"][self as usize]
    }

    pub fn others(self) -> [Self; 2] {
        [1, 2].map(|step| Self::ALL[(self as usize + step) % 3])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Least,
    Middle,
    Greatest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrangement {
    /// With the one selected last.
    Align(Axis, Edge),
    /// With even gaps between the two outermost.
    Distribute(Axis),
    /// About the middle of them all.
    Mirror(Axis),
}

/// One of the selected subtrees.
struct Placed {
    id: EntityId,
    pose: Affine3A,
    bounds: Bounds,
}

impl Placed {
    fn shifted(&self, axis: Axis, metres: f32) -> (EntityId, Affine3A) {
        (self.id, Affine3A::from_translation(axis.unit() * metres) * self.pose)
    }
}

fn around(all: &[Placed]) -> Bounds {
    all.iter().fold(Bounds::EMPTY, |held, it| held.union(it.bounds))
}

impl Session {
    /// In the order in which they were selected.
    fn selected_subtrees(&self) -> Vec<Placed> {
        let (world, document) = (self.engine.world(), self.document());
        let is_top =
            |id: &&EntityId| !document.ancestors(**id).any(|it| self.selection.contains(it));
        let place = |id: &EntityId| {
            let entity = self.entity(*id)?;
            let pose = world.get::<GlobalTransform>(entity)?.pose;
            Some(Placed { id: *id, pose, bounds: bounds_of(world, &world.subtree(entity)) })
        };
        self.selection.ids().iter().filter(is_top).filter_map(place).collect()
    }

    pub(super) fn arrange(&mut self, how: Arrangement) -> Result<(), EditError> {
        let mut all = self.selected_subtrees();
        let (verb, mut poses): (_, Vec<_>) = match how {
            Arrangement::Align(axis, edge) => {
                let [_, .., last] = &all[..] else {
                    return refused("Select two or more; they line up with the last");
                };
                let at = |it: &Placed| match edge {
                    Edge::Least => it.bounds.min[axis as usize],
                    Edge::Middle => it.bounds.center()[axis as usize],
                    Edge::Greatest => it.bounds.max[axis as usize],
                };
                ("Align", all.iter().map(|it| it.shifted(axis, at(last) - at(it))).collect())
            }
            Arrangement::Distribute(_) if all.len() < 3 => {
                return refused("Select three or more; the outermost two stay where they are");
            }
            Arrangement::Distribute(axis) => ("Distribute", distributed(&mut all, axis)),
            Arrangement::Mirror(axis) => {
                let middle = Affine3A::from_translation(around(&all).center());
                let mirror =
                    middle * Affine3A::from_scale(1.0 - 2.0 * axis.unit()) * middle.inverse();
                ("Mirror", all.iter().map(|it| (it.id, mirror * it.pose)).collect())
            }
        };
        poses.retain(|(id, _)| self.entity(*id).is_some_and(|it| !self.is_locked(it)));
        self.apply_edit(EditAction::Pose(verb, poses));
        self.end_gesture();
        Ok(())
    }

    /// The group's origin is the grid's point that is nearest to the middle of what it holds.
    pub(super) fn group(&mut self) -> Outcome {
        let (ids, step) = (self.selection.ids().clone(), self.preferences.state.snap.metres);
        let middle = around(&self.selected_subtrees()).center().map(|it| round_to(it, step));
        let label = format!("Group {}", self.selection_name());
        self.engine.document_mut().edit(&label, |edit| {
            let first = *edit.topmost(&ids).first().ok_or(EditError::NoSuchEntity)?;
            let (name, parent) = (edit.numbered("Group"), edit.parent(first));
            let group = edit.spawn(&name, parent)?;
            edit.reparent(&[group], parent, Some(first))?;
            let pose = Affine3A { translation: middle.into(), ..edit.world_pose(parent) };
            edit.set_world_pose(group, pose)?;
            edit.reparent(&ids, Some(group), None).map(|()| Some(vec![group]))
        })
    }
}

fn distributed(all: &mut [Placed], axis: Axis) -> Vec<(EntityId, Affine3A)> {
    let along = axis as usize;
    all.sort_by(|a, b| a.bounds.center()[along].total_cmp(&b.bounds.center()[along]));
    let [first, .., last] = &*all else { return Vec::new() };
    let (mut next, end) = (first.bounds.min[along], last.bounds.max[along]);
    let filled: f32 = all.iter().map(|it| it.bounds.size()[along]).sum();
    let gap = (end - next - filled) / (all.len() - 1) as f32;
    let mut poses = Vec::new();
    for it in &*all {
        poses.push(it.shifted(axis, next - it.bounds.min[along]));
        next += it.bounds.size()[along] + gap;
    }
    poses
}
