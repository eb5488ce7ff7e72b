// Renders the sky into small lookup tables (LUTs), so that each pixel needs only one texture sample.

const STEPS = 20;
// The Henyey-Greenstein parameter of haze: how strongly it scatters light forward.
const MIE_ANISOTROPY = 0.72;
// The cells of the cloud pattern's coarsest octave along a side, and its texels along a side.
const CLOUD_CELLS = 6.0;
const CLOUD_TEXTURE_SIZE = 512.0;

@group(0) @binding(0) var<uniform> air: Atmosphere;
@group(0) @binding(1) var sky_lut: texture_2d<f32>;
@group(0) @binding(2) var lut_sampler: sampler;

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return fullscreen_vertex(corner);
}

fn ray_of(sine: f32, cosine: f32, azimuth_cosine: f32) -> vec3f {
    let level = air.sunward * azimuth_cosine
        + cross(air.up, air.sunward) * sqrt(saturate(1.0 - azimuth_cosine * azimuth_cosine));
    return air.up * sine + level * cosine;
}

// The inverse of `lut_uv`.
fn ray_at(texel: vec2f) -> vec3f {
    let at = (texel - 0.5) / (LUT_SIZE - 1.0);
    let along = 2.0 * at.y - 1.0;
    let zenith_coord = air.horizon + along * abs(along) * select(air.horizon, air.rim - air.horizon, along > 0.0);
    let half = normalize(vec2f(zenith_coord, 1.0 - zenith_coord));
    return ray_of(half.x * half.x - half.y * half.y, 2.0 * half.x * half.y, 1.0 - 2.0 * at.x * at.x);
}

// Approximates the light that reaches a point after earlier scattering. It comes mostly from the air overhead, so
// it is blue and lasts into twilight.
fn multiple_scattering(height: f32, sin_elevation: f32) -> vec3f {
    let overhead = 1.0 - transmittance(air, air.scale_heights * vec2f(2.0, 1.0));
    let lit = sun_transmittance(air, height + 2.0 * air.scale_heights.x, sin_elevation + 0.06)
        * smoothstep(-0.22, 0.35, sin_elevation);
    return lit * (0.42 * overhead + 0.4 * air.ground * saturate(sin_elevation));
}

struct LutOutput {
    // The radiance along a ray that hits nothing, and in alpha the transmittance for stars.
    @location(0) sky: vec4f,
    // The colour that surfaces along the ray fade to.
    @location(1) haze: vec4f,
}

@fragment
fn fragment_luts(@builtin(position) texel: vec4f) -> LutOutput {
    let ray = ray_at(texel.xy);
    let hits_ground = texel.y < 0.5 * LUT_SIZE.y;
    var segment = ray_segment(air, ray, 1e30);
    if hits_ground {
        segment.length = max(-sqrt(max(air.radius * air.radius - segment.closest_squared, 0.0)) - segment.start, 1.0);
    }
    let toward = dot(ray, air.to_sun);
    let rayleigh_phase = 3.0 / 16.0 * (1.0 + toward * toward);
    let mie_phase = 0.25 * (1.0 - MIE_ANISOTROPY * MIE_ANISOTROPY)
        / pow(1.0 + MIE_ANISOTROPY * MIE_ANISOTROPY - 2.0 * MIE_ANISOTROPY * toward, 1.5);
    // The component toward the sun of the ray's closest approach to the planet's centre.
    let sunward = dot(cross(ray, cross(air.up, ray)), air.to_sun) * (air.radius + air.altitude);

    // Steps are short where the air is densest.
    let lowest = clamp(0.0, segment.start, segment.start + segment.length);
    let span = vec2f(-sqrt(lowest - segment.start), sqrt(max(segment.length - (lowest - segment.start), 0.0)));
    var light = vec3f();
    var throughput = vec3f(1.0);
    for (var step = 0; step < STEPS; step++) {
        let roots = mix(span.xx, span.yy, vec2f(f32(step), f32(step + 1)) / f32(STEPS));
        let ends = roots * abs(roots);
        let along = lowest + 0.5 * (ends.x + ends.y);
        let height = height_at(air, segment.closest_squared, along);
        let sin_elevation = (sunward + along * toward) / (air.radius + height);
        let metres = exp(-height / air.scale_heights) * (ends.y - ends.x);
        let sun = sun_transmittance(air, height, sin_elevation);
        let around = multiple_scattering(height, sin_elevation) * min(0.45 * air.gain, 1.0);
        let rayleigh = air.scattering * metres.x * (sun * rayleigh_phase * air.gain + around);
        let mie = air.haze * metres.y * (sun * mie_phase * 0.9 + around * air.gain);
        let depth = air.extinction * metres.x + air.haze * metres.y;
        light += throughput * (rayleigh + mie) * select((1.0 - exp(-depth)) / depth, vec3f(1.0), depth < vec3f(1e-3));
        throughput *= exp(-depth);
    }
    let haze = light * air.sunlight / max(1.0 - segment_transmittance(air, segment), vec3f(1e-6));
    if hits_ground {
        let sin_elevation = (sunward + (segment.start + segment.length) * toward) / air.radius;
        light += throughput * air.ground * (sun_transmittance(air, 0.0, sin_elevation) * saturate(sin_elevation)
            + multiple_scattering(0.0, sin_elevation));
    }
    let limit = vec3f(30000.0);
    return LutOutput(vec4f(min(light * air.sunlight, limit), select(throughput.g, 0.0, hits_ground)),
        vec4f(min(haze, limit), 0.0));
}

// Writes four texels: the three colours of an `Environment` at the eye, and the sun's transmittance there.
@fragment
fn fragment_daylight(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let which = u32(texel.x);
    if which == 3u {
        return vec4f(sun_transmittance(air, air.altitude, dot(air.up, air.to_sun)), 0.0);
    }
    let sines = select(select(vec2f(-1.0, -0.1), vec2f(0.0, 0.2), which == 1u), vec2f(0.25, 1.0), which == 0u);
    var sum = vec3f();
    for (var index = 0; index < 64; index++) {
        let sine = mix(sines.x, sines.y, (f32(index / 8) + 0.5) / 8.0);
        let ray = ray_of(sine, sqrt(1.0 - sine * sine), cos((f32(index % 8) + 0.5) / 8.0 * PI));
        sum += textureSampleLevel(sky_lut, lut_sampler, lut_uv(air, ray), 0.0).rgb / 64.0;
    }
    // Clouds and bounced light make shade greyer than the sky.
    let grey = dot(sum, vec3f(0.3, 0.45, 0.25));
    let starlight = select(vec3f(0.012, 0.018, 0.032) * air.stars, vec3f(), ATMOSPHERE == ROUND);
    return vec4f(mix(sum, vec3f(grey), select(0.3 + 0.4 * air.clouds, 0.0, which == 2u)) + starlight, 0.0);
}

// Returns gradient noise from 0 to 1 that tiles after `cells`.
fn noise(at: vec2f, cells: f32) -> f32 {
    let corner = floor(at * cells);
    let within = at * cells - corner;
    var sum = 0.5;
    for (var index = 0u; index < 4u; index++) {
        let side = vec2f(vec2u(index & 1u, index >> 1u));
        let slope = hash3(vec3u(vec2u(corner + side + cells) % u32(cells), u32(cells))).xy - 0.5;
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

// Writes a tiling cloud pattern: its thickness, and the gradient of that along each axis.
@fragment
fn fragment_clouds(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let at = texel.xy / CLOUD_TEXTURE_SIZE;
    let step = vec2f(0.012, 0.0);
    let slope = vec2f(cloud_depth(at + step, 4), cloud_depth(at + step.yx, 4)) - cloud_depth(at, 4);
    return vec4f(cloud_depth(at, 6), slope, 0.0);
}
