//! The engine, and what can be read from it.

use std::sync::Arc;

use glam::UVec2;

use super::frame::Clock;
use super::play::{Play, Projected};
use super::plugin::Systems;
use super::{EngineBuilder, Governor, Input, Significance};
use crate::assets::{Assets, Bounds, SoundHandle};
use crate::components::{AudioSource, Camera, Geometry, GlobalTransform};
use crate::core::{Diagnostic, FrameTime, Resources, Severity};
use crate::data::{Entity, World};
use crate::infra::audio::StereoFrame;
use crate::infra::gpu::Gpu;
use crate::lanes::audio::Sounds;
use crate::lanes::render::{ColorTarget, RenderView};
use crate::reflect::ComponentRegistry;
use crate::scene::{Document, EntityId, Projection};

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
    pub(super) resources: Resources,
    pub(super) governor: Governor,
    pub(super) systems: Systems,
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

    /// Stops playing, and takes another scene.
    pub fn set_document(&mut self, document: Document) {
        self.stop();
        self.document = document;
        self.sync();
    }

    /// Opens a scene's file. The error is its first problem; [`Document::open`] gives all.
    pub fn load(&mut self, path: impl AsRef<std::path::Path>) -> Result<(), Diagnostic> {
        Document::open(path.as_ref(), &self.registry)
            .map(|it| self.set_document(it))
            .map_err(first_problem)
    }

    /// Takes a scene from its text.
    pub fn load_text(&mut self, text: &str) -> Result<(), Diagnostic> {
        Document::from_text(text, &self.registry)
            .map(|it| self.set_document(it))
            .map_err(first_problem)
    }

    /// The world: the one being played, or else the scene's.
    pub fn world(&self) -> &World {
        &self.shown().world
    }

    /// The world being played, for changing until it stops.
    pub fn played_world_mut(&mut self) -> Option<&mut World> {
        self.play.as_mut().map(|play| &mut play.projected.world)
    }

    /// Which of that world's entities stands for each of the scene's.
    pub fn projection(&self) -> &Projection {
        &self.shown().projection
    }

    pub(super) fn shown(&self) -> &Projected {
        self.play.as_ref().map_or(&self.edited, |play| &play.projected)
    }

    /// Brings the world up to date with every edit, whatever that costs.
    pub fn sync(&mut self) {
        let Projected { world, projection, .. } = &mut self.edited;
        projection.sync(&self.document, world);
        self.play
            .as_mut()
            .map_or(&mut self.edited, |play| &mut play.projected)
            .derive(&mut self.assets);
    }

    /// Loads all that the world uses, and returns what was wrong with those files, as warnings.
    pub fn wait_for_assets(&mut self) -> Vec<Diagnostic> {
        self.sync();
        let world = &self.play.as_ref().map_or(&self.edited, |play| &play.projected).world;
        let paths = world
            .query::<&AudioSource>()
            .map(|source| &source.path)
            .filter(|path| !path.is_empty());
        let sounds: Vec<_> =
            paths.map(|path| SoundHandle::load(&mut self.assets, path.as_str())).collect();
        let skies =
            world.query::<&crate::components::Environment>().filter(|it| !it.panorama.is_empty());
        let skies: Vec<_> = skies
            .map(|it| self.assets.load::<crate::assets::HdrImage>(it.panorama.as_str()))
            .collect();
        self.assets.wait();
        self.sync();
        #[expect(clippy::mutable_key_type, reason = "a handle hashes by its identity alone")]
        let models: rustc_hash::FxHashSet<_> =
            self.world().query::<&Geometry>().filter_map(Geometry::handle).collect();
        let problems = models
            .iter()
            .flat_map(|it| it.diagnostics())
            .chain(sounds.iter().flat_map(|it| it.diagnostics()));
        let mut problems: Vec<_> =
            problems.chain(skies.iter().flat_map(|it| it.diagnostics())).collect();
        problems.iter_mut().for_each(|problem| problem.severity = Severity::Warning);
        problems.sort_by(|a, b| (&a.file, &a.message).cmp(&(&b.file, &b.message)));
        problems.dedup();
        problems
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

    /// The state that agents and plugins share.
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

    /// The latest picture.
    pub fn picture(&self) -> ColorTarget {
        self.resources.get::<ColorTarget>().map(|picture| picture.clone()).unwrap_or_default()
    }

    /// The sound of a stepped engine's latest frame, at 48 kHz. It is empty until something sounds.
    pub fn sound(&self) -> Vec<StereoFrame> {
        self.resources.get::<Sounds>().map(|sounds| sounds.mixed.clone()).unwrap_or_default()
    }

    /// How much `entity` mattered to the latest frame's views; see [`Significance::of`].
    pub fn significance(&self, entity: Entity) -> f32 {
        self.significance.of(self.world(), entity)
    }

    /// A box around all that is drawn.
    pub fn bounds(&self) -> Bounds {
        let drawn =
            self.world().query::<(&Geometry, &GlobalTransform)>().filter(|(_, at)| !at.hidden);
        drawn
            .filter_map(|(geometry, at)| Some(geometry.model()?.bounds.transformed(&at.pose)))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    /// The camera that comes first in the scene's tree.
    pub fn first_camera(&self) -> Option<Entity> {
        let cameras = || self.world().query::<(Entity, &Camera, Option<&EntityId>)>();
        if cameras().nth(1).is_none() {
            return cameras().next().map(|(entity, ..)| entity);
        }
        let document =
            self.play.as_ref().and_then(|play| play.loaded.as_ref()).unwrap_or(&self.document);
        let first = document
            .topmost(&cameras().filter_map(|(.., id)| id.copied()).collect::<Vec<_>>())
            .first()
            .copied();
        first
            .and_then(|id| self.projection().entity(id))
            .or_else(|| cameras().map(|(entity, ..)| entity).min())
    }

    /// What `camera` sees, if it is one.
    pub fn view_through(&self, camera: Entity, size: UVec2) -> Option<RenderView> {
        let world = self.world();
        Some(RenderView::through(
            world.get(camera)?,
            &world.get::<GlobalTransform>(camera)?.pose,
            size,
        ))
    }

    /// What the first camera sees, or else a view that frames the scene.
    pub fn camera_view(&self, size: UVec2) -> RenderView {
        let own = self.first_camera().and_then(|camera| self.view_through(camera, size));
        own.unwrap_or_else(|| RenderView::framing(self.bounds(), size))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.governor.shut_down(&self.resources.context());
    }
}

pub(super) fn first_problem(problems: Vec<Diagnostic>) -> Diagnostic {
    problems.into_iter().next().unwrap_or_else(|| Diagnostic::error("the scene cannot be read"))
}
