//! Finds what a scene refers to in vain: parents, members of prefabs, and files.

use super::format::{Entry, Findings, PARENT, PREFAB};
use super::text::excerpt;
use super::{Document, EntityId};
use crate::assets::locate;
use crate::core::{Diagnostic, Severity, likely_word};

/// Past this many entities, guessing which one was meant takes too long.
const GUESSING_LIMIT: usize = 5000;

/// An entry that leads nowhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum LooseEnd {
    MissingParent,
    Adrift,
    /// It overrides a member that its prefab lacks.
    IdleOverride,
    /// It names a part that its model lacks, and draws nothing itself.
    LostPart,
}

impl Document {
    /// Adds to `findings` what is wrong with a scene that has just been read.
    pub(super) fn check_references(&self, findings: &mut Findings) {
        for (entry, end) in self.loose_ends() {
            let at = enter_at_parent(entry, findings);
            findings.warn(at, || self.describe(entry, end));
        }
        if let Err(bad) = self.check_all_parents()
            && let Some(entry) = self.sheet.get(self.instance_of(bad.entity).unwrap_or(bad.entity))
        {
            let at = enter_at_parent(entry, findings);
            findings.error(at, || bad.cause);
        }
        self.check_files(findings);
    }

    pub(super) fn loose_ends(&self) -> impl Iterator<Item = (&Entry, LooseEnd)> {
        self.sheet.iter().filter_map(|entry| Some((&**entry, self.loose_end(entry)?)))
    }

    fn loose_end(&self, entry: &Entry) -> Option<LooseEnd> {
        match entry.parent {
            Some(_) if self.adrift.contains(&entry.id) => Some(LooseEnd::Adrift),
            Some(parent) => (!self.contains(parent)).then_some(LooseEnd::MissingParent),
            None if self.instance_of(entry.id).is_some() => None,
            None => {
                let Some(instance) = self.instance_named_in(&entry.spelling) else {
                    self.model_named_in(&entry.spelling)?;
                    let names = self.component_names(entry.id);
                    let draws =
                        names.iter().any(|it| ["Mesh", "Model", PREFAB].contains(&it.as_str()));
                    return (!draws).then_some(LooseEnd::LostPart);
                };
                // A prefab that cannot be read has its own warning.
                let is_read = !self.prefabs.problems.contains_key(&instance.id);
                (is_read && !self.contains(entry.id)).then_some(LooseEnd::IdleOverride)
            }
        }
    }

    pub(super) fn warning_of(&self, entry: &Entry, end: LooseEnd) -> Diagnostic {
        Diagnostic::warning(self.describe(entry, end)).about(&entry.spelling)
    }

    fn describe(&self, entry: &Entry, end: LooseEnd) -> String {
        let parent = entry.parent_spelling().unwrap_or_default();
        match end {
            LooseEnd::MissingParent => format!(
                "the parent \"{}\" does not exist, so this is shown as a root{}",
                excerpt(&parent),
                self.advice(&parent, entry.id)
            ),
            LooseEnd::Adrift => format!(
                "the parent \"{}\" lies under \"{}\" itself, which would be a cycle, so this is \
                 shown as a root; move that prefab's instance out from under it",
                excerpt(&parent),
                excerpt(&entry.spelling)
            ),
            LooseEnd::LostPart => {
                let Some((model, nodes, node)) = self.model_named_in(&entry.spelling) else {
                    return String::new();
                };
                match &nodes.refusal {
                    Some(cause) => format!("{} has no parts, as {cause}", model.path),
                    None => format!(
                        "{} has no part \"{}\", so this overrides nothing, and is kept as an entity{}",
                        model.path,
                        excerpt(node),
                        self.advice(&entry.spelling, entry.id)
                    ),
                }
            }
            LooseEnd::IdleOverride => {
                let instance = self.instance_named_in(&entry.spelling);
                let file = instance.and_then(|it| it.prefab.as_ref()).map_or("", |it| it.as_str());
                let inner = &entry.spelling[instance.map_or(0, |it| it.spelling.len() + 1)..];
                format!(
                    "{file} has no \"{}\", so this override does nothing{}",
                    excerpt(inner),
                    self.advice(&entry.spelling, entry.id)
                )
            }
        }
    }

    /// Offers the id that `asker` most likely meant by `typed`.
    fn advice(&self, typed: &str, asker: EntityId) -> String {
        let instance = self.instance_named_in(typed);
        let part = self.model_named_in(typed).and_then(|(_, nodes, node)| {
            let likely = likely_word(node, nodes.ids().take(GUESSING_LIMIT))?;
            Some(format!("{}{likely}", typed.strip_suffix(node)?))
        });
        let likely = match instance {
            _ if part.is_some() => part,
            // Only the part after the instance's id can be wrong.
            Some(instance) => {
                let members = self.prefabs.members_of(instance.id).iter().copied();
                self.likely_among(members, typed, instance.spelling.len() + 1)
            }
            None => {
                let others = self.sheet.iter().map(|it| it.id).filter(|id| *id != asker);
                let with_members = others.flat_map(|id| {
                    std::iter::once(id).chain(self.prefabs.members_of(id).iter().copied())
                });
                self.likely_among(with_members, typed, 0)
            }
        };
        likely.map(|id| format!("; did you mean \"{id}\"?")).unwrap_or_default()
    }

    /// The ids all begin with the first `shared` bytes of `typed`.
    fn likely_among(
        &self,
        ids: impl Iterator<Item = EntityId>,
        typed: &str,
        shared: usize,
    ) -> Option<String> {
        let (prefix, typed) = typed.split_at_checked(shared)?;
        let ids: Vec<_> = ids.take(GUESSING_LIMIT).filter(|id| self.contains(*id)).collect();
        let own_part = |id: &EntityId| self.spelling(*id)?.get(shared..);
        let named = ids.iter().find(|id| self.name(**id).is_some_and(|name| **name == *typed));
        let likely = named.and_then(own_part);
        let likely = likely.or_else(|| likely_word(typed, ids.iter().filter_map(own_part)))?;
        Some(format!("{prefix}{likely}"))
    }

    fn check_files(&self, findings: &mut Findings) {
        let mut assets = std::mem::take(&mut findings.assets);
        for (id, problem) in &self.prefabs.problems {
            let Some(entry) = self.sheet.get(*id) else { continue };
            if let Some(path) = &entry.prefab {
                assets.remove(path);
            }
            findings.enter(entry.text.origin(), Some(&entry.spelling));
            match problem.severity {
                Severity::Error => findings.error(entry.id_offset(), || problem.message.clone()),
                Severity::Warning => findings.warn(entry.id_offset(), || problem.message.clone()),
            }
        }
        for (path, (at, entity)) in assets {
            if locate(&self.resolve(&path)).is_none() {
                findings.enter(0, entity.as_deref());
                findings.warn(at, || format!("the file \"{path}\" is missing"));
            }
        }
    }
}

/// Returns where the entry names its parent, or else where its id is.
fn enter_at_parent(entry: &Entry, findings: &mut Findings) -> usize {
    findings.enter(entry.text.origin(), Some(&entry.spelling));
    entry.with_node(&[PARENT], |node| node.span().start).unwrap_or(entry.id_offset())
}
