// The picture being drawn. Each shader binds a `Frame` as `frame`.

struct Tile {
    to_atlas: mat4x4f,
    // In texels.
    corner: vec2f,
    side: f32,
    // Metres across a texel; for a lamp, at 1 m.
    texel: f32,
}

// One atlas of maps.
struct Shadows {
    cascade_ends: vec4f,
    atlas_texel: vec2f,
    cascades: u32,
    is_soft: u32,
    tiles: array<Tile, 64>,
}

struct Sun {
    toward: vec3f,
    color: vec3f,
}

struct Lamp {
    position: vec3f,
    range: f32,
    color: vec3f,
    // Below zero if it has no shadow map.
    first_tile: i32,
    direction: vec3f,
    is_point: u32,
    // Scales and shifts the cosine from its axis into a fade.
    cone: vec2f,
    // Its first tile among the maps that are fading out.
    fading_tile: i32,
}

struct Frame {
    view_projection: mat4x4f,
    view: mat4x4f,
    eye: vec3f,
    is_perspective: f32,
    forward: vec3f,
    exposure: f32,
    fog: vec3f,
    fog_density: f32,
    sky: vec3f,
    // Zero when the sky is three colours.
    panorama_levels: f32,
    horizon: vec3f,
    sky_intensity: f32,
    ground: vec3f,
    bloom: f32,
    outline: vec4f,
    // The projection's two terms for depth, then the near and far distances.
    depth_terms: vec4f,
    // In pixels, before and after scaling.
    shaded: vec2f,
    shown: vec2f,
    // Half of what is seen at 1 m.
    half_extent: vec2f,
    sky_turn: vec2f,
    // A distance past the near plane lies in slice log2(1 + distance * x) * y.
    slices: vec2f,
    // The share of the targets that is shaded.
    used: vec2f,
    suns: u32,
    lamps: u32,
    // Words of lamps' bits in each cell, or zero when every lamp is tried. One more comes before
    // them, whose halves are the first of them that has any bits, and the first past the last.
    cell_words: u32,
    // The weight of the shadows that are fading out.
    fading_shadows: f32,
    mode: u32,
    // How strongly it shows.
    occlusion: f32,
    occlusion_samples: u32,
    pixels_per_point: f32,
    // What stands for one in this scene.
    metre: f32,
    diffuse: array<vec4f, 9>,
    sun_lights: array<Sun, 4>,
    // Those in force, and those that are fading out.
    shadows: array<Shadows, 2>,
    // Of each of the latter's cascades, 16 rows of 16 bits for the cells that have been drawn.
    fading_cells: array<vec4u, 8>,
}

const CELLS = vec3u(32u, 18u, 24u);
const PI = 3.14159265;

const LIT = 0u;
const WIREFRAME = 2u;
const NORMALS = 3u;
const COST = 4u;
const OVERDRAW = 5u;
const LIGHT_COUNT = 6u;

fn is_lit() -> bool {
    return frame.mode == LIT || frame.mode >= COST;
}

// Where the words of the cell begin that is seen at `uv`, so far in front.
fn cell_at(uv: vec2f, ahead: f32) -> u32 {
    let slice = log2(1.0 + max(ahead - frame.depth_terms.z, 0.0) * frame.slices.x) * frame.slices.y;
    let cell = min(vec3u(vec3f(uv * vec2f(CELLS.xy), slice)), CELLS - 1u);
    return (cell.x + CELLS.x * (cell.y + CELLS.y * cell.z)) * (frame.cell_words + 1u);
}

// Metres in front of the camera, from a value of the depth buffer.
fn distance_at(depth: f32) -> f32 {
    let terms = frame.depth_terms;
    return select((terms.y - depth) / terms.x, terms.y / (depth + terms.x), frame.is_perspective > 0.0);
}

// The point in the camera's space that is seen at `uv`, so far in front.
fn view_point(uv: vec2f, ahead: f32) -> vec3f {
    let across = (uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0)) * frame.half_extent;
    return vec3f(across * mix(1.0, ahead, frame.is_perspective), -ahead);
}

// The pixels that are shaded, in a target of this size.
fn used_of(size: vec2u) -> vec2f {
    return ceil(vec2f(size) * frame.used - 0.01);
}

// Where in such a target a place in the picture lies. Filtering there reads nothing beyond them.
fn in_target(uv: vec2f, size: vec2u) -> vec2f {
    let used = used_of(size);
    return clamp(uv * used, vec2f(0.5), used - 0.5) / vec2f(size);
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}
