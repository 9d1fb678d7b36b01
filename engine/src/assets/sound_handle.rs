//! A sound to play, however it is held.

use super::{Assets, Handle, LoadState, Sound, SoundData, importers};
use crate::core::Diagnostic;

/// A reference to a [`Sound`].
#[derive(Clone)]
pub(crate) enum SoundHandle {
    /// The game has loaded all of it ahead, or a plugin's importer reads it.
    Whole(Handle<SoundData>),
    /// Unless it is short.
    Streamed(Handle<Sound>),
}

impl SoundHandle {
    pub fn load(assets: &mut Assets, path: &str) -> Self {
        match assets.cached(path.as_ref()) {
            Some(handle) => Self::Whole(handle),
            None if importers::reads_as::<SoundData>(path.as_ref()) => {
                Self::Whole(assets.load(path))
            }
            None => Self::Streamed(assets.load(path)),
        }
    }

    pub fn get(&self) -> Option<Sound> {
        match self {
            Self::Whole(handle) => handle.get().map(Sound::Whole),
            Self::Streamed(handle) => handle.get().as_deref().cloned(),
        }
    }

    pub fn state(&self) -> LoadState {
        match self {
            Self::Whole(handle) => handle.state(),
            Self::Streamed(handle) => handle.state(),
        }
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match self {
            Self::Whole(handle) => handle.diagnostics(),
            Self::Streamed(handle) => handle.diagnostics(),
        }
    }
}
