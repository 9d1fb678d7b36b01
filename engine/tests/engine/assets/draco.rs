//! One model written twice, for tests and a benchmark.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use draco_core::GeometryAttributeType::{Normal, Position, TexCoord};
use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, FaceIndex, Mesh, MeshEncoder, PointAttribute,
};
use glam::{Vec2, Vec3};
use serde_json::json;

/// Hills of `side` squares each way, plain and then with Draco. Each has a `.bin` of its own name.
pub fn twins(folder: &Path, side: u32) -> Result<[PathBuf; 2], Box<dyn Error>> {
    let row = side + 1;
    let uvs: Vec<_> = (0..row * row)
        .map(|at| Vec2::new((at % row) as f32, (at / row) as f32) / side as f32)
        .collect();
    let ground = |uv: Vec2| Vec3::new(uv.x, 0.05 * (40.0 * uv.x).sin() * (31.0 * uv.y).cos(), uv.y);
    let normal = |uv: Vec2| {
        let along = |step: Vec2| ground(uv + step * 1e-3) - ground(uv);
        along(Vec2::Y).cross(along(Vec2::X)).normalize()
    };
    let columns: [Vec<f32>; 3] = [
        uvs.iter().flat_map(|uv| ground(*uv).to_array()).collect(),
        uvs.iter().flat_map(|uv| normal(*uv).to_array()).collect(),
        uvs.iter().flat_map(Vec2::to_array).collect(),
    ];
    let corners = (0..side * side).map(|at| at / side * row + at % side);
    let faces: Vec<_> =
        corners.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]).collect();

    let (mut mesh, mut options) = (Mesh::new(), EncoderOptions::new());
    // The bits that exporters keep by default.
    for (id, (kind, width, bits)) in
        [(Position, 3, 14), (Normal, 3, 10), (TexCoord, 2, 12)].into_iter().enumerate()
    {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, DataType::Float32, false, uvs.len());
        attribute.buffer_mut().write(0, bytemuck::cast_slice(&columns[id]));
        mesh.add_attribute(attribute);
        options.set_attribute_int(id as i32, "quantization_bits", bits);
    }
    mesh.set_num_faces(faces.len());
    for (at, face) in (0..).zip(&faces) {
        mesh.set_face(FaceIndex(at), face.map(Into::into));
    }
    options.set_compression_level(7);
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut packed)?;

    let attributes = json!({"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2});
    let floats = |kind| json!({"componentType": 5126, "count": uvs.len(), "type": kind});
    let indices = json!({"componentType": 5125, "count": 3 * faces.len(), "type": "SCALAR"});
    let mut plain = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 3}]}],
        "accessors": [floats("VEC3"), floats("VEC3"), floats("VEC2"), indices],
    });
    let mut draco = plain.clone();
    draco["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    draco["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": attributes}});
    let mut views: Vec<&[u8]> = columns.iter().map(|it| bytemuck::cast_slice(it)).collect();
    views.push(bytemuck::cast_slice(&faces));
    for at in 0..views.len() {
        plain["accessors"][at]["bufferView"] = at.into();
    }
    let write = |name: &str, mut file: serde_json::Value, views: &[&[u8]]| {
        let view = |at: usize| {
            let offset: usize = views[..at].iter().map(|it| it.len()).sum();
            json!({"buffer": 0, "byteOffset": offset, "byteLength": views[at].len()})
        };
        let (path, data) = (folder.join(format!("{name}.gltf")), views.concat());
        file["bufferViews"] = (0..views.len()).map(view).collect();
        file["buffers"] = json!([{"uri": format!("{name}.bin"), "byteLength": data.len()}]);
        fs::write(path.with_extension("bin"), data)?;
        fs::write(&path, file.to_string()).map(|()| path)
    };
    Ok([write("plain", plain, &views)?, write("draco", draco, &[packed.data()])?])
}
