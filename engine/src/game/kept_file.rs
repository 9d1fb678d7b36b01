//! A small JSON file of the player's, which is never left half written and never thrown away.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::assets::source;
use crate::infra::files::write_atomically;

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;
/// A game that saves in every frame writes no more often than this.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    values: T,
}

/// It is written off the frame thread. Dropping it waits for that.
pub(super) struct KeptFile(Option<(Sender<Vec<u8>>, JoinHandle<()>)>);

impl KeptFile {
    /// The file, and what it holds. One that cannot be read is put aside under another name.
    pub fn open<T: DeserializeOwned + Default>(path: PathBuf) -> (Self, T) {
        let values = match read(&path) {
            Ok(values) => values,
            Err(cause) => {
                let names =
                    (1..).map(|number| path.with_extension(format!("unread-{number}.json")));
                let aside = names.take(1000).find(|name| !name.exists()).unwrap_or_default();
                if let Err(error) = std::fs::rename(&path, &aside) {
                    tracing::error!(
                        "{}: {cause}, so nothing will be saved: {error}",
                        path.display()
                    );
                    return (Self(None), T::default());
                }
                tracing::warn!("{}: {cause}; it is kept as {}", path.display(), aside.display());
                T::default()
            }
        };
        let (sender, versions) = mpsc::channel();
        let thread = std::thread::Builder::new().name("khora-saves".into());
        (
            Self(thread.spawn(move || write_each(&path, &versions)).ok().map(|it| (sender, it))),
            values,
        )
    }

    pub fn write(&self, values: &impl Serialize) {
        let text = serde_json::to_vec(&Versioned { version: VERSION, values });
        if let Some(((sender, _), text)) = self.0.as_ref().zip(text.ok())
            && sender.send(text).is_err()
        {
            tracing::error!("The game's data can no longer be saved");
        }
    }
}

impl Drop for KeptFile {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            // If it has panicked, that has been reported.
            thread.join().ok();
        }
    }
}

fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T, String> {
    let bytes = match source::read(path, MOST_BYTES) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(T::default()),
        read => read.map_err(|error| format!("it {}", source::unreadable(error)))?,
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    match serde_json::from_str(&text).map_err(|error| format!("it is damaged: {error}"))? {
        Versioned { version: ..=VERSION, values } => Ok(values),
        Versioned { version, .. } => {
            Err(format!("it is of version {version}, and this game reads up to {VERSION}"))
        }
    }
}

fn write_each(path: &Path, versions: &Receiver<Vec<u8>>) {
    while let Ok(first) = versions.recv() {
        let latest = versions.try_iter().last().unwrap_or(first);
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        if let Err(error) = folder.and_then(|()| write_atomically(path, &latest)) {
            tracing::error!("{}: it cannot be written: {error}", path.display());
        }
        std::thread::sleep(WRITE_INTERVAL);
    }
}
