//! A scene, for reading.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::Affine3A;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Fingerprint;
use super::folder::Folder;
use super::format::{COMPONENTS, Entry, Sheet, type_of};
use super::history::History;
use super::index::ChangeLog;
use super::names::Names;
use super::outline::Outline;
use super::parts::OpenModels;
use super::prefab::Prefabs;
use super::terrain::{HeldTerrain, Terrains};
use super::text::Node;
use super::{EntityId, limits};
use crate::components::Transform;
use crate::core::Diagnostic;
use crate::reflect::{
    AssetPath, ComponentRegistry, ComponentSchema, ComponentType, FieldPath, Reflected, Value,
};

/// A scene as its file has it, with the edits made since and the means to undo them.
///
/// The entities inside a prefab's instance, and an open model's parts, are read and edited like any others.
///
/// ```
/// use std::sync::Arc;
/// use khora_engine::{components::builtin_registry, scene::{Document, EntityId}};
///
/// let text = r#"Scene(entities: {"a": (name: "Old") /* kept */})"#;
/// let mut scene = Document::from_text(text, &Arc::new(builtin_registry())).unwrap();
/// scene.edit("Rename", |edit| edit.rename(EntityId::new("a"), "New")).unwrap();
/// assert_eq!(scene.text(), text.replace("Old", "New"));
/// ```
pub struct Document {
    pub(super) registry: Arc<ComponentRegistry>,
    pub(super) sheet: Sheet,
    pub(super) outline: Outline,
    pub(super) prefabs: Prefabs,
    pub(super) models: OpenModels,
    pub(super) terrains: Terrains,
    pub(super) names: OnceLock<Names>,
    /// The entries whose ids hold a `/`, and so may override part of an instance.
    pub(super) slashed: BTreeMap<Box<str>, EntityId>,
    /// Those shown as roots because their parents would close a cycle through a prefab.
    pub(super) adrift: BTreeSet<EntityId>,
    pub(super) log: ChangeLog,
    pub(super) history: History,
    /// What the file holds for each entry that differs from it.
    pub(super) unsaved: FxHashMap<EntityId, Option<Arc<Entry>>>,
    pub(super) path: Option<PathBuf>,
    pub(super) folder: Folder,
    /// The file's bytes when they were last read or written.
    pub(super) on_disk: Option<Fingerprint>,
    /// Its file was not there when last looked for.
    pub(super) is_file_missing: bool,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) notices: Vec<Diagnostic>,
}

impl Document {
    /// The scene's file, unless it is untitled.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The folder that its paths are relative to.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.0.as_deref()
    }

    /// What was odd about the file when it was read.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// What edits since the last call could not keep, such as shear.
    pub fn take_notices(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.notices)
    }

    /// Adds a notice. Past a few, one more says that there are others.
    pub(crate) fn notify(&mut self, notice: Diagnostic) {
        match self.notices.len() {
            _ if self.notices.contains(&notice) => {}
            ..limits::NOTICES => self.notices.push(notice),
            limits::NOTICES => self.notices.push(Diagnostic::warning("more entities fared alike")),
            _ => {}
        }
    }

    /// Whether it differs from what was last read or saved, or its file has been found missing.
    pub fn is_dirty(&self) -> bool {
        !self.unsaved.is_empty()
            || self.is_file_missing
            || self.terrains.values().any(HeldTerrain::is_dirty)
    }

    /// The text that a save would write.
    pub fn text(&self) -> String {
        self.sheet.text()
    }

    /// The components that it knows.
    pub fn registry(&self) -> &Arc<ComponentRegistry> {
        &self.registry
    }

    /// What the scene stores to refer to `file`.
    pub fn reference(&self, file: &Path) -> AssetPath {
        self.folder.reference(file)
    }

    /// The file that a stored path means.
    pub fn resolve(&self, stored: &AssetPath) -> PathBuf {
        self.folder.resolve(stored.as_str())
    }

    /// How many entities there are. The parts of models do not count.
    pub fn len(&self) -> usize {
        self.outline.len() - self.prefabs.part_count
    }

    /// Whether there is no entity.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether there is such an entity.
    pub fn contains(&self, id: EntityId) -> bool {
        self.outline.contains(id)
    }

    /// Every entity, in the order of the tree.
    pub fn ids(&self) -> Vec<EntityId> {
        self.descend(self.children(None).rev().collect())
    }

    /// The entity and all below it, in the order of the tree.
    pub fn subtree(&self, id: EntityId) -> Vec<EntityId> {
        self.descend(Vec::from_iter(self.contains(id).then_some(id)))
    }

    fn descend(&self, mut pending: Vec<EntityId>) -> Vec<EntityId> {
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            pending.extend(self.children(Some(id)).rev());
            found.push(id);
        }
        found
    }

    /// The id as the scene spells it.
    pub fn spelling(&self, id: EntityId) -> Option<&str> {
        let member = || self.prefabs.member(id).map(|member| &*member.spelling);
        self.sheet.get(id).map(|entry| &*entry.spelling).or_else(member)
    }

    /// The entity's name, if it has one.
    pub fn name(&self, id: EntityId) -> Option<&Arc<str>> {
        let inherited = || self.prefabs.member(id)?.template.name.as_ref();
        self.sheet.get(id).and_then(|entry| entry.name.as_ref()).or_else(inherited)
    }

    /// The entity's name, or else its id.
    pub fn label(&self, id: EntityId) -> &str {
        let name = self.name(id).map(|name| &**name).filter(|name| !name.is_empty());
        name.or_else(|| self.spelling(id)).unwrap_or_default()
    }

    /// The entity's parent.
    pub fn parent(&self, id: EntityId) -> Option<EntityId> {
        self.outline.parent(id)
    }

    /// The children of `parent` in order, or the roots.
    pub fn children(&self, parent: Option<EntityId>) -> impl DoubleEndedIterator<Item = EntityId> {
        self.outline.children(parent)
    }

    /// The sibling just before the entity.
    pub fn previous_sibling(&self, id: EntityId) -> Option<EntityId> {
        self.outline.around(id)[0]
    }

    /// The sibling just after the entity.
    pub fn next_sibling(&self, id: EntityId) -> Option<EntityId> {
        self.outline.around(id)[1]
    }

    /// The entity's parent, then that one's, and so on.
    pub fn ancestors(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(self.parent(id), |id| self.parent(*id))
    }

    /// Those of `ids` that lie below none of the others, in the order of the tree.
    pub fn topmost(&self, ids: &[EntityId]) -> Vec<EntityId> {
        let all: FxHashSet<_> = ids.iter().copied().filter(|id| self.contains(*id)).collect();
        let is_top = |id: &EntityId| !self.ancestors(*id).any(|above| all.contains(&above));
        let mut tops: Vec<_> = all.iter().copied().filter(is_top).collect();
        tops.sort_by_cached_key(|id| {
            let lineage = std::iter::once(*id).chain(self.ancestors(*id));
            let mut ranks: Vec<_> = lineage.map(|id| self.outline.rank(id)).collect();
            ranks.reverse();
            ranks
        });
        tops
    }

    /// The entity's components, or the one named `only`, with just the fields that are written.
    pub(super) fn written(&self, id: EntityId, only: Option<&str>) -> Vec<(ComponentType, Value)> {
        let own = self.sheet.get(id).map(|entry| entry.components(&self.registry, only));
        let Some(member) = self.prefabs.member(id) else { return own.unwrap_or_default() };
        let mut all = member.components(only);
        for (kind, value) in own.into_iter().flatten() {
            match all.iter_mut().find(|(held, _)| held.schema().name == kind.schema().name) {
                Some((_, inherited)) => inherited.overlay(value),
                None => all.push((kind, value)),
            }
        }
        all
    }

    /// The entity's known components, with their defaults filled in.
    pub fn components(&self, id: EntityId) -> Vec<(&'static ComponentSchema, Value)> {
        let written = self.written(id, None).into_iter();
        written.map(|(kind, value)| (kind.schema(), kind.schema().complete(&value))).collect()
    }

    /// The part at `path` of the component with this name, if the entity has that component.
    pub fn get(&self, id: EntityId, component: &str, path: &FieldPath) -> Option<Value> {
        let (kind, value) = self.written(id, Some(component)).pop()?;
        kind.schema().get(&value, path)
    }

    /// The entity's `T`.
    pub fn read<T: Reflected>(&self, id: EntityId) -> Option<T> {
        T::from_value(&self.written(id, Some(T::schema().name)).pop()?.1).ok()
    }

    /// The names of the entity's components, known or not. It is quicker than reading them.
    pub(crate) fn component_names(&self, id: EntityId) -> Vec<String> {
        let name_of = |member: Node<'_>| match self.registry.schema(&member.key()) {
            Some(schema) => schema.name.to_owned(),
            None => member.key().into_owned(),
        };
        let list = |map: Node<'_>| -> Vec<_> { map.members().map(name_of).collect() };
        let own = self.sheet.get(id).and_then(|entry| entry.with_node(&[COMPONENTS], list));
        let mut names = own.unwrap_or_default();
        if let Some(member) = self.prefabs.member(id) {
            names.extend(member.component_names().map(str::to_owned));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The name and text of each component that this program does not know.
    pub fn unknown_components(&self, id: EntityId) -> Vec<(String, String)> {
        let list = |map: Node<'_>| {
            let unknown = map.members().filter(|it| type_of(*it, &self.registry).is_none());
            unknown.map(|it| (it.key().into_owned(), it.text().to_owned())).collect()
        };
        self.sheet
            .get(id)
            .and_then(|entry| entry.with_node(&[COMPONENTS], list))
            .unwrap_or_default()
    }

    /// From the entity to the world; with none, the world itself.
    pub fn world_pose(&self, id: impl Into<Option<EntityId>>) -> Affine3A {
        let lineage = std::iter::successors(id.into(), |id| self.parent(*id));
        let locals = lineage.filter_map(|id| self.read::<Transform>(id));
        locals.fold(Affine3A::IDENTITY, |below, local| local.to_affine() * below)
    }
}
