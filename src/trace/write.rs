//! Records a trace while the engine runs, off the frame's thread.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use khora_engine::control::Record;
use khora_engine::core::Diagnostic;

use super::Origin;
use super::previous::ReplacedTrace;
use super::save::{cannot_write, check_name, write_header, write_line};

const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
/// A disk that falls this far behind slows the engine down rather than losing records.
const QUEUE_LENGTH: usize = 8_192;

type Worker = (SyncSender<Record>, JoinHandle<io::Result<()>>);

/// An open trace file. Dropping it writes what is left.
pub(crate) struct TraceWriter {
    path: PathBuf,
    /// The file, until it has its header.
    unbegun: Option<File>,
    worker: Option<Worker>,
    previous: Option<ReplacedTrace>,
    header_bytes: u64,
}

impl TraceWriter {
    pub(crate) fn create(path: &Path) -> Result<Self, Diagnostic> {
        check_name(path)?;
        let previous =
            ReplacedTrace::set_aside(path).map_err(|error| cannot_write(path, &error))?;
        let file = match &previous {
            Some(previous) => previous.create_successor(),
            None => File::create(path),
        };
        let path = path.to_owned();
        let mut writer = Self { path, unbegun: None, worker: None, previous, header_bytes: 0 };
        writer.unbegun = Some(file.map_err(|error| writer.give_up(error))?);
        Ok(writer)
    }

    /// Writes the header, unless that is done. It waits until now for a picture's size to be known.
    pub(crate) fn begin(&mut self, origin: impl FnOnce() -> Origin) -> Result<(), Diagnostic> {
        let Some(file) = self.unbegun.take() else { return Ok(()) };
        self.start(file, &origin()).map_err(|error| self.give_up(error))
    }

    fn start(&mut self, mut file: File, origin: &Origin) -> io::Result<()> {
        let mut header = Vec::new();
        write_header(&mut header, origin)?;
        self.header_bytes = header.len() as u64;
        file.write_all(&header)?;
        let (sender, records) = mpsc::sync_channel(QUEUE_LENGTH);
        let is_replacing = self.previous.is_some();
        let work = move || {
            write_records(&records, BufWriter::new(&file))?;
            // Some drives tell of a full disk only now, and the earlier file is about to go.
            if is_replacing { file.sync_all() } else { Ok(()) }
        };
        self.worker = Some((sender, thread::Builder::new().name("trace".into()).spawn(work)?));
        Ok(())
    }

    fn give_up(&mut self, mut failure: io::Error) -> Diagnostic {
        if let Some(previous) = self.previous.take() {
            failure = previous.restore(&failure, self.header_bytes);
        }
        cannot_write(&self.path, &failure)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Queues a record. A failure of an earlier write is reported here, once.
    pub(crate) fn write(&mut self, record: &Record) -> Result<(), Diagnostic> {
        self.begin(Origin::default)?;
        match &self.worker {
            Some((sender, _)) if sender.send(record.clone()).is_err() => self.finish(),
            _ => Ok(()),
        }
    }

    /// Waits until every record is in the file.
    pub(crate) fn finish(&mut self) -> Result<(), Diagnostic> {
        self.begin(Origin::default)?;
        let Some((sender, thread)) = self.worker.take() else { return Ok(()) };
        drop(sender);
        let written = thread.join().unwrap_or_else(|_| Err(io::Error::other("its thread died")));
        if let Err(error) = written {
            return Err(self.give_up(error));
        }
        if let Some(previous) = self.previous.take() {
            previous.discard();
        }
        Ok(())
    }
}

impl Drop for TraceWriter {
    fn drop(&mut self) {
        if let Err(problem) = self.finish() {
            tracing::error!("{problem}");
        }
    }
}

fn write_records(records: &Receiver<Record>, mut file: impl Write) -> io::Result<()> {
    // With nothing to flush the thread sleeps, as an editor that is still must.
    while let Ok(first) = records.recv() {
        write_line(&mut file, &first)?;
        let deadline = Instant::now() + FLUSH_INTERVAL;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match records.recv_timeout(left) {
                Ok(record) => write_line(&mut file, &record)?,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => break,
            }
        }
        file.flush()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_reaches_the_file_although_no_other_follows() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.jsonl");
        std::fs::write(&path, "an earlier trace").unwrap();
        let mut writer = TraceWriter::create(&path).unwrap();
        writer.write(&Record::Frame(Box::default())).unwrap();
        let arrived = (0..600).any(|_| {
            thread::sleep(Duration::from_millis(50));
            std::fs::read_to_string(&path).unwrap().lines().count() == 2
        });
        assert!(arrived);
        writer.finish().unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_missing_folder_is_named_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let problem = TraceWriter::create(&folder.path().join("none/t.jsonl")).err().unwrap();
        assert!(problem.to_string().contains("t.jsonl: error: cannot be written"), "{problem}");
    }
}
