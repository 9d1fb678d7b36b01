//! The normals, tangents and levels of detail that meshes gain.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use khora_engine::assets::{MeshData, ModelData, load_now};

use super::shapes::Shape;

fn import(shape: &Shape) -> Arc<MeshData> {
    let folder = tempfile::tempdir().unwrap();
    let loaded = load_now::<ModelData>(shape.write(folder.path(), |_| ())).unwrap();
    assert_eq!(loaded.warnings, []);
    Arc::clone(&loaded.data.parts[0].mesh)
}

/// Each triangle's own normal, and its corners' normals.
fn shading(mesh: &MeshData, indices: &[u32]) -> Vec<(Vec3, [Vec3; 3])> {
    let triangles = indices.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|at| mesh.positions[at as usize]);
        ((b - a).cross(c - a).normalize_or_zero(), triangle.map(|at| mesh.normals[at as usize]))
    });
    triangles.collect()
}

/// The edges that no other triangle runs back along.
fn border(mesh: &MeshData, indices: &[u32]) -> Vec<[[u32; 3]; 2]> {
    let mut balance = BTreeMap::<_, i32>::new();
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|at| mesh.positions[at as usize].to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.into_iter().filter(|(_, balance)| *balance != 0).map(|(edge, _)| edge).collect()
}

fn assert_good_levels(mesh: &MeshData, least: usize, name: &str) {
    assert!(mesh.lods.len() >= least, "{name} has {} levels", mesh.lods.len());
    let (mut finer, whole) = ((mesh.indices.len(), 0.0), border(mesh, &mesh.indices));
    for lod in &mesh.lods {
        assert!(lod.indices.len() * 5 <= finer.0 * 4 && lod.error >= finer.1, "{name}");
        assert_eq!(border(mesh, &lod.indices), whole, "{name}");
        finer = (lod.indices.len(), lod.error);
    }
}

#[test]
fn levels_of_detail_halve_a_mesh_and_keep_its_border_however_it_is_written() {
    let hills = Shape::hills(40);
    let slope = |at: &Vec3| {
        let (x, z) = (9.0 * at.x, 7.0 * at.z);
        Vec3::new(-0.45 * x.cos() * z.cos(), 1.0, 0.35 * x.sin() * z.sin())
    };
    let mut padded = hills.clone();
    padded.indices.extend(hills.indices.chunks(3).flat_map(|it| [it[0], it[0], it[1]]));
    let shapes = [
        ("smooth", Shape { normals: hills.positions.iter().map(slope).collect(), ..hills.clone() }),
        ("flat", hills.clone()),
        ("loose", hills.clone().loosened()),
        ("mapped", hills.clone().mapped(|at| at.xz())),
        ("degenerate", padded),
    ];
    for (name, shape) in shapes {
        let mesh = import(&shape);
        assert_eq!(mesh.indices.len(), shape.indices.len());
        assert_good_levels(&mesh, 3, name);
        assert!(mesh.lods[0].indices.len() <= hills.indices.len() / 2, "{name}");
        assert!((1e-5..0.02).contains(&mesh.lods[0].error), "{name}: {}", mesh.lods[0].error);
        let near =
            |(own, corners): &(Vec3, [Vec3; 3])| corners.iter().all(|it| it.dot(*own) > 0.95);
        assert!(shading(&mesh, &mesh.lods[0].indices).iter().all(near), "{name}");
    }
    assert!(import(&Shape::hills(9)).lods.is_empty());
}

#[test]
fn a_mesh_that_is_simplified_in_tiles_gets_no_cracks_and_keeps_its_fine_corner() {
    let rough = |x: f32, z: f32| 0.01 * (300.0 * x).sin() * (290.0 * z).sin();
    let mesh = import(&Shape::terrain(260, |x, z| {
        let hills = 0.05 * (9.0 * x).sin() * (7.0 * z).cos();
        hills + if x < 0.5 && z < 0.5 { rough(x, z) } else { 0.0 }
    }));
    assert_good_levels(&mesh, 4, "tiled");
    let in_corner = |indices: &[u32]| {
        let corners = indices.iter().map(|at| mesh.positions[*at as usize]);
        corners.filter(|at| at.x < 0.5 && at.z < 0.5).count() as f32
    };
    assert!(in_corner(&mesh.lods[0].indices) > 0.9 * in_corner(&mesh.indices));
    assert!(mesh.lods[0].indices.len() < mesh.indices.len() * 2 / 3);
}

#[test]
fn a_ridge_with_no_normals_stays_sharp_at_every_level() {
    let mesh = import(&Shape::terrain(32, |x, _| 0.5 - (x - 0.5).abs()).loosened());
    assert_good_levels(&mesh, 3, "ridge");
    for indices in [&mesh.indices].into_iter().chain(mesh.lods[..3].iter().map(|it| &it.indices)) {
        for (own, corners) in shading(&mesh, indices) {
            assert!(
                corners.iter().all(|normal| normal.abs_diff_eq(own, 1e-3)),
                "{own} {corners:?}"
            );
        }
    }
}

#[test]
fn simplifying_keeps_a_seam_in_the_texture() {
    let mut shape = Shape::hills(32).loosened();
    for triangle in shape.positions.chunks(3) {
        let island = if triangle.iter().any(|at| at.x > 0.5) { 10.0 } else { 0.0 };
        shape.uvs.extend(triangle.iter().map(|at| at.xz() + island));
    }
    let mesh = import(&shape);
    assert_good_levels(&mesh, 2, "seam");
    for triangle in mesh.lods.iter().flat_map(|lod| lod.indices.as_chunks::<3>().0) {
        let [a, b, c] = triangle.map(|at| mesh.uvs[0][at as usize].x > 5.0);
        assert!(a == b && b == c);
    }
}

/// Comparing each of these triangles with every other would take minutes, and the stack.
#[test]
fn many_triangles_at_one_place_get_normals_and_tangents() {
    let fan = Shape::fan(60_000).mapped(|at| at.xz());
    let upright = Shape { normals: vec![Vec3::Y; fan.positions.len()], ..fan.clone() };
    let stacked = Shape { indices: [60_000, 0, 15_000].repeat(60_000), ..upright.clone() };
    for shape in [fan, upright, stacked] {
        let mesh = import(&shape);
        assert_eq!((mesh.triangle_count(), mesh.tangents.len()), (60_000, mesh.positions.len()));
        assert!(mesh.normals.iter().all(|normal| normal.y > 0.5));
        assert!(mesh.tangents.iter().all(|tangent| tangent.x > 0.5 && tangent.w == 1.0));
    }
}

#[test]
fn a_large_fan_stays_joined_to_what_is_simplified_around_it() {
    const AROUND: u32 = 600;
    let mut shape = Shape::fan(AROUND);
    let mut upper = 0;
    for _ in 0..6 {
        let lower = shape.positions.len() as u32;
        for at in 0..AROUND {
            shape.positions.push(shape.positions[(upper + at) as usize] - Vec3::Y / 10.0);
            let [a, b, c, d] = [(upper, 0), (lower, 0), (upper, 1), (lower, 1)]
                .map(|(ring, step)| ring + (at + step) % AROUND);
            shape.indices.extend([a, b, c, c, b, d]);
        }
        upper = lower;
    }
    let mesh = import(&shape);
    assert_eq!(border(&mesh, &mesh.indices).len(), AROUND as usize);
    assert_good_levels(&mesh, 2, "tower");
}

/// The reference implementation's tangents, for each corner.
struct Reference<'a>(&'a MeshData, Vec<Vec4>);

impl Reference<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.0.indices[3 * face + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Reference<'_> {
    fn num_faces(&self) -> usize {
        self.0.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.0.uvs[0][self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, _: usize, _: usize) {
        self.1.push(space.unwrap().tangent_encoded().into());
    }
}

#[test]
fn tangents_are_those_of_mikktspace_across_a_mirrored_seam() {
    let flat = Shape::hills(12).mapped(|at| Vec2::new((at.x - 0.5).abs(), at.z + at.x * at.x));
    let normals = flat.positions.iter().map(|at| Vec3::new(at.y, 1.0, 0.3 * at.x)).collect();
    for shape in [Shape { normals, ..flat.clone() }, flat] {
        let mesh = import(&shape);
        let mut reference = Reference(&mesh, Vec::new());
        bevy_mikktspace::generate_tangents(&mut reference).unwrap();
        assert!(reference.1.iter().any(|it| it.w < 0.0) && reference.1.iter().any(|it| it.w > 0.0));
        for (vertex, expected) in mesh.indices.iter().zip(&reference.1) {
            let made = mesh.tangents[*vertex as usize];
            assert!(made.abs_diff_eq(*expected, 2e-3), "{made} for {expected}");
        }
    }
}
