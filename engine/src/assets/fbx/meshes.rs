//! Polygons to meshes, with their skins and blend shapes.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::nodes::Tree;
use super::{Result, affine, vec3};
use crate::assets::allowance::Allowance;
use crate::assets::flex::{Flex, Influence, Rows, Shift};
use crate::assets::rig::Joint;
use crate::assets::{MaterialData, MeshData, Topology};
use crate::reflect::Color;

/// Cutting a polygon into triangles takes time that grows faster than its corners.
const MAX_CORNERS: usize = 100_000;

/// A mesh for each of its materials and each kind of face, with the material's number.
pub(super) fn read(
    mesh: &ufbx::Mesh,
    materials: &[Arc<MaterialData>],
    allowance: &Allowance,
) -> Result<Vec<(usize, Arc<MeshData>)>> {
    if mesh.max_face_triangles > MAX_CORNERS {
        return Err(format!("a polygon has more than the limit of {MAX_CORNERS} corners"));
    }
    if mesh.vertex_indices.iter().any(|at| *at as usize >= mesh.vertices.len()) {
        return Err(format!("an index is out of range for {} vertices", mesh.vertices.len()));
    }
    let flex = read_flex(mesh, allowance)?.map(Arc::new);
    let (mut pieces, mut cut) = (Vec::new(), vec![0; 3 * mesh.max_face_triangles]);
    for (slot, part) in mesh.material_parts.iter().enumerate() {
        allowance.reserve(3 * part.num_triangles + 2 * part.num_faces, 96)?;
        let (mut points, mut lines, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for face in part.face_indices.iter().map(|at| mesh.faces[*at as usize]) {
            match face.num_indices {
                0 => {}
                1 => points.push(face.index_begin),
                2 => lines.extend([face.index_begin, face.index_begin + 1]),
                _ => {
                    let count = mesh.triangulate_face(&mut cut, face) as usize;
                    triangles.extend(&cut[..3 * count]);
                }
            }
        }
        let normal_map = materials.get(slot).and_then(|it| it.normal_texture.as_ref());
        let lists = [
            (Topology::Triangles, triangles),
            (Topology::Lines, lines),
            (Topology::Points, points),
        ];
        for (topology, corners) in lists.into_iter().filter(|(_, corners)| !corners.is_empty()) {
            let mut piece = weld(mesh, topology, &corners, flex.clone())?;
            piece.complete(normal_map.map(|slot| slot.uv_set.into()));
            pieces.push((slot, Arc::new(piece)));
        }
    }
    Ok(pieces)
}

/// All that may differ between the corners at one of the file's vertices.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Corner {
    vertex: u32,
    normal: Vec3,
    uvs: [Vec2; 2],
    color: [f32; 4],
}

impl Corner {
    fn of(mesh: &ufbx::Mesh, at: usize) -> Self {
        /// None where the mesh, or only this corner, has no such value.
        fn look_up<T: Copy>(values: &[T], indices: &[u32], at: usize) -> Option<T> {
            values.get(*indices.get(at)? as usize).copied()
        }
        let uv = |set: usize| {
            let uvs = &mesh.uv_sets.get(set)?.vertex_uv;
            let uv = look_up(&uvs.values, &uvs.indices, at)?;
            // V runs upward in these formats.
            Some(Vec2::new(uv.x as f32, 1.0 - uv.y as f32)).filter(|uv| uv.is_finite())
        };
        let (colors, normals) = (&mesh.vertex_color, &mesh.vertex_normal);
        let color =
            look_up(&colors.values, &colors.indices, at).map(|ufbx::Vec4 { x, y, z, w }| {
                Color::new(x as f32, y as f32, z as f32).to_linear().extend(w as f32)
            });
        Self {
            vertex: mesh.vertex_indices[at],
            normal: look_up(&normals.values, &normals.indices, at).map_or(Vec3::ZERO, vec3),
            uvs: [0, 1].map(|set| uv(set).unwrap_or_default()),
            color: color.filter(|it| it.is_finite()).map_or(Vec4::ONE, Vec4::saturate).into(),
        }
    }
}

/// Corners that are alike become one vertex.
fn weld(
    mesh: &ufbx::Mesh,
    topology: Topology,
    corners: &[u32],
    flex: Option<Arc<Flex>>,
) -> Result<MeshData> {
    let (mut numbers, mut distinct) = (FxHashMap::<[u32; 12], u32>::default(), Vec::new());
    let mut indices = Vec::with_capacity(corners.len());
    for corner in corners.iter().map(|at| Corner::of(mesh, *at as usize)) {
        let number = *numbers.entry(bytemuck::cast(corner)).or_insert(distinct.len() as u32);
        if number as usize == distinct.len() {
            distinct.push(corner);
        }
        indices.push(number);
    }
    fn each<T>(corners: &[Corner], is_there: bool, read: impl Fn(&Corner) -> T) -> Vec<T> {
        corners.iter().filter(|_| is_there).map(read).collect()
    }
    let positions = each(&distinct, true, |it| vec3(mesh.vertices[it.vertex as usize]));
    if !positions.iter().all(|position| position.is_finite()) {
        return Err("a position is not a finite number".into());
    }
    Ok(MeshData {
        normals: each(&distinct, mesh.vertex_normal.exists, |it| it.normal),
        uvs: [0, 1].map(|set| each(&distinct, set < mesh.uv_sets.len(), |it| it.uvs[set])),
        colors: each(&distinct, mesh.vertex_color.exists, |it| it.color.into()),
        flex_rows: each(&distinct, flex.is_some(), |it| it.vertex),
        flex,
        ..MeshData::new(topology, positions, indices)
    })
}

fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| !skin.clusters.is_empty())
}

/// Its morph targets, in order.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The first is the mesh's own node, with the transform to that. Vertices with no weights follow it.
pub(super) fn joints(
    mesh: &ufbx::Mesh,
    tree: &Tree<'_>,
    (node, inner): (usize, Affine3A),
) -> Option<Vec<Joint>> {
    let own = Joint::new(Some(node), inner);
    let bones = skin_of(mesh)?.clusters.iter().map(|cluster| {
        let bone = cluster.bone_node.as_ref().and_then(|it| tree.place_of(it.element.typed_id));
        Joint::new(bone, affine(&cluster.geometry_to_bone))
    });
    Some(std::iter::once(own).chain(bones).collect())
}

fn read_flex(mesh: &ufbx::Mesh, allowance: &Allowance) -> Result<Option<Flex>> {
    let (mut influences, mut row, skin) = (Rows::default(), Vec::new(), skin_of(mesh));
    if let Some(skin) = skin {
        allowance.reserve(skin.weights.len(), size_of::<Influence>())?;
        for vertex in skin.vertices.iter().take(mesh.num_vertices) {
            for weight in
                &(*skin.weights)[vertex.weight_begin as usize..][..vertex.num_weights as usize]
            {
                let joint = u16::try_from(weight.cluster_index + 1);
                let joint = joint.map_err(|_| "it has more than the limit of 65,535 bones")?;
                row.push(Influence { joint, weight: weight.weight as f32 });
            }
            influences.push(&mut row);
        }
    }
    let mut shifts = Vec::new();
    for (target, channel) in (0..).zip(channels(mesh)) {
        let Some(shape) = &channel.target_shape else { continue };
        allowance.reserve(shape.num_offsets, 2 * size_of::<(u32, Shift)>())?;
        for (at, (vertex, offset)) in
            shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
        {
            let normal = shape.normal_offsets.get(at).copied().map_or(Vec3::ZERO, vec3);
            let shift = Shift { target, position: vec3(*offset), normal };
            if (*vertex as usize) < mesh.num_vertices && (shift.position + normal).is_finite() {
                shifts.push((*vertex, shift));
            }
        }
    }
    let bends = skin.is_some() || !shifts.is_empty();
    Ok(bends.then(|| {
        Flex::new(mesh.num_vertices, influences, Rows::gathered(mesh.num_vertices, shifts))
    }))
}
