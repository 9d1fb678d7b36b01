// Instances, as every pass over them sees them. Each shader binds a `Viewpoint` as `viewpoint`.

struct Viewpoint {
    view_projection: mat4x4f,
    planes: array<vec4f, 6>,
    eye: vec3f,
    slots: u32,
    // The parts of its picture that are drawn: two rows to a word.
    cells: array<vec4u, 2>,
    // In metres at the eye, and more for each metre from it: how far a coarser mesh may stray, and
    // how large a thing must be to hide others.
    error: vec2f,
    occluder_radius: vec2f,
    pixels: vec2f,
    list: u32,
    other_list: u32,
    // What each list has room for.
    draws: u32,
    groups: u32,
    visible_room: u32,
}

struct Look {
    color: vec4f,
    emissive: vec3f,
    roughness: f32,
    metallic: f32,
    flags: u32,
    batch: u32,
    material: u32,
}

const UNLIT = 1u;
const IGNORES_ALPHA = 2u;
// Above these lies its place among the bends, if it bends.
const FLAG_BITS = 2u;
const CELLS_A_SIDE = 16u;

// Each column is a row of the matrix, so a point goes on the left.
@group(0) @binding(1) var<storage> poses: array<mat3x4f>;
@group(0) @binding(2) var<storage> looks: array<Look>;

fn cells_in_row(row: u32) -> u32 {
    return (viewpoint.cells[row / 8u][row / 2u % 4u] >> (row % 2u * 16u)) & 0xffffu;
}

// A corner of one triangle that covers the viewport.
fn covering(index: u32) -> vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
