//! The node hierarchy, with its cameras and lights.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{Result, quat, vec3};
use crate::assets::node::{Lens, LensSpan, settle_ids};
use crate::assets::{LUX_A_WATT, ModelLight, ModelLightKind, ModelNode};
use crate::core::within;

/// All nodes but the root, parents first.
pub(super) struct Tree<'a> {
    pub nodes: Vec<ModelNode>,
    /// The same, as the file has them.
    pub shown: Vec<&'a ufbx::Node>,
    /// For each of the file's nodes, its place among those.
    shown_as: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    pub fn read(scene: &'a ufbx::Scene) -> Result<Self> {
        let (mut nodes, mut shown) = (Vec::new(), Vec::new());
        let mut shown_as = vec![None; scene.nodes.len()];
        let mut waiting: Vec<_> = scene.root_node.children.iter().map(|top| (top, None)).collect();
        waiting.reverse();
        while let Some((node, parent)) = waiting.pop() {
            let first_child = waiting.len();
            waiting.extend(node.children.iter().map(|child| (child, Some(nodes.len()))));
            waiting[first_child..].reverse();
            let ufbx::Transform { translation, rotation, scale } = node.local_transform;
            let rotation = Quat::from_vec4(quat(rotation).normalize_or(Vec4::W));
            let name = &*node.element.name;
            let converted =
                ModelNode::new(name, parent, (vec3(translation), rotation, vec3(scale)));
            if !converted.local.is_finite() {
                return Err(format!("the transform of {name:?} is not finite"));
            }
            shown_as[node.element.typed_id as usize] = Some(nodes.len());
            nodes.push(ModelNode { lens: node.camera.as_deref().and_then(lens_of), ..converted });
            shown.push(&**node);
        }
        settle_ids(&mut nodes);
        Ok(Self { nodes, shown, shown_as })
    }

    pub fn place_of(&self, typed_id: u32) -> Option<usize> {
        *self.shown_as.get(typed_id as usize)?
    }
}

fn lens_of(camera: &ufbx::Camera) -> Option<Lens> {
    let finite = |number: f64| Some(number as f32).filter(|it| it.is_finite());
    let span = match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => LensSpan::Degrees(finite(camera.field_of_view_deg.y)?),
        ufbx::ProjectionMode::Orthographic => LensSpan::Metres(finite(camera.orthographic_size.y)?),
    };
    Some(Lens { span, near: finite(camera.near_plane)?, far: finite(camera.far_plane) })
}

/// FBX has no unit of light. Its intensity is taken as Blender's strength, which Blender writes there.
pub(super) fn light_of(node: &ufbx::Node, at: usize, placed: Affine3A) -> Option<ModelLight> {
    let light = node.light.as_deref().filter(|light| light.cast_light)?;
    let half = |degrees: f64| (degrees as f32).to_radians() / 2.0;
    let outer = within(half(light.outer_angle), 1e-3, FRAC_PI_2);
    let inner = within(half(light.inner_angle), 0.0, outer * 0.999);
    let (kind, spread) = match light.type_ {
        ufbx::LightType::Directional => (ModelLightKind::Directional, 1.0),
        ufbx::LightType::Spot => (ModelLightKind::Spot { inner, outer }, 4.0 * PI),
        _ => (ModelLightKind::Point, 4.0 * PI),
    };
    let intensity = within(light.intensity as f32 * LUX_A_WATT / spread, 0.0, f32::MAX);
    let color = vec3(light.color).max(Vec3::ZERO).min(Vec3::ONE);
    Some(ModelLight { transform: placed, kind, color, intensity, range: None, node: at })
}
