// How a surface answers the sky, the suns and the lights near it.

// Loops end on constants and never on uniforms, for which Mesa's software driver would compile the
// shader again at every draw.
override SUNS: u32;
override MASK_WORDS: u32;

// The screen is cut into this many columns and as many rows.
const STRIPS = 32u;

struct Sun {
    // From the eye.
    toward: vec3f,
    // One over its distance from the eye, or 0 if its rays are parallel.
    nearness: f32,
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
    // These two are worked out with the sky's tables.
    at_eye: Environment,
    sunshine_at_eye: vec3f,
    environment: Environment,
    air: Air,
    // The brightest first.
    suns: array<Sun, 4>,
    strips_per_pixel: vec2f,
    // To metres across the first sun's rays, and depth in its maps.
    sun_from_eye: mat4x3f,
    // The middle of each cascade across the rays, its half-width, and the width of its texels.
    cascades: array<vec4f, 4>,
    // For each column and then each row, a bit for every local light that reaches it.
    masks: array<vec4u, 128>,
    lights: array<LocalLight, 256>,
}

@group(3) @binding(0) var<uniform> lighting: Lighting;

// What a light of colour 1 adds: Lambert, plus GGX with height-correlated Smith shadowing.
fn reflected(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_eye + to_light);
    let lit = saturate(dot(surface.normal, to_light));
    let seen = max(dot(surface.normal, to_eye), 1e-4);
    let alpha = surface.roughness * surface.roughness;
    let aligned = saturate(dot(surface.normal, halfway));
    let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
    let unshadowed = 0.5 / mix(2.0 * lit * seen, lit + seen, alpha);
    let grazing = 1.0 - saturate(dot(to_eye, halfway));
    let fresnel = mix(surface.specular, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
    return (surface.diffuse * (1.0 - fresnel) + fresnel * (spread * spread * unshadowed)) * lit;
}

fn from_sky(surface: Surface, to_eye: vec3f, day: Daylight) -> vec3f {
    let seen = saturate(dot(surface.normal, to_eye));
    let mirrored = dot(2.0 * seen * surface.normal - to_eye, day.up);
    let around = sky_irradiance(day.environment, dot(surface.normal, day.up));
    let glossy = mix(sky_radiance(day.environment, mirrored), around, surface.roughness * (2.0 - surface.roughness));
    // Schlick's curve, flattened as the surface roughens.
    let grazing = 1.0 - seen;
    let edge = max(vec3f(1.0 - surface.roughness), surface.specular);
    let fresnel = mix(surface.specular, edge, grazing * grazing * grazing * grazing * grazing);
    return (surface.diffuse * (1.0 - fresnel) * around + glossy * fresnel) * surface.occlusion;
}

fn from_sun(surface: Surface, to_eye: vec3f, position: vec3f, sun: Sun) -> vec3f {
    let apart = sun.toward - position * sun.nearness;
    let falloff = inverseSqrt(dot(apart, apart));
    return reflected(surface, to_eye, apart * falloff) * sun.color * (falloff * falloff);
}

// `sunlight` is the share of the first sun that reaches the surface.
fn from_suns(surface: Surface, to_eye: vec3f, position: vec3f, sunlight: vec3f) -> vec3f {
    var sum = vec3f();
    if SUNS > 0u {
        sum = from_sun(surface, to_eye, position, lighting.suns[0]) * sunlight;
    }
    if SUNS > 1u {
        for (var index = 1u; index < SUNS; index++) {
            sum += from_sun(surface, to_eye, position, lighting.suns[index]);
        }
    }
    return sum;
}

fn from_local_lights(surface: Surface, to_eye: vec3f, fragment: Fragment) -> vec3f {
    var sum = vec3f();
    let strip = min(vec2u(fragment.clip.xy * lighting.strips_per_pixel), vec2u(STRIPS - 1u));
    for (var word = 0u; word < MASK_WORDS; word++) {
        let column = lighting.masks[strip.x * 2u + word / 4u][word % 4u];
        let row = lighting.masks[(STRIPS + strip.y) * 2u + word / 4u][word % 4u];
        for (var left = column & row; left != 0u; left &= left - 1u) {
            let light = lighting.lights[word * 32u + firstTrailingBit(left)];
            let apart = light.position - fragment.position;
            let squared = max(dot(apart, apart), 1e-8);
            let to_light = apart * inverseSqrt(squared);
            let reach = squared * light.inverse_range_squared;
            let cone = saturate(dot(-to_light, light.direction) * light.cone_scale + light.cone_offset);
            let strength = saturate(1.0 - reach * reach) * cone * cone / squared;
            sum += reflected(surface, to_eye, to_light) * light.color * strength;
        }
    }
    return sum;
}
