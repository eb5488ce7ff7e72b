// What the air does to a surface: it lights it, dims its sun, and hazes it.

@group(3) @binding(3) var haze_table: texture_2d<f32>;
@group(3) @binding(4) var table_sampler: sampler;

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

// The light of a surface, as it comes to the eye.
fn hazed(light: vec3f, position: vec3f) -> vec3f {
    if AIR < FLAT {
        return light;
    }
    let reach = length(position);
    let ray = position / reach;
    let haze = textureSampleLevel(haze_table, table_sampler, table_uv(lighting.air, ray), 0.0).rgb;
    return mix(haze, light, clearness(lighting.air, passage(lighting.air, ray, reach)));
}
