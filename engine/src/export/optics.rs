//! Lights and cameras.

use glam::Vec3;
use serde_json::{Value, json};

use super::File;
use crate::assets::ModelLightKind;
use crate::components::{Camera, CameraProjection, Light, LightKind};

impl File {
    pub(super) fn add_own_light(&mut self, node: &mut Value, light: &Light) {
        let (inner, outer) = light.cone();
        let kind = match light.kind {
            LightKind::Directional => ModelLightKind::Directional,
            LightKind::Point => ModelLightKind::Point,
            LightKind::Spot => ModelLightKind::Spot { inner, outer },
        };
        self.add_light(node, kind, light.color.to_linear(), light.photometric(), Some(light.range));
    }

    pub(super) fn add_light(
        &mut self,
        node: &mut Value,
        kind: ModelLightKind,
        color: Vec3,
        intensity: f32,
        range: Option<f32>,
    ) {
        let mut light = match kind {
            ModelLightKind::Directional => json!({ "type": "directional" }),
            ModelLightKind::Point => json!({ "type": "point" }),
            ModelLightKind::Spot { inner, outer } => {
                // As an f32, a right angle is a hair over the limit.
                let outer = outer.clamp(1e-3, std::f32::consts::FRAC_PI_2 - 1e-4);
                json!({ "type": "spot", "spot": { "innerConeAngle": inner.clamp(0.0, outer * 0.999), "outerConeAngle": outer } })
            }
        };
        (light["color"], light["intensity"]) =
            (json!(color.clamp(Vec3::ZERO, Vec3::ONE)), intensity.max(0.0).into());
        if let Some(range) = range.filter(|_| kind != ModelLightKind::Directional) {
            light["range"] = range.max(1e-3).into();
        }
        node["extensions"] =
            json!({ "KHR_lights_punctual": { "light": self.push("lights", light) } });
    }
}

pub(super) fn camera_json(camera: &Camera) -> Value {
    let near = camera.near.clamp(1e-4, 1e9);
    let (far, half) = (camera.far.max(near * 1.01), camera.height.max(1e-3) / 2.0);
    match camera.projection {
        CameraProjection::Perspective => {
            json!({ "type": "perspective", "perspective": { "yfov": camera.fov.clamp(0.1, 179.0).to_radians(), "znear": near, "zfar": far } })
        }
        CameraProjection::Orthographic => {
            json!({ "type": "orthographic", "orthographic": { "xmag": half, "ymag": half, "znear": near, "zfar": far } })
        }
    }
}
