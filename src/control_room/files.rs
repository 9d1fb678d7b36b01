//! Recording, opening and exporting traces. Whole files are handled off the UI's thread.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use khora_engine::control::Record;
use khora_engine::core::Diagnostic;
use khora_engine::sdk::Engine;

use super::{ControlRoom, Look, Recording};
use crate::trace::{self, Format, Origin, TraceWriter};

pub(super) type Job = JoinHandle<Result<Done, Diagnostic>>;

pub(super) enum Done {
    Opened(Box<OpenedTrace>, Vec<Diagnostic>),
    Exported(PathBuf),
}

pub(super) struct OpenedTrace {
    pub(super) path: PathBuf,
    pub(super) recording: Recording,
    origin: Origin,
}

pub(super) struct Recorded {
    path: PathBuf,
    /// On the engine's clock. While it goes on, it has no end.
    times: Range<f64>,
}

impl ControlRoom {
    /// Starts to write every frame and round to `path`.
    pub(crate) fn record_to(&mut self, path: &Path, engine: &mut Engine) -> Result<(), Diagnostic> {
        self.stop_recording()?;
        self.check_output(path, engine)?;
        let mut writer = TraceWriter::create(path)?;
        // The round in force explains the frames that come before the next one.
        if let Some(round) = self.live.rounds().back() {
            writer.begin(|| Origin::of(engine))?;
            writer.write(&Record::Round(Box::new(round.record.as_ref().clone())))?;
        }
        self.writer = Some(writer);
        let start = self.live.last_frame().map_or(0.0, |frame| frame.time_s.next_up());
        self.recorded = Some(Recorded { path: path.to_owned(), times: start..f64::MAX });
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) -> Result<(), Diagnostic> {
        if let Some(mut writer) = self.writer.take() {
            if let Some(recorded) = &mut self.recorded {
                recorded.times.end = self.live.times().end.next_up();
            }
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

    /// What that trace says that it is of.
    pub(crate) fn opened_origin(&self) -> Option<&Origin> {
        self.opened.as_ref().map(|opened| &opened.origin)
    }

    /// The part of the shown history that exports cover, unless that is all of it.
    pub(crate) fn recorded_times(&self) -> Option<Range<f64>> {
        let times = &self.recorded.as_ref().filter(|_| self.opened.is_none())?.times;
        Some(times.start..times.end.min(self.live.times().end.next_up()))
    }

    /// Whether a trace is being read or exported.
    pub(crate) fn is_busy(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub(super) fn open_trace(&mut self, path: PathBuf) {
        self.start(move || {
            let mut recording = Recording::default();
            let rest = trace::read(&path, |record| recording.push(record))?;
            if recording.last_frame().is_none() {
                return Err(Diagnostic::error("this trace holds no frames").in_file(path));
            }
            Ok(Done::Opened(
                Box::new(OpenedTrace { path, recording, origin: rest.origin }),
                rest.warnings,
            ))
        });
    }

    pub(super) fn export(
        &mut self,
        format: Format,
        path: PathBuf,
        engine: &mut Engine,
    ) -> Result<(), Diagnostic> {
        self.check_output(&path, engine)?;
        let origin = self.opened_origin().cloned().unwrap_or_else(|| Origin::of(engine));
        let times = self.recorded_times();
        let mut shared = self.recording().share(times.clone().unwrap_or(f64::MIN..f64::MAX));
        // A long recording outlasts the history, and only its file has all of it.
        let is_outlasted = times.is_some_and(|it| !self.live.has_frames_since(it.start));
        let file = self.recorded.as_ref().filter(|_| is_outlasted).map(|it| it.path.clone());
        self.start(move || {
            if let Some(file) = file {
                trace::check_apart(&file, &path)?;
                let mut whole = Recording::default();
                trace::read(&file, |record| whole.push(record))?;
                shared = whole.share(f64::MIN..f64::MAX);
            }
            trace::save((&origin, &shared.entries()), format, &path).map(|()| Done::Exported(path))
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
