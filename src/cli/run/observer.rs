//! What a run does around each frame: its input, its summary and its trace.

use khora_engine::core::Diagnostic;
use khora_engine::sdk::Engine;

use super::input_file::{Recording, Replay};
use crate::trace::{Origin, Summary, TraceWriter};

pub(super) struct Observer {
    pub(super) summary: Summary,
    pub(super) trace: Option<TraceWriter>,
    pub(super) failure: Option<Diagnostic>,
    pub(super) replay: Option<Replay>,
    pub(super) recording: Option<Recording>,
    /// How many have begun.
    pub(super) frames: u64,
}

impl Observer {
    pub(super) fn begin_frame(&mut self, engine: &mut Engine) {
        if let Some(replay) = &mut self.replay {
            *engine.input_mut() = replay.input_at(self.frames);
        }
        if let Some(recording) = &mut self.recording {
            recording.note(self.frames, engine.input_mut());
        }
        self.frames += 1;
    }

    pub(super) fn observe(&mut self, engine: &mut Engine) {
        if let Some(trace) = &mut self.trace
            && let Err(problem) = trace.begin(|| Origin::of(engine))
        {
            (self.trace, self.failure) = (None, Some(problem));
        }
        engine.governor_mut().drain_records(|record| {
            self.summary.add(record);
            if let Some(trace) = &mut self.trace
                && let Err(problem) = trace.write(record)
            {
                (self.trace, self.failure) = (None, Some(problem));
            }
        });
    }
}
