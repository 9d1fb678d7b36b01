//! The world's lights, in the units that shading uses.

use std::cmp::Ordering;
use std::f32::consts::{FRAC_PI_3, PI};

use glam::{Affine3A, Mat4, Vec3};

use super::Instances;
use crate::assets::{Bounds, ModelLight, ModelLightKind};
use crate::components::{
    Environment, Geometry, GlobalTransform, Importance, Light, LightKind, Parent, Pose, Transform,
};
use crate::data::{Checkpoint, Entity, With, World};
use crate::view::{Frustum, Presence, RenderView, Viewer};

/// A model's light that has no range ends where it is this faint.
const FAINTEST: f32 = 0.002;

/// One light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lamp {
    pub kind: LightKind,
    pub position: Vec3,
    /// The way that it shines.
    pub direction: Vec3,
    /// At 1 m. Under π, a white, matt surface that faces it shows as white.
    pub color: Vec3,
    pub range: f32,
    /// Radians from a spot's axis at which it starts to fade, and ends.
    pub cone: (f32, f32),
    pub casts_shadows: bool,
    pub importance: f32,
    /// The light that a scene with none is given has no entity.
    pub owner: Option<Entity>,
}

impl Lamp {
    fn of(light: &Light, pose: &Affine3A) -> Self {
        Self {
            kind: light.kind,
            position: pose.translation.into(),
            direction: Vec3::from(-pose.z_axis).normalize_or(Vec3::NEG_Z),
            color: light.shine(),
            range: light.range.clamp(1e-3, 1e9),
            cone: light.cone(),
            casts_shadows: light.shadows,
            importance: 1.0,
            owner: None,
        }
    }

    fn of_model(light: &ModelLight, pose: &Affine3A, posed: Option<&Pose>) -> Self {
        let in_model = posed.and_then(|it| it.node(light.node)).unwrap_or(light.transform);
        let color = light.color * light.intensity * PI / Light::DAYLIGHT_LUX;
        let range = light.range.unwrap_or((color.max_element() / FAINTEST).sqrt());
        let (kind, cone) = match light.kind {
            ModelLightKind::Directional => (LightKind::Directional, (0.0, 1.0)),
            ModelLightKind::Point => (LightKind::Point, (0.0, 1.0)),
            ModelLightKind::Spot { inner, outer } => (LightKind::Spot, (inner, outer)),
        };
        Self {
            color,
            cone,
            ..Self::of(&Light { kind, range, ..Light::default() }, &(*pose * in_model))
        }
    }

    /// A box around all that a point or spot light can reach.
    pub fn reach(&self) -> Bounds {
        let (center, radius) = if self.kind == LightKind::Spot && self.cone.1 < FRAC_PI_3 {
            // The sphere through the cone's tip and rim.
            let radius = self.range / (2.0 * self.cone.1.cos());
            (self.position + self.direction * radius, radius)
        } else {
            (self.position, self.range)
        };
        Bounds { min: center - radius, max: center + radius }
    }

    pub fn presence(&self) -> Presence {
        Presence::of_lamp(self.position, self.color.max_element(), self.range, self.importance)
    }

    /// Breaks ties, since the order of lights changes as entities are regrouped.
    pub fn cmp_placement(&self, other: &Self) -> Ordering {
        let bits = |it: &Self| [it.position, it.direction].map(|v| v.to_array().map(f32::to_bits));
        bits(self).cmp(&bits(other))
    }
}

/// The lamps of a world that has more than a picture can take.
#[derive(Default)]
struct Surplus {
    all: Vec<Lamp>,
    /// Whether each reaches into the view, its significance, and its place in `all`.
    ranking: Vec<(bool, f32, usize)>,
    chosen_for: Option<Mat4>,
}

impl Surplus {
    /// Fills `lamps` with those that matter most to `view`.
    fn choose(&mut self, view: &RenderView, lamps: &mut Vec<Lamp>) {
        let seen = view.view_projection();
        if self.all.is_empty() || self.chosen_for.replace(seen) == Some(seen) {
            return;
        }
        let (frustum, viewer, all) = (Frustum::of(&seen), Viewer::through(view), &self.all);
        self.ranking.clear();
        self.ranking.extend(
            (0..).zip(all).map(|(at, it)| {
                (frustum.touches(it.reach()), viewer.significance(it.presence()), at)
            }),
        );
        self.ranking.select_nth_unstable_by(Light::MAX_LAMPS, |a, b| {
            let by_merit = b.0.cmp(&a.0).then(b.1.total_cmp(&a.1));
            by_merit.then_with(|| all[a.2].cmp_placement(&all[b.2]))
        });
        self.ranking.truncate(Light::MAX_LAMPS);
        // Their light is summed in the world's order, whatever the view.
        self.ranking.sort_unstable_by_key(|(.., at)| *at);
        lamps.clear();
        lamps.extend(self.ranking.iter().map(|(.., at)| all[*at]));
    }
}

/// What a world has been warned that it has too many of.
#[derive(Default)]
struct Warned {
    suns: bool,
    lamps: bool,
}

/// It is a view's resource, which the render agent refreshes.
#[derive(Default)]
pub(crate) struct Lights {
    seen: Checkpoint,
    /// Directional lights; one that casts shadows comes first.
    pub suns: Vec<Lamp>,
    /// Point and spot lights.
    pub lamps: Vec<Lamp>,
    /// The places in `lamps` of those that reach into the view.
    pub in_view: Vec<usize>,
    surplus: Surplus,
    warned: Warned,
    pub environment: Environment,
}

impl Lights {
    pub fn refresh(&mut self, world: &World, instances: &Instances, view: &RenderView) {
        self.gather(world, instances);
        self.surplus.choose(view, &mut self.lamps);
        let frustum = Frustum::of(&view.view_projection());
        self.in_view.clear();
        self.in_view
            .extend((0..self.lamps.len()).filter(|at| frustum.touches(self.lamps[*at].reach())));
    }

    fn gather(&mut self, world: &World, instances: &Instances) {
        if !world.remembers(self.seen) {
            self.warned = Warned::default();
        }
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let has_changed = [
            World::has_changed::<Light>,
            World::has_changed::<Parent>,
            World::has_changed::<Environment>,
            World::has_changed::<Geometry>,
            World::has_changed::<Importance>,
        ];
        let has_moved = || {
            world.query::<With<Light>>().changed::<GlobalTransform>(since).next().is_some()
                || world
                    .query::<With<Environment>>()
                    .changed::<GlobalTransform>(since)
                    .next()
                    .is_some()
                || !instances.lit.is_empty()
                    && (world.has_changed::<GlobalTransform>(since)
                        || world.has_changed::<Pose>(since))
        };
        if !has_changed.iter().any(|has_changed| has_changed(world, since)) && !has_moved() {
            return;
        }
        self.suns.clear();
        self.lamps.clear();
        let own = world
            .query::<(Entity, &Light, &GlobalTransform)>()
            .map(|(entity, light, at)| (entity, Lamp::of(light, &at.pose), at));
        let models = instances.lit.iter().filter_map(|entity| {
            let (model, at) =
                (world.get::<Geometry>(*entity)?.model()?, world.get::<GlobalTransform>(*entity)?);
            Some(model.lights.iter().map(move |light| {
                (*entity, Lamp::of_model(light, &at.pose, world.get(*entity)), at)
            }))
        });
        let mut has_light = false;
        for (entity, lamp, at) in own.chain(models.flatten()) {
            has_light = true;
            let list = match lamp.kind {
                LightKind::Directional => &mut self.suns,
                _ => &mut self.lamps,
            };
            if !at.hidden && lamp.color.max_element() > 0.0 && lamp.position.is_finite() {
                let importance = Importance::of(world, entity);
                list.push(Lamp { importance, owner: Some(entity), ..lamp });
            }
        }
        self.keep_brightest_suns();
        self.set_surplus_aside();

        static USUAL: std::sync::LazyLock<Environment> =
            std::sync::LazyLock::new(Environment::default);
        let environment =
            world.query::<(&Environment, &GlobalTransform)>().find(|(_, at)| !at.hidden);
        self.environment.clone_from(environment.map_or(&USUAL, |(environment, _)| environment));
        if !has_light && environment.is_none() {
            let sun = Light {
                kind: LightKind::Directional,
                color: crate::reflect::Color::WHITE,
                intensity: 0.8,
                ..Light::default()
            };
            let above =
                Transform { rotation: Vec3::new(-50.0, -25.0, 0.0), ..Transform::default() };
            self.suns.push(Lamp::of(&sun, &above.to_affine()));
        }
    }

    fn keep_brightest_suns(&mut self) {
        let brighter = |a: &Lamp, b: &Lamp| {
            let by_light = b.color.max_element().total_cmp(&a.color.max_element());
            by_light.then(b.casts_shadows.cmp(&a.casts_shadows)).then_with(|| a.cmp_placement(b))
        };
        if let Some(surplus) = Light::surplus_of_suns(self.suns.len())
            && !std::mem::replace(&mut self.warned.suns, true)
        {
            tracing::warn!("Lights are left out: {surplus}");
        }
        self.suns.sort_unstable_by(brighter);
        self.suns.truncate(Light::MAX_SUNS);
        if let Some(caster) = self.suns.iter().position(|sun| sun.casts_shadows) {
            self.suns.swap(0, caster);
        }
    }

    fn set_surplus_aside(&mut self) {
        self.surplus.all.clear();
        self.surplus.chosen_for = None;
        let Some(surplus) = Light::surplus_of_lamps(self.lamps.len()) else { return };
        self.surplus.all.append(&mut self.lamps);
        if !std::mem::replace(&mut self.warned.lamps, true) {
            tracing::warn!("Lights are left out: {surplus}");
        }
    }
}
