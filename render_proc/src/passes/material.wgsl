// glTF's metallic-roughness material. Each feature is a constant, so a material pays only for its own.

override BASE_COLOR_MAP: bool;
override METAL_ROUGH_MAP: bool;
override NORMAL_MAP: bool;
override OCCLUSION_MAP: bool;
override EMISSIVE_MAP: bool;
override CHECKER: bool;

// How much darker the checker's dark squares are.
const CHECKER_CONTRAST = 0.16;

// The rows of a map's transform. The last of `u` is 1 if it reads the second coordinates.
struct Mapping {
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
    mappings: array<Mapping, 5>,
    squares_per_metre: f32,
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
    // Reflectance head on.
    specular: vec3f,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
}

fn mapped(mapping: Mapping, uv: vec4f) -> vec2f {
    let chosen = vec3f(select(uv.xy, uv.zw, mapping.u.w != 0.0), 1.0);
    return vec2f(dot(mapping.u.xyz, chosen), dot(mapping.v.xyz, chosen));
}

fn base_color(fragment: Fragment) -> vec4f {
    // With several samples, a pixel's middle may lie beyond a plane's horizon, where what is interpolated runs wild.
    var color = material.base_color * saturate(fragment.color);
    if BASE_COLOR_MAP {
        color *= textureSample(base_color_map, base_color_sampler, mapped(material.mappings[0], fragment.uv));
    }
    if CHECKER {
        color = vec4f(color.rgb * (1.0 - CHECKER_CONTRAST * checker(fragment)), color.a);
    }
    return color;
}

// The share of a pixel that dark squares cover.
fn checker(fragment: Fragment) -> f32 {
    let back = vec4f(-draw.turn.xyz, draw.turn.w);
    let along = rotate(back, fragment.position) * material.squares_per_metre;
    let width = max(fwidth(along), vec3f(1e-4));
    let at = along + draw.checker_phase;
    // The mean of a square wave over the pixel, from its integral at either side.
    let mean = 2.0 * (abs(fract((at - 0.5 * width) * 0.5) - 0.5) - abs(fract((at + 0.5 * width) * 0.5) - 0.5)) / width;
    // The axis that the surface faces is left out: a floor may lie exactly between two squares.
    let facing = abs(rotate(back, fragment.normal)) * vec3f(1.0, 1.02, 1.01);
    let wave = select(mean, vec3f(1.0), facing >= max(facing.yzx, facing.zxy));
    return saturate(0.5 - 0.5 * wave.x * wave.y * wave.z);
}

// Applies the normal map. Tangents come from how the coordinates change across the screen.
fn bumped(fragment: Fragment, normal: vec3f, side: f32) -> vec3f {
    let uv = mapped(material.mappings[2], fragment.uv);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across = vec2f(dpdx(uv));
    let down = vec2f(dpdy(uv));
    let handed = sign(across.x * down.y - down.x * across.y);
    let along_u = (dpdx(fragment.position) * down.y - dpdy(fragment.position) * across.y) * handed;
    let along_v = (dpdy(fragment.position) * across.x - dpdx(fragment.position) * down.x) * handed;
    let flat = along_u - normal * dot(normal, along_u);
    let tangent = flat * inverseSqrt(max(dot(flat, flat), 1e-36));
    // A map's Y is up the image, and v runs down it.
    let sideways = cross(normal, tangent);
    let bitangent = sideways * -sign(dot(sideways, along_v));
    return normalize((tangent * bump.x + bitangent * bump.y) * material.normal_scale * side + normal * bump.z);
}

// `side` is -1 on a back face.
fn surface_at(fragment: Fragment, color: vec3f, normal: vec3f, side: f32) -> Surface {
    var surface = Surface(normal, color, vec3f(), material.roughness, 1.0, material.emissive);
    var metallic = material.metallic;
    if METAL_ROUGH_MAP {
        let texel = textureSample(metal_rough_map, metal_rough_sampler, mapped(material.mappings[1], fragment.uv));
        surface.roughness *= texel.g;
        metallic *= texel.b;
    }
    if NORMAL_MAP {
        surface.normal = bumped(fragment, normal, side);
    }
    if OCCLUSION_MAP {
        let open = textureSample(occlusion_map, occlusion_sampler, mapped(material.mappings[3], fragment.uv)).r;
        surface.occlusion = mix(1.0, open, material.occlusion_strength);
    }
    if EMISSIVE_MAP {
        surface.emissive *= textureSample(emissive_map, emissive_sampler, mapped(material.mappings[4], fragment.uv)).rgb;
    }
    // A perfect mirror would show a punctual light in no pixel at all.
    surface.roughness = clamp(surface.roughness, 0.06, 1.0);
    surface.diffuse = color * (1.0 - metallic);
    surface.specular = mix(vec3f(0.04), color, metallic);
    return surface;
}
