// Tallies, for each pixel, the surfaces that are shaded there: how many, and the greatest of a value.

@group(0) @binding(0) var<uniform> viewpoint: Viewpoint;
@group(2) @binding(0) var<uniform> frame: Frame;
@group(2) @binding(1) var<storage> lamps: array<Lamp>;
@group(2) @binding(2) var<storage> cells: array<u32>;
// By slot.
@group(2) @binding(3) var<storage> heats: array<f32>;

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) slot: u32,
}

@vertex
fn place(@location(0) own: vec3f, @location(5) slot: u32, @location(6) row: u32) -> Placed {
    let position = in_world(shaped(slot, row, own, vec3f(0.0)));
    return Placed(viewpoint.view_projection * vec4f(position, 1.0), position, slot);
}

fn reaches(index: u32, position: vec3f) -> f32 {
    return f32(distance(lamps[index].position, position) < lamps[index].range);
}

fn lamps_at(position: vec3f, uv: vec2f) -> f32 {
    var count = 0.0;
    if frame.cell_words == 0u {
        for (var index = 0u; index < frame.lamps; index++) {
            count += reaches(index, position);
        }
        return count;
    }
    let first = cell_at(uv, dot(position - frame.eye, frame.forward));
    for (var word = cells[first] & 0xffffu; word < (cells[first] >> 16u); word++) {
        for (var bits = cells[first + 1u + word]; bits != 0u; bits &= bits - 1u) {
            count += reaches(word * 32u + firstTrailingBit(bits), position);
        }
    }
    return count;
}

@fragment
fn tally(in: Placed) -> @location(0) vec4f {
    var value = 0.0;
    if frame.mode == LIGHT_COUNT {
        value = lamps_at(in.position, in.clip.xy / frame.shaded);
    } else if frame.mode == COST {
        value = heats[in.slot];
    }
    return vec4f(1.0, 0.0, 0.0, value);
}
