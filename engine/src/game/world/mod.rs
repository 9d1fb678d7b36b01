//! What game code sees of the engine.

mod controls;
mod progress;
mod things;

use std::any::Any;
use std::cell::RefMut;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use glam::Vec3;

use super::Input;
use super::playthrough::Playthrough;
use super::state::{GameState, Request};
use crate::assets::Assets;
use crate::components::{
    AudioSource, BodyKind, Collider, ColliderShape, Name, RigidBody, UprightBody,
};
use crate::core::{FrameTime, LaneContext, LaneError};
use crate::data::{Entity, World};
use crate::lanes::audio::{Origin, Sounds};
use crate::lanes::physics::{CharacterMove, Collision, Physics, RayHit, Touch};
use crate::reflect::EntityRef;
use crate::scene::{Document, EntityId};

/// A script that warns in a loop must not fill memory.
const MOST_WARNINGS_A_FRAME: usize = 10_000;

/// The playing scene, as a system sees it. It dereferences to its [`World`], for spawning and
/// querying.
pub struct GameWorld<'a> {
    world: &'a mut World,
    assets: &'a mut Assets,
    physics: &'a mut Physics,
    sounds: &'a mut Sounds,
    game: &'a mut GameState,
    pub(crate) playthrough: &'a mut Playthrough,
    document: &'a Document,
    input: &'a Input,
    time: FrameTime,
    resources: &'a LaneContext<'a>,
}

impl Deref for GameWorld<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl DerefMut for GameWorld<'_> {
    fn deref_mut(&mut self) -> &mut World {
        self.world
    }
}

impl<'a> GameWorld<'a> {
    /// Gives `work` the playing scene as a system sees it, from inside a lane or an agent. It is an
    /// error if no scene plays, or the caller has borrowed the world or the assets.
    pub(crate) fn lend<T>(
        ctx: &LaneContext<'_>,
        work: impl FnOnce(&mut GameWorld<'_>) -> T,
    ) -> Result<T, LaneError> {
        let (mut world, mut assets) = (ctx.get_mut::<World>()?, ctx.get_mut::<Assets>()?);
        let (mut physics, mut sounds) = (ctx.get_mut::<Physics>()?, ctx.get_mut::<Sounds>()?);
        let (mut game, input) = (ctx.get_mut::<GameState>()?, ctx.get::<Input>()?);
        let (time, resources) = (*ctx.get::<FrameTime>()?, ctx.child());
        let (mut playthrough, document) = (ctx.get_mut::<Playthrough>()?, ctx.get::<Document>()?);
        Ok(work(&mut GameWorld {
            playthrough: &mut playthrough,
            document: &document,
            world: &mut world,
            assets: &mut assets,
            physics: &mut physics,
            sounds: &mut sounds,
            game: &mut game,
            input: &input,
            time,
            resources: &resources,
        }))
    }

    /// The keyboard, the mouse and gamepads.
    pub fn input(&self) -> Input {
        *self.input
    }

    /// The seconds that this frame simulates, or would if the game had not paused itself.
    pub fn delta(&self) -> f32 {
        (self.time.delta + self.time.menu_delta).as_secs_f32()
    }

    /// The seconds simulated since the scene began to play.
    pub fn elapsed(&self) -> f32 {
        self.time.elapsed.as_secs_f32()
    }

    /// The oldest entity with this name.
    pub fn named(&self, name: &str) -> Option<Entity> {
        self.query::<(Entity, &Name)>()
            .filter(|(_, own)| &*own.0 == name)
            .map(|(entity, _)| entity)
            .min()
    }

    /// The entity that a component's field refers to.
    pub fn resolve(&self, reference: &EntityRef) -> Option<Entity> {
        let wanted = EntityId::new(reference.as_str());
        let given_since = || self.query::<(Entity, &EntityId)>().find(|(_, id)| **id == wanted);
        self.find(reference.as_str()).or_else(|| given_since().map(|(entity, _)| entity))
    }

    /// The cache of models and sounds, to load some ahead of their use.
    pub fn assets(&mut self) -> &mut Assets {
        self.assets
    }

    /// Plays a sound's file once, from a place in the world or else from everywhere. A relative
    /// path is tried in the scene's folder, and then in the working folder.
    pub fn play_sound(&mut self, path: &str, from: Option<Vec3>, volume: f32) {
        self.sounds.play(
            self.assets,
            &AudioSource { path: path.into(), volume, ..AudioSource::default() },
            Origin::at(from),
            None,
        );
    }

    /// The first collider within `reach` metres, other than sensors and those of `ignored`.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        ignored: Option<Entity>,
    ) -> Option<RayHit> {
        self.physics.cast_ray(origin, direction, reach, ignored)
    }

    /// How much of `way` is free for a ball, from 0 to 1. Sensors, dynamic bodies and what
    /// `ignored` passes through do not stop it.
    pub fn room_for_ball(
        &self,
        from: Vec3,
        way: Vec3,
        radius: f32,
        ignored: Option<Entity>,
    ) -> f32 {
        self.physics.ball_room(from, way, crate::core::within(radius, 1e-3, 1e3), ignored)
    }

    /// Gives the entity a kinematic body that is an upright capsule, whatever it draws and however
    /// it is scaled. `feet` is how far its lowest point lies above its origin. All are in metres.
    pub fn make_upright(&mut self, entity: Entity, feet: f32, height: f32, radius: f32) {
        self.insert(entity, UprightBody { feet, height, radius });
        self.insert(entity, RigidBody { kind: BodyKind::Kinematic, ..RigidBody::default() });
        self.insert(entity, Collider { shape: ColliderShape::Capsule, ..Collider::default() });
    }

    /// Moves an entity that has a collider by `wanted`, sliding along walls and climbing steps.
    /// It rides what it stands on, and slides off what is steeper than 45 degrees.
    pub fn move_character(&mut self, entity: Entity, wanted: Vec3) -> CharacterMove {
        self.physics.move_character(self.world, entity, wanted).unwrap_or_default()
    }

    /// Whether the entity's body appeared inside so many others that it stands still, and touches
    /// nothing, until there is room.
    pub fn is_waiting_for_room(&self, entity: Entity) -> bool {
        self.physics.is_waiting(entity)
    }

    /// What met or parted in the previous frame.
    pub fn collisions(&self) -> &[Collision] {
        &self.physics.collisions
    }

    /// The same for whole things, with what characters walk on and bump into. There are none while
    /// the game is paused.
    pub fn touches(&self) -> &[Touch] {
        if self.is_paused() { &[] } else { &self.physics.touches.latest }
    }

    /// Logs a warning about an entity, under the name or id that its scene gives it. Past 10,000
    /// in a frame, it is dropped.
    pub fn warn(&mut self, entity: Entity, message: impl Into<String>) {
        if self.game.warnings.len() < MOST_WARNINGS_A_FRAME {
            self.game.warnings.push((entity, message.into()));
        }
    }

    /// Sends an event, which every system sees in the next frame.
    pub fn send<E: Any>(&mut self, event: E) {
        self.game.send(event);
    }

    /// The events of one type that were sent in the previous frame.
    pub fn events<E: Any>(&self) -> &[E] {
        self.game.events.read()
    }

    /// A resource that a plugin added, unless it is borrowed already.
    pub fn resource<T: Any>(&self) -> Option<RefMut<'a, T>> {
        self.resources.get_mut().ok()
    }

    /// Plays another scene from the next frame on. A relative path is tried in this scene's
    /// folder, and then in the working folder.
    pub fn load_scene(&mut self, path: impl Into<PathBuf>) {
        self.game.request = Some(Request::Load(path.into()));
    }

    /// Stops playing after this frame, which closes a game's window.
    pub fn quit(&mut self) {
        self.game.request = Some(Request::Quit);
    }
}
