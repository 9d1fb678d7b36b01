//! What an `Animator` has come to: its clip, and those that are still fading out.

use glam::{Affine3A, Vec3};

use super::mix::{Layer, Mix, Stride};
use crate::assets::ModelData;
use crate::components::Animator;
use crate::core::within;
use crate::data::Component;

/// When more clips than this are cut short in turn, the oldest is dropped.
const MOST_FADES: usize = 3;
const MOST_SPEED: f32 = 1e3;

/// A mix that is giving way to the next.
#[derive(Clone)]
pub(super) struct Fade {
    pub mix: Mix,
    passed: f32,
    seconds: f32,
}

impl Fade {
    /// How much of the next there is, so many seconds from now.
    pub fn progress(&self, ahead: f32) -> f32 {
        let share = ((self.passed + ahead) / self.seconds).min(1.0);
        share * share * (3.0 - 2.0 * share)
    }
}

/// Beside each `Pose`.
#[derive(Clone, Default, Component)]
#[component(domain = Render, runtime)]
pub(super) struct Playback {
    /// None with no `Animator`, or no such clip.
    pub mix: Option<Mix>,
    /// The oldest first.
    pub fades: Vec<Fade>,
    /// The `Animator` as it was last read or written.
    known: Option<Animator>,
    /// The nodes that the scene has moved, each with its new transform to its parent. Sorted.
    pub edits: Vec<(usize, Affine3A)>,
    /// Whether its pose has every node's place, for parts that are entities.
    pub is_open: bool,
    /// Its `Importance`.
    pub weight: f32,
    /// Something solid moves with its nodes, so no strategy may change where they are.
    pub is_exact: bool,
    /// Its pose no longer leads on to what it should show.
    pub has_jumped: bool,
    /// Its pose is right, and will stay so.
    pub is_settled: bool,
    /// Seconds since its older key, and from that to the newer.
    pub since: f32,
    pub span: f32,
}

impl Playback {
    pub fn new(is_open: bool) -> Self {
        Self { is_open, ..Self::default() }
    }

    pub fn is_moving(&self) -> bool {
        !self.fades.is_empty() || self.mix.as_ref().is_some_and(Mix::is_moving)
    }

    pub fn jump(&mut self) {
        (self.has_jumped, self.is_settled) = (true, false);
    }

    #[inline]
    pub fn knows(&self, animator: Option<&Animator>) -> bool {
        self.known.as_ref() == animator
    }

    /// Takes in a changed `Animator`. While the scene `is_running`, another clip fades in from its start.
    pub fn follow(&mut self, animator: Option<&Animator>, model: &ModelData, is_running: bool) {
        let (Some(new), old) = (animator, self.known.take()) else {
            (self.mix, self.fades) = (None, Vec::new());
            return self.jump();
        };
        let is_alike =
            |same: fn(&Animator, &Animator) -> bool| old.as_ref().is_some_and(|old| same(old, new));
        let keeps_time = is_alike(|old, new| old.time.to_bits() == new.time.to_bits());
        let keeps_clips = is_alike(|old, new| {
            (&old.clip, &old.blend_clip, old.root_motion)
                == (&new.clip, &new.blend_clip, new.root_motion)
        });
        let speed = if new.playing && !new.speed.is_nan() {
            new.speed.clamp(-MOST_SPEED, MOST_SPEED)
        } else {
            0.0
        };
        let mut time = match &self.mix {
            Some(mix) if keeps_time => mix.time,
            _ => {
                if new.time.is_finite() {
                    new.time.into()
                } else {
                    0.0
                }
            }
        };
        if !keeps_clips {
            let layer = |name: &str| Layer::new(model, name, new.root_motion);
            let second =
                Some(new.blend_clip.as_str()).filter(|name| !name.is_empty()).and_then(layer);
            let mix = layer(&new.clip).map(|first| Mix {
                first,
                second,
                blend: 0.0,
                time,
                speed,
                is_looping: true,
            });
            let name = |mix: &Mix| std::sync::Arc::clone(&mix.first.clip.name);
            let is_another = mix.as_ref().map(name) != self.mix.as_ref().map(name);
            let before = std::mem::replace(&mut self.mix, mix);
            if is_running && is_another && old.is_some() {
                self.fade_out(before, new.fade);
                if keeps_time {
                    time = self
                        .mix
                        .as_ref()
                        .filter(|_| speed < 0.0)
                        .map_or(0.0, |it| it.first.clip.duration.into());
                }
            }
        }
        if let Some(mix) = &mut self.mix {
            (mix.speed, mix.is_looping, mix.blend) =
                (speed, new.looping, within(new.blend, 0.0, 1.0));
            mix.time = mix.within(time);
        }
        // A change of pace or of blend, which a game may make in every frame, waits for the next key.
        self.has_jumped |= !(keeps_time && keeps_clips && is_running);
        self.is_settled = false;
        self.known = Some(match old {
            Some(Animator { clip, blend_clip, .. }) if keeps_clips => {
                Animator { clip, blend_clip, ..*new }
            }
            _ => new.clone(),
        });
    }

    fn fade_out(&mut self, mix: Option<Mix>, seconds: f32) {
        match mix.filter(|_| seconds > 0.0) {
            Some(mix) => self.fades.push(Fade { mix, passed: 0.0, seconds }),
            None => self.fades.clear(),
        }
        self.fades.drain(..self.fades.len().saturating_sub(MOST_FADES));
    }

    /// Moves time on, in the `Animator` too.
    #[inline]
    pub fn advance(&mut self, animator: &mut Animator, seconds: f64) -> Stride {
        let mut stride = self.mix.as_mut().map(|mix| mix.advance(seconds)).unwrap_or_default();
        if let (Some(mix), Some(known)) = (&self.mix, &mut self.known) {
            (animator.time, known.time) = (mix.time as f32, mix.time as f32);
            self.has_jumped |= stride.has_ended && mix.is_looping && !mix.first.clip.is_seamless;
        }
        if self.fades.is_empty() {
            return stride;
        }
        let (mut travel, mut progress) = (Vec3::ZERO, 1.0);
        for fade in &mut self.fades {
            travel = travel.lerp(fade.mix.advance(seconds).travel, progress);
            fade.passed += seconds as f32;
            progress = fade.progress(0.0);
        }
        stride.travel = travel.lerp(stride.travel, progress);
        let finished = self.fades.iter().rposition(|fade| fade.passed >= fade.seconds);
        self.fades.drain(..finished.map_or(0, |last| last + 1));
        stride
    }
}
