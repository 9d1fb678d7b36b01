// Surfaces and the sky behind them.

@group(0) @binding(0) var<uniform> viewpoint: Viewpoint;
@group(1) @binding(3) var metal_map: Map;
@group(1) @binding(4) var metal_sampler: sampler;
@group(1) @binding(5) var normal_map: Map;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: Map;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: Map;
@group(1) @binding(10) var emissive_sampler: sampler;

// None, the colour alone, or all.
override MAPS: u32 = 0u;
// Opaque, mask or blend.
override ALPHA: u32 = 0u;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) tangent: vec4f,
    @location(5) slot: u32,
}

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color_uv: vec2f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat, either) emissive: vec3f,
    // Roughness, metalness, whether it is unlit, and whether it ignores its texture's alpha.
    @location(6) @interpolate(flat, either) finish: vec4f,
    @location(7) @interpolate(flat, either) color_layer: u32,
    @location(8) @interpolate(flat, either) alpha_cutoff: f32,
    // For the metal and the normal map, then for the occlusion and the emissive one.
    @location(9) first_uvs: vec4f,
    @location(10) last_uvs: vec4f,
    @location(11) @interpolate(flat, either) layers: vec4u,
    // Of the normal map and of the occlusion map.
    @location(12) @interpolate(flat, either) strengths: vec2f,
}

@vertex
fn place(in: Vertex) -> Fragment {
    let pose = poses[in.slot];
    let look = looks[in.slot];
    let position = vec4f(in.position, 1.0) * pose;
    // The cofactors keep normals square to the surface under any scale, even a flat one.
    let cofactors = mat3x3f(
        cross(pose[1].xyz, pose[2].xyz),
        cross(pose[2].xyz, pose[0].xyz),
        cross(pose[0].xyz, pose[1].xyz),
    );
    let handedness = select(1.0, -1.0, dot(pose[0].xyz, cofactors[0]) < 0.0);
    let normal = in.normal.xyz * cofactors * handedness;
    let size = max(abs(normal.x), max(abs(normal.y), abs(normal.z)));
    let flags = vec2f((vec2u(look.flags) & vec2u(UNLIT, IGNORES_ALPHA)) != vec2u(0u));
    var out: Fragment;
    out.clip = viewpoint.view_projection * vec4f(position, 1.0);
    out.position = position;
    out.normal = normalize(select(vec3f(0.0, 1.0, 0.0), normal / size, size > 0.0));
    out.color = look.color * vec4f(in.color.rgb, max(in.color.a, flags.y));
    out.emissive = look.emissive;
    out.finish = vec4f(look.roughness, look.metallic, flags);
    let row = look.material;
    if ALPHA > 0u {
        out.alpha_cutoff = materials[row].alpha_cutoff;
    }
    if MAPS > 0u {
        out.color_uv = uv_for(row, 0u, in.uvs);
        out.color_layer = layer_of(row, 0u);
    }
    if MAPS > 1u {
        out.tangent = vec4f(vec4f(in.tangent.xyz, 0.0) * pose, in.tangent.w * handedness);
        out.first_uvs = vec4f(uv_for(row, 1u, in.uvs), uv_for(row, 2u, in.uvs));
        out.last_uvs = vec4f(uv_for(row, 3u, in.uvs), uv_for(row, 4u, in.uvs));
        out.layers = vec4u(layer_of(row, 1u), layer_of(row, 2u), layer_of(row, 3u), layer_of(row, 4u));
        out.strengths = vec2f(materials[row].normal_scale, materials[row].occlusion_strength);
    }
    return out;
}

fn bumped(in: Fragment, normal: vec3f) -> vec3f {
    let stored = read_map(normal_map, normal_sampler, in.first_uvs.zw, in.layers.y).xyz * 2.0 - 1.0;
    let along = in.tangent.xyz - normal * dot(normal, in.tangent.xyz);
    let tangent = along * inverseSqrt(max(dot(along, along), 1e-30));
    let across = stored.xy * in.strengths.x;
    let tilt = tangent * across.x + cross(normal, tangent) * in.tangent.w * across.y;
    return normalize(tilt + normal * max(stored.z, 1e-3));
}

// Alpha is opacity where the surface blends, and elsewhere 1 if the colour is to be shown exactly.
@fragment
fn paint(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var color = in.color;
    var finish = in.finish.xy;
    var emissive = in.emissive;
    var open = 1.0;
    var surface: Surface;
    surface.face = normalize(in.normal);
    surface.normal = surface.face;
    if MAPS > 0u {
        let texel = read_map(color_map, color_sampler, in.color_uv, in.color_layer);
        color *= vec4f(texel.rgb, max(texel.a, in.finish.w));
    }
    if MAPS > 1u {
        finish *= read_map(metal_map, metal_sampler, in.first_uvs.xy, in.layers.x).gb;
        emissive *= read_map(emissive_map, emissive_sampler, in.last_uvs.zw, in.layers.w).rgb;
        if DETAILED {
            let baked = read_map(occlusion_map, occlusion_sampler, in.last_uvs.xy, in.layers.z).r;
            open = mix(1.0, baked, in.strengths.y);
            surface.normal = bumped(in, surface.face);
        }
    }
    if ALPHA > 0u && color.a < in.alpha_cutoff {
        discard;
    }
    surface.face *= select(-1.0, 1.0, is_front);
    surface.normal *= select(-1.0, 1.0, is_front);
    if !is_lit() || in.finish.z > 0.5 {
        let shown = select(color.rgb, color.rgb * 0.5 + 0.25, frame.mode == WIREFRAME);
        let half = surface.normal * 0.5 + 0.5;
        let coded = half * half;
        return vec4f(select(shown, coded, frame.mode == NORMALS), select(1.0, color.a, ALPHA == 2u));
    }

    let offset = frame.eye - in.position;
    let ahead = -dot(offset, frame.forward);
    let uv = in.clip.xy / frame.shaded;
    let metallic = saturate(finish.y);
    surface.position = in.position;
    surface.to_eye = select(-frame.forward, normalize(offset), frame.is_perspective > 0.0);
    surface.roughness = clamp(finish.x, 0.05, 1.0);
    surface.specular = mix(vec3f(0.04), color.rgb, metallic);
    let shares = reflectance(surface.roughness, saturate(dot(surface.normal, surface.to_eye)));
    surface.boost = 1.0 + surface.specular * (1.0 / (shares.x + shares.y) - 1.0);
    let mirrored = (surface.specular * shares.x + shares.y) * surface.boost;
    surface.diffuse = color.rgb * (1.0 - metallic) * (1.0 - mirrored);

    if ALPHA < 2u && frame.occlusion_samples > 0u {
        let at = in_target(uv, textureDimensions(screen_occlusion));
        open *= mix(1.0, textureSampleLevel(screen_occlusion, screen_sampler, at, 0.0).r, frame.occlusion);
    }
    let reflection = sky_light(reflect(-surface.to_eye, surface.normal), surface.roughness);
    let around = surface.diffuse * ambient(surface.normal) + mirrored * reflection;
    let light = around * open * frame.sky_intensity + emissive + sunlight(surface, ahead)
        + all_lamplight(surface, uv, ahead);
    let clear = exp(-frame.fog_density * length(offset) * frame.is_perspective);
    let seen = clamp(mix(frame.fog, light, clear) * frame.exposure, vec3f(0.0), vec3f(6e4));
    return vec4f(seen, select(0.0, color.a, ALPHA == 2u));
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return covering(index);
}

@fragment
fn paint_sky(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return sky_at(pixel.xy);
}
