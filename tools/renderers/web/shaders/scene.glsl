// What every shader starts with. Positions are metres from the eye, along the axes of its space.

precision highp float;
precision highp int;

struct Sun {
    vec4 toward;
    vec4 color;
};

struct Lamp {
    vec3 position;
    float inverseRangeSquared;
    // The cone's falloff is `cosine * coneScale + coneOffset`, clamped.
    vec3 direction;
    float coneScale;
    vec3 color;
    float coneOffset;
};

// lighting.js fills it.
layout(std140) uniform Scene {
    vec3 right;
    float spreadAcross;
    vec3 above;
    float spreadUp;
    vec3 ahead;
    float near;
    vec3 skyColor;
    float stars;
    vec3 horizonColor;
    float lampCount;
    vec3 groundColor;
    // The share of light that a metre of flat air scatters.
    float fog;
    vec3 up;
    float altitude;
    // The same for round air at its ground, and the heights over which it thins.
    vec3 airScattering;
    float airHeight;
    float hazeScattering;
    float hazeHeight;
    float airRadius;
    vec4 rootFromEye;
    vec2 pictureSize;
    vec4 sunAxes[3];
    // The middle of each along the sun's axes, and its radius.
    vec4 cascades[CASCADES];
    Sun suns[MAX_SUNS];
    Lamp lamps[MAX_LAMPS];
};

vec3 rotate(vec4 q, vec3 v) {
    vec3 twice = 2.0 * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
}

vec4 project(vec3 position) {
    float depth = dot(ahead, position);
    // The far plane stays a little short of infinity, so that rounding clips nothing.
    return vec4(dot(right, position) / spreadAcross, dot(above, position) / spreadUp, 0.999 * depth - 2.0 * near, depth);
}

// From -1 to 1 across a cascade, and away from the sun.
vec3 inCascade(vec3 position, int index) {
    vec3 along = vec3(dot(sunAxes[0].xyz, position), dot(sunAxes[1].xyz, position), dot(sunAxes[2].xyz, position));
    return (along - cascades[index].xyz) / (cascades[index].w * vec3(1.0, 1.0, -float(SHADOW_DEPTH)));
}

#ifdef FRAGMENT

// WebGL has no reversed depth everywhere. A logarithm tells apart 3 parts in a million at any distance.
float depthOf(vec3 position) {
    return log2(1.0 + max(dot(ahead, position), 0.0) / near) / 72.0;
}

// The ACES curve in Krzysztof Narkowicz's fit, as the stock renderer has it, and then sRGB's.
vec3 display(vec3 light) {
    vec3 x = clamp(light, 0.0, 1e3) * 0.723;
    vec3 film = clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
    return mix(1.055 * pow(film, vec3(1.0 / 2.4)) - 0.055, film * 12.92, lessThan(film, vec3(0.0031308)));
}

// What is seen along a direction whose upward part is `rise`.
vec3 skyRadiance(float rise) {
    float level = 1.0 - abs(rise);
    return mix(rise >= 0.0 ? skyColor : groundColor, horizonColor, level * level * level * level);
}

#ifdef AIR

// The metres of ground-level air between a height and space, along a ray that climbs by `rise`.
float column(float height, float rise, float thinning) {
    float level = sqrt(1.57 * airRadius / thinning);
    float slant = level / ((level - 1.0) * abs(rise) + 1.0);
    if (rise < 0.0) slant = 2.0 * level * exp(min(0.5 * rise * rise * airRadius / thinning, 30.0)) - slant;
    return thinning * exp(-height / thinning) * slant;
}

// The share of the first sun's light that reaches a height, where `upward` is up.
vec3 daylight(float height, vec3 upward) {
    float rise = dot(upward, suns[0].toward.xyz);
    return exp(-airScattering * column(height, rise, airHeight) - hazeScattering * column(height, rise, hazeHeight));
}

// What is left of `light` from `metres` along a ray, and what the air adds on the way.
vec3 throughAir(vec3 light, vec3 ray, float metres) {
    float rise = dot(ray, up), away = airRadius + altitude, top = airRadius + 8.0 * airHeight;
    float nearest = -rise * away, missed = away * length(cross(ray, up));
    if (missed >= top) return light;
    float chord = sqrt((top - missed) * (top + missed));
    float from = max(nearest - chord, 0.0), to = min(nearest + chord, metres);
    if (missed < airRadius && rise < 0.0) {
        to = min(to, max(nearest - sqrt((airRadius - missed) * (airRadius + missed)), altitude));
    }
    if (to <= from) return light;

    float toward = dot(ray, suns[0].toward.xyz);
    vec3 airShare = airScattering * (0.19 * (1.0 + toward * toward)) * mix(2.6, 1.3, min(altitude / (6.0 * airHeight), 1.0));
    float hazeShare = hazeScattering * 0.12 / pow(1.49 - 1.4 * toward, 1.5);
    vec3 clear = vec3(1.0), added = vec3(0.0);
    for (float index = 0.0; index < 8.0; index++) {
        // From within the air, steps start short, where it is thickest.
        vec3 shares = (index + vec3(0.0, 0.5, 1.0)) / 8.0;
        vec3 along = mix(vec3(from), vec3(to), from > 0.0 ? shares : shares * shares);
        vec3 place = up * away + ray * along.y;
        float height = max(length(place) - airRadius, 0.0);
        vec2 amount = exp(-height / vec2(airHeight, hazeHeight)) * (along.z - along.x);
        vec3 depth = max(airScattering * amount.x + hazeScattering * amount.y, 1e-4), passed = exp(-depth);
        added += clear * (1.0 - passed) / depth * (airShare * amount.x + hazeShare * amount.y) * daylight(height, normalize(place));
        clear *= passed;
    }
    return light * clear + added * suns[0].color.rgb;
}

#endif
#endif
