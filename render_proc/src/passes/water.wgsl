// The effect of water on the light that passes through it: absorption, scattering, and its surface from either side.

// The number of slots for water in this frame.
override WATERS: u32;

// The metres over which a planet's sea fades into its tiles.
const SEA_FADE = vec2f(4e3, 16e3);
// A distance that is beyond any water.
const BEYOND = 1e9;
// The reflectance of the surface from straight above, and the square of water's refractive index.
const WATER_F0 = 0.02;
const INDEX_SQUARED = 1.78;

// Its own axes have Y up, with the surface at 0.
struct Water {
    from_eye: vec4f,
    eye: vec3f,
    // One over the surface's radius.
    curvature: f32,
    // Half its width along X and Z, and its depth.
    half: vec3f,
    // Metres from the eye within which there is none.
    near: f32,
    color: vec3f,
    // Per metre.
    extinction: vec3f,
    // Eight sine waves: their wave numbers along X and Z, their amplitudes, and their phases beneath the eye.
    along_x: array<vec4f, 2>,
    along_z: array<vec4f, 2>,
    amplitudes: array<vec4f, 2>,
    phases: array<vec4f, 2>,
}

// What reaches the eye along a ray.
struct Seen {
    light: vec3f,
    // The fraction of the sky behind it that is hidden.
    cover: f32,
    // Metres to what the light comes from, for the haze.
    distance: f32,
}

// Returns the waves' slopes along X and Z, their height, and the variance of the slopes that are too fine for a pixel of
// this `footprint`.
fn waves_at(water: Water, at: vec2f, footprint: f32) -> vec4f {
    var sum = vec4f();
    for (var group = 0u; group < 2u; group++) {
        let x = select(water.along_x[0], water.along_x[1], group == 1u);
        let z = select(water.along_z[0], water.along_z[1], group == 1u);
        let whole = select(water.amplitudes[0], water.amplitudes[1], group == 1u);
        // Each group is bent by the one before, which hides their repeating.
        let bend = 9.0 * sum.xy;
        let phase = select(water.phases[0], water.phases[1], group == 1u) + x * at.x + z * at.y + vec4f(bend, -bend.yx);
        let squared = x * x + z * z;
        let amplitude = whole * saturate(1.3 - squared * footprint * footprint * 0.5);
        let slope = amplitude * cos(phase);
        sum += vec4f(dot(slope, x), dot(slope, z), dot(amplitude, sin(phase)),
            0.5 * dot(whole * whole - amplitude * amplitude, squared));
    }
    return sum;
}

// Returns the distances at which a ray passes the surface on its way in and out. It is inside between them.
fn surface_crossings(water: Water, ray: vec3f) -> vec2f {
    let lift = water.eye.y * water.curvature;
    let b = ray.y * (1.0 + lift);
    let c = water.eye.y * (1.0 + 0.5 * lift);
    let discriminant = b * b - 2.0 * water.curvature * c;
    let q = -0.5 * (b + select(-1.0, 1.0, b >= 0.0) * sqrt(max(discriminant, 1e-30)));
    let roots = vec2f(2.0 * q / water.curvature, c / q);
    return select(vec2f(BEYOND, -BEYOND), vec2f(min(roots.x, roots.y), max(roots.x, roots.y)), discriminant > 0.0);
}

// The same for its walls and its floor.
fn wall_crossings(water: Water, ray: vec3f) -> vec2f {
    let step = 1.0 / select(ray, vec3f(1e-9), abs(ray) < vec3f(1e-9));
    let low = (-water.half - water.eye) * step;
    let high = (vec3f(water.half.x, BEYOND, water.half.z) - water.eye) * step;
    let enters = min(low, high);
    let leaves = max(low, high);
    return vec2f(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
}

fn fresnel_of_water(cosine: f32) -> f32 {
    let grazing = 1.0 - saturate(cosine);
    return mix(WATER_F0, 1.0, grazing * grazing * grazing * grazing * grazing);
}

// Returns what is seen through one body of water. `deep` is the colour of water that has no bed, with 1 in its w.
fn through_water(water: Water, behind: Seen, eye_ray: vec3f, day: Daylight, deep: vec4f) -> Seen {
    let ray = rotate(water.from_eye, eye_ray);
    let walls = wall_crossings(water, ray);
    var surface = surface_crossings(water, ray);
    let is_below = water.eye.y < 0.0;
    let reach = clamp(select(surface.x, surface.y, is_below), 0.0, 1e5);
    let steepness = max(abs(ray.y), 0.02);
    let waves = waves_at(water, ray.xz * reach, reach * lighting.pixel_angle * inverseSqrt(steepness));
    // The waves move the waterline on whatever stands in them.
    let shift = clamp(waves.z / steepness, -0.5 * reach, 0.5 * reach);
    surface += select(vec2f(-shift, 0.0), vec2f(0.0, shift), is_below);

    let distance = mix(behind.distance, BEYOND, deep.w);
    let enters = max(max(surface.x, walls.x), water.near);
    let leaves = min(min(surface.y, walls.y), distance);
    let path = max(leaves - enters, 0.0);
    let heights = min(water.eye.y + ray.y * vec2f(enters, leaves)
        + 0.5 * water.curvature * vec2f(enters, leaves) * vec2f(enters, leaves), vec2f());

    let back = vec4f(-water.from_eye.xyz, water.from_eye.w);
    let up = rotate(back, vec3f(0.0, 1.0, 0.0));
    let normal = rotate(back, normalize(vec3f(-waves.x, 1.0, -waves.y)));
    var daylight = sky_irradiance(day.environment, 1.0);
    if SUNS > 0u {
        daylight += lighting.suns[0].color * day.sun_transmittance * saturate(dot(up, lighting.suns[0].toward));
    }
    // Daylight fades on its way down, both to what is behind and to the water that scatters it.
    let sight = min(path, 1.0 / water.extinction.g);
    let scattered = mix(water.color, deep.rgb, deep.w) * daylight
        * exp(0.35 * water.extinction * min(heights.x + ray.y * sight * f32(is_below), 0.0));
    var kept = exp(-water.extinction * (path - 0.5 * heights.y));
    var added = scattered * (1.0 - exp(-water.extinction * path));

    // From below, the surface is a mirror outside Snell's window.
    let cosine = dot(normal, eye_ray);
    let refracted = sqrt(max(1.0 - INDEX_SQUARED * (1.0 - cosine * cosine), 0.0));
    let mirror = fresnel_of_water(refracted) * f32(leaves == surface.y);
    added += kept * mirror * scattered * (2.0 + 5.0 * (waves.x + waves.y));
    kept *= 1.0 - mirror;

    // From above it reflects the sky and the sun, and foams where it is very shallow.
    let is_entered = f32(enters == surface.x);
    let roughness = sqrt(sqrt(0.0004 + 2.0 * waves.w));
    let reflectance = fresnel_of_water(max(-cosine, 0.0) + 0.5 * roughness * roughness) * is_entered;
    let mirrored = abs(dot(reflect(eye_ray, normal), day.up)) + 0.5 * roughness * roughness;
    var reflected = sky_radiance(day.environment, min(mirrored, 1.0)) * reflectance;
    if SUNS > 0u {
        let glossy = Surface(normal, vec3f(), vec3f(WATER_F0), roughness, 1.0, vec3f());
        reflected += sun_light(glossy, -eye_ray, eye_ray * enters, lighting.suns[0]) * day.sun_transmittance * is_entered;
    }
    let crest = water.amplitudes[0].x;
    let foam = 0.35 * is_entered * saturate(1.0 - path * steepness / (1.5 * crest + 1e-6)) * f32(leaves == distance);
    added = mix(added * (1.0 - reflectance) + reflected, daylight * 0.8, foam);
    kept *= (1.0 - reflectance) * (1.0 - foam);

    let fade = f32(water.curvature > 1e-11) * smoothstep(SEA_FADE.x, SEA_FADE.y, enters);
    let share = f32(path > 0.0) * (1.0 - fade);
    let seen = Seen(behind.light * kept + added, 1.0 - (1.0 - behind.cover) * kept.g, min(enters + 1e-3, behind.distance));
    return Seen(mix(behind.light, seen.light, share), mix(behind.cover, seen.cover, share),
        select(behind.distance, seen.distance, share > 0.5));
}

fn through_all_water(behind: Seen, ray: vec3f, day: Daylight, deep: vec4f) -> Seen {
    var seen = behind;
    if WATERS == 1u {
        seen = through_water(lighting.waters[0], seen, ray, day, deep);
    } else {
        for (var index = 0u; index < WATERS; index++) {
            seen = through_water(lighting.waters[index], seen, ray, day, deep);
        }
    }
    return seen;
}

@vertex
fn vertex_water(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return fullscreen_vertex(corner);
}

// Draws the water that has only the sky behind it.
@fragment
fn fragment_water(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let screen = pixel.xy * lighting.strips_per_pixel * (2.0 / f32(STRIPS)) - 1.0;
    let ray = normalize(lighting.ray_from_screen * vec3f(screen.x, -screen.y, 1.0));
    var is_wet = false;
    for (var index = 0u; index < WATERS; index++) {
        let water = lighting.waters[index];
        let along = rotate(water.from_eye, ray);
        let surface = surface_crossings(water, along);
        let walls = wall_crossings(water, along);
        is_wet |= max(max(surface.x, walls.x), 0.0) < min(surface.y, walls.y);
    }
    if !is_wet {
        discard;
    }
    let seen = through_all_water(Seen(vec3f(), 0.0, BEYOND), ray, daylight_at(vec3f()), vec4f());
    let hazy = apply_aerial_perspective(seen.light / max(seen.cover, 1e-4), ray * seen.distance);
    return vec4f(limit_radiance(hazy), 1.0) * seen.cover;
}
