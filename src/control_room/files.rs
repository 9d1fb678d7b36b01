//! Recording, opening and exporting traces. Whole files are handled off the UI's thread.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use khora_engine::control::Record;
use khora_engine::core::Diagnostic;
use khora_engine::sdk::Engine;

use super::{ControlRoom, Look, Recording};
use crate::trace::{self, Format, TraceWriter};

pub(super) type Job = JoinHandle<Result<Done, Diagnostic>>;

pub(super) enum Done {
    Opened(Box<OpenedTrace>, Vec<Diagnostic>),
    Exported(PathBuf),
}

pub(super) struct OpenedTrace {
    pub(super) path: PathBuf,
    pub(super) recording: Recording,
}

impl ControlRoom {
    /// Starts to write every frame and round to `path`.
    pub(crate) fn record_to(&mut self, path: &Path, engine: &mut Engine) -> Result<(), Diagnostic> {
        self.stop_recording()?;
        self.check_output(path, engine)?;
        let mut writer = TraceWriter::create(path)?;
        // The round in force explains the frames that come before the next one.
        if let Some(round) = self.live.rounds().back() {
            writer.write(&Record::Round(Box::new(round.record.as_ref().clone())))?;
        }
        self.writer = Some(writer);
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) -> Result<(), Diagnostic> {
        if let Some(mut writer) = self.writer.take() {
            writer.finish()?;
            self.news.push(Ok(format!("Recorded {}", writer.path().display())));
        }
        Ok(())
    }

    /// The file that frames are being recorded to.
    pub(crate) fn recording_to(&self) -> Option<&Path> {
        self.writer.as_ref().map(TraceWriter::path)
    }

    /// The trace that the panels show in place of the live engine.
    pub(crate) fn opened_trace(&self) -> Option<&Path> {
        self.opened.as_ref().map(|opened| opened.path.as_path())
    }

    /// Whether a trace is being read or exported.
    pub(crate) fn is_busy(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub(super) fn open_trace(&mut self, path: PathBuf) {
        self.start(move || {
            let mut recording = Recording::default();
            let warnings = trace::read(&path, |record| recording.push(record))?;
            if recording.last_frame().is_none() {
                return Err(Diagnostic::error("this trace holds no frames").in_file(path));
            }
            Ok(Done::Opened(Box::new(OpenedTrace { path, recording }), warnings))
        });
    }

    pub(super) fn export(
        &mut self,
        format: Format,
        path: PathBuf,
        engine: &mut Engine,
    ) -> Result<(), Diagnostic> {
        self.check_output(&path, engine)?;
        let shared = self.recording().share();
        self.start(move || {
            trace::save(&shared.entries(), format, &path).map(|()| Done::Exported(path))
        });
        Ok(())
    }

    /// The panels hold only the end of a long trace, so they cannot stand in for its file.
    fn check_output(&self, path: &Path, engine: &mut Engine) -> Result<(), Diagnostic> {
        for trace in self.opened_trace().into_iter().chain(self.recording_to()) {
            trace::check_apart(trace, path)?;
        }
        engine.check_output(path)
    }

    fn start(&mut self, work: impl FnOnce() -> Result<Done, Diagnostic> + Send + 'static) {
        match thread::Builder::new().name("trace file".into()).spawn(work) {
            Ok(job) => self.jobs.push(job),
            Err(cause) => self.news.push(Err(Diagnostic::error(format!("no thread: {cause}")))),
        }
    }

    /// Takes the results of the jobs for which `is_due` holds, waiting for them if need be.
    pub(super) fn collect_jobs(&mut self, is_due: fn(&Job) -> bool) {
        while let Some(index) = self.jobs.iter().position(is_due) {
            let died = |_| Err(Diagnostic::error("the work on a trace ended early"));
            match self.jobs.remove(index).join().unwrap_or_else(died) {
                Ok(Done::Opened(opened, warnings)) => {
                    self.news.extend(warnings.into_iter().map(Err));
                    self.opened = Some(opened);
                    self.source += 1;
                    self.look(Look::At(f64::MAX));
                }
                Ok(Done::Exported(path)) => self.news.push(Ok(format!("Wrote {}", path.display()))),
                Err(problem) => self.news.push(Err(problem)),
            }
        }
    }
}
