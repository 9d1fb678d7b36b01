//! All that the user can do to the scene.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::Affine3A;
use khora_engine::reflect::{AssetPath, FieldPath, Value};
use khora_engine::scene::{Document, Edit, EditError, EntityId};

use super::{Addition, Ids};

/// One part of one component, on several entities.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldAddress {
    pub ids: Ids,
    pub component: &'static str,
    pub path: FieldPath,
    /// If it is a field of this material's file instead.
    pub file: Option<Rc<Path>>,
}

impl FieldAddress {
    pub fn new(ids: Ids, component: &'static str, path: FieldPath) -> Self {
        Self { ids, component, path, file: None }
    }
}

type Change = dyn Fn(&mut Edit<'_>) -> Result<(), EditError>;

/// An edit that is given as code.
#[derive(Clone)]
pub(crate) struct CustomEdit {
    label: String,
    change: Rc<Change>,
}

impl CustomEdit {
    pub fn new(
        label: &str,
        change: impl Fn(&mut Edit<'_>) -> Result<(), EditError> + 'static,
    ) -> Self {
        Self { label: label.into(), change: Rc::new(change) }
    }

    /// It joins any open gesture, so that all a tool's edits are one step under the first one's label.
    pub(super) fn apply(&self, document: &mut Document) -> Result<(), EditError> {
        if document.gesture().is_none() {
            document.begin_gesture(&self.label);
        }
        document.edit(&self.label, |edit| {
            khora_engine::core::contain(|| Ok((self.change)(edit))).unwrap_or_else(|fault| {
                Err(EditError::Invalid(format!("{} has failed: {fault}", self.label)))
            })
        })
    }
}

impl PartialEq for CustomEdit {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.change, &other.change)
    }
}

impl std::fmt::Debug for CustomEdit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.label)
    }
}

/// Those that name no entities act on the selection.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EditAction {
    Undo,
    Redo,
    GoTo(usize),
    SelectAll,
    Copy,
    Cut,
    Paste(String),
    Delete,
    Hide(Option<EntityId>),
    Lock(Option<EntityId>),
    /// At a pose in the world, and under a parent.
    Add(Addition, Affine3A, Option<EntityId>),
    /// The same while it is dragged or drawn. It stays if the gesture is committed.
    Preview(Addition, Affine3A, Option<EntityId>),
    Rename(EntityId, String),
    Reparent {
        ids: Ids,
        parent: Option<EntityId>,
        before: Option<EntityId>,
    },
    /// These four go on as one step for as long as a button is held.
    Set(FieldAddress, Value),
    /// Each entity gets a value of its own.
    SetEach(FieldAddress, Vec<(EntityId, Value)>),
    Pose(&'static str, Vec<(EntityId, Affine3A)>),
    Custom(CustomEdit),
    AbortGesture,
    SetFile(FieldAddress, PathBuf),
    Reset(FieldAddress),
    AddComponent(Ids, &'static str),
    RemoveComponent(Ids, String),
    Relink(AssetPath, PathBuf),
    MakePrefab(PathBuf),
    /// Puts an image or a material on one entity, or else on the selection.
    Paint(Option<EntityId>, PathBuf),
    MakeMaterial(PathBuf),
    ApplyOverride(FieldAddress),
    ApplyOverrides,
    RevertOverrides,
    Unpack,
}

pub(super) fn stop_first() -> EditError {
    EditError::Invalid("Stop playing to edit the scene".into())
}
