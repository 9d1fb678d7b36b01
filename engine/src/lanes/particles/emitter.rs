//! What one entity has sent out. Only when and where is kept: the GPU works out the rest.

use std::collections::VecDeque;

use glam::{Affine3A, Quat, Vec3};

use crate::assets::{Assets, Bounds, Handle, ModelData, Sprite};
use crate::components::Particles;
use crate::core::within;

/// Past this many, an emitter's oldest go early.
const MOST_ALIVE: u32 = 1_000_000;
const LONGEST_LIFE: f32 = 600.0;
/// What moves farther than this in a frame was put somewhere, and leaves no trail.
const LONGEST_STRIDE: f32 = 10.0;
/// How long a previewed burst is gone before it comes again, in seconds.
const PREVIEW_REST: f64 = 0.4;

/// Particles that left at even times, from even places along a line.
#[derive(Clone, Copy)]
pub(crate) struct Puff {
    /// The first one's number, which decides all that is random about it.
    pub first: u32,
    pub count: u32,
    pub from: Vec3,
    pub to: Vec3,
    pub turn: Quat,
    /// When the first left, and how long after it the next did.
    pub began: f64,
    pub interval: f64,
}

pub(crate) struct Emitter {
    pub settings: Particles,
    pub seed: u32,
    pub image: Option<Handle<Sprite>>,
    pub model: Option<Handle<ModelData>>,
    /// The oldest first. Their numbers follow on from each other.
    pub puffs: VecDeque<Puff>,
    pub importance: f32,
    /// How many of them are drawn, from 0 to 1.
    pub share: f32,
    /// Around all that it has sent.
    pub bounds: Bounds,
    sent: u32,
    /// The parts of a particle that time and distance have earned.
    owed: [f64; 2],
    /// Where it last was, while it is emitting.
    last_place: Option<Vec3>,
}

impl Emitter {
    pub fn new(seed: u32) -> Self {
        Self {
            settings: Particles::default(),
            seed,
            image: None,
            model: None,
            puffs: VecDeque::new(),
            importance: 1.0,
            share: 1.0,
            bounds: Bounds::EMPTY,
            sent: 0,
            owed: [0.0; 2],
            last_place: None,
        }
    }

    pub fn adopt(&mut self, settings: &Particles, assets: &mut Assets) {
        if self.settings.image != settings.image {
            self.image = (!settings.image.is_empty()).then(|| assets.load(settings.image.as_str()));
        }
        if self.settings.model != settings.model {
            self.model = (!settings.model.is_empty()).then(|| assets.load(settings.model.as_str()));
        }
        // A script may switch it in every frame, which should not copy its lists.
        self.settings.emitting = settings.emitting;
        if self.settings != *settings {
            self.settings = settings.clone();
        }
    }

    pub fn lifetime(&self) -> f32 {
        within(self.settings.lifetime, 0.01, LONGEST_LIFE)
    }

    pub fn alive(&self) -> u32 {
        self.puffs.front().map_or(0, |oldest| self.sent - oldest.first)
    }

    /// The most that one of them measures across, in metres.
    pub fn widest(&self) -> f32 {
        let model = self.model.as_ref().and_then(Handle::get);
        let own =
            model.map_or(1.0, |it| 2.0 * it.bounds.min.abs().max(it.bounds.max.abs()).length());
        within(self.settings.sizes.iter().copied().fold(0.0, f32::max) * own, 0.0, 1e4)
    }

    fn rate(&self) -> f64 {
        within(self.settings.rate, 0.0, MOST_ALIVE as f32 / self.lifetime()).into()
    }

    pub fn burst(&mut self, pose: &Affine3A, count: u32, now: f64) {
        let at = pose.translation.into();
        self.send(count, (at, at), turn_of(pose), (now, 0.0));
    }

    pub fn rest(&mut self) {
        self.last_place = None;
    }

    /// Sends what is due for the `delta` seconds up to `now`.
    pub fn emit(&mut self, pose: &Affine3A, now: f64, delta: f64) {
        let (at, turn, rate) = (Vec3::from(pose.translation), turn_of(pose), self.rate());
        if self.last_place.is_none() {
            self.burst(pose, self.settings.burst, now - delta);
        }
        let last = self.last_place.replace(at);
        let last = last.filter(|last| last.distance(at) < LONGEST_STRIDE).unwrap_or(at);
        let trail = within(self.settings.trail, 0.0, 1e4) * last.distance(at);
        let earned = [rate * delta, trail.into()];
        let [by_time, by_distance] = [0, 1].map(|kind| self.owed[kind] + earned[kind]);
        let first_due = now - delta + (1.0 - self.owed[0]) / rate;
        self.owed = [by_time.fract(), by_distance.fract()];
        self.send(by_time as u32, (last, at), turn, (first_due, 1.0 / rate));
        self.send(by_distance as u32, (last, at), turn, (now - delta, delta / by_distance));
    }

    /// Shows it as if it had stood there for ever, with its burst coming again and again.
    pub fn preview(&mut self, pose: &Affine3A, now: f64) {
        let (at, life) = (Vec3::from(pose.translation), f64::from(self.lifetime()));
        // A trail is shown as if it moved at a walk.
        let rate = self.rate().max(within(self.settings.trail, 0.0, 1e3).into());
        self.puffs.clear();
        if self.settings.burst > 0 && (rate == 0.0 || !self.settings.emitting) {
            self.sent = 0;
            let age = (now + life / 3.0) % (life + PREVIEW_REST);
            self.burst(pose, self.settings.burst, now - age);
        } else if rate > 0.0 {
            let oldest = (now * rate).floor();
            self.sent = (oldest % f64::from(u32::MAX / 4)) as u32;
            let count = (life * rate).ceil() as u32 + 1;
            self.send(count, (at, at), turn_of(pose), (oldest / rate - life, 1.0 / rate));
        }
    }

    fn send(&mut self, count: u32, (from, to): (Vec3, Vec3), turn: Quat, times: (f64, f64)) {
        let (count, (began, interval)) = (count.min(MOST_ALIVE), times);
        if count == 0 || !(from.is_finite() && to.is_finite() && turn.is_finite()) {
            return;
        }
        if self.sent > u32::MAX / 2 {
            (self.sent, self.puffs) = Default::default();
        }
        let goes_on = |last: &&mut Puff| {
            // Bursts of one moment all die at once, so only apart can the oldest go early.
            let has_room = interval > 0.0 || last.count + count <= MOST_ALIVE;
            let due = last.began + last.interval * f64::from(last.count);
            (last.from, last.to, last.turn, last.interval) == (to, from, turn, interval)
                && from == to
                && has_room
                && (due - began).abs() < 1e-4
        };
        match self.puffs.back_mut().filter(goes_on) {
            Some(last) => last.count += count,
            None => self.puffs.push_back(Puff {
                first: self.sent,
                count,
                from,
                to,
                turn,
                began,
                interval,
            }),
        }
        self.sent += count;
        while self.alive() > MOST_ALIVE && self.puffs.len() > 1 {
            self.puffs.pop_front();
        }
    }

    /// Forgets those that have had their time, and measures the rest.
    pub fn age(&mut self, now: f64) {
        let life = self.lifetime();
        while let Some(oldest) = self.puffs.front_mut() {
            let overdue = now - f64::from(life) - oldest.began;
            let dead = if overdue > 0.0 { (overdue / oldest.interval).ceil() as u32 } else { 0 };
            if dead < oldest.count {
                if oldest.from == oldest.to {
                    oldest.began += oldest.interval * f64::from(dead);
                    (oldest.first, oldest.count) = (oldest.first + dead, oldest.count - dead);
                }
                break;
            }
            self.puffs.pop_front();
        }
        let Particles { velocity, gravity, drag, area, .. } = self.settings;
        let coasting = if drag > 0.0 { life.min(1.0 / drag) } else { life };
        let reach = velocity.length() * coasting + (area.length() + self.widest()) / 2.0;
        let fall = Vec3::NEG_Y * gravity * coasting * life * if drag > 0.0 { 1.0 } else { 0.5 };
        let Bounds { min, max } = Bounds::around(self.puffs.iter().flat_map(|it| [it.from, it.to]));
        self.bounds = Bounds { min: min.min(min + fall) - reach, max: max.max(max + fall) + reach };
    }
}

fn turn_of(pose: &Affine3A) -> Quat {
    let [x, y] = [pose.x_axis, pose.y_axis].map(Vec3::from);
    let (Some(x), Some(z)) = (x.try_normalize(), x.cross(y).try_normalize()) else {
        return Quat::IDENTITY;
    };
    Quat::from_rotation_axes(x, z.cross(x), z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bursts_of_one_moment_keep_to_the_limit() {
        let mut emitter = Emitter::new(0);
        for _ in 0..3 {
            emitter.burst(&Affine3A::IDENTITY, MOST_ALIVE, 0.0);
        }
        assert_eq!(emitter.alive(), MOST_ALIVE);
    }
}
