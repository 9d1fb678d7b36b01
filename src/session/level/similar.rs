//! Finding things of one kind, and swapping them for another.

use std::path::{Path, PathBuf};

use khora_engine::components::{
    Blockout, BlockoutOperation, BlockoutShape, Light, LightKind, Mesh, Model, Prefab, Shape,
};
use khora_engine::data::{Entity, World};
use khora_engine::reflect::{AssetKind, AssetPath, Reflected};
use khora_engine::scene::{Edit, EditError, EntityId};
use rustc_hash::FxHashSet;

use super::refused;
use crate::session::{Session, short_name};

/// What makes two entities similar.
#[derive(PartialEq)]
enum Kind<'a> {
    File(&'a AssetPath),
    Blockout(BlockoutShape, BlockoutOperation),
    Shape(Shape),
    Light(LightKind),
}

impl<'a> Kind<'a> {
    fn of(world: &'a World, entity: Entity) -> Option<Self> {
        let prefab = world.get::<Prefab>(entity).map(|it| &it.path);
        (prefab.or_else(|| Some(&world.get::<Model>(entity)?.path)).map(Self::File))
            .or_else(|| {
                world.get::<Blockout>(entity).map(|it| Self::Blockout(it.shape, it.operation))
            })
            .or_else(|| world.get::<Mesh>(entity).map(|it| Self::Shape(it.shape)))
            .or_else(|| world.get::<Light>(entity).map(|it| Self::Light(it.kind)))
    }
}

impl Session {
    /// The model or the prefab that the entity places.
    pub fn file_of(&self, id: EntityId) -> Option<&Path> {
        match Kind::of(self.engine.world(), self.entity(id)?)? {
            Kind::File(path) if !path.is_empty() => Some(path.as_str().as_ref()),
            _ => None,
        }
    }

    /// These, after all else that is of one of their kinds and is neither locked nor in a prefab.
    pub(super) fn similar_to(&self, ids: &[EntityId]) -> Vec<EntityId> {
        let (world, mut kinds) = (self.engine.world(), Vec::new());
        for kind in ids.iter().filter_map(|id| Kind::of(world, self.entity(*id)?)) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        let given: FxHashSet<_> = ids.iter().collect();
        let is_similar = |(entity, id): &(Entity, &EntityId)| {
            Kind::of(world, *entity).is_some_and(|kind| kinds.contains(&kind))
                && !given.contains(id)
                && !self.is_locked(*entity)
                && self.document().instance_of(**id).is_none()
        };
        let others = world.query::<(Entity, &EntityId)>().filter(is_similar).map(|it| *it.1);
        others.chain(ids.iter().copied()).collect()
    }

    /// Each keeps its id, its place, its children and its other components.
    pub(super) fn replace(&mut self, file: Option<PathBuf>) -> Result<(), EditError> {
        let file = file.or_else(|| Some(self.pieces().last()?.file.clone()));
        let Some(file) = file.filter(|it| super::is_piece(it)) else {
            return refused("Click a model or a prefab in Assets first");
        };
        let with_old_name = |id: &EntityId| (*id, self.file_of(*id).map(short_name));
        let all: Vec<_> = self.selection.ids().iter().map(with_old_name).collect();
        let label = format!("Replace {} with {}", self.selection_name(), short_name(&file));
        self.engine.document_mut().edit(&label, |edit| {
            all.iter().try_for_each(|(id, old)| replace(edit, *id, old.as_deref(), &file))
        })
    }
}

fn replace(
    edit: &mut Edit<'_>,
    id: EntityId,
    old_name: Option<&str>,
    file: &Path,
) -> Result<(), EditError> {
    // It was a member of something that has been replaced.
    if !edit.contains(id) {
        return Ok(());
    }
    let (path, is_model) = (edit.reference(file), AssetKind::of(file) == Some(AssetKind::Model));
    // A prefab's member can be given another model, and lose nothing.
    if !(is_model && edit.instance_of(id).is_some()) {
        for drawn in [Model::schema(), Prefab::schema(), Mesh::schema(), Blockout::schema()] {
            edit.remove_component(id, drawn.name)?;
        }
        edit.remove_component(id, "ModelImport")?;
    }
    match is_model {
        true => edit.insert(id, &Model { path })?,
        false => edit.insert(id, &Prefab { path })?,
    }
    let is_number = |rest: &&str| rest.chars().all(|it| it.is_ascii_digit() || it == ' ');
    if let Some(number) =
        old_name.and_then(|old| edit.label(id).strip_prefix(old)).filter(is_number)
    {
        edit.rename(id, &format!("{}{number}", short_name(file)))?;
        super::number(edit, &[id])?;
    }
    Ok(())
}
