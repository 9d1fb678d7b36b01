//! Standing a walker somewhere, and noticing, as Play begins, that something will fall for ever.

use glam::{Affine3A, Quat, Vec3};
use khora_engine::components::{Blockout, BodyKind, Collider, GlobalTransform, RigidBody};
use khora_engine::data::{Entity, With};
use khora_engine::lanes::render::Ray;
use khora_engine::plugins::Walker;
use khora_engine::reflect::Reflected;
use khora_engine::scene::{EditError, EntityId};

use crate::session::{Addition, Session, bounds_of, round_to};

/// No more bodies than this are looked at.
const MOST_CHECKED: usize = 256;
const FLOOR: Vec3 = Vec3::new(40.0, 0.5, 40.0);

#[derive(Default)]
pub(super) enum Check {
    #[default]
    Due,
    Found(Footing),
    Done,
}

/// Something with nothing solid beneath it.
pub(super) struct Footing {
    falling: EntityId,
    beneath: Beneath,
}

enum Beneath {
    /// It is drawn, and is not solid.
    Drawn(EntityId),
    /// A floor could lie here.
    Nothing(Vec3),
}

impl Session {
    pub(super) fn put_walker(&mut self, feet: Vec3, ahead: Vec3) -> Result<(), EditError> {
        let walkers = self.engine.world().query::<(Entity, &EntityId, With<Walker>)>();
        let first = walkers.map(|it| (it.0, *it.1)).min().map(|it| it.1);
        let degrees = round_to((-ahead.x).atan2(-ahead.z).to_degrees(), 1.0);
        let pose =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(degrees.to_radians()), feet);
        self.engine.document_mut().edit("Place the walker", |edit| match first {
            Some(id) => {
                let scale = edit.world_pose(id).to_scale_rotation_translation().0;
                edit.set_world_pose(
                    id,
                    pose * Affine3A::from_scale(scale) * Affine3A::from_translation(Vec3::Y),
                )
            }
            None => Addition::Walker.make(edit, pose, None).map(drop),
        })
    }

    /// The hint, and the label of its fix.
    pub fn footing_hint(&self) -> Option<(String, String)> {
        let Check::Found(Footing { falling, beneath }) = &self.level.footing else { return None };
        let label = |id: &EntityId| self.document().label(*id);
        let fix = match beneath {
            Beneath::Drawn(id) => format!("Make {} Solid", label(id)),
            Beneath::Nothing(_) => "Add a Floor".to_owned(),
        };
        Some((format!("{} has nothing solid beneath it.", label(falling)), fix))
    }

    pub(in crate::session) fn check_footing(&mut self) {
        if !self.is_playing() {
            self.level.footing = Check::Due;
        } else if matches!(self.level.footing, Check::Due) && !self.engine.time().elapsed.is_zero()
        {
            self.level.footing = self.first_to_fall().map_or(Check::Done, Check::Found);
        }
    }

    fn first_to_fall(&self) -> Option<Footing> {
        let world = self.engine.world();
        let walkers = world.query::<(Entity, With<Walker>)>().map(|it| it.0);
        let falls = |body: &RigidBody| body.kind == BodyKind::Dynamic && body.gravity_scale > 0.0;
        let bodies = world.query::<(Entity, &RigidBody)>().filter(|it| falls(it.1)).map(|it| it.0);
        walkers.chain(bodies).take(MOST_CHECKED).find_map(|entity| {
            let falling =
                *world.get::<EntityId>(entity).filter(|it| self.document().contains(**it))?;
            // It has fallen a little already, perhaps through what it stood on.
            let fallen = world.get::<GlobalTransform>(entity)?.position();
            let start = Vec3::from(self.document().world_pose(falling).translation);
            let bounds = bounds_of(world, &world.subtree(entity));
            let origin = bounds.center() + start - fallen;
            if [origin, bounds.center()]
                .iter()
                .any(|at| self.engine.cast_ray(*at, Vec3::NEG_Y, Some(entity)).is_some())
            {
                return None;
            }
            let mut hits = self.hits(Ray { origin, direction: Vec3::NEG_Y }).into_iter();
            let under = hits.find(|hit| world.lineage(hit.entity).all(|it| it != entity));
            let lowest = (start.y - 1.0).min(bounds.min.y + start.y - fallen.y).ceil().min(0.0);
            let beneath = match under.and_then(|hit| world.get::<EntityId>(hit.entity)) {
                Some(id) => Beneath::Drawn(self.document().model_of(*id).unwrap_or(*id)),
                None => Beneath::Nothing(start.with_y(lowest).map(|it| round_to(it, 1.0))),
            };
            Some(Footing { falling, beneath })
        })
    }

    /// Stops, mends the scene, and plays again. A floor of tiles becomes solid as a whole.
    pub(super) fn give_footing(&mut self) -> Result<(), EditError> {
        let Check::Found(Footing { beneath, .. }) = std::mem::take(&mut self.level.footing) else {
            return Ok(());
        };
        self.engine.stop();
        match beneath {
            Beneath::Drawn(id) => {
                let mut alike =
                    if self.file_of(id).is_some() { self.similar_to(&[id]) } else { vec![id] };
                alike.retain(|it| *it == id || self.live::<RigidBody>(*it).is_none());
                self.engine.document_mut().edit("Make solid", |edit| {
                    let name = Collider::schema().name;
                    alike.iter().try_for_each(|it| edit.add_component(*it, name))?;
                    edit.insert(
                        id,
                        &Collider { sensor: false, ..edit.read(id).unwrap_or_default() },
                    )
                })?;
            }
            Beneath::Nothing(top) => {
                let mut floor = Blockout::default();
                floor.size = FLOOR;
                let pose = Affine3A::from_translation(top - Vec3::Y * FLOOR.y);
                self.engine.document_mut().edit("Add a floor", |edit| {
                    let id = Addition::Blockout(floor).make(edit, pose, None)?;
                    edit.rename(id, &edit.numbered("Floor"))
                })?;
            }
        }
        self.engine.play();
        Ok(())
    }
}
