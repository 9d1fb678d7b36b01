//! Keeps one world's [`Geometry`] in step with its components and their files.

use std::path::Path;

use super::generated::Generated;
use super::geometry::Extras;
use super::{
    Driven, Geometry, MaterialFile, Mesh, Model, ModelImport, ModelPart, OpenModel, Parent, Piece,
};
use crate::assets::adapt::{Adaptation, Adapter};
use crate::assets::{Assets, Handle, MaterialData};
use crate::data::{Checkpoint, Component, Entity, With, World};

/// On a part that a game has taken off its model. It keeps what it draws.
#[derive(Clone, Component)]
#[component(domain = Render, runtime)]
struct Stray;

#[derive(Default)]
pub(crate) struct GeometryResolver {
    seen: Checkpoint,
    assets_revision: u64,
    pending: Vec<Entity>,
    adapter: Adapter,
}

impl GeometryResolver {
    pub fn run(&mut self, world: &mut World, assets: &mut Assets) {
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        self.pending.extend(world.maybe_changed::<Mesh>(since));
        self.pending.extend(world.maybe_changed::<Generated>(since));
        self.pending.extend(world.maybe_changed::<ModelImport>(since));
        for block in world.changed_blocks::<ModelPart>(since) {
            self.pending.extend(world.entities_in(block));
        }
        if world.has_changed::<ModelPart>(since) {
            // Those may have lost their last part.
            self.pending
                .extend(world.query::<(Entity, With<OpenModel>)>().map(|(entity, ())| entity));
        }
        self.release_strays(world, since);
        let reloaded = std::mem::replace(&mut self.assets_revision, assets.revision());
        let since = if reloaded == assets.revision() { since } else { Checkpoint::default() };
        self.pending.extend(world.maybe_changed::<Model>(since));
        self.pending.extend(world.maybe_changed::<MaterialFile>(since));

        // A part is resolved with its model.
        for entity in &mut self.pending {
            let owner = ModelPart::owner_of(world, *entity).filter(|it| world.has::<Model>(*it));
            *entity = owner.unwrap_or(*entity);
        }
        self.pending.sort_unstable();
        self.pending.dedup();
        let mut pending = std::mem::take(&mut self.pending);
        for entity in pending.drain(..) {
            if !world.has::<ModelPart>(entity) && !world.has::<Stray>(entity) {
                self.resolve(world, assets, entity);
            }
        }
        self.pending = pending;
    }

    fn release_strays(&mut self, world: &mut World, since: Checkpoint) {
        let moved = world.query::<(Entity, &Piece)>().changed::<Parent>(since);
        let is_stray = |(part, piece): &(Entity, &Piece)| {
            let owner = ModelPart::owner_of(world, *part);
            owner != Some(piece.owner) && owner.is_none_or(|it| !world.has::<Model>(it))
        };
        for (stray, owner) in
            Vec::from_iter(moved.filter(is_stray).map(|(part, it)| (part, it.owner)))
        {
            for part in ModelPart::below(world, stray).into_iter().chain([stray]) {
                world.remove::<ModelPart>(part);
                world.remove::<Piece>(part);
                world.remove::<Driven>(part);
                world.insert(part, Stray);
            }
            self.pending.push(owner);
        }
    }

    fn resolve(&mut self, world: &mut World, assets: &mut Assets, entity: Entity) {
        let mut wanted = self.whole(world, assets, entity);
        let is_file = |it: &&Geometry| it.handle().is_some() && !it.is_placeholder();
        let whole = wanted.as_ref().filter(is_file).filter(|it| it.model().is_some()).cloned();
        let mut links = None;
        for part in ModelPart::below(world, entity) {
            let id = world.get::<ModelPart>(part).map(|it| &it.0);
            let node =
                whole.as_ref().zip(id).and_then(|(whole, id)| whole.model()?.pieces().node(id));
            world.set(part, node.map(|node| Piece { owner: entity, node }));
            if let Some((model, node)) = whole.as_ref().and_then(Geometry::model).zip(node) {
                links.get_or_insert_with(|| vec![None; model.nodes.len()])[node] = Some(part);
            }
            // A Mesh or a Model of the part's own takes the place of what its node holds.
            let piece = self.whole(world, assets, part).or_else(|| {
                let piece = whole.as_ref()?.piece(node?)?;
                Some(self.adapted(piece, None, material_of(world, assets, part), assets))
            });
            set_geometry(world, part, piece);
        }
        if links.is_some() {
            wanted = whole.map(Geometry::opened);
        }
        world.set(entity, links.map(OpenModel));
        set_geometry(world, entity, wanted);
    }

    fn whole(&mut self, world: &World, assets: &mut Assets, entity: Entity) -> Option<Geometry> {
        let file = world.get::<Model>(entity).filter(|model| !model.path.is_empty());
        let plain = match file.map(|model| Path::new(model.path.as_str())) {
            Some(path) => {
                let held = world.get::<Geometry>(entity).and_then(Geometry::handle);
                let known = held.filter(|it| it.path() == Some(path));
                Geometry::of_file(known.cloned().unwrap_or_else(|| assets.load(path)))
            }
            None => match world.get::<Generated>(entity).map(|it| it.0.clone()) {
                // A terrain has its own materials.
                Some(model) if model.ground.is_some() => return Some(Geometry::generated(model)),
                Some(model) => Geometry::generated(model),
                None => Geometry::of_shape(world.get::<Mesh>(entity)?.shape),
            },
        };
        let import = world.get::<ModelImport>(entity).filter(|_| file.is_some());
        Some(self.adapted(plain, import, material_of(world, assets, entity), assets))
    }

    fn adapted(
        &mut self,
        plain: Geometry,
        import: Option<&ModelImport>,
        material: Option<Handle<MaterialData>>,
        assets: &mut Assets,
    ) -> Geometry {
        if import.is_none() && material.is_none() || plain.is_placeholder() {
            return plain;
        }
        let files = import.iter().flat_map(|it| &it.clips).filter(|path| !path.is_empty());
        let extras =
            Extras { clips: files.map(|path| assets.load(path.as_str())).collect(), material };
        let adaptation = Adaptation {
            scale: import.map_or(1.0, ModelImport::usable_scale),
            variant: import.map_or("", |it| &it.variant),
            clips: &extras.clips,
            material: extras.material.as_ref().and_then(MaterialData::shown_for),
        };
        let model = plain.model().map(|model| self.adapter.adapt(model, &adaptation));
        plain.adapted(model, extras)
    }
}

fn material_of(world: &World, assets: &mut Assets, entity: Entity) -> Option<Handle<MaterialData>> {
    let file = world.get::<MaterialFile>(entity).filter(|file| !file.path.is_empty())?;
    let (path, held) = (Path::new(file.path.as_str()), world.get::<Geometry>(entity));
    let known = held.and_then(Geometry::material).filter(|it| it.path() == Some(path));
    Some(known.cloned().unwrap_or_else(|| assets.load(path)))
}

fn set_geometry(world: &mut World, entity: Entity, wanted: Option<Geometry>) {
    match wanted {
        Some(wanted) if world.get(entity).is_some_and(|held| wanted.is_same(held)) => {}
        Some(wanted) => {
            world.insert(entity, wanted);
        }
        None => {
            world.remove::<Geometry>(entity);
        }
    }
}
