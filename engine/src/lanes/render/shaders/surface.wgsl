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
@group(1) @binding(11) var layers_map: Map;
@group(1) @binding(12) var layers_sampler: sampler;

// It matches `Maps`: none, the colour alone, all, layers too, or glass.
override MAPS: u32 = 0u;
// Opaque, mask or blend.
override ALPHA: u32 = 0u;
// The mesh has no normals. In their place comes the way from the eye, which keeps its precision far from the origin.
override FACETED: bool = false;
// A terrain. The first four maps are its materials' colours, whose shares come in place of the tangent.
override SPLAT: bool = false;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) tangent: vec4f,
    @location(5) slot: u32,
    @location(6) row: u32,
}

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    // For the colour map, then for that of the layers.
    @location(3) color_uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat, either) emissive: vec3f,
    // Roughness, metalness, whether it is unlit, and whether it ignores its texture's alpha.
    @location(6) @interpolate(flat, either) finish: vec4f,
    // The colour map's layer, and the material's row.
    @location(7) @interpolate(flat, either) numbers: vec2u,
    @location(8) @interpolate(flat, either) alpha_cutoff: f32,
    // For the metal and the normal map, then for the occlusion and the emissive one.
    @location(9) first_uvs: vec4f,
    @location(10) last_uvs: vec4f,
    @location(11) @interpolate(flat, either) layers: vec4u,
    // Of the normal map and of the occlusion map, and the instance's scale.
    @location(12) @interpolate(flat, either) strengths: vec3f,
}

@vertex
fn place(in: Vertex) -> Fragment {
    let it = shaped(in.slot, in.row, in.position, in.normal.xyz);
    let look = looks[in.slot];
    let position = in_world(it);
    let flags = vec2f((vec2u(look.flags) & vec2u(UNLIT, IGNORES_ALPHA)) != vec2u(0u));
    var out: Fragment;
    out.clip = viewpoint.view_projection * vec4f(position, 1.0);
    out.position = position;
    out.normal = position - viewpoint.eye;
    if !FACETED {
        out.normal = normal_in_world(it);
    }
    out.color = look.color * vec4f(in.color.rgb, max(in.color.a, flags.y));
    out.emissive = look.emissive;
    out.finish = vec4f(look.roughness, look.metallic, flags);
    let row = look.material;
    let uvs = select(in.uvs, position.xzxz, SPLAT);
    if ALPHA > 0u {
        out.alpha_cutoff = materials[row].alpha_cutoff;
    }
    if MAPS > 0u {
        out.color_uvs = uv_for(row, 0u, uvs).xyxy;
        out.numbers = vec2u(layer_of(row, 0u), row);
    }
    if MAPS > 1u {
        out.tangent = vec4f(vec4f(in.tangent.xyz, 0.0) * it.pose, in.tangent.w * handedness_of(it.pose));
        out.first_uvs = vec4f(uv_for(row, 1u, uvs), uv_for(row, 2u, uvs));
        out.last_uvs = vec4f(uv_for(row, 3u, uvs), uv_for(row, 4u, uvs));
        out.layers = vec4u(layer_of(row, 1u), layer_of(row, 2u), layer_of(row, 3u), layer_of(row, 4u));
        out.strengths = vec3f(materials[row].normal_scale, materials[row].occlusion_strength, 1.0);
    }
    if MAPS > 2u {
        out.color_uvs = vec4f(out.color_uvs.xy, uv_for(row, 5u, uvs));
        out.strengths.z = length(vec4f(0.577, 0.577, 0.577, 0.0) * it.pose);
    }
    if SPLAT {
        out.color = look.color;
        out.tangent = in.color;
    }
    return out;
}

// A terrain's colour and roughness.
fn splat(in: Fragment) -> vec4f {
    let held = materials[in.numbers.y].layers;
    let colors = mat4x4f(
        vec4f(held.reflectance * read_map(color_map, color_sampler, in.color_uvs.xy, in.numbers.x).rgb, held.specular),
        vec4f(held.sheen * read_map(metal_map, metal_sampler, in.first_uvs.xy, in.layers.x).rgb, held.sheen_roughness),
        vec4f(held.absorption * read_map(normal_map, normal_sampler, in.first_uvs.zw, in.layers.y).rgb, held.thickness),
        vec4f(vec3f(held.transmission, held.ior, held.coat) * read_map(occlusion_map, occlusion_sampler, in.last_uvs.xy, in.layers.z).rgb, held.coat_roughness),
    );
    return colors * in.tangent;
}

// A mesh that came with no normal map has no tangents, and the world's mapping has others.
fn tangent_from(position: vec3f, normal: vec3f, uv: vec2f) -> vec4f {
    let steps = mat2x3f(dpdx(position), dpdy(position));
    let uv_steps = mat2x2f(dpdx(uv), dpdy(uv));
    let turn = sign(determinant(uv_steps));
    let along = steps * vec2f(uv_steps[1].y, -uv_steps[0].y) * turn;
    let upward = steps * vec2f(uv_steps[1].x, -uv_steps[0].x) * turn;
    let size = max(abs(along.x), max(abs(along.y), abs(along.z)));
    return vec4f(along / max(size, 1e-30), select(-1.0, 1.0, dot(cross(normal, along), upward) >= 0.0));
}

fn bumped(in: Fragment, normal: vec3f) -> vec3f {
    let stored = read_map(normal_map, normal_sampler, in.first_uvs.zw, in.layers.y).xyz * 2.0 - 1.0;
    let derived = tangent_from(in.position, normal, in.first_uvs.zw);
    let own = select(in.tangent, derived, WORLD_MAPPED || in.tangent.w == 0.0);
    let along = own.xyz - normal * dot(normal, own.xyz);
    let tangent = along * inverseSqrt(max(dot(along, along), 1e-30));
    let across = stored.xy * in.strengths.x;
    let tilt = tangent * across.x + cross(normal, tangent) * own.w * across.y;
    return normalize(tilt + normal * max(stored.z, 1e-3));
}

// A shaded pixel, before any glass lets light through.
struct Painted {
    color: vec4f,
    // What passes each colour of the light from behind.
    passed: vec3f,
    normal: vec3f,
    roughness: f32,
}

// Alpha is opacity where the surface blends, and elsewhere 1 if the colour is to be shown exactly.
@fragment
fn paint(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return painted(in, is_front).color;
}

fn painted(given: Fragment, is_front: bool) -> Painted {
    var in = given;
    if FACETED {
        let across = cross(normalize(dpdy(in.normal)), normalize(dpdx(in.normal)));
        let sight = select(frame.forward, in.normal, frame.is_perspective > 0.0);
        let outward = across * select(1.0, -1.0, (dot(across, sight) > 0.0) == is_front);
        in.normal = select(-sight, outward, dot(across, across) > 0.0);
    }
    if WORLD_MAPPED {
        in.color_uvs = uv_in_world(in.numbers.y, in.position, in.normal).xyxy;
        in.first_uvs = in.color_uvs;
        in.last_uvs = in.color_uvs;
    }
    // Of transmission, coat, sheen and specular.
    var strengths = vec4f(1.0);
    if LAYERED {
        strengths = read_map(layers_map, layers_sampler, in.color_uvs.zw, layer_of(in.numbers.y, 5u));
    }
    var color = in.color;
    var finish = in.finish.xy;
    var emissive = in.emissive;
    var open = 1.0;
    var surface: Surface;
    surface.face = normalize(in.normal);
    surface.normal = surface.face;
    if SPLAT {
        let mixed = splat(in);
        color *= vec4f(mixed.rgb, 1.0);
        finish.x *= mixed.a;
    } else if MAPS > 0u {
        let texel = read_map(color_map, color_sampler, in.color_uvs.xy, in.numbers.x);
        color *= vec4f(texel.rgb, max(texel.a, in.finish.w));
    }
    if MAPS > 1u && !SPLAT {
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
        let flat = vec4f(select(shown, coded, frame.mode == NORMALS), select(1.0, color.a, ALPHA == 2u));
        return Painted(flat, vec3f(0.0), surface.normal, 1.0);
    }

    let offset = frame.eye - in.position;
    let ahead = -dot(offset, frame.forward);
    let uv = in.clip.xy / frame.shaded;
    let metallic = saturate(finish.y);
    surface.position = in.position;
    surface.to_eye = select(-frame.forward, normalize(offset), frame.is_perspective > 0.0);
    surface.roughness = clamp(finish.x, 0.05, 1.0);
    var dielectric = vec3f(0.04);
    surface.glancing = 1.0;
    if LAYERED {
        let kept = materials[in.numbers.y].layers.specular * strengths.w;
        dielectric = materials[in.numbers.y].layers.reflectance * kept;
        surface.glancing = mix(kept, 1.0, metallic);
    }
    surface.specular = mix(dielectric, color.rgb, metallic);
    let facing = saturate(dot(surface.normal, surface.to_eye));
    let shares = reflectance(surface.roughness, facing);
    surface.boost = 1.0 + surface.specular * (1.0 / (shares.x + shares.y) - 1.0);
    let mirrored = (surface.specular * shares.x + surface.glancing * shares.y) * surface.boost;
    surface.diffuse = color.rgb * (1.0 - metallic) * (1.0 - mirrored);

    var passed = vec3f(0.0);
    var on_top = vec3f(0.0);
    surface.uncovered = 1.0;
    if LAYERED {
        let layers = materials[in.numbers.y].layers;
        let edge = 1.0 - saturate(dot(surface.face, surface.to_eye));
        surface.coat = layers.coat * strengths.y * mix(0.04, 1.0, edge * edge * edge * edge * edge);
        surface.coat_roughness = layers.coat_roughness;
        surface.sheen = layers.sheen * strengths.z * (1.0 - surface.coat);
        surface.sheen_roughness = layers.sheen_roughness;
        // About the share of even light that the fibres send toward the eye.
        let caught = surface.sheen * mix(0.2 * layers.sheen_roughness, 0.7, pow(1.0 - facing, 4.0 - 2.0 * layers.sheen_roughness));
        surface.uncovered = 1.0 - surface.coat - max(caught.r, max(caught.g, caught.b));
        on_top = caught * ambient(surface.normal)
            + surface.coat * sky_light(reflect(-surface.to_eye, surface.face), layers.coat_roughness);
        passed = surface.diffuse * layers.transmission * strengths.x;
        surface.diffuse -= passed;
    }

    if ALPHA < 2u && frame.occlusion_samples > 0u {
        let at = in_target(uv, textureDimensions(screen_occlusion));
        open *= mix(1.0, textureSampleLevel(screen_occlusion, screen_sampler, at, 0.0).r, frame.occlusion);
    }
    let reflection = sky_light(reflect(-surface.to_eye, surface.normal), surface.roughness);
    let around = (surface.diffuse * ambient(surface.normal) + mirrored * reflection) * surface.uncovered + on_top;
    let light = around * open * frame.sky_intensity + emissive + sunlight(surface, ahead)
        + all_lamplight(surface, uv, ahead);
    let clear = exp(-frame.fog_density * length(offset) * frame.is_perspective);
    let seen = clamp(mix(frame.fog, light, clear) * frame.exposure, vec3f(0.0), vec3f(6e4));
    return Painted(vec4f(seen, select(0.0, color.a, ALPHA == 2u)), passed * surface.uncovered * clear, surface.normal, surface.roughness);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return covering(index);
}

@fragment
fn paint_sky(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return sky_at(pixel.xy);
}
