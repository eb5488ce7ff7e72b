// The light that comes from all around.

struct Environment {
    sky: vec3f,
    horizon: vec3f,
    ground: vec3f,
}

// What is seen along a direction whose upward part is `rise`.
fn sky_radiance(environment: Environment, rise: f32) -> vec3f {
    let level = 1.0 - abs(rise);
    let pole = select(environment.ground, environment.sky, rise >= 0.0);
    return mix(pole, environment.horizon, level * level * level * level);
}

// The colour of a matt white surface whose normal's upward part is `rise`: a quadratic fit to the
// integral of `sky_radiance`.
fn sky_irradiance(environment: Environment, rise: f32) -> vec3f {
    let even = 0.375 + 0.09 * rise * rise;
    let odd = 0.465 * rise;
    return environment.sky * (even + odd) + environment.ground * (even - odd) + environment.horizon * (1.0 - 2.0 * even);
}
