//! The file in the Code panel. It is saved as soon as the typing rests, so there is nothing to lose.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use khora_engine::assets::read_text_file;
use khora_engine::core::Diagnostic;
use khora_engine::infra::files::write_atomically;
use khora_engine::infra::watch::Watcher;
use khora_engine::reflect::AssetKind;
use khora_engine::scene::GameFile;

/// It is saved once no key has come for the first, and in any case within the second.
const REST: Duration = Duration::from_millis(800);
const LONGEST_UNSAVED: Duration = Duration::from_secs(2);
/// Past this, laying the text out at every key is too slow.
const MOST_BYTES: u64 = 1 << 20;

pub(crate) struct CodeFile {
    pub path: PathBuf,
    /// With plain line ends.
    pub text: String,
    /// Why it cannot be edited here, if it cannot.
    pub refusal: Option<&'static str>,
    /// How often it has been asked for, and at which line last.
    pub visit: (u64, Option<u32>),
    /// What is wrong with it, if it is a game's file.
    pub problems: Vec<Diagnostic>,
    /// What the file held when it was last read or written.
    on_disk: String,
    /// The first and the latest key since then.
    typed: Option<(Instant, Instant)>,
    watcher: Watcher,
}

impl CodeFile {
    pub(super) fn open(
        path: PathBuf,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Diagnostic> {
        let mut watcher = Watcher::new();
        watcher.set_waker(wake);
        if path.is_file() {
            watcher.watch_file(&path);
        }
        let (text, on_disk, visit, problems) = Default::default();
        let mut code =
            Self { path, text, refusal: None, visit, problems, on_disk, typed: None, watcher };
        code.take(code.read()?);
        Ok(code)
    }

    pub fn is_script(&self) -> bool {
        AssetKind::of(&self.path) == Some(AssetKind::Script)
    }

    /// How long until it should be saved, if anything has been typed.
    pub fn time_to_saving(&self) -> Option<Duration> {
        let (first, latest) = self.typed?;
        Some((latest + REST).min(first + LONGEST_UNSAVED).saturating_duration_since(Instant::now()))
    }

    fn read(&self) -> Result<String, Diagnostic> {
        read_text_file(&self.path, MOST_BYTES)
    }

    fn take(&mut self, on_disk: String) {
        self.refusal = match on_disk.contains(char::REPLACEMENT_CHARACTER) {
            _ if !self.path.is_file() => {
                Some("It is built in. To change it, copy it into a new script.")
            }
            true => Some("It is not UTF-8, so saving it from here would lose letters."),
            false => None,
        };
        (self.text, self.on_disk, self.typed) = (on_disk.replace("\r\n", "\n"), on_disk, None);
        if !self.is_script() {
            self.problems = GameFile::open(&self.path)
                .map_or_else(|problem| vec![problem], |game| game.problems());
        }
    }

    pub(super) fn type_in(&mut self, text: String) {
        if self.refusal.is_none() {
            let now = Instant::now();
            (self.text, self.typed) =
                (text, Some((self.typed.map_or(now, |(first, _)| first), now)));
        }
    }

    pub(super) fn follow(&mut self) -> Result<(), Diagnostic> {
        // One that is gone for a moment, as some editors have it, keeps its text.
        if !self.watcher.changed().is_empty()
            && self.typed.is_none()
            && let Ok(on_disk) = self.read()
        {
            self.take(on_disk);
        }
        if self.time_to_saving().is_some_and(|time| time.is_zero()) { self.save() } else { Ok(()) }
    }

    pub(super) fn save(&mut self) -> Result<(), Diagnostic> {
        if self.typed.is_none() {
            return Ok(());
        }
        // If this fails it is tried again, but not in every frame.
        let later = Instant::now() + 5 * LONGEST_UNSAVED;
        self.typed = Some((later, later));
        let text = if self.on_disk.contains("\r\n") {
            self.text.replace('\n', "\r\n")
        } else {
            self.text.clone()
        };
        let theirs = self.read().ok().filter(|now| *now != self.on_disk);
        let ending = self.path.extension().unwrap_or_default().to_string_lossy();
        let mut beside =
            (1..).map(|number| self.path.with_extension(format!("mine-{number}.{ending}")));
        let file = theirs
            .as_ref()
            .and_then(|_| beside.find(|file| !file.exists()))
            .unwrap_or_else(|| self.path.clone());
        write_atomically(&file, text.as_bytes()).map_err(|error| {
            Diagnostic::error(format!("it could not be saved: {error}")).in_file(&file)
        })?;
        let is_apart = theirs.is_some();
        self.take(theirs.unwrap_or(text));
        if is_apart {
            let cause = format!(
                "something else has changed it, so what you typed is in {}",
                file.display()
            );
            return Err(Diagnostic::warning(cause).in_file(&self.path));
        }
        Ok(())
    }
}
