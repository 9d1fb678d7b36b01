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

// The lowest and the highest corner of a box round a block of cells in one slice.
fn box_round(first: vec3u, last: vec3u) -> mat2x3f {
    let corner = vec2f(first.xy) / vec2f(CELLS.xy);
    let opposite = vec2f(last.xy + 1u) / vec2f(CELLS.xy);
    let near = slice_start(first.z);
    let far = slice_start(first.z + 1u);
    let a = view_point(corner, near);
    let b = view_point(opposite, near);
    let c = view_point(corner, far);
    let d = view_point(opposite, far);
    return mat2x3f(min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
}

fn reaches(lamp: u32, box: mat2x3f) -> bool {
    let center = (frame.view * vec4f(lamps[lamp].position, 1.0)).xyz;
    return distance(clamp(center, box[0], box[1]), center) <= lamps[lamp].range;
}

// One thread for each cell. A workgroup is two whole rows of one slice.
@compute @workgroup_size(64)
fn cluster(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
    let rows = box_round(cell_of(id.x - own), cell_of(id.x - own + 63u));
    for (var lamp = own; lamp < frame.lamps; lamp += 64u) {
        if reaches(lamp, rows) {
            atomicOr(&nearby[lamp / 32u], 1u << (lamp % 32u));
        }
    }
    workgroupBarrier();
    let box = box_round(cell_of(id.x), cell_of(id.x));
    let start = id.x * (frame.cell_words + 1u);
    var used = vec2u(frame.cell_words, 0u);
    for (var word = 0u; word < frame.cell_words; word++) {
        var bits = 0u;
        for (var left = atomicLoad(&nearby[word]); left != 0u; left &= left - 1u) {
            let bit = firstTrailingBit(left);
            bits |= u32(reaches(word * 32u + bit, box)) << bit;
        }
        cells[start + 1u + word] = bits;
        used = select(used, vec2u(min(used.x, word), word + 1u), bits != 0u);
    }
    cells[start] = used.x | (used.y << 16u);
}
