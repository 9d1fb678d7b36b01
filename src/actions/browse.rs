//! A request for the user to choose a file.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use super::Action;

/// What is to be chosen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Choice {
    ExistingFile,
    /// A file to write, with a suggested name. An empty one stands for the scene's.
    NewFile(String),
    Folder,
}

/// Shows a file dialog, and turns the chosen path into the action that follows.
#[derive(Clone)]
pub(crate) struct FileRequest {
    pub title: &'static str,
    pub choice: Choice,
    /// Without dots; the first is added to a new file's name that has none of them.
    pub extensions: Vec<&'static str>,
    /// The folder to start in, where the request knows better than the dialog.
    pub start: Option<PathBuf>,
    then: Rc<dyn Fn(PathBuf) -> Action>,
}

impl FileRequest {
    pub(crate) fn open(
        title: &'static str,
        extensions: &[&'static str],
        then: impl Fn(PathBuf) -> Action + 'static,
    ) -> Self {
        Self {
            title,
            choice: Choice::ExistingFile,
            extensions: extensions.into(),
            start: None,
            then: Rc::new(then),
        }
    }

    pub(crate) fn save(
        title: &'static str,
        extensions: &[&'static str],
        suggested: impl Into<String>,
        then: impl Fn(PathBuf) -> Action + 'static,
    ) -> Self {
        Self { choice: Choice::NewFile(suggested.into()), ..Self::open(title, extensions, then) }
    }

    pub(crate) fn folder(title: &'static str, then: impl Fn(PathBuf) -> Action + 'static) -> Self {
        Self { choice: Choice::Folder, ..Self::open(title, &[], then) }
    }

    pub(crate) fn action_for(&self, path: PathBuf) -> Action {
        (self.then)(path)
    }
}

/// The title tells requests apart, which is all that finding a command needs.
impl PartialEq for FileRequest {
    fn eq(&self, other: &Self) -> bool {
        self.title == other.title
    }
}

impl fmt::Debug for FileRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FileRequest").field(&self.title).finish()
    }
}
