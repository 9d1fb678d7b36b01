//! Measures a cost as the difference between frames with it and frames without.

use std::time::{Duration, Instant};

use khora_engine::components::{Collider, RigidBody, Visibility};
use khora_engine::core::Diagnostic;
use khora_engine::data::{Entity, World};
use khora_engine::lanes::render::RenderView;

use super::estimate::Cause;
use super::{Cost, Costs, Figure, Motion};
use crate::survey::rig::{Care, Rig};
use crate::survey::times::{Times, deviation, deviation_of_median};

/// The first so many costs end up measured, unless that takes more than the most.
const MEASURED_FIRST: usize = 4;
const MOST_MEASURED: usize = 9;
/// What is estimated at less than this share of a frame's work would drown in the noise.
const LEAST_SHARE: f32 = 0.015;
/// So many turns with and without are taken, as far as they begin within that time.
const TURNS: [(usize, Duration); 3] =
    [(2, Duration::MAX), (4, Duration::from_secs(3)), (15, Duration::from_millis(600))];
const TURN: Care = Care { least: 1, most: 3, patience: Duration::from_millis(60) };

/// What the things in `view` cost, in a scene that has been loaded and does not play yet.
pub(crate) async fn costs_from(mut rig: Rig, view: RenderView) -> Result<Costs, Diagnostic> {
    rig.start(&view).await?;
    measure_costs(&mut rig, &view).await
}

pub(in crate::survey) async fn measure_costs(
    rig: &mut Rig,
    view: &RenderView,
) -> Result<Costs, Diagnostic> {
    rig.progress.set("Counting", 0, 1);
    let motion = Motion::since_now(rig.engine.world());
    let frames = rig.visit(view, Care::THOROUGH).await?;
    let mut costs = Costs::estimate(&rig.engine, view, &Vec::from_iter(&frames), &motion);
    for done in 0..MOST_MEASURED {
        let Some(at) = costs.next_to_measure() else { break };
        rig.progress.set("Leaving things out", done, MOST_MEASURED);
        measure(rig, (view, costs.frame), &mut costs.entities[at]).await?;
        costs.entities.sort_by(|a, b| b.saving.work_ms().total_cmp(&a.saving.work_ms()));
    }
    Ok(costs)
}

impl Costs {
    /// Estimates err by their cause, so the dearest of each is tried too.
    fn next_to_measure(&self) -> Option<usize> {
        let all = &self.entities;
        let firsts = Cause::ALL.map(|cause| all.iter().position(|it| it.cause == Some(cause)));
        let is_due = |at: &usize| {
            let is_notable = all[*at].saving.work_ms() >= LEAST_SHARE * self.frame.work_ms();
            // Bodies also cost the shadows that they disturb, which no counter gives them.
            !all[*at].was_left_out
                && (*at == 0 || is_notable || all[*at].cause == Some(Cause::Contacts))
        };
        let others = firsts.into_iter().flatten().rev();
        (0..all.len().min(1)).chain(others).chain(0..all.len().min(MEASURED_FIRST)).find(is_due)
    }
}

async fn measure(
    rig: &mut Rig,
    (view, frame): (&RenderView, Times),
    cost: &mut Cost,
) -> Result<(), Diagnostic> {
    let (start, mut savings) = (Instant::now(), Vec::new());
    while TURNS.iter().any(|(turns, time)| savings.len() < *turns && start.elapsed() < *time) {
        let with = rig.visit(view, TURN).await?;
        let absence = rig.engine.played_world_mut().map(|world| Absence::begin(world, cost));
        let without = rig.visit(view, TURN).await?;
        if let Some((absence, world)) = absence.zip(rig.engine.played_world_mut()) {
            absence.end(world);
        }
        let [with, without] = [with, without].map(|it| Times::usual(it.iter().map(Times::of)));
        // A machine whose speed drifts changes the milliseconds, but hardly their share of the frame.
        savings.push(with.minus(without).times(frame.work_ms() / with.work_ms().max(1e-6)));
    }
    let work: Vec<_> = savings.iter().map(|it| it.work_ms()).collect();
    let Times { cpu_ms, gpu_ms, frame_ms } = Times::usual(savings.iter().copied());
    let noise_ms = 2.0 * deviation_of_median(deviation([&work[..]]), work.len());
    cost.was_left_out = true;
    // Noise that hides both the saving and the estimate has told nothing, so the estimate stands.
    if noise_ms > (cpu_ms + gpu_ms).max(cost.saving.work_ms()) {
        return Ok(());
    }
    // Without a wall more may be seen, and the frame be longer.
    cost.saving =
        Times { cpu_ms: cpu_ms.max(0.0), gpu_ms: gpu_ms.max(0.0), frame_ms: frame_ms.max(0.0) };
    cost.figure = Figure::Measured { noise_ms };
    Ok(())
}

/// What has been taken from the played world, to be put back.
struct Absence {
    shown: Vec<(Entity, Option<Visibility>)>,
    bodies: Vec<(Entity, RigidBody, Option<Collider>)>,
}

impl Absence {
    /// Bodies that sleep stay, since they cost next to nothing and would come back awake.
    fn begin(world: &mut World, cost: &Cost) -> Self {
        let (mut shown, mut bodies) = (Vec::new(), Vec::new());
        for &root in &cost.roots {
            shown.push((root, world.get::<Visibility>(root).copied()));
            world.insert(root, Visibility { hidden: true, locked: false });
        }
        for &member in cost.members.iter().filter(|_| cost.cause == Some(Cause::Contacts)) {
            if let Some(body) = world.remove::<RigidBody>(member) {
                bodies.push((member, body, world.remove::<Collider>(member)));
            }
        }
        Self { shown, bodies }
    }

    fn end(self, world: &mut World) {
        for (root, before) in self.shown {
            world.insert(root, before.unwrap_or_default());
        }
        for (member, body, collider) in self.bodies {
            world.insert(member, body);
            if let Some(collider) = collider {
                world.insert(member, collider);
            }
        }
    }
}
