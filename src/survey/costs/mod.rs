//! What the things in one view cost, and why.

mod advice;
mod assets;
mod estimate;
mod gather;
mod leave_out;

use khora_engine::assets::Bounds;
use khora_engine::components::{GlobalTransform, Name};
use khora_engine::control::FrameRecord;
use khora_engine::data::Entity;
use khora_engine::lanes::render::RenderView;
use khora_engine::plugins::Spawner;
use khora_engine::scene::EntityId;
use khora_engine::sdk::Engine;

use super::times::Times;
use advice::Advisor;
pub(crate) use estimate::Motion;
use estimate::{Cause, Sort};
use gather::Gathered;
pub(crate) use leave_out::costs_from;
pub(super) use leave_out::measure_costs;

/// So many of the dearest are kept: of lights, of other entities, of models and of textures.
const LISTED: usize = 50;

/// How a cost's figure came about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Figure {
    /// From counters, as a share of the frame's measured time.
    Estimated,
    /// By leaving it out.
    Measured { noise_ms: f32 },
    /// It is memory, which is known exactly.
    Counted,
}

impl Figure {
    pub fn label(self) -> &'static str {
        match self {
            Self::Estimated => "estimated",
            Self::Measured { .. } => "measured",
            Self::Counted => "counted",
        }
    }
}

/// One entity, several alike, a model or a texture.
#[derive(Clone, Debug)]
pub(crate) struct Cost {
    pub name: String,
    /// The scene's entities that it is or is used by, the dearest first, and how the scene spells them.
    pub ids: Vec<EntityId>,
    pub spellings: Vec<String>,
    pub bounds: Bounds,
    pub cause: Option<Cause>,
    pub is_light: bool,
    pub why: String,
    pub advice: String,
    /// Another entity that the advice is about.
    pub culprit: Option<EntityId>,
    /// What a frame would save without it.
    pub saving: Times,
    pub vram_bytes: u64,
    pub figure: Figure,
    was_left_out: bool,
    /// In the world that it was counted in.
    roots: Vec<Entity>,
    members: Vec<Entity>,
}

impl Cost {
    /// Whether its cause is seldom meant, as plain triangles and light are.
    pub fn is_suspect(&self) -> bool {
        matches!(self.cause, Some(Cause::Overdraw | Cause::ShadowRedraws | Cause::Contacts))
    }

    fn blank(figure: Figure) -> Self {
        let (name, why, advice, ids, spellings, roots, members) = Default::default();
        Self {
            name,
            ids,
            spellings,
            bounds: Bounds::EMPTY,
            cause: None,
            culprit: None,
            is_light: false,
            why,
            advice,
            saving: Times::default(),
            vram_bytes: 0,
            figure,
            was_left_out: false,
            roots,
            members,
        }
    }
}

/// Each list has the dearest first.
#[derive(Clone, Debug)]
pub(crate) struct Costs {
    /// The whole frame, and the view that it is of.
    pub frame: Times,
    pub view: RenderView,
    pub entities: Vec<Cost>,
    pub models: Vec<Cost>,
    pub textures: Vec<Cost>,
    /// Each entity that does work, with its cost's share of the dearest.
    pub heat: std::sync::Arc<[(Entity, f32)]>,
}

impl Costs {
    /// The same shares of a `frame` of this view that was timed at another moment.
    pub(super) fn of_frame(mut self, frame: Times) -> Self {
        let factor = frame.work_ms() / self.frame.work_ms().max(1e-6);
        for cost in self.entities.iter_mut().chain(&mut self.models) {
            cost.saving = cost.saving.times(factor);
        }
        Self { frame, ..self }
    }

    /// `frames` are the engine's latest, all of `view`.
    pub fn estimate(
        engine: &Engine,
        view: &RenderView,
        frames: &[&FrameRecord],
        motion: &Motion,
    ) -> Self {
        let (world, census) = (engine.world(), engine.census(view));
        let frame = Times::usual(frames.iter().map(|it| Times::of(it)));
        let shares = estimate::shares((world, motion), (view, &census), frames);
        let gathered = gather::gather(world, &shares);

        let drawn = || gathered.iter().filter(|it| it.share.sort != Sort::Light);
        let dearest_ms = drawn().next().map_or(1.0, |it| it.share.total_ms());
        let heat = drawn().flat_map(|it| {
            it.members.iter().map(move |member| (*member, it.share.total_ms() / dearest_ms))
        });
        let lights = gathered.iter().filter(|it| it.share.sort == Sort::Light);
        let advisor = Advisor { engine, motion };
        let busy_ms = |cpu_ms: f32, gpu_ms: f32| {
            frames.first().map_or(0.0, |it| it.outlook.busy_ms(cpu_ms, gpu_ms))
        };
        let cost = |gathered: &Gathered| {
            let cpu_ms = gathered.share.ms[Cause::Contacts as usize];
            let gpu_ms = gathered.share.total_ms() - cpu_ms;
            let frame_ms = busy_ms(frame.cpu_ms, frame.gpu_ms)
                - busy_ms(frame.cpu_ms - cpu_ms, frame.gpu_ms - gpu_ms);
            Cost { saving: Times { cpu_ms, gpu_ms, frame_ms }, ..describe(&advisor, gathered) }
        };
        let mut entities: Vec<_> =
            drawn().take(LISTED).chain(lights.take(LISTED)).map(cost).collect();
        entities.sort_by(|a, b| b.saving.work_ms().total_cmp(&a.saving.work_ms()));
        let [models, textures] = assets::models_and_textures(world, &census, &shares);
        Self { frame, view: view.clone(), entities, models, textures, heat: heat.collect() }
    }
}

fn describe(advisor: &Advisor<'_>, gathered: &Gathered) -> Cost {
    let (world, scene) = (advisor.engine.world(), advisor.engine.played_scene());
    let Gathered { roots, members, share } = gathered;
    let mut ids: Vec<EntityId> = roots.iter().filter_map(|it| world.get(*it).copied()).collect();
    let own_name = world.get::<Name>(roots[0]).map(|it| it.0.to_string());
    let file = world.get::<khora_engine::components::Model>(roots[0]).and_then(|model| {
        Some(std::path::Path::new(model.path.as_str()).file_name()?.to_string_lossy())
    });
    let mut name = match (ids.first(), own_name, file) {
        (Some(id), None, Some(file)) => format!("{} ({file})", scene.label(*id)),
        (Some(id), None, None) if share.sort == Sort::Light => {
            format!("{} (light)", scene.label(*id))
        }
        (Some(id), ..) => scene.label(*id).to_owned(),
        (None, name, _) => format!("{} (spawned)", name.as_deref().unwrap_or("Entity")),
    };
    if roots.len() > 1 {
        name += &format!(" and {} more", roots.len() - 1);
    }
    if ids.is_empty() {
        // A copy does not know its spawner, and the nearest is the likeliest.
        let spawners = world.query::<(&EntityId, &Spawner, &GlobalTransform)>();
        let distances =
            spawners.map(|(id, _, at)| (at.position().distance(share.bounds.center()), *id));
        ids.extend(distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id));
    }
    let culprit = advisor.culprit(gathered);
    Cost {
        name,
        culprit,
        spellings: ids.iter().filter_map(|id| scene.spelling(*id)).map(Into::into).collect(),
        ids,
        bounds: share.bounds,
        cause: Some(advice::main_cause(share)),
        is_light: share.sort == Sort::Light,
        why: advisor.why(gathered),
        advice: advisor.advice(gathered, culprit.map(|id| scene.label(id))),
        roots: roots.clone(),
        members: members.clone(),
        ..Cost::blank(Figure::Estimated)
    }
}
