// The atmosphere model: a spherical shell of air and haze. A flat atmosphere is modelled as a sphere the size of
// the Earth, which stays beneath the eye. A flattened planet is stretched along its axis until it is a sphere, so the
// model's vectors and lengths are all `stretched` ones.

const PI = 3.14159265;

// The kind of atmosphere: 0 for none, or one of the constants below.
override ATMOSPHERE: u32;
const BACKDROP = 1u;
const FLAT = 2u;
const ROUND = 3u;

// Whether to draw clouds: in the sky for the output pass, or over a planet's surface for meshes.
override CLOUDS: bool;

// Returns the value of the cloud pattern above which there is cloud.
fn cloud_threshold(air: Atmosphere) -> f32 {
    return mix(0.82, 0.12, air.clouds);
}

// The size of the lookup tables (LUTs). X is the azimuth from the sun, and Y runs from straight down to the
// atmosphere's rim.
const LUT_SIZE = vec2f(48.0, 128.0);

// Lengths are in metres. Each pair is for clear air (Rayleigh scattering) and haze (Mie scattering).
struct Atmosphere {
    up: vec3f,
    radius: f32,
    to_sun: vec3f,
    // The eye's altitude.
    altitude: f32,
    // The horizontal direction toward the sun.
    sunward: vec3f,
    // The altitude at which the atmosphere ends.
    top: f32,
    scattering: vec3f,
    haze: f32,
    // Scattering plus absorption, for clear air.
    extinction: vec3f,
    gain: f32,
    // The sun's light above the atmosphere.
    sunlight: vec3f,
    clouds: f32,
    ground: vec3f,
    stars: f32,
    scale_heights: vec2f,
    // The `zenith_coord` of the ground's edge, and of the atmosphere's.
    horizon: f32,
    rim: f32,
    // The rotation to the clouds' axes: level ones from below the clouds, and the planet's from above.
    cloud_rotation: vec4f,
    // The planet's axis. Its squared length is the fraction by which lengths along it are stretched.
    stretch: vec3f,
}

// Maps a vector to the model, in which the planet is a sphere. It also maps the sphere's normals to the planet's.
fn stretched(air: Atmosphere, vector: vec3f) -> vec3f {
    if ATMOSPHERE != ROUND {
        return vector;
    }
    return vector + air.stretch * dot(air.stretch, vector);
}

fn stretched_direction(air: Atmosphere, direction: vec3f) -> vec3f {
    if ATMOSPHERE != ROUND {
        return direction;
    }
    return normalize(stretched(air, direction));
}

// Maps a ray to 0 (straight down) through 1 (straight up), almost linearly in angle. Unlike a cosine, it resolves
// the two edges of a distant planet.
fn zenith_coord(air: Atmosphere, ray: vec3f) -> f32 {
    let from_down = length(ray + air.up);
    return from_down / (from_down + length(ray - air.up));
}

// Returns a ray's coordinates in the LUTs, whose texels are densest near the sun and the horizon.
fn lut_uv(air: Atmosphere, ray: vec3f) -> vec2f {
    let level = ray - air.up * dot(ray, air.up);
    let around = sqrt(saturate(0.5 - 0.5 * dot(level, air.sunward) * inverseSqrt(max(dot(level, level), 1e-30))));
    let above = zenith_coord(air, ray) - air.horizon;
    let along = sign(above) * sqrt(saturate(abs(above) / select(air.horizon, air.rim - air.horizon, above > 0.0)));
    return (vec2f(around, 0.5 + 0.5 * along) * (LUT_SIZE - 1.0) + 0.5) / LUT_SIZE;
}

// The part of a ray that is in the atmosphere. Distances along it start at its closest approach to the planet's
// centre.
struct RaySegment {
    // The squared distance of that closest approach.
    closest_squared: f32,
    start: f32,
    length: f32,
}

fn ray_segment(air: Atmosphere, ray: vec3f, max_distance: f32) -> RaySegment {
    let from_centre = air.radius + air.altitude;
    let perpendicular = cross(ray, air.up) * from_centre;
    let closest_squared = dot(perpendicular, perpendicular);
    let half = sqrt(max((air.radius + air.top) * (air.radius + air.top) - closest_squared, 0.0));
    let eye = dot(ray, air.up) * from_centre;
    let start = max(eye, -half);
    return RaySegment(closest_squared, start, max(min(max_distance - (start - eye), half - start), 0.0));
}

fn height_at(air: Atmosphere, closest_squared: f32, along: f32) -> f32 {
    return max(sqrt(closest_squared + along * along) - air.radius, 0.0);
}

// Returns the transmittance through the given metres of air and haze at ground density.
fn transmittance(air: Atmosphere, metres: vec2f) -> vec3f {
    return exp(-air.extinction * metres.x - air.haze * metres.y);
}

// Returns the transmittance along a segment, assuming that altitude changes linearly along each half of it.
fn segment_transmittance(air: Atmosphere, segment: RaySegment) -> vec3f {
    let along = segment.start + segment.length * vec3f(0.0, 0.5, 1.0);
    let height = max(sqrt(segment.closest_squared + along * along) - air.radius, vec3f());
    let ends = height.xxzz / air.scale_heights.xyxy;
    let midpoint = height.y / air.scale_heights;
    let density = exp(-midpoint).xyxy;
    let climb = ends - midpoint.xyxy;
    let mean = select((density - exp(-ends)) / climb, density, abs(climb) < vec4f(0.004));
    return transmittance(air, 0.5 * segment.length * (mean.xy + mean.zw));
}

// Returns the fraction of sunlight that reaches a height, for the sine of the sun's elevation. The optical depth
// comes from the Chapman function.
fn sun_transmittance(air: Atmosphere, height: f32, sin_elevation: f32) -> vec3f {
    let from_centre = air.radius + height;
    let grazing = sqrt(0.5 * PI * from_centre / air.scale_heights);
    let upward = exp(-height / air.scale_heights) * grazing / ((grazing - 1.0) * abs(sin_elevation) + 1.0);
    // A ray from below the horizontal passes its lowest point on the way.
    let lowest = height
        - from_centre * sin_elevation * sin_elevation / (1.0 + sqrt(saturate(1.0 - sin_elevation * sin_elevation)));
    let whole = 2.0 * sqrt(0.5 * PI * air.radius / air.scale_heights) * exp(-max(lowest, 0.0) / air.scale_heights);
    let metres = select(max(whole - upward, upward), upward, sin_elevation >= 0.0) * air.scale_heights;
    let unhidden = select(smoothstep(-0.0003, 0.0, lowest / air.radius), 1.0, sin_elevation >= 0.0);
    return transmittance(air, metres) * unhidden;
}
