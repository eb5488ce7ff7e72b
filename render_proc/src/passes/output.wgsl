// Puts the sky behind what was drawn, and turns light into pixels.

override ACES: bool;
override SRGB: bool;
// Whether the sky is black beyond the air, in place of the environment's colours.
override SPACE: bool;
override STARS: bool;

// A star may lie in each of this many cells across half a face of a cube.
const STAR_CELLS = 56.0;

struct Backdrop {
    environment: Environment,
    air: Air,
    // From a point of the screen, as (x, y, 1), to the direction that it looks along.
    ray_from_screen: mat3x3f,
    // To the axes that stars keep to.
    sky_from_eye: mat3x3f,
    to_sun: vec3f,
    // The angle from the sun's middle to its edge, or 0 if the world draws it.
    sun_radius: f32,
    sunlight: vec3f,
    // The angle across a pixel.
    pixel: f32,
    exposure: f32,
}

@group(0) @binding(0) var<uniform> backdrop: Backdrop;
@group(0) @binding(1) var drawn: texture_2d<f32>;
@group(0) @binding(2) var sky_table: texture_2d<f32>;
@group(0) @binding(3) var table_sampler: sampler;
@group(0) @binding(4) var cloud_pattern: texture_2d<f32>;
@group(0) @binding(5) var cloud_sampler: sampler;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) ray: vec3f,
    // The sun's light at the eye, and at the clouds.
    @location(1) @interpolate(flat) sunlight: vec3f,
    @location(2) @interpolate(flat) cloudlight: vec3f,
}

@vertex
fn place(@builtin(vertex_index) corner: u32) -> Fragment {
    let clip = screen_corner(corner);
    var fragment = Fragment(clip, backdrop.ray_from_screen * vec3f(clip.xy, 1.0), backdrop.sunlight, vec3f());
    if AIR != 0u {
        let air = backdrop.air;
        fragment.sunlight *= sunshine(air, air.altitude, dot(air.up, backdrop.to_sun));
        fragment.cloudlight = air.sunlight * sunshine(air, 0.5 * air.heights.x, dot(air.up, air.to_sun));
    }
    return fragment;
}

fn stars(ray: vec3f) -> vec3f {
    let size = abs(ray);
    let on_cube = ray / max(size.x, max(size.y, size.z));
    let facing = size >= max(size.yzx, size.zxy);
    let cell = select(floor(on_cube * STAR_CELLS), sign(ray) * 2.0 * STAR_CELLS, facing);
    let luck = scramble(bitcast<vec3u>(vec3i(cell)));
    let star = normalize(select((cell + 0.25 + 0.5 * luck) / STAR_CELLS, sign(ray), facing));
    let apart = length(ray - star) / clamp(0.62 * backdrop.pixel, 1e-4, 0.0016);
    // Most are faint, and they crowd along one great circle.
    let off_band = dot(ray, vec3f(0.48, 0.64, 0.6));
    let band = 1.0 / (1.0 + 40.0 * off_band * off_band);
    let rank = fract(dot(luck, vec3f(91.7, 57.3, 33.1)));
    let brightness = max(0.0035 * (1.0 + 1.5 * band) / (rank + 0.002) - 0.006, 0.0);
    let hue = mix(vec3f(0.7, 0.82, 1.0), vec3f(1.0, 0.85, 0.66), fract(rank * 317.0));
    return hue * brightness * exp(-apart * apart) + vec3f(0.0035, 0.0036, 0.005) * band * band;
}

// The sun's disc, and the glare around it.
fn sun(ray: vec3f) -> f32 {
    let apart = length(ray - backdrop.to_sun);
    let disc = saturate((backdrop.sun_radius - apart) / backdrop.pixel + 0.5) * step(1e-9, backdrop.sun_radius);
    let near = 1.0 / (1.0 + apart * apart * 9000.0);
    return 50.0 * disc + 3.0 * near * sqrt(near) + 0.6 * near;
}

// Lays a sheet of clouds over `clear`, which is the sky without the sun and stars that are `beyond` it.
fn clouded(clear: vec3f, beyond: vec3f, ray: vec3f, fragment: Fragment) -> vec3f {
    let along = rotate(backdrop.air.cloud_turn, ray);
    let at = along.xz * (0.115 / (max(along.y, 0.0) + 0.1));
    let pattern = textureSampleLevel(cloud_pattern, cloud_sampler, at, 0.0);
    let depth = pattern.x - cloud_edge(backdrop.air);
    let cover = smoothstep(0.0, 0.2, depth) * smoothstep(0.005, 0.16, along.y);
    // The side toward the sun is lit, thin edges shine with the sun behind them, and thick middles are grey.
    let lee = dot(pattern.yz, rotate(backdrop.air.cloud_turn, backdrop.air.sunward).xz);
    let behind = saturate(dot(ray, backdrop.to_sun));
    let lit = exp(-3.2 * lee - 2.6 * max(depth, 0.0)) * (0.7 + 0.6 * behind * behind * behind * behind);
    return mix(clear + beyond * (1.0 - cover), 0.55 * clear + 0.8 * lit * fragment.cloudlight, cover);
}

fn sky(ray: vec3f, fragment: Fragment) -> vec3f {
    if !SPACE {
        return sky_radiance(backdrop.environment, ray.y);
    }
    var seen = vec4f(0.0, 0.0, 0.0, 1.0);
    if AIR != 0u {
        seen = textureSampleLevel(sky_table, table_sampler, table_uv(backdrop.air, ray), 0.0);
    }
    var beyond = fragment.sunlight * sun(ray) * saturate(seen.a * 1e3);
    if STARS {
        // An eye that is used to a bright sky sees none.
        beyond += stars(backdrop.sky_from_eye * ray) * backdrop.air.stars * seen.a * saturate(1.0 - 14.0 * seen.b);
    }
    if CLOUDS {
        return clouded(seen.rgb, beyond, ray, fragment);
    }
    return seen.rgb + beyond;
}

// Krzysztof Narkowicz's fit to the ACES curve, exposed so that middle grey stays as it is.
fn film(light: vec3f) -> vec3f {
    let x = light * 0.723;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

fn srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let front = textureLoad(drawn, vec2u(fragment.clip.xy), 0);
    var color = front.rgb;
    if front.a < 1.0 {
        color += min(sky(normalize(fragment.ray), fragment), vec3f(30000.0)) * (1.0 - front.a);
    }
    color *= backdrop.exposure;
    if ACES {
        color = film(color);
    }
    color = saturate(color);
    if SRGB {
        color = srgb(color);
    }
    if AIR != 0u {
        // Less than one level of grain hides the bands that so even a gradient would have.
        color += (fract(dot(fragment.clip.xy, vec2f(0.7548777, 0.5698403))) - 0.5) * (1.0 - front.a) * (0.9 / 255.0);
    }
    return vec4f(color, 1.0);
}
