//! Prefabs that are placed during play, and entities by their ids.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assets::{Assets, Handle, MaterialData, ModelData};
use crate::core::Diagnostic;
use crate::data::{Entity, World};
use crate::reflect::{AssetKind, ComponentRegistry};
use crate::scene::{EntityId, MOST_ENTITIES, SpawnedId, Stencil};

/// A prefab, with what its copies will look like held in memory.
struct Ready {
    stencil: Stencil,
    _models: Vec<Handle<ModelData>>,
    _materials: Vec<Handle<MaterialData>>,
}

#[derive(Default)]
pub(super) struct Spawns {
    prefabs: FxHashMap<PathBuf, Result<Ready, Diagnostic>>,
    /// It is made when it is first asked, and may hold some that are gone.
    directory: OnceCell<FxHashMap<EntityId, Entity>>,
    made: u64,
}

impl Spawns {
    pub fn find(&self, world: &World, id: EntityId) -> Option<Entity> {
        let directory = self.directory.get_or_init(|| SpawnedId::directory(world));
        directory.get(&id).copied().filter(|entity| world.contains(*entity))
    }

    /// Reads a prefab and waits for its models, unless that has been done. A copy is then whole from
    /// its first frame, in every run.
    pub fn prepare(
        &mut self,
        path: &Path,
        assets: &mut Assets,
        registry: &Arc<ComponentRegistry>,
    ) -> Result<&Stencil, Diagnostic> {
        let path = assets.search.find(path).to_owned();
        let ready = self.prefabs.entry(path).or_insert_with_key(|path| {
            let stencil = Stencil::open(path, registry)?;
            let files = stencil.files();
            let of = |kind| {
                files
                    .iter()
                    .map(|it| Path::new(it.as_str()))
                    .filter(move |it| AssetKind::of(it) == Some(kind))
            };
            let _models = of(AssetKind::Model).map(|file| assets.load(file)).collect();
            let _materials = of(AssetKind::Material).map(|file| assets.load(file)).collect();
            assets.wait();
            Ok(Ready { stencil, _models, _materials })
        });
        ready.as_ref().map(|ready| &ready.stencil).map_err(Clone::clone)
    }

    pub fn place(
        &mut self,
        path: &Path,
        (world, assets): (&mut World, &mut Assets),
        registry: &Arc<ComponentRegistry>,
    ) -> Result<Entity, Diagnostic> {
        self.made += 1;
        let (prefix, mut directory) = (format!("#{}", self.made), self.directory.take());
        if let Some(directory) = directory.as_mut().filter(|it| it.len() > 2 * world.len()) {
            directory.retain(|_, entity| world.contains(*entity));
        }
        let placed = self.prepare(path, assets, registry).and_then(|stencil| {
            if world.len() + stencil.len() > MOST_ENTITIES {
                let cause =
                    format!("there would be more entities than the limit of {MOST_ENTITIES}");
                return Err(Diagnostic::error(cause).in_file(path));
            }
            Ok(stencil.place(world, &prefix, |id, entity| {
                if let Some(directory) = &mut directory {
                    directory.insert(id, entity);
                }
            }))
        });
        self.directory = directory.map(OnceCell::from).unwrap_or_default();
        placed
    }
}
