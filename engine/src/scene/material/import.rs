//! From a material's file and its images to what is drawn.

use glam::Vec3;

use super::document::{MOST_BYTES, MaterialDocument};
use super::fields::{Mapping, Material};
use crate::assets::{
    AlphaMode, ColorSpace, Import, Importer, MaterialData, Role, TextureSlot, UvTransform,
    decode_texture,
};
use crate::core::Diagnostic;
use crate::reflect::{AssetKind, AssetPath, Color, Reflect};

pub(crate) struct MaterialFiles;

impl Importer for MaterialFiles {
    type Asset = MaterialData;

    fn extensions(&self) -> &'static [&'static str] {
        AssetKind::Material.extensions()
    }

    fn import(&self, import: &Import) -> Result<MaterialData, Diagnostic> {
        let file = MaterialDocument::read(import.path(), import.bytes_up_to(MOST_BYTES)?.into())?;
        for warning in &file.warnings {
            import.warn_at(warning.position, &warning.message);
        }
        let material =
            Material::from_value(file.value()).map_err(|it| Diagnostic::error(it.to_string()))?;
        Ok(material.with_maps(import))
    }
}

impl Material {
    fn with_maps(&self, import: &Import) -> MaterialData {
        let transform = UvTransform { offset: self.offset, rotation: 0.0, scale: self.tiling };
        let slot = |path: &AssetPath, role: Role| {
            let bytes = (!path.is_empty()).then(|| import.read_beside(path.as_str()))?;
            let image = (bytes.map_err(|error| format!("it cannot be read: {error}")))
                .and_then(|bytes| decode_texture(path.as_str(), &bytes, role.color_space()));
            let texture = image.unwrap_or_else(|cause| {
                import.warn_of_gap(format!("\"{path}\" is replaced by a placeholder: {cause}"));
                role.placeholder()
            });
            Some(TextureSlot { transform, ..TextureSlot::plain(texture) })
        };
        let data = |path| slot(path, Role::Factor(ColorSpace::Linear));
        let (rough, metal) = (data(&self.roughness_map), data(&self.metallic_map));
        let (base_color_texture, emissive_texture) =
            (slot(&self.color_map, Role::BaseColor), slot(&self.emissive_map, Role::Emissive));
        let has_alpha = base_color_texture.as_ref().is_some_and(|it| it.texture.has_alpha());
        let is_map_alone = emissive_texture.is_some() && self.emissive == Color::BLACK;
        let name = import.path().file_name().unwrap_or_default().to_string_lossy();
        MaterialData {
            name: name.split('.').next().unwrap_or_default().to_owned(),
            base_color: self.color.to_linear().extend(self.opacity).saturate(),
            roughness: if rough.is_some() { 1.0 } else { self.roughness.clamp(0.0, 1.0) },
            metallic: if metal.is_some() { 1.0 } else { self.metallic.clamp(0.0, 1.0) },
            emissive: if is_map_alone { Vec3::ONE } else { self.emissive.to_linear() }
                * self.emissive_strength.clamp(0.0, 6e4),
            normal_scale: self.normal_strength.clamp(-1e3, 1e3),
            alpha: match self.cutoff {
                cutoff if cutoff > 0.0 => AlphaMode::Mask(cutoff.min(1.0)),
                _ if has_alpha || self.opacity < 1.0 => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            double_sided: self.double_sided,
            unlit: self.unlit,
            base_color_texture,
            metallic_roughness_texture: TextureSlot::metallic_roughness(
                rough.as_ref(),
                metal.as_ref(),
            ),
            normal_texture: slot(&self.normal_map, Role::Normal),
            occlusion_texture: data(&self.occlusion_map),
            emissive_texture,
            is_world_mapped: self.mapping == Mapping::World,
            ..MaterialData::default()
        }
    }
}
