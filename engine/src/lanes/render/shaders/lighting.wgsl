// Metallic-roughness shading: GGX with height-correlated masking, over a Lambert base.

@group(2) @binding(0) var<uniform> frame: Frame;
@group(2) @binding(1) var<storage> lamps: array<Lamp>;
@group(2) @binding(2) var<storage> cells: array<u32>;
@group(2) @binding(3) var shadow_maps: texture_depth_2d;
@group(2) @binding(4) var shadow_sampler: sampler_comparison;
@group(2) @binding(5) var panorama: texture_2d<f32>;
@group(2) @binding(6) var panorama_sampler: sampler;
@group(2) @binding(7) var screen_occlusion: texture_2d<f32>;
@group(2) @binding(8) var screen_sampler: sampler;
@group(2) @binding(9) var fading_maps: texture_depth_2d;

// A software adapter runs both sides of every branch, so what a scene lacks is compiled out.
override DETAILED: bool = true;
override PANORAMA: bool = false;
override LAMP_SHADOWS: bool = false;
// None, a few that are each tried, or many that are found by cell.
override LAMPS: u32 = 0u;
// Whether a surface may have sheen, a clear coat and a specular of its own.
override LAYERED: bool = false;

struct Surface {
    position: vec3f,
    normal: vec3f,
    // Before any normal map.
    face: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    specular: vec3f,
    // Restores the energy that one bounce off rough microfacets loses.
    boost: vec3f,
    roughness: f32,
    // The rest is read only if it is layered. This is what it reflects at a glancing angle.
    glancing: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    // The share that its coat reflects toward the eye.
    coat: f32,
    coat_roughness: f32,
    // What the sheen and the coat leave of the rest.
    uncovered: f32,
}

fn gradient(up: f32) -> vec3f {
    let fade = select(max(1.0 + 6.0 * up, 0.0), 1.0 - up, up > 0.0);
    return mix(select(frame.ground, frame.sky, up > 0.0), frame.horizon, fade * fade * fade * fade);
}

fn in_sky(way: vec3f) -> vec3f {
    let turn = frame.sky_turn;
    return vec3f(way.x * turn.x - way.z * turn.y, way.y, way.x * turn.y + way.z * turn.x);
}

// What a white, matt surface that faces this way reflects.
fn ambient(way: vec3f) -> vec3f {
    var sum = frame.diffuse[0] + frame.diffuse[2] * way.y + frame.diffuse[7] * (3.0 * way.y * way.y - 1.0);
    if PANORAMA {
        let n = in_sky(way);
        sum += frame.diffuse[1] * n.x + frame.diffuse[3] * n.z + frame.diffuse[4] * n.x * n.y
            + frame.diffuse[5] * n.y * n.z + frame.diffuse[6] * n.z * n.x
            + frame.diffuse[8] * (n.x * n.x - n.z * n.z);
    }
    return max(sum.rgb, vec3f(0.0));
}

fn sky_light(way: vec3f, roughness: f32) -> vec3f {
    if !PANORAMA {
        return mix(gradient(way.y), ambient(way), smoothstep(0.1, 0.7, roughness));
    }
    let n = in_sky(way);
    let uv = vec2f(atan2(n.x, -n.z) / (2.0 * PI) + 0.5, acos(clamp(n.y, -1.0, 1.0)) / PI);
    // The level whose texels are as wide as the lobe. The last is 8 texels round.
    let level = frame.panorama_levels + log2(max(roughness * roughness, 1e-5)) - 0.3;
    let blurred = textureSampleLevel(panorama, panorama_sampler, uv, level).rgb;
    return mix(blurred, ambient(way), smoothstep(0.7, 1.0, roughness));
}

// What a pixel shows where there is no surface.
fn sky_at(pixel: vec2f) -> vec4f {
    if !is_lit() {
        return vec4f(0.025, 0.027, 0.032, 1.0);
    }
    // An orthographic view has no directions of its own, so it borrows a lens.
    let lens = select(0.5 / frame.half_extent.y, 1.0, frame.is_perspective > 0.0);
    let seen = view_point(pixel / frame.shaded, 1.0) * vec3f(lens, lens, 1.0);
    let way = normalize((vec4f(seen, 0.0) * frame.view).xyz);
    let haze = (1.0 - exp(-frame.fog_density * 200.0)) * (1.0 - smoothstep(0.0, 0.4, way.y));
    let light = mix(sky_light(way, 0.0) * frame.sky_intensity, frame.fog, haze);
    return vec4f(min(light * frame.exposure, vec3f(6e4)), 0.0);
}

// The share of even light that a surface reflects is its specular colour times x, plus y. This
// is Brian Karis's fit to the integral.
fn reflectance(roughness: f32, facing: f32) -> vec2f {
    let r = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(r.x * r.x, exp2(-9.28 * facing)) * r.x + r.y;
    return vec2f(-1.04, 1.04) * grazing + r.zw;
}

fn glint(normal: vec3f, roughness: f32, to_light: vec3f, to_eye: vec3f) -> f32 {
    let lit = saturate(dot(normal, to_light));
    let seen = max(dot(normal, to_eye), 1e-3);
    let aligned = saturate(dot(normal, normalize(to_light + to_eye)));
    let alpha = roughness * roughness;
    let spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
    let masking = mix(2.0 * lit * seen, lit + seen, alpha);
    return 0.5 * alpha * alpha / (spread * spread * masking);
}

// Estevez and Kulla's fibres, which stand up from the surface and so shine at its rim.
fn fuzz(surface: Surface, halfway: vec3f, lit: f32) -> f32 {
    let seen = max(dot(surface.normal, surface.to_eye), 1e-3);
    let aligned = dot(surface.normal, halfway);
    let power = 1.0 / (surface.sheen_roughness * surface.sheen_roughness);
    return (2.0 + power) * pow(max(1.0 - aligned * aligned, 1e-4), 0.5 * power) / (8.0 * (lit + seen - lit * seen));
}

fn shade(surface: Surface, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_light + surface.to_eye);
    let lit = saturate(dot(surface.normal, to_light));
    let edge = 1.0 - saturate(dot(to_light, halfway));
    let squared = edge * edge;
    let fresnel = mix(surface.specular, vec3f(select(1.0, surface.glancing, LAYERED)), squared * squared * edge);
    var light = surface.diffuse + fresnel * surface.boost * glint(surface.normal, surface.roughness, to_light, surface.to_eye);
    if LAYERED {
        light = light * surface.uncovered + surface.sheen * fuzz(surface, halfway, lit)
            + surface.coat * glint(surface.face, surface.coat_roughness, to_light, surface.to_eye);
    }
    return light * (lit / PI);
}

// Where a surface lies in a tile of an `atlas`: 0 for the one in force, and 1 for the fading one.
fn in_atlas(atlas: u32, tile: u32, surface: Surface, to_light: vec3f, texel_scale: f32) -> vec3f {
    // Lifting the point off its face by a texel or two prevents acne, and leaks less than depth
    // bias would.
    let texel = frame.shadows[atlas].tiles[tile].texel * texel_scale;
    let slant = 1.0 - saturate(dot(surface.face, to_light));
    let lifted = surface.position + (surface.face * (0.7 + 1.1 * slant) + to_light * 0.3) * texel;
    let clip = frame.shadows[atlas].tiles[tile].to_atlas * vec4f(lifted, 1.0);
    return clip.xyz / clip.w;
}

fn unshadowed(maps: texture_depth_2d, atlas: u32, at: vec3f) -> f32 {
    if !DETAILED {
        return textureSampleCompareLevel(maps, shadow_sampler, at.xy, at.z);
    }
    var step = frame.shadows[atlas].atlas_texel * 0.6 * f32(frame.shadows[atlas].is_soft);
    var sum = 0.0;
    let taps = 1u + 3u * frame.shadows[atlas].is_soft;
    for (var tap = 0u; tap < taps; tap++) {
        sum += textureSampleCompareLevel(maps, shadow_sampler, at.xy + step, at.z);
        step *= select(vec2f(1.0, -1.0), vec2f(-1.0, 1.0), tap == 1u);
    }
    return sum / f32(taps);
}

fn cascade_at(atlas: u32, ahead: f32) -> u32 {
    return u32(dot(step(frame.shadows[atlas].cascade_ends, vec4f(ahead)), vec4f(1.0)));
}

// From 0 to 1 over the last tenth of the cascades' reach.
fn past_cascades(atlas: u32, ahead: f32) -> f32 {
    let end = frame.shadows[atlas].cascade_ends[frame.shadows[atlas].cascades - 1u];
    return saturate((ahead - end) / (0.1 * abs(end)) + 1.0);
}

// The share of the sun that the fading maps let through. They are not redrawn, so where the camera
// has turned to cells that they lack, it is `otherwise`.
fn sun_in_fading_maps(surface: Surface, ahead: f32, otherwise: f32) -> f32 {
    let cascade = cascade_at(1u, ahead);
    if cascade >= frame.shadows[1].cascades {
        return 1.0;
    }
    let at = in_atlas(1u, cascade, surface, frame.sun_lights[0].toward, 1.0);
    let texel = at.xy / frame.shadows[1].atlas_texel - frame.shadows[1].tiles[cascade].corner;
    let cell = vec2u(vec2i(floor(16.0 * texel / frame.shadows[1].tiles[cascade].side)));
    let rows = frame.fading_cells[cascade * 2u + cell.y / 8u % 2u][cell.y / 2u % 4u];
    if any(cell >= vec2u(16u)) || (rows >> (cell.y % 2u * 16u + cell.x) & 1u) == 0u {
        return otherwise;
    }
    return max(unshadowed(fading_maps, 1u, at), past_cascades(1u, ahead));
}

fn sunlight(surface: Surface, ahead: f32) -> vec3f {
    var open = 1.0;
    let toward = frame.sun_lights[0].toward;
    if dot(surface.normal, toward) > 0.0 {
        let cascade = cascade_at(0u, ahead);
        if cascade < frame.shadows[0].cascades {
            let at = in_atlas(0u, cascade, surface, toward, 1.0);
            open = max(unshadowed(shadow_maps, 0u, at), past_cascades(0u, ahead));
        }
        if frame.fading_shadows > 0.0 {
            open = mix(open, sun_in_fading_maps(surface, ahead, open), frame.fading_shadows);
        }
    }
    var sum = vec3f(0.0);
    for (var index = 0u; index < frame.suns; index++) {
        let sun = frame.sun_lights[index];
        sum += sun.color * shade(surface, sun.toward) * select(1.0, open, index == 0u);
    }
    return sum;
}

fn lamplight(surface: Surface, index: u32) -> vec3f {
    let offset = lamps[index].position - surface.position;
    let squared = max(dot(offset, offset), 1e-4);
    let range = lamps[index].range;
    if squared >= range * range || dot(offset, surface.normal) <= 0.0 {
        return vec3f(0.0);
    }
    let lamp = lamps[index];
    let nearness = inverseSqrt(squared);
    let to_light = offset * nearness;
    let cone = saturate(dot(-to_light, lamp.direction) * lamp.cone.x + lamp.cone.y);
    let part = squared / (range * range);
    // The inverse square, brought smoothly to zero at the range as glTF advises.
    var strength = cone * cone * (1.0 - part * part) * nearness * nearness;
    if LAMP_SHADOWS && max(lamp.first_tile, lamp.fading_tile) >= 0 && strength > 0.0 {
        var tile = 0u;
        var along = dot(-offset, lamp.direction);
        if lamp.is_point != 0u {
            let size = abs(offset);
            along = max(size.x, max(size.y, size.z));
            let faces = vec3u(0u, 2u, 4u) + vec3u(offset > vec3f(0.0));
            tile = select(select(faces.z, faces.y, size.y == along), faces.x, size.x == along);
        }
        // Under the maps in force, and under the fading ones.
        var open = vec2f(1.0);
        if lamp.first_tile >= 0 {
            open.x = unshadowed(shadow_maps, 0u, in_atlas(0u, u32(lamp.first_tile) + tile, surface, to_light, along));
        }
        if lamp.fading_tile >= 0 {
            open.y = unshadowed(fading_maps, 1u, in_atlas(1u, u32(lamp.fading_tile) + tile, surface, to_light, along));
        }
        strength *= mix(open.x, open.y, frame.fading_shadows);
    }
    return lamp.color * strength * shade(surface, to_light);
}

fn all_lamplight(surface: Surface, uv: vec2f, ahead: f32) -> vec3f {
    var sum = vec3f(0.0);
    if LAMPS == 0u {
        return sum;
    }
    if LAMPS == 1u {
        for (var index = 0u; index < frame.lamps; index++) {
            sum += lamplight(surface, index);
        }
        return sum;
    }
    let first = cell_at(uv, ahead);
    let used = cells[first];
    for (var word = used & 0xffffu; word < (used >> 16u); word++) {
        for (var bits = cells[first + 1u + word]; bits != 0u; bits &= bits - 1u) {
            sum += lamplight(surface, word * 32u + firstTrailingBit(bits));
        }
    }
    return sum;
}
