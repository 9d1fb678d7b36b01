//! Which folder a path leads to.

use std::path::Path;
use std::time::SystemTime;

/// Tells one folder from another without holding it open, which would keep its drive mounted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity {
    #[cfg(unix)]
    inode: (u64, u64),
    /// A deleted folder's inode is soon used again.
    created: Option<SystemTime>,
}

impl Identity {
    pub fn of(folder: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let about = folder.metadata().ok()?;
        Some(Self {
            #[cfg(unix)]
            inode: (about.dev(), about.ino()),
            created: about.created().ok(),
        })
    }
}
