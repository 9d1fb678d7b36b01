//! The world's lights, in the units that shading uses.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};

use super::Instances;
use crate::assets::{ModelLight, ModelLightKind};
use crate::components::{Environment, Geometry, GlobalTransform, Light, LightKind, Transform};
use crate::data::{Checkpoint, World};

const MOST_SUNS: usize = 4;
const MOST_LAMPS: usize = 4096;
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
}

impl Lamp {
    fn of(light: &Light, pose: &Affine3A) -> Self {
        Self {
            kind: light.kind,
            position: pose.translation.into(),
            direction: Vec3::from(-pose.z_axis).normalize_or(Vec3::NEG_Z),
            color: light.color.to_linear() * light.photometric() * PI / Light::DAYLIGHT_LUX,
            range: light.range.clamp(1e-3, 1e9),
            cone: light.cone(),
            casts_shadows: light.shadows,
        }
    }

    fn of_model(light: &ModelLight, pose: &Affine3A) -> Self {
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
            ..Self::of(&Light { kind, range, ..Light::default() }, &(*pose * light.transform))
        }
    }
}

/// It is a resource, which the engine refreshes.
#[derive(Default)]
pub(crate) struct Lights {
    seen: Checkpoint,
    /// Directional lights; one that casts shadows comes first.
    pub suns: Vec<Lamp>,
    /// Point and spot lights.
    pub lamps: Vec<Lamp>,
    pub environment: Environment,
    /// Rises whenever they are gathered anew.
    pub revision: u64,
}

impl Lights {
    pub fn refresh(&mut self, world: &World, instances: &Instances) {
        let since = std::mem::replace(&mut self.seen, world.checkpoint());
        let has_changed = [
            World::has_changed::<Light>,
            World::has_changed::<GlobalTransform>,
            World::has_changed::<Environment>,
            World::has_changed::<Geometry>,
        ];
        if !has_changed.iter().any(|has_changed| has_changed(world, since)) {
            return;
        }
        self.revision += 1;
        self.suns.clear();
        self.lamps.clear();
        let own = world
            .query::<(&Light, &GlobalTransform)>()
            .map(|(light, at)| (Lamp::of(light, &at.pose), at));
        let models = instances.lit.iter().filter_map(|entity| {
            let (model, at) =
                (world.get::<Geometry>(*entity)?.model()?, world.get::<GlobalTransform>(*entity)?);
            Some(model.lights.iter().map(move |light| (Lamp::of_model(light, &at.pose), at)))
        });
        let mut has_light = false;
        for (lamp, at) in own.chain(models.flatten()) {
            has_light = true;
            let (list, room) = match lamp.kind {
                LightKind::Directional => (&mut self.suns, MOST_SUNS),
                _ => (&mut self.lamps, MOST_LAMPS),
            };
            if !at.hidden
                && list.len() < room
                && lamp.color.max_element() > 0.0
                && lamp.position.is_finite()
            {
                list.push(lamp);
            }
        }
        let rank = |sun: &Lamp| f32::from(sun.casts_shadows) * sun.color.max_element();
        self.suns.sort_unstable_by(|a, b| rank(b).total_cmp(&rank(a)));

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
}
