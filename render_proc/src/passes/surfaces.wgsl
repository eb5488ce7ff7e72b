// The entry points for meshes.

override UNLIT: bool;
override MASK: bool;
override BLEND: bool;
override DOUBLE_SIDED: bool;
override DITHERED: bool;

// The most that a half float holds, with room to blend.
const BRIGHTEST = 30000.0;

fn is_cut_out(fragment: Fragment, alpha: f32) -> bool {
    return (MASK && alpha < material.alpha_cutoff) || (DITHERED && dithered_out(fragment.clip.xy));
}

// Light, multiplied by coverage.
@fragment
fn shade(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = base_color(fragment);
    var light = color.rgb;
    if !UNLIT {
        let side = select(1.0, -1.0, DOUBLE_SIDED && !front);
        let normal = normalize(fragment.normal) * side;
        let surface = surface_at(fragment, color.rgb, normal, side);
        let to_eye = normalize(-fragment.position);
        let day = daylight_at(fragment.position);
        var share = day.sunshine;
        if SHADOWS {
            share *= sunlight(fragment.position, normal);
        }
        light = surface.emissive + from_sky(surface, to_eye, day) + from_suns(surface, to_eye, fragment.position, share);
        if MASK_WORDS > 0u {
            light += from_local_lights(surface, to_eye, fragment);
        }
    }
    if is_cut_out(fragment, color.a) {
        discard;
    }
    light = hazed(light, fragment.position);
    // What isn't a number fails the comparison too.
    light = select(vec3f(), min(light, vec3f(BRIGHTEST)), light > vec3f());
    return vec4f(light, 1.0) * select(1.0, saturate(color.a), BLEND);
}

// The entity, and the metres to it.
@fragment
fn identify(fragment: Fragment) -> @location(0) vec4u {
    let quarters = vec4u(round(fragment.uv));
    return vec4u(quarters.xy | quarters.zw << vec2u(16u), bitcast<u32>(length(fragment.position)), 1u);
}

// For shadow casters with holes in them.
@fragment
fn cut_out(fragment: Fragment) {
    if is_cut_out(fragment, base_color(fragment).a) {
        discard;
    }
}

// For the other casters, which need only a place.
@vertex
fn place_caster(@location(0) position: vec3f, instance: Instance) -> @builtin(position) vec4f {
    return this_pass.clip_from_eye * vec4f(from_eye(draw.model_from_mesh * vec4f(position, 1.0), instance), 1.0);
}
