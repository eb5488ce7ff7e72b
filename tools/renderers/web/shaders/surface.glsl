// Meshes, shaded with glTF's metallic-roughness model. With CASTER defined, it draws only their shadow depth.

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

// The camera's position, relative to the corner of the instances' cell.
uniform vec3 eye;
// The rotation from the instances' space to the camera's.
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
    // The camera's position is subtracted first, so that nearby geometry keeps full precision.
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
// The camera's phase in the checker pattern, and the squares per metre.
uniform vec4 checker;
// Base colour, metal and roughness, normal, occlusion and emissive.
uniform sampler2D map0, map1, map2, map3, map4;
// The two rows of each map's UV transform. The first row's w is 1 if the map uses the second UV set.
uniform vec4 mapping0[2], mapping1[2], mapping2[2], mapping3[2], mapping4[2];

vec3 position;

vec2 transformUv(vec4 rows[2]) {
    vec3 chosen = vec3(rows[0].w > 0.0 ? uv.zw : uv.xy, 1.0);
    return vec2(dot(rows[0].xyz, chosen), dot(rows[1].xyz, chosen));
}

vec4 surfaceColor() {
    vec4 result = baseColor * clamp(color, 0.0, 1.0);
#ifdef MAP_0
    result *= texture(map0, transformUv(mapping0));
#endif
#ifdef CHECKER
    vec4 back = vec4(-turn.xyz, turn.w);
    vec3 along = rotate(back, position) * checker.w, width = max(fwidth(along), 1e-4), at = along + checker.xyz;
    // This box-filters a square wave over the pixel. The axis that the surface faces is left out.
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
    if (surfaceColor().a < glow.w) discard;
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

// Applies the normal map. Tangents are derived from the screen-space derivatives of the UVs.
vec3 mappedNormal(vec3 geometricNormal, float side) {
    vec2 at = transformUv(mapping2), across = dFdx(at), down = dFdy(at);
    vec3 bump = texture(map2, at).xyz * 2.0 - 1.0;
    float handed = sign(across.x * down.y - down.x * across.y);
    vec3 alongU = (dFdx(position) * down.y - dFdy(position) * across.y) * handed;
    vec3 alongV = (dFdy(position) * across.x - dFdx(position) * down.x) * handed;
    vec3 level = alongU - geometricNormal * dot(geometricNormal, alongU);
    vec3 tangent = level * inversesqrt(max(dot(level, level), 1e-36));
    vec3 sideways = cross(geometricNormal, tangent);
    // A map's Y is up the image, and v runs down it.
    vec3 bitangent = sideways * -sign(dot(sideways, alongV));
    return normalize((tangent * bump.x + bitangent * bump.y) * finish.z * side + geometricNormal * bump.z);
}

// The BRDF times the cosine term: Lambert, and GGX with height-correlated Smith shadowing.
vec3 directLight(Surface surface, vec3 toLight) {
    vec3 halfway = normalize(surface.toEye + toLight);
    float nDotL = max(dot(surface.normal, toLight), 0.0), nDotV = max(dot(surface.normal, surface.toEye), 1e-4);
    float alpha = surface.roughness * surface.roughness, nDotH = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float spread = alpha / (nDotH * nDotH * (alpha * alpha - 1.0) + 1.0);
    vec3 fresnel = mix(surface.specular, vec3(1.0), pow(clamp(1.0 - dot(surface.toEye, halfway), 0.0, 1.0), 5.0));
    return (surface.diffuse * (1.0 - fresnel) + fresnel * spread * spread * 0.5 / mix(2.0 * nDotL * nDotV, nDotL + nDotV, alpha)) * nDotL;
}

vec3 ambientLight(Surface surface) {
    float rise = dot(surface.normal, up), nDotV = clamp(dot(surface.normal, surface.toEye), 0.0, 1.0);
    float even = 0.375 + 0.09 * rise * rise, odd = 0.465 * rise;
    vec3 around = skyColor * (even + odd) + groundColor * (even - odd) + horizonColor * (1.0 - 2.0 * even);
    vec3 mirrored = skyRadiance(clamp(2.0 * nDotV * rise - dot(surface.toEye, up), -1.0, 1.0));
    vec3 fresnel = mix(surface.specular, max(vec3(1.0 - surface.roughness), surface.specular), pow(1.0 - nDotV, 5.0));
    return surface.diffuse * (1.0 - fresnel) * around + mix(mirrored, around, surface.roughness * (2.0 - surface.roughness)) * fresnel;
}

// Returns the fraction of the first sun's light that is not shadowed.
float sunVisibility(vec3 geometricNormal) {
    for (int index = 0; index < CASCADES; index++) {
        float texel = 2.0 / float(textureSize(shadows, 0).x);
        vec3 at = inCascade(position + geometricNormal * (1.5 * texel * cascades[index].w), index);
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
    vec3 geometricNormal = normalize(normal) * side, light = glow.rgb;
    vec2 metalRough = finish.xy;
    float occlusion = 1.0;
#ifdef MAP_1
    metalRough *= texture(map1, transformUv(mapping1)).bg;
#endif
#ifdef MAP_3
    occlusion = mix(1.0, texture(map3, transformUv(mapping3)).r, finish.w);
#endif
#ifdef MAP_4
    light *= texture(map4, transformUv(mapping4)).rgb;
#endif
    Surface surface = Surface(geometricNormal, -ray, base * (1.0 - metalRough.x), mix(vec3(0.04), base, metalRough.x), clamp(metalRough.y, 0.06, 1.0));
#ifdef MAP_2
    surface.normal = mappedNormal(geometricNormal, side);
#endif
    light += ambientLight(surface) * occlusion;
#ifdef SUN
    vec3 sun = suns[0].color.rgb;
#ifdef AIR
    vec3 place = up * (airRadius + altitude) + stretched(position);
    float height = max(length(place) - airRadius, 0.0);
    if (height < 20.0 * airHeight) {
        vec3 upward = normalize(place);
        float day = smoothstep(-0.15, 0.3, dot(upward, suns[0].toward.xyz)) * (0.6 + 0.4 * dot(surface.normal, upward));
        light += surface.diffuse * sun * (1.0 - exp(-airScattering * airHeight * exp(-height / airHeight))) * day * occlusion;
        sun *= sunTransmittance(height, upward);
    }
#endif
    light += directLight(surface, suns[0].toward.xyz) * sun * sunVisibility(geometricNormal);
#endif
#ifdef SUNS
    light += directLight(surface, suns[1].toward.xyz) * suns[1].color.rgb;
#endif
#ifdef LAMPS
    for (int index = 0; index < int(lampCount); index++) {
        vec3 apart = lamps[index].position - position;
        float squared = max(dot(apart, apart), 1e-6), reach = squared * lamps[index].inverseRangeSquared;
        if (reach >= 1.0) continue;
        vec3 toLight = apart * inversesqrt(squared);
        float cone = clamp(dot(-toLight, lamps[index].direction) * lamps[index].coneScale + lamps[index].coneOffset, 0.0, 1.0);
        light += directLight(surface, toLight) * lamps[index].color * ((1.0 - reach * reach) * cone * cone / squared);
    }
#endif
    return light;
}

// The rasteriser snaps vertices to a fraction of a pixel, which at 20 km is metres. So on a flat face that extends far
// beyond this pixel, the position is found by intersecting the pixel's ray with the face.
vec3 truePosition() {
    vec2 screen = gl_FragCoord.xy / pictureSize * 2.0 - 1.0;
    vec3 ray = ahead + right * (screen.x * spreadAcross) + above * (screen.y * spreadUp);
    float depth = dot(cornerNormal, corner) / dot(cornerNormal, ray), span = distance(corner, interpolated);
    bool isFlat = abs(dot(cornerNormal, interpolated - corner)) < 1e-5 * span;
    return isFlat && depth > 0.0 && span > 10.0 * depth ? ray * depth : interpolated;
}

void main() {
    position = truePosition();
    vec4 base = surfaceColor();
    // The position is scaled down first, because the square of a great distance would overflow a float.
    float depth = max(dot(ahead, position), near), metres = length(position / depth) * depth;
    vec3 ray = position / metres, light = base.rgb;
#ifndef UNLIT
    light = shade(base.rgb, ray);
#endif
#ifdef MASK
    if (base.a < glow.w) discard;
#endif
#ifdef AIR
    light = aerialPerspective(light, ray, metres);
#endif
    light = mix(horizonColor, light, exp(-fog * metres));
#ifdef BLEND
    pixel = vec4(toneMap(light), base.a);
#else
    pixel = vec4(toneMap(light), 1.0);
#endif
    gl_FragDepth = depthOf(position);
}

#endif
#endif
