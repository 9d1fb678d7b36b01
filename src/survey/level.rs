//! A survey: every place at top quality, then what the worst one gives up, and what costs there.

use khora_engine::control::FrameRecord;
use khora_engine::core::{AgentId, Diagnostic, StrategyId};

use super::costs::{Costs, measure_costs};
use super::floor::Floor;
use super::places::{Extent, Place};
use super::rig::{Care, Conditions, Quality, Rig};
use super::times::{Times, median};
use crate::trace::Origin;
use crate::trace::figures::{counted, megabytes, percent};

/// So many of the worst places are shown, each at another spot.
const WORST_SHOWN: usize = 4;
/// The greatest of many quick times is partly luck, so the worst are timed again: at most so many.
const MOST_RETIMED: usize = 10;

/// A place that takes this share more or less when it is timed again is worth a warning.
const UNSTEADY: f32 = 0.15;

/// Whether a place meets the target rate, and a device's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    AtTop,
    ByGivingWay,
    Never,
}

impl Fit {
    pub fn label(self) -> &'static str {
        match self {
            Self::AtTop => "holds",
            Self::ByGivingWay => "gives way",
            Self::Never => "misses",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Measured {
    pub place: Place,
    /// At top quality, but for pins.
    pub times: Times,
    pub vram_bytes: u64,
    /// At the lowest quality allowed, where that had to be tried.
    pub lowest: Option<Times>,
    pub fit: Fit,
    /// The time of the agents that could give way.
    tradable_ms: f32,
    is_thorough: bool,
}

/// An agent that is below its top at the worst place.
#[derive(Debug)]
pub(crate) struct Concession {
    pub agent: AgentId,
    pub top: StrategyId,
    pub strategy: StrategyId,
    pub scale: Option<f32>,
}

impl std::fmt::Display for Concession {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { agent, top, strategy, scale } = self;
        match top == strategy {
            true => write!(f, "{agent} stays at {top}")?,
            false => write!(f, "{agent} goes from {top} to {strategy}")?,
        }
        scale.map_or(Ok(()), |it| write!(f, " at {:.0}% of the resolution", 100.0 * it))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pictures {
    Taken,
    None,
}

#[derive(Debug)]
pub(crate) struct Survey {
    pub origin: Origin,
    pub conditions: Conditions,
    pub target_fps: f32,
    pub places: Vec<Measured>,
    /// Places in those, the worst first. There is at least one.
    pub worst: Vec<usize>,
    /// The usual share by which a place differed when it was timed again.
    pub unsteadiness: f32,
    pub floor: Option<Floor>,
    /// At the worst place.
    pub costs: Costs,
    pub given_up: Vec<Concession>,
    /// Of the `worst` at top quality, and of the first of them once it has given way.
    pub pictures: Vec<image::RgbImage>,
    pub picture_given_up: Option<image::RgbImage>,
}

impl Survey {
    pub fn worst_place(&self) -> &Measured {
        &self.places[self.worst[0]]
    }

    pub fn count(&self, fit: Fit) -> usize {
        self.places.iter().filter(|it| it.fit == fit).count()
    }

    pub fn fit(&self) -> Fit {
        self.places.iter().map(|it| it.fit).max().unwrap_or(Fit::AtTop)
    }

    pub fn caution(&self) -> Option<String> {
        (self.unsteadiness > UNSTEADY).then(|| {
            format!(
                "Times were unsteady, by about {}: this machine may be busy. To judge a change, \
                 compare the scenes rather than two surveys.",
                percent(self.unsteadiness)
            )
        })
    }

    pub fn verdict(&self) -> String {
        let device = self.conditions.device.as_ref().map(|it| format!(" on {}", it.name));
        let rate = format!("{} fps{}", self.target_fps, device.unwrap_or_default());
        let (all, count) = (counted(self.places.len() as u64, "place"), self.count(self.fit()));
        let top = if self.conditions.pins.is_empty() { "at top quality" } else { "as pinned" };
        match self.fit() {
            Fit::AtTop => format!("Holds {rate} {top}, measured in {all}."),
            Fit::ByGivingWay => format!("Holds {rate} by giving up quality in {count} of {all}."),
            Fit::Never => {
                format!("Misses {rate} in {count} of {all}, even at the lowest quality allowed.")
            }
        }
    }
}

pub(crate) async fn survey(
    mut rig: Rig,
    extent: Extent,
    pictures: Pictures,
) -> Result<Survey, Diagnostic> {
    let (found, floor) = rig.places(extent).await?;
    rig.start(&found[0].view).await?;
    let (count, mut places) = (found.len(), Vec::new());
    for place in found {
        rig.progress.set("Measuring places", places.len(), count);
        let frames = rig.visit(&place.view, Care::QUICK).await?;
        places.push(rig.judge(place, &frames));
    }
    let mut changes = Vec::new();
    for done in 0..MOST_RETIMED {
        let Some(at) = worst_of(&places).into_iter().find(|at| !places[*at].is_thorough) else {
            break;
        };
        rig.progress.set("Timing the worst again", done, MOST_RETIMED);
        let frames = rig.visit(&places[at].place.view, Care::THOROUGH).await?;
        let before_ms = places[at].times.frame_ms.max(1e-6);
        changes.extend(frames.iter().map(|it| (it.busy_ms() / before_ms - 1.0).abs()));
        places[at] = Measured { is_thorough: true, ..rig.judge(places[at].place.clone(), &frames) };
    }
    let (worst, mut taken) = (worst_of(&places), Vec::new());
    for at in worst.iter().filter(|_| pictures == Pictures::Taken) {
        rig.frame(&places[*at].place.view).await?;
        taken.push(rig.picture()?);
    }
    let view = places[worst[0]].place.view.clone();
    let costs = measure_costs(&mut rig, &view).await?.of_frame(places[worst[0]].times);

    rig.try_lowest(&mut places).await?;
    rig.progress.set("Negotiating at the worst place", 0, 1);
    let given_up = match places[worst[0]].fit {
        Fit::AtTop => None,
        Fit::ByGivingWay => Some(rig.negotiate(&view).await?),
        Fit::Never => Some(rig.frame(&view).await?),
    };
    let given_up = given_up.map(|frame| rig.concessions(&frame)).unwrap_or_default();
    let has_picture = pictures == Pictures::Taken && !given_up.is_empty();
    Ok(Survey {
        origin: Origin::of(&rig.engine),
        picture_given_up: if has_picture { Some(rig.picture()?) } else { None },
        target_fps: rig.target_fps,
        conditions: rig.conditions,
        pictures: taken,
        unsteadiness: median(changes),
        places,
        worst,
        floor,
        costs,
        given_up,
    })
}

fn worst_of(places: &[Measured]) -> Vec<usize> {
    let (mut order, mut worst) = (Vec::from_iter(0..places.len()), Vec::<usize>::new());
    order.sort_by(|a, b| places[*b].times.frame_ms.total_cmp(&places[*a].times.frame_ms));
    for at in order {
        let position = |at: usize| places[at].place.view.position;
        if worst.len() < WORST_SHOWN && worst.iter().all(|it| position(*it) != position(at)) {
            worst.push(at);
        }
    }
    worst
}

impl Rig {
    fn fits(&self, times: Times, frames: &[FrameRecord]) -> bool {
        let cap = self.conditions.device.as_ref().and_then(|it| it.vram_mb);
        let has_room =
            |it: &FrameRecord| cap.is_none_or(|cap| megabytes(it.vram_bytes) <= cap as f32);
        times.frame_ms <= self.target_ms() && frames.last().is_none_or(has_room)
    }

    fn judge(&self, place: Place, frames: &[FrameRecord]) -> Measured {
        let times = Times::usual(frames.iter().map(Times::of));
        let free = self.ranges.iter().filter(|it| it.top != it.lowest);
        let parts = free.filter_map(|it| frames.last()?.agents.get(it.agent));
        Measured {
            place,
            times,
            vram_bytes: frames.last().map_or(0, |it| it.vram_bytes),
            lowest: None,
            fit: if self.fits(times, frames) { Fit::AtTop } else { Fit::Never },
            tradable_ms: parts.map(|it| it.lane_ms + it.gpu_ms.unwrap_or(0.0)).sum(),
            is_thorough: false,
        }
    }

    /// Leaves the agents at their lowest, if any place does not fit at the top.
    async fn try_lowest(&mut self, places: &mut [Measured]) -> Result<(), Diagnostic> {
        let Some(first) = places.iter().find(|it| it.fit == Fit::Never) else { return Ok(()) };
        self.hold(Quality::Lowest);
        self.upload_all(&first.place.view).await?;
        let target_ms = self.target_ms();
        let may_fit = |it: &&mut Measured| {
            it.fit == Fit::Never && it.times.frame_ms - it.tradable_ms <= target_ms
        };
        let doubtful: Vec<_> = places.iter_mut().filter(may_fit).collect();
        let count = doubtful.len();
        for (done, measured) in doubtful.into_iter().enumerate() {
            self.progress.set("Trying the lowest quality", done, count);
            // One disturbed visit must not fail a level.
            for _ in 0..2 {
                let frames = self.visit(&measured.place.view, Care::QUICK).await?;
                let times = *measured.lowest.insert(Times::usual(frames.iter().map(Times::of)));
                if self.fits(times, &frames) {
                    measured.fit = Fit::ByGivingWay;
                }
                if measured.fit == Fit::ByGivingWay || times.frame_ms > 1.5 * target_ms {
                    break;
                }
            }
        }
        Ok(())
    }

    fn concessions(&self, frame: &FrameRecord) -> Vec<Concession> {
        let concession = |range: &super::rig::Range| {
            // One that has nothing to do and holds nothing gives nothing up.
            let part = frame.agents.get(range.agent).filter(|it| !it.idle || it.vram_bytes > 0)?;
            let (agent, top, strategy) = (range.agent, range.top, part.strategy);
            let scale = part.scale.filter(|it| *it < 1.0 && range.top != range.lowest);
            (strategy != top || scale.is_some()).then_some(Concession {
                agent,
                top,
                strategy,
                scale,
            })
        };
        self.ranges.iter().filter_map(concession).collect()
    }
}
