//! Writing a file so that a failure at any point leaves the old one whole.

mod held;
mod lock;
mod windows_paths;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, PersistError};

use held::once_free;
pub use held::rename;
#[doc(hidden)]
pub use lock::FileLock;
use windows_paths::without_verbatim_prefix;
pub(crate) use windows_paths::{check_name, volume_of};

/// More links than this in a row are a loop.
const MOST_LINKS: usize = 40;

/// Writes beside `path`, syncs, and renames. It follows a symlink and keeps the permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_with(path, bytes, &mut || Ok(()))
}

/// The file that `path` leads to through any symlinks, which need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let start = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let end =
        std::iter::successors(Some(start), follow).take(MOST_LINKS).last().unwrap_or_default();
    match (end.parent().and_then(real_folder), end.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => end,
    }
}

/// The folder that `path` leads to, if there is one, spelt as people do.
#[doc(hidden)]
pub fn real_folder(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().map(without_verbatim_prefix)
}

/// Puts a finished `draft` in the place of `path`.
pub(crate) fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    // A failure gives the draft back, and dropping it then deletes it.
    let mut draft = Some(draft);
    once_free(|| match draft.take().map(|draft| draft.persist(path)) {
        Some(Err(PersistError { error, file })) => {
            draft = Some(file);
            Err(error)
        }
        _ => Ok(()),
    })
}

/// Whether both paths lead to one ordinary file, through any links and letter case.
#[doc(hidden)]
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // Comparing opens them, which would wait for ever on a pipe.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// `before_call` runs ahead of each system call, so that tests can fail each in turn.
fn write_with(
    path: &Path,
    bytes: &[u8],
    before_call: &mut dyn FnMut() -> io::Result<()>,
) -> io::Result<()> {
    check_name(path)?;
    let path = real_path(path);
    let folder = path.parent().unwrap_or(Path::new("."));
    let old = fs::metadata(&path).ok();
    if let Some(old) = &old {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // A rename asks only the folder's permission, so the file's own is tried here.
        let mut file = once_free(|| File::options().write(true).open(&path))?;
        if !old.is_file() {
            return file.write_all(bytes);
        }
    }
    before_call()?;
    let create = |path: &Path| File::create_new(path);
    let mut beside = tempfile::Builder::new().prefix(".khora-").make_in(folder, create)?;
    if let Some(old) = old {
        beside.as_file().set_permissions(old.permissions())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; for others the new file is simply theirs.
            fchown(beside.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
    }
    for part in bytes.chunks(1 << 20) {
        before_call()?;
        beside.as_file_mut().write_all(part)?;
    }
    before_call()?;
    beside.as_file().sync_all()?;
    before_call()?;
    put_in_place(beside, &path)?;
    // The new file is in place by now, and not every system can sync a folder.
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failing_each_call_in_turn_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.ron");
        fs::write(&path, "old").unwrap();
        let new = vec![b'n'; 3 << 20];
        let failures = (1..).take_while(|&failing| {
            let mut calls = 0;
            let mut fail = || {
                calls += 1;
                if calls == failing { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
            };
            let failed = write_with(&path, &new, &mut fail).is_err();
            assert!(fs::read(&path).unwrap() == if failed { b"old" } else { &new[..] });
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
            failed
        });
        assert_eq!(failures.count(), 6);
    }

    #[cfg(unix)]
    #[test]
    fn a_symlink_and_the_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("real.ron"), folder.path().join("link.ron"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real.ron", &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
