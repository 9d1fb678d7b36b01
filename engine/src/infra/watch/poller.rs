//! Notices when a path comes to lead to another folder.
//!
//! The system watches a folder, not a path. It says nothing when a folder further up is renamed or
//! a link is pointed elsewhere, nor when the folder is deleted while a process is working in it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use super::identity::Identity;
use super::news::{News, announce, lock};

const INTERVAL: Duration = Duration::from_secs(1);

/// Looks at every anchor once a second, on a thread that ends when this is dropped.
pub(super) struct FolderPoller {
    _alive: Sender<()>,
}

impl FolderPoller {
    pub fn start(news: &Arc<Mutex<News>>) -> io::Result<Self> {
        let ((alive, dropped), news) = (mpsc::channel(), Arc::clone(news));
        thread::Builder::new().name("khora-poller".into()).spawn(move || {
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                announce(&news, find_replaced(&news));
            }
        })?;
        Ok(Self { _alive: alive })
    }
}

/// Returns the paths whose folders have been replaced.
fn find_replaced(news: &Mutex<News>) -> BTreeSet<PathBuf> {
    // A slow drive must not be asked while the frame's thread waits for the lock.
    let folders: Vec<_> = lock(news).anchors.keys().cloned().collect();
    let mut concerned = BTreeSet::new();
    for folder in folders {
        let found = Identity::of(&folder);
        let news = &mut *lock(news);
        if let Some(anchor) = news.anchors.get_mut(&folder)
            && anchor.identity != found
        {
            anchor.identity = found;
            concerned.extend(anchor.dependants.iter().cloned());
            news.is_adrift = true;
        }
    }
    concerned
}
