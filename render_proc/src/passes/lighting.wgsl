// Physically based shading from ambient light, suns, and point and spot lights.

// Loop bounds are constants and never uniforms, for which Mesa's software driver would recompile the shader at
// every draw.
override SUNS: u32;
override MASK_WORDS: u32;

// For light binning, the screen is divided into this many columns and as many rows.
const STRIPS = 32u;

struct SunLight {
    // The direction to the sun from the eye.
    toward: vec3f,
    // One over the sun's distance from the eye, or 0 for a directional light.
    inverse_distance: f32,
    color: vec3f,
}

struct LocalLight {
    position: vec3f,
    inverse_range_squared: f32,
    direction: vec3f,
    // The cone's falloff is `cosine * cone_scale + cone_offset`, clamped.
    cone_scale: f32,
    color: vec3f,
    cone_offset: f32,
}

struct Lighting {
    // These two are computed with the atmosphere's LUTs.
    at_eye: Environment,
    sun_transmittance_at_eye: vec3f,
    environment: Environment,
    atmosphere: Atmosphere,
    // The brightest first.
    suns: array<SunLight, 4>,
    strips_per_pixel: vec2f,
    // The angle that one pixel covers.
    pixel_angle: f32,
    // Maps a screen point, as (x, y, 1), to its view direction.
    ray_from_screen: mat3x3f,
    // The farthest first.
    waters: array<Water, 8>,
    // Maps eye-relative positions to the first sun's light space: X and Y in metres, and shadow map depth.
    sun_from_eye: mat4x3f,
    // For each cascade: its centre in light space, its half-width, and its texel size.
    cascades: array<vec4f, 4>,
    // For each column and then each row, a bit for every local light that reaches it.
    masks: array<vec4u, 128>,
    lights: array<LocalLight, 256>,
}

@group(3) @binding(0) var<uniform> lighting: Lighting;

// Returns the light reflected from a unit white light: Lambert, plus GGX with height-correlated Smith shadowing.
fn brdf(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_eye + to_light);
    let n_dot_l = saturate(dot(surface.normal, to_light));
    let n_dot_v = max(dot(surface.normal, to_eye), 1e-4);
    let alpha = surface.roughness * surface.roughness;
    let n_dot_h = saturate(dot(surface.normal, halfway));
    let distribution = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    let grazing = 1.0 - saturate(dot(to_eye, halfway));
    let fresnel = mix(surface.specular, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
    return (surface.diffuse * (1.0 - fresnel) + fresnel * (distribution * distribution * visibility)) * n_dot_l;
}

// Returns the fraction of its surroundings that a surface mirrors: Schlick's Fresnel approximation, flattened as
// roughness rises.
fn reflectance_toward(surface: Surface, to_eye: vec3f) -> vec3f {
    let grazing = 1.0 - saturate(dot(surface.normal, to_eye));
    let edge = max(vec3f(1.0 - surface.roughness), surface.specular);
    return mix(surface.specular, edge, grazing * grazing * grazing * grazing * grazing);
}

fn ambient_light(surface: Surface, to_eye: vec3f, day: Daylight) -> vec3f {
    let n_dot_v = saturate(dot(surface.normal, to_eye));
    let mirrored = dot(2.0 * n_dot_v * surface.normal - to_eye, day.up);
    let irradiance = sky_irradiance(day.environment, dot(surface.normal, day.up));
    let glossy =
        mix(sky_radiance(day.environment, mirrored), irradiance, surface.roughness * (2.0 - surface.roughness));
    let fresnel = reflectance_toward(surface, to_eye);
    return (surface.diffuse * (1.0 - fresnel) * irradiance + glossy * fresnel) * surface.occlusion;
}

fn sun_light(surface: Surface, to_eye: vec3f, position: vec3f, sun: SunLight) -> vec3f {
    let offset = sun.toward - position * sun.inverse_distance;
    let falloff = inverseSqrt(dot(offset, offset));
    return brdf(surface, to_eye, offset * falloff) * sun.color * (falloff * falloff);
}

// `sunlight` is the fraction of the first sun's light that reaches the surface.
fn all_sun_light(surface: Surface, to_eye: vec3f, position: vec3f, sunlight: vec3f) -> vec3f {
    var sum = vec3f();
    if SUNS > 0u {
        sum = sun_light(surface, to_eye, position, lighting.suns[0]) * sunlight;
    }
    if SUNS > 1u {
        for (var index = 1u; index < SUNS; index++) {
            sum += sun_light(surface, to_eye, position, lighting.suns[index]);
        }
    }
    return sum;
}

fn local_light(surface: Surface, to_eye: vec3f, fragment: VertexOutput) -> vec3f {
    var sum = vec3f();
    let strip = min(vec2u(fragment.clip.xy * lighting.strips_per_pixel), vec2u(STRIPS - 1u));
    for (var word = 0u; word < MASK_WORDS; word++) {
        let column = lighting.masks[strip.x * 2u + word / 4u][word % 4u];
        let row = lighting.masks[(STRIPS + strip.y) * 2u + word / 4u][word % 4u];
        for (var bits = column & row; bits != 0u; bits &= bits - 1u) {
            let light = lighting.lights[word * 32u + firstTrailingBit(bits)];
            let offset = light.position - fragment.position;
            let squared = max(dot(offset, offset), 1e-8);
            let to_light = offset * inverseSqrt(squared);
            let range_fraction = squared * light.inverse_range_squared;
            let cone = saturate(dot(-to_light, light.direction) * light.cone_scale + light.cone_offset);
            let strength = saturate(1.0 - range_fraction * range_fraction) * cone * cone / squared;
            sum += brdf(surface, to_eye, to_light) * light.color * strength;
        }
    }
    return sum;
}
