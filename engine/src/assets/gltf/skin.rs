//! Skins and morph targets.

use glam::{Affine3A, Mat4, Vec3, Vec4, Vec4Swizzles};
use gltf::json::mesh::Semantic;
use gltf::json::{Index, Skin};

use super::nodes::Tree;
use super::vertices::Vertices;
use super::{File, Result, follow};
use crate::assets::flex::{Flex, Influence, Rows, Shift};
use crate::assets::rig::Joint;

pub(super) fn read_joints(
    file: &File<'_>,
    tree: &Tree<'_>,
    index: Index<Skin>,
) -> Result<Vec<Joint>> {
    let skin = follow(&file.root.skins, index, "skins")?;
    let binds = skin.inverse_bind_matrices.map(|at| file.accessor(at, 16..=16)).transpose()?;
    let joints = skin.joints.iter().enumerate().map(|(at, joint)| {
        follow(&file.root.nodes, *joint, "nodes")?;
        let bind = binds.as_ref().map_or(Some(Mat4::IDENTITY), |binds| binds.matrix(at));
        let bind = bind.ok_or("it has fewer inverse bind matrices than joints")?;
        Ok(match (tree.shown_as[joint.value()], Affine3A::from_mat4(bind)) {
            (Some(node), bind) => Joint::new(Some(node), bind),
            (None, bind) => Joint::new(None, tree.all_placed[joint.value()] * bind),
        })
    });
    let joints = joints.collect::<Result<Vec<_>>>();
    let joints = joints.map_err(|cause| format!("skins[{index}]: {cause}"))?;
    Ok(if joints.is_empty() { vec![Joint::new(None, Affine3A::IDENTITY)] } else { joints })
}

/// None for a rigid primitive.
pub(super) fn read_flex(vertices: &Vertices<'_, '_>, is_skinned: bool) -> Result<Option<Flex>> {
    let influences = if is_skinned { read_influences(vertices)? } else { Rows::default() };
    let shifts = read_shifts(vertices).unwrap_or_else(|cause| {
        vertices.attributes.file.import.warn(format!("morph targets are left out: {cause}"));
        Rows::default()
    });
    let bends = is_skinned || !shifts.all().is_empty();
    Ok(bends.then(|| Flex::new(vertices.used.len(), influences, shifts)))
}

fn read_influences(vertices: &Vertices<'_, '_>) -> Result<Rows<Influence>> {
    let mut sets = Vec::new();
    for set in 0.. {
        let joints =
            vertices.read(Semantic::Joints(set), 4..=4, |it| it.as_u16vec4().to_array())?;
        let weights = vertices.read(Semantic::Weights(set), 4..=4, <[f32; 4]>::from)?;
        if joints.is_empty() || weights.is_empty() {
            break;
        }
        vertices.attributes.file.allowance.reserve(joints.len(), 56)?;
        sets.push((joints, weights));
    }
    let (mut rows, mut row) = (Rows::default(), Vec::new());
    for at in 0..vertices.used.len() {
        let pairs =
            sets.iter().flat_map(|(joints, weights)| joints[at].into_iter().zip(weights[at]));
        row.extend(pairs.map(|(joint, weight)| Influence { joint, weight }));
        rows.push(&mut row);
    }
    Ok(rows)
}

fn read_shifts(vertices: &Vertices<'_, '_>) -> Result<Rows<Shift>> {
    let (file, count) = (vertices.attributes.file, vertices.used.len());
    let mut shifts = Vec::new();
    for (target, described) in (0..).zip(vertices.attributes.primitive.targets.iter().flatten()) {
        let read = |index| match index {
            Some(index) => file.accessor(index, 3..=3)?.gather(&vertices.used, Vec4::xyz),
            None => Ok(vec![Vec3::ZERO; count]),
        };
        // Even a target that moves nothing takes time to go through.
        file.allowance.reserve(count, 8)?;
        let before = shifts.len();
        let pairs = read(described.positions)?.into_iter().zip(read(described.normals)?);
        for (row, (position, normal)) in (0..).zip(pairs) {
            if !(position.is_finite() && normal.is_finite()) {
                return Err(format!("target {target} has a number that is not finite"));
            }
            if position != Vec3::ZERO || normal != Vec3::ZERO {
                shifts.push((row, Shift { target, position, normal }));
            }
        }
        file.allowance.reserve(shifts.len() - before, 2 * size_of::<(u32, Shift)>())?;
    }
    Ok(Rows::gathered(count, shifts))
}
