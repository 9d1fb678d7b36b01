//! Waiting for a file that another program holds. On Windows, scanners and indexers open each new
//! file for a moment, and until they let go it cannot be written, renamed or replaced.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// Windows' `ERROR_ACCESS_DENIED`, `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const HELD_CODES: [i32; 3] = [5, 32, 33];

/// [`fs::rename`], which waits a little for a program that holds either file.
#[doc(hidden)]
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    once_free(|| fs::rename(from, to))
}

/// Tries `call` again while its file is held.
pub(crate) fn once_free<T>(call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(if cfg!(windows) { &HELD_CODES } else { &[] }, PATIENCE, call)
}

fn retry<T>(
    codes: &[i32],
    patience: Duration,
    mut call: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let deadline = Instant::now() + patience;
    loop {
        match call() {
            Err(error) if error.raw_os_error().is_some_and(|code| codes.contains(&code)) => {
                if Instant::now() >= deadline {
                    let cause = format!("{error}; another program may have it open");
                    return Err(io::Error::new(error.kind(), cause));
                }
                thread::sleep(RETRY_INTERVAL);
            }
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_held_file_is_tried_again_and_only_for_a_while() {
        let outcome = |codes: &[i32], patience| {
            let mut failures = codes.iter().map(|code| io::Error::from_raw_os_error(*code));
            retry(&HELD_CODES, patience, || failures.next().map_or(Ok(()), Err))
        };
        assert!(outcome(&[32, 5, 33], Duration::from_secs(60)).is_ok());
        assert_eq!(outcome(&[32, 2], Duration::from_secs(60)).unwrap_err().raw_os_error(), Some(2));
        let given_up = outcome(&[32], Duration::ZERO).unwrap_err().to_string();
        assert!(given_up.ends_with("another program may have it open"), "{given_up}");
    }

    #[cfg(windows)]
    #[test]
    fn a_save_waits_for_a_scanner() {
        use std::os::windows::fs::OpenOptionsExt;
        /// Others may read; or read and write, but not replace.
        const SHARE_MODES: [u32; 2] = [1, 3];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.ron");
        for mode in SHARE_MODES {
            fs::write(&path, "old").unwrap();
            let scanner = fs::File::options().read(true).share_mode(mode).open(&path).unwrap();
            thread::spawn(move || {
                thread::sleep(Duration::from_millis(200));
                drop(scanner);
            });
            super::super::write_atomically(&path, b"new").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"new");
        }
    }
}
