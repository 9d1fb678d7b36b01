//! Keeps each terrain's model in step with its component, its file and its unsaved edits.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Terrain, paint};
use crate::assets::terrain::{Ground, HeightField};
use crate::assets::{Assets, DataId, Handle, LoadState, MaterialData, ModelData, primitives};
use crate::components::generated::Generated;
use crate::core::Diagnostic;
use crate::data::{Checkpoint, Entity, World};
use crate::reflect::{AssetPath, Color};

/// The field that the scene holds in memory for a file, if it does.
type Edited<'a> = &'a dyn Fn(&Path) -> Option<Arc<HeightField>>;

/// Each layer's colour and material.
type BlendKey = [(Color, Option<DataId>); 4];

#[derive(Default)]
pub(crate) struct TerrainResolver {
    seen: Checkpoint,
    terrains: FxHashMap<Entity, Resolved>,
}

#[derive(Default)]
struct Resolved {
    file: Option<Handle<HeightField>>,
    /// What it is while it has no file, and the cells that were asked for.
    flat: Option<(u32, Arc<HeightField>)>,
    materials: [Option<Handle<MaterialData>>; 4],
    blend: Option<(BlendKey, Arc<MaterialData>)>,
    model: Option<Arc<ModelData>>,
}

impl TerrainResolver {
    /// Terrains are few, so each is looked at every time.
    pub fn run(&mut self, world: &mut World, assets: &mut Assets, edited: Edited<'_>) {
        if !world.remembers(std::mem::replace(&mut self.seen, world.checkpoint())) {
            self.terrains.clear();
        }
        let gone = self.terrains.extract_if(|entity, _| !world.has::<Terrain>(*entity));
        for entity in Vec::from_iter(gone.map(|(entity, _)| entity)) {
            world.remove::<Generated>(entity);
        }
        for (entity, terrain) in world.query::<(Entity, &Terrain)>() {
            self.terrains.entry(entity).or_default().follow(terrain, assets, edited);
        }
        for (entity, resolved) in &self.terrains {
            world.set(*entity, resolved.model.clone().map(Generated));
        }
    }

    /// What is wrong with their files.
    pub fn problems(&self) -> impl Iterator<Item = Diagnostic> {
        self.terrains.values().flat_map(|it| {
            let materials = it.materials.iter().flatten().flat_map(Handle::diagnostics);
            it.file.iter().flat_map(Handle::diagnostics).chain(materials)
        })
    }
}

impl Resolved {
    fn follow(&mut self, terrain: &Terrain, assets: &mut Assets, edited: Edited<'_>) {
        let material = self.material(terrain, assets);
        let Some(field) = self.field(terrain, assets, edited) else {
            // While its file loads, it stays as it was.
            if self.file.as_ref().is_some_and(|it| it.state() == LoadState::Failed) {
                self.model = Some(Arc::clone(&primitives::PLACEHOLDER));
            }
            return;
        };
        let (size, earlier) = (terrain.usable_size(), self.model.as_deref());
        let is_current = earlier.is_some_and(|model| {
            model
                .ground
                .as_ref()
                .is_some_and(|it| Arc::ptr_eq(&it.field, &field) && it.size == size)
                && model.parts.iter().take(1).all(|part| part.material.id == material.id)
        });
        if !is_current {
            self.model = Some(Arc::new(Ground { field, size }.into_model(&material, earlier)));
        }
    }

    fn field(
        &mut self,
        terrain: &Terrain,
        assets: &mut Assets,
        edited: Edited<'_>,
    ) -> Option<Arc<HeightField>> {
        if let Some(field) = edited(terrain.path.as_str().as_ref()) {
            self.file = None;
            return Some(field);
        }
        follow_file(&mut self.file, &terrain.path, assets);
        if let Some(file) = &self.file {
            return file.get();
        }
        self.flat.take_if(|(cells, _)| *cells != terrain.cells);
        let flat = || (terrain.cells, Arc::new(HeightField::flat(terrain.cells)));
        Some(Arc::clone(&self.flat.get_or_insert_with(flat).1))
    }

    fn material(&mut self, terrain: &Terrain, assets: &mut Assets) -> Arc<MaterialData> {
        for (held, layer) in self.materials.iter_mut().zip(terrain.layers()) {
            follow_file(held, &layer.material, assets);
        }
        let layers = std::array::from_fn(|at| {
            (
                terrain.layers()[at].color,
                self.materials[at].as_ref().and_then(MaterialData::shown_for),
            )
        });
        let key =
            layers.each_ref().map(|(color, material)| (*color, material.as_ref().map(|it| it.id)));
        self.blend.take_if(|(made_for, _)| *made_for != key);
        Arc::clone(&self.blend.get_or_insert_with(|| (key, Arc::new(paint::blend(&layers)))).1)
    }
}

fn follow_file<T: crate::assets::Asset>(
    held: &mut Option<Handle<T>>,
    path: &AssetPath,
    assets: &mut Assets,
) {
    if held.as_ref().and_then(Handle::path) != Some(path.as_str().as_ref()) {
        *held = (!path.is_empty()).then(|| assets.load(path.as_str()));
    }
}
