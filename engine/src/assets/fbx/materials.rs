//! Materials, and the search for their images.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use crate::assets::allowance::Allowance;
use crate::assets::{
    AlphaMode, ColorSpace, DataId, Import, MaterialData, Role, Sampler, TextureSlot, UvTransform,
    Wrap, decode_texture,
};

/// A model names its images by where they lay on its author's machine, so these are tried too.
const IMAGE_FOLDERS: [&str; 3] = ["", "textures/", "../textures/"];

pub(super) struct Materials<'a> {
    import: &'a Import,
    allowance: &'a Allowance,
    known: FxHashMap<u32, Arc<MaterialData>>,
    counted: FxHashSet<DataId>,
    /// For faces that have none.
    pub plain: Arc<MaterialData>,
}

impl<'a> Materials<'a> {
    pub fn new(import: &'a Import, allowance: &'a Allowance) -> Self {
        let plain = MaterialData { base_color: Vec3::splat(0.8).extend(1.0), ..Default::default() };
        Self {
            import,
            allowance,
            known: FxHashMap::default(),
            counted: FxHashSet::default(),
            plain: plain.into(),
        }
    }

    pub fn read(&mut self, material: &ufbx::Material) -> Result<Arc<MaterialData>> {
        if let Some(known) = self.known.get(&material.element.typed_id) {
            return Ok(Arc::clone(known));
        }
        let converted = Arc::new(self.convert(material));
        for TextureSlot { texture, .. } in converted.all_slots() {
            if self.counted.insert(texture.id) {
                self.allowance.reserve(texture.bytes(), 1)?;
            }
        }
        self.known.insert(material.element.typed_id, Arc::clone(&converted));
        Ok(converted)
    }

    /// In these formats a texture takes the place of its colour or number.
    fn convert(&self, material: &ufbx::Material) -> MaterialData {
        let (pbr, data) = (&material.pbr, Role::Factor(ColorSpace::Linear));
        let mut base_color_texture = self.slot(&pbr.base_color, Role::BaseColor);
        let (rough, metal) = (self.slot(&pbr.roughness, data), self.slot(&pbr.metalness, data));
        let emissive_texture = self.slot(&pbr.emission_color, Role::Emissive);
        let color = |map, texture: &Option<_>, usual| match texture {
            Some(_) => Vec3::ONE,
            None => value(map).map_or(usual, Vec4::truncate),
        };
        let number = |map, texture: &Option<_>, usual| color(map, texture, Vec3::splat(usual)).x;
        let base_color = color(&pbr.base_color, &base_color_texture, Vec3::splat(0.8));
        let glow = color(&pbr.emission_color, &emissive_texture, Vec3::ZERO);

        let see_through =
            [&pbr.opacity, &material.fbx.transparency_factor, &material.fbx.transparency_color];
        let cut =
            see_through.into_iter().find_map(|map| self.slot(map, Role::Factor(ColorSpace::Srgb)));
        let opacity = if cut.is_some() { 1.0 } else { opacity_of(material) };
        let mut alpha = if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        if let Some(cut) = cut {
            base_color_texture = with_alpha_of(base_color_texture, &cut);
            alpha = base_color_texture.as_ref().map_or(alpha, alpha_mode_for);
        }
        MaterialData {
            name: material.element.name.to_string(),
            base_color: base_color.extend(opacity).saturate(),
            metallic: number(&pbr.metalness, &metal, 0.0).clamp(0.0, 1.0),
            roughness: of_exponent(material)
                .filter(|_| rough.is_none())
                .unwrap_or_else(|| number(&pbr.roughness, &rough, 0.5))
                .clamp(0.0, 1.0),
            emissive: (glow * number(&pbr.emission_factor, &None, 1.0))
                .clamp(Vec3::ZERO, Vec3::splat(6e4)),
            alpha,
            double_sided: material.features.double_sided.enabled || alpha != AlphaMode::Opaque,
            base_color_texture,
            metallic_roughness_texture: TextureSlot::metallic_roughness(
                rough.as_ref(),
                metal.as_ref(),
            ),
            normal_texture: (self.slot(&pbr.normal_map, Role::Normal))
                .or_else(|| self.slot(&material.fbx.bump, Role::Normal))
                .filter(is_normal_map),
            occlusion_texture: self.slot(&pbr.ambient_occlusion, data),
            emissive_texture,
            ..MaterialData::default()
        }
    }

    fn slot(&self, map: &ufbx::MaterialMap, role: Role) -> Option<TextureSlot> {
        let texture =
            map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.iter().next()?;
        let stated = [&texture.relative_filename, &texture.absolute_filename, &texture.filename];
        let path = stated.into_iter().find(|path| !path.is_empty()).map_or("", |path| &**path);
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let decoded = (self.find(texture, path, name))
            .and_then(|bytes| decode_texture(name, &bytes, role.color_space()));
        let image = decoded.unwrap_or_else(|cause| {
            self.import
                .warn_of_gap(format!("the image {name:?} is replaced by a placeholder: {cause}"));
            role.placeholder()
        });
        let wrap = [texture.wrap_u, texture.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let ufbx::Transform { translation, scale, .. } = texture.uv_transform;
        let [offset, scale] = [translation, scale].map(|it| Vec2::new(it.x as f32, it.y as f32));
        // The mesh's V has been turned over.
        let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let transform = Some(UvTransform { offset, rotation: 0.0, scale });
        let transform = transform.filter(|it| texture.has_uv_transform && it.matrix().is_finite());
        Some(TextureSlot {
            sampler: Sampler { wrap, ..Sampler::default() },
            transform: transform.unwrap_or(UvTransform::IDENTITY),
            ..TextureSlot::plain(image)
        })
    }

    fn find<'t>(
        &self,
        texture: &'t ufbx::Texture,
        path: &str,
        name: &str,
    ) -> Result<Cow<'t, [u8]>> {
        if !texture.content.is_empty() {
            return Ok(Cow::Borrowed(&texture.content));
        }
        // Two slashes name another machine, and nothing is fetched from a network.
        let stated = Some(path.to_owned()).filter(|it| !it.replace('\\', "/").starts_with("//"));
        let nearby = IMAGE_FOLDERS.map(|folder| format!("{folder}{name}"));
        let found = stated.iter().chain(&nearby).find_map(|it| self.import.read_beside(it).ok());
        found.ok_or_else(|| format!("it is not at {path:?}, beside the model, or in `textures`"))
    }
}

fn value(map: &ufbx::MaterialMap) -> Option<Vec4> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    Some(glam::dvec4(x, y, z, w).as_vec4()).filter(|it| map.has_value && it.is_finite())
}

/// Programs disagree on what FBX's transparency means, and most write an opacity beside it.
fn opacity_of(material: &ufbx::Material) -> f32 {
    let stated = ufbx::find_prop(&material.element.props, "Opacity");
    let stated = stated.map(|it| it.value_vec4.x as f32).filter(|it| it.is_finite());
    value(&material.pbr.opacity).map(|it| it.x).or(stated).unwrap_or(1.0)
}

/// `cut` gives its alpha if it has any, and else its brightness.
fn with_alpha_of(color: Option<TextureSlot>, cut: &TextureSlot) -> Option<TextureSlot> {
    if color.as_ref().is_some_and(|color| color.texture.id == cut.texture.id) {
        return color;
    }
    let has_alpha = cut.texture.has_alpha();
    TextureSlot::baked([color.as_ref(), Some(cut)], ColorSpace::Srgb, |[color, cut]| {
        color.with_w(if has_alpha { cut.w } else { cut.x })
    })
}

/// Leaves and fences are cut out, so that they cast shadows and need no sorting.
fn alpha_mode_for(color: &TextureSlot) -> AlphaMode {
    let alphas = || color.texture.mips[0].rgba.iter().skip(3).step_by(4);
    let partial = alphas().filter(|alpha| (16..240).contains(*alpha)).count();
    match alphas().min() {
        Some(255) => AlphaMode::Opaque,
        _ if partial * 10 < alphas().len() => AlphaMode::Mask(0.5),
        _ => AlphaMode::Blend,
    }
}

/// The same slot may hold a grey map of heights.
fn is_normal_map(slot: &TextureSlot) -> bool {
    let mean = slot.texture.mean();
    mean.z > mean.x + 0.1
}

/// The roughness of an OBJ's material that states none. Its exponent runs to 1000, and FBX's to 100.
fn of_exponent(material: &ufbx::Material) -> Option<f32> {
    let is_plain_mtl = material.shader_type == ufbx::ShaderType::WavefrontMtl
        && material.element.props.find_prop("Pr").is_none();
    let exponent = value(&material.fbx.specular_exponent).filter(|_| is_plain_mtl)?.x;
    Some(1.0 - (exponent.max(0.0) / 1000.0).sqrt())
}
