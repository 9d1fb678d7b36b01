// Materials. Only vertices read the table, and pass on what pixels need.

struct Slot {
    u: vec4f,
    v: vec4f,
    offset: vec2f,
    layer: u32,
}

struct Material {
    slots: array<Slot, 5>,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
}

@group(1) @binding(0) var<storage> materials: array<Material>;
@group(1) @binding(1) var color_map: Map;
@group(1) @binding(2) var color_sampler: sampler;

// Coordinates for one of a material's textures, from the mesh's two sets.
fn uv_for(material: u32, index: u32, uvs: vec4f) -> vec2f {
    let slot = materials[material].slots[index];
    return vec2f(dot(slot.u, uvs), dot(slot.v, uvs)) + slot.offset;
}

fn layer_of(material: u32, index: u32) -> u32 {
    return materials[material].slots[index].layer;
}
