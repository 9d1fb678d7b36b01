// egui's triangles, with one sample of its font atlas.

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) uv: vec2f,
    @location(1) @interpolate(linear) color: vec4f,
}

@vertex
fn corner(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), uv, color);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    return in.color * textureSampleLevel(atlas, smoothly, in.uv, 0.0);
}
