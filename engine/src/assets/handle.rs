//! Counted references to assets.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::core::Diagnostic;

/// How far an asset has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadState {
    /// Its file is being read for the first time.
    Loading,
    /// It has data.
    Ready,
    /// Its file is missing or was refused. It loads once the file is put right.
    Failed,
}

/// A reference to an asset, which stays in memory while any handle to it does.
pub struct Handle<T>(pub(super) Arc<Shared<T>>);

pub(super) struct Shared<T> {
    path: Option<PathBuf>,
    content: RwLock<Content<T>>,
}

pub(super) struct Content<T> {
    pub data: Option<Arc<T>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Shared<T> {
    pub(super) fn read(&self) -> RwLockReadGuard<'_, Content<T>> {
        self.content.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write(&self) -> RwLockWriteGuard<'_, Content<T>> {
        self.content.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Handle<T> {
    /// A handle to data that was made in code.
    pub fn new(data: impl Into<Arc<T>>) -> Self {
        Self::holding(None, Some(data.into()))
    }

    pub(super) fn holding(path: Option<PathBuf>, data: Option<Arc<T>>) -> Self {
        let content = RwLock::new(Content { data, diagnostics: Vec::new() });
        Self(Arc::new(Shared { path, content }))
    }

    /// The data that last loaded well. A reload puts another `Arc` here.
    pub fn get(&self) -> Option<Arc<T>> {
        self.0.read().data.clone()
    }

    /// How far the asset has come.
    pub fn state(&self) -> LoadState {
        let content = self.0.read();
        match content.data {
            Some(_) => LoadState::Ready,
            None if content.diagnostics.is_empty() => LoadState::Loading,
            None => LoadState::Failed,
        }
    }

    /// The file, unless the data was made in code.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// What was wrong when the file was last read.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.0.read().diagnostics.clone()
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("path", &self.path()).field("state", &self.state()).finish()
    }
}
