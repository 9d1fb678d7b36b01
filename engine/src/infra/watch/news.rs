//! What is being watched and what has changed, as the watcher and its threads share it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher};

use super::identity::Identity;

/// A burst of writes is reported once it has paused for this long.
const QUIET: Duration = Duration::from_millis(100);
/// A burst that never pauses is still reported this often.
const PATIENCE: Duration = Duration::from_secs(1);

/// Each pair holds a real path, then the path as the caller spelled it.
#[derive(Default)]
pub(super) struct News {
    pub files: BTreeSet<(PathBuf, PathBuf)>,
    pub folders: Vec<(PathBuf, PathBuf)>,
    /// The folders that the watches hang on, by the paths that led to them.
    pub anchors: BTreeMap<PathBuf, Anchor>,
    pub changed: BTreeSet<PathBuf>,
    /// A folder has been replaced, so the system is watching the old one.
    pub is_adrift: bool,
    pub waker: Option<Arc<dyn Fn() + Send + Sync>>,
}

pub(super) struct Anchor {
    /// `None` while there is no such folder.
    pub identity: Option<Identity>,
    /// The paths that rely on it, as the caller spelled them.
    pub dependants: BTreeSet<PathBuf>,
}

pub(super) fn lock(news: &Mutex<News>) -> MutexGuard<'_, News> {
    news.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn announce(news: &Mutex<News>, mut changed: BTreeSet<PathBuf>) {
    if changed.is_empty() {
        return;
    }
    let mut news = lock(news);
    news.changed.append(&mut changed);
    let waker = news.waker.clone();
    drop(news);
    if let Some(wake) = waker {
        wake();
    }
}

/// Starts a system watcher, and a thread that ends when that is dropped.
pub(super) fn listen(news: &Arc<Mutex<News>>) -> notify::Result<RecommendedWatcher> {
    let (sender, events) = mpsc::channel();
    let system = notify::recommended_watcher(sender)?;
    let news = Arc::clone(news);
    let thread = thread::Builder::new().name("khora-watch".into());
    thread.spawn(move || relay(&events, &news)).map_err(notify::Error::io)?;
    Ok(system)
}

fn relay(events: &Receiver<notify::Result<Event>>, news: &Mutex<News>) {
    let mut burst = BTreeSet::new();
    // When the burst began, and when it last grew.
    let mut times: Option<(Instant, Instant)> = None;
    loop {
        let due = times.map(|(began, grew)| (grew + QUIET).min(began + PATIENCE));
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        let next =
            if wait.is_zero() { Err(RecvTimeoutError::Timeout) } else { events.recv_timeout(wait) };
        match next {
            Ok(Ok(event)) => {
                let concerned = lock(news).concerned_by(&event);
                if !concerned.is_empty() {
                    let now = Instant::now();
                    times = Some((times.map_or(now, |(began, _)| began), now));
                    burst.extend(concerned);
                }
            }
            Ok(Err(error)) => tracing::debug!("A file watch failed: {error}"),
            Err(RecvTimeoutError::Timeout) => {
                times = None;
                announce(news, std::mem::take(&mut burst));
            }
            Err(RecvTimeoutError::Disconnected) => return announce(news, burst),
        }
    }
}

impl News {
    fn concerned_by(&self, event: &Event) -> Vec<PathBuf> {
        if event.need_rescan() {
            return self
                .files
                .iter()
                .chain(&self.folders)
                .map(|(_, given)| given.clone())
                .collect();
        }
        // Reading a file is an event too, and reporting it would reload for ever.
        if event.kind.is_access() {
            return Vec::new();
        }
        let mut concerned = Vec::new();
        // Windows tells of a folder too when a file in it changes, which is no news of the others.
        let is_touched =
            matches!(event.kind, EventKind::Modify(how) if !matches!(how, ModifyKind::Name(_)));
        for path in event.paths.iter().filter(|path| !(is_touched && path.is_dir())) {
            let files = self.files.range((path.clone(), PathBuf::new())..);
            let files = files.take_while(|(real, _)| real.starts_with(path));
            concerned.extend(files.map(|(_, given)| given.clone()));
            let under = |(real, given): &(PathBuf, PathBuf)| {
                path.strip_prefix(real).ok().map(|rest| given.join(rest))
            };
            concerned.extend(self.folders.iter().filter_map(under));
        }
        concerned
    }
}

#[cfg(test)]
mod tests {
    use notify::event::RenameMode;

    use super::*;

    #[test]
    fn a_touched_folder_is_no_news_of_its_files_but_a_renamed_one_is() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.glb");
        let news = News { files: [(file.clone(), file.clone())].into(), ..News::default() };
        let told = |how, path: &std::path::Path| {
            news.concerned_by(&Event::new(EventKind::Modify(how)).add_path(path.into()))
        };
        assert!(told(ModifyKind::Any, folder.path()).is_empty());
        assert_eq!(told(ModifyKind::Any, &file), [file.as_path()]);
        assert_eq!(told(ModifyKind::Name(RenameMode::To), folder.path()), [file]);
    }
}
