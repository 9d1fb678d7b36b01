//! The things that a trigger can do.

use crate::plugins::glide::Glide;
use crate::plugins::respawn;
use crate::sdk::AnyValue;
use crate::sdk::prelude::*;

/// One thing that a trigger does. With no target, it is done to the trigger's own entity.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum TriggerAction {
    /// Adds to a counter.
    Count {
        /// Any name. A ScreenText shows it as {coins}.
        #[field(default = "coins".to_owned())]
        counter: String,
        /// Below 0 it takes away.
        #[field(step = 0.1, default = 1.0)]
        by: f32,
    },
    /// Gives a counter a value.
    SetCounter {
        /// Any name.
        counter: String,
        /// The value.
        #[field(step = 0.1)]
        to: f32,
    },
    /// Plays a sound.
    Sound {
        /// A WAV, Ogg, FLAC or MP3 file.
        #[field(asset = Sound)]
        path: AssetPath,
        /// At 1 it is as loud as recorded.
        #[field(min = 0.0, max = 2.0, default = 1.0)]
        volume: f32,
        /// It comes from the trigger's place, and fades with distance.
        spatial: bool,
    },
    /// Removes an entity and all below it. The rest of the list still runs.
    Destroy {
        /// The entity that it acts on.
        target: EntityRef,
    },
    /// Shows an entity.
    Show {
        /// The entity that it acts on.
        target: EntityRef,
    },
    /// Hides an entity. It stays as solid as it was.
    Hide {
        /// The entity that it acts on.
        target: EntityRef,
    },
    /// Hides an entity that is shown, and shows one that is hidden.
    Toggle {
        /// The entity that it acts on.
        target: EntityRef,
    },
    /// Places a prefab or a model.
    Spawn {
        /// Its file.
        #[field(asset = Scene)]
        path: AssetPath,
        /// It appears where this is.
        target: EntityRef,
    },
    /// Moves and turns an entity smoothly.
    Move {
        /// The entity that it acts on.
        target: EntityRef,
        /// How far.
        #[field(unit = "m", step = 0.02)]
        by: Vec3,
        /// How much it turns.
        #[field(unit = "°", step = 0.5)]
        turn: Vec3,
        /// How long that takes. The list goes on at once.
        #[field(min = 0.0, unit = "s", step = 0.02, default = 1.0)]
        seconds: f32,
    },
    /// Changes any field of any component.
    Set {
        /// The entity that it acts on.
        target: EntityRef,
        /// Such as Light.intensity or Transform.scale.y.
        field: String,
        /// Its new value.
        value: AnyValue,
    },
    /// Plays one of a model's clips from its beginning.
    Clip {
        /// The entity with the Model.
        target: EntityRef,
        /// The clip's name.
        name: String,
        /// Starts again at its end.
        looping: bool,
    },
    /// Has the Particles at and below an entity send their burst.
    Burst {
        /// The entity that it acts on.
        target: EntityRef,
    },
    /// Sends a signal to every trigger and script.
    Signal {
        /// Any name.
        name: String,
    },
    /// Holds the rest of the list back.
    Wait {
        /// For how long.
        #[field(min = 0.0, unit = "s", step = 0.02, default = 1.0)]
        seconds: f32,
    },
    /// Removes whatever set the trigger off.
    DestroyOther,
    /// Puts whatever set the trigger off, or else the player, where an entity is.
    Teleport {
        /// Where.
        target: EntityRef,
    },
    /// Puts whatever set the trigger off, or else the player, back at its last Checkpoint or its start.
    Respawn,
    /// Plays the scene from its beginning.
    Restart,
    /// Plays another scene. Counters keep their values.
    Load {
        /// Its file.
        #[field(asset = Scene)]
        path: AssetPath,
    },
    /// Opens the player's settings.
    Settings,
    /// Ends the game.
    Quit,
}

impl Default for TriggerAction {
    fn default() -> Self {
        Self::Count { counter: "coins".into(), by: 1.0 }
    }
}

/// The trigger that an action belongs to, as it was when it was set off.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub trigger: Entity,
    pub other: Option<Entity>,
    pub position: Vec3,
}

impl TriggerAction {
    /// The error is why it could not be done. A target that is gone is none.
    pub(super) fn perform(&self, game: &mut GameWorld<'_>, origin: Origin) -> Result<(), String> {
        let someone = origin.other.or(game.player());
        match self {
            Self::Count { counter, by } => {
                set_counter(game, counter, game.counter(counter) + f64::from(*by))?;
            }
            Self::SetCounter { counter, to } => set_counter(game, counter, (*to).into())?,
            Self::Sound { path, volume, spatial } => {
                game.play_sound(path.as_str(), spatial.then_some(origin.position), *volume);
            }
            Self::Spawn { path, target } => {
                if let Some(at) = place_of(game, target, origin).filter(|_| !path.is_empty()) {
                    game.spawn_file(path.as_str(), at).map_err(|it| it.to_string())?;
                }
            }
            Self::Signal { name } => {
                if !game.signal(name) {
                    return Err("there are too many signals".into());
                }
            }
            Self::Wait { .. } => {}
            Self::DestroyOther => {
                if let Some(other) = origin.other {
                    game.despawn_subtree(other);
                }
            }
            Self::Teleport { target } => {
                if let Some((someone, place)) = someone.zip(place_of(game, target, origin)) {
                    respawn::set_down(game, someone, place);
                }
            }
            Self::Respawn => {
                if let Some(someone) = someone {
                    respawn::send_back(game, someone);
                }
            }
            Self::Restart => game.restart(),
            Self::Load { path } if path.is_empty() => return Err("Load has no scene".into()),
            Self::Load { path } => game.load_scene(path.as_str()),
            Self::Settings => game.open_settings(),
            Self::Quit => game.quit(),
            Self::Destroy { target }
            | Self::Show { target }
            | Self::Hide { target }
            | Self::Toggle { target }
            | Self::Move { target, .. }
            | Self::Set { target, .. }
            | Self::Clip { target, .. }
            | Self::Burst { target } => {
                let target =
                    if target.is_empty() { Some(origin.trigger) } else { game.resolve(target) };
                if let Some(target) = target.filter(|target| game.contains(*target)) {
                    self.perform_on(game, target)?;
                }
            }
        }
        Ok(())
    }

    fn perform_on(&self, game: &mut GameWorld<'_>, target: Entity) -> Result<(), String> {
        let is_hidden = game.get::<Visibility>(target).is_some_and(|it| it.hidden);
        match self {
            Self::Destroy { .. } => game.despawn_subtree(target),
            Self::Show { .. } => game.set_hidden(target, false),
            Self::Hide { .. } => game.set_hidden(target, true),
            Self::Toggle { .. } => game.set_hidden(target, !is_hidden),
            Self::Move { by, turn, seconds, .. } => {
                Glide::begin(game, target, (*by, *turn), *seconds)
            }
            Self::Burst { .. } => game.burst(target, None),
            Self::Set { field, value, .. } => {
                game.set_field(target, field, value)
                    .map_err(|cause| format!("{field:?} cannot be set: {cause}"))?;
            }
            Self::Clip { name, looping, .. } => {
                let old = game.get::<Animator>(target).cloned().unwrap_or_default();
                game.insert(
                    target,
                    Animator {
                        clip: name.clone(),
                        time: 0.0,
                        looping: *looping,
                        playing: true,
                        ..old
                    },
                );
            }
            _ => {}
        }
        Ok(())
    }
}

fn set_counter(game: &mut GameWorld<'_>, name: &str, value: f64) -> Result<(), &'static str> {
    let has_room = game.set_counter(name, value);
    has_room.then_some(()).ok_or("there are too many counters, or a name is too long")
}

fn place_of(game: &GameWorld<'_>, target: &EntityRef, origin: Origin) -> Option<Vec3> {
    match target.is_empty() {
        true => Some(origin.position),
        false => game.resolve(target).map(|target| game.pose_of(target).translation.into()),
    }
}
