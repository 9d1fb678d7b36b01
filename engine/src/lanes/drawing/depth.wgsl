// Shapes alone.

@vertex
fn place(@location(0) position: vec3f, @location(5) slot: u32) -> @builtin(position) @invariant vec4f {
    return viewpoint.view_projection * vec4f(vec4f(position, 1.0) * poses[slot], 1.0);
}

struct Cut {
    @builtin(position) @invariant position: vec4f,
    @location(0) uv_and_alpha: vec3f,
}

@vertex
fn place_cut(
    @location(0) position: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(5) slot: u32,
) -> Cut {
    let clip = viewpoint.view_projection * vec4f(vec4f(position, 1.0) * poses[slot], 1.0);
    return Cut(clip, vec3f(uv_for(0u, uvs), color.a * looks[slot].color.a));
}

@fragment
fn cut(in: Cut) {
    let alpha = textureSample(color_map, color_sampler, in.uv_and_alpha.xy).a * in.uv_and_alpha.z;
    if alpha < material.alpha_cutoff {
        discard;
    }
}

@fragment
fn fill() -> @location(0) vec4f {
    return vec4f(1.0);
}

@vertex
fn erase(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return covering(index);
}
