// Tests each instance's box against a view, picks its level of detail, and lists it.

struct Batch {
    center: vec3f,
    first_draw: u32,
    half_size: vec3f,
    first_visible: u32,
    errors: vec4f,
    levels: u32,
    instances: u32,
}

// As a uniform, Mesa's software adapter would compile its values in, anew for each camera.
@group(0) @binding(0) var<storage> viewpoint: Viewpoint;
@group(0) @binding(3) var<storage> batches: array<Batch>;
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> visible: array<u32>;
// Whether each slot was in view and behind something, in the last picture.
@group(1) @binding(0) var<storage, read_write> was_hidden: array<u32>;
@group(1) @binding(1) var<storage> pyramid: array<f32>;

struct Instance {
    slot: u32,
    batch: Batch,
    pose: mat3x4f,
    center: vec3f,
    is_there: bool,
    // It is never so for a blended one.
    is_in_view: bool,
}

fn instance_at(id: vec3u, groups: vec3u) -> Instance {
    var it: Instance;
    it.slot = id.y * groups.x * 128u + id.x;
    if it.slot >= viewpoint.slots || looks[it.slot].batch == 0xffffffffu {
        return it;
    }
    it.batch = batches[looks[it.slot].batch];
    it.pose = poses[it.slot];
    it.center = vec4f(it.batch.center, 1.0) * it.pose;
    it.is_there = true;
    it.is_in_view = (it.batch.levels > 0u) & touches(it, viewpoint.planes);
    return it;
}

fn touches(it: Instance, planes: array<vec4f, 6>) -> bool {
    return is_inside(it, planes[0]) & is_inside(it, planes[1]) & is_inside(it, planes[2])
        & is_inside(it, planes[3]) & is_inside(it, planes[4]) & is_inside(it, planes[5]);
}

// Whether any of it is.
fn is_inside(it: Instance, plane: vec4f) -> bool {
    let reach = dot(abs((it.pose * plane.xyz).xyz), it.batch.half_size);
    return !(dot(plane, vec4f(it.center, 1.0)) + reach < 0.0);
}

fn squared_scales(pose: mat3x4f) -> vec3f {
    return pose[0].xyz * pose[0].xyz + pose[1].xyz * pose[1].xyz + pose[2].xyz * pose[2].xyz;
}

fn add_to(list: u32, it: Instance) {
    let squares = squared_scales(it.pose);
    let scale = sqrt(max(squares.x, max(squares.y, squares.z)));
    let nearest = max(distance(it.center, viewpoint.eye) - length(it.batch.half_size) * scale, 0.0);
    let allowed = viewpoint.error.x + viewpoint.error.y * nearest;
    // Errors past the last level are zero, and always pass.
    let coarser = dot(step(it.batch.errors * scale, vec4f(allowed)), vec4f(1.0));
    let level = u32(max(coarser - f32(5u - it.batch.levels), 0.0));
    let place = atomicAdd(&counts[list * viewpoint.draws + it.batch.first_draw + level], 1u);
    let first = list * viewpoint.visible_room + it.batch.first_visible + level * it.batch.instances;
    visible[first + place] = it.slot;
}

// The part of the picture that a box may cover, from 0 to 1, and the nearest depth in it.
struct Footprint {
    low: vec2f,
    high: vec2f,
    depth: f32,
}

fn footprint(it: Instance, view_projection: mat4x4f, margin: vec2f) -> Footprint {
    let half = it.batch.half_size;
    let center = view_projection * vec4f(it.center, 1.0);
    let sides = mat3x4f(
        view_projection * vec4f(vec4f(half.x, 0.0, 0.0, 0.0) * it.pose, 0.0),
        view_projection * vec4f(vec4f(0.0, half.y, 0.0, 0.0) * it.pose, 0.0),
        view_projection * vec4f(vec4f(0.0, 0.0, half.z, 0.0) * it.pose, 0.0),
    );
    let least_w = center.w - abs(sides[0].w) - abs(sides[1].w) - abs(sides[2].w);
    if !(least_w > 1e-6) {
        return Footprint(vec2f(0.0), vec2f(1.0), 2.0);
    }
    var low = vec3f(1e30);
    var high = vec3f(-1e30);
    for (var corner = 0u; corner < 8u; corner++) {
        let clip = center + sides * (vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0);
        low = min(low, clip.xyz / clip.w);
        high = max(high, clip.xyz / clip.w);
    }
    // A flat thing must not hide itself by rounding, which grows with the distance from the origin.
    let rounding = 1e-3 + 2e-6 * (length(it.center) + length(vec4f(0.0, 0.0, 0.0, 1.0) * it.pose)) / least_w;
    return Footprint(
        saturate(vec2f(low.x, -high.y) * 0.5 + 0.5 - margin),
        saturate(vec2f(high.x, -low.y) * 0.5 + 0.5 + margin),
        high.z * (1.0 + rounding) + 1e-6,
    );
}

fn own_footprint(it: Instance, margin_in_pixels: f32) -> Footprint {
    return footprint(it, viewpoint.view_projection, margin_in_pixels / viewpoint.pixels);
}

struct CellBlock {
    first_row: u32,
    last_row: u32,
    // A bit for each.
    columns: u32,
}

fn cells_under(print: Footprint) -> CellBlock {
    let first = min(vec2u(print.low * f32(CELLS_A_SIDE)), vec2u(CELLS_A_SIDE - 1u));
    let last = min(vec2u(print.high * f32(CELLS_A_SIDE)), vec2u(CELLS_A_SIDE - 1u));
    return CellBlock(first.y, last.y, (2u << last.x) - (1u << first.x));
}

fn touches_cells(print: Footprint) -> bool {
    let cells = cells_under(print);
    var columns = 0u;
    for (var row = cells.first_row; row <= cells.last_row; row++) {
        columns |= cells_in_row(row);
    }
    return (columns & cells.columns) != 0u;
}

fn is_hidden(print: Footprint) -> bool {
    let pixels = vec2u(viewpoint.pixels);
    let low = min(vec2u(print.low * viewpoint.pixels), pixels - 1u);
    let high = min(vec2u(print.high * viewpoint.pixels), pixels - 1u);
    let size = max(high.x - low.x, high.y - low.y);
    let level = pyramid_level(pixels, u32(size > 48u) + u32(size > 192u));
    let first = low / level.cell;
    let last = high / level.cell;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            if !(print.depth < pyramid[level.start + y * level.width + x]) {
                return false;
            }
        }
    }
    return true;
}

fn is_occluder(it: Instance) -> bool {
    let radius = sqrt(dot(squared_scales(it.pose), it.batch.half_size * it.batch.half_size));
    let least = viewpoint.occluder_radius;
    return was_hidden[it.slot] == 0u && radius > least.x + least.y * distance(it.center, viewpoint.eye);
}

@compute @workgroup_size(128)
fn find_in_view(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let it = instance_at(id, groups);
    if it.is_in_view {
        add_to(viewpoint.list, it);
    }
}

@compute @workgroup_size(128)
fn find_in_cells(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let it = instance_at(id, groups);
    if it.is_in_view && touches_cells(own_footprint(it, 2.0)) {
        add_to(viewpoint.list, it);
    }
}

@compute @workgroup_size(128)
fn find_occluders(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let it = instance_at(id, groups);
    if it.is_in_view && is_occluder(it) {
        add_to(viewpoint.list, it);
    }
}

// The pyramid is of this picture's own occluders, so the last picture decides only what it costs.
@compute @workgroup_size(128)
fn find_seen(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let it = instance_at(id, groups);
    let hidden = it.is_in_view && is_hidden(own_footprint(it, 1.0));
    if it.is_in_view && !hidden {
        add_to(viewpoint.list, it);
        if viewpoint.other_list != viewpoint.list && !is_occluder(it) {
            add_to(viewpoint.other_list, it);
        }
    }
    if it.slot < viewpoint.slots && was_hidden[it.slot] != u32(hidden) {
        was_hidden[it.slot] = u32(hidden);
    }
}
