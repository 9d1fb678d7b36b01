// Materials. Vertices read the table and pass on what pixels need, but for the layers.

struct Slot {
    u: vec4f,
    v: vec4f,
    offset: vec2f,
    layer: u32,
}

struct Layers {
    // What it reflects head on, and how much of that and of its glancing reflection it keeps.
    reflectance: vec3f,
    specular: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // For each metre inside it.
    absorption: vec3f,
    thickness: f32,
    transmission: f32,
    ior: f32,
    coat: f32,
    coat_roughness: f32,
}

struct Material {
    slots: array<Slot, 6>,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    layers: Layers,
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

// Whether its coordinates come from the world, and not from its mesh.
override WORLD_MAPPED: bool = false;

// Coordinates for all of such a material's textures. They are upright on a wall, seen from outside.
fn uv_in_world(material: u32, position: vec3f, normal: vec3f) -> vec2f {
    let size = abs(normal);
    let side = select(vec3f(-1.0), vec3f(1.0), normal >= vec3f(0.0));
    // The margin keeps a face at 45 degrees from flickering between two axes.
    let on_wall = select(position.x * side.z, -position.z * side.x, size.x > size.z * 1.001);
    let on_floor = vec2f(position.x, position.z * side.y);
    let uv = select(vec2f(on_wall, -position.y), on_floor, size.y * 1.001 > max(size.x, size.z));
    return uv_for(material, 0u, vec4f(uv, 0.0, 0.0));
}
