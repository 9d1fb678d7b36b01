//! Shares a frame's measured time out among the entities, by their counters.

use glam::Affine3A;
use khora_engine::assets::Bounds;
use khora_engine::components::{Geometry, GlobalTransform, Light, LightKind};
use khora_engine::control::{AgentFrame, FrameRecord};
use khora_engine::core::AgentId;
use khora_engine::data::{Entity, World};
use khora_engine::lanes::render::RenderView;
use khora_engine::sdk::{Census, Workload};
use rustc_hash::FxHashMap;

use crate::survey::times::median;

/// Beside shading one pixel of a surface: a pixel of sky, one light on a pixel, and a triangle.
const SKY: f32 = 0.25;
const LIGHT: f32 = 0.2;
const TRIANGLE_ON_A_GPU: f32 = 1.5;
const TRIANGLE_IN_SOFTWARE: f32 = 4.0;
/// Beside a lamp's shadow map, one of the sun's; and beside a body, one of its contacts.
const SUN_MAP: f32 = 3.0;
const CONTACT: f32 = 0.5;
/// The passes whose time follows what is drawn, and their share where passes are not timed.
const DRAWING_PASSES: [&str; 3] = ["cull", "depth", "surfaces"];
const DRAWING_SHARE: f32 = 0.7;

/// What an entity's time goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Triangles,
    Pixels,
    Overdraw,
    Lighting,
    ShadowRedraws,
    Contacts,
}

impl Cause {
    pub const ALL: [Self; 6] = [
        Self::Triangles,
        Self::Pixels,
        Self::Overdraw,
        Self::Lighting,
        Self::ShadowRedraws,
        Self::Contacts,
    ];

    pub fn label(self) -> &'static str {
        ["triangles", "pixels", "overdraw", "lighting", "shadow redraws", "contacts"][self as usize]
    }
}

/// The sorts of entity, of which several alike may be one cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Solid,
    SeeThrough,
    Body,
    Light,
}

/// The work of one entity or several, and the milliseconds that each cause is taken to cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    pub sort: Sort,
    pub count: usize,
    pub work: Workload,
    pub ms: [f32; Cause::ALL.len()],
    pub moves: bool,
    pub bounds: Bounds,
}

impl Share {
    pub fn total_ms(&self) -> f32 {
        self.ms.iter().sum()
    }

    pub fn add(&mut self, other: &Self) {
        let (work, more) = (&mut self.work, &other.work);
        work.triangles += more.triangles;
        work.cover += more.cover;
        work.layers += more.layers;
        work.lit += more.lit;
        work.shadow_maps += more.shadow_maps;
        work.contacts = work.contacts.into_iter().chain(more.contacts).reduce(|a, b| a + b);
        self.ms = std::array::from_fn(|at| self.ms[at] + other.ms[at]);
        (self.count, self.moves) = (self.count + other.count, self.moves || other.moves);
        self.bounds = self.bounds.union(other.bounds);
    }
}

/// Where everything was a little earlier, for telling what moves.
#[derive(Default)]
pub(crate) struct Motion(FxHashMap<Entity, Affine3A>);

impl Motion {
    pub fn since_now(world: &World) -> Self {
        Self(world.query::<(Entity, &GlobalTransform)>().map(|(it, at)| (it, at.pose)).collect())
    }

    pub(super) fn has_moved(&self, entity: Entity, at: &GlobalTransform) -> bool {
        self.0.get(&entity).is_some_and(|before| *before != at.pose)
    }
}

/// `frames` are the latest of `view`, and `census` is of the last of them.
pub(super) fn shares(
    (world, motion): (&World, &Motion),
    (view, census): (&RenderView, &Census),
    frames: &[&FrameRecord],
) -> Vec<(Entity, Share)> {
    let of_agent = |agent, time: fn(&AgentFrame) -> f32| {
        median(frames.iter().filter_map(|frame| frame.agents.get(agent)).map(time))
    };
    let whole_lane = |part: &AgentFrame| part.lane_ms + part.gpu_ms.unwrap_or(0.0);
    let (shadow_ms, physics_ms) =
        (of_agent(AgentId::SHADOW, whole_lane), of_agent(AgentId::PHYSICS, whole_lane));
    let drawing_ms = median(frames.iter().map(|frame| drawing_ms(frame)));

    let is_software = frames.first().is_some_and(|frame| frame.outlook.software);
    let triangle = if is_software { TRIANGLE_IN_SOFTWARE } else { TRIANGLE_ON_A_GPU };
    let triangle = triangle / view.size.as_vec2().element_product().max(1.0);
    let maps = |entity: Entity, work: &Workload| {
        let is_sun = world.get::<Light>(entity).is_some_and(|it| it.kind == LightKind::Directional);
        work.shadow_maps * if is_sun { SUN_MAP } else { 1.0 }
    };
    let stepping = |work: &Workload| work.contacts.map_or(0.0, |it| 1.0 + CONTACT * it as f32);
    let sum = |of: &dyn Fn(Entity, &Workload) -> f32| {
        census.workloads().map(|(entity, work)| of(entity, work)).sum::<f32>().max(1e-6)
    };
    let (cover, layers) = (sum(&|_, it| it.cover), sum(&|_, it| it.layers));
    let lighting = LIGHT * sum(&|_, it| it.lit);
    let triangles = triangle * sum(&|_, it| it.triangles as f32);
    let picture_ms = drawing_ms / (SKY * (1.0 - cover) + cover + layers + lighting + triangles);
    // A layer that goes takes its lighting along, and a solid surface only shows the next.
    let layer_ms = picture_ms * (1.0 + lighting / (cover + layers));
    let (map_ms, step_ms) = (shadow_ms / sum(&maps), physics_ms / sum(&|_, it| stepping(it)));

    let share = |(entity, work): (Entity, &Workload)| {
        let at = world.get::<GlobalTransform>(entity)?;
        let model = world.get::<Geometry>(entity).and_then(Geometry::model);
        let ms = Cause::ALL.map(|cause| match cause {
            Cause::Triangles => picture_ms * triangle * work.triangles as f32,
            Cause::Pixels => picture_ms * (1.0 - SKY) * work.cover,
            Cause::Overdraw => layer_ms * work.layers,
            Cause::Lighting => picture_ms * LIGHT * work.lit,
            Cause::ShadowRedraws => map_ms * maps(entity, work),
            Cause::Contacts => step_ms * stepping(work),
        });
        let sort = match work {
            _ if work.lit + work.shadow_maps > 0.0 || world.has::<Light>(entity) => Sort::Light,
            Workload { contacts: Some(_), .. } => Sort::Body,
            _ if work.layers > work.cover => Sort::SeeThrough,
            _ => Sort::Solid,
        };
        let origin = || Bounds::around([at.position()]);
        let bounds = model.map_or_else(origin, |it| it.bounds.transformed(&at.pose));
        let moves = motion.has_moved(entity, at);
        Some((entity, Share { sort, count: 1, work: *work, ms, moves, bounds }))
    };
    census.workloads().filter_map(share).filter(|(_, it)| it.total_ms() > 0.0).collect()
}

fn drawing_ms(frame: &FrameRecord) -> f32 {
    if frame.passes.is_empty() {
        return DRAWING_SHARE
            * frame.agents.get(AgentId::RENDER).and_then(|it| it.gpu_ms).unwrap_or(0.0);
    }
    let passes = frame.passes.iter().filter(|it| DRAWING_PASSES.contains(&it.name.as_str()));
    passes.filter(|it| it.agent == AgentId::RENDER).map(|it| it.gpu_ms).sum()
}
