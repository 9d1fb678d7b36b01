// Copies the finished picture into another pass.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

fn texel(uv: vec2f) -> vec4f {
    let size = textureDimensions(picture);
    return textureLoad(picture, min(vec2u(uv * vec2f(size)), size - 1u), 0);
}

@fragment
fn copy(in: Corner) -> @location(0) vec4f {
    return texel(in.uv);
}

// An sRGB target encodes what it is given, so the picture's own encoding is undone first.
@fragment
fn decode(in: Corner) -> @location(0) vec4f {
    let c = texel(in.uv).rgb;
    return vec4f(select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045)), 1.0);
}
