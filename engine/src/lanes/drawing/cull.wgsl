// Tests each instance's box against the view, picks its level of detail, and lists it.

struct Batch {
    center: vec3f,
    first_draw: u32,
    half_size: vec3f,
    first_visible: u32,
    errors: vec4f,
    levels: u32,
    instances: u32,
}

struct Draw {
    indices: u32,
    instances: atomic<u32>,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

@group(0) @binding(3) var<storage> batches: array<Batch>;
@group(0) @binding(4) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(5) var<storage, read_write> visible: array<u32>;

@compute @workgroup_size(128)
fn cull(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let slot = id.y * groups.x * 128u + id.x;
    if slot >= viewpoint.slots || looks[slot].batch == 0xffffffffu {
        return;
    }
    let batch = batches[looks[slot].batch];
    if batch.levels == 0u {
        return;
    }
    let pose = poses[slot];
    let center = vec4f(batch.center, 1.0) * pose;
    for (var side = 0; side < 6; side++) {
        let plane = viewpoint.planes[side];
        let reach = dot(abs((pose * plane.xyz).xyz), batch.half_size);
        if dot(plane, vec4f(center, 1.0)) + reach < 0.0 {
            return;
        }
    }

    let squares = pose[0].xyz * pose[0].xyz + pose[1].xyz * pose[1].xyz + pose[2].xyz * pose[2].xyz;
    let scale = sqrt(max(squares.x, max(squares.y, squares.z)));
    let nearest = max(distance(center, viewpoint.eye) - length(batch.half_size) * scale, 0.0);
    let allowed = viewpoint.error_at_eye + viewpoint.error_a_metre * nearest;
    let coarser = dot(step(batch.errors * scale, vec4f(allowed)), vec4f(1.0));
    var level = 0u;
    if batch.levels > 1u {
        // Errors past the last level are zero, and always pass.
        level = u32(max(coarser - f32(5u - batch.levels), 0.0));
    }
    let place = atomicAdd(&draws[batch.first_draw + level].instances, 1u);
    visible[batch.first_visible + level * batch.instances + place] = slot;
}
