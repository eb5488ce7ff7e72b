// Draws the sky behind the HDR image, and applies exposure and tone mapping.

override ACES: bool;
override SRGB: bool;
// Whether the background beyond the atmosphere is black, in place of the environment's colours.
override SPACE: bool;
override STARS: bool;

// Stars are placed on a cube, at most one in a cell. This is the number of cells across half a face.
const STAR_CELLS = 56.0;

struct OutputUniform {
    environment: Environment,
    atmosphere: Atmosphere,
    // Maps a screen point, as (x, y, 1), to its view direction.
    ray_from_screen: mat3x3f,
    // The rotation to the starfield's axes.
    sky_from_eye: mat3x3f,
    to_sun: vec3f,
    // The sun's angular radius, or 0 if the world draws the sun as a mesh.
    sun_radius: f32,
    sunlight: vec3f,
    // The angle that one pixel covers.
    pixel_angle: f32,
    exposure: f32,
}

@group(0) @binding(0) var<uniform> uniforms: OutputUniform;
@group(0) @binding(1) var hdr: texture_2d<f32>;
@group(0) @binding(2) var sky_lut: texture_2d<f32>;
@group(0) @binding(3) var lut_sampler: sampler;
@group(0) @binding(4) var cloud_pattern: texture_2d<f32>;
@group(0) @binding(5) var cloud_sampler: sampler;

struct VertexOutput {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) ray: vec3f,
    // The sun's light at the eye, and at the clouds.
    @location(1) @interpolate(flat) sunlight: vec3f,
    @location(2) @interpolate(flat) cloudlight: vec3f,
}

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> VertexOutput {
    let clip = fullscreen_vertex(corner);
    var fragment = VertexOutput(clip, uniforms.ray_from_screen * vec3f(clip.xy, 1.0), uniforms.sunlight, vec3f());
    if ATMOSPHERE != 0u {
        let air = uniforms.atmosphere;
        fragment.sunlight *= sun_transmittance(air, air.altitude, dot(air.up, stretched_direction(air, uniforms.to_sun)));
        fragment.cloudlight = air.sunlight * sun_transmittance(air, 0.5 * air.scale_heights.x, dot(air.up, air.to_sun));
    }
    return fragment;
}

fn stars(ray: vec3f) -> vec3f {
    let size = abs(ray);
    let on_cube = ray / max(size.x, max(size.y, size.z));
    let facing = size >= max(size.yzx, size.zxy);
    let cell = select(floor(on_cube * STAR_CELLS), sign(ray) * 2.0 * STAR_CELLS, facing);
    let random = hash3(bitcast<vec3u>(vec3i(cell)));
    let star = normalize(select((cell + 0.25 + 0.5 * random) / STAR_CELLS, sign(ray), facing));
    let angle = length(ray - star) / clamp(0.62 * uniforms.pixel_angle, 1e-4, 0.0016);
    // Most stars are faint, and they are densest along one great circle.
    let off_band = dot(ray, vec3f(0.48, 0.64, 0.6));
    let band = 1.0 / (1.0 + 40.0 * off_band * off_band);
    let rank = fract(dot(random, vec3f(91.7, 57.3, 33.1)));
    let brightness = max(0.0035 * (1.0 + 1.5 * band) / (rank + 0.002) - 0.006, 0.0);
    let hue = mix(vec3f(0.7, 0.82, 1.0), vec3f(1.0, 0.85, 0.66), fract(rank * 317.0));
    return hue * brightness * exp(-angle * angle) + vec3f(0.0035, 0.0036, 0.005) * band * band;
}

// Returns the brightness of the sun's disc and the glare around it.
fn sun(ray: vec3f) -> f32 {
    let angle = length(ray - uniforms.to_sun);
    let disc = saturate((uniforms.sun_radius - angle) / uniforms.pixel_angle + 0.5) * step(1e-9, uniforms.sun_radius);
    let near = 1.0 / (1.0 + angle * angle * 9000.0);
    return 50.0 * disc + 3.0 * near * sqrt(near) + 0.6 * near;
}

// Blends a cloud layer over the sky. `clear` is the sky alone, and `beyond` is the sun and the stars.
fn blend_clouds(clear: vec3f, beyond: vec3f, ray: vec3f, fragment: VertexOutput) -> vec3f {
    let along = rotate(uniforms.atmosphere.cloud_rotation, ray);
    let at = along.xz * (0.115 / (max(along.y, 0.0) + 0.1));
    let pattern = textureSampleLevel(cloud_pattern, cloud_sampler, at, 0.0);
    let depth = pattern.x - cloud_threshold(uniforms.atmosphere);
    let cover = smoothstep(0.0, 0.2, depth) * smoothstep(0.005, 0.16, along.y);
    // The side toward the sun is lit, thin edges glow with the sun behind them, and thick centres are grey.
    let lee = dot(pattern.yz, rotate(uniforms.atmosphere.cloud_rotation, uniforms.atmosphere.sunward).xz);
    let behind = saturate(dot(ray, uniforms.to_sun));
    let lit = exp(-3.2 * lee - 2.6 * max(depth, 0.0)) * (0.7 + 0.6 * behind * behind * behind * behind);
    return mix(clear + beyond * (1.0 - cover), 0.55 * clear + 0.8 * lit * fragment.cloudlight, cover);
}

fn sky(ray: vec3f, fragment: VertexOutput) -> vec3f {
    if !SPACE {
        return sky_radiance(uniforms.environment, ray.y);
    }
    var seen = vec4f(0.0, 0.0, 0.0, 1.0);
    if ATMOSPHERE != 0u {
        let uv = lut_uv(uniforms.atmosphere, stretched_direction(uniforms.atmosphere, ray));
        seen = textureSampleLevel(sky_lut, lut_sampler, uv, 0.0);
    }
    var beyond = fragment.sunlight * sun(ray) * saturate(seen.a * 1e3);
    if STARS {
        // A bright sky hides the stars.
        beyond += stars(uniforms.sky_from_eye * ray) * uniforms.atmosphere.stars * seen.a
            * saturate(1.0 - 14.0 * seen.b);
    }
    if CLOUDS {
        return blend_clouds(seen.rgb, beyond, ray, fragment);
    }
    return seen.rgb + beyond;
}

// Krzysztof Narkowicz's fit to the ACES curve, exposed so that middle grey stays as it is.
fn tonemap_aces(light: vec3f) -> vec3f {
    let x = light * 0.723;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

fn linear_to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

@fragment
fn fragment_main(fragment: VertexOutput) -> @location(0) vec4f {
    let front = textureLoad(hdr, vec2u(fragment.clip.xy), 0);
    var color = front.rgb;
    if front.a < 1.0 {
        color += min(sky(normalize(fragment.ray), fragment), vec3f(30000.0)) * (1.0 - front.a);
    }
    color *= uniforms.exposure;
    if ACES {
        color = tonemap_aces(color);
    }
    color = saturate(color);
    if SRGB {
        color = linear_to_srgb(color);
    }
    if ATMOSPHERE != 0u {
        // Dither of less than one level hides banding in the sky's gradient.
        color += (fract(dot(fragment.clip.xy, vec2f(0.7548777, 0.5698403))) - 0.5) * (1.0 - front.a) * (0.9 / 255.0);
    }
    return vec4f(color, 1.0);
}
