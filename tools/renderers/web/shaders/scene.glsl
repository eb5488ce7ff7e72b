// The prelude of every shader. Positions are in metres from the camera, along the axes of its space.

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

// lighting.js fills this block.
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
    // The scattering coefficient of a flat atmosphere, per metre.
    float fog;
    vec3 up;
    float altitude;
    // The scattering coefficients of a round atmosphere at the ground, and its scale heights.
    vec3 airScattering;
    float airHeight;
    float hazeScattering;
    float hazeHeight;
    float airRadius;
    // The planet's axis. Its squared length is the fraction by which lengths along it are stretched.
    vec3 airStretch;
    vec4 starsFromEye;
    vec2 pictureSize;
    vec4 sunAxes[3];
    // Each cascade's centre along the sun's axes, and its radius.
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

// Returns a position in a cascade's clip space: -1 to 1 across it, with depth increasing away from the sun.
vec3 inCascade(vec3 position, int index) {
    vec3 along = vec3(dot(sunAxes[0].xyz, position), dot(sunAxes[1].xyz, position), dot(sunAxes[2].xyz, position));
    return (along - cascades[index].xyz) / (cascades[index].w * vec3(1.0, 1.0, -float(SHADOW_DEPTH)));
}

#ifdef FRAGMENT

// Logarithmic depth, since reversed depth isn't always available. It resolves 3 parts in a million at any distance.
float depthOf(vec3 position) {
    return log2(1.0 + max(dot(ahead, position), 0.0) / near) / 72.0;
}

// Tone maps with Krzysztof Narkowicz's fit of the ACES curve, as the stock renderer does, and encodes as sRGB.
vec3 toneMap(vec3 light) {
    vec3 x = clamp(light, 0.0, 1e3) * 0.723;
    vec3 film = clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
    return mix(1.055 * pow(film, vec3(1.0 / 2.4)) - 0.055, film * 12.92, lessThan(film, vec3(0.0031308)));
}

// Returns the sky's radiance along a direction whose upward component is `rise`.
vec3 skyRadiance(float rise) {
    float level = 1.0 - abs(rise);
    return mix(rise >= 0.0 ? skyColor : groundColor, horizonColor, level * level * level * level);
}

#ifdef AIR

// Maps a vector to the atmosphere's model, in which a flattened planet is a sphere.
vec3 stretched(vec3 vector) {
    return vector + airStretch * dot(airStretch, vector);
}

// Returns the optical depth from a height to space, in metres of ground-level air, along a ray that climbs by `rise`.
float opticalDepth(float height, float rise, float scaleHeight) {
    float level = sqrt(1.57 * airRadius / scaleHeight);
    float slant = level / ((level - 1.0) * abs(rise) + 1.0);
    if (rise < 0.0) slant = 2.0 * level * exp(min(0.5 * rise * rise * airRadius / scaleHeight, 30.0)) - slant;
    return scaleHeight * exp(-height / scaleHeight) * slant;
}

// Returns the transmittance of the first sun's light to a height, where `upward` is up.
vec3 sunTransmittance(float height, vec3 upward) {
    float rise = dot(upward, normalize(stretched(suns[0].toward.xyz)));
    return exp(-airScattering * opticalDepth(height, rise, airHeight) - hazeScattering * opticalDepth(height, rise, hazeHeight));
}

// Applies aerial perspective to `light` from `metres` along a ray: extinction and in-scattering.
vec3 aerialPerspective(vec3 light, vec3 direction, float metres) {
    vec3 ray = normalize(stretched(direction));
    metres *= length(stretched(direction));
    float rise = dot(ray, up), away = airRadius + altitude, top = airRadius + 8.0 * airHeight;
    float nearest = -rise * away, missed = away * length(cross(ray, up));
    if (missed >= top) return light;
    float chord = sqrt((top - missed) * (top + missed));
    float from = max(nearest - chord, 0.0), to = min(nearest + chord, metres);
    if (missed < airRadius && rise < 0.0) {
        to = min(to, max(nearest - sqrt((airRadius - missed) * (airRadius + missed)), altitude));
    }
    if (to <= from) return light;

    float toward = dot(direction, suns[0].toward.xyz);
    vec3 airShare = airScattering * (0.19 * (1.0 + toward * toward)) * mix(2.6, 1.3, min(altitude / (6.0 * airHeight), 1.0));
    float hazeShare = hazeScattering * 0.12 / pow(1.49 - 1.4 * toward, 1.5);
    vec3 transmittance = vec3(1.0), inScattered = vec3(0.0);
    for (float index = 0.0; index < 8.0; index++) {
        // Inside the atmosphere the first steps are short, because the air is densest there.
        vec3 shares = (index + vec3(0.0, 0.5, 1.0)) / 8.0;
        vec3 along = mix(vec3(from), vec3(to), from > 0.0 ? shares : shares * shares);
        vec3 place = up * away + ray * along.y;
        float height = max(length(place) - airRadius, 0.0);
        vec2 amount = exp(-height / vec2(airHeight, hazeHeight)) * (along.z - along.x);
        vec3 depth = max(airScattering * amount.x + hazeScattering * amount.y, 1e-4), passed = exp(-depth);
        inScattered += transmittance * (1.0 - passed) / depth * (airShare * amount.x + hazeShare * amount.y) * sunTransmittance(height, normalize(place));
        transmittance *= passed;
    }
    return light * transmittance + inScattered * suns[0].color.rgb;
}

#endif
#endif
