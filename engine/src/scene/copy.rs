//! Copies of entities: duplicates, and text for the clipboard.

use rustc_hash::{FxHashMap, FxHashSet};

use super::folder::Folder;
use super::format::patch::{self, Link};
use super::format::write::sparse;
use super::format::{COMPONENTS, NAME, PARENT, PREFAB, TRANSFORM, type_of};
use super::text::Node;
use super::text::literal::quote;
use super::{Document, Edit, EditError, EntityId, value_to_ron};
use crate::components::{Material, Mesh, Model};
use crate::reflect::{ComponentType, FieldSchema, Reflect, Reflected};

/// Some subtrees' entries, parents first.
pub(super) struct CopiedEntries {
    roots: Vec<EntityId>,
    /// Each one's id as spelt, and its text.
    entries: Vec<(Box<str>, String)>,
    /// The ids of the overrides among them, which follow their instances' new ids.
    overrides: FxHashSet<EntityId>,
    folder: Folder,
}

impl Document {
    /// The entities and all below them as a scene of their own, at their poses in the world.
    pub fn copy(&self, ids: &[EntityId]) -> Result<String, EditError> {
        Ok(self.extract(ids, glam::Vec3::ZERO)?.text())
    }

    /// An untitled scene that holds the entities, with `origin` as its own.
    pub(super) fn extract(&self, ids: &[EntityId], origin: glam::Vec3) -> Result<Self, EditError> {
        let (copied, mut scene) = (self.cut(ids)?, Self::new(&self.registry));
        scene.terrains = self.terrains.clone();
        scene.edit("Copy", |edit| {
            let copies = edit.insert_copied(&copied, |_| None)?;
            copied.roots.iter().zip(copies).try_for_each(|(original, copy)| {
                edit.set_world_pose(
                    copy,
                    glam::Affine3A::from_translation(-origin) * self.world_pose(*original),
                )
            })
        })?;
        Ok(scene)
    }

    fn cut(&self, ids: &[EntityId]) -> Result<CopiedEntries, EditError> {
        let roots = self.topmost(ids);
        if let Some(part) = roots.iter().find(|root| self.is_part(**root)) {
            return Err(self.refusal_for_member(*part));
        }
        let (mut entries, mut overrides) = (Vec::new(), FxHashSet::default());
        let mut instances = FxHashSet::default();
        for id in roots.iter().flat_map(|root| self.subtree(*root)) {
            match self.instance_of(id) {
                Some(instance) if instances.contains(&instance) => {}
                Some(_) if self.is_part(id) && !self.is_changed_part(id) => {}
                Some(_) => {
                    overrides.extend(self.is_part(id).then_some(id));
                    entries.extend(self.spelling(id).map(|it| (it.into(), self.written_out(id))))
                }
                None => {
                    let own = self.overrides_of(id);
                    let found =
                        std::iter::once(&id).chain(&own).filter_map(|id| self.sheet.get(*id));
                    entries.extend(found.map(|it| (it.spelling.clone(), it.text.to_string())));
                    overrides.extend(own);
                    instances.insert(id);
                }
            }
        }
        Ok(CopiedEntries { roots, entries, overrides, folder: self.folder.clone() })
    }

    /// The text of a plain entity that equals a prefab's member; for a model's part, of an override.
    pub(super) fn written_out(&self, id: EntityId) -> String {
        let style = &self.sheet.style;
        let mut known = self.resolved(id);
        known.retain(|(kind, _)| kind.schema().name != PREFAB);
        let is_drawn = self.read::<Mesh>(id).is_some() || self.read::<Model>(id).is_some();
        if let Some(tint) = self.tint_of(id).filter(|_| is_drawn) {
            let look = self.read::<Material>(id).map_or(tint.clone(), |own| own.tinted(&tint));
            known.retain(|(kind, _)| kind.schema().name != Material::schema().name);
            known.push((ComponentType::of::<Material>(), look.to_value()));
        }
        let known = known.into_iter().map(|(kind, mut value)| {
            value.visit_mut(&mut |leaf| match leaf {
                crate::reflect::Value::Asset(path) if !path.is_empty() => {
                    *path = self.reference(path.as_str().as_ref());
                }
                _ => {}
            });
            let schema = kind.schema();
            // What an override leaves out is the node's, and not the default.
            let is_whole = self.is_part(id) && schema.name == TRANSFORM;
            let value = if is_whole {
                schema.complete(&value)
            } else {
                sparse(&value, &schema.default_value())
            };
            (schema.name.to_owned(), value_to_ron(&value))
        });
        let inherited =
            self.prefabs.member(id).into_iter().flat_map(|it| it.template.unknown.clone());
        let unknown: std::collections::BTreeMap<_, _> =
            inherited.chain(self.unknown_components(id)).collect();
        let components: Vec<_> =
            known.chain(unknown).map(|(name, ron)| format!("{}: {ron}", quote(&name))).collect();
        let fields = [
            self.name(id).map(|name| format!("{NAME}: {}", quote(name))),
            self.parent(id)
                .filter(|_| !self.is_part(id))
                .and_then(|it| self.spelling(it))
                .map(|it| format!("{PARENT}: {}", quote(it))),
            Some(format!("{COMPONENTS}: {}", style.group(['{', '}'], 1, &components))),
        ];
        let body = style.group(['(', ')'], 0, &fields.into_iter().flatten().collect::<Vec<_>>());
        let text = style.entry(&quote(self.spelling(id).unwrap_or_default()), &body);
        self.unknown_fields(id).iter().fold(text, |text, (component, field, ron)| {
            patch::set(&text, style, &[COMPONENTS, component, field], ron)
        })
    }

    /// The component, name and text of each field that this program does not know.
    fn unknown_fields(&self, id: EntityId) -> Vec<(&'static str, String, String)> {
        let list = |components: Node<'_>| {
            let mut found = Vec::new();
            for component in components.members().filter(|it| it.plain().is_struct()) {
                let Some(known) = type_of(component, &self.registry) else { continue };
                let schema = known.schema();
                let fields = component.plain().members();
                let unknown =
                    fields.filter(|it| FieldSchema::find(schema.fields, &it.key()).is_none());
                found.extend(
                    unknown.map(|it| (schema.name, it.key().into_owned(), it.text().to_owned())),
                );
            }
            found
        };
        self.sheet
            .get(id)
            .and_then(|entry| entry.with_node(&[COMPONENTS], list))
            .unwrap_or_default()
    }
}

impl Edit<'_> {
    /// Copies the entities and all below them. References inside a copy follow it; others stay.
    pub fn duplicate(&mut self, ids: &[EntityId]) -> Result<Vec<EntityId>, EditError> {
        let copied = self.cut(ids)?;
        let parents: Vec<_> = copied.roots.iter().map(|root| self.parent(*root)).collect();
        self.insert_copied(&copied, |root| parents[root])
    }

    /// Adds the entities of a scene's text under `parent`, at the poses that they have there.
    pub fn paste(
        &mut self,
        text: &str,
        parent: Option<EntityId>,
    ) -> Result<Vec<EntityId>, EditError> {
        // People also copy a few entries straight out of a file.
        let wrapped =
            |_| Document::from_text(&format!("Scene(entities: {{\n{text}\n}})"), &self.registry);
        let source = Document::from_text(text, &self.registry);
        let source =
            source.or_else(|problems| wrapped(()).map_err(|_| problems)).map_err(|problems| {
                let cause = problems.first().map(|it| it.message.as_str()).unwrap_or_default();
                EditError::Invalid(format!("the clipboard holds no entities: {cause}"))
            })?;
        let copied = source.cut(&source.children(None).collect::<Vec<_>>())?;
        let copies = self.insert_copied(&copied, |_| parent)?;
        for (original, copy) in copied.roots.iter().zip(&copies).filter(|_| parent.is_some()) {
            self.set_world_pose(*copy, source.world_pose(*original))?;
        }
        Ok(copies)
    }

    /// Adds the copied entries under new ids, each root last under the parent given for its number.
    fn insert_copied(
        &mut self,
        copied: &CopiedEntries,
        parent_of: impl Fn(usize) -> Option<EntityId>,
    ) -> Result<Vec<EntityId>, EditError> {
        let own = copied.entries.iter().map(|(spelling, _)| EntityId::new(spelling));
        let own: Vec<_> = own.filter(|id| !copied.overrides.contains(id)).collect();
        let mut fresh: Vec<_> = own.iter().map(|_| self.unused_spelling()).collect();
        // New entries lie in the order of their ids, which settles siblings of equal `order`.
        fresh.sort();
        let fresh: FxHashMap<_, _> = own.into_iter().zip(fresh).collect();
        let renamed = |old: &str| {
            let mut ends =
                std::iter::once(old.len()).chain(old.match_indices('/').map(|(at, _)| at));
            ends.find_map(|end| {
                Some(format!("{}{}", fresh.get(&EntityId::new(&old[..end]))?, &old[end..]))
            })
        };
        let folder = self.folder.clone();
        let relink = |link, old: &str| match link {
            Link::Entity => renamed(old),
            Link::Asset if copied.folder.0.is_none() && !std::path::Path::new(old).has_root() => {
                None
            }
            Link::Asset => copied.folder.respell(old, &folder),
        };
        for (spelling, text) in &copied.entries {
            let text = self.sheet.style.adopt(&patch::relink(text, &self.registry, &relink));
            self.store(self.sheet.place_for(&renamed(spelling).unwrap_or_default()), text)?;
        }
        let copies: Vec<_> = copied
            .roots
            .iter()
            .filter_map(|it| fresh.get(it))
            .map(|it| EntityId::new(it))
            .collect();
        for (root, copy) in copies.iter().enumerate() {
            if parent_of(root).is_none() {
                self.erase(*copy, &[PARENT])?;
            }
            self.set_place_in_tree(*copy, parent_of(root), None)?;
        }
        Ok(copies)
    }
}
