// Puts the sky behind what was drawn, and turns light into pixels.

override ACES: bool;
override SRGB: bool;

struct Backdrop {
    environment: Environment,
    // From a point of the screen, as (x, y, 1), to the direction that it looks along.
    ray_from_screen: mat3x3f,
}

@group(0) @binding(0) var<uniform> backdrop: Backdrop;
@group(0) @binding(1) var drawn: texture_2d<f32>;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) ray: vec3f,
}

@vertex
fn place(@builtin(vertex_index) corner: u32) -> Fragment {
    let screen = vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    return Fragment(vec4f(screen, 0.0, 1.0), backdrop.ray_from_screen * vec3f(screen, 1.0));
}

// Krzysztof Narkowicz's fit to the ACES curve, exposed so that middle grey stays as it is.
fn film(light: vec3f) -> vec3f {
    let x = light * 0.723;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

fn srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let front = textureLoad(drawn, vec2u(fragment.clip.xy), 0);
    var color = front.rgb + sky_radiance(backdrop.environment, normalize(fragment.ray).y) * (1.0 - front.a);
    if ACES {
        color = film(color);
    }
    color = saturate(color);
    if SRGB {
        color = srgb(color);
    }
    return vec4f(color, 1.0);
}
