//! Duplicates: one, the same again, or an array of them.

use glam::Affine3A;
use khora_engine::scene::{Edit, EditError, EntityId};

use super::placing::{MOST_IN_A_STROKE, too_many};
use super::{Outcome, refused};
use crate::session::Session;

/// One of the latest copies, and where its original stood.
pub(super) struct Duplicated {
    copy: EntityId,
    original: Affine3A,
}

/// Gives each of these new entities the next number of its name, if another has that name.
pub(in crate::session) fn number(edit: &mut Edit<'_>, ids: &[EntityId]) -> Result<(), EditError> {
    for id in ids {
        let Some(name) = edit.name(*id).cloned().filter(|name| !name.is_empty()) else { continue };
        edit.rename(*id, "")?;
        let free =
            if edit.find_named(&name).is_some() { edit.numbered(&name) } else { name.to_string() };
        edit.rename(*id, &free)?;
    }
    Ok(())
}

fn copy_moved(
    edit: &mut Edit<'_>,
    ids: &[EntityId],
    by: Affine3A,
) -> Result<Vec<EntityId>, EditError> {
    let copies = edit.duplicate(ids)?;
    number(edit, &copies)?;
    for copy in copies.iter().filter(|_| by != Affine3A::IDENTITY) {
        edit.set_world_pose(*copy, by * edit.world_pose(*copy))?;
    }
    Ok(copies)
}

impl Session {
    pub(super) fn duplicate(&mut self) -> Outcome {
        self.duplicate_moved(Affine3A::IDENTITY)
    }

    /// Whether the selection holds the latest duplicate.
    pub fn can_repeat_duplicate(&self) -> bool {
        self.level.duplicated.as_ref().is_some_and(|it| self.selection.contains(it.copy))
    }

    /// Moves the new copy as the last one has been moved from its original.
    pub(super) fn repeat_duplicate(&mut self) -> Outcome {
        let last = self.level.duplicated.as_ref().filter(|_| self.can_repeat_duplicate());
        let by = last.map(|it| self.document().world_pose(it.copy) * it.original.inverse());
        match by.filter(Affine3A::is_finite) {
            Some(by) => self.duplicate_moved(by),
            None => refused("Duplicate something and move the copy first"),
        }
    }

    fn duplicate_moved(&mut self, by: Affine3A) -> Outcome {
        let (ids, label) =
            (self.selection.ids().clone(), format!("Duplicate {}", self.selection_name()));
        let document = self.engine.document_mut();
        let original = document.world_pose(document.topmost(&ids).first().copied());
        let copies = document.edit(&label, |edit| copy_moved(edit, &ids, by))?;
        self.level.duplicated = copies.first().map(|copy| Duplicated { copy: *copy, original });
        Ok(Some(copies))
    }

    pub(super) fn array(&mut self, moves: &[Affine3A]) -> Outcome {
        let (ids, label) =
            (self.selection.ids().clone(), format!("Array of {}", self.selection_name()));
        let document = self.engine.document_mut();
        let each: usize = document.topmost(&ids).iter().map(|id| document.subtree(*id).len()).sum();
        if each * moves.len() > MOST_IN_A_STROKE {
            return refused(too_many());
        }
        document.edit(&label, |edit| {
            let mut all = ids.to_vec();
            for by in moves {
                all.extend(copy_moved(edit, &ids, *by)?);
            }
            Ok(Some(all))
        })
    }
}
