//! Making copies while the scene plays.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::sdk::prelude::*;

/// No frame makes more copies than this for one spawner.
const MOST_AT_ONCE: f32 = 1000.0;

/// While the scene plays, makes copies of its children, one after another, in their place.
#[derive(Clone, Debug, PartialEq, Component)]
pub struct Spawner {
    /// Copies a second.
    #[field(min = 0.0, unit = "/s", step = 0.1)]
    pub rate: f32,
    /// How long each lasts; 0 for ever.
    #[field(min = 0.0, unit = "s", step = 0.1)]
    pub lifetime: f32,
    /// Past this many, the oldest goes.
    #[field(min = 1.0)]
    pub limit: u32,
    /// How far from its child's place a copy may appear, along each axis.
    #[field(min = 0.0, unit = "m", step = 0.05)]
    pub spread: Vec3,
    /// Above 0, it works for half of each such period and rests for the other half.
    #[field(min = 0.0, unit = "s", step = 0.1)]
    pub period: f32,
}

impl Default for Spawner {
    fn default() -> Self {
        Self { rate: 2.0, lifetime: 10.0, limit: 200, spread: Vec3::splat(0.25), period: 0.0 }
    }
}

/// A subtree, parents first, each with the place of its parent.
type Template = Vec<(Blueprint, Option<usize>)>;

#[derive(Clone, Component)]
#[component(runtime)]
struct SpawnerState {
    templates: Vec<Template>,
    owed: f32,
    made: usize,
    /// Each copy, and when it was made.
    alive: VecDeque<(Entity, f32)>,
    random: fastrand::Rng,
    has_warned: bool,
}

/// The entities with a `T`, in an order that does not depend on the world's layout.
fn all_with<T: Component>(game: &GameWorld<'_>) -> Vec<Entity> {
    let mut found: Vec<_> = game.query::<(Entity, With<T>)>().map(|(entity, ())| entity).collect();
    found.sort();
    found
}

pub(super) fn take_templates(game: &mut GameWorld<'_>) {
    // Inner spawners go first, so that a copy of one brings its templates along.
    for spawner in all_with::<Spawner>(game).into_iter().rev() {
        let mut children: Vec<_> =
            game.get::<Children>(spawner).into_iter().flat_map(Children::iter).collect();
        children.sort();
        let templates = children.into_iter().map(|child| take(game, child)).collect();
        let random = fastrand::Rng::with_seed(spawner.to_bits());
        game.insert(
            spawner,
            SpawnerState {
                templates,
                owed: 1.0,
                made: 0,
                alive: VecDeque::new(),
                random,
                has_warned: false,
            },
        );
    }
}

fn take(world: &mut World, root: Entity) -> Template {
    let subtree = world.subtree(root);
    let places: FxHashMap<_, _> = subtree.iter().copied().zip(0..).collect();
    let mut template = Template::new();
    for &entity in &subtree {
        let parent = world.parent(entity).and_then(|parent| places.get(&parent).copied());
        world.set_parent(entity, None);
        world.remove::<Children>(entity);
        // A copy with the id would be taken for the scene's own entity.
        world.remove::<EntityId>(entity);
        template.extend(world.blueprint(entity).map(|blueprint| (blueprint, parent)));
        world.despawn(entity);
    }
    template
}

/// The system that runs every spawner, in an order that does not depend on the world's layout.
pub(super) fn spawn() -> impl FnMut(&mut GameWorld<'_>) {
    let mut spawners = Vec::new();
    move |game| {
        spawners.extend(game.query::<(Entity, With<SpawnerState>)>().map(|it| it.0));
        spawners.sort_unstable();
        for spawner in spawners.drain(..) {
            run(game, spawner);
        }
    }
}

fn run(game: &mut GameWorld<'_>, entity: Entity) {
    let (now, delta) = (game.elapsed(), game.delta());
    let (Some(settings), Some(held)) =
        (game.get::<Spawner>(entity).cloned(), game.get_mut::<SpawnerState>(entity))
    else {
        return;
    };
    let empty = SpawnerState {
        templates: Vec::new(),
        alive: VecDeque::new(),
        random: held.random.clone(),
        ..*held
    };
    let mut state = std::mem::replace(held, empty);
    if settings.period <= 0.0 || now % settings.period < settings.period / 2.0 {
        state.owed = (state.owed + settings.rate.max(0.0) * delta).min(MOST_AT_ONCE);
    }
    if state.alive.back().is_some_and(|(newest, _)| is_crowded_out(game, *newest)) {
        state.owed = 0.0;
        if !std::mem::replace(&mut state.has_warned, true) {
            let advice = "its Spawner makes bodies inside each other, and waits for room; lower \
                          its rate or widen its spread";
            game.warn(entity, advice);
        }
    }
    while state.owed >= 1.0 && settings.rate > 0.0 && !state.templates.is_empty() {
        let copy = state.make(game, entity, settings.spread);
        state.alive.extend(copy.map(|copy| (copy, now)));
    }
    while let Some(&(oldest, born)) = state.alive.front()
        && (state.alive.len() > settings.limit as usize
            || settings.lifetime > 0.0 && now - born > settings.lifetime)
    {
        game.despawn_subtree(oldest);
        state.alive.pop_front();
    }
    game.insert(entity, state);
}

fn is_crowded_out(game: &GameWorld<'_>, entity: Entity) -> bool {
    game.subtree(entity).into_iter().any(|part| game.is_waiting_for_room(part))
}

impl SpawnerState {
    fn make(&mut self, world: &mut World, spawner: Entity, spread: Vec3) -> Option<Entity> {
        let mut made = Vec::new();
        for (blueprint, parent) in &self.templates[self.made % self.templates.len()] {
            let entity = world.spawn(blueprint);
            world.set_parent(entity, parent.and_then(|parent| made.get(parent).copied()));
            made.push(entity);
        }
        (self.owed, self.made) = (self.owed - 1.0, self.made + 1);
        let (root, above) = (*made.first()?, world.get::<GlobalTransform>(spawner)?.pose);
        let local = world.get_mut::<Transform>(root)?;
        local.translation += Vec3::from([(); 3].map(|()| self.random.f32() * 2.0 - 1.0)) * spread;
        *local = local.moved_to(&(above * local.to_affine()));
        Some(root)
    }
}
