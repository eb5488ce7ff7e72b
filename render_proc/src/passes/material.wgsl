// glTF's metallic-roughness material. Each feature is a constant, so a material pays only for its own.

override BASE_COLOR_MAP: bool;
override METAL_ROUGH_MAP: bool;
override NORMAL_MAP: bool;
override OCCLUSION_MAP: bool;
override EMISSIVE_MAP: bool;
override CHECKER: bool;
override CLEARCOAT_MAP: bool;

// How much darker the checker's dark squares are.
const CHECKER_CONTRAST = 0.16;
// The reflectance at normal incidence of anything but metal.
const DIELECTRIC_F0 = 0.04;
// A perfect mirror would show a punctual light in no pixel at all.
const MIN_ROUGHNESS = 0.06;

// The rows of a texture's UV transform. `u.w` is 1 if the texture uses the second UV set.
struct UvTransform {
    u: vec4f,
    v: vec4f,
}

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    uv_transforms: array<UvTransform, 5>,
    squares_per_metre: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_color_map: texture_2d<f32>;
@group(2) @binding(2) var base_color_sampler: sampler;
@group(2) @binding(3) var metal_rough_map: texture_2d<f32>;
@group(2) @binding(4) var metal_rough_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_map: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_map: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;

struct Surface {
    normal: vec3f,
    diffuse: vec3f,
    // The reflectance at normal incidence (F0).
    specular: vec3f,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
}

// A clear layer over a surface.
struct Coat {
    surface: Surface,
    strength: f32,
}

fn transform_uv(transform: UvTransform, uv: vec4f) -> vec2f {
    let chosen = vec3f(select(uv.xy, uv.zw, transform.u.w != 0.0), 1.0);
    return vec2f(dot(transform.u.xyz, chosen), dot(transform.v.xyz, chosen));
}

fn base_color(fragment: VertexOutput) -> vec4f {
    // With MSAA, a pixel's centre may lie beyond a plane's horizon, where interpolated values are extrapolated
    // without bound.
    var color = material.base_color * saturate(fragment.color);
    if BASE_COLOR_MAP {
        color *= textureSample(base_color_map, base_color_sampler,
            transform_uv(material.uv_transforms[0], fragment.uv));
    }
    if CHECKER {
        color = vec4f(color.rgb * (1.0 - CHECKER_CONTRAST * checker(fragment)), color.a);
    }
    return color;
}

// Returns the fraction of a pixel that the checker's dark squares cover.
fn checker(fragment: VertexOutput) -> f32 {
    let back = vec4f(-draw.space_rotation.xyz, draw.space_rotation.w);
    let along = rotate(back, fragment.position) * material.squares_per_metre;
    let width = max(fwidth(along), vec3f(1e-4));
    let at = along + draw.checker_phase;
    // The mean of a square wave over the pixel, from its integral at either side.
    let mean = 2.0 * (abs(fract((at - 0.5 * width) * 0.5) - 0.5) - abs(fract((at + 0.5 * width) * 0.5) - 0.5)) / width;
    // The axis along the normal is ignored, since a floor may lie exactly between two squares.
    let facing = abs(rotate(back, fragment.normal)) * vec3f(1.0, 1.02, 1.01);
    let wave = select(mean, vec3f(1.0), facing >= max(facing.yzx, facing.zxy));
    return saturate(0.5 - 0.5 * wave.x * wave.y * wave.z);
}

// Applies the normal map. Tangents come from the screen-space derivatives of the UVs.
fn apply_normal_map(fragment: VertexOutput, normal: vec3f, side: f32) -> vec3f {
    let uv = transform_uv(material.uv_transforms[2], fragment.uv);
    let tangent_normal = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across = vec2f(dpdx(uv));
    let down = vec2f(dpdy(uv));
    let handedness = sign(across.x * down.y - down.x * across.y);
    let along_u = (dpdx(fragment.position) * down.y - dpdy(fragment.position) * across.y) * handedness;
    let along_v = (dpdy(fragment.position) * across.x - dpdx(fragment.position) * down.x) * handedness;
    let flat = along_u - normal * dot(normal, along_u);
    let tangent = flat * inverseSqrt(max(dot(flat, flat), 1e-36));
    // A normal map's Y points up the image, and v runs down it.
    let sideways = cross(normal, tangent);
    let bitangent = sideways * -sign(dot(sideways, along_v));
    return normalize((tangent * tangent_normal.x + bitangent * tangent_normal.y) * material.normal_scale * side
        + normal * tangent_normal.z);
}

// `side` is -1 on a back face.
fn surface_at(fragment: VertexOutput, color: vec3f, normal: vec3f, side: f32) -> Surface {
    var surface = Surface(normal, color, vec3f(), material.roughness, 1.0, material.emissive);
    var metallic = material.metallic;
    if METAL_ROUGH_MAP {
        let texel =
            textureSample(metal_rough_map, metal_rough_sampler, transform_uv(material.uv_transforms[1], fragment.uv));
        surface.roughness *= texel.g;
        metallic *= texel.b;
    }
    if NORMAL_MAP {
        surface.normal = apply_normal_map(fragment, normal, side);
    }
    if OCCLUSION_MAP {
        let ambient_occlusion =
            textureSample(occlusion_map, occlusion_sampler, transform_uv(material.uv_transforms[3], fragment.uv)).r;
        surface.occlusion = mix(1.0, ambient_occlusion, material.occlusion_strength);
    }
    if EMISSIVE_MAP {
        surface.emissive *= textureSample(emissive_map, emissive_sampler,
            transform_uv(material.uv_transforms[4], fragment.uv)).rgb;
    }
    surface.roughness = clamp(surface.roughness, MIN_ROUGHNESS, 1.0);
    surface.diffuse = color * (1.0 - metallic);
    surface.specular = mix(vec3f(DIELECTRIC_F0), color, metallic);
    return surface;
}

// `normal` is the mesh's own, since a coat fills the bumps of the normal map beneath it.
fn coat_at(fragment: VertexOutput, normal: vec3f, occlusion: f32) -> Coat {
    var factors = vec2f(material.clearcoat, material.clearcoat_roughness);
    if CLEARCOAT_MAP {
        factors *= textureSample(metal_rough_map, metal_rough_sampler,
            transform_uv(material.uv_transforms[1], fragment.uv)).ra;
    }
    let roughness = clamp(factors.y, MIN_ROUGHNESS, 1.0);
    return Coat(Surface(normal, vec3f(), vec3f(DIELECTRIC_F0), roughness, occlusion, vec3f()), saturate(factors.x));
}
