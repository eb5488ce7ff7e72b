// What the air does to a surface: it lights it, dims its sun, and hazes it.

@group(3) @binding(3) var haze_table: texture_2d<f32>;
@group(3) @binding(4) var table_sampler: sampler;
@group(3) @binding(5) var cloud_pattern: texture_2d<f32>;
@group(3) @binding(6) var cloud_sampler: sampler;

struct Daylight {
    environment: Environment,
    up: vec3f,
    // The share of the first sun that gets through the air.
    sunshine: vec3f,
}

fn daylight_at(position: vec3f) -> Daylight {
    let air = lighting.air;
    if AIR == 0u {
        return Daylight(lighting.environment, vec3f(0.0, 1.0, 0.0), vec3f(1.0));
    }
    if AIR != ROUND {
        return Daylight(lighting.at_eye, air.up, lighting.sunshine_at_eye);
    }
    // On a planet it may be noon in one part of the picture and night in another.
    let from_middle = position + air.up * (air.radius + air.altitude);
    let out = length(from_middle);
    let up = from_middle / out;
    let height = max(out - air.radius, 0.0);
    let rise = dot(up, air.to_sun);
    let near = 1.0 / (1.0 + dot(position, position) / (air.top * air.top));
    let overhead = min(air.scattering * air.heights.x * saturate(1.0 - height / air.top), vec3f(0.4));
    let afar = air.sunlight * overhead * smoothstep(-0.2, 0.5, rise) * (1.0 - near);
    let environment = Environment(
        lighting.environment.sky + lighting.at_eye.sky * near + afar,
        lighting.environment.horizon + lighting.at_eye.horizon * near + afar,
        lighting.environment.ground + lighting.at_eye.ground * near,
    );
    return Daylight(environment, up, sunshine(air, height, rise));
}

// The cloud pattern on a ball, blended from three sides.
fn clouds_at(at: vec3f, shares: vec3f) -> f32 {
    let depths = vec3f(
        textureSampleLevel(cloud_pattern, cloud_sampler, at.zy, 0.0).x,
        textureSampleLevel(cloud_pattern, cloud_sampler, at.xz + 0.3, 0.0).x,
        textureSampleLevel(cloud_pattern, cloud_sampler, at.xy + 0.6, 0.0).x,
    );
    return dot(depths - 0.5, shares);
}

// Lays a planet's clouds over what is beneath them.
fn under_clouds(light: vec3f, ray: vec3f, reach: f32) -> vec3f {
    let air = lighting.air;
    let out = air.radius + air.altitude;
    let shell = air.radius + 0.6 * air.heights.x;
    let aside = cross(ray, air.up) * out;
    let inside = shell * shell - dot(aside, aside);
    let ahead = -sqrt(max(inside, 0.0)) - dot(ray, air.up) * out;
    let up = normalize(air.up * out + ray * ahead);
    let at = rotate(air.cloud_turn, up);
    let shares = normalize(at * at * at * at * at * at);
    // Weather runs east and west. Its finer parts give way before they are smaller than pixels.
    let coarse = at * vec3f(0.42, 0.7, 0.42);
    let broad = clouds_at(coarse, shares);
    let fine = clouds_at(at * 5.0 + broad * 0.1, shares) * 0.55 / (1.0 + 0.7 * ahead / air.radius);
    let cover = smoothstep(0.0, 0.26, 0.5 + broad + fine - cloud_edge(air)) * 0.95;
    let rise = dot(up, air.to_sun);
    // Their tops stand well up in the air, and the sky lights them too.
    let sun = sunshine(air, 1.5 * air.heights.x, rise) + min(air.scattering * air.heights.x, vec3f(0.4)) * 1.6;
    let lit = air.sunlight * sun * saturate(rise + 0.05) * (0.85 + fine);
    return mix(light, lit, select(0.0, cover, inside > 0.0 && ahead > 0.0 && ahead < reach));
}

// The light of a surface, as it comes to the eye.
fn hazed(light: vec3f, position: vec3f) -> vec3f {
    if AIR < FLAT {
        return light;
    }
    let reach = length(position);
    let ray = position / reach;
    let haze = textureSampleLevel(haze_table, table_sampler, table_uv(lighting.air, ray), 0.0).rgb;
    var seen = light;
    if CLOUDS {
        seen = under_clouds(light, ray, reach);
    }
    return mix(haze, seen, clearness(lighting.air, passage(lighting.air, ray, reach)));
}
