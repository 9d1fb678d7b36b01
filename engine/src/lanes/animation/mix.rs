//! A clip as it plays, with any second one that is kept in step with it.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::assets::clip::{Property, Track};
use crate::assets::{Clip, ModelData};

/// A clip that ends less than this share of its model's size from where it began stays in place.
const LEAST_TRAVEL: f32 = 0.02;

/// A clip of one model.
#[derive(Clone)]
pub(super) struct Layer {
    pub clip: Arc<Clip>,
    /// If its travel moves the entity instead.
    pub root: Option<Box<Root>>,
}

/// The topmost node that a clip carries along the ground.
#[derive(Clone)]
pub(super) struct Root {
    pub track: Track,
    /// From its translations to the model.
    frame: Affine3A,
}

impl Layer {
    pub fn new(model: &ModelData, name: &str, has_root_motion: bool) -> Option<Self> {
        let clip = Arc::clone(model.clip(name)?);
        let root = if has_root_motion { Root::find(model, &clip).map(Box::new) } else { None };
        Some(Self { clip, root })
    }

    /// How far it has carried the model after so many rounds, which need not be whole.
    fn travel(&self, rounds: f64) -> Vec3 {
        let Some(root) = &self.root else { return Vec3::ZERO };
        let (duration, whole) = (self.clip.duration, rounds.floor());
        root.travel(duration) * whole as f32 + root.travel((rounds - whole) as f32 * duration)
    }
}

impl Root {
    fn find(model: &ModelData, clip: &Clip) -> Option<Self> {
        let root = |track: &Track| {
            let above =
                std::iter::successors(model.nodes[track.node].parent, |it| model.nodes[*it].parent);
            let scale = Affine3A::from_scale(Vec3::splat(model.clip_scale));
            let frame = above.fold(scale, |below, node| model.nodes[node].local * below);
            Self { track: track.clone(), frame }
        };
        let moves = clip
            .tracks
            .iter()
            .filter(|it| it.property == Property::Translation && it.times.len() > 1);
        let least = LEAST_TRAVEL * model.bounds.size().max_element();
        let travelling = moves.map(root).filter(|root| root.travel(clip.duration).length() > least);
        travelling.min_by_key(|root| root.track.node)
    }

    /// From the clip's start, along the ground.
    fn travel(&self, time: f32) -> Vec3 {
        let moved = self.track.at(time) - self.track.at(0.0);
        self.frame.transform_vector3(moved.truncate()).with_y(0.0)
    }

    /// The same, in the terms of its track.
    pub fn travel_as_keyed(&self, time: f32) -> Vec3 {
        let keyed = self.frame.matrix3.inverse() * self.travel(time);
        if keyed.is_finite() { keyed } else { Vec3::ZERO }
    }
}

#[derive(Clone)]
pub(super) struct Mix {
    pub first: Layer,
    pub second: Option<Layer>,
    /// How much of the second there is.
    pub blend: f32,
    /// In the first clip. It has more digits than an `Animator`, so that it never drifts.
    pub time: f64,
    pub speed: f32,
    pub is_looping: bool,
}

/// What a step of time has done to a mix.
#[derive(Default)]
pub(super) struct Stride {
    pub has_ended: bool,
    /// In the model's space.
    pub travel: Vec3,
}

impl Mix {
    fn duration(&self) -> f64 {
        self.first.clip.duration.into()
    }

    /// Seconds of the first clip for each that passes. Two clips go round together, at a pace
    /// between their own.
    pub fn rate(&self) -> f64 {
        let (own, speed) = (self.duration(), f64::from(self.speed));
        let other = self.second.as_ref().map_or(own, |it| it.clip.duration.into());
        let both = own + (other - own) * f64::from(self.blend);
        if both > 0.0 && own > 0.0 { speed * own / both } else { 0.0 }
    }

    /// The moment of the first clip that is shown at `time`.
    pub fn within(&self, time: f64) -> f64 {
        match self.duration() {
            duration if (0.0..duration).contains(&time) => time,
            duration if self.is_looping && duration > 0.0 => time.rem_euclid(duration),
            duration => time.clamp(0.0, duration),
        }
    }

    /// The seconds until it reaches the end that it is going toward.
    pub fn seconds_left(&self) -> f64 {
        let rate = self.rate();
        if rate > 0.0 { (self.duration() - self.time) / rate } else { self.time / rate.abs() }
    }

    pub fn is_moving(&self) -> bool {
        self.rate() != 0.0 && (self.is_looping || self.seconds_left() > 0.0)
    }

    #[inline]
    pub fn advance(&mut self, seconds: f64) -> Stride {
        let (from, to) = (self.time, self.time + self.rate() * seconds);
        if from == to {
            return Stride::default();
        }
        self.time = self.within(to);
        let passes_an_end = to >= self.duration() || to < 0.0 || to == 0.0 && !self.is_looping;
        let mut stride = Stride {
            has_ended: passes_an_end && (self.is_looping || self.time != from),
            ..Stride::default()
        };
        if self.first.root.is_some() || self.second.as_ref().is_some_and(|it| it.root.is_some()) {
            let [from, to] =
                [from, if self.is_looping { to } else { self.time }].map(|it| it / self.duration());
            let travel = |layer: &Layer| layer.travel(to) - layer.travel(from);
            stride.travel = travel(&self.first);
            if let Some(second) = &self.second {
                stride.travel = stride.travel.lerp(travel(second), self.blend);
            }
        }
        stride
    }
}
