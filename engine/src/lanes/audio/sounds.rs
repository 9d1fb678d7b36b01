//! Decides, each frame, what sounds and how loudly, and tells the mixer.

use std::f32::consts::FRAC_PI_4;
use std::sync::Arc;
use std::time::Duration;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::Resampling;
use super::mixer::{Mixer, Order, Remote, SLOTS, Tuning};
use crate::assets::{Assets, Handle, LoadState, SoundData};
use crate::components::{AudioListener, AudioSource, Camera, GlobalTransform, SoundTrigger};
use crate::core::within;
use crate::core::{FrameTime, LaneContext, LaneError};
use crate::data::{Checkpoint, Entity, World};
use crate::infra::audio::{AudioStreamInfo, BLOCK, Output, Source, StereoFrame};
use crate::lanes::physics::{Contact, Physics};
use crate::lanes::render::RenderView;
use crate::reflect::AssetPath;

/// An impact is silent below the first speed and at its loudest from the second, in m/s.
const IMPACT_SPEEDS: (f32, f32) = (0.7, 7.0);

/// Where the mix goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sink {
    /// To the system's device, which is opened by the first sound.
    Device,
    /// Nowhere: each frame mixes its own length of sound, which can be read.
    Memory,
}

enum Backend {
    Playing { _output: Output },
    Stepped { mixer: Box<Mixer>, owed_frames: f64 },
}

struct Voice {
    sound: Handle<SoundData>,
    /// The source that it follows and ends with. With none, it plays once where it began.
    source: Option<Entity>,
    position: Option<Vec3>,
    volume: f32,
    range: f32,
    tuning: Tuning,
    /// What the mixer was last told; `None` before it has started.
    told: Option<Tuning>,
    is_stopping: bool,
}

/// Every sound under way. It is a resource.
pub(crate) struct Sounds {
    sink: Sink,
    link: Option<(Remote, Backend)>,
    seen: Checkpoint,
    /// By the mixer's slot.
    slots: Vec<Option<Voice>>,
    /// The sources that have been started, and with what.
    started: FxHashMap<Entity, AssetPath>,
    handles: FxHashMap<AssetPath, Handle<SoundData>>,
    by_loudness: Vec<(f32, usize)>,
    told: Option<(Resampling, bool)>,
    /// The latest frame's mix, if the sink is memory.
    pub mixed: Vec<StereoFrame>,
}

impl Sounds {
    pub fn new(sink: Sink) -> Self {
        let (seen, started, handles) = Default::default();
        Self {
            sink,
            link: None,
            seen,
            slots: Vec::new(),
            started,
            handles,
            by_loudness: Vec::new(),
            told: None,
            mixed: Vec::new(),
        }
    }

    /// How many are under way, heard or not.
    pub fn voices(&self) -> usize {
        self.by_loudness.len()
    }

    /// The time that the device's thread has spent mixing since the last call.
    pub fn take_device_time(&self) -> Duration {
        match &self.link {
            Some((remote, Backend::Playing { .. })) => remote.take_busy_time(),
            _ => Duration::ZERO,
        }
    }

    /// Ends every sound if `world` is another one than they began in.
    pub fn follow(&mut self, world: &World) {
        if !world.remembers(self.seen) {
            *self = Self { seen: world.checkpoint(), ..Self::new(self.sink) };
        }
    }

    /// Starts a sound that `settings` describe, once it has loaded. With no room, it is dropped.
    pub fn play(
        &mut self,
        assets: &mut Assets,
        settings: &AudioSource,
        position: Option<Vec3>,
        source: Option<Entity>,
    ) {
        let free = self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len());
        if settings.path.is_empty() || free == SLOTS {
            return;
        }
        let sound = self
            .handles
            .entry(settings.path.clone())
            .or_insert_with(|| assets.load(settings.path.as_str()))
            .clone();
        let tuning = Tuning { gains: [0.0; 2], pitch: 1.0, looping: false, is_point: false };
        let mut voice = Voice {
            sound,
            source,
            position,
            volume: 0.0,
            range: 1.0,
            tuning,
            told: None,
            is_stopping: false,
        };
        voice.adopt(settings, position);
        self.slots.resize_with(self.slots.len().max(free + 1), || None);
        self.slots[free] = Some(voice);
    }

    pub(super) fn conduct(
        &mut self,
        ctx: &LaneContext<'_>,
        most_voices: usize,
        resampling: Resampling,
    ) -> Result<(), LaneError> {
        let (world, time) = (ctx.get::<World>()?, *ctx.get::<FrameTime>()?);
        self.follow(&world);
        if time.is_simulating() {
            self.follow_sources(&world, &*ctx.get::<Physics>()?, &mut *ctx.get_mut::<Assets>()?);
        }
        self.mixed.clear();
        if self.slots.is_empty() {
            return Ok(());
        }
        let (ears, volume) = listener(&world, ctx.get::<RenderView>().ok().as_deref());
        self.by_loudness.clear();
        for (slot, place) in self.slots.iter_mut().enumerate() {
            place.take_if(|voice| {
                voice.told.is_none()
                    && (voice.is_stopping || voice.sound.state() == LoadState::Failed)
            });
            let Some(voice) = place else { continue };
            voice.tuning.gains = voice.gains(&ears).map(|gain| gain * volume);
            self.by_loudness.push((voice.tuning.gains[0] + voice.tuning.gains[1], slot));
        }
        self.by_loudness.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for (_, slot) in self.by_loudness.iter().skip(most_voices) {
            self.slots[*slot].iter_mut().for_each(|voice| voice.tuning.gains = [0.0; 2]);
        }
        self.tell_mixer(resampling, time);
        Ok(())
    }

    fn follow_sources(&mut self, world: &World, physics: &Physics, assets: &mut Assets) {
        let position = |entity| world.get::<GlobalTransform>(entity).map(GlobalTransform::position);
        let is_on = |it: &AudioSource| it.playing && it.trigger == SoundTrigger::Start;
        self.started.retain(|entity, path| {
            world.get::<AudioSource>(*entity).is_some_and(|it| is_on(it) && it.path == *path)
        });
        for voice in self.slots.iter_mut().flatten() {
            let Some(entity) = voice.source else { continue };
            match world.get::<AudioSource>(entity).filter(|_| self.started.contains_key(&entity)) {
                Some(settings) => voice.adopt(settings, position(entity)),
                None => (voice.is_stopping, voice.source) = (true, None),
            }
        }
        for (entity, settings) in world.query::<(Entity, &AudioSource)>() {
            if is_on(settings) && !self.started.contains_key(&entity) {
                self.started.insert(entity, settings.path.clone());
                self.play(assets, settings, position(entity), Some(entity));
            }
        }
        let (silent, loudest) = IMPACT_SPEEDS;
        for hit in physics
            .collisions
            .iter()
            .filter(|it| it.contact == Contact::Began && (it.is_sensor || it.speed > silent))
        {
            for entity in hit.entities {
                let Some(settings) = world
                    .get::<AudioSource>(entity)
                    .filter(|it| it.playing && it.trigger == SoundTrigger::Impact)
                else {
                    continue;
                };
                let volume = settings.volume
                    * if hit.is_sensor { 1.0 } else { (hit.speed / loudest).min(1.0) };
                self.play(
                    assets,
                    &AudioSource { volume, looping: false, ..settings.clone() },
                    position(entity),
                    None,
                );
            }
        }
    }

    fn tell_mixer(&mut self, resampling: Resampling, time: FrameTime) {
        let (remote, backend) = self.link.get_or_insert_with(|| {
            let (mixer, remote) = Mixer::new();
            match self.sink {
                Sink::Device => (
                    remote,
                    Backend::Playing {
                        _output: Output::open(std::env::var("KHORA_AUDIO_DEVICE").ok(), mixer),
                    },
                ),
                Sink::Memory => {
                    (remote, Backend::Stepped { mixer: Box::new(mixer), owed_frames: 0.0 })
                }
            }
        });
        // An order that finds the ring full is sent again in the next frame.
        let state = (resampling, !time.is_simulating());
        if self.told != Some(state)
            && [Order::Resample(state.0), Order::Hold(state.1)]
                .into_iter()
                .all(|it| remote.orders.push(it).is_ok())
        {
            self.told = Some(state);
        }
        for (slot, voice) in
            self.slots.iter_mut().enumerate().filter_map(|(slot, it)| Some((slot, it.as_mut()?)))
        {
            let order = match voice.told {
                None => voice
                    .sound
                    .get()
                    .map(|sound: Arc<SoundData>| Order::Start(slot, sound, voice.tuning)),
                Some(_) if voice.is_stopping => Some(Order::Stop(slot)),
                Some(told) => (told != voice.tuning).then_some(Order::Tune(slot, voice.tuning)),
            };
            if order.is_some_and(|order| remote.orders.push(order).is_ok()) {
                voice.told = Some(voice.tuning);
            }
        }
        if let Backend::Stepped { mixer, owed_frames } = backend {
            let stream = AudioStreamInfo::default();
            *owed_frames += time.delta.as_secs_f64().min(10.0) * f64::from(stream.sample_rate);
            self.mixed.resize(*owed_frames as usize, [0.0; 2]);
            *owed_frames = owed_frames.fract();
            self.mixed.chunks_mut(BLOCK).for_each(|block| mixer.fill(block, stream));
        }
        while let Ok((slot, _)) = remote.ended.pop() {
            self.slots[slot] = None;
        }
    }
}

impl Voice {
    fn adopt(&mut self, settings: &AudioSource, position: Option<Vec3>) {
        self.position = position.filter(|at| settings.spatial && at.is_finite());
        (self.volume, self.range) = (within(settings.volume, 0.0, 16.0), settings.range.max(0.01));
        self.tuning.pitch = within(settings.pitch, 0.01, 16.0);
        (self.tuning.looping, self.tuning.is_point) = (settings.looping, self.position.is_some());
    }

    /// `ears` leads from the world to the listener. Panning keeps the power constant.
    fn gains(&self, ears: &Affine3A) -> [f32; 2] {
        let Some(at) =
            self.position.map(|at| ears.transform_point3(at)).filter(|at| at.is_finite())
        else {
            return [self.volume; 2];
        };
        let (right, left) = ((at.x / at.length().max(0.3) * 0.9 + 1.0) * FRAC_PI_4).sin_cos();
        [left, right].map(|side| side * self.volume * self.range / at.length().max(self.range))
    }
}

fn listener(world: &World, view: Option<&RenderView>) -> (Affine3A, f32) {
    let own = world.query::<(&AudioListener, &GlobalTransform)>().next();
    let through = |at: &GlobalTransform| {
        let (_, rotation, position) = at.pose.to_scale_rotation_translation();
        (rotation, position)
    };
    let camera = || world.query::<(&Camera, &GlobalTransform)>().next().map(|(_, at)| through(at));
    let pose = own
        .map(|(_, at)| through(at))
        .or(view.map(|view| (view.rotation, view.position)))
        .or_else(camera);
    let (rotation, position) = pose.unwrap_or_default();
    (
        Affine3A::from_rotation_translation(rotation, position).inverse(),
        own.map_or(1.0, |(it, _)| within(it.volume, 0.0, 16.0)),
    )
}
