//! Two scenes take turns, frame by frame, so that whatever disturbs the machine disturbs both.

use std::time::{Duration, Instant};

use khora_engine::core::Diagnostic;

use super::{Comparison, Pair, Verdict};
use crate::survey::places::{Extent, Place};
use crate::survey::rig::Rig;
use crate::survey::times::{Times, deviation, deviation_of_median, median};

/// Pairs of frames: at each visit to a place, and in all of a pass over few places.
const PAIRS_A_VISIT: usize = 4;
const PAIRS_A_PASS: usize = 30;
/// More passes are made while the verdict is in doubt, but not past these.
const MOST_PASSES: usize = 12;
const PATIENCE: Duration = Duration::from_secs(45);
/// The deviations that a change must pass: the mean, and one of many places.
const MEAN_DEVIATIONS: f32 = 3.0;
const PLACE_DEVIATIONS: f32 = 4.0;
/// Two engines with one scene differ by up to this share for good, as their memory lies differently.
const LEAST_NOISE: f32 = 0.03;

/// Each of a place's pairs of frames.
#[derive(Default)]
struct Samples(Vec<[Times; 2]>);

impl Samples {
    fn of(&self, scene: usize) -> Times {
        Times::usual(self.0.iter().map(|pair| pair[scene]))
    }

    fn changes(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|[a, b]| b.frame_ms - a.frame_ms)
    }

    /// B's times at the machine's speed when A's were taken, going by the median of the pairs' ratios.
    fn b_beside_a(&self) -> Times {
        let ratios = || self.0.iter().map(|[a, b]| b.frame_ms.max(1e-6) / a.frame_ms.max(1e-6));
        // Of two in the middle, this favours neither.
        let ratio = (median(ratios()) / median(ratios().map(f32::recip))).sqrt();
        self.of(1).times(ratio * self.of(0).frame_ms / self.of(1).frame_ms.max(1e-6))
    }

    /// The standard deviation of the median change, by the changes on either side of it.
    fn own_deviation_ms(&self) -> f32 {
        let mut changes = Vec::from_iter(self.changes());
        changes.sort_unstable_by(f32::total_cmp);
        let below = (changes.len() - changes.len().isqrt()) / 2;
        let pair = changes.get(below).zip(changes.iter().nth_back(below));
        pair.map_or(0.0, |(low, high)| (high - low) / 2.0)
    }

    fn frame_ms(&self) -> f32 {
        self.of(0).frame_ms.midpoint(self.of(1).frame_ms).max(1e-6)
    }
}

/// The places are A's.
pub(crate) async fn compare_scenes(
    mut rigs: [Rig; 2],
    names: [String; 2],
    extent: Extent,
) -> Result<Comparison, Diagnostic> {
    let (places, _) = rigs[0].places(extent).await?;
    for rig in &mut rigs {
        rig.start(&places[0].view).await?;
    }
    let mut samples: Vec<_> = places.iter().map(|_| Samples::default()).collect();
    let (start, pairs) = (Instant::now(), PAIRS_A_VISIT.max(PAIRS_A_PASS / places.len()));
    let (mut passes, mut turn) = (0, 0);
    loop {
        for (done, (place, samples)) in places.iter().zip(&mut samples).enumerate() {
            let doing =
                if passes == 0 { "Comparing places" } else { "Comparing again, to be sure" };
            rigs[0].progress.set(doing, done, places.len());
            // Both get as many frames, so that they play alike.
            for scene in [0, 1, 1, 0] {
                rigs[scene].frame(&place.view).await?;
            }
            for _ in 0..pairs {
                let mut pair = [Times::default(); 2];
                for scene in [turn, 1 - turn] {
                    pair[scene] = Times::of(&rigs[scene].frame(&place.view).await?);
                }
                samples.0.push(pair);
                turn = 1 - turn;
            }
        }
        passes += 1;
        let mut comparison = conclude(&names, &places, &samples);
        if is_sure(&comparison) || passes == MOST_PASSES || start.elapsed() > PATIENCE {
            let size = places[0].view.size;
            comparison.notes.push(format!("Measured at {}×{}.", size.x, size.y));
            return Ok(comparison);
        }
    }
}

/// Whether more frames could hardly change the verdict.
fn is_sure(comparison: &Comparison) -> bool {
    let (change_ms, noise_ms) = (comparison.change_ms().abs(), comparison.noise_ms);
    let least_ms = LEAST_NOISE * comparison.mean(|it| it.a.frame_ms);
    change_ms > 2.0 * noise_ms || noise_ms <= least_ms && change_ms < noise_ms / 2.0
}

fn conclude(names: &[String; 2], places: &[Place], samples: &[Samples]) -> Comparison {
    // Noise grows with a frame's length, so it is pooled as a share of that.
    let shares = |it: &Samples| {
        let frame_ms = it.frame_ms();
        Vec::from_iter(it.changes().map(|change| change / frame_ms))
    };
    let shares: Vec<_> = samples.iter().map(shares).collect();
    let of_one = deviation(shares.iter().map(Vec::as_slice));
    let deviation_ms = |it: &Samples| {
        deviation_of_median(of_one * it.frame_ms(), it.0.len()).max(it.own_deviation_ms())
    };
    let pair = |(place, it): (&Place, &Samples)| {
        let noise_ms = (PLACE_DEVIATIONS * deviation_ms(it)).max(2.0 * LEAST_NOISE * it.frame_ms());
        let (a, b) = (it.of(0), it.b_beside_a());
        let verdict = Verdict::of(b.frame_ms - a.frame_ms, noise_ms);
        Pair { label: place.label(), place: Some(place.clone()), a, b, verdict }
    };
    let variance: f32 = samples.iter().map(|it| deviation_ms(it).powi(2)).sum();
    let mut comparison = Comparison {
        names: names.clone(),
        pairs: places.iter().zip(samples).map(pair).collect(),
        noise_ms: MEAN_DEVIATIONS * variance.sqrt() / places.len() as f32,
        notes: Vec::new(),
    };
    comparison.noise_ms =
        comparison.noise_ms.max(LEAST_NOISE * comparison.mean(|it| it.a.frame_ms));
    if let [only] = &mut comparison.pairs[..] {
        only.verdict = Verdict::of(only.change_ms(), comparison.noise_ms);
    }
    comparison
}

#[cfg(test)]
mod tests {
    use khora_engine::lanes::render::RenderView;

    use super::*;
    use crate::survey::places::Source;

    /// Frames stray by a tenth, and one in twenty is disturbed.
    fn verdicts(places: usize, pairs: usize, factor: f32) -> Vec<Verdict> {
        let mut random = fastrand::Rng::with_seed(places as u64);
        let place = Place { source: Source::Around, view: RenderView::new(glam::UVec2::ONE) };
        let mut frame = |usual_ms: f32| {
            let hitch = if random.u8(..20) == 0 { 3.0 } else { 1.0 };
            let frame_ms = usual_ms * hitch * (0.9 + 0.1 * (random.f32() + random.f32()));
            Times { frame_ms, ..Times::default() }
        };
        let mut verdict = || {
            let mut samples: Vec<_> = (0..places).map(|_| Samples::default()).collect();
            let mut pass = || {
                for (at, samples) in samples.iter_mut().enumerate() {
                    let ms = 5.0 + at as f32;
                    samples.0.extend((0..pairs).map(|_| [ms, ms * factor].map(&mut frame)));
                }
                conclude(&Default::default(), &vec![place.clone(); places], &samples)
            };
            // As with frames so slow that there is time for only three passes.
            let sure = (0..2).map(|_| pass()).find(is_sure);
            sure.unwrap_or_else(pass).verdict()
        };
        (0..200).map(|_| verdict()).collect()
    }

    #[test]
    fn noise_is_the_same_and_a_tenth_is_found() {
        for (places, pairs) in [(1, PAIRS_A_PASS), (20, PAIRS_A_VISIT)] {
            for (factor, right) in
                [(1.0, Verdict::Same), (1.1, Verdict::Slower), (0.9, Verdict::Faster)]
            {
                let count =
                    verdicts(places, pairs, factor).iter().filter(|it| **it == right).count();
                assert!(count >= 190, "{places} places, {factor} times: {count} of 200");
            }
        }
    }
}
