//! Moving along points.

use super::bodies::make_kinematic;
use crate::sdk::prelude::*;

/// What a mover does at its last point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum MoverEnd {
    /// It goes back the way it came.
    #[default]
    Return,
    /// It goes straight to where it started.
    Loop,
    /// It stays there.
    Stop,
}

/// Moves the entity from where it starts through some points. What stands on it rides along.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Mover {
    /// Each is counted from where it starts, along its parent's axes.
    #[field(unit = "m", step = 0.02)]
    pub points: Vec<Vec3>,
    /// How fast it goes, on average.
    #[field(min = 0.0, unit = "m/s", step = 0.05)]
    pub speed: f32,
    /// How long it stays at each point.
    #[field(min = 0.0, unit = "s", step = 0.05)]
    pub rest: f32,
    /// What it does at its last point.
    pub end: MoverEnd,
    /// It gathers speed and slows down between each two points.
    pub smooth: bool,
    /// Off, it stands still until a Trigger or a script switches it on.
    pub moving: bool,
    /// How long it has moved for, and how far that has taken it. There is none until it has begun.
    #[field(skip)]
    progress: Option<(f64, Vec3)>,
}

impl Default for Mover {
    fn default() -> Self {
        let (points, end) = (vec![Vec3::X * 4.0], MoverEnd::default());
        Self { points, speed: 2.0, rest: 0.5, end, smooth: true, moving: true, progress: None }
    }
}

pub(super) fn eased(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

impl Mover {
    /// From each point to the next, once round.
    fn legs(&self) -> impl Iterator<Item = (Vec3, Vec3)> + Clone {
        let back = if self.end == MoverEnd::Return { self.points.len() } else { 0 };
        let home = (self.end != MoverEnd::Stop).then_some(Vec3::ZERO);
        let stops =
            self.points.iter().chain(self.points[..back].iter().rev().skip(1)).copied().chain(home);
        std::iter::once(Vec3::ZERO).chain(stops.clone()).zip(stops)
    }

    fn offset_at(&self, seconds: f64) -> Vec3 {
        let going = |(from, to): (Vec3, Vec3)| from.distance(to) / self.speed.max(1e-6);
        let round = f64::from(self.legs().map(|leg| going(leg) + self.rest.max(0.0)).sum::<f32>());
        let mut left = if self.end == MoverEnd::Stop { seconds } else { seconds % round } as f32;
        let mut offset = Vec3::ZERO;
        for (from, to) in self.legs() {
            if left < going((from, to)) {
                let share = (left / going((from, to))).max(0.0);
                return from.lerp(to, if self.smooth { eased(share) } else { share });
            }
            (left, offset) = (left - going((from, to)) - self.rest.max(0.0), to);
        }
        offset
    }
}

/// It adds only its change to the transform, so that a bobber, a glide and a script can too.
pub(super) fn advance(game: &mut GameWorld<'_>) {
    let delta = game.delta();
    let new: Vec<_> = game
        .query::<(Entity, &Mover)>()
        .filter(|it| it.1.progress.is_none())
        .map(|it| it.0)
        .collect();
    for entity in new {
        make_kinematic(game, entity);
    }
    for (transform, mover) in game.query_mut::<(&mut Transform, &mut Mover)>() {
        let (seconds, before) = mover.progress.unwrap_or_default();
        let seconds = seconds + if mover.moving { delta.into() } else { 0.0 };
        let offset = Some(mover.offset_at(seconds)).filter(|it| it.is_finite()).unwrap_or(before);
        transform.translation += offset - before;
        mover.progress = Some((seconds, offset));
    }
}
