//! Files that are slow to make and can always be made again, kept in the user's cache folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

/// Past this, the files that have gone longest unused are deleted as a program first stores one.
const MOST_BYTES: u64 = 4 << 30;

static OWN: LazyLock<Option<Cache>> = LazyLock::new(|| {
    let folders = directories::ProjectDirs::from("", "", "Khora")?;
    Some(Cache { folder: folders.cache_dir().to_owned() })
});

/// A folder in which each file ends in the checksum of the rest.
pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// What was stored as `name`, unless it is missing or damaged.
    pub fn load(name: &str) -> Option<Vec<u8>> {
        OWN.as_ref()?.read(name)
    }

    /// A cache that cannot be written only costs time, so that is no error.
    pub fn store(name: &str, bytes: &[u8]) {
        static TRIMMED: std::sync::Once = std::sync::Once::new();
        let Some(cache) = OWN.as_ref() else { return };
        TRIMMED.call_once(|| cache.trim(MOST_BYTES));
        if let Err(error) = cache.write(name, bytes) {
            tracing::debug!("{name} is not cached in {}: {error}", cache.folder.display());
        }
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.folder.join(name);
        let mut bytes = fs::read(&path).ok()?;
        let (content, checksum) = bytes.split_last_chunk()?;
        if xxh3_64(content) != u64::from_le_bytes(*checksum) {
            return None;
        }
        bytes.truncate(content.len());
        // If its date cannot be set, it is only trimmed sooner.
        File::options()
            .append(true)
            .open(path)
            .and_then(|it| it.set_modified(SystemTime::now()))
            .ok();
        Some(bytes)
    }

    /// There is no sync, since the checksum finds what a crash has cut short.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.write_all(&xxh3_64(bytes).to_le_bytes())?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    fn trim(&self, most_bytes: u64) {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.ok()?;
            let facts = entry.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().filter_map(describe).collect();
        files.sort_unstable();
        let mut kept = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            kept += bytes;
            if kept > most_bytes {
                // Another program may have deleted it first.
                fs::remove_file(path).ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_any_byte_changed_or_cut_off_reads_as_missing() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, path) = (Cache { folder: folder.path().into() }, folder.path().join("a"));
        cache.write("a", b"some blocks").unwrap();
        assert_eq!(cache.read("a").unwrap(), b"some blocks");
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&changed, &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.read("a"), None);
            }
        }
    }

    #[test]
    fn trimming_keeps_what_was_read_most_lately() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into() };
        for (age, name) in [(30, "read"), (20, "old"), (10, "new")] {
            cache.write(name, &[0; 92]).unwrap();
            let file = File::options().append(true).open(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
        }
        cache.read("read").unwrap();
        cache.trim(200);
        let is_kept = ["read", "old", "new"].map(|name| cache.read(name).is_some());
        assert_eq!(is_kept, [true, false, true]);
    }
}
