// Marks, for each cell of the view, the lamps that reach it.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> lamps: array<Lamp>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;

fn slice_start(slice: u32) -> f32 {
    return frame.depth_terms.z + (exp2(f32(slice) / frame.slices.y) - 1.0) / frame.slices.x;
}

// One thread for each word of each cell.
@compute @workgroup_size(64)
fn cluster(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3u(id.x % CELLS.x, id.x / CELLS.x % CELLS.y, id.x / (CELLS.x * CELLS.y));
    let first = vec2f(cell.xy) / vec2f(CELLS.xy);
    let last = vec2f(cell.xy + 1u) / vec2f(CELLS.xy);
    let a = view_point(first, slice_start(cell.z));
    let b = view_point(last, slice_start(cell.z));
    let c = view_point(first, slice_start(cell.z + 1u));
    let d = view_point(last, slice_start(cell.z + 1u));
    let low = min(min(a, b), min(c, d));
    let high = max(max(a, b), max(c, d));
    var bits = 0u;
    for (var index = id.y * 32u; index < min(id.y * 32u + 32u, frame.lamps); index++) {
        let center = (frame.view * vec4f(lamps[index].position, 1.0)).xyz;
        let reaches = distance(clamp(center, low, high), center) <= lamps[index].range;
        bits |= u32(reaches) << (index % 32u);
    }
    cells[id.x * frame.cell_words + id.y] = bits;
}
