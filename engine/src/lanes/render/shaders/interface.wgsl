// A game's interface. It is blended in sRGB, which is what text is shaped for.

// Whether the texture's colours have been multiplied by its alpha.
override PREMULTIPLIED: bool;

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Fragment {
    return Fragment(vec4f(position, 0.0, 1.0), uv, color);
}

@fragment
fn paint(in: Fragment) -> @location(0) vec4f {
    let texel = textureSample(image, image_sampler, in.uv);
    return in.color * vec4f(texel.rgb * select(texel.a, 1.0, PREMULTIPLIED), texel.a);
}
