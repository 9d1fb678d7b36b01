//! Meshes made here, and written as glTF.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

/// With texture coordinates, it gets a normal map.
#[derive(Clone, Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub indices: Vec<u32>,
}

impl Shape {
    /// A square from 0 to 1 in X and Z, of `side` by `side` cells, that faces up.
    pub fn terrain(side: u32, height: impl Fn(f32, f32) -> f32) -> Self {
        let places = (0..=side).flat_map(|z| (0..=side).map(move |x| [x, z]));
        let places = places.map(|place| place.map(|it| it as f32 / side as f32));
        let cells = (0..side).flat_map(|z| (0..side).map(move |x| z * (side + 1) + x));
        let indices =
            cells.flat_map(|at| [0, side + 1, 1, 1, side + 1, side + 2].map(|it| at + it));
        Self {
            positions: places.map(|[x, z]| Vec3::new(x, height(x, z), z)).collect(),
            indices: indices.collect(),
            ..Self::default()
        }
    }

    pub fn hills(side: u32) -> Self {
        Self::terrain(side, |x, z| 0.05 * (9.0 * x).sin() * (7.0 * z).cos())
    }

    /// A cone whose triangles all meet at its tip.
    pub fn fan(triangles: u32) -> Self {
        let rim = (0..triangles).map(|at| Vec2::from_angle(at as f32 / triangles as f32 * TAU));
        Self {
            positions: rim.map(|it| Vec3::new(it.x, 0.0, -it.y)).chain([Vec3::Y]).collect(),
            indices: (0..triangles).flat_map(|at| [triangles, at, (at + 1) % triangles]).collect(),
            ..Self::default()
        }
    }

    /// With a vertex for each corner. Only positions are kept.
    pub fn loosened(self) -> Self {
        Self {
            positions: self.indices.iter().map(|at| self.positions[*at as usize]).collect(),
            indices: (0..self.indices.len() as u32).collect(),
            ..Self::default()
        }
    }

    pub fn mapped(self, uv: impl Fn(Vec3) -> Vec2) -> Self {
        Self { uvs: self.positions.iter().copied().map(uv).collect(), ..self }
    }

    pub fn write(&self, folder: &Path, change: impl FnOnce(&mut Value)) -> PathBuf {
        let (mut data, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |bytes: &[u8], count: usize, shape: &str, component: u32| {
            accessors.push(json!({"bufferView": views.len(), "count": count, "type": shape, "componentType": component}));
            views.push(json!({"buffer": 0, "byteOffset": data.len(), "byteLength": bytes.len()}));
            data.extend_from_slice(bytes);
            views.len() - 1
        };
        let count = self.positions.len();
        let mut primitive = json!({
            "attributes": {"POSITION": add(bytemuck::cast_slice(&self.positions), count, "VEC3", 5126)},
            "indices": add(bytemuck::cast_slice(&self.indices), self.indices.len(), "SCALAR", 5125),
            "material": usize::from(!self.uvs.is_empty()),
        });
        let attributes: [(_, &[u8], _); 2] = [
            ("NORMAL", bytemuck::cast_slice(&self.normals), "VEC3"),
            ("TEXCOORD_0", bytemuck::cast_slice(&self.uvs), "VEC2"),
        ];
        for (name, bytes, shape) in attributes.into_iter().filter(|it| !it.1.is_empty()) {
            primitive["attributes"][name] = add(bytes, count, shape, 5126).into();
        }
        let mut file = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
            "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}, {"normalTexture": {"index": 0}}],
            "textures": [{"source": 0}],
            "images": [{"uri": "flat.png"}],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"uri": "shape.bin", "byteLength": data.len()}],
        });
        change(&mut file);
        let flat = image::RgbImage::from_pixel(1, 1, [128, 128, 255].into());
        flat.save(folder.join("flat.png")).unwrap();
        std::fs::write(folder.join("shape.bin"), data).unwrap();
        std::fs::write(folder.join("shape.gltf"), file.to_string()).unwrap();
        folder.join("shape.gltf")
    }
}
