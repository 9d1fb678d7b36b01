//! The models and prefabs that are chosen to build with, and their previews in the world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use khora_engine::assets::{Assets, Bounds, Handle, LoadState, ModelData};
use khora_engine::components::{
    Blockout, BlockoutOperation, Mesh, Model, ModelImport, Shape, Transform,
};
use khora_engine::data::{Component, Entity, With};
use khora_engine::reflect::{AssetKind, AssetPath};
use khora_engine::scene::{Document, EditError};

use super::refused;
use crate::session::{SelectMode, Session};

/// A preview shows no more meshes than this.
const MOST_GHOSTS: usize = 1024;

pub(crate) fn is_piece(file: &Path) -> bool {
    matches!(AssetKind::of(file), Some(AssetKind::Model | AssetKind::Scene))
}

pub(crate) struct Piece {
    pub file: PathBuf,
    parts: Vec<(Look, Affine3A)>,
}

enum Look {
    Shape(Shape),
    File(AssetPath, Handle<ModelData>),
}

/// On what stands in the world only as a preview.
#[derive(Clone, Component)]
#[component(runtime)]
pub(crate) struct Ghost;

/// What the ghosts in the world stand for.
#[derive(Default)]
pub(super) struct Ghosts {
    file: Option<PathBuf>,
    poses: Vec<Affine3A>,
}

impl Piece {
    fn read(file: PathBuf, scene: &Document, assets: &mut Assets) -> Self {
        let part = |id| {
            let pose = scene.world_pose(id);
            if let Some(Model { path }) = scene.read(id) {
                let scale = scene.read::<ModelImport>(id).unwrap_or_default().scale;
                let look = Look::File(path.clone(), assets.load(path.as_str()));
                return Some((look, pose * Affine3A::from_scale(Vec3::splat(scale))));
            }
            match scene.read::<Blockout>(id) {
                Some(block) => (block.operation == BlockoutOperation::Add).then(|| {
                    let (size, middle) = (block.size, block.bounds().center());
                    let boxed =
                        Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, middle);
                    (Look::Shape(Shape::Cube), pose * boxed)
                }),
                None => Some((Look::Shape(scene.read::<Mesh>(id)?.shape), pose)),
            }
        };
        Self { file, parts: scene.ids().into_iter().filter_map(part).collect() }
    }

    /// None while it loads. One that draws nothing counts as a cube of a metre.
    pub fn bounds(&self) -> Option<Bounds> {
        let mut all = Bounds::EMPTY;
        for (look, pose) in &self.parts {
            let model = match look {
                Look::Shape(shape) => Some(Arc::clone(shape.model())),
                Look::File(_, handle) if handle.state() == LoadState::Loading => return None,
                Look::File(_, handle) => handle.get(),
            };
            all = all.union(model.map_or(Bounds::EMPTY, |it| it.bounds.transformed(pose)));
        }
        let unit = Bounds { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.0, 0.5) };
        Some(if all.size().with_y(0.0).max_element() > 1e-3 { all } else { unit })
    }
}

impl Session {
    /// The one chosen last is at the end.
    pub fn pieces(&self) -> &[Piece] {
        &self.level.pieces
    }

    pub(in crate::session) fn choose_piece(
        &mut self,
        file: PathBuf,
        mode: SelectMode,
    ) -> Result<(), EditError> {
        let was_chosen = self.pieces().iter().any(|it| it.file == file);
        self.level.pieces.retain(|it| it.file != file && mode != SelectMode::Replace);
        if was_chosen && mode == SelectMode::Toggle {
            return Ok(());
        }
        let scene = match Document::holding(&file, self.engine.registry()) {
            Ok(scene) => scene,
            Err(problems) => return refused(problems.first().map_or("", |it| &it.message)),
        };
        self.level.pieces.push(Piece::read(file, &scene, self.engine.assets_mut()));
        Ok(())
    }

    /// Shows the piece chosen last at each of `poses`. Says whether the world has changed.
    pub fn show_ghosts(&mut self, poses: &[Affine3A]) -> bool {
        let piece = self.level.pieces.last().filter(|_| !poses.is_empty());
        let shown = &mut self.level.ghosts;
        if shown.file.as_ref() == piece.map(|it| &it.file) && shown.poses == poses {
            return false;
        }
        *shown = Ghosts { file: piece.map(|it| it.file.clone()), poses: poses.into() };
        let world = self.engine.edited_world_mut();
        let old: Vec<_> = world.query::<(Entity, With<Ghost>)>().map(|it| it.0).collect();
        world.despawn_batch(&old);
        let parts = piece.map_or(&[][..], |it| &it.parts);
        let all =
            poses.iter().flat_map(|pose| parts.iter().map(move |(look, own)| (look, *pose * *own)));
        for (look, pose) in all.take(MOST_GHOSTS) {
            let at = Transform::default().moved_to(&pose);
            match look {
                Look::Shape(shape) => world.spawn((Ghost, at, Mesh { shape: *shape })),
                Look::File(path, _) => world.spawn((Ghost, at, Model { path: path.clone() })),
            };
        }
        true
    }
}
