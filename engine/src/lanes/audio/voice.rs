//! One sound under way, as the frame sees it. Only while it is heard does the mixer have it.

use std::f32::consts::FRAC_PI_4;

use glam::{Affine3A, Vec3};

use super::link::Link;
use super::mixer::{Clip, Cue, Order, Tuning};
use crate::assets::{LoadState, Sound, SoundHandle};
use crate::components::{AudioSource, GlobalTransform, Importance};
use crate::core::within;
use crate::data::{Entity, World};
use crate::view::{Presence, Viewer};

const SILENT: [f32; 2] = [0.0; 2];

/// Where a sound comes from, unless from everywhere, and how much that thing counts.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    position: Option<Vec3>,
    importance: f32,
}

impl Origin {
    pub fn at(position: Option<Vec3>) -> Self {
        Self { position, importance: 1.0 }
    }

    pub fn of(world: &World, entity: Entity) -> Self {
        let position = world.get::<GlobalTransform>(entity).map(GlobalTransform::position);
        Self { position, importance: Importance::of(world, entity) }
    }
}

#[derive(Clone, Copy)]
enum Progress {
    NotBegun,
    /// It is not mixed, and costs nothing but keeping time.
    Virtual(Cue),
    /// With what the mixer was last told.
    Mixed(usize, Tuning),
    /// The mixer has been told to stop it.
    Leaving(usize),
    Over,
}

pub(super) struct Voice {
    handle: SoundHandle,
    /// The latest that the handle has held. A file that is deleted plays on.
    sound: Option<Sound>,
    /// Whether the mixer still plays an earlier one.
    is_outdated: bool,
    /// The source that it follows and ends with. With none, it plays once where it began.
    pub source: Option<Entity>,
    origin: Origin,
    volume: f32,
    range: f32,
    tuning: Tuning,
    progress: Progress,
    is_stopping: bool,
}

impl Voice {
    pub fn new(handle: SoundHandle, source: Option<Entity>) -> Self {
        Self {
            sound: handle.get(),
            handle,
            is_outdated: false,
            source,
            origin: Origin::at(None),
            volume: 0.0,
            range: 1.0,
            tuning: Tuning { gains: SILENT, pitch: 1.0, looping: false, is_point: false },
            progress: Progress::NotBegun,
            is_stopping: false,
        }
    }

    pub fn adopt(&mut self, settings: &AudioSource, origin: Origin) {
        let position = origin.position.filter(|at| settings.spatial && at.is_finite());
        self.origin = Origin { position, ..origin };
        (self.volume, self.range) = (within(settings.volume, 0.0, 16.0), settings.range.max(0.01));
        self.tuning.pitch = within(settings.pitch, 0.01, 16.0);
        (self.tuning.looping, self.tuning.is_point) = (settings.looping, position.is_some());
    }

    pub fn stop(&mut self) {
        (self.is_stopping, self.source) = (true, None);
    }

    /// Takes up its file's latest sound, at the same time into it.
    pub fn follow_file(&mut self) {
        let Some(latest) = self.handle.get() else { return };
        self.is_outdated |= self.sound.as_ref().is_some_and(|held| !held.is_same(&latest));
        self.sound = Some(latest);
    }

    /// Brings its place in its sound up to the mixer's present.
    pub fn keep_time(&mut self, link: &mut Link) {
        if let Progress::Mixed(slot, _) | Progress::Leaving(slot) = self.progress {
            let Some(cue) = link.reclaim(slot) else { return };
            self.progress = Progress::Virtual(cue);
        }
        let Tuning { pitch, looping, .. } = self.tuning;
        self.progress = match (self.progress, &self.sound) {
            _ if self.is_stopping => Progress::Over,
            // A loop waits for its file to be put right. Anything else would come too late.
            (_, None) if !looping && self.handle.state() == LoadState::Failed => Progress::Over,
            (Progress::Virtual(cue), Some(sound)) => match cue.at(link.moment(), pitch) {
                cue if cue.seconds < sound.seconds() => Progress::Virtual(cue),
                cue if looping => {
                    Progress::Virtual(Cue { seconds: cue.seconds % sound.seconds(), ..cue })
                }
                _ => Progress::Over,
            },
            (progress, _) => progress,
        };
    }

    pub fn is_in_the_world(&self) -> bool {
        self.origin.position.is_some()
    }

    pub fn is_over(&self) -> bool {
        matches!(self.progress, Progress::Over)
    }

    /// Sets its gains. `ears` leads from the world to the listener.
    pub fn place(&mut self, ears: &Affine3A, volume: f32) {
        let can_sound = self.sound.is_some() && !self.is_stopping;
        self.tuning.gains = if can_sound { self.gains(ears).map(|it| it * volume) } else { SILENT };
    }

    /// Its claim to be mixed, once it is placed. One that makes no sound has none.
    pub fn significance(&self, listener: &Viewer) -> f32 {
        let weight = self.volume * self.origin.importance;
        match self.origin.position {
            _ if self.tuning.gains == SILENT => f32::NEG_INFINITY,
            Some(center) => listener.significance(Presence { center, radius: self.range, weight }),
            None => weight,
        }
    }

    /// Makes it virtual, unless it is placed again first.
    pub fn silence(&mut self) {
        self.tuning.gains = SILENT;
    }

    /// Tells the mixer what has changed. What finds no room is told in the next frame.
    pub fn direct(&mut self, link: &mut Link) {
        let (Some(sound), tuning) = (&self.sound, self.tuning) else { return };
        let is_heard = tuning.gains != SILENT;
        let cue = if let Progress::Virtual(cue) = self.progress { Some(cue) } else { None };
        match self.progress {
            Progress::NotBegun | Progress::Virtual(_) if is_heard => {
                let clip = || Clip::of(sound, cue.map_or(0.0, |cue| cue.seconds));
                if let Some(slot) = link.start(|slot| Order::Start(slot, clip(), tuning, cue)) {
                    (self.progress, self.is_outdated) = (Progress::Mixed(slot, tuning), false);
                }
            }
            Progress::NotBegun => {
                self.progress = Progress::Virtual(Cue { seconds: 0.0, moment: link.moment() });
            }
            Progress::Mixed(slot, told) => {
                let (order, next) = match is_heard && !self.is_outdated {
                    true if told == tuning => return,
                    true => (Order::Tune(slot, tuning), Progress::Mixed(slot, tuning)),
                    false => (Order::Stop(slot), Progress::Leaving(slot)),
                };
                if link.send(order) {
                    self.progress = next;
                }
            }
            Progress::Virtual(_) | Progress::Leaving(_) | Progress::Over => {}
        }
    }

    /// Panning keeps the power constant.
    fn gains(&self, ears: &Affine3A) -> [f32; 2] {
        let Some(at) =
            self.origin.position.map(|at| ears.transform_point3(at)).filter(|at| at.is_finite())
        else {
            return [self.volume; 2];
        };
        let (right, left) = ((at.x / at.length().max(0.3) * 0.9 + 1.0) * FRAC_PI_4).sin_cos();
        [left, right].map(|side| side * self.volume * self.range / at.length().max(self.range))
    }
}
