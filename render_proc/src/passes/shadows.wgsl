// Samples the first sun's cascaded shadow maps.

override SHADOWS: bool;
// Whether to use 3×3 percentage-closer filtering and blend between cascades, in place of one sample.
override SOFT_SHADOWS: bool;

// A cascade is used out to the first fraction of its half-width, and starts to blend into the next at the second.
const CASCADE_END = 0.98;
const CASCADE_BLEND = 0.8;

@group(3) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(2) var shadow_sampler: sampler_comparison;

// In software, `select` is much faster than indexing by a value that differs between pixels.
fn cascade_at(index: u32) -> vec4f {
    let odd = (index & 1u) == 1u;
    let near = select(lighting.cascades[0], lighting.cascades[1], odd);
    return select(near, select(lighting.cascades[2], lighting.cascades[3], odd), index >= 2u);
}

// `sun_position` and `sun_normal` are the surface's position and normal in light space.
fn sample_cascade(index: u32, sun_position: vec3f, sun_normal: vec3f) -> f32 {
    let cascade = cascade_at(index);
    // A normal offset of the filter's radius prevents shadow acne.
    let at = sun_position + sun_normal * cascade.w * select(1.0, 2.2, SOFT_SHADOWS);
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

// Returns the fraction of the first sun's light that isn't shadowed at a point.
fn sun_shadow(position: vec3f, normal: vec3f) -> f32 {
    let sun_position = lighting.sun_from_eye * vec4f(position, 1.0);
    let sun_normal = lighting.sun_from_eye * vec4f(normal, 0.0);
    let half_widths =
        vec4f(lighting.cascades[0].z, lighting.cascades[1].z, lighting.cascades[2].z, lighting.cascades[3].z);
    let cascade_fraction = length(sun_position.xy) / half_widths;
    let index = u32(dot(step(vec3f(CASCADE_END), cascade_fraction.xyz), vec3f(1.0)));

    var visibility = sample_cascade(index, sun_position, sun_normal);
    if SOFT_SHADOWS {
        let blend = smoothstep(CASCADE_BLEND, CASCADE_END, length(sun_position.xy) / cascade_at(index).z);
        if blend > 0.0 && index < 3u {
            visibility = mix(visibility, sample_cascade(index + 1u, sun_position, sun_normal), blend);
        }
    }
    // Shadows fade out at the side of the last cascade, and at the far end of them all.
    return mix(visibility, 1.0,
        max(smoothstep(CASCADE_BLEND, CASCADE_END, cascade_fraction.w), saturate(1.0 - sun_position.z * 20.0)));
}
