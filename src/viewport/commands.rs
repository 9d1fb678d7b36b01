//! What the viewport does when asked.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use khora_engine::assets::Bounds;
use khora_engine::components::GlobalTransform;
use khora_engine::core::Diagnostic;
use khora_engine::data::Entity;
use khora_engine::lanes::physics::settle;
use khora_engine::lanes::render::Ray;
use khora_engine::scene::EntityId;

use super::{OrbitCamera, Viewport};
use crate::actions::{CameraMove, ViewAction, ViewOption};
use crate::session::{EditAction, Session, bounds_of};

/// How far ahead the camera turns about, once it has been put somewhere.
const USUAL_PIVOT: f32 = 5.0;
/// The slopes from which a thing is looked down on, in the order in which they are tried.
const RISES: [f32; 3] = [0.9, 0.3, 3.0];

impl Viewport {
    pub fn apply(&mut self, action: ViewAction, session: &mut Session) {
        session.engine.sync();
        self.selected.follow(session);
        match action {
            ViewAction::Tool(name) => self.toolbox.choose(name),
            ViewAction::PutToolDown => self.toolbox.put_down(),
            ViewAction::Split(split) => self.panes.set_split(split, &mut self.camera),
            ViewAction::Mode(mode) => self.mode = mode,
            ViewAction::Toggle(option) => {
                if !self.options.remove(&option) {
                    self.options.insert(option);
                }
                match option {
                    ViewOption::Wipe => self.options.remove(&ViewOption::Difference),
                    ViewOption::Difference => self.options.remove(&ViewOption::Wipe),
                    _ => false,
                };
                session.preferences.state.switches = self.switches();
            }
            ViewAction::ViewFrom(side) => self.free_camera().view_from(side),
            ViewAction::ToggleOrthographic => self.free_camera().toggle_orthographic(),
            ViewAction::FrameSelection if !session.selection.is_empty() => {
                let bounds = bounds_of(session.engine.world(), &self.selected.outlined);
                self.frame(bounds);
            }
            ViewAction::FrameSelection | ViewAction::FrameAll => {
                self.frame(session.engine.bounds())
            }
            ViewAction::AlignCamera => {
                let camera = Self::scene_camera(session)
                    .and_then(|camera| session.engine.world().get::<EntityId>(camera).copied());
                let pose = self.camera.pose();
                session.apply_edit(EditAction::Pose(
                    "Align camera with",
                    camera.map(|id| (id, pose)).into_iter().collect(),
                ));
                self.options.insert(ViewOption::ThroughCamera);
            }
            ViewAction::DropToFloor => {
                let poses = self.dropped(session);
                session.apply_edit(EditAction::Pose("Drop", poses));
            }
            ViewAction::Settle => {
                let (roots, world) = (&self.selected.roots, session.engine.world());
                let rested =
                    settle(world, &roots.iter().map(|(_, entity)| *entity).collect::<Vec<_>>());
                let poses: Vec<_> = rested
                    .iter()
                    .filter_map(|(entity, pose)| Some((*world.get::<EntityId>(*entity)?, *pose)))
                    .collect();
                if poses.len() < roots.len() {
                    session.report(Diagnostic::warning(
                        "What has nothing to rest on was left where it is",
                    ));
                }
                session.apply_edit(EditAction::Pose("Settle", poses));
            }
        }
        if matches!(action, ViewAction::AlignCamera | ViewAction::DropToFloor | ViewAction::Settle)
        {
            session.end_gesture();
        }
    }

    pub fn move_camera(&mut self, to: CameraMove, session: &mut Session) {
        session.engine.sync();
        self.selected.follow(session);
        let (bounds, eye) = match to {
            CameraMove::To(position, rotation) => {
                let pose = Affine3A::from_rotation_translation(rotation, position);
                *self.free_camera() = OrbitCamera::at(pose, USUAL_PIVOT);
                return;
            }
            CameraMove::Show { bounds, .. } if bounds.is_empty() => return,
            CameraMove::Show { bounds, seen_from } => (bounds, seen_from),
        };
        self.frame(bounds);
        let (center, wanted) = (bounds.center(), self.camera.distance());
        let ahead = (eye - center).with_y(0.0).normalize_or(Vec3::Z);
        let mut best = (0.0, ahead);
        for (rise, turn) in
            RISES.into_iter().flat_map(|it| [0.0, 1.0, -1.0, 2.0].map(|turn| (it, turn)))
        {
            let direction =
                (Quat::from_rotation_y(turn * FRAC_PI_2) * ahead + Vec3::Y * rise).normalize();
            // What lies within its box does not hide it.
            let own = (bounds.size() / 2.0 / direction.abs()).min_element().max(0.3);
            let mut hits = session.hits(Ray { origin: center, direction }).into_iter();
            let wall =
                hits.find(|hit| hit.distance > own && !self.selected.is_outlined(hit.entity));
            let room = wall.map_or(wanted, |hit| wanted.min(0.9 * hit.distance));
            if room > best.0 {
                best = (room, direction);
            }
            if room == wanted {
                break;
            }
        }
        let (distance, away) = best;
        let turn = Quat::from_euler(EulerRot::YXZ, away.x.atan2(away.z), -away.y.asin(), 0.0);
        let pose = Affine3A::from_rotation_translation(turn, center + away * distance);
        self.camera = OrbitCamera::at(pose, distance);
    }

    fn free_camera(&mut self) -> &mut OrbitCamera {
        self.options.remove(&ViewOption::ThroughCamera);
        self.awaits_scene = false;
        &mut self.camera
    }

    fn frame(&mut self, bounds: Bounds) {
        let aspect = self.screen.as_ref().map_or(1.0, |screen| screen.rect.aspect_ratio());
        let radius =
            Some(bounds.size().length() / 2.0).filter(|radius| *radius > 0.0).unwrap_or(2.0);
        self.free_camera().frame(bounds.center(), radius, aspect);
    }

    /// Stands where the scene's first camera does, or else shows all of it.
    pub(super) fn show_scene(&mut self, session: &Session, aspect: f32) {
        let (engine, bounds) = (&session.engine, session.engine.bounds());
        self.camera = OrbitCamera::default();
        if let Some(at) =
            engine.first_camera().and_then(|camera| engine.world().get::<GlobalTransform>(camera))
        {
            let ahead = Ray {
                origin: at.position(),
                direction: at.pose.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z),
            };
            let pivot = session.first_hit(ahead, |_| true).map_or(bounds.center(), |hit| hit.point);
            self.camera = OrbitCamera::at(at.pose, pivot.distance(at.position()).max(1.0));
        } else if !bounds.is_empty() {
            self.camera.frame(bounds.center(), bounds.size().length() / 2.0, aspect);
        }
    }

    /// Each selected subtree, lowered or raised onto what lies below its middle, or onto the ground.
    fn dropped(&self, session: &Session) -> Vec<(EntityId, Affine3A)> {
        let world = session.engine.world();

        let drop = |(id, root): (EntityId, Entity)| {
            let bounds = bounds_of(world, &world.subtree(root));
            let feet = [(0.0, 0.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
            let floors = feet.into_iter().filter_map(|(x, z)| {
                let origin = bounds.center() + Vec3::new(x, 0.0, z) * bounds.size() * 0.35;
                session.first_hit(Ray { origin, direction: Vec3::NEG_Y }, |it| {
                    !self.selected.is_outlined(it)
                })
            });
            let floor = floors.map(|hit| hit.point.y).reduce(f32::max).unwrap_or(0.0);
            Some((
                id,
                Affine3A::from_translation(Vec3::Y * (floor - bounds.min.y))
                    * world.get::<GlobalTransform>(root)?.pose,
            ))
        };
        self.selected.roots.iter().copied().filter_map(drop).collect()
    }
}
