//! The engine, and what can be read from it.

use std::sync::Arc;

use glam::Vec3;

use super::clock::Clock;
use super::play::{Play, Projected};
use super::views::AddedViews;
use super::{EngineBuilder, Governor, Input, Significance};
use crate::assets::Assets;
use crate::components::BlockoutResolver;
use crate::core::{FrameTime, Resources};
use crate::data::{Entity, World};
use crate::infra::audio::StereoFrame;
use crate::infra::gpu::Gpu;
use crate::lanes::audio::Sounds;
use crate::lanes::physics::{Physics, RayHit};
use crate::reflect::ComponentRegistry;
use crate::scene::{Document, Projection};

/// A scene, the world that it comes to, and the agents that work on it.
///
/// ```
/// use khora_engine::sdk::prelude::*;
///
/// let mut engine = Engine::builder().pace(Pace::Stepped { fps: 60.0 }).build();
/// engine.load_text(r#"Scene(entities: {"ball": (components: {"RigidBody": ()})})"#)?;
/// engine.play();
/// (0..30).for_each(|_| engine.frame(None));
/// assert!(engine.world().query::<&Transform>().all(|ball| ball.translation.y < -1.0));
/// # Ok::<(), khora_engine::core::Diagnostic>(())
/// ```
pub struct Engine {
    pub(super) registry: Arc<ComponentRegistry>,
    pub(super) document: Document,
    pub(super) edited: Projected,
    pub(super) play: Option<Play>,
    /// The play that the game itself has ended, so that its outcome can still be asked for.
    pub(super) ended: Option<Play>,
    pub(super) assets: Assets,
    pub(super) gpu: Option<Gpu>,
    /// How many more frames with a view wait for their shaders, even in real time.
    pub(super) patient_frames: u8,
    pub(super) resources: Resources,
    pub(super) governor: Governor,
    pub(super) views: AddedViews,
    /// The resources of the view that [`Engine::draw_best`] draws.
    pub(super) best: Option<Resources>,
    pub(super) input: Input,
    pub(super) clock: Clock,
    pub(super) significance: Significance,
}

impl Engine {
    /// Begins to put one together.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// The components that scenes may hold.
    pub fn registry(&self) -> &Arc<ComponentRegistry> {
        &self.registry
    }

    /// The scene. Playing never changes it.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The scene, for editing. The world follows in the next frame, or at [`Engine::sync`].
    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.document
    }

    /// The world: the one being played, or else the scene's.
    pub fn world(&self) -> &World {
        &self.shown().world
    }

    /// The world being played, for changing until it stops.
    pub fn played_world_mut(&mut self) -> Option<&mut World> {
        self.play.as_mut().map(|play| &mut play.projected.world)
    }

    /// The scene's own world, for what an editor shows and the scene does not hold. It may be made
    /// anew from the scene at any time.
    #[doc(hidden)]
    pub fn edited_world_mut(&mut self) -> &mut World {
        &mut self.edited.world
    }

    /// Why a blockout of [`Engine::world`] is not drawn as its scene asks, if it is not.
    #[doc(hidden)]
    pub fn blockout_problem(&self, entity: Entity) -> Option<String> {
        self.resources.get::<BlockoutResolver>()?.problems.get(&entity).cloned()
    }

    /// The nearest collider that a ray meets, other than `ignored` and its body's. There are none
    /// until the played scene has had a frame.
    #[doc(hidden)]
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        ignored: Option<Entity>,
    ) -> Option<RayHit> {
        self.resources.get::<Physics>()?.cast_ray(origin, direction, f32::MAX, ignored)
    }

    /// Which of that world's entities stands for each of the scene's.
    pub fn projection(&self) -> &Projection {
        &self.shown().projection
    }

    fn shown(&self) -> &Projected {
        self.play.as_ref().map_or(&self.edited, |play| &play.projected)
    }

    /// The cache of models, sounds and panoramas.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The cache, for loading.
    pub fn assets_mut(&mut self) -> &mut Assets {
        &mut self.assets
    }

    /// The graphics device, if it has one.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// The state that agents and plugins share, with that of the latest Play, of [`Engine::world`]
    /// and of the view that frames are given.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// That state, for changing.
    pub fn resources_mut(&mut self) -> &mut Resources {
        &mut self.resources
    }

    /// The agents and their negotiation.
    pub fn governor(&self) -> &Governor {
        &self.governor
    }

    /// The negotiation, for pinning and forcing.
    pub fn governor_mut(&mut self) -> &mut Governor {
        &mut self.governor
    }

    /// The latest frame's clock.
    pub fn time(&self) -> FrameTime {
        self.clock.time
    }

    /// What the game will see in the next frame.
    pub fn input_mut(&mut self) -> &mut Input {
        &mut self.input
    }

    /// The sound of a stepped engine's latest frame, at 48 kHz. It is empty until something sounds.
    pub fn sound(&self) -> Vec<StereoFrame> {
        self.resources.get::<Sounds>().map(|sounds| sounds.mixed.clone()).unwrap_or_default()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.governor.shut_down(&self.resources.context());
    }
}
