//! Taking turns at a file among Khora's programs.
//!
//! A save replaces the file, and on Windows a lock keeps readers out, so the lock is on a hidden
//! file beside it. That lasts only for the turn, and one left by a crash is simply used again.

use std::cell::RefCell;
use std::fs::{self, File, TryLockError};
use std::io;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::{check_name, real_path};

/// So much of a file's name goes into its lock's, which must stay under 255 bytes.
const NAME_CHARACTERS: usize = 50;
const RETRY_INTERVAL: Duration = Duration::from_millis(2);

thread_local! {
    static HELD: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
}

/// While it lives, no other thread or Khora program saves the file. Hold it from reading a scene
/// to saving it, and no change falls between the two.
///
/// Where no lock can be had, as in a read-only folder, it holds nothing, and the save says why.
#[must_use]
pub struct FileLock {
    held: Option<(PathBuf, Handle)>,
    /// A thread may take its own lock again, so a lock stays on its thread.
    on_thread: PhantomData<*const ()>,
}

impl FileLock {
    /// Waits for this thread's turn at `file`, however long that takes.
    pub fn wait(file: &Path) -> Self {
        Self::holding(acquire(file, File::lock).unwrap_or_default())
    }

    /// Waits at most `patience`, so that a program that hangs in its turn does not hang this one.
    pub(crate) fn within(file: &Path, patience: Duration) -> io::Result<Self> {
        let deadline = Instant::now() + patience;
        match acquire(file, |lock| lock_by(lock, deadline)) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(error),
            held => Ok(Self::holding(held.unwrap_or_default())),
        }
    }

    fn holding(held: Option<(PathBuf, Handle)>) -> Self {
        if let Some((path, _)) = &held {
            HELD.with_borrow_mut(|all| all.push(path.clone()));
        }
        Self { held, on_thread: PhantomData }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        if let Some((path, _)) = &self.held {
            HELD.with_borrow_mut(|all| all.retain(|held| held != path));
            // One that stays does no harm.
            fs::remove_file(path).ok();
        }
    }
}

/// Gives `None` if this thread has the lock already, or `file` is a device or a pipe.
fn acquire(
    file: &Path,
    lock: impl Fn(&File) -> io::Result<()>,
) -> io::Result<Option<(PathBuf, Handle)>> {
    check_name(file)?;
    let file = real_path(file);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().take(NAME_CHARACTERS).collect();
    let path = file.with_file_name(format!(".{name}.khora-lock"));
    if HELD.with_borrow(|all| all.contains(&path)) || file.exists() && !file.is_file() {
        return Ok(None);
    }
    loop {
        // Another user's lock can only be read, which is enough to wait on it.
        let opened = File::options().create(true).append(true).read(true).open(&path);
        let handle = Handle::from_file(opened.or_else(|_| File::open(&path))?)?;
        if let Err(error) = lock(handle.as_file()) {
            if error.kind() != io::ErrorKind::TimedOut {
                // This drive has no locks, so nobody else is using the file.
                fs::remove_file(&path)?;
            }
            return Err(error);
        }
        // The last holder removes the file, and a lock on that one keeps nobody out.
        match Handle::from_path(&path) {
            Ok(current) if current == handle => return Ok(Some((path, handle))),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

fn lock_by(file: &File, deadline: Instant) -> io::Result<()> {
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                let cause = "another Khora program is still writing it";
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(RETRY_INTERVAL),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_keeps_other_threads_out_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("scene.ron");
        let is_free = || FileLock::within(&file, Duration::ZERO).is_ok();
        let is_free_for_others = || std::thread::scope(|it| it.spawn(is_free).join().unwrap());

        let turn = FileLock::wait(&file);
        assert!(is_free() && !is_free_for_others());
        drop(turn);
        assert!(is_free_for_others());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
