//! Materials and their textures.

use std::io::Cursor;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::File;
use crate::assets::layers::{LayerFactors, Layers};
use crate::assets::{
    AlphaMode, DataId, Filter, MaterialData, MeshData, Sampler, TextureData, TextureSlot,
    UvTransform, Wrap,
};
use crate::components::Material;

#[derive(Default)]
pub(super) struct Materials {
    by_json: FxHashMap<Box<str>, usize>,
    textures: FxHashMap<(DataId, Sampler), usize>,
    images: FxHashMap<DataId, usize>,
}

impl Materials {
    /// The index of `base` as the entity's `own` material changes it.
    pub fn add(
        &mut self,
        file: &mut File,
        base: &MaterialData,
        own: Option<&Material>,
        mesh: &MeshData,
    ) -> usize {
        let unit = |number: f32| number.clamp(0.0, 1.0);
        let tint = own.map_or(Vec4::ONE, |own| own.color.to_linear().extend(own.opacity));
        let glow = base.emissive + own.map_or(Vec3::ZERO, Material::glow);
        let strength = glow.max_element().clamp(1.0, 1e9);
        let mut material = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": (base.base_color * tint).to_array().map(unit),
                "metallicFactor": unit(own.map_or(base.metallic, |own| own.metallic)),
                "roughnessFactor": unit(own.map_or(base.roughness, |own| own.roughness)),
            },
            "emissiveFactor": (glow / strength).to_array().map(unit),
            "doubleSided": base.double_sided || own.is_some_and(|own| own.double_sided),
        });
        if !base.name.is_empty() {
            material["name"] = base.name.as_str().into();
        }
        match if tint.w < 1.0 { AlphaMode::Blend } else { base.alpha } {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => material["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask(cutoff) => {
                (material["alphaMode"], material["alphaCutoff"]) =
                    ("MASK".into(), cutoff.max(0.0).into())
            }
        }
        let is_unlit = base.unlit || own.is_some_and(|own| own.unlit);
        if is_unlit {
            file.extend(&mut material, "KHR_materials_unlit", json!({}));
        } else if strength > 1.0 {
            file.extend(
                &mut material,
                "KHR_materials_emissive_strength",
                json!({ "emissiveStrength": strength }),
            );
        }
        let names = [
            "baseColorTexture",
            "metallicRoughnessTexture",
            "normalTexture",
            "occlusionTexture",
            "emissiveTexture",
        ];
        for (at, slot) in
            base.slots().into_iter().enumerate().filter_map(|(at, slot)| Some((at, slot?)))
        {
            let mut reference = self.reference(file, slot, mesh);
            match at {
                2 => reference["scale"] = base.normal_scale.into(),
                3 => reference["strength"] = unit(base.occlusion_strength).into(),
                _ => {}
            }
            (if at < 2 { &mut material["pbrMetallicRoughness"] } else { &mut material })
                [names[at]] = reference;
        }
        if let Some(layers) = base.layers.as_ref().filter(|_| !is_unlit) {
            self.add_layers(file, &mut material, layers, mesh);
        }
        let entry = self.by_json.entry(material.to_string().into());
        *entry.or_insert_with_key(|text| file.push_text("materials", text))
    }

    fn add_layers(
        &mut self,
        file: &mut File,
        material: &mut Value,
        layers: &Layers,
        mesh: &MeshData,
    ) {
        let usual = layers_json(&LayerFactors::default());
        for ((name, mut own), (_, usual)) in layers_json(&layers.factors).into_iter().zip(usual) {
            for (map, slot) in layers.maps.iter().filter(|(map, _)| map.in_gltf().0 == name) {
                own[map.in_gltf().1] = self.reference(file, slot, mesh);
            }
            if own != usual {
                file.extend(material, name, own);
            }
        }
    }

    fn reference(&mut self, file: &mut File, slot: &TextureSlot, mesh: &MeshData) -> Value {
        let source =
            *self.images.entry(slot.texture.id).or_insert_with(|| image(file, &slot.texture));
        let index = *self.textures.entry((slot.texture.id, slot.sampler)).or_insert_with(|| {
            let sampler = file.push("samplers", sampler(slot.sampler));
            file.push("textures", json!({ "source": source, "sampler": sampler }))
        });
        let mut reference = json!({ "index": index, "texCoord": if mesh.uvs[1].is_empty() { 0 } else { slot.uv_set } });
        if slot.transform != UvTransform::IDENTITY {
            let UvTransform { offset, rotation, scale } = slot.transform;
            file.extend(
                &mut reference,
                "KHR_texture_transform",
                json!({ "offset": offset, "rotation": rotation, "scale": scale }),
            );
        }
        reference
    }
}

fn layers_json(it: &LayerFactors) -> [(&'static str, Value); 6] {
    let mut volume =
        json!({ "thicknessFactor": it.thickness, "attenuationColor": it.attenuation_color });
    if it.attenuation_distance.is_normal() {
        volume["attenuationDistance"] = it.attenuation_distance.into();
    }
    [
        ("KHR_materials_transmission", json!({ "transmissionFactor": it.transmission })),
        ("KHR_materials_volume", volume),
        ("KHR_materials_ior", json!({ "ior": if it.ior < 1.0 { 0.0 } else { it.ior } })),
        (
            "KHR_materials_specular",
            json!({ "specularFactor": it.specular, "specularColorFactor": it.specular_color }),
        ),
        (
            "KHR_materials_clearcoat",
            json!({ "clearcoatFactor": it.clearcoat, "clearcoatRoughnessFactor": it.clearcoat_roughness }),
        ),
        (
            "KHR_materials_sheen",
            json!({ "sheenColorFactor": it.sheen_color, "sheenRoughnessFactor": it.sheen_roughness }),
        ),
    ]
}

impl File {
    fn extend(&mut self, object: &mut Value, extension: &'static str, settings: Value) {
        object["extensions"][extension] = settings;
        self.extensions.insert(extension);
    }
}

fn image(file: &mut File, texture: &TextureData) -> usize {
    let encode = || {
        let (mut png, (width, height)) = (Cursor::new(Vec::new()), texture.size());
        let texels = texture.mips.first().map_or(&[][..], |mip| &mip.rgba);
        // Memory takes any write, and a texture has texels of its own size.
        image::write_buffer_with_format(
            &mut png,
            texels,
            width,
            height,
            image::ColorType::Rgba8,
            image::ImageFormat::Png,
        )
        .ok();
        png.into_inner().into()
    };
    let is_core = |file: &Arc<[u8]>| file.starts_with(b"\x89PNG") || file.starts_with(b"\xff\xd8");
    let bytes = texture.encoded.clone().filter(is_core).unwrap_or_else(encode);
    let (view, kind) = (
        file.view(&bytes, None),
        if bytes.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" },
    );
    file.push("images", json!({ "bufferView": view, "mimeType": kind, "name": texture.name }))
}

/// The numbers are OpenGL's.
fn sampler(Sampler { wrap, magnify, minify, mipmap }: Sampler) -> Value {
    let [s, t] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Mirror => 33648,
        Wrap::Clamp => 33071,
    });
    let smooth = |filter| u32::from(filter == Filter::Linear);
    let minify = mipmap.map_or(9728, |between| 9984 + 2 * smooth(between)) + smooth(minify);
    json!({ "wrapS": s, "wrapT": t, "magFilter": 9728 + smooth(magnify), "minFilter": minify })
}
