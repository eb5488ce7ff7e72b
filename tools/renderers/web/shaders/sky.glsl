// The sky, drawn as one full-screen triangle at the far plane.

#ifdef VERTEX

out vec3 direction;

void main() {
    vec2 screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    direction = ahead + right * (screen.x * spreadAcross) + above * (screen.y * spreadUp);
    gl_Position = vec4(screen, 1.0, 1.0);
}

#else

in vec3 direction;

out vec4 pixel;

// Hashes a cell to three numbers from 0 to 1.
vec3 hash(ivec3 cell) {
    uvec3 v = uvec3(cell + 4096) * 1664525u + 1013904223u;
    v += v.yzx * v.zxy;
    v ^= v >> 16u;
    v += v.yzx * v.zxy;
    return vec3(v >> 8u) / 16777216.0;
}

// Each grid cell that the unit sphere passes through may hold a star.
vec3 starlight(vec3 ray, float pixelAngle) {
    vec3 at = rotate(starsFromEye, ray), cell = floor(at * 40.0), random = hash(ivec3(cell));
    vec3 star = (cell + 0.25 + 0.5 * hash(ivec3(cell) + 999)) / 40.0;
    float off = length(at - normalize(star)) / pixelAngle;
    float brightness = floor(normalize(star) * 40.0) == cell ? 0.02 + 1.5 * pow(random.x, 14.0) : 0.0;
    return mix(vec3(1.0, 0.8, 0.6), vec3(0.7, 0.8, 1.0), random.y) * brightness * exp(-1.5 * off * off);
}

void main() {
    vec3 ray = normalize(direction), light = skyRadiance(clamp(dot(ray, up), -1.0, 1.0));
    float pixelAngle = length(dFdy(ray)), night = stars;
#if defined(SKY) && defined(SUN)
    // A flat atmosphere is drawn in the environment's colours, which darken as the sun sets.
    float day = smoothstep(-0.12, 0.08, dot(up, suns[0].toward.xyz));
    light *= mix(0.02, 1.0, day);
    night *= 1.0 - smoothstep(0.0, 0.3, day);
#elif defined(AIR)
    light = vec3(0.0);
#else
    if (stars > 0.0) light = vec3(0.0);
#endif
#ifdef SUN
    float off = length(ray - suns[0].toward.xyz);
    light += suns[0].color.rgb * (20.0 * smoothstep(0.008 + pixelAngle, 0.008, off) + 0.6 * exp(-60.0 * off));
#endif
#ifdef AIR
    // Daylight drowns the stars.
    night *= exp(-60.0 * length(aerialPerspective(vec3(0.0), ray, 1e30)));
#endif
    if (night > 0.01) light += starlight(ray, pixelAngle) * night;
#ifdef AIR
    light = aerialPerspective(light, ray, 1e30);
#endif
    // Dithering hides the banding of a shallow gradient.
    pixel = vec4(toneMap(light) + (hash(ivec3(gl_FragCoord.xy, 0)).x - 0.5) / 255.0, 1.0);
}

#endif
