// The entry points for drawing meshes: shading, picking and shadow casting.

override UNLIT: bool;
override MASK: bool;
override BLEND: bool;
override DOUBLE_SIDED: bool;
override DITHERED: bool;

// The largest value that is written. It fits a half float, with room for blending.
const MAX_RADIANCE = 30000.0;

fn is_cut_out(fragment: VertexOutput, alpha: f32) -> bool {
    return (MASK && alpha < material.alpha_cutoff) || (DITHERED && dithered_out(fragment.clip.xy));
}

// Returns linear light, premultiplied by alpha.
@fragment
fn fragment_main(fragment: VertexOutput, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = base_color(fragment);
    var light = color.rgb;
    if !UNLIT {
        let side = select(1.0, -1.0, DOUBLE_SIDED && !front);
        let normal = normalize(fragment.normal) * side;
        let surface = surface_at(fragment, color.rgb, normal, side);
        let to_eye = normalize(-fragment.position);
        let day = daylight_at(fragment.position);
        var sun_visibility = day.sun_transmittance;
        if SHADOWS {
            sun_visibility *= sun_shadow(fragment.position, normal);
        }
        light = surface.emissive + ambient_light(surface, to_eye, day)
            + all_sun_light(surface, to_eye, fragment.position, sun_visibility);
        if MASK_WORDS > 0u {
            light += local_light(surface, to_eye, fragment);
        }
    }
    if is_cut_out(fragment, color.a) {
        discard;
    }
    light = apply_aerial_perspective(light, fragment.position);
    // NaN fails the comparison too, and so becomes black.
    light = select(vec3f(), min(light, vec3f(MAX_RADIANCE)), light > vec3f());
    return vec4f(light, 1.0) * select(1.0, saturate(color.a), BLEND);
}

// Returns the entity's id and the distance to the fragment.
@fragment
fn fragment_pick(fragment: VertexOutput) -> @location(0) vec4u {
    let quarters = vec4u(round(fragment.uv));
    return vec4u(quarters.xy | quarters.zw << vec2u(16u), bitcast<u32>(length(fragment.position)), 1u);
}

// For shadow casters that are alpha-masked or dithered.
@fragment
fn fragment_shadow(fragment: VertexOutput) {
    if is_cut_out(fragment, base_color(fragment).a) {
        discard;
    }
}

// For opaque shadow casters, which need only a position.
@vertex
fn vertex_shadow(@location(0) position: vec3f, instance: Instance) -> @builtin(position) vec4f {
    return this_pass.clip_from_eye
        * vec4f(eye_relative_position(draw.model_from_mesh * vec4f(position, 1.0), instance), 1.0);
}
