//! Which triangles and pixels a view draws, and whose they are.

use glam::{Affine3A, Mat4, Vec3};

use super::Workloads;
use super::raster::{Faces, Raster};
use crate::assets::{Bounds, Part};
use crate::components::{Geometry, GlobalTransform, Material};
use crate::data::{Entity, World};
use crate::lanes::drawing::{Alpha, Class, Lamp};
use crate::lanes::render::RenderSettings;
use crate::view::{Frustum, RenderView};

/// About so many pixels stand for the picture's.
const PIXELS: f32 = 128.0 * 72.0;
/// Of the see-through pixels, one in so many is tried against the lamps.
const LAYER_STRIDE: usize = 13;

struct Placed<'a> {
    entity: Entity,
    part: &'a Part,
    pose: Affine3A,
    bounds: Bounds,
    class: Class,
    distance: f32,
}

impl Placed<'_> {
    /// The indices of its coarsest mesh that strays by no more than `metres`.
    fn level(&self, metres: f32) -> &[[u32; 3]] {
        let stretch = (0..3).map(|axis| self.pose.matrix3.col(axis).length()).fold(0.0, f32::max);
        let coarser = self.part.mesh.lods.iter().rfind(|lod| lod.error * stretch <= metres);
        coarser.map_or(self.part.mesh.triangle_indices(), |lod| lod.indices.as_chunks().0)
    }

    fn faces(&self) -> Faces {
        match self.class {
            Class { is_double_sided: true, .. } => Faces::Both,
            Class { is_mirrored: true, .. } => Faces::Back,
            _ => Faces::Front,
        }
    }
}

/// The points that a view shades, each with the share of the picture that it stands for.
pub(super) struct Shaded(Vec<(Vec3, f32)>);

impl Shaded {
    /// Counts triangles, cover and layers into `workloads`.
    pub fn count(world: &World, view: &RenderView, workloads: &mut Workloads) -> Self {
        let coarseness = (view.size.as_vec2().element_product() / PIXELS).sqrt().max(1.0);
        let size = (view.size.as_vec2() / coarseness).ceil().as_uvec2();
        let view_projection = view.view_projection();
        let mut raster = Raster::new(size, view_projection);
        let (point_at, share) = (raster.unprojection(), 1.0 / raster.depths.len() as f32);
        let (mut owners, mut points) = (vec![None; raster.depths.len()], Vec::new());
        let mut layered = 0;
        for placed in in_view(world, view) {
            let is_culled = placed.class.alpha != Alpha::Blend && raster.hides(placed.bounds);
            if is_culled {
                continue;
            }
            let pixel_size = view.pixel_size_at(view.position + view.forward() * placed.distance);
            let allowed = match placed.class.alpha {
                Alpha::Blend => -1.0,
                _ => pixel_size * RenderSettings::ULTRA.mesh_error,
            };
            let own = workloads.of(placed.entity);
            own.triangles += placed.level(allowed).len() as u64;
            let (matrix, positions) =
                (view_projection * Mat4::from(placed.pose), &placed.part.mesh.positions);
            for triangle in placed.level(pixel_size * coarseness / 2.0) {
                let corners = triangle.map(|at| matrix * positions[at as usize].extend(1.0));
                raster.cover(corners, placed.faces(), |pixel, held, depth| {
                    if placed.class.alpha == Alpha::Opaque {
                        (*held, owners[pixel]) = (depth, Some(placed.entity));
                        return;
                    }
                    own.layers += share;
                    layered += 1;
                    if layered % LAYER_STRIDE == 0 {
                        points.push((point_at(pixel, depth), share * LAYER_STRIDE as f32));
                    }
                });
            }
        }
        for (pixel, owner) in owners.into_iter().enumerate() {
            if let Some(owner) = owner {
                workloads.of(owner).cover += share;
                points.push((point_at(pixel, raster.depths[pixel]), share));
            }
        }
        Self(points)
    }

    /// The pictures' worth of pixels that `lamp` is worked out for.
    pub fn within_reach_of(&self, lamp: &Lamp) -> f32 {
        let is_reached = |point: Vec3| point.distance_squared(lamp.position) < lamp.range.powi(2);
        self.0.iter().filter(|(point, _)| is_reached(*point)).map(|(_, share)| share).sum()
    }

    pub fn total(&self) -> f32 {
        self.0.iter().map(|(_, share)| share).sum()
    }
}

/// The solid parts from near to far, and then the others.
fn in_view<'a>(world: &'a World, view: &RenderView) -> Vec<Placed<'a>> {
    let (frustum, mut placed) = (Frustum::of(&view.view_projection()), Vec::new());
    for (entity, geometry, at) in world.query::<(Entity, &Geometry, &GlobalTransform)>() {
        let Some(model) = geometry.model().filter(|_| !at.hidden) else { continue };
        if !frustum.touches(model.bounds.transformed(&at.pose)) {
            continue;
        }
        let own = Material::shown(world, entity);
        for part in &model.parts {
            let pose = at.pose * part.transform;
            let bounds = part.mesh.bounds.transformed(&pose);
            if frustum.touches(bounds) {
                let class = Class::of(part, own.as_deref(), pose.matrix3.determinant() < 0.0);
                let distance =
                    view.position.distance(view.position.max(bounds.min).min(bounds.max));
                placed.push(Placed { entity, part, pose, bounds, class, distance });
            }
        }
    }
    placed
        .sort_by(|a, b| a.class.alpha.cmp(&b.class.alpha).then(a.distance.total_cmp(&b.distance)));
    placed
}
