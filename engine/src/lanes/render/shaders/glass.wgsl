// Surfaces that light passes through.

// The solid surfaces and the sky: as they are, and ever more blurred.
@group(3) @binding(0) var behind: texture_2d<f32>;
@group(3) @binding(1) var behind_soft: texture_2d<f32>;
@group(3) @binding(2) var behind_softest: texture_2d<f32>;

fn seen_behind(uv: vec2f, blur: f32) -> vec3f {
    let sharp = textureSampleLevel(behind, screen_sampler, uv, 0.0).rgb;
    let soft = textureSampleLevel(behind_soft, screen_sampler, uv, 0.0).rgb;
    let softest = textureSampleLevel(behind_softest, screen_sampler, uv, 0.0).rgb;
    return mix(mix(sharp, soft, smoothstep(0.05, 0.3, blur)), softest, smoothstep(0.3, 0.6, blur));
}

// Its colour is multiplied by its alpha already.
@fragment
fn paint_glass(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let it = painted(in, is_front);
    let layers = materials[in.numbers.y].layers;
    let thickness = layers.thickness * in.strengths.z;
    let sight = select(frame.forward, normalize(in.position - frame.eye), frame.is_perspective > 0.0);
    let exit = frame.view_projection * vec4f(in.position + refract(sight, it.normal, 1.0 / layers.ior) * thickness, 1.0);
    let bent = exit.xy / max(exit.w, 1e-6) * vec2f(0.5, -0.5) + 0.5;
    let blur = it.roughness * saturate(2.0 * layers.ior - 2.0);
    let passed = it.passed * exp(-layers.absorption * thickness);
    // Blended things are not in `behind`. So where the glass neither bends nor blurs, some of the light
    // is left to come through by blending.
    let uv = in.clip.xy / frame.shaded;
    let is_plain = (1.0 - smoothstep(0.05, 0.3, blur)) * (1.0 - smoothstep(0.0, 0.005, distance(bent, uv)));
    let blended = min(passed.r, min(passed.g, passed.b)) * is_plain;
    let light = it.color.rgb + (passed - blended) * seen_behind(bent, blur);
    return vec4f(min(light, vec3f(6e4)), 1.0 - blended) * it.color.a;
}
