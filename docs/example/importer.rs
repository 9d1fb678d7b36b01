//! An importer: models in the text form of STL.

use khora_engine::assets::{Import, Importer, MaterialData, MeshData, ModelData};
use khora_engine::core::{Diagnostic, Position};
use khora_engine::glam::Vec3;

pub struct Stl;

impl Importer for Stl {
    type Asset = ModelData;

    fn extensions(&self) -> &'static [&'static str] {
        &["stl"]
    }

    fn import(&self, file: &Import) -> Result<ModelData, Diagnostic> {
        let mut corners = Vec::new();
        for (line, text) in (1..).zip(String::from_utf8_lossy(&file.bytes()?).lines()) {
            let Some(numbers) = text.trim().strip_prefix("vertex") else { continue };
            let numbers: Result<Vec<f32>, _> = numbers.split_whitespace().map(str::parse).collect();
            let Ok(&[x, y, z]) = numbers.as_deref() else {
                let cause = "a vertex must be three numbers";
                return Err(Diagnostic::error(cause).at(Position { line, column: 1 }));
            };
            // STL has Z up, and Khora Y.
            corners.push(Vec3::new(x, z, -y));
        }
        let indices = (0..corners.len() as u32).collect();
        let mesh = MeshData::from_triangles(corners, Vec::new(), indices)?;
        Ok(ModelData::from_meshes([(mesh, MaterialData::default())]))
    }
}
