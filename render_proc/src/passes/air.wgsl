// Air around a ball. Flat air is that of a ball the size of the Earth, which stays beneath the eye.

const PI = 3.14159265;

// 0 for none, and otherwise one of these.
override AIR: u32;
const BACKDROP = 1u;
const FLAT = 2u;
const ROUND = 3u;

// Whether the eye is under clouds, or for surfaces whether it is over them.
override CLOUDS: bool;

// The depth in the cloud pattern at which they begin.
fn cloud_edge(air: Air) -> f32 {
    return mix(0.82, 0.12, air.clouds);
}

// Texels of the sky's tables: around from the sun, and from straight down to the air's rim.
const TABLE_SIZE = vec2f(48.0, 128.0);

// Pairs are of clear air and haze. Lengths are metres.
struct Air {
    up: vec3f,
    radius: f32,
    to_sun: vec3f,
    // Of the eye.
    altitude: f32,
    // Level, and toward the sun.
    sunward: vec3f,
    // The height beyond which there is no air.
    top: f32,
    scattering: vec3f,
    haze: f32,
    // Clear air absorbs some light too.
    extinction: vec3f,
    gain: f32,
    // Above the air.
    sunlight: vec3f,
    clouds: f32,
    ground: vec3f,
    stars: f32,
    heights: vec2f,
    // The `tilt` of the ground's edge, and of the air's.
    horizon: f32,
    rim: f32,
    // To the axes that the clouds keep to: level ones from below them, and the planet's from above.
    cloud_turn: vec4f,
}

// From 0 straight down to 1 straight up, nearly as the angle goes. Unlike a cosine, it tells apart the
// two edges of a distant planet.
fn tilt(air: Air, ray: vec3f) -> f32 {
    let from_down = length(ray + air.up);
    return from_down / (from_down + length(ray - air.up));
}

// Where the tables have a ray. Their texels crowd toward the sun and the horizon.
fn table_uv(air: Air, ray: vec3f) -> vec2f {
    let level = ray - air.up * dot(ray, air.up);
    let around = sqrt(saturate(0.5 - 0.5 * dot(level, air.sunward) * inverseSqrt(max(dot(level, level), 1e-30))));
    let above = tilt(air, ray) - air.horizon;
    let along = sign(above) * sqrt(saturate(abs(above) / select(air.horizon, air.rim - air.horizon, above > 0.0)));
    return (vec2f(around, 0.5 + 0.5 * along) * (TABLE_SIZE - 1.0) + 0.5) / TABLE_SIZE;
}

// The part of a ray that is in the air. Lengths along it are from where it is nearest the ball's middle.
struct Passage {
    // The square of that nearest distance.
    miss: f32,
    start: f32,
    length: f32,
}

fn passage(air: Air, ray: vec3f, reach: f32) -> Passage {
    let out = air.radius + air.altitude;
    let aside = cross(ray, air.up) * out;
    let miss = dot(aside, aside);
    let half = sqrt(max((air.radius + air.top) * (air.radius + air.top) - miss, 0.0));
    let eye = dot(ray, air.up) * out;
    let start = max(eye, -half);
    return Passage(miss, start, max(min(reach - (start - eye), half - start), 0.0));
}

fn height_at(air: Air, miss: f32, along: f32) -> f32 {
    return max(sqrt(miss + along * along) - air.radius, 0.0);
}

// The share of light that gets through so many metres of air at its densest.
fn transmitted(air: Air, metres: vec2f) -> vec3f {
    return exp(-air.extinction * metres.x - air.haze * metres.y);
}

// The share of light that gets through a passage, as if each half of it climbed evenly.
fn clearness(air: Air, way: Passage) -> vec3f {
    let along = way.start + way.length * vec3f(0.0, 0.5, 1.0);
    let height = max(sqrt(way.miss + along * along) - air.radius, vec3f());
    let ends = height.xxzz / air.heights.xyxy;
    let middle = height.y / air.heights;
    let density = exp(-middle).xyxy;
    let climb = ends - middle.xyxy;
    let mean = select((density - exp(-ends)) / climb, density, abs(climb) < vec4f(0.004));
    return transmitted(air, 0.5 * way.length * (mean.xy + mean.zw));
}

// The share of the sun's light that reaches a height, where `rise` is the sine of its elevation. The
// air along its way follows from Chapman's function.
fn sunshine(air: Air, height: f32, rise: f32) -> vec3f {
    let out = air.radius + height;
    let grazing = sqrt(0.5 * PI * out / air.heights);
    let upward = exp(-height / air.heights) * grazing / ((grazing - 1.0) * abs(rise) + 1.0);
    // A ray from below the level dips to its lowest point first.
    let lowest = height - out * rise * rise / (1.0 + sqrt(saturate(1.0 - rise * rise)));
    let whole = 2.0 * sqrt(0.5 * PI * air.radius / air.heights) * exp(-max(lowest, 0.0) / air.heights);
    let metres = select(max(whole - upward, upward), upward, rise >= 0.0) * air.heights;
    let unhidden = select(smoothstep(-0.0003, 0.0, lowest / air.radius), 1.0, rise >= 0.0);
    return transmitted(air, metres) * unhidden;
}
