// Passes over the whole picture. Each reads up to two textures.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var extra: texture_2d<f32>;
@group(0) @binding(3) var depths: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;
@group(0) @binding(5) var written: texture_storage_2d<rgba8unorm, write>;

// It matches `Filter`.
override FILTER: u32 = 0u;
override SHARPENS: bool = false;
override BLOOMS: bool = false;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Pixel {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Pixel(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

// What has been shaded into `source`, at a place in the picture.
fn sample(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, in_target(uv, textureDimensions(source)), 0.0);
}

// The mean of four such samples, a texel away along the diagonals.
fn around(uv: vec2f) -> vec4f {
    let step = 1.0 / used_of(textureDimensions(source));
    let other = vec2f(step.x, -step.y);
    return 0.25 * (sample(uv + step) + sample(uv - step) + sample(uv + other) + sample(uv - other));
}

// For a `source` that is filled whole: the mean of four samples, `reach` texels away.
fn blurred(uv: vec2f, reach: f32) -> vec4f {
    let step = reach / vec2f(textureDimensions(source));
    let other = vec2f(step.x, -step.y);
    return 0.25 * (textureSampleLevel(source, bilinear, uv + step, 0.0) + textureSampleLevel(source, bilinear, uv - step, 0.0)
        + textureSampleLevel(source, bilinear, uv + other, 0.0) + textureSampleLevel(source, bilinear, uv - other, 0.0));
}

fn seen_at(pixel: vec2i) -> vec3f {
    let inside = clamp(pixel, vec2i(0), vec2i(frame.shaded) - 1);
    return view_point((vec2f(pixel) + 0.5) / frame.shaded, distance_at(textureLoad(depths, inside, 0).r));
}

// Of the steps to two neighbours, the one that stays on this surface.
fn slope(center: vec3f, pixel: vec2i, step: vec2i) -> vec3f {
    let next = seen_at(pixel + step) - center;
    let last = center - seen_at(pixel - step);
    return select(last, next, abs(next.z) < abs(last.z));
}

// How open to the sky each point is, from the depths in a spiral around it, at half size.
fn occlude(in: Pixel) -> vec4f {
    let pixel = min(vec2i(in.position.xy) * 2, vec2i(frame.shaded) - 1);
    if textureLoad(depths, pixel, 0).r == 0.0 {
        return vec4f(1.0);
    }
    let center = seen_at(pixel);
    let normal = normalize(cross(slope(center, pixel, vec2i(0, 1)), slope(center, pixel, vec2i(1, 0))));
    let metres_a_pixel = 2.0 * frame.half_extent.y * mix(1.0, -center.z, frame.is_perspective) / frame.shaded.y;
    let pixels = min(0.7 * frame.metre / metres_a_pixel, 0.08 * frame.shaded.y);
    let radius = pixels * metres_a_pixel;
    // Sixteen phases in a square of four, which the smoothing pass averages away.
    let tile = vec2u(in.position.xy) % 4u;
    let phase = f32((tile.x + tile.y * 4u) * 7u % 16u) / 16.0;
    var way = vec2f(cos(phase * 2.0 * PI), sin(phase * 2.0 * PI));
    var blocked = 0.0;
    for (var index = 0u; index < frame.occlusion_samples; index++) {
        let out = (f32(index) + fract(phase * 3.0) + 0.3) / f32(frame.occlusion_samples);
        let offset = seen_at(pixel + vec2i(way * (out * pixels + 1.5))) - center;
        let far = length(offset) + 1e-9;
        blocked += saturate(dot(offset, normal) / far - 0.15) * saturate(2.0 - far / radius);
        way = mat2x2f(-0.7374, 0.6755, -0.6755, -0.7374) * way;
    }
    return vec4f(saturate(1.0 - 1.8 * blocked / f32(frame.occlusion_samples)));
}

fn smooth_out(in: Pixel) -> vec4f {
    return around(in.uv + 0.5 / used_of(textureDimensions(source)));
}

// Only what is brighter than white blooms, so turning bloom off leaves the rest as bright.
@fragment
fn find_glare(in: Pixel) -> @location(0) vec4f {
    let light = min(around(in.uv).rgb, vec3f(24.0));
    let peak = max(light.r, max(light.g, light.b));
    return vec4f(light * max(peak - 1.2, 0.0) / max(peak, 1e-4), 0.0);
}

@fragment
fn copy_shaded(in: Pixel) -> @location(0) vec4f {
    return sample(in.uv);
}

@fragment
fn spread(in: Pixel) -> @location(0) vec4f {
    return blurred(in.uv, 1.0);
}

// The Khronos PBR Neutral curve: colours stay as they are until they near white.
fn compress(light: vec3f) -> vec3f {
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max(color.r, max(color.g, color.b));
    let limited = 1.0 - 0.0576 / (max(peak, 0.76) - 0.52);
    let paled = mix(color * limited / max(peak, 0.76), vec3f(limited), 1.0 - 1.0 / (0.15 * max(peak - limited, 0.0) + 1.0));
    return select(paled, color, peak < 0.76);
}

fn light_at(pixel: vec2i) -> vec3f {
    return textureLoad(source, clamp(pixel, vec2i(0), vec2i(frame.shaded) - 1), 0).rgb;
}

fn tone_map(in: Pixel) -> vec4f {
    let pixel = vec2i(in.position.xy);
    let texel = textureLoad(source, pixel, 0);
    var light = texel.rgb;
    // It grows as the scale falls, so that no step of the scale shows.
    let sharpening = 0.35 * saturate(4.0 * (1.0 - frame.shaded.y / frame.shown.y));
    if SHARPENS && sharpening > 0.0 {
        // Sharpening before the upscale costs fewer pixels. Staying within the neighbours' range
        // prevents halos.
        let a = light_at(pixel + vec2i(1, 0));
        let b = light_at(pixel - vec2i(1, 0));
        let c = light_at(pixel + vec2i(0, 1));
        let d = light_at(pixel - vec2i(0, 1));
        let sharp = light + (light - 0.25 * (a + b + c + d)) * sharpening;
        light = clamp(sharp, min(min(min(a, b), min(c, d)), light), max(max(max(a, b), max(c, d)), light));
    }
    if BLOOMS {
        light += textureSampleLevel(extra, bilinear, in.uv, 0.0).rgb * frame.bloom * (1.0 - texel.a);
    }
    let c = saturate(mix(compress(light), light, texel.a));
    return vec4f(select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, c * 12.92, c <= vec3f(0.0031308)), 1.0);
}

fn enlarge(in: Pixel) -> vec4f {
    return sample(in.uv);
}

// Finds the way that an edge runs from the brightness at four corners, and blurs along it.
fn filter_edges(in: Pixel) -> vec4f {
    let texel = 1.0 / frame.shaded;
    let center = sample(in.uv);
    let corners = vec4f(
        luminance(sample(in.uv + texel * vec2f(-0.5, -0.5)).rgb),
        luminance(sample(in.uv + texel * vec2f(0.5, -0.5)).rgb),
        luminance(sample(in.uv + texel * vec2f(-0.5, 0.5)).rgb),
        luminance(sample(in.uv + texel * vec2f(0.5, 0.5)).rgb),
    );
    let along = vec2f(dot(corners, vec4f(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4f(1.0, -1.0, 1.0, -1.0)));
    if length(along) < 0.06 {
        return center;
    }
    // Between the texels of an enlarged picture, a long reach leaves specks at corners.
    let most = mix(0.9, 1.6, saturate(4.0 * frame.shaded.y / frame.shown.y - 3.0));
    let reach = clamp(0.5 * length(along) / (min(abs(along.x), abs(along.y)) + 0.02), 0.5, most);
    let step = normalize(along) * texel * reach;
    return (center + sample(in.uv + step) + sample(in.uv - step)) / 3.0;
}

fn filtered(in: Pixel) -> vec4f {
    switch FILTER {
        case 0u: { return occlude(in); }
        case 1u: { return smooth_out(in); }
        case 2u: { return tone_map(in); }
        case 3u: { return enlarge(in); }
        default: { return filter_edges(in); }
    }
}

@fragment
fn draw_filtered(in: Pixel) -> @location(0) vec4f {
    return filtered(in);
}

@compute @workgroup_size(8, 8)
fn compute_filtered(@builtin(global_invocation_id) id: vec3u) {
    let whole = textureDimensions(written);
    let size = select(vec2u(used_of(whole)), whole, FILTER >= 3u);
    if all(id.xy < size) {
        let middle = vec2f(id.xy) + 0.5;
        textureStore(written, id.xy, filtered(Pixel(vec4f(middle, 0.0, 1.0), middle / vec2f(size))));
    }
}

// `source` is the selection's mask. A dark edge on each side keeps the outline apart from its own colour.
@fragment
fn outline(in: Pixel) -> @location(0) vec4f {
    let inner = saturate(blurred(in.uv, 0.5 * frame.pixels_per_point).r * 8.0);
    let line = saturate(blurred(in.uv, 2.0 * frame.pixels_per_point).r * 6.0);
    let outer = saturate(blurred(in.uv, 3.0 * frame.pixels_per_point).r * 6.0);
    let outside = 1.0 - textureSampleLevel(source, bilinear, in.uv, 0.0).r;
    let color = mix(vec3f(0.06), frame.outline.rgb, line * (1.0 - inner));
    return vec4f(color, frame.outline.a * max(max(line, inner), 0.75 * outer) * outside);
}

struct Line {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    // Its width in points, and for the grid the distance over which it fades.
    @location(3) style: vec2f,
}

struct Stroke {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    // Pixels from its middle times w, and w, so that dividing them undoes the perspective.
    @location(1) across: vec2f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) style: vec2f,
}

@vertex
fn widen(line: Line, @builtin(vertex_index) index: u32) -> Stroke {
    let ahead = vec2f(dot(line.start - frame.eye, frame.forward), dot(line.end - frame.eye, frame.forward));
    let past = ahead - frame.depth_terms.z - 0.01 * abs(frame.depth_terms.z);
    let crossing = mix(line.start, line.end, past.x / (past.x - past.y));
    let start = select(line.start, crossing, past.x < 0.0);
    let end = select(line.end, crossing, past.y < 0.0);
    let a = frame.view_projection * vec4f(start, 1.0);
    let b = frame.view_projection * vec4f(end, 1.0);
    let way = normalize((b.xy / b.w - a.xy / a.w) * frame.shown + vec2f(1e-9, 0.0));
    let across = (f32(index & 1u) * 2.0 - 1.0) * (line.style.x * frame.pixels_per_point + 1.0) / 2.0;
    let clip = select(a, b, index >= 2u);
    let shifted = clip.xy + vec2f(-way.y, way.x) * across * 2.0 / frame.shown * clip.w;
    let is_behind = max(past.x, past.y) < 0.0;
    let placed = select(vec4f(shifted, 0.5 * clip.w, clip.w), vec4f(0.0, 0.0, -1.0, 1.0), is_behind);
    return Stroke(placed, select(start, end, index >= 2u), vec2f(across, 1.0) * clip.w, line.color, line.style);
}

@fragment
fn stroke(in: Stroke) -> @location(0) vec4f {
    let corner = vec2i(in.pixel.xy / frame.shown * frame.shaded - 0.5);
    let a = -seen_at(corner).z;
    let b = -seen_at(corner + 1).z;
    let c = -seen_at(corner + vec2i(1, 0)).z;
    let d = -seen_at(corner + vec2i(0, 1)).z;
    let ahead = dot(in.position - frame.eye, frame.forward);
    var alpha = in.color.a * saturate((in.style.x * frame.pixels_per_point + 1.0) / 2.0 - abs(in.across.x / in.across.y));
    // Depth may be coarser than the picture. In doubt a line shows, and the grid gives way to a floor.
    let slack = 0.004 * abs(ahead);
    if in.style.y > 0.0 {
        let far = distance(in.position, frame.eye) * frame.is_perspective;
        alpha *= f32(ahead + slack < min(min(a, b), min(c, d))) * (1.0 - smoothstep(0.2, 1.0, far / in.style.y));
    } else {
        alpha *= f32(ahead - slack < max(max(a, b), max(c, d)));
    }
    return vec4f(in.color.rgb, alpha);
}

struct Patch {
    @location(0) corner: vec3f,
    @location(1) size: vec2f,
    @location(2) color: vec4f,
}

struct Laid {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

@vertex
fn lay(in: Patch, @builtin(vertex_index) index: u32) -> Laid {
    let reach = in.size * vec2f(f32(index & 1u), f32(index >> 1u));
    let position = in.corner + vec3f(reach.x, 0.0, reach.y);
    return Laid(frame.view_projection * vec4f(position, 1.0), position, in.color);
}

@fragment
fn fill_patch(in: Laid) -> @location(0) vec4f {
    let surface = -seen_at(vec2i(in.pixel.xy / frame.shown * frame.shaded)).z;
    let ahead = dot(in.position - frame.eye, frame.forward);
    return vec4f(in.color.rgb, in.color.a * f32(ahead - 0.004 * abs(ahead) < surface));
}

// It matches `ViewMode::heat_color`.
fn heat_color(heat: f32) -> vec3f {
    var stops = array(vec3f(38, 70, 170), vec3f(30, 170, 170), vec3f(240, 225, 70), vec3f(245, 130, 35), vec3f(215, 25, 40));
    let along = saturate(heat) * 4.0;
    let below = min(u32(along), 3u);
    return mix(stops[below], stops[below + 1u], along - f32(below)) / 255.0;
}

// Its source has the layers in red, and a value in alpha. The scales are those that `ViewMode` states.
@fragment
fn show_heat(in: Pixel) -> @location(0) vec4f {
    let tally = textureLoad(source, vec2i(in.uv * frame.shaded), 0);
    var heat = tally.a;
    if frame.mode == OVERDRAW {
        heat = log2(max(tally.r, 1.0)) / 4.0;
    } else if frame.mode == LIGHT_COUNT {
        heat = log2(max(2.0 * tally.a, 1.0)) / 5.0;
    }
    return vec4f(heat_color(heat), 0.72 * f32(tally.r > 0.0));
}
