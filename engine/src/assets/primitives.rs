//! The built-in shapes, each made once.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, vec2};

use super::{
    MaterialData, MeshData, ModelData, Part, Sampler, TextureSlot, Topology, UvTransform, images,
};

/// Around the Y axis; a multiple of four, so that the bounds are exact.
const SEGMENTS: u32 = 32;
/// From the equator to a pole.
const RINGS: u32 = 8;

type Primitive = LazyLock<Arc<ModelData>>;

pub(crate) static CUBE: Primitive = LazyLock::new(|| plain(cube()));
pub(crate) static PLANE: Primitive = LazyLock::new(|| plain(squares(&[(Vec3::Y, Vec3::X)], 0.0)));
pub(crate) static SPHERE: Primitive = LazyLock::new(|| plain(rounded(0.0)));
pub(crate) static CAPSULE: Primitive = LazyLock::new(|| plain(rounded(0.5)));

pub(crate) static CYLINDER: Primitive = LazyLock::new(|| {
    let side = [Ring::new(0.5, 0.5, Vec2::X), Ring::new(0.5, -0.5, Vec2::X)];
    let top = [Ring::new(0.0, 0.5, Vec2::Y), Ring::new(0.5, 0.5, Vec2::Y)];
    plain(lathe(&[&top, &side, &BASE]))
});

pub(crate) static CONE: Primitive = LazyLock::new(|| {
    let normal = vec2(1.0, 0.5).normalize();
    // A ring near the tip keeps the shading from creasing there.
    let side = [0.0, 0.15, 1.0].map(|down| Ring::new(0.5 * down, 0.5 - down, normal));
    plain(lathe(&[&side, &BASE]))
});

/// Stands in for a model that is missing or was refused.
pub(crate) static PLACEHOLDER: LazyLock<Arc<ModelData>> = LazyLock::new(|| {
    let (sampler, transform) = (Sampler::default(), UvTransform::IDENTITY);
    let slot = TextureSlot { texture: images::chequers(), sampler, uv_set: 0, transform };
    let material = MaterialData { base_color_texture: Some(slot), ..MaterialData::default() };
    Arc::new(model(cube(), material))
});

const BASE: [Ring; 2] = [Ring::new(0.5, -0.5, Vec2::NEG_Y), Ring::new(0.0, -0.5, Vec2::NEG_Y)];

fn plain(mesh: MeshData) -> Arc<ModelData> {
    Arc::new(model(mesh, MaterialData::default()))
}

fn model(mut mesh: MeshData, material: MaterialData) -> ModelData {
    mesh.generate_lods();
    let (mesh, material) = (Arc::new(mesh), Arc::new(material));
    ModelData::new(vec![Part::new(mesh, material)])
}

fn cube() -> MeshData {
    let sides = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|out| (out, Vec3::Y.cross(out)));
    squares(&[&sides[..], &[(Vec3::Y, Vec3::X), (Vec3::NEG_Y, Vec3::X)]].concat(), 0.5)
}

/// Unit squares, each given by its normal and its rightward direction, `offset` from the origin.
fn squares(faces: &[(Vec3, Vec3)], offset: f32) -> MeshData {
    let corners = [vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0), vec2(0.0, 0.0)];
    let positions = faces.iter().flat_map(|&(out, right)| {
        corners.map(|uv| out * offset + right * (uv.x - 0.5) + out.cross(right) * (0.5 - uv.y))
    });
    let indices =
        (0..faces.len() as u32).flat_map(|face| [0, 1, 2, 0, 2, 3].map(|at| face * 4 + at));
    MeshData {
        normals: faces.iter().flat_map(|(out, _)| [*out; 4]).collect(),
        uvs: [corners.repeat(faces.len()), Vec::new()],
        ..MeshData::new(Topology::Triangles, positions.collect(), indices.collect())
    }
}

/// A circle around the Y axis. Its normal is given as (outward, upward).
#[derive(Clone, Copy, PartialEq)]
struct Ring {
    radius: f32,
    height: f32,
    normal: Vec2,
}

impl Ring {
    const fn new(radius: f32, height: f32, normal: Vec2) -> Self {
        Self { radius, height, normal }
    }
}

/// Two half spheres whose centres lie `reach` above and below the origin.
fn rounded(reach: f32) -> MeshData {
    let ring = |step: u32, sign: f32| {
        let (outward, upward) = (step as f32 / RINGS as f32 * FRAC_PI_2).sin_cos();
        let upward = if step == RINGS { 0.0 } else { upward * sign };
        Ring::new(0.5 * outward, 0.5 * upward + reach * sign, vec2(outward, upward))
    };
    let upper = (0..=RINGS).map(|step| ring(step, 1.0));
    let mut rings: Vec<_> = upper.chain((0..=RINGS).rev().map(|step| ring(step, -1.0))).collect();
    rings.dedup();
    lathe(&[&rings])
}

/// Turns each smooth band, listed from top to bottom, around the Y axis.
fn lathe(bands: &[&[Ring]]) -> MeshData {
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    let mut indices = Vec::new();
    for band in bands {
        for (row, ring) in band.iter().enumerate() {
            let first = positions.len() as u32;
            for segment in 0..=SEGMENTS {
                let (x, z) = ((segment % SEGMENTS) as f32 / SEGMENTS as f32 * TAU).sin_cos();
                positions.push(Vec3::new(x * ring.radius, ring.height, z * ring.radius));
                normals.push(Vec3::new(x * ring.normal.x, ring.normal.y, z * ring.normal.x));
                uvs.push(vec2(
                    segment as f32 / SEGMENTS as f32,
                    row as f32 / (band.len() - 1) as f32,
                ));
            }
            let Some(above) = row.checked_sub(1).map(|row| band[row]) else { continue };
            for low in first..first + SEGMENTS {
                let high = low - SEGMENTS - 1;
                if ring.radius > 0.0 {
                    indices.extend([high, low, low + 1]);
                }
                if above.radius > 0.0 {
                    indices.extend([high, low + 1, high + 1]);
                }
            }
        }
    }
    let mesh = MeshData::new(Topology::Triangles, positions, indices);
    MeshData { normals, uvs: [uvs, Vec::new()], ..mesh }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use glam::Affine3A;

    use super::*;

    #[test]
    fn each_solid_is_centred_faces_outward_and_has_its_volume() {
        let solids = [
            (&CUBE, 1.0, 1.0),
            (&SPHERE, 1.0, PI / 6.0),
            (&CYLINDER, 1.0, PI / 4.0),
            (&CONE, 1.0, PI / 12.0),
            (&CAPSULE, 2.0, PI / 6.0 + PI / 4.0),
        ];
        for (solid, height, volume) in solids {
            let model = Arc::clone(solid);
            let half = Vec3::new(0.5, height / 2.0, 0.5);
            assert_eq!((model.bounds.min, model.bounds.max), (-half, half));
            let mesh = &model.parts[0].mesh;
            let measured: f32 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((measured / volume - 1.0).abs() < 0.02, "{measured} is not {volume}");
            for (indices, [a, b, c]) in mesh.triangle_indices().iter().zip(mesh.triangles()) {
                let face = (b - a).cross(c - a).normalize();
                assert!(indices.iter().all(|&at| mesh.normals[at as usize].dot(face) > 0.95));
            }
        }
    }

    #[test]
    fn the_sphere_coarsens_with_rising_error() {
        let model = Arc::clone(&SPHERE);
        let lods = &model.parts[0].mesh.lods;
        assert!(lods.len() >= 2);
        assert!(lods[0].error > 0.0 && lods[0].error < 0.05, "{}", lods[0].error);
        assert!(lods.is_sorted_by(|a, b| a.error < b.error && a.indices.len() > b.indices.len()));
    }

    #[test]
    fn no_ray_slips_through_an_edge_and_none_hits_outside() {
        let model = Arc::clone(&SPHERE);
        let placed =
            Affine3A::from_translation(Vec3::X) * Affine3A::from_scale(Vec3::new(-2.0, 2.0, 2.0));
        for vertex in model.parts[0].mesh.positions.iter().step_by(7) {
            let out = placed.transform_vector3(*vertex);
            let hit = model.cast_ray(&placed, Vec3::X + out * 3.0, -out).unwrap();
            assert!((hit.distance - 2.0).abs() < 1e-3 && hit.normal.dot(out) > 0.9, "{hit:?}");
        }
        assert_eq!(model.cast_ray(&placed, Vec3::new(1.9, 0.9, 5.0), Vec3::NEG_Z), None);
    }
}
