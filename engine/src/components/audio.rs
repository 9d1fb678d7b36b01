//! What sounds, and what hears.

use crate::data::Component;
use crate::reflect::{AssetPath, Reflect};

/// What sets a sound off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum SoundTrigger {
    /// The start of play, or `playing` being switched on.
    #[default]
    Start,
    /// Each collision of the entity, louder the harder it is.
    Impact,
}

/// Plays a sound while the scene plays.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Audio)]
pub struct AudioSource {
    /// A WAV, Ogg, FLAC or MP3 file.
    #[field(asset = Sound)]
    pub path: AssetPath,
    /// At 1 it is as loud as recorded.
    #[field(min = 0.0, max = 2.0)]
    pub volume: f32,
    /// At 2 it is twice as fast, and an octave higher.
    #[field(min = 0.1, max = 4.0)]
    pub pitch: f32,
    /// It starts again when it ends.
    pub looping: bool,
    /// Off, it is silent.
    pub playing: bool,
    /// It comes from the entity's place, and fades with distance.
    pub spatial: bool,
    /// Within this it has its full volume; each doubling of the distance then halves it.
    #[field(min = 0.01, unit = "m", step = 0.1)]
    pub range: f32,
    /// What sets it off.
    pub trigger: SoundTrigger,
}

impl Default for AudioSource {
    fn default() -> Self {
        Self {
            path: AssetPath::default(),
            volume: 1.0,
            pitch: 1.0,
            looping: false,
            playing: true,
            spatial: true,
            range: 4.0,
            trigger: SoundTrigger::default(),
        }
    }
}

/// Hears the scene. Without one, the camera does.
#[derive(Clone, Debug, PartialEq, Component)]
#[component(domain = Audio)]
pub struct AudioListener {
    /// Multiplies every sound.
    #[field(min = 0.0, max = 2.0)]
    pub volume: f32,
}

impl Default for AudioListener {
    fn default() -> Self {
        Self { volume: 1.0 }
    }
}
