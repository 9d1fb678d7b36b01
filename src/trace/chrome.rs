//! The Trace Event format, which Perfetto and Chrome's own tools read.
//!
//! A trace knows how long each part of a frame took but not when it began, so every slice starts
//! with its frame, on a track of its own.

use std::io::{self, Write};

use khora_engine::control::{FrameRecord, RoundRecord};
use serde_json::{Map, Value, json};

use super::Entry;
use super::figures::megabytes;

const PROCESS: u32 = 1;

pub(super) fn write(entries: &[Entry<'_>], out: &mut impl Write) -> io::Result<()> {
    let process = json!({"ph": "M", "name": "process_name", "pid": PROCESS, "tid": 0, "ts": 0, "cat": "__metadata", "args": {"name": "Khora"}});
    write!(out, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}")?;
    let mut events = Events { out, tracks: Vec::new() };
    let mut rounds = Vec::new();
    for entry in entries {
        match entry {
            Entry::Round(round) => rounds.push(*round),
            Entry::Frame(frame) => {
                rounds.drain(..).try_for_each(|round| events.round(round, frame.time_s))?;
                events.frame(frame)?;
            }
        }
    }
    rounds.into_iter().try_for_each(|round| events.round(round, round.time_s))?;
    writeln!(out, "\n]}}")
}

struct Track {
    name: String,
    /// When its last slice ends, in microseconds.
    free_at: u64,
}

struct Events<'a, W> {
    out: &'a mut W,
    tracks: Vec<Track>,
}

impl<W: Write> Events<'_, W> {
    fn frame(&mut self, frame: &FrameRecord) -> io::Result<()> {
        let at = microseconds(frame.time_s);
        let outlook = &frame.outlook;
        let about = json!({
            "frame": frame.frame, "phase": outlook.phase, "thermal": outlook.thermal,
            "battery": outlook.battery, "forced": frame.forced,
        });
        let name = if frame.missed { "missed frame" } else { "frame" };
        self.slice("frames", name, at, frame.busy_ms(), about)?;
        let (mut cpu, mut gpu, mut vram) = (Map::new(), Map::new(), Map::new());
        for (agent, part) in frame.agents.iter() {
            let (strategy, gpu_ms) = (part.strategy.as_str(), part.gpu_ms.unwrap_or(0.0));
            let about = json!({"frame": frame.frame, "health": part.health});
            self.slice(&format!("{agent} CPU"), strategy, at, part.cpu_ms, about.clone())?;
            self.slice(&format!("{agent} GPU"), strategy, at, gpu_ms, about)?;
            cpu.insert(agent.to_string(), part.cpu_ms.into());
            gpu.insert(agent.to_string(), gpu_ms.into());
            vram.insert(agent.to_string(), megabytes(part.vram_bytes).into());
        }
        cpu.insert("(unowned)".into(), frame.unowned_cpu_ms.into());
        gpu.insert("(unowned)".into(), frame.unowned_gpu_ms.into());
        let budget = json!({"cpu": outlook.budget_ms, "gpu": outlook.gpu_budget_ms});
        self.counter("budget ms", at, budget)?;
        self.counter("multiplier", at, json!({"value": outlook.multiplier}))?;
        self.counter("CPU ms", at, cpu.into())?;
        self.counter("GPU ms", at, gpu.into())?;
        self.counter("VRAM MB", at, vram.into())
    }

    fn round(&mut self, round: &RoundRecord, time_s: f64) -> io::Result<()> {
        let grants: Map<_, _> = (round.grants.iter())
            .map(|(agent, grant)| (agent.to_string(), grant.strategy.as_str().into()))
            .collect();
        let track = self.free_track("rounds", 0)?;
        self.event(json!({
            "ph": "i", "s": "t", "cat": "round", "name": round.trigger.label(), "pid": PROCESS,
            "tid": track + 1, "ts": microseconds(time_s),
            "args": {"round": round.round, "reason": round.reason, "grants": grants},
        }))
    }

    fn slice(&mut self, track: &str, name: &str, at: u64, ms: f32, args: Value) -> io::Result<()> {
        let duration = microseconds(f64::from(ms) / 1e3);
        if duration == 0 {
            return Ok(());
        }
        let index = self.free_track(track, at)?;
        self.tracks[index].free_at = at.saturating_add(duration);
        self.event(json!({
            "ph": "X", "cat": "frame", "name": name, "pid": PROCESS, "tid": index + 1,
            "ts": at, "dur": duration, "args": args,
        }))
    }

    fn counter(&mut self, name: &str, at: u64, values: Value) -> io::Result<()> {
        self.event(json!({
            "ph": "C", "cat": "frame", "name": name, "pid": PROCESS, "tid": 0, "ts": at,
            "args": values,
        }))
    }

    /// Readers drop slices that overlap on one track, as those of a headless run's missed frames
    /// would, so such a slice goes on another track of the same name.
    fn free_track(&mut self, name: &str, at: u64) -> io::Result<usize> {
        let free = self.tracks.iter().position(|track| track.free_at <= at && track.name == name);
        if let Some(index) = free {
            return Ok(index);
        }
        self.tracks.push(Track { name: name.to_owned(), free_at: 0 });
        self.event(json!({
            "ph": "M", "cat": "__metadata", "name": "thread_name", "pid": PROCESS,
            "tid": self.tracks.len(), "ts": 0, "args": {"name": name},
        }))?;
        Ok(self.tracks.len() - 1)
    }

    fn event(&mut self, event: Value) -> io::Result<()> {
        write!(self.out, ",\n{event}")
    }
}

fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_keep_their_length_and_never_overlap_on_a_track() {
        let frames: Vec<_> = [25.0, 4.0, 4.0]
            .into_iter()
            .enumerate()
            .map(|(index, cpu_ms)| {
                let mut frame = FrameRecord::default();
                (frame.time_s, frame.cpu_ms) = (index as f64 * 0.02, cpu_ms);
                frame
            })
            .collect();
        let mut text = Vec::new();
        write(&frames.iter().map(Entry::Frame).collect::<Vec<_>>(), &mut text).unwrap();
        let trace: Value = serde_json::from_slice(&text).unwrap();
        let slices = trace["traceEvents"].as_array().unwrap().iter().filter(|e| e["ph"] == "X");
        let found: Vec<_> =
            slices.map(|e| ["tid", "ts", "dur"].map(|key| e[key].as_u64().unwrap())).collect();
        assert_eq!(found, [[1, 0, 25_000], [2, 20_000, 4_000], [1, 40_000, 4_000]]);
    }
}
