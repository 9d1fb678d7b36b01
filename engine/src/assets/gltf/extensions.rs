//! Which extensions are read, and what becomes of a file that has others.

use gltf::json::Root;

use crate::assets::Import;

const READ: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// An extension is named for its maker and then for its subject. These subjects hold no geometry.
const HARMLESS_SUBJECTS: [&str; 17] = [
    "animation",
    "audio",
    "behavior",
    "blend",
    "image",
    "interactivity",
    "light",
    "lightmap",
    "lights",
    "material",
    "materials",
    "node",
    "physics",
    "technique",
    "techniques",
    "texture",
    "xmp",
];

/// Refuses those that may hold geometry, which is any whose subject is not known.
pub(super) fn check_required<'a>(names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let is_harmless = |name: &str| {
        name.split('_').nth(1).is_some_and(|subject| HARMLESS_SUBJECTS.contains(&subject))
    };
    let lacking: Vec<_> = (names.filter(|name| !READ.contains(name) && !is_harmless(name)))
        .map(|name| name.escape_debug().to_string())
        .collect();
    match lacking.as_slice() {
        [] => Ok(()),
        [name] => Err(format!("it requires the extension {name}, which is not supported")),
        names => {
            Err(format!("it requires the extensions {}, which are not supported", names.join(", ")))
        }
    }
}

pub(super) fn warn_of_ignored(root: &Root, import: &Import) {
    let named = root.extensions_used.iter().chain(&root.extensions_required);
    for name in named.filter(|name| !READ.contains(&name.as_str())) {
        let name = name.escape_debug();
        import.warn(format!("the extension {name} is not supported, and is ignored"));
    }
}
