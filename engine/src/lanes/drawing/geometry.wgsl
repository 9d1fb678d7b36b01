// Instances and materials, as every pass over them sees them.

struct Viewpoint {
    view_projection: mat4x4f,
    planes: array<vec4f, 6>,
    eye: vec3f,
    slots: u32,
    // How far a coarser mesh may stray, in metres. Below zero, none is used.
    error_at_eye: f32,
    error_a_metre: f32,
}

struct Look {
    color: vec4f,
    emissive: vec3f,
    roughness: f32,
    metallic: f32,
    flags: u32,
    batch: u32,
}

const UNLIT = 1u;
const IGNORES_ALPHA = 2u;

@group(0) @binding(0) var<uniform> viewpoint: Viewpoint;
// Each column is a row of the matrix, so a point goes on the left.
@group(0) @binding(1) var<storage> poses: array<mat3x4f>;
@group(0) @binding(2) var<storage> looks: array<Look>;

struct Material {
    uv: array<mat3x4f, 5>,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;

// Coordinates for one of the material's textures, from the mesh's two sets.
fn uv_for(slot: u32, uvs: vec4f) -> vec2f {
    let rows = material.uv[slot];
    return vec2f(dot(rows[0], uvs), dot(rows[1], uvs)) + rows[2].xy;
}

// A corner of one triangle that covers the viewport.
fn covering(index: u32) -> vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
