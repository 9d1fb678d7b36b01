//! Why something costs, and what to try.

use khora_engine::components::{Collider, GlobalTransform, Light, LightKind, RigidBody};
use khora_engine::data::{Entity, With, World};
use khora_engine::plugins::Spinner;
use khora_engine::scene::EntityId;
use khora_engine::sdk::Engine;

use super::estimate::{Cause, Motion, Share, Sort};
use super::gather::Gathered;
use crate::trace::figures::{counted, percent};

/// A cause with less than this share of a cost's time is not mentioned.
const NOTABLE: f32 = 0.2;
/// A body that bounces back with more than this hardly comes to rest.
const BOUNCY: f32 = 0.6;

pub(super) struct Advisor<'a> {
    pub engine: &'a Engine,
    pub motion: &'a Motion,
}

/// Bodies that stay awake are drawn anew in every shadow too, so that is what to mend first.
pub(super) fn main_cause(share: &Share) -> Cause {
    let dearest = Cause::ALL
        .into_iter()
        .max_by(|a, b| share.ms[*a as usize].total_cmp(&share.ms[*b as usize]));
    match share.sort {
        Sort::Body => Cause::Contacts,
        Sort::Light if share.work.shadow_maps >= 1.0 => Cause::ShadowRedraws,
        _ => dearest.unwrap_or(Cause::Pixels),
    }
}

impl Advisor<'_> {
    pub fn why(&self, Gathered { share, .. }: &Gathered) -> String {
        let (main, work) = (main_cause(share), &share.work);
        let is_notable =
            |it: &Cause| *it != main && share.ms[*it as usize] >= NOTABLE * share.total_ms();
        let fact = |cause| match cause {
            Cause::Triangles => format!("{} drawn", counted(work.triangles, "triangle")),
            Cause::Pixels => format!("fills {} of the picture", percent(work.cover)),
            Cause::Overdraw if work.layers >= 1.0 => {
                format!("see-through layers that cover the picture {:.1} times", work.layers)
            }
            Cause::Overdraw => format!("see-through over {} of the picture", percent(work.layers)),
            Cause::Lighting if work.lit > 1.2 => {
                format!("lights the picture {:.1} times over, through see-through layers", work.lit)
            }
            Cause::Lighting => format!("lights {} of the picture", percent(work.lit.min(1.0))),
            Cause::ShadowRedraws => format!(
                "{:.1} shadow maps drawn anew each frame, as {}",
                work.shadow_maps,
                if share.moves { "the light moves" } else { "things move in its light" }
            ),
            Cause::Contacts => format!(
                "{} still awake, with {}",
                if share.count == 1 { "a body".into() } else { format!("{} bodies", share.count) },
                counted(work.contacts.unwrap_or(0).into(), "contact")
            ),
        };
        let facts: Vec<_> = std::iter::once(main)
            .chain(Cause::ALL.into_iter().filter(is_notable))
            .map(fact)
            .collect();
        format!("{}: {}", main.label(), facts.join("; "))
    }

    /// The entity whose Spinner causes the cost.
    pub fn culprit(&self, gathered: &Gathered) -> Option<EntityId> {
        match main_cause(&gathered.share) {
            Cause::ShadowRedraws if gathered.share.moves => self.spinner_above(gathered.members[0]),
            Cause::Contacts => self.stirrer(self.engine.world(), gathered),
            _ => None,
        }
    }

    pub fn advice(&self, gathered: &Gathered, culprit: Option<&str>) -> String {
        let (world, first) = (self.engine.world(), gathered.members[0]);
        let is_sun = world.get::<Light>(first).is_some_and(|it| it.kind == LightKind::Directional);
        match main_cause(&gathered.share) {
            Cause::Triangles => "Use a simpler model or fewer copies, or hide it behind a wall.".into(),
            Cause::Pixels => "There is little to gain, as what lies behind would be drawn instead.".into(),
            Cause::Overdraw => {
                "Use fewer or smaller layers, each more opaque. A layer costs the same however faint \
                 it is."
                    .into()
            }
            Cause::Lighting if is_sun => "A sun lights every pixel, so keep to one.".into(),
            Cause::Lighting => "Shorten its range, or let one lamp do the work of several.".into(),
            Cause::ShadowRedraws if gathered.share.moves => match culprit {
                Some(name) => format!("Remove the Spinner of “{name}”, or turn the light's shadows off."),
                None => "Keep the light still, or turn its shadows off.".into(),
            },
            Cause::ShadowRedraws if is_sun => "Let what moves come to rest, or move fewer things.".into(),
            Cause::ShadowRedraws => {
                "Let what moves near it come to rest, shorten its range, or turn its shadows off.".into()
            }
            Cause::Contacts => self.for_bodies(gathered, culprit),
        }
    }

    fn for_bodies(&self, gathered: &Gathered, culprit: Option<&str>) -> String {
        let (world, members) = (self.engine.world(), &gathered.members);
        let is_bouncy =
            |it: &Entity| world.get::<Collider>(*it).is_some_and(|it| it.restitution > BOUNCY);
        if let Some(name) = culprit {
            format!(
                "“{name}” moves among them and keeps them awake. Remove its Spinner, or move it away."
            )
        } else if members.iter().all(|it| !world.has::<EntityId>(*it)) {
            "They are made while the scene plays. Lower the Spawner's rate or limit.".into()
        } else if members.iter().any(is_bouncy) {
            "They bounce. Lower their Collider's restitution, so that they come to rest and sleep."
                .into()
        } else {
            "Bodies cost nearly nothing once they sleep. Give them damping and a floor, or make them \
             Static."
                .into()
        }
    }

    /// Something solid that spins within the bodies' bounds.
    fn stirrer(&self, world: &World, Gathered { share, .. }: &Gathered) -> Option<EntityId> {
        let solids = world.query::<(Entity, With<Spinner>, &GlobalTransform)>();
        let mut near = solids.filter(|(entity, _, at)| {
            let (position, bounds) = (at.position(), share.bounds);
            let is_solid = |it| world.has::<Collider>(it) || world.has::<RigidBody>(it);
            self.motion.has_moved(*entity, at)
                && world.subtree(*entity).into_iter().any(is_solid)
                && position.max(bounds.min).min(bounds.max).distance(position) < 1.0
        });
        near.find_map(|(entity, ..)| self.spinner_above(entity))
    }

    fn spinner_above(&self, entity: Entity) -> Option<EntityId> {
        let world = self.engine.world();
        let spinner = world.lineage(entity).find(|it| world.has::<Spinner>(*it))?;
        world.get::<EntityId>(spinner).copied()
    }
}
