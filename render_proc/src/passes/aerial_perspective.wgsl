// The atmosphere's effect on a surface: ambient light, dimming of the sun, and aerial perspective.

@group(3) @binding(3) var haze_lut: texture_2d<f32>;
@group(3) @binding(4) var lut_sampler: sampler;
@group(3) @binding(5) var cloud_pattern: texture_2d<f32>;
@group(3) @binding(6) var cloud_sampler: sampler;

struct Daylight {
    environment: Environment,
    up: vec3f,
    // The fraction of the first sun's light that passes through the atmosphere.
    sun_transmittance: vec3f,
}

fn daylight_at(position: vec3f) -> Daylight {
    let air = lighting.atmosphere;
    if ATMOSPHERE == 0u {
        return Daylight(lighting.environment, vec3f(0.0, 1.0, 0.0), vec3f(1.0));
    }
    if ATMOSPHERE != ROUND {
        return Daylight(lighting.at_eye, air.up, lighting.sun_transmittance_at_eye);
    }
    // On a planet it may be noon in one part of the picture and night in another.
    let offset = stretched(air, position) + air.up * (air.radius + air.altitude);
    let from_centre = length(offset);
    let up = offset / from_centre;
    let height = max(from_centre - air.radius, 0.0);
    let sin_elevation = dot(up, air.to_sun);
    let near = 1.0 / (1.0 + dot(position, position) / (air.top * air.top));
    let overhead = min(air.scattering * air.scale_heights.x * saturate(1.0 - height / air.top), vec3f(0.4));
    let distant_skylight = air.sunlight * overhead * smoothstep(-0.2, 0.5, sin_elevation) * (1.0 - near);
    let environment = Environment(
        lighting.environment.sky + lighting.at_eye.sky * near + distant_skylight,
        lighting.environment.horizon + lighting.at_eye.horizon * near + distant_skylight,
        lighting.environment.ground + lighting.at_eye.ground * near,
    );
    return Daylight(environment, stretched_direction(air, up), sun_transmittance(air, height, sin_elevation));
}

// Samples the cloud pattern on a sphere, with triplanar mapping.
fn clouds_at(at: vec3f, weights: vec3f) -> f32 {
    let depths = vec3f(
        textureSampleLevel(cloud_pattern, cloud_sampler, at.zy, 0.0).x,
        textureSampleLevel(cloud_pattern, cloud_sampler, at.xz + 0.3, 0.0).x,
        textureSampleLevel(cloud_pattern, cloud_sampler, at.xy + 0.6, 0.0).x,
    );
    return dot(depths - 0.5, weights);
}

// Blends a planet's cloud layer over the surface beneath it.
fn apply_clouds(light: vec3f, ray: vec3f, max_distance: f32) -> vec3f {
    let air = lighting.atmosphere;
    let from_centre = air.radius + air.altitude;
    let shell = air.radius + 0.6 * air.scale_heights.x;
    let perpendicular = cross(ray, air.up) * from_centre;
    let inside = shell * shell - dot(perpendicular, perpendicular);
    let ahead = -sqrt(max(inside, 0.0)) - dot(ray, air.up) * from_centre;
    let up = normalize(air.up * from_centre + ray * ahead);
    let at = rotate(air.cloud_rotation, up);
    let weights = normalize(at * at * at * at * at * at);
    // Clouds are stretched from east to west. Fine detail fades out before it is smaller than a pixel.
    let coarse = at * vec3f(0.42, 0.7, 0.42);
    let broad = clouds_at(coarse, weights);
    let fine = clouds_at(at * 5.0 + broad * 0.1, weights) * 0.55 / (1.0 + 0.7 * ahead / air.radius);
    let cover = smoothstep(0.0, 0.26, 0.5 + broad + fine - cloud_threshold(air)) * 0.95;
    let sin_elevation = dot(up, air.to_sun);
    // Cloud tops are high in the atmosphere, and the sky lights them too.
    let sun = sun_transmittance(air, 1.5 * air.scale_heights.x, sin_elevation)
        + min(air.scattering * air.scale_heights.x, vec3f(0.4)) * 1.6;
    let lit = air.sunlight * sun * saturate(sin_elevation + 0.05) * (0.85 + fine);
    return mix(light, lit, select(0.0, cover, inside > 0.0 && ahead > 0.0 && ahead < max_distance));
}

// Attenuates a surface's light on its way to the eye, and adds the light scattered in.
fn apply_aerial_perspective(light: vec3f, position: vec3f) -> vec3f {
    if ATMOSPHERE < FLAT {
        return light;
    }
    let offset = stretched(lighting.atmosphere, position);
    let max_distance = length(offset);
    let ray = offset / max_distance;
    let haze = textureSampleLevel(haze_lut, lut_sampler, lut_uv(lighting.atmosphere, ray), 0.0).rgb;
    var seen = light;
    if CLOUDS {
        seen = apply_clouds(light, ray, max_distance);
    }
    return mix(haze, seen,
        segment_transmittance(lighting.atmosphere, ray_segment(lighting.atmosphere, ray, max_distance)));
}
