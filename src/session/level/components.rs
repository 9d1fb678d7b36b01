//! Giving many entities the same component, or the same colour.

use khora_engine::components::{Geometry, Material, Prefab, Terrain};
use khora_engine::reflect::{AssetPath, Color, FieldPath, Reflected, Value};
use khora_engine::scene::{EditError, EntityId};

use super::refused;
use crate::session::Session;

/// Its paths are whole, so that it can be pasted into another scene.
pub(super) struct CopiedComponent(&'static str, Value);

fn change_paths(value: &mut Value, change: impl Fn(&AssetPath) -> AssetPath) {
    value.visit_mut(&mut |leaf| match leaf {
        Value::Asset(path) if !path.is_empty() => *path = change(path),
        _ => {}
    });
}

impl Session {
    pub fn copied_component(&self) -> Option<&'static str> {
        self.level.copied.as_ref().map(|it| it.0)
    }

    pub(super) fn copy_component(&mut self, name: &'static str) -> Result<(), EditError> {
        let (document, id) =
            (self.document(), self.selection.primary().ok_or(EditError::NoSuchEntity)?);
        let live = || self.engine.registry().get(name)?.read(self.engine.world(), self.entity(id)?);
        let mut value = live().ok_or(EditError::NoSuchEntity)?;
        change_paths(&mut value, |path| AssetPath::new(document.resolve(path).to_string_lossy()));
        self.level.copied = Some(CopiedComponent(name, value));
        self.inform(format!("Copied {name}"));
        Ok(())
    }

    pub(super) fn paste_component(&mut self) -> Result<(), EditError> {
        let Some(CopiedComponent(name, value)) = &self.level.copied else {
            return refused("Copy a component in the Inspector first");
        };
        self.engine.document_mut().edit(&format!("Paste {name}"), |edit| {
            let mut value = value.clone();
            change_paths(&mut value, |path| edit.reference(path.as_str().as_ref()));
            let whole = FieldPath::default();
            self.selection
                .ids()
                .iter()
                .try_for_each(|id| edit.set(*id, name, &whole, value.clone()))
        })
    }

    /// Whether a `Material` would show on it.
    pub fn takes_color(&self, id: EntityId) -> bool {
        let is_drawn = self
            .live::<Geometry>(id)
            .is_some_and(|it| it.whole().is_none_or(|it| !it.parts.is_empty()));
        is_drawn && self.live::<Terrain>(id).is_none() || self.live::<Prefab>(id).is_some()
    }

    pub(super) fn recolor(&mut self, color: Option<Color>) -> Result<(), EditError> {
        // A Material replaces a model's roughness and metalness, so a new one starts from those.
        let as_it_looks = |id: &EntityId| {
            let model = self.live::<Geometry>(*id).and_then(Geometry::whole);
            let own = model.and_then(|it| it.parts.first()).map(|part| &part.material);
            let own = own.filter(|it| it.metallic_roughness_texture.is_none());
            let [roughness, metallic] = own.map_or([0.5, 0.0], |it| [it.roughness, it.metallic]);
            (*id, Material { roughness, metallic, ..Material::default() })
        };
        let colored = self.selection.ids().iter().filter(|id| self.takes_color(**id));
        let all: Vec<_> = colored.map(as_it_looks).collect();
        self.engine.document_mut().edit(&format!("Tint {} entities", all.len()), |edit| {
            for (id, plain) in all {
                let now = edit.read::<Material>(id).unwrap_or_else(|| plain.clone());
                let new = Material { color: color.unwrap_or_default(), ..now };
                match new == plain && edit.instance_of(id).is_none() {
                    true => edit.remove_component(id, Material::schema().name)?,
                    false => edit.insert(id, &new)?,
                }
            }
            Ok(())
        })
    }
}
