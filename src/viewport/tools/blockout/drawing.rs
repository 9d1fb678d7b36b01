//! A shape that is dragged out on a surface.

use glam::{Affine3A, Quat, Vec3};
use khora_engine::components::{
    Blockout, BlockoutOperation, BlockoutShape, Drawn, GlobalTransform,
};
use khora_engine::lanes::render::Ray;
use khora_engine::scene::EntityId;

use super::super::ToolContext;
use crate::session::{Session, round_to};
use crate::viewport::landing::Surface;

/// What a surface's own place is rounded to, in metres.
const EXACT: f32 = 1e-4;
/// How far a solid stands out from a wall, at most.
const LEDGE: f32 = 1.0;
/// A hole in a wall that ends this near the floor is a doorway, and goes down to it.
const SILL: f32 = 0.6;
/// A hole at an angle goes this much further each way, since its faces cannot be exact.
const OVERCUT: f32 = 0.005;

/// Its points are in a frame that is the world's, turned about Y so that its axes suit the surface.
pub(super) struct Drawing {
    turn: Quat,
    /// The frame's axis that points out of the surface, and whether it does so forward.
    axis: usize,
    side: f32,
    from: Vec3,
    /// Where the pointer met the surface, unsnapped.
    touched: Vec3,
    /// How thick what is drawn on is, if it is a blockout.
    thickness: Option<f32>,
    /// The blockout that it is drawn on.
    base: Option<EntityId>,
}

impl Drawing {
    pub fn on(session: &Session, surface: Surface, step: f32) -> Self {
        let world = session.engine.world();
        let block = surface.entity.filter(|it| world.has::<Blockout>(*it));
        let own_turn = block
            .and_then(|it| world.get::<GlobalTransform>(it))
            .map(|at| at.pose.z_axis.x.atan2(at.pose.z_axis.z));
        let (radians, axis, side) = match surface.wall_turn(session) {
            Some(degrees) => (degrees.to_radians(), 2, 1.0),
            None => (own_turn.unwrap_or(0.0), 1, surface.normal.y.signum()),
        };
        let turn = Quat::from_rotation_y(radians);
        let (touched, inward) = (turn.inverse() * surface.point, turn * Vec3::AXES[axis] * -side);
        let far_side = block
            .and_then(|it| Drawn::of(world, it)?.cast_ray(surface.point + inward * 0.002, inward));
        let id = block.and_then(|it| world.get::<EntityId>(it));
        let mut drawing = Self {
            turn,
            axis,
            side,
            from: touched,
            touched,
            thickness: far_side.map(|hit| round_to(hit.distance + 0.002, EXACT)),
            base: id.copied(),
        };
        drawing.from = drawing.snapped(touched, step);
        drawing
    }

    pub fn start(&self) -> Vec3 {
        self.turn * self.from
    }

    /// A hole goes under what it is drawn on, so as to move with it, and a solid beside that.
    pub fn parent(&self, session: &Session, operation: BlockoutOperation) -> Option<EntityId> {
        match operation {
            BlockoutOperation::Subtract => self.base,
            _ => session.document().parent(self.base?),
        }
    }

    pub fn is_on_blockout(&self) -> bool {
        self.thickness.is_some()
    }

    fn snapped(&self, point: Vec3, step: f32) -> Vec3 {
        let mut snapped = point.map(|it| round_to(it, step));
        snapped[self.axis] = round_to(self.touched[self.axis], EXACT);
        snapped
    }

    /// The shape that reaches the pointer, with its pose. On a floor it is `height` high. It may have a flaw.
    pub fn shape(
        &self,
        on: &ToolContext<'_>,
        mut blockout: Blockout,
        height: f32,
        step: f32,
    ) -> Option<(Blockout, Affine3A)> {
        let normal = self.turn * Vec3::AXES[self.axis];
        let to = self.turn.inverse()
            * on.screen.on_plane(on.pointer, self.turn * self.touched, normal)?;
        let (mut from, mut to, is_hole) =
            (self.from, self.snapped(to, step), blockout.operation == BlockoutOperation::Subtract);
        let drag = to - from;
        let is_square = (self.turn * Vec3::X).abs().max_element() > 1.0 - 1e-7;
        let overcut = if is_hole && !is_square && self.axis == 2 { OVERCUT } else { 0.0 };
        let depth = match self.thickness {
            Some(thickness) if is_hole => -thickness,
            _ if is_hole => -height,
            _ if self.axis == 2 => height.min(LEDGE),
            _ => height,
        };
        from[self.axis] += overcut;
        to[self.axis] += self.side * depth - overcut;
        let (mut least, most) = (from.min(to), from.max(to));
        if is_hole && self.axis == 2 {
            least.y = self.floor_near(on.editor.session, least, most).unwrap_or(least.y);
        }
        let quarters = self.quarter_turns(blockout.shape, drag);
        let size = (most - least).map(|it| round_to(it, EXACT));
        blockout.size = if quarters % 2 == 1 { Vec3::new(size.z, size.y, size.x) } else { size };
        let turn = self.turn * Quat::from_rotation_y(f32::from(quarters) * 90_f32.to_radians());
        Some((
            blockout,
            Affine3A::from_rotation_translation(
                turn,
                self.turn * least.midpoint(most).with_y(least.y),
            ),
        ))
    }

    /// On a floor, stairs and ramps rise the way that they were dragged, and an arch spans it.
    fn quarter_turns(&self, shape: BlockoutShape, drag: Vec3) -> u8 {
        let is_along_x = drag.x.abs() > drag.z.abs();
        match shape {
            _ if self.axis != 1 => 0,
            BlockoutShape::Stairs | BlockoutShape::Wedge if is_along_x => {
                if drag.x < 0.0 {
                    1
                } else {
                    3
                }
            }
            BlockoutShape::Stairs | BlockoutShape::Wedge => {
                if drag.z < 0.0 {
                    0
                } else {
                    2
                }
            }
            BlockoutShape::Arch => u8::from(!is_along_x),
            _ => 0,
        }
    }

    /// The higher of the floors on the two sides of a hole in a wall, if its foot is near that.
    fn floor_near(&self, session: &Session, least: Vec3, most: Vec3) -> Option<f32> {
        let floor_at = |z: f32| {
            let origin = self.turn * least.midpoint(most).with_z(z);
            let hit = session.first_hit(Ray { origin, direction: Vec3::NEG_Y }, |_| true);
            hit.map_or(0.0, |it| it.point.y)
        };
        let floor = round_to(floor_at(least.z - 0.1).max(floor_at(most.z + 0.1)), EXACT);
        (least.y < floor + SILL && floor < most.y).then_some(floor)
    }
}
