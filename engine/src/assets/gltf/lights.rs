//! `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;

use glam::{Affine3A, Vec3};
use gltf::json::Root;
use gltf::json::extensions::scene::khr_lights_punctual::{Light, Type};

use super::nodes::Tree;
use super::{Result, follow, known};
use crate::assets::{LUX_A_WATT, ModelLight, ModelLightKind};

/// The suns that are taken at their word. A fainter one is in watts, as older exporters wrote it. A
/// brighter one is real sunlight, made for a camera that would be exposed to suit it.
const USUAL_LUX: RangeInclusive<f32> = 20.0..=20.0 * LUX_A_WATT;

pub(super) fn read(root: &Root, tree: &Tree<'_>, placed: &[Affine3A]) -> Result<Vec<ModelLight>> {
    let list = root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
    let list = list.map_or(&[][..], |list| &list.lights);
    let is_our_own = root.asset.generator.as_deref() == Some("Khora");
    let mut lights = Vec::new();
    for (at, node) in tree.shown.iter().enumerate() {
        let mention = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        let Some(index) = mention.map(|mention| mention.light) else { continue };
        let light = follow(list, index, "lights")?;
        let kind = kind_of(light).map_err(|cause| format!("lights[{index}]: {cause}"))?;
        let intensity = match light.intensity.clamp(0.0, f32::MAX) {
            stated if is_our_own || kind != ModelLightKind::Directional => stated,
            watts if watts < *USUAL_LUX.start() => watts * LUX_A_WATT,
            lux if lux > *USUAL_LUX.end() => PI * LUX_A_WATT,
            lux => lux,
        };
        lights.push(ModelLight {
            transform: placed[at],
            kind,
            color: Vec3::from(light.color).clamp(Vec3::ZERO, Vec3::ONE),
            intensity,
            range: light.range.filter(|range| *range > 0.0 && range.is_finite()),
            node: at,
        });
    }
    Ok(lights)
}

fn kind_of(light: &Light) -> Result<ModelLightKind> {
    Ok(match known(light.type_, "type")? {
        Type::Directional => ModelLightKind::Directional,
        Type::Point => ModelLightKind::Point,
        Type::Spot => {
            let spot = light.spot.as_ref();
            let outer =
                spot.map_or(FRAC_PI_2 / 2.0, |it| it.outer_cone_angle.clamp(1e-3, FRAC_PI_2));
            let inner = spot.map_or(0.0, |it| it.inner_cone_angle.clamp(0.0, outer * 0.999));
            ModelLightKind::Spot { inner, outer }
        }
    })
}
