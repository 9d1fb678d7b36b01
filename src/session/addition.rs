//! The things that can be added to a scene.

use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use khora_engine::components::{Camera, Environment, Light, LightKind, Mesh, Shape, Transform};
use khora_engine::reflect::Reflect;
use khora_engine::scene::{Edit, EditError, EntityId, value_to_ron};

/// What the Add menu makes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Addition {
    Empty,
    Shape(Shape),
    Light(LightKind),
    Camera,
    Environment,
    Walker,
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
            Self::File(file) => file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    pub(super) fn make(&self, edit: &mut Edit<'_>, pose: Affine3A) -> Result<EntityId, EditError> {
        let id = match self {
            Self::File(file) => edit.spawn_file(file, None)?,
            _ => edit.spawn(&self.name(), None)?,
        };
        let mut transform = Transform::default().moved_to(&pose);
        match self {
            Self::Empty | Self::File(_) => {}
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
            Self::Walker => {
                transform.translation.y += 1.0;
                edit.add_component(id, "Walker")?;
                let eyes = edit.spawn("Eyes", Some(id))?;
                edit.insert(eyes, &Transform::at(Vec3::Y * 0.7))?;
                edit.insert(eyes, &Camera { fov: 65.0, ..Camera::default() })?;
            }
        }
        edit.insert(id, &transform).map(|()| id)
    }
}
