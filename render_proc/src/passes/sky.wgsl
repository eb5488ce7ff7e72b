// Ambient light, as a gradient of three colours.

struct Environment {
    sky: vec3f,
    horizon: vec3f,
    ground: vec3f,
}

// Returns the radiance along a direction whose upward component is `sin_elevation`.
fn sky_radiance(environment: Environment, sin_elevation: f32) -> vec3f {
    let level = 1.0 - abs(sin_elevation);
    let pole = select(environment.ground, environment.sky, sin_elevation >= 0.0);
    return mix(pole, environment.horizon, level * level * level * level);
}

// Returns the colour of a matt white surface whose normal's upward component is `sin_elevation`. It is a quadratic
// fit to the integral of `sky_radiance`.
fn sky_irradiance(environment: Environment, sin_elevation: f32) -> vec3f {
    let even = 0.375 + 0.09 * sin_elevation * sin_elevation;
    let odd = 0.465 * sin_elevation;
    return environment.sky * (even + odd) + environment.ground * (even - odd)
        + environment.horizon * (1.0 - 2.0 * even);
}
