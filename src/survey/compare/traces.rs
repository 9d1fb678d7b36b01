//! Two traces, part by part.

use std::path::Path;

use khora_engine::control::Record;
use khora_engine::core::Diagnostic;

use super::{Comparison, Pair, Verdict};
use crate::survey::times::Times;
use crate::trace::{self, Origin};

/// Neighbouring frames are alike, so the noise is taken from so many parts of each trace.
const PARTS: usize = 10;
const LEAST_FRAMES: usize = 3;
/// What drifts between two runs cannot be seen within either. It is taken to be twice the unrest of
/// the more restless run, but between these shares, since uneven work looks like unrest too.
const LEAST_DRIFT: f32 = 0.05;
const MOST_DRIFT: f32 = 0.25;
/// A stretch is too short for the load to change much. A spell holds work that only some frames do.
const STRETCH_FRAMES: usize = 20;
const SPELL_FRAMES: usize = 4;

#[derive(Default)]
struct Run {
    origin: Origin,
    frames: Vec<Times>,
    missed: usize,
    utility: f32,
}

impl Run {
    fn read(path: &Path, notes: &mut Vec<String>) -> Result<Self, Diagnostic> {
        let mut run = Self::default();
        let read = trace::read(path, |record| match record {
            Record::Frame(frame) if !frame.still => {
                run.frames.push(Times::of(&frame));
                run.missed += usize::from(frame.missed);
                run.utility += frame.agents.values().map(|it| it.utility).sum::<f32>();
            }
            _ => {}
        })?;
        if run.frames.len() < LEAST_FRAMES {
            let cause = format!("a trace needs at least {LEAST_FRAMES} frames to be compared");
            return Err(Diagnostic::error(cause).in_file(path));
        }
        notes.extend(read.warnings.iter().map(ToString::to_string));
        Ok(Self { origin: read.origin, ..run })
    }

    /// The mean of a part, without its slowest tenth.
    fn part(&self, part: usize, parts: usize) -> Times {
        let count = self.frames.len();
        let mut frames = self.frames[part * count / parts..(part + 1) * count / parts].to_vec();
        frames.sort_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        frames.truncate(frames.len() - frames.len() / 10);
        let mean = |of: fn(&Times) -> f32| frames.iter().map(of).sum::<f32>() / frames.len() as f32;
        Times {
            cpu_ms: mean(|it| it.cpu_ms),
            gpu_ms: mean(|it| it.gpu_ms),
            frame_ms: mean(|it| it.frame_ms),
        }
    }

    /// The share by which `usual_ms` is above the quickest spell of each stretch. Whatever else the
    /// machine does only lengthens frames, so a busy one shows here.
    fn unrest(&self, usual_ms: f32) -> f32 {
        let spell_ms = |spell: &[Times]| spell.iter().map(|it| it.frame_ms).sum::<f32>();
        let quickest_ms = |stretch: &[Times]| {
            stretch.windows(SPELL_FRAMES).map(spell_ms).fold(f32::MAX, f32::min)
        };
        let stretches = self.frames.chunks_exact(STRETCH_FRAMES);
        let frames = stretches.len() * SPELL_FRAMES;
        usual_ms * frames as f32 / stretches.map(quickest_ms).sum::<f32>().max(1e-6) - 1.0
    }

    fn a_frame(&self, total: f32) -> f32 {
        total / self.frames.len() as f32
    }
}

pub(crate) fn compare_traces(paths: [&Path; 2]) -> Result<Comparison, Diagnostic> {
    let mut notes = Vec::new();
    let (a, b) = (Run::read(paths[0], &mut notes)?, Run::read(paths[1], &mut notes)?);
    let count = PARTS.min(a.frames.len()).min(b.frames.len());
    let parts: Vec<_> = (0..count).map(|part| [&a, &b].map(|run| run.part(part, count))).collect();
    let [a_ms, b_ms] =
        [0, 1].map(|run| parts.iter().map(|it| it[run].frame_ms).sum::<f32>() / count as f32);
    let unrest = a.unrest(a_ms).max(b.unrest(b_ms));
    let drift = (2.0 * unrest).clamp(LEAST_DRIFT, MOST_DRIFT);

    // As shares, so that a change by one factor is no noise in a run whose load varies.
    let shares: Vec<_> = parts.iter().map(|[a, b]| b.frame_ms / a.frame_ms.max(1e-6)).collect();
    let (mean, freedom) = (shares.iter().sum::<f32>() / count as f32, count as f32 - 1.0);
    let deviation = (shares.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / freedom).sqrt();
    // Student's t, for one chance in twenty.
    let deviations = 1.96 + 2.4 / freedom + 4.4 / freedom.powi(2);
    let noise = (deviations * deviation / (count as f32).sqrt()).max(drift);

    let pair = |(part, [a, b]): (usize, [Times; 2])| {
        let verdict = Verdict::of(b.frame_ms - a.frame_ms, (2.0 * noise) * a.frame_ms);
        Pair { label: format!("Part {} of {count}", part + 1), place: None, a, b, verdict }
    };
    notes.extend(differences(&a, &b));
    if drift > 2.0 * LEAST_DRIFT {
        notes.push(
            "Frame times are uneven, as on a busy machine. Comparing the scenes finds smaller changes."
                .to_owned(),
        );
    }
    Ok(Comparison {
        names: paths.map(|it| it.file_name().unwrap_or_default().to_string_lossy().into_owned()),
        pairs: parts.into_iter().enumerate().map(pair).collect(),
        noise_ms: noise * a_ms,
        notes,
    })
}

fn differences(a: &Run, b: &Run) -> Vec<String> {
    let [missed, utility] = [
        [a, b].map(|it| 100.0 * it.a_frame(it.missed as f32)),
        [a, b].map(|it| it.a_frame(it.utility)),
    ];
    let mut notes = vec![format!("Missed frames go from {:.1}% to {:.1}%.", missed[0], missed[1])];
    if (utility[0] - utility[1]).abs() >= 0.5 {
        notes.push(format!(
            "The mean utility goes from {:.1} to {:.1}, so the times are of different quality. Pin \
             the strategies to compare times alone.",
            utility[0], utility[1]
        ));
    }
    let facts =
        |run: &Run| [("adapters", run.origin.adapter.clone()), ("sizes", run.origin.size_text())];
    for ((what, first), (_, second)) in facts(a).into_iter().zip(facts(b)) {
        if let Some((first, second)) = first.zip(second).filter(|(first, second)| first != second) {
            notes.push(format!("The {what} differ: {first}, and {second}."));
        }
    }
    notes
}
