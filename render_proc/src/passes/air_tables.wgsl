// Works out the sky in small tables, so that a pixel need only look it up.

const STEPS = 20;
// How much haze favours scattering light onward.
const ONWARD = 0.72;
// Cells of the cloud pattern's coarsest octave, and its texels, along a side.
const CLOUD_CELLS = 6.0;
const CLOUD_SIDE = 512.0;

@group(0) @binding(0) var<uniform> air: Air;
@group(0) @binding(1) var sky_table: texture_2d<f32>;
@group(0) @binding(2) var table_sampler: sampler;

@vertex
fn place(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return screen_corner(corner);
}

fn ray_of(sine: f32, cosine: f32, turn: f32) -> vec3f {
    let level = air.sunward * turn + cross(air.up, air.sunward) * sqrt(saturate(1.0 - turn * turn));
    return air.up * sine + level * cosine;
}

// The inverse of `table_uv`.
fn ray_at(texel: vec2f) -> vec3f {
    let at = (texel - 0.5) / (TABLE_SIZE - 1.0);
    let along = 2.0 * at.y - 1.0;
    let tilt = air.horizon + along * abs(along) * select(air.horizon, air.rim - air.horizon, along > 0.0);
    let half = normalize(vec2f(tilt, 1.0 - tilt));
    return ray_of(half.x * half.x - half.y * half.y, 2.0 * half.x * half.y, 1.0 - 2.0 * at.x * at.x);
}

// Light that has been scattered before, as it comes to a point from all around. It is mostly from the
// air overhead, so it is blue, and lasts into twilight.
fn glow(height: f32, rise: f32) -> vec3f {
    let overhead = 1.0 - transmitted(air, air.heights * vec2f(2.0, 1.0));
    let lit = sunshine(air, height + 2.0 * air.heights.x, rise + 0.06) * smoothstep(-0.22, 0.35, rise);
    return lit * (0.42 * overhead + 0.4 * air.ground * saturate(rise));
}

struct Entry {
    // What is seen along a ray that meets nothing, and the share of the stars' light that gets through.
    @location(0) sky: vec4f,
    // The colour that things along the ray fade to.
    @location(1) haze: vec4f,
}

@fragment
fn tabulate(@builtin(position) texel: vec4f) -> Entry {
    let ray = ray_at(texel.xy);
    let grounded = texel.y < 0.5 * TABLE_SIZE.y;
    var way = passage(air, ray, 1e30);
    if grounded {
        way.length = max(-sqrt(max(air.radius * air.radius - way.miss, 0.0)) - way.start, 1.0);
    }
    let toward = dot(ray, air.to_sun);
    let air_phase = 3.0 / 16.0 * (1.0 + toward * toward);
    let haze_phase = 0.25 * (1.0 - ONWARD * ONWARD) / pow(1.0 + ONWARD * ONWARD - 2.0 * ONWARD * toward, 1.5);
    // How far toward the sun the ray's nearest point to the middle is.
    let sunward = dot(cross(ray, cross(air.up, ray)), air.to_sun) * (air.radius + air.altitude);

    // Steps are short where the air is densest.
    let lowest = clamp(0.0, way.start, way.start + way.length);
    let span = vec2f(-sqrt(lowest - way.start), sqrt(max(way.length - (lowest - way.start), 0.0)));
    var light = vec3f();
    var clear = vec3f(1.0);
    for (var step = 0; step < STEPS; step++) {
        let roots = mix(span.xx, span.yy, vec2f(f32(step), f32(step + 1)) / f32(STEPS));
        let ends = roots * abs(roots);
        let along = lowest + 0.5 * (ends.x + ends.y);
        let height = height_at(air, way.miss, along);
        let rise = (sunward + along * toward) / (air.radius + height);
        let metres = exp(-height / air.heights) * (ends.y - ends.x);
        let sun = sunshine(air, height, rise);
        let around = glow(height, rise) * min(0.45 * air.gain, 1.0);
        let by_air = air.scattering * metres.x * (sun * air_phase * air.gain + around);
        let by_haze = air.haze * metres.y * (sun * haze_phase * 0.9 + around * air.gain);
        let depth = air.extinction * metres.x + air.haze * metres.y;
        light += clear * (by_air + by_haze) * select((1.0 - exp(-depth)) / depth, vec3f(1.0), depth < vec3f(1e-3));
        clear *= exp(-depth);
    }
    let haze = light * air.sunlight / max(1.0 - clearness(air, way), vec3f(1e-6));
    if grounded {
        let rise = (sunward + (way.start + way.length) * toward) / air.radius;
        light += clear * air.ground * (sunshine(air, 0.0, rise) * saturate(rise) + glow(0.0, rise));
    }
    let limit = vec3f(30000.0);
    return Entry(vec4f(min(light * air.sunlight, limit), select(clear.g, 0.0, grounded)), vec4f(min(haze, limit), 0.0));
}

// Four texels: the three colours of an `Environment` at the eye, and the share of the sun that gets there.
@fragment
fn daylight(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let which = u32(texel.x);
    if which == 3u {
        return vec4f(sunshine(air, air.altitude, dot(air.up, air.to_sun)), 0.0);
    }
    let sines = select(select(vec2f(-1.0, -0.1), vec2f(0.0, 0.2), which == 1u), vec2f(0.25, 1.0), which == 0u);
    var sum = vec3f();
    for (var index = 0; index < 64; index++) {
        let sine = mix(sines.x, sines.y, (f32(index / 8) + 0.5) / 8.0);
        let ray = ray_of(sine, sqrt(1.0 - sine * sine), cos((f32(index % 8) + 0.5) / 8.0 * PI));
        sum += textureSampleLevel(sky_table, table_sampler, table_uv(air, ray), 0.0).rgb / 64.0;
    }
    // Clouds, and light that has bounced off everything else, make shade greyer than the sky.
    let grey = dot(sum, vec3f(0.3, 0.45, 0.25));
    let starlight = select(vec3f(0.012, 0.018, 0.032) * air.stars, vec3f(), AIR == ROUND);
    return vec4f(mix(sum, vec3f(grey), select(0.3 + 0.4 * air.clouds, 0.0, which == 2u)) + starlight, 0.0);
}

// Smooth noise from 0 to 1 that repeats after `cells`.
fn noise(at: vec2f, cells: f32) -> f32 {
    let corner = floor(at * cells);
    let within = at * cells - corner;
    var sum = 0.5;
    for (var index = 0u; index < 4u; index++) {
        let side = vec2f(vec2u(index & 1u, index >> 1u));
        let slope = scramble(vec3u(vec2u(corner + side + cells) % u32(cells), u32(cells))).xy - 0.5;
        let near = 1.0 - abs(within - side);
        let share = near * near * (3.0 - 2.0 * near);
        sum += 1.6 * dot(slope, within - side) * share.x * share.y;
    }
    return sum;
}

fn cloud_depth(at: vec2f, octaves: i32) -> f32 {
    var sum = 0.5;
    for (var octave = 0; octave < octaves; octave++) {
        sum += (noise(at, CLOUD_CELLS * exp2(f32(octave))) - 0.5) * pow(0.56, f32(octave));
    }
    return sum;
}

// A pattern of clouds that repeats: their depth, and how it grows along each axis.
@fragment
fn clouds(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let at = texel.xy / CLOUD_SIDE;
    let step = vec2f(0.012, 0.0);
    let slope = vec2f(cloud_depth(at + step, 4), cloud_depth(at + step.yx, 4)) - cloud_depth(at, 4);
    return vec4f(cloud_depth(at, 6), slope, 0.0);
}
