// A particle has no state. Its number and its age give its place, size and colour.

struct Puff {
    start: vec3f,
    first: u32,
    end: vec3f,
    count: u32,
    turn: vec4f,
    ages: vec4f,
}

struct Emitter {
    velocity: vec3f,
    least_cosine: f32,
    area: vec3f,
    lifetime: f32,
    gravity: f32,
    drag: f32,
    spin: f32,
    variety: f32,
    steps: vec4u,
    puffs: vec2u,
    first: u32,
    stride: u32,
    fading: f32,
    glow: f32,
    has_image: f32,
    first_instance: u32,
    colors: array<vec4f, 8>,
    opacities: array<vec4f, 2>,
}

struct Emitters {
    count: u32,
    all: array<Emitter>,
}

// The place of the emitter whose particle is being placed.
var<private> row: u32;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> emitters: Emitters;
@group(0) @binding(2) var<storage> puffs: array<Puff>;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

struct Particle {
    position: vec3f,
    // Zero for one that is not alive.
    size: f32,
    color: vec4f,
    axis: vec3f,
    angle: f32,
}

// Four numbers from 0 to 1, which look unrelated for different seeds.
fn chances(seed: vec4u) -> vec4f {
    var bits = seed * 747796405u + 2891336453u;
    for (var round = 0; round < 2; round++) {
        bits += bits.yzwx * bits.wxyz;
        bits ^= bits >> vec4u(15u);
        bits *= 2246822519u;
    }
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

fn turned(turn: vec4f, way: vec3f) -> vec3f {
    return way + 2.0 * cross(turn.xyz, cross(turn.xyz, way) + turn.w * way);
}

// A way within the cone around `middle`.
fn strayed(middle: vec3f, least_cosine: f32, chance: vec2f) -> vec3f {
    let cosine = mix(1.0, least_cosine, chance.x);
    let across = normalize(cross(middle, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(middle.y) > 0.7)));
    let around = across * cos(2.0 * PI * chance.y) + cross(middle, across) * sin(2.0 * PI * chance.y);
    return middle * cosine + around * sqrt(max(1.0 - cosine * cosine, 0.0));
}

// Its colour and size at a share of its life, from a list of `count`.
fn look_at(share: f32, count: u32) -> vec4f {
    let place = share * f32(count - 1u);
    return mix(emitters.all[row].colors[u32(place)], emitters.all[row].colors[min(u32(place) + 1u, count - 1u)], fract(place));
}

fn opacity_at(share: f32) -> f32 {
    let place = share * f32(emitters.all[row].steps.z - 1u);
    let a = u32(place);
    let b = min(a + 1u, emitters.all[row].steps.z - 1u);
    return mix(emitters.all[row].opacities[a / 4u][a % 4u], emitters.all[row].opacities[b / 4u][b % 4u], fract(place));
}

fn particle(instance: u32) -> Particle {
    var rows = vec2u(0u, emitters.count);
    for (var halving = 0; halving < 24 && rows.y - rows.x > 1u; halving++) {
        let middle = (rows.x + rows.y) / 2u;
        rows = select(vec2u(rows.x, middle), vec2u(middle, rows.y), emitters.all[middle].first_instance <= instance);
    }
    row = rows.x;
    let number = emitters.all[row].first + (instance - emitters.all[row].first_instance) * emitters.all[row].stride;
    var range = emitters.all[row].puffs;
    for (var halving = 0; halving < 24 && range.y - range.x > 1u; halving++) {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle, range.y), puffs[middle].first <= number);
    }
    let puff = puffs[range.x];
    let place = f32(number - puff.first);
    let age = puff.ages.x - place * puff.ages.y;

    let start = chances(vec4u(number, emitters.all[row].steps.w, 1u, 2u));
    let flight = chances(vec4u(number, emitters.all[row].steps.w, 3u, 4u));
    let tumble = chances(vec4u(number, emitters.all[row].steps.w, 5u, 6u));
    let kept = 1.0 - emitters.all[row].variety * vec3f(start.w, flight.zw);
    let life = emitters.all[row].lifetime * max(kept.x, 0.05);
    let share = saturate(age / life);

    let speed = length(emitters.all[row].velocity);
    let middle = select(vec3f(0.0, 1.0, 0.0), emitters.all[row].velocity / speed, speed > 0.0);
    let velocity = strayed(middle, emitters.all[row].least_cosine, flight.xy) * speed * kept.y;
    var coasted = age;
    var fallen = age * age / 2.0;
    if emitters.all[row].drag > 0.01 {
        coasted = (1.0 - exp(-emitters.all[row].drag * age)) / emitters.all[row].drag;
        fallen = (age - coasted) / emitters.all[row].drag;
    }
    let origin = mix(puff.start, puff.end, (place + 0.5) / f32(puff.count));
    let own = (start.xyz - 0.5) * emitters.all[row].area + velocity * coasted;

    var out: Particle;
    out.position = origin + turned(puff.turn, own) - vec3f(0.0, emitters.all[row].gravity * fallen, 0.0);
    let fading = select(1.0, emitters.all[row].fading, (number / emitters.all[row].stride) % 2u == 1u);
    out.size = select(0.0, look_at(share, emitters.all[row].steps.x).w * kept.z * sqrt(fading), age >= 0.0 && age < life);
    out.color = vec4f(look_at(share, emitters.all[row].steps.y).rgb, opacity_at(share));
    out.axis = strayed(vec3f(0.0, 1.0, 0.0), -1.0, tumble.xy);
    out.angle = select(0.0, 2.0 * PI * tumble.z + emitters.all[row].spin * age * (2.0 * tumble.w - 1.0), emitters.all[row].spin != 0.0);
    return out;
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // Last, a sprite's opacity or whether a model's texture counts.
    @location(1) color: vec4f,
    // What the fog leaves of it, whether it has an image, and how much of what is behind it hides.
    @location(2) @interpolate(flat, either) traits: vec3f,
}

// Shadows are left out, and so is all of the sky but its change with height.
fn light_on(normal: vec3f, wrap: f32) -> vec3f {
    if emitters.all[row].glow > 0.0 {
        return vec3f(emitters.all[row].glow);
    }
    let sky = frame.diffuse[0] + frame.diffuse[2] * normal.y + frame.diffuse[7] * (3.0 * normal.y * normal.y - 1.0);
    var light = max(sky.rgb, vec3f(0.0)) * frame.sky_intensity;
    for (var sun = 0u; sun < min(frame.suns, 4u); sun++) {
        let facing = mix(saturate(dot(normal, frame.sun_lights[sun].toward)), 0.6, wrap);
        light += frame.sun_lights[sun].color * facing;
    }
    return light;
}

fn fragment_at(position: vec3f, uv: vec2f, color: vec4f) -> Fragment {
    let clearness = exp(-frame.fog_density * distance(position, frame.eye) * frame.is_perspective);
    // What glows brightly hides little, so that it adds up as flames do.
    let traits = vec3f(clearness, emitters.all[row].has_image, 1.0 / max(emitters.all[row].glow, 1.0));
    return Fragment(frame.view_projection * vec4f(position, 1.0), uv, color, traits);
}

fn texel_at(uv: vec2f) -> vec4f {
    let texel = textureSample(image, image_sampler, uv);
    return vec4f(pow(texel.rgb, vec3f(2.2)), texel.a);
}

fn through_fog(light: vec3f, clearness: f32) -> vec3f {
    return clamp(mix(frame.fog, light, clearness) * frame.exposure, vec3f(0.0), vec3f(6e4));
}

@vertex
fn place_sprite(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Fragment {
    let own = particle(instance);
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let flat = (uv - 0.5) * vec2f(1.0, -1.0) * own.size;
    let across = mat2x2f(cos(own.angle), sin(own.angle), -sin(own.angle), cos(own.angle)) * flat;
    let position = own.position + (vec4f(across, 0.0, 0.0) * frame.view).xyz;
    return fragment_at(position, uv, own.color * vec4f(light_on(vec3f(0.0, 0.5, 0.0), 1.0), 1.0));
}

@fragment
fn paint_sprite(in: Fragment) -> @location(0) vec4f {
    let spot = 1.0 - smoothstep(0.1, 0.5, distance(in.uv, vec2f(0.5)));
    let color = in.color * mix(vec4f(1.0, 1.0, 1.0, spot), texel_at(in.uv), in.traits.y);
    return vec4f(through_fog(color.rgb, in.traits.x), in.traits.z) * color.a;
}

@vertex
fn place_model(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @builtin(instance_index) instance: u32,
) -> Fragment {
    let own = particle(instance);
    let turn = vec4f(own.axis * sin(own.angle / 2.0), cos(own.angle / 2.0));
    let light = own.color.rgb * light_on(normalize(turned(turn, normal)), 0.0);
    return fragment_at(own.position + turned(turn, position) * own.size, uv, color * vec4f(light, 1.0));
}

@fragment
fn paint_model(in: Fragment) -> @location(0) vec4f {
    let color = in.color.rgb * mix(vec3f(1.0), texel_at(fract(in.uv)).rgb, in.color.a);
    return vec4f(through_fog(color, in.traits.x), 0.0);
}
