// Skinning and morphing, for the passes that draw instances.

// It matches `Bend` in `figures.rs`.
struct Bend {
    // The instance's pose places a box. These two lead into that box from the model's space.
    center: vec3f,
    // How far it has come from its older key to its newer one.
    share: f32,
    scale: vec3f,
    // Words of four influences that each vertex has.
    sets: u32,
    // In `words`, for the older key and the newer.
    joints: vec2u,
    weights: vec2u,
    influences: u32,
    // Zero for a mesh that does not morph.
    shifts: u32,
}

@group(0) @binding(3) var<storage> bends: array<Bend>;
// Keys, and what meshes bend by. See `flex_words` in `arena.rs`.
@group(0) @binding(4) var<storage> words: array<vec4u>;

override BENDS: bool = false;

// A vertex in its mesh's space, and the matrix from there to the world.
struct Shaped {
    position: vec3f,
    normal: vec3f,
    pose: mat3x4f,
}

fn matrix_at(word: u32) -> mat3x4f {
    return mat3x4f(bitcast<vec4f>(words[word]), bitcast<vec4f>(words[word + 1u]), bitcast<vec4f>(words[word + 2u]));
}

fn joint_of(bend: Bend, joint: u32) -> mat3x4f {
    let newer = matrix_at(bend.joints.y + 3u * joint);
    if bend.share >= 1.0 {
        return newer;
    }
    return newer * bend.share + matrix_at(bend.joints.x + 3u * joint) * (1.0 - bend.share);
}

fn skin_of(bend: Bend, row: u32) -> mat3x4f {
    var skin = mat3x4f();
    for (var index = 0u; index < bend.sets; index++) {
        let word = words[bend.influences + row * bend.sets + index];
        let weights = vec4f(unpack2x16unorm(word.z), unpack2x16unorm(word.w));
        // The heaviest come first.
        skin += joint_of(bend, word.x & 0xffffu) * weights.x;
        if weights.y > 0.0 {
            skin += joint_of(bend, word.x >> 16u) * weights.y;
        }
        if weights.z > 0.0 {
            skin += joint_of(bend, word.y & 0xffffu) * weights.z + joint_of(bend, word.y >> 16u) * weights.w;
        }
    }
    return skin;
}

fn shaped(slot: u32, row: u32, position: vec3f, normal: vec3f) -> Shaped {
    var it = Shaped(position, normal, poses[slot]);
    if !BENDS {
        return it;
    }
    let bend = bends[looks[slot].flags >> FLAG_BITS];
    if bend.shifts != 0u {
        let range = words[bend.shifts + row].xy + bend.shifts;
        for (var at = range.x; at < range.y; at += 2u) {
            let shift = words[at];
            let pair = vec2u(words[bend.weights.x + shift.w / 4u][shift.w % 4u], words[bend.weights.y + shift.w / 4u][shift.w % 4u]);
            let both = bitcast<vec2f>(pair);
            let weight = select(mix(both.x, both.y, bend.share), both.y, bend.share >= 1.0);
            if weight != 0.0 {
                it.position += bitcast<vec3f>(shift.xyz) * weight;
                it.normal += bitcast<vec3f>(words[at + 1u].xyz) * weight;
            }
        }
    }
    let skin = skin_of(bend, row);
    let w = vec4f(0.0, 0.0, 0.0, 1.0);
    let boxed = mat3x4f(
        (skin[0] - w * bend.center.x) * bend.scale.x,
        (skin[1] - w * bend.center.y) * bend.scale.y,
        (skin[2] - w * bend.center.z) * bend.scale.z,
    );
    it.pose = mat3x4f(
        boxed * it.pose[0].xyz + w * it.pose[0].w,
        boxed * it.pose[1].xyz + w * it.pose[1].w,
        boxed * it.pose[2].xyz + w * it.pose[2].w,
    );
    return it;
}

fn in_world(it: Shaped) -> vec3f {
    return vec4f(it.position, 1.0) * it.pose;
}

// Negative if it mirrors.
fn handedness_of(pose: mat3x4f) -> f32 {
    return select(1.0, -1.0, dot(pose[0].xyz, cross(pose[1].xyz, pose[2].xyz)) < 0.0);
}

fn normal_in_world(it: Shaped) -> vec3f {
    // The cofactors keep normals square to the surface under any scale, even a flat one.
    let cofactors = mat3x3f(
        cross(it.pose[1].xyz, it.pose[2].xyz),
        cross(it.pose[2].xyz, it.pose[0].xyz),
        cross(it.pose[0].xyz, it.pose[1].xyz),
    );
    let normal = it.normal * cofactors * handedness_of(it.pose);
    let size = max(abs(normal.x), max(abs(normal.y), abs(normal.z)));
    return normalize(select(vec3f(0.0, 1.0, 0.0), normal / size, size > 0.0));
}
