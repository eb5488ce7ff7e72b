// Meshes, in glTF's metallic-roughness model. With CASTER it draws only their depth from the sun.

#ifdef VERTEX

layout(location = 0) in vec3 vertexPosition;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
layout(location = 4) in vec4 vertexColor;
layout(location = 5) in vec3 offset;
layout(location = 6) in vec4 rotation;
layout(location = 7) in vec3 scale;
layout(location = 8) in vec4 tint;

// The eye, from the corner of the instances' cell.
uniform vec3 eye;
// From the axes of their space to those of the eye's.
uniform vec4 turn;
uniform mat4 modelFromMesh;
uniform int cascade;

out vec3 interpolated;
flat out vec3 corner;
flat out vec3 cornerNormal;
out vec3 normal;
out vec4 uv;
out vec4 color;

void main() {
    // The eye comes off first, so that what is near it keeps all its bits.
    vec3 position = rotate(turn, (offset - eye) + rotate(rotation, scale * (modelFromMesh * vec4(vertexPosition, 1.0)).xyz));
    vec3 stretch = scale / max(max(abs(scale.x), abs(scale.y)), abs(scale.z));
    vec3 inModel = transpose(inverse(mat3(modelFromMesh))) * vertexNormal;
    normal = rotate(turn, rotate(rotation, normalize(inModel / stretch)));
    interpolated = corner = position;
    cornerNormal = normal;
    uv = vec4(uv0, uv1);
    color = vertexColor * tint;
    gl_PointSize = 2.0;
#ifdef CASTER
    gl_Position = vec4(inCascade(position, cascade), 1.0);
#else
    gl_Position = project(position);
#endif
}

#else

in vec3 interpolated;
flat in vec3 corner;
flat in vec3 cornerNormal;
in vec3 normal;
in vec4 uv;
in vec4 color;

uniform vec4 turn;
uniform vec4 baseColor;
// The emissive colour, and alpha's cut-off.
uniform vec4 glow;
// Metallic, roughness, normal scale and occlusion strength.
uniform vec4 finish;
// The eye's place in the pattern, and its squares to the metre.
uniform vec4 checker;
// Base colour, metal and roughness, normal, occlusion and emissive.
uniform sampler2D map0, map1, map2, map3, map4;
// The rows of each map's transform. The last of the first is 1 if it reads the second coordinates.
uniform vec4 mapping0[2], mapping1[2], mapping2[2], mapping3[2], mapping4[2];

vec3 position;

vec2 mapped(vec4 rows[2]) {
    vec3 chosen = vec3(rows[0].w > 0.0 ? uv.zw : uv.xy, 1.0);
    return vec2(dot(rows[0].xyz, chosen), dot(rows[1].xyz, chosen));
}

vec4 paint() {
    vec4 result = baseColor * clamp(color, 0.0, 1.0);
#ifdef MAP_0
    result *= texture(map0, mapped(mapping0));
#endif
#ifdef CHECKER
    vec4 back = vec4(-turn.xyz, turn.w);
    vec3 along = rotate(back, position) * checker.w, width = max(fwidth(along), 1e-4), at = along + checker.xyz;
    // The mean of a square wave over the pixel. The axis that the surface faces is left out.
    vec3 wave = 2.0 * (abs(fract((at - 0.5 * width) * 0.5) - 0.5) - abs(fract((at + 0.5 * width) * 0.5) - 0.5)) / width;
    vec3 facing = abs(rotate(back, normal)) * vec3(1.0, 1.02, 1.01);
    wave = mix(wave, vec3(1.0), greaterThanEqual(facing, max(facing.yzx, facing.zxy)));
    result.rgb *= 1.0 - 0.16 * clamp(0.5 - 0.5 * wave.x * wave.y * wave.z, 0.0, 1.0);
#endif
    return result;
}

#ifdef CASTER

void main() {
#ifdef MASK
    position = interpolated;
    if (paint().a < glow.w) discard;
#endif
}

#else

uniform highp sampler2DArrayShadow shadows;

out vec4 pixel;

struct Surface {
    vec3 normal;
    vec3 toEye;
    vec3 diffuse;
    vec3 specular;
    float roughness;
};

// Tangents come from how the coordinates change across the screen.
vec3 bumped(vec3 plain, float side) {
    vec2 at = mapped(mapping2), across = dFdx(at), down = dFdy(at);
    vec3 bump = texture(map2, at).xyz * 2.0 - 1.0;
    float handed = sign(across.x * down.y - down.x * across.y);
    vec3 alongU = (dFdx(position) * down.y - dFdy(position) * across.y) * handed;
    vec3 alongV = (dFdy(position) * across.x - dFdx(position) * down.x) * handed;
    vec3 level = alongU - plain * dot(plain, alongU);
    vec3 tangent = level * inversesqrt(max(dot(level, level), 1e-36));
    vec3 sideways = cross(plain, tangent);
    // A map's Y is up the image, and v runs down it.
    vec3 bitangent = sideways * -sign(dot(sideways, alongV));
    return normalize((tangent * bump.x + bitangent * bump.y) * finish.z * side + plain * bump.z);
}

// What a light of colour 1 adds: Lambert, and GGX with height-correlated Smith shadowing.
vec3 reflected(Surface surface, vec3 toLight) {
    vec3 halfway = normalize(surface.toEye + toLight);
    float lit = max(dot(surface.normal, toLight), 0.0), seen = max(dot(surface.normal, surface.toEye), 1e-4);
    float alpha = surface.roughness * surface.roughness, aligned = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
    vec3 fresnel = mix(surface.specular, vec3(1.0), pow(clamp(1.0 - dot(surface.toEye, halfway), 0.0, 1.0), 5.0));
    return (surface.diffuse * (1.0 - fresnel) + fresnel * spread * spread * 0.5 / mix(2.0 * lit * seen, lit + seen, alpha)) * lit;
}

vec3 fromSky(Surface surface) {
    float rise = dot(surface.normal, up), seen = clamp(dot(surface.normal, surface.toEye), 0.0, 1.0);
    float even = 0.375 + 0.09 * rise * rise, odd = 0.465 * rise;
    vec3 around = skyColor * (even + odd) + groundColor * (even - odd) + horizonColor * (1.0 - 2.0 * even);
    vec3 mirrored = skyRadiance(clamp(2.0 * seen * rise - dot(surface.toEye, up), -1.0, 1.0));
    vec3 fresnel = mix(surface.specular, max(vec3(1.0 - surface.roughness), surface.specular), pow(1.0 - seen, 5.0));
    return surface.diffuse * (1.0 - fresnel) * around + mix(mirrored, around, surface.roughness * (2.0 - surface.roughness)) * fresnel;
}

// The share of the first sun that no caster hides.
float sunlight(vec3 plain) {
    for (int index = 0; index < CASCADES; index++) {
        float texel = 2.0 / float(textureSize(shadows, 0).x);
        vec3 at = inCascade(position + plain * (1.5 * texel * cascades[index].w), index);
        float edge = max(max(abs(at.x), abs(at.y)), abs(at.z));
        if (edge > 0.98) continue;
        float share = 0.0;
        for (int tap = 0; tap < 4; tap++) {
            vec2 shifted = at.xy + (vec2(tap & 1, tap >> 1) - 0.5) * texel;
            share += 0.25 * texture(shadows, vec4(shifted * 0.5 + 0.5, index, at.z * 0.5 + 0.5));
        }
        return index == CASCADES - 1 ? mix(share, 1.0, smoothstep(0.8, 0.98, edge)) : share;
    }
    return 1.0;
}

vec3 shade(vec3 base, vec3 ray) {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 plain = normalize(normal) * side, light = glow.rgb;
    vec2 metalRough = finish.xy;
    float open = 1.0;
#ifdef MAP_1
    metalRough *= texture(map1, mapped(mapping1)).bg;
#endif
#ifdef MAP_3
    open = mix(1.0, texture(map3, mapped(mapping3)).r, finish.w);
#endif
#ifdef MAP_4
    light *= texture(map4, mapped(mapping4)).rgb;
#endif
    Surface surface = Surface(plain, -ray, base * (1.0 - metalRough.x), mix(vec3(0.04), base, metalRough.x), clamp(metalRough.y, 0.06, 1.0));
#ifdef MAP_2
    surface.normal = bumped(plain, side);
#endif
    light += fromSky(surface) * open;
#ifdef SUN
    vec3 sun = suns[0].color.rgb;
#ifdef AIR
    vec3 place = up * (airRadius + altitude) + position;
    float height = max(length(place) - airRadius, 0.0);
    if (height < 20.0 * airHeight) {
        vec3 upward = normalize(place);
        float day = smoothstep(-0.15, 0.3, dot(upward, suns[0].toward.xyz)) * (0.6 + 0.4 * dot(surface.normal, upward));
        light += surface.diffuse * sun * (1.0 - exp(-airScattering * airHeight * exp(-height / airHeight))) * day * open;
        sun *= daylight(height, upward);
    }
#endif
    light += reflected(surface, suns[0].toward.xyz) * sun * sunlight(plain);
#endif
#ifdef SUNS
    light += reflected(surface, suns[1].toward.xyz) * suns[1].color.rgb;
#endif
#ifdef LAMPS
    for (int index = 0; index < int(lampCount); index++) {
        vec3 apart = lamps[index].position - position;
        float squared = max(dot(apart, apart), 1e-6), reach = squared * lamps[index].inverseRangeSquared;
        if (reach >= 1.0) continue;
        vec3 toLight = apart * inversesqrt(squared);
        float cone = clamp(dot(-toLight, lamps[index].direction) * lamps[index].coneScale + lamps[index].coneOffset, 0.0, 1.0);
        light += reflected(surface, toLight) * lamps[index].color * ((1.0 - reach * reach) * cone * cone / squared);
    }
#endif
    return light;
}

// A rasteriser rounds corners to a fraction of a pixel, which at 20 km is metres. So on a flat face that
// reaches far beyond this pixel, the position is where the pixel's ray meets the face.
vec3 truePosition() {
    vec2 screen = gl_FragCoord.xy / pictureSize * 2.0 - 1.0;
    vec3 ray = ahead + right * (screen.x * spreadAcross) + above * (screen.y * spreadUp);
    float depth = dot(cornerNormal, corner) / dot(cornerNormal, ray), span = distance(corner, interpolated);
    bool isFlat = abs(dot(cornerNormal, interpolated - corner)) < 1e-5 * span;
    return isFlat && depth > 0.0 && span > 10.0 * depth ? ray * depth : interpolated;
}

void main() {
    position = truePosition();
    vec4 base = paint();
    // Scaled down first, since the square of a great distance is too much for a float.
    float depth = max(dot(ahead, position), near), metres = length(position / depth) * depth;
    vec3 ray = position / metres, light = base.rgb;
#ifndef UNLIT
    light = shade(base.rgb, ray);
#endif
#ifdef MASK
    if (base.a < glow.w) discard;
#endif
#ifdef AIR
    light = throughAir(light, ray, metres);
#endif
    light = mix(horizonColor, light, exp(-fog * metres));
#ifdef BLEND
    pixel = vec4(display(light), base.a);
#else
    pixel = vec4(display(light), 1.0);
#endif
    gl_FragDepth = depthOf(position);
}

#endif
#endif
