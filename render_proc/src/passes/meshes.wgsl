// The entry points for drawing meshes: shading, picking and shadow casting.

override UNLIT: bool;
override MASK: bool;
override BLEND: bool;
override DOUBLE_SIDED: bool;
override DITHERED: bool;
// Whether the mesh is the surface of water, and is shaded as if that had no bed.
override WATER: bool;
// Whether alpha dims only the diffuse light, and leaves reflections whole.
override GLASS: bool;
override CLEARCOAT: bool;

// The largest value that is written. It fits a half float, with room for blending.
const MAX_RADIANCE = 30000.0;

fn is_cut_out(fragment: VertexOutput, alpha: f32) -> bool {
    return (MASK && alpha < material.alpha_cutoff) || (DITHERED && dithered_out(fragment.clip.xy));
}

fn limit_radiance(light: vec3f) -> vec3f {
    // NaN fails the comparison too, and so becomes black.
    return select(vec3f(), min(light, vec3f(MAX_RADIANCE)), light > vec3f());
}

fn surface_light(surface: Surface, to_eye: vec3f, fragment: VertexOutput, day: Daylight, sunlight: vec3f) -> vec3f {
    var light = surface.emissive + ambient_light(surface, to_eye, day)
        + all_sun_light(surface, to_eye, fragment.position, sunlight);
    if MASK_WORDS > 0u {
        light += local_light(surface, to_eye, fragment);
    }
    return light;
}

// Returns linear light, premultiplied by alpha.
@fragment
fn fragment_main(fragment: VertexOutput, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = base_color(fragment);
    let day = daylight_at(fragment.position);
    var light = color.rgb;
    // The fraction of what is behind the surface that it hides.
    var cover = select(1.0, saturate(color.a), BLEND);
    if !UNLIT {
        let side = select(1.0, -1.0, DOUBLE_SIDED && !front);
        let normal = normalize(fragment.normal) * side;
        var surface = surface_at(fragment, color.rgb, normal, side);
        let to_eye = normalize(-fragment.position);
        var sun_visibility = day.sun_transmittance;
        if SHADOWS {
            sun_visibility *= sun_shadow(fragment.position, normal);
        }
        if GLASS {
            surface.diffuse *= cover;
            cover = mix(cover, 1.0, saturate(reflectance_toward(surface, to_eye).g));
        }
        light = surface_light(surface, to_eye, fragment, day, sun_visibility);
        if CLEARCOAT {
            let coat = coat_at(fragment, normal, surface.occlusion);
            let mirrored = coat.strength * reflectance_toward(coat.surface, to_eye).g;
            light = light * (1.0 - mirrored)
                + surface_light(coat.surface, to_eye, fragment, day, sun_visibility) * coat.strength;
            if GLASS {
                cover = mix(cover, 1.0, mirrored);
            }
        }
        if GLASS {
            // Haze and water come before the light is premultiplied.
            light /= max(cover, 1e-4);
        }
    }
    if is_cut_out(fragment, color.a) {
        discard;
    }
    var source = fragment.position;
    if WATERS > 0u {
        let distance = length(source);
        let deep = vec4f(color.rgb / select(1.0, 3.0, BLEND), f32(WATER));
        let seen = through_all_water(Seen(light, 1.0, distance), source / distance, day, deep);
        light = seen.light;
        source *= seen.distance / distance;
    }
    return vec4f(limit_radiance(apply_aerial_perspective(light, source)), 1.0) * cover;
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
