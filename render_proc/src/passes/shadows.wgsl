// Reading the first sun's shadow maps.

override SHADOWS: bool;
// Nine samples and a blend between cascades, in place of one sample.
override SOFT_SHADOWS: bool;

// A cascade is used out to this share of its half-width, and starts to give way at the second.
const CASCADE_END = 0.98;
const CASCADE_BLEND = 0.8;

@group(3) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(2) var shadow_sampler: sampler_comparison;

// Selecting is much faster in software than indexing by a value that differs from pixel to pixel.
fn cascade_at(index: u32) -> vec4f {
    let odd = (index & 1u) == 1u;
    let near = select(lighting.cascades[0], lighting.cascades[1], odd);
    return select(near, select(lighting.cascades[2], lighting.cascades[3], odd), index >= 2u);
}

// `place` and `lift`, which is the surface's normal, are in the sun's frame.
fn sunlight_in(index: u32, place: vec3f, lift: vec3f) -> f32 {
    let cascade = cascade_at(index);
    // Stepping off the surface by the filter's reach keeps it from shading itself.
    let at = place + lift * cascade.w * select(1.0, 2.2, SOFT_SHADOWS);
    let uv = (at.xy - cascade.xy) / cascade.z * vec2f(0.5, -0.5) + 0.5;
    if !SOFT_SHADOWS {
        return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, index, at.z);
    }
    let texel = 0.5 * cascade.w / cascade.z;
    var sum = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2i(tap % 3, tap / 3) - 1) * texel;
        sum += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset, index, at.z);
    }
    return sum / 9.0;
}

// The share of the first sun that reaches a point.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let place = lighting.sun_from_eye * vec4f(position, 1.0);
    let lift = lighting.sun_from_eye * vec4f(normal, 0.0);
    let half_widths = vec4f(lighting.cascades[0].z, lighting.cascades[1].z, lighting.cascades[2].z, lighting.cascades[3].z);
    let out = length(place.xy) / half_widths;
    let index = u32(dot(step(vec3f(CASCADE_END), out.xyz), vec3f(1.0)));

    var share = sunlight_in(index, place, lift);
    if SOFT_SHADOWS {
        let blend = smoothstep(CASCADE_BLEND, CASCADE_END, length(place.xy) / cascade_at(index).z);
        if blend > 0.0 && index < 3u {
            share = mix(share, sunlight_in(index + 1u, place, lift), blend);
        }
    }
    // Shadows fade out at the side of the last cascade, and at the far end of them all.
    return mix(share, 1.0, max(smoothstep(CASCADE_BLEND, CASCADE_END, out.w), saturate(1.0 - place.z * 20.0)));
}
