// How two pictures of one size differ.

@group(0) @binding(0) var first: texture_2d<f32>;
@group(0) @binding(1) var second: texture_2d<f32>;

// It matches `DIFFERENCE_GAIN`.
const GAIN = 4.0;
override DECODES: bool = false;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2.0 * vec2f(f32(index % 2u), f32(index / 2u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn difference(in: Corner) -> @location(0) vec4f {
    let at = vec2u(in.uv * vec2f(textureDimensions(first)));
    let apart = saturate(GAIN * abs(textureLoad(first, at, 0).rgb - textureLoad(second, at, 0).rgb));
    return vec4f(select(apart, pow(apart, vec3f(2.2)), DECODES), 1.0);
}
