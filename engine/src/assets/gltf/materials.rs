//! Materials.

use glam::{Vec3, Vec4};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde_json::json;

use super::textures::Textures;
use super::{File, Result, follow, layers, specular_glossiness};
use crate::assets::{AlphaMode, ColorSpace, MaterialData, Role};

/// Brighter than this would overflow a half-float target.
const MAX_EMISSIVE_STRENGTH: f32 = 60_000.0;

pub(super) struct Materials<'a, 'file> {
    file: &'a File<'file>,
    textures: Textures<'a, 'file>,
}

impl<'a, 'file> Materials<'a, 'file> {
    pub(super) fn new(file: &'a File<'file>) -> Self {
        Self { file, textures: Textures::new(file) }
    }

    pub(super) fn read(&self, index: Option<Index<json::Material>>) -> Result<MaterialData> {
        let Some(index) = index else { return self.convert(&json::Material::default()) };
        self.convert(follow(&self.file.root.materials, index, "materials")?)
            .map_err(|cause| format!("materials[{index}]: {cause}"))
    }

    fn convert(&self, material: &json::Material) -> Result<MaterialData> {
        let pbr = &material.pbr_metallic_roughness;
        let extensions = material.extensions.as_ref();
        let strength = extensions.and_then(|all| all.emissive_strength.as_ref());
        let strength = strength.map_or(1.0, |strength| strength.emissive_strength.0);
        let emissive = Vec3::from(material.emissive_factor.0).clamp(Vec3::ZERO, Vec3::ONE);
        let (normal, occlusion) =
            (material.normal_texture.as_ref(), material.occlusion_texture.as_ref());
        // The crate has a type for each kind of mention, and none for those in extensions.
        let slot = |mention, role| self.textures.slot(&mention, role);
        let mut converted = MaterialData {
            name: material.name.clone().unwrap_or_default(),
            base_color: Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            emissive: emissive * strength.clamp(0.0, MAX_EMISSIVE_STRENGTH),
            normal_scale: normal.map_or(1.0, |normal| normal.scale.clamp(-1e3, 1e3)),
            occlusion_strength: occlusion.map_or(1.0, |it| it.strength.0.clamp(0.0, 1.0)),
            alpha: match material.alpha_mode {
                Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
                Valid(json::material::AlphaMode::Mask) => {
                    AlphaMode::Mask(material.alpha_cutoff.map_or(0.5, |it| it.0.clamp(0.0, 2.0)))
                }
                _ => AlphaMode::Opaque,
            },
            double_sided: material.double_sided,
            unlit: extensions.is_some_and(|all| all.unlit.is_some()),
            base_color_texture: slot(json!(pbr.base_color_texture), Role::BaseColor)?,
            metallic_roughness_texture: slot(
                json!(pbr.metallic_roughness_texture),
                Role::MetallicRoughness,
            )?,
            normal_texture: slot(json!(normal), Role::Normal)?,
            occlusion_texture: slot(json!(occlusion), Role::Factor(ColorSpace::Linear))?,
            emissive_texture: slot(json!(material.emissive_texture), Role::Emissive)?,
            ..MaterialData::default()
        };
        if let Some(all) = extensions
            && let Err(cause) = self.extend(&mut converted, &all.others.clone().into())
        {
            let name = converted.name.escape_debug();
            self.file.import.warn(format!("the material \"{name}\" lacks an extension: {cause}"));
        }
        Ok(converted)
    }

    fn extend(&self, material: &mut MaterialData, extensions: &serde_json::Value) -> Result<()> {
        // Baked textures count too, and as with images it is the next one that is refused.
        self.file.allowance.reserve(0, 0)?;
        specular_glossiness::apply(material, extensions, &self.textures)?;
        material.layers = layers::read(extensions, &self.textures)?;
        let baked = material.shaded_slots().into_iter().flatten().map(|slot| &slot.texture);
        let bytes = baked.filter(|it| it.encoded.is_none()).map(|it| it.bytes()).sum();
        self.file.allowance.reserve(bytes, 1).map(drop)
    }
}
