//! Opens a placed model: its nodes become members of it, as a prefab's entities do of an instance.
//!
//! That happens only when the scene names one of them, or somebody asks, so that a model which is
//! left alone costs one entity.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::Entry;
use super::index::ids_under;
use super::nodes::{Nodes, Reading};
use super::outline::{Rank, TreePlace};
use super::prefab::Member;
use super::template::Template;
use super::{Document, EntityId, limits};
use crate::assets::{ModelData, locate};
use crate::components::{Model, ModelImport, PrefabDepth};

/// What a part's id ends in where an entity or a prefab's member has the plain one.
const TAKEN: &str = "#part";

#[derive(Default)]
pub(super) struct OpenModels {
    /// By the entity that has the `Model`.
    parts: FxHashMap<EntityId, (Reading, Vec<EntityId>)>,
    /// They stay open, so that taking back a part's last change does not take the part away.
    asked_for: FxHashSet<EntityId>,
    /// Each parent's id that holds a `/`, with the entry that names it.
    hangers: BTreeSet<(Box<str>, EntityId)>,
}

impl Document {
    /// The entity whose model this one is a part of.
    #[doc(hidden)]
    pub fn model_of(&self, id: EntityId) -> Option<EntityId> {
        self.is_part(id).then(|| self.ancestors(id).find(|above| !self.is_part(*above)))?
    }

    /// Makes the nodes of the entity's model its parts. It is no edit. With no `loaded` model at
    /// hand, the file is read for its nodes.
    #[doc(hidden)]
    pub fn open_model(&mut self, id: EntityId, loaded: Option<&ModelData>) {
        if let Some((model, reading)) = loaded.zip(self.reading_of(id)) {
            let nodes = || Some(Arc::new(Nodes::new(model.unscaled_nodes())));
            self.prefabs.nodes.files.entry(reading.file).or_insert_with(nodes);
        }
        self.models.asked_for.insert(id);
        self.update_parts(id);
    }

    /// The models' files that parts have been read from.
    #[doc(hidden)]
    pub fn opened_files(&self) -> impl Iterator<Item = &Path> {
        self.prefabs.nodes.files.keys().map(|file| &**file)
    }

    pub(super) fn is_part(&self, id: EntityId) -> bool {
        self.node_of(id).is_some()
    }

    pub(super) fn node_of(&self, id: EntityId) -> Option<&Arc<str>> {
        Some(&self.prefabs.member(id)?.template.part.as_ref()?.node)
    }

    /// Whether the scene, or the prefab that holds the model, sets anything on this part.
    pub(super) fn is_changed_part(&self, id: EntityId) -> bool {
        let origin = self.prefabs.member(id).and_then(|it| it.template.part.as_ref());
        origin.is_some_and(|it| it.is_changed || self.sheet.get(id).is_some())
    }

    /// The parts of models that are open only to be looked at. Play does without them.
    pub(super) fn idle_parts(&self) -> FxHashSet<EntityId> {
        let is_used = |part: &EntityId| {
            self.sheet.get(*part).is_some()
                || self.children(Some(*part)).any(|it| !self.is_part(it))
        };
        let idle = self.models.parts.values().filter(|(_, parts)| !parts.iter().any(is_used));
        idle.flat_map(|(_, parts)| parts.iter().copied()).collect()
    }

    /// The placed model whose part `spelling` would be, with its nodes and the rest of `spelling`.
    pub(super) fn model_named_in<'a>(&self, spelling: &'a str) -> Option<(Model, &Nodes, &'a str)> {
        spelling.rmatch_indices('/').find_map(|(at, _)| {
            let owner = EntityId::new(&spelling[..at]);
            let nodes = self.prefabs.nodes.files.get(&self.reading_of(owner)?.file)?.as_deref()?;
            Some((self.read(owner)?, nodes, &spelling[at + 1..]))
        })
    }

    pub(super) fn note_hanger(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        let hanger = |entry: Option<&Entry>| Some((entry?.slashed_parent.clone()?, entry?.id));
        if let Some(old) = hanger(old) {
            self.models.hangers.remove(&old);
        }
        self.models.hangers.extend(hanger(new));
    }

    /// Follows a change to one entry, which may be a model's or name a part.
    pub(super) fn update_parts_near(&mut self, entry: &Entry) {
        if !(self.models.asked_for.is_empty()
            && self.slashed.is_empty()
            && self.models.hangers.is_empty())
        {
            let named =
                [Some(&entry.spelling), entry.slashed_parent.as_ref()].into_iter().flatten();
            for owner in named.flat_map(|spelling| owners_in(spelling)).chain([entry.id]) {
                self.update_parts(owner);
            }
        }
    }

    /// Follows a change to everything whose id begins with `spelling/`, or to everything at all.
    pub(super) fn update_parts_under(&mut self, spelling: Option<&str>) {
        let named = self.named_ids(spelling).flat_map(owners_in);
        let mut owners: Vec<_> = named
            .chain(self.models.asked_for.iter().copied().filter(|it| {
                spelling.is_none() || !self.contains(*it) || self.instance_of(*it).is_some()
            }))
            .collect();
        owners.sort_unstable();
        owners.dedup();
        for owner in owners {
            self.update_parts(owner);
        }
    }

    pub(super) fn close_models(&mut self) {
        for owner in Vec::from_iter(self.models.parts.keys().copied()) {
            for id in self.close_model(owner) {
                self.update_tree_place(id);
            }
        }
    }

    /// The ids with a `/` that entries override or hang on.
    fn named_ids(&self, under: Option<&str>) -> impl Iterator<Item = &str> {
        let (first, past) = under.map_or(("".into(), "\u{10ffff}".into()), ids_under);
        let hangers = self
            .models
            .hangers
            .range((first.clone(), EntityId::LEAST)..(past.clone(), EntityId::LEAST));
        let is_parentless = |id| self.sheet.get(id).is_some_and(|entry| entry.parent.is_none());
        let own = self.slashed.range(first..past).filter(move |(_, id)| is_parentless(**id));
        own.map(|(spelling, _)| &**spelling).chain(hangers.map(|(parent, _)| &**parent))
    }

    fn reading_of(&self, owner: EntityId) -> Option<Reading> {
        let model = self.read::<Model>(owner).filter(|it| !it.path.is_empty());
        let file =
            self.resolve(&model.filter(|_| self.contains(owner) && !self.is_part(owner))?.path);
        Some(Reading {
            file: locate(&file).unwrap_or(file),
            scale_bits: self
                .read::<ModelImport>(owner)
                .unwrap_or_default()
                .usable_scale()
                .to_bits(),
            depth: PrefabDepth(self.prefab_depth(owner).map_or(1, |it| it.0.saturating_add(1))),
        })
    }

    /// Opens, closes or renews an entity's model, as the scene now needs.
    fn update_parts(&mut self, owner: EntityId) {
        let wanted = self.wanted_reading(owner);
        let held = self.models.parts.get(&owner).map(|(reading, _)| reading);
        if held == wanted.as_ref().map(|(reading, _)| reading) {
            return;
        }
        let mut touched = self.close_model(owner);
        if let Some((reading, nodes)) = wanted {
            let templates = self.prefabs.nodes.templates(&reading, &nodes);
            let parts = self.admit_parts(owner, &templates);
            touched.extend(&parts);
            self.models.asked_for.insert(owner);
            self.models.parts.insert(owner, (reading, parts));
        }
        for id in touched {
            self.update_tree_place(id);
        }
        self.break_cycle(owner);
    }

    fn wanted_reading(&mut self, owner: EntityId) -> Option<(Reading, Arc<Nodes>)> {
        let (spelling, is_asked_for) =
            (self.spelling(owner)?.to_owned(), self.models.asked_for.contains(&owner));
        if !is_asked_for {
            self.named_ids(Some(&spelling)).next()?;
        }
        let reading = self.reading_of(owner)?;
        let nodes = self.prefabs.nodes.nodes(&reading.file).filter(|it| it.refusal.is_none())?;
        let names_a_node = |id: &str| nodes.has(id[spelling.len() + 1..].trim_end_matches(TAKEN));
        let is_wanted = is_asked_for || self.named_ids(Some(&spelling)).any(names_a_node);
        let has_room =
            self.models.parts.contains_key(&owner) || self.outline.len() < limits::ENTITIES;
        (is_wanted && has_room).then_some((reading, nodes))
    }

    /// Returns the parts that it had.
    fn close_model(&mut self, owner: EntityId) -> Vec<EntityId> {
        let mut parts =
            self.models.parts.remove(&owner).map(|(_, parts)| parts).unwrap_or_default();
        // A prefab's member may have taken the id since.
        parts.retain(|id| self.prefabs.member(*id).is_some_and(|it| it.owner == Some(owner)));
        for id in &parts {
            self.prefabs.dismiss(*id);
        }
        parts
    }

    fn admit_parts(&mut self, owner: EntityId, templates: &[Arc<Template>]) -> Vec<EntityId> {
        let outer = self.spelling(owner).unwrap_or_default().to_owned();
        let instance = self.instance_of(owner).unwrap_or(owner);
        let (mut ids, mut admitted) = (FxHashMap::<&str, EntityId>::default(), Vec::new());
        for (place, template) in (1 << 64..).zip(templates) {
            let mut spelling = format!("{outer}/{}", template.spelling);
            let mut id = EntityId::new(&spelling);
            let is_entity = self.sheet.get(id).is_some_and(|entry| entry.parent.is_some());
            if !self.is_part(id) && (is_entity || self.prefabs.member(id).is_some()) {
                spelling += TAKEN;
                id = EntityId::new(&spelling);
            }
            ids.insert(&template.spelling, id);
            // The prefab that holds the model may have opened it already.
            if self.prefabs.member(id).is_none() {
                let parent = template.parent.as_deref().and_then(|it| ids.get(it).copied());
                let rank = Rank::new(f32::NEG_INFINITY, place);
                let tree_place = TreePlace { parent: parent.or(Some(owner)), rank };
                let (spelling, template, owner) =
                    (spelling.into(), Arc::clone(template), Some(owner));
                self.prefabs.enrol(id, Member { instance, owner, spelling, tree_place, template });
                admitted.push(id);
            }
        }
        admitted
    }
}

/// The entities that an id could name a part of.
fn owners_in(spelling: &str) -> impl Iterator<Item = EntityId> {
    spelling.match_indices('/').map(|(at, _)| EntityId::new(&spelling[..at]))
}
