// Needless work that no compiler can skip.

@group(0) @binding(0) var<storage, read_write> sink: u32;

@compute @workgroup_size(64)
fn burn(@builtin(global_invocation_id) id: vec3u) {
    var value = id.x + 1u;
    for (var round = 0u; round < 2000u; round++) {
        value = (value ^ (value >> 13u)) * 1597334677u + round;
    }
    if value == 0u {
        sink = id.x;
    }
}
