//! Why an edit or a save was refused.

use std::io;
use std::path::PathBuf;

use crate::core::Diagnostic;
use crate::reflect::ReflectError;

/// Why an edit changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The scene has no such entity.
    #[error("the entity no longer exists")]
    NoSuchEntity,
    /// The named entity belongs to a prefab's instance.
    #[error("\"{0}\" is part of a prefab; edit the prefab itself, or unpack the instance first")]
    InsidePrefab(String),
    /// Anything else, in plain words.
    #[error("{0}")]
    Invalid(String),
}

impl From<ReflectError> for EditError {
    fn from(error: ReflectError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<SaveError> for EditError {
    fn from(error: SaveError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<EditError> for Diagnostic {
    fn from(error: EditError) -> Self {
        Self::error(error.to_string())
    }
}

/// Why a scene is still unsaved. The file is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// It has never been saved.
    #[error("the scene has no file yet")]
    Untitled,
    /// Somebody else has changed the file since it was read.
    #[error("{} has changed on disk since it was read", .0.display())]
    ChangedOutside(PathBuf),
    /// The system refused.
    #[error("{} could not be saved: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl From<SaveError> for Diagnostic {
    fn from(error: SaveError) -> Self {
        Self::error(error.to_string())
    }
}
