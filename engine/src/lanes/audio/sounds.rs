//! Decides, each frame, what sounds and how loudly, and tells the mixer.

use std::time::Duration;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::Resampling;
use super::link::Link;
use super::mixer::SLOTS;
use super::voice::{Origin, Voice};
use crate::assets::{Assets, SoundHandle};
use crate::components::{AudioListener, AudioSource, Camera, GlobalTransform, SoundTrigger};
use crate::core::within;
use crate::core::{FrameTime, LaneContext, LaneError};
use crate::data::{Entity, World};
use crate::infra::audio::StereoFrame;
use crate::lanes::physics::{Contact, Physics};
use crate::reflect::AssetPath;
use crate::view::{RenderView, Viewer};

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

/// Every sound under way. It is a scene's resource.
pub(crate) struct Sounds {
    sink: Sink,
    link: Option<Link>,
    /// The player's choice, which multiplies every sound.
    pub volume: f32,
    assets_revision: u64,
    /// The oldest first.
    voices: Vec<Voice>,
    /// The sources that have been started, and with what.
    started: FxHashMap<Entity, AssetPath>,
    handles: FxHashMap<AssetPath, SoundHandle>,
    by_significance: Vec<(f32, usize)>,
    /// The latest frame's mix, if the sink is memory.
    pub mixed: Vec<StereoFrame>,
}

impl Sounds {
    pub fn new(sink: Sink) -> Self {
        let (started, handles) = Default::default();
        Self {
            sink,
            link: None,
            volume: 1.0,
            assets_revision: 0,
            voices: Vec::new(),
            started,
            handles,
            by_significance: Vec::new(),
            mixed: Vec::new(),
        }
    }

    /// How many are under way, heard or not.
    pub fn voices(&self) -> usize {
        self.by_significance.len()
    }

    /// The time that the device's thread has spent mixing since the last call.
    pub fn take_device_time(&self) -> Duration {
        self.link.as_ref().map_or(Duration::ZERO, Link::take_device_time)
    }

    /// Starts a sound that `settings` describe, once it has loaded.
    pub fn play(
        &mut self,
        assets: &mut Assets,
        settings: &AudioSource,
        origin: Origin,
        source: Option<Entity>,
    ) {
        if settings.path.is_empty() {
            return;
        }
        let load = || SoundHandle::load(assets, settings.path.as_str());
        let handle = self.handles.entry(settings.path.clone()).or_insert_with(load);
        let mut voice = Voice::new(handle.clone(), source);
        voice.adopt(settings, origin);
        self.voices.push(voice);
    }

    pub(super) fn update(
        &mut self,
        ctx: &LaneContext<'_>,
        most_voices: usize,
        resampling: Resampling,
    ) -> Result<(), LaneError> {
        let (world, time) = (ctx.get::<World>()?, *ctx.get::<FrameTime>()?);

        if time.runs_logic() {
            self.follow_sources(&world, &mut *ctx.get_mut::<Assets>()?);
        }
        if time.is_simulating() {
            self.sound_impacts(&world, &*ctx.get::<Physics>()?, &mut *ctx.get_mut::<Assets>()?);
        }
        self.mixed.clear();
        if self.voices.is_empty() && self.link.is_none() {
            return Ok(());
        }
        let revision = ctx.get::<Assets>()?.revision();
        if std::mem::replace(&mut self.assets_revision, revision) != revision {
            self.voices.iter_mut().for_each(Voice::follow_file);
        }
        let link = self.link.get_or_insert_with(|| Link::open(self.sink));
        link.collect();
        for voice in &mut self.voices {
            voice.keep_time(link);
        }
        self.voices.retain(|voice| !voice.is_over());

        let (pose, volume) = listener(&world, ctx.get::<RenderView>().ok().as_deref());
        let (ears, listener) = (pose.inverse(), Viewer::listening_at(pose.translation.into()));
        self.by_significance.clear();
        for (index, voice) in self.voices.iter_mut().enumerate() {
            voice.place(&ears, volume * self.volume);
            // Music and menus go on over a game that has paused itself, and its world does not.
            if !time.is_simulating() && time.runs_logic() && voice.is_in_the_world() {
                voice.silence();
            }
            self.by_significance.push((voice.significance(&listener), index));
        }
        let most_voices = most_voices.min(SLOTS);
        if self.by_significance.len() > most_voices {
            let matters_more =
                |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
            self.by_significance.select_nth_unstable_by(most_voices, matters_more);
            for (_, index) in &self.by_significance[most_voices..] {
                self.voices[*index].silence();
            }
        }
        link.set_conditions(resampling, !time.runs_logic());
        for voice in &mut self.voices {
            voice.direct(link);
        }
        link.mix(time.delta + time.menu_delta, &mut self.mixed);
        Ok(())
    }

    fn follow_sources(&mut self, world: &World, assets: &mut Assets) {
        let is_on = |it: &AudioSource| it.playing && it.trigger == SoundTrigger::Start;
        self.started.retain(|entity, path| {
            world.get::<AudioSource>(*entity).is_some_and(|it| is_on(it) && it.path == *path)
        });
        for voice in &mut self.voices {
            let Some(entity) = voice.source else { continue };
            match world.get::<AudioSource>(entity).filter(|_| self.started.contains_key(&entity)) {
                Some(settings) => voice.adopt(settings, Origin::of(world, entity)),
                None => voice.stop(),
            }
        }
        for (entity, settings) in world.query::<(Entity, &AudioSource)>() {
            if is_on(settings) && !self.started.contains_key(&entity) {
                self.started.insert(entity, settings.path.clone());
                self.play(assets, settings, Origin::of(world, entity), Some(entity));
            }
        }
    }

    fn sound_impacts(&mut self, world: &World, physics: &Physics, assets: &mut Assets) {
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
                    Origin::of(world, entity),
                    None,
                );
            }
        }
    }
}

/// Where the scene is heard from, and how loudly.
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
        Affine3A::from_rotation_translation(rotation, position),
        own.map_or(1.0, |(it, _)| within(it.volume, 0.0, 16.0)),
    )
}
