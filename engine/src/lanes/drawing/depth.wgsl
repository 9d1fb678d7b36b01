// Shapes alone.

@group(0) @binding(0) var<uniform> viewpoint: Viewpoint;

// Whether it draws the parts of a blended surface that are wholly opaque, or else a cut-out.
override IS_BLENDED: bool = false;
const NEARLY_OPAQUE = 0.99;

@vertex
fn place(@location(0) position: vec3f, @location(5) slot: u32, @location(6) row: u32) -> @builtin(position) @invariant vec4f {
    return viewpoint.view_projection * vec4f(in_world(shaped(slot, row, position, vec3f(0.0))), 1.0);
}

struct Cut {
    @builtin(position) @invariant position: vec4f,
    @location(0) uv_and_alpha: vec3f,
    // The least that its texture's alpha counts for, and the cutoff.
    @location(1) @interpolate(flat, either) limits: vec2f,
    @location(2) @interpolate(flat, either) layer: u32,
    // For a material that is mapped by the world.
    @location(3) place: vec3f,
    @location(4) normal: vec3f,
    @location(5) @interpolate(flat, either) material: u32,
}

@vertex
fn place_cut(
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(5) slot: u32,
    @location(6) row: u32,
) -> Cut {
    let it = shaped(slot, row, position, normal.xyz);
    let clip = viewpoint.view_projection * vec4f(in_world(it), 1.0);
    let material = looks[slot].material;
    let least = f32((looks[slot].flags & IGNORES_ALPHA) != 0u);
    return Cut(
        clip,
        vec3f(uv_for(material, 0u, uvs), looks[slot].color.a * max(color.a, least)),
        vec2f(least, select(materials[material].alpha_cutoff, NEARLY_OPAQUE, IS_BLENDED)),
        layer_of(material, 0u),
        in_world(it),
        normal_in_world(it),
        material,
    );
}

@fragment
fn cut(in: Cut) {
    var uv = in.uv_and_alpha.xy;
    if WORLD_MAPPED {
        uv = uv_in_world(in.material, in.place, in.normal);
    }
    let alpha = read_map(color_map, color_sampler, uv, in.layer).a;
    if in.uv_and_alpha.z * max(alpha, in.limits.x) < in.limits.y {
        discard;
    }
}

@fragment
fn fill() -> @location(0) vec4f {
    return vec4f(1.0);
}

// Two triangles at the farthest depth for each cell, which have no area unless it is drawn.
@vertex
fn erase(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let cell = vec2u(index / 6u % CELLS_A_SIDE, index / 6u / CELLS_A_SIDE);
    let corner = index % 6u / 3u + index % 3u;
    let size = (cells_in_row(cell.y) >> cell.x) & 1u;
    let at = vec2f(cell + vec2u(corner & 1u, corner >> 1u) * size) / f32(CELLS_A_SIDE);
    return vec4f(at * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
}
