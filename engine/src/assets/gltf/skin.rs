//! A skinned mesh, fixed in the pose in which its file leaves the joints.

use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};
use gltf::json::mesh::Semantic;
use gltf::json::{Index, Skin};

use super::vertices::Vertices;
use super::{File, Result, follow};

/// For each joint, the matrix from the mesh to the model.
pub(super) struct Pose(Vec<Mat4>);

impl Pose {
    /// `placed` holds every node's transform to the model.
    pub(super) fn new(file: &File<'_>, index: Index<Skin>, placed: &[Affine3A]) -> Result<Self> {
        let skin = follow(&file.root.skins, index, "skins")?;
        file.reserve(skin.joints.len(), size_of::<Mat4>())?;
        let binds = skin.inverse_bind_matrices.map(|at| file.accessor(at, 16..=16)).transpose()?;
        let joints = skin.joints.iter().enumerate().map(|(at, joint)| {
            follow(&file.root.nodes, *joint, "nodes")?;
            let bind = binds.as_ref().map_or(Some(Mat4::IDENTITY), |binds| binds.matrix(at));
            let bind = bind.ok_or("it has fewer inverse bind matrices than joints")?;
            Ok(Mat4::from(placed[joint.value()]) * bind)
        });
        joints.collect::<Result<_>>().map(Self).map_err(|cause| format!("skins[{index}]: {cause}"))
    }

    pub(super) fn apply(
        &self,
        vertices: &Vertices<'_, '_>,
        positions: &mut [Vec3],
        normals: &mut [Vec3],
        tangents: &mut [Vec4],
    ) -> Result<()> {
        let mut blends = vec![(Mat4::ZERO, 0.0); positions.len()];
        for set in 0.. {
            let joints = vertices.read(Semantic::Joints(set), 4..=4, <[f32; 4]>::from)?;
            let weights = vertices.read(Semantic::Weights(set), 4..=4, <[f32; 4]>::from)?;
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            for ((blend, total), (joints, weights)) in
                blends.iter_mut().zip(joints.iter().zip(weights))
            {
                for (joint, weight) in
                    joints.iter().zip(weights).filter(|(_, weight)| *weight > 0.0)
                {
                    let matrix = self.0.get(*joint as usize).ok_or_else(|| {
                        format!("joint {joint} is out of range for a skin of {}", self.0.len())
                    })?;
                    *blend += *matrix * weight;
                    *total += weight;
                }
            }
        }
        let unweighted = self.0.first().copied().unwrap_or_default();
        for (at, (blend, total)) in blends.into_iter().enumerate() {
            let matrix = Affine3A::from_mat4(if total > 0.0 { blend / total } else { unweighted });
            positions[at] = matrix.transform_point3(positions[at]);
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3.into();
            if let Some(normal) = normals.get_mut(at) {
                *normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal;
            }
            if let Some(tangent) = tangents.get_mut(at) {
                *tangent = matrix.transform_vector3(tangent.truncate()).extend(tangent.w);
            }
        }
        Ok(())
    }
}
