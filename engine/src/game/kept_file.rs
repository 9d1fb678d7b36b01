//! A small JSON file of the player's, which is never left half written and never thrown away.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::assets::player_files::{self, PlayerFile};
use crate::infra::files::write_atomically;

/// A game that saves in every frame writes no more often than this.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);

/// It is written off the frame thread. Dropping it waits for that.
pub(super) struct KeptFile(Option<(Sender<Vec<u8>>, JoinHandle<()>)>);

impl KeptFile {
    /// The file in `folder`, and what it holds. One that cannot be read is put aside under another name.
    pub fn open<T: PlayerFile>(folder: &Path) -> (Self, T) {
        let path = folder.join(T::STEM).with_extension("json");
        let is_new = path.try_exists().is_ok_and(|exists| !exists);
        let values = match if is_new { Ok(T::default()) } else { player_files::read(&path) } {
            Ok(values) => values,
            Err(problem) => {
                let names =
                    (1..).map(|number| path.with_extension(format!("unread-{number}.json")));
                let aside = names.take(1000).find(|name| !name.exists()).unwrap_or_default();
                if let Err(error) = std::fs::rename(&path, &aside) {
                    tracing::error!("{problem}, so nothing will be saved: {error}");
                    return (Self(None), T::default());
                }
                tracing::warn!("{problem}; it is kept as {}", aside.display());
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

    pub fn write(&self, values: &impl PlayerFile) {
        let text = player_files::encode(values);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::player_files::Choices;

    #[test]
    fn a_newer_file_and_a_damaged_one_are_both_put_aside_whole() {
        let folder = tempfile::tempdir().unwrap();
        let texts = [r#"{"version": 2, "slots": []}"#, r#"{"version": 1, "val"#];
        for text in texts {
            std::fs::write(folder.path().join("settings.json"), text).unwrap();
            let (file, choices) = KeptFile::open::<Choices>(folder.path());
            assert_eq!(choices, Choices::default());
            file.write(&choices);
        }
        let aside = |number| folder.path().join(format!("settings.unread-{number}.json"));
        assert_eq!([1, 2].map(|number| std::fs::read_to_string(aside(number)).unwrap()), texts);
    }
}
