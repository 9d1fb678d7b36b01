//! One glTF primitive to one mesh.

use glam::{Vec2, Vec4, Vec4Swizzles};
use gltf::json::mesh::{Mode, Primitive, Semantic};

use super::vertices::{Attributes, Vertices};
use super::{File, Result, known, skin};
use crate::assets::{MeshData, TextureSlot, Topology};

/// Reads a primitive, unless it has nothing to draw.
pub(super) fn read(
    file: &File<'_>,
    primitive: &Primitive,
    normal_map: Option<&TextureSlot>,
    is_skinned: bool,
) -> Result<Option<MeshData>> {
    let attributes = Attributes::of(file, primitive)?;
    let listed = attributes.indices()?;
    let Some(positions) = attributes.open(Semantic::Positions, 3..=3)? else {
        return Ok(None);
    };
    let listed = match listed {
        Some(listed) => listed,
        None => {
            file.allowance.reserve(positions.count, 16)?;
            (0..positions.count as u32).collect()
        }
    };
    let (topology, mut indices) = to_list(attributes.mode(known(primitive.mode, "mode")?), listed);
    if indices.is_empty() {
        return Ok(None);
    }
    let used = compact(&mut indices, positions.count)?;
    file.allowance.reserve(used.len(), 72)?;
    let vertices = Vertices { attributes: &attributes, used };

    let positions = positions.gather(&vertices.used, Vec4::xyz)?;
    if !positions.iter().all(|position| position.is_finite()) {
        return Err("a position is not a finite number".into());
    }
    let normals = vertices.read(Semantic::Normals, 3..=3, Vec4::xyz)?;
    // glTF has tangents ignored where there are no normals.
    let tangents = match normal_map {
        Some(_) if !normals.is_empty() => {
            vertices.read(Semantic::Tangents, 3..=4, |tangent| tangent)?
        }
        _ => Vec::new(),
    };
    let uv = |uv: Vec4| if uv.is_finite() { uv.xy() } else { Vec2::ZERO };
    let uv_set = |set| vertices.read(Semantic::TexCoords(set), 2..=3, uv);
    let color = |rgba: Vec4| if rgba.is_finite() { rgba.max(Vec4::ZERO) } else { Vec4::ONE };
    let flex = skin::read_flex(&vertices, is_skinned)?;
    let mut mesh = MeshData {
        normals,
        tangents,
        uvs: [uv_set(0)?, uv_set(1)?],
        colors: vertices.read(Semantic::Colors(0), 3..=4, color)?,
        flex_rows: (0..flex.as_ref().map_or(0, |flex| flex.rows as u32)).collect(),
        flex: flex.map(Into::into),
        ..MeshData::new(topology, positions, indices)
    };
    mesh.complete(normal_map.map(|slot| slot.uv_set.into()));
    Ok(Some(mesh))
}

fn to_list(mode: Mode, mut listed: Vec<u32>) -> (Topology, Vec<u32>) {
    let whole = |mut listed: Vec<u32>, each: usize| {
        listed.truncate(listed.len() / each * each);
        listed
    };
    match mode {
        Mode::Points => (Topology::Points, listed),
        Mode::Lines => (Topology::Lines, whole(listed, 2)),
        Mode::LineStrip | Mode::LineLoop => {
            if mode == Mode::LineLoop && listed.len() > 1 {
                listed.push(listed[0]);
            }
            (Topology::Lines, listed.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => (Topology::Triangles, whole(listed, 3)),
        Mode::TriangleStrip => {
            let triangles = listed.windows(3).enumerate();
            let wound = triangles.flat_map(|(at, v)| [v[0], v[1 + at % 2], v[2 - at % 2]]);
            (Topology::Triangles, wound.collect())
        }
        Mode::TriangleFan => {
            let fanned = listed.windows(2).skip(1).flat_map(|v| [v[0], v[1], listed[0]]);
            (Topology::Triangles, fanned.collect())
        }
    }
}

/// Renumbers `indices` from 0 in order of first use, and returns the old number of each new one.
/// Many primitives may each use a little of one large accessor.
fn compact(indices: &mut [u32], vertex_count: usize) -> Result<Vec<u32>> {
    let (least, greatest) =
        indices.iter().fold((u32::MAX, 0), |(least, most), &at| (least.min(at), most.max(at)));
    if greatest as usize >= vertex_count {
        return Err(format!("index {greatest} is out of range for {vertex_count} vertices"));
    }
    let mut used = Vec::new();
    let mut renumbered = vec![0_u32; greatest.saturating_sub(least) as usize + 1];
    for index in indices {
        let counted_from_one = &mut renumbered[(*index - least) as usize];
        if *counted_from_one == 0 {
            used.push(*index);
            *counted_from_one = used.len() as u32;
        }
        *index = *counted_from_one - 1;
    }
    Ok(used)
}
