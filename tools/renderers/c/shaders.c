#include "shaders.h"

#include <SDL.h>

#include "fail.h"

#define GLSL(...) #__VA_ARGS__

static const char COMMON[] = GLSL(
    uniform mat4 view;
    uniform mat4 projection;
    uniform vec3 environment[3];

    vec3 ambient_light(float rise) {
        return mix(environment[1], rise > 0.0 ? environment[0] : environment[2], abs(rise));
    }

    vec3 tone_map(vec3 light) {
        vec3 bright = max(light - 0.8, 0.0);
        return pow(min(light, 0.8) + bright / (1.0 + 5.0 * bright), vec3(1.0 / 2.2));
    }
);

static const char SKY_VERTEX[] = GLSL(
    varying vec3 ray;

    void main() {
        // In a left-handed view, ahead is +Z.
        ray = vec3(gl_Vertex.x / projection[0][0], gl_Vertex.y / projection[1][1], 1.0) * mat3(view);
        gl_Position = gl_Vertex;
    }
);

static const char SKY_FRAGMENT[] = GLSL(
    varying vec3 ray;

    void main() {
        float rise = normalize(ray).y;
        gl_FragColor = vec4(tone_map(ambient_light(sign(rise) * sqrt(abs(rise)))), 1.0);
    }
);

static const char SURFACE_VERTEX[] = GLSL(
    uniform mat4 world;
    varying vec3 place, normal;
    varying vec4 vertex_color;
    varying vec2 uv;
    varying float ahead;

    void main() {
        // The cofactor matrix transforms a normal under any scale, but flips it under a mirror.
        mat3 axes = mat3(normalize(world[0].xyz), normalize(world[1].xyz), normalize(world[2].xyz));
        mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
        vec3 scale = vec3(length(world[0].xyz), length(world[1].xyz), length(world[2].xyz));
        normal = normalize(cofactors * (gl_Normal / scale)) * sign(dot(cofactors[0], axes[0]));
        place = (world * gl_Vertex).xyz;
        vertex_color = gl_Color;
        uv = gl_MultiTexCoord0.xy;
        gl_Position = projection * (view * vec4(place, 1.0));
        ahead = gl_Position.w;
    }
);

static const char SURFACE_FRAGMENT[] = GLSL(
    uniform vec4 color;
    uniform vec3 emissive;
    uniform float cutoff, near_plane;
    uniform bool is_lit, has_map;
    uniform sampler2D map;
    uniform int lamp_count;
    // Each light's position and range (0 if it is directional), direction, colour and cone.
    uniform vec4 lamp_places[MAX_LAMPS];
    uniform vec3 lamp_directions[MAX_LAMPS], lamp_colors[MAX_LAMPS];
    uniform vec2 lamp_cones[MAX_LAMPS];
    varying vec3 place, normal;
    varying vec4 vertex_color;
    varying vec2 uv;
    varying float ahead;

    vec3 lamp_light(int lamp, vec3 facing) {
        if (lamp_places[lamp].w == 0.0) {
            return lamp_colors[lamp] * max(-dot(facing, lamp_directions[lamp]), 0.0);
        }
        vec3 away = place - lamp_places[lamp].xyz;
        float far = max(length(away), 0.01);
        float fade = max(1.0 - pow(far / lamp_places[lamp].w, 4.0), 0.0);
        float cone = smoothstep(lamp_cones[lamp].y, lamp_cones[lamp].x + 1e-4, dot(away / far, lamp_directions[lamp]));
        return lamp_colors[lamp] * max(-dot(facing, away / far), 0.0) * fade * cone / (far * far);
    }

    void main() {
        vec4 base = color * vertex_color * (has_map ? texture2D(map, uv) : vec4(1.0));
        if (base.a < cutoff) {
            discard;
        }
        vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
        vec3 light = 0.6 * ambient_light(facing.y);
        for (int lamp = 0; lamp < lamp_count; lamp++) {
            light += lamp_light(lamp, facing);
        }
        gl_FragColor = vec4(tone_map((is_lit ? light : vec3(1.0)) * base.rgb + emissive), base.a);
        // OpenGL 2.1 has no float depth. A logarithm spreads 24 bits evenly over 64 doublings of distance.
        gl_FragDepth = log2(ahead / near_plane) / 64.0;
    }
);

static void attach(GLuint program, GLenum stage, const char *body) {
    char head[64];
    SDL_snprintf(head, sizeof head, "#version 120\n#define MAX_LAMPS %d\n", MAX_LAMPS);
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, (const char *[]){head, COMMON, body}, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fail(EXIT_NO_GRAPHICS, "this OpenGL can't compile GLSL 1.20: %s", log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint link_program(const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex);
    attach(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fail(EXIT_NO_GRAPHICS, "this OpenGL can't link the shaders: %s", log);
    }
    return program;
}

GLuint link_sky_program(void) {
    return link_program(SKY_VERTEX, SKY_FRAGMENT);
}

GLuint link_surface_program(void) {
    return link_program(SURFACE_VERTEX, SURFACE_FRAGMENT);
}
