//! Reads prefabs, and places their entities under each instance.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::NodeCache;
use super::outline::{Rank, TreePlace};
use super::template::{PartOrigin, Template};
use super::{Document, EntityId, limits};
use crate::assets::source::{is_on_disk, locate};
use crate::components::{Material, PrefabDepth};
use crate::core::{Diagnostic, Severity};
use crate::infra::files::real_path;
use crate::reflect::{AssetPath, ComponentType, EntityRef, Value};

/// A prefab's entities in the order of its tree. A warning leaves its instances empty, and an
/// error refuses the scene.
type Source = Result<Arc<[Arc<Template>]>, Diagnostic>;

/// One entity of an instance, or one part of a model.
pub(super) struct Member {
    /// It is an entry of the scene.
    pub instance: EntityId,
    /// The entity with the model, for a part that this scene has opened.
    pub owner: Option<EntityId>,
    pub spelling: Box<str>,
    pub tree_place: TreePlace,
    pub template: Arc<Template>,
}

impl Member {
    /// Of what the prefab gives it, known or not.
    pub fn component_names(&self) -> impl Iterator<Item = &str> {
        let known = self.template.components.iter().map(|(kind, _)| kind.schema().name);
        known.chain(self.template.unknown.iter().map(|(name, _)| name.as_str()))
    }

    /// What the prefab gives it, with references leading to the same instance's entities.
    pub fn components(&self, only: Option<&str>) -> Vec<(ComponentType, Value)> {
        let prefix = self.spelling.strip_suffix(&*self.template.spelling).unwrap_or_default();
        let is_wanted = |name: &str| only.is_none_or(|only| only.eq_ignore_ascii_case(name));
        let wanted = self.template.components.iter().filter(|it| is_wanted(it.0.schema().name));
        let mut components: Vec<_> = wanted.cloned().collect();
        for (_, value) in &mut components {
            value.visit_mut(&mut |leaf| match leaf {
                Value::Entity(to) if !to.is_empty() => {
                    *to = EntityRef::new(format!("{prefix}{to}"))
                }
                _ => {}
            });
        }
        components
    }
}

#[derive(Default)]
pub(super) struct Prefabs {
    sources: FxHashMap<PathBuf, Source>,
    /// The files that are being read, outermost first.
    pub including: Vec<PathBuf>,
    pub nodes: NodeCache,
    members: FxHashMap<EntityId, Member>,
    /// How many of them are parts of models.
    pub part_count: usize,
    by_instance: FxHashMap<EntityId, Vec<EntityId>>,
    /// Why each of these instances is empty.
    pub problems: FxHashMap<EntityId, Diagnostic>,
    /// What was odd in the prefabs' own files.
    pub warnings: Vec<Diagnostic>,
}

impl Prefabs {
    pub fn member(&self, id: EntityId) -> Option<&Member> {
        self.members.get(&id)
    }

    pub fn enrol(&mut self, id: EntityId, member: Member) {
        self.dismiss(id);
        self.part_count += usize::from(member.template.part.is_some());
        self.members.insert(id, member);
    }

    pub fn dismiss(&mut self, id: EntityId) {
        let gone = self.members.remove(&id);
        self.part_count -= usize::from(gone.is_some_and(|it| it.template.part.is_some()));
    }

    /// Has the file read anew, and only if an instance still needs it.
    pub fn forget(&mut self, file: &Path) {
        self.sources.remove(file);
    }

    pub fn has_members(&self) -> bool {
        !self.members.is_empty()
    }

    /// The problems for which a file that held this scene would be refused.
    pub fn refusals(&self) -> impl Iterator<Item = &Diagnostic> {
        self.problems.values().filter(|it| it.severity == Severity::Error)
    }

    fn note_warnings(&mut self, warnings: Vec<Diagnostic>) {
        for mut warning in warnings {
            // That id is one in the prefab's file, and means nothing in this one.
            warning.entity = None;
            self.warnings.push(warning);
        }
        self.warnings.truncate(limits::DIAGNOSTICS);
    }

    pub fn members_of(&self, instance: EntityId) -> &[EntityId] {
        self.by_instance.get(&instance).map_or(&[], Vec::as_slice)
    }
}

impl Document {
    /// Every prefab file that the scene depends on, however deep.
    pub fn prefab_files(&self) -> impl Iterator<Item = &Path> {
        self.prefabs.sources.keys().map(PathBuf::as_path)
    }

    /// Reads the prefabs and open models' nodes again, and updates every instance. One whose file no longer reads stays as
    /// it was, and is reported, as are parents and overrides that the change has left loose.
    pub fn reload_prefabs(&mut self) -> Vec<Diagnostic> {
        let known: FxHashSet<_> = self.loose_ends().map(|(entry, end)| (entry.id, end)).collect();
        let (old_sources, mut problems) = (std::mem::take(&mut self.prefabs.sources), Vec::new());
        self.prefabs.nodes.read_again();
        for (file, old) in &old_sources {
            if let (Err(problem), Ok(_)) = (self.source(file), old) {
                problems.push(problem);
                self.prefabs.sources.insert(file.clone(), old.clone());
            }
        }
        self.expand_all();
        if let Err(bad) = self.check_all_parents() {
            let cause = format!("the prefabs stay as they were, or {}", bad.cause);
            problems.push(Diagnostic::error(cause));
            self.prefabs.sources = old_sources;
            self.expand_all();
        }
        self.prefabs.warnings.clear();
        problems.extend(self.prefabs.refusals().cloned());
        let loosened = self.loose_ends().filter(|(entry, end)| !known.contains(&(entry.id, *end)));
        let loosened = loosened.take(limits::DIAGNOSTICS);
        problems.extend(loosened.map(|(entry, end)| self.warning_of(entry, end)));
        problems
    }

    fn expand_all(&mut self) {
        let instances: Vec<_> =
            self.sheet.iter().filter(|it| it.prefab.is_some()).cloned().collect();
        self.close_models();
        for instance in instances.iter() {
            self.expand(instance.id, &instance.spelling);
        }
        self.update_parts_under(None);
        self.restore_parents();
    }

    /// Gives the entity the members of its prefab, or none if it has no prefab.
    pub(super) fn expand(&mut self, instance: EntityId, spelling: &str) {
        let mut touched = self.prefabs.by_instance.remove(&instance).unwrap_or_default();
        for id in touched.iter() {
            self.prefabs.dismiss(*id);
        }
        self.prefabs.problems.remove(&instance);
        let entry = self.sheet.get(instance).filter(|entry| !self.is_override(entry));
        let file = entry.and_then(|entry| entry.prefab.as_ref()).map(|path| self.resolve(path));
        let most = if self.prefabs.including.len() > 1 {
            limits::PREFAB_ENTITIES
        } else {
            limits::ENTITIES
        };
        match file.map(|file| self.source(&file)) {
            Some(Ok(templates)) if self.outline.len() - touched.len() + templates.len() > most => {
                let cause =
                    format!("with its prefabs it has more entities than the limit of {most}");
                self.prefabs.problems.insert(instance, Diagnostic::error(cause));
            }
            Some(Ok(templates)) => touched.extend(self.admit(instance, spelling, &templates)),
            Some(Err(problem)) => {
                self.prefabs.problems.insert(instance, problem);
            }
            None => {}
        }
        touched.extend(self.entries_under(spelling));
        for id in touched {
            self.update_tree_place(id);
        }
        self.break_cycle(instance);
    }

    fn admit(
        &mut self,
        instance: EntityId,
        outer: &str,
        templates: &[Arc<Template>],
    ) -> Vec<EntityId> {
        let spell = |inner: &str| format!("{outer}/{inner}");
        let admit = |(place, template): (_, &Arc<Template>)| {
            let spelling: Box<str> = spell(&template.spelling).into();
            let id = EntityId::new(&spelling);
            let parent = template.parent.as_ref().map_or(instance, |it| EntityId::new(&spell(it)));
            // The prefab's own entities come before any that the scene adds among them.
            let tree_place =
                TreePlace { parent: Some(parent), rank: Rank::new(f32::NEG_INFINITY, place) };
            let template = Arc::clone(template);
            self.prefabs
                .enrol(id, Member { instance, owner: None, spelling, tree_place, template });
            id
        };
        let ids: Vec<_> = (0..).zip(templates).map(admit).collect();
        self.prefabs.by_instance.insert(instance, ids.clone());
        ids
    }

    fn source(&mut self, file: &Path) -> Source {
        let file = locate(file).unwrap_or_else(|| file.to_owned());
        let file = if is_on_disk(&file) { real_path(&file) } else { file };
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if self.prefabs.including.contains(&file) {
            return Err(Diagnostic::error(format!("the prefab {name} includes itself")));
        }
        if self.prefabs.including.len() > limits::PREFAB_DEPTH {
            let limit = limits::PREFAB_DEPTH;
            return Err(Diagnostic::error(format!(
                "prefabs nest deeper than the limit of {limit}"
            )));
        }
        if let Some(known) = self.prefabs.sources.get(&file) {
            return known.clone();
        }
        let mut inner = Prefabs { including: self.prefabs.including.clone(), ..Prefabs::default() };
        inner.sources = std::mem::take(&mut self.prefabs.sources);
        inner.nodes = std::mem::take(&mut self.prefabs.nodes);
        let source = match Self::open_within(&file, &self.registry, &mut inner) {
            Ok(mut prefab) => {
                inner.sources = std::mem::take(&mut prefab.prefabs.sources);
                inner.nodes = std::mem::take(&mut prefab.prefabs.nodes);
                self.prefabs.note_warnings(std::mem::take(&mut prefab.warnings));
                prefab.templates()
            }
            Err(problems) => {
                // What is wrong with the nesting is wrong with every scene on the way to it.
                let nesting = inner.refusals().next().cloned();
                let cause = problems.first().map(ToString::to_string).unwrap_or_default();
                let cause = format!("the prefab {name} cannot be read ({cause})");
                Err(nesting.unwrap_or_else(|| Diagnostic::warning(cause)))
            }
        };
        (self.prefabs.sources, self.prefabs.nodes) = (inner.sources, inner.nodes);
        self.prefabs.sources.insert(file, source.clone());
        source
    }

    fn templates(&self) -> Source {
        if self.len() > limits::PREFAB_ENTITIES {
            let limit = limits::PREFAB_ENTITIES;
            return Err(Diagnostic::error(format!(
                "a prefab has more entities than the limit of {limit}"
            )));
        }
        let template = |id| {
            Arc::new(Template {
                spelling: self.spelling(id).unwrap_or_default().into(),
                name: self.name(id).cloned(),
                parent: self.parent(id).and_then(|parent| self.spelling(parent)).map(Box::from),
                depth: PrefabDepth(self.prefab_depth(id).map_or(1, |it| it.0.saturating_add(1))),
                components: self.resolved(id),
                unknown: self.unknown_components(id),
                part: self.node_of(id).map(|node| PartOrigin {
                    node: Arc::clone(node),
                    is_changed: self.is_changed_part(id),
                }),
            })
        };
        Ok(self.ids().into_iter().map(template).collect())
    }

    pub(super) fn prefab_depth(&self, id: EntityId) -> Option<PrefabDepth> {
        self.prefabs.member(id).map(|member| member.template.depth)
    }

    /// The look of the innermost instance that the entity is a member of.
    pub(super) fn tint_of(&self, id: EntityId) -> Option<Material> {
        let depth = self.prefab_depth(id)?;
        let instance = self.ancestors(id).find(|above| self.prefab_depth(*above) < Some(depth))?;
        match (self.read::<Material>(instance), self.tint_of(instance)) {
            (Some(own), Some(tint)) => Some(own.tinted(&tint)),
            (own, tint) => own.or(tint),
        }
    }

    /// The entity's components, with whole paths.
    pub(super) fn resolved(&self, id: EntityId) -> Vec<(ComponentType, Value)> {
        let mut components = self.written(id, None);
        for (_, value) in &mut components {
            value.visit_mut(&mut |leaf| {
                if let Value::Asset(path) = leaf {
                    *path = AssetPath::new(self.resolve(path).to_string_lossy());
                }
            });
        }
        components
    }
}
