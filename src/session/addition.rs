//! The things that can be added to a scene.

use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use khora_engine::components::{
    Blockout, BlockoutOperation, Camera, Collider, Environment, Light, LightKind, Mesh, Shape,
    StepHeight, Terrain, Transform,
};

use khora_engine::reflect::Reflect;
use khora_engine::scene::{Edit, EditError, EntityId, value_to_ron};

use super::GamePiece;

/// A new terrain lies this far below the ground, so that a floor on the ground shows.
const TERRAIN_DEPTH: f32 = 0.02;
/// A new walker climbs steps of so many metres, since kits' stairs are steeper than real ones.
const KIT_STEP: f32 = 0.6;

/// What the Add menu makes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Addition {
    Empty,
    Shape(Shape),
    Light(LightKind),
    Camera,
    Environment,
    Walker,
    Blockout(Blockout),
    Terrain,
    Game(&'static GamePiece),
    /// A model, a prefab, a sound or a panorama.
    File(PathBuf),
}

impl Addition {
    pub fn name(&self) -> String {
        match self {
            Self::Empty => "Empty".into(),
            Self::Shape(shape) => value_to_ron(&shape.to_value()),
            Self::Light(LightKind::Directional) => "Sun".into(),
            Self::Light(kind) => format!("{} Light", value_to_ron(&kind.to_value())),
            Self::Camera => "Camera".into(),
            Self::Environment => "Environment".into(),
            Self::Walker => "Walker".into(),
            Self::Blockout(it) if it.operation == BlockoutOperation::Subtract => "Hole".into(),
            Self::Blockout(it) => value_to_ron(&it.shape.to_value()),
            Self::Terrain => "Terrain".into(),
            Self::Game(piece) => piece.name.into(),
            Self::File(file) => super::short_name(file),
        }
    }

    /// `pose` is in the world.
    pub(super) fn make(
        &self,
        edit: &mut Edit<'_>,
        pose: Affine3A,
        parent: Option<EntityId>,
    ) -> Result<EntityId, EditError> {
        if let Self::Game(piece) = self {
            return paste(edit, piece, pose, parent);
        }
        let name = edit.numbered(&self.name());
        let id = match self {
            Self::File(file) => edit.spawn_file(file, parent)?,
            _ => edit.spawn(&name, parent)?,
        };
        edit.rename(id, &name)?;
        let mut transform = Transform::default().moved_to(&pose);
        match self {
            Self::Empty | Self::Game(_) | Self::File(_) => {}
            Self::Shape(shape) => {
                transform.translation.y += (-shape.model().bounds.min.y).max(0.01);
                edit.insert(id, &Mesh { shape: *shape })?;
            }
            Self::Light(kind) => {
                transform.translation.y += if *kind == LightKind::Point { 1.5 } else { 3.0 };
                transform.rotation = match kind {
                    LightKind::Directional => Vec3::new(-50.0, 30.0, 0.0),
                    LightKind::Spot => Vec3::NEG_X * 90.0,
                    _ => Vec3::ZERO,
                };
                edit.insert(id, &Light { kind: *kind, ..Light::default() })?;
            }
            Self::Camera => edit.insert(id, &Camera::default())?,
            Self::Environment => edit.insert(id, &Environment::default())?,
            Self::Blockout(blockout) => {
                edit.insert(id, blockout)?;
                edit.insert(id, &Collider::default())?;
            }
            Self::Terrain => {
                transform.translation =
                    transform.translation.map(|it| super::round_to(it, 1.0)).with_y(-TERRAIN_DEPTH);
                edit.insert(id, &Terrain::default())?;
                edit.insert(id, &Collider::default())?;
            }
            Self::Walker => {
                transform.translation.y += 1.0;
                let mut step = StepHeight::default();
                step.height = KIT_STEP;
                edit.add_component(id, "Walker")?;
                edit.insert(id, &step)?;
                let eyes = edit.spawn("Eyes", Some(id))?;
                edit.insert(eyes, &Transform::at(Vec3::Y * 0.7))?;
                edit.insert(eyes, &Camera { fov: 65.0, ..Camera::default() })?;
            }
        }
        match parent {
            Some(_) => edit.set_world_pose(id, transform.to_affine()).map(|()| id),
            None => edit.insert(id, &transform).map(|()| id),
        }
    }
}

/// Returns the piece's first entity.
fn paste(
    edit: &mut Edit<'_>,
    piece: &GamePiece,
    pose: Affine3A,
    parent: Option<EntityId>,
) -> Result<EntityId, EditError> {
    let roots = edit.paste(piece.text, parent)?;
    super::level::number(edit, &roots)?;
    for &root in &roots {
        if !piece.is_on_screen {
            edit.set_world_pose(
                root,
                Affine3A::from_translation(pose.translation.into()) * edit.world_pose(root),
            )?;
        }
    }
    roots
        .first()
        .copied()
        .ok_or_else(|| EditError::Invalid(format!("{} has no entities", piece.name)))
}
