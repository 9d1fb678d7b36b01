// Marks, for each cell of the view, the lamps that reach it.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> lamps: array<Lamp>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;

// A bit for each lamp that reaches any of the workgroup's cells. Mostly there are none.
var<workgroup> nearby: array<atomic<u32>, 128>;

fn slice_start(slice: u32) -> f32 {
    return frame.depth_terms.z + (exp2(f32(slice) / frame.slices.y) - 1.0) / frame.slices.x;
}

fn cell_of(index: u32) -> vec3u {
    return vec3u(index % CELLS.x, index / CELLS.x % CELLS.y, index / (CELLS.x * CELLS.y));
}

// A block of cells in one slice, in the camera's space.
struct Block {
    // The corners of a box round it.
    low: vec3f,
    high: vec3f,
    // Where its left and lower sides, then its right and upper ones, are at 1 m.
    sides: vec4f,
}

fn block_of(first: vec3u, last: vec3u) -> Block {
    let lower_left = vec2f(vec2u(first.x, last.y + 1u)) / vec2f(CELLS.xy);
    let upper_right = vec2f(vec2u(last.x + 1u, first.y)) / vec2f(CELLS.xy);
    let near = slice_start(first.z);
    let far = slice_start(first.z + 1u);
    return Block(
        min(view_point(lower_left, near), view_point(lower_left, far)),
        max(view_point(upper_right, near), view_point(upper_right, far)),
        vec4f(view_point(lower_left, 1.0).xy, view_point(upper_right, 1.0).xy),
    );
}

// Away from the picture's middle a cell leans, and fills little of its box. So its sides are tried too.
fn reaches(lamp: u32, block: Block) -> bool {
    let center = (frame.view * vec4f(lamps[lamp].position, 1.0)).xyz;
    let outside = (center.xyxy + block.sides * center.z) * vec4f(-1.0, -1.0, 1.0, 1.0)
        * inverseSqrt(1.0 + block.sides * block.sides);
    let beyond = max(max(outside.xy, outside.zw), vec2f(0.0));
    // Two sides are not square to each other. This is at least the cosine between them.
    let steepest = max(abs(block.sides.xy), abs(block.sides.zw));
    let sines = steepest * inverseSqrt(1.0 + steepest * steepest);
    let from_sides = length(beyond) * inverseSqrt(1.0 + sines.x * sines.y) * frame.is_perspective;
    return max(from_sides, distance(clamp(center, block.low, block.high), center)) <= lamps[lamp].range;
}

// One thread for each cell. A workgroup is two whole rows of one slice.
@compute @workgroup_size(64)
fn cluster(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    let rows = block_of(cell_of(id.x - own), cell_of(id.x - own + 63u));
    for (var lamp = own; lamp < frame.lamps; lamp += 64u) {
        if reaches(lamp, rows) {
            atomicOr(&nearby[lamp / 32u], 1u << (lamp % 32u));
        }
    }
    workgroupBarrier();
    let cell = block_of(cell_of(id.x), cell_of(id.x));
    let start = id.x * (frame.cell_words + 1u);
    var used = vec2u(frame.cell_words, 0u);
    for (var word = 0u; word < frame.cell_words; word++) {
        var bits = 0u;
        for (var left = atomicLoad(&nearby[word]); left != 0u; left &= left - 1u) {
            let bit = firstTrailingBit(left);
            bits |= u32(reaches(word * 32u + bit, cell)) << bit;
        }
        cells[start + 1u + word] = bits;
        used = select(used, vec2u(min(used.x, word), word + 1u), bits != 0u);
    }
    cells[start] = used.x | (used.y << 16u);
}
