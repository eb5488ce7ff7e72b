#include "renderer.h"

#include <stdlib.h>
#include <string.h>

#include "fail.h"
#include "gpu_cache.h"
#include "shaders.h"
#include "skinning.h"

static const float IDENTITY[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};

struct Renderer {
    GLuint sky, surface;
    // The uniforms that change from draw to draw.
    GLint world, color, emissive, cutoff, is_lit, has_map;
    GpuCache cache;
    Skin skin;
};

Renderer *renderer_new(FarfieldViewer viewer) {
    Renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        fail(EXIT_FAILURE, "out of memory");
    }
    renderer->cache.viewer = viewer;
    renderer->sky = link_sky_program();
    renderer->surface = link_surface_program();
    renderer->world = glGetUniformLocation(renderer->surface, "world");
    renderer->color = glGetUniformLocation(renderer->surface, "color");
    renderer->emissive = glGetUniformLocation(renderer->surface, "emissive");
    renderer->cutoff = glGetUniformLocation(renderer->surface, "cutoff");
    renderer->is_lit = glGetUniformLocation(renderer->surface, "is_lit");
    renderer->has_map = glGetUniformLocation(renderer->surface, "has_map");
    glCullFace(GL_BACK);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return renderer;
}

void renderer_free(Renderer *renderer) {
    gpu_cache_clear(&renderer->cache);
    skin_clear(&renderer->skin);
    glDeleteProgram(renderer->sky);
    glDeleteProgram(renderer->surface);
    free(renderer);
}

static void use_program(GLuint program, const FarfieldFrame *frame) {
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, frame->view);
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, frame->projection);
    glUniform3fv(glGetUniformLocation(program, "environment"), 3, (const float *)frame->environment);
    glUniform1f(glGetUniformLocation(program, "near_plane"), frame->near_plane);
}

static void set_lamps(GLuint program, const FarfieldFrame *frame) {
    static const float ALL_AROUND[2] = {-2, -3};
    float places[MAX_LAMPS][4] = {0}, directions[MAX_LAMPS][3] = {0}, colors[MAX_LAMPS][3] = {0};
    float cones[MAX_LAMPS][2] = {0};
    int count = frame->lamp_count < MAX_LAMPS ? (int)frame->lamp_count : MAX_LAMPS;
    for (int index = 0; index < count; index++) {
        const FarfieldLamp *lamp = FARFIELD_AT(FarfieldLamp, frame->lamps, index);
        memcpy(places[index], lamp->position, sizeof lamp->position);
        places[index][3] = lamp->kind == FARFIELD_LAMP_DIRECTIONAL ? 0 : lamp->range;
        memcpy(directions[index], lamp->direction, sizeof lamp->direction);
        memcpy(colors[index], lamp->color, sizeof lamp->color);
        memcpy(cones[index], lamp->kind == FARFIELD_LAMP_SPOT ? lamp->cone : ALL_AROUND, sizeof lamp->cone);
    }
    glUniform1i(glGetUniformLocation(program, "lamp_count"), count);
    glUniform4fv(glGetUniformLocation(program, "lamp_places"), MAX_LAMPS, (const float *)places);
    glUniform3fv(glGetUniformLocation(program, "lamp_directions"), MAX_LAMPS, (const float *)directions);
    glUniform3fv(glGetUniformLocation(program, "lamp_colors"), MAX_LAMPS, (const float *)colors);
    glUniform2fv(glGetUniformLocation(program, "lamp_cones"), MAX_LAMPS, (const float *)cones);
}

static void set_surface(Renderer *renderer, const float world[16], const FarfieldMaterial *material,
                        const float tint[4]) {
    const float *base = material->base_color;
    glUniformMatrix4fv(renderer->world, 1, GL_FALSE, world);
    glUniform4f(renderer->color, base[0] * tint[0], base[1] * tint[1], base[2] * tint[2], base[3] * tint[3]);
    // The emissive map isn't sampled, so a material that has one gets no emission rather than a glow all over.
    static const FarfieldMaterial EMPTY_MATERIAL;
    bool glows_evenly = memcmp(material->maps[4], EMPTY_MATERIAL.maps[4], sizeof EMPTY_MATERIAL.maps[4]) == 0;
    glUniform3fv(renderer->emissive, 1, glows_evenly ? material->emissive : EMPTY_MATERIAL.emissive);
    glUniform1f(renderer->cutoff, material->alpha_mode == FARFIELD_ALPHA_MASK ? material->alpha_cutoff : 0);
    glUniform1i(renderer->is_lit, !material->unlit);
    glUniform1i(renderer->has_map, gpu_cache_bind_texture(&renderer->cache, material->maps[0]));
}

static void draw_meshes(Renderer *renderer, const FarfieldFrame *frame, int height, bool blended) {
    static const GLenum MODES[] = {[1] = GL_POINTS, [2] = GL_LINES, [3] = GL_TRIANGLES};
    (blended ? glEnable : glDisable)(GL_BLEND);
    glDepthMask(!blended);
    glEnable(GL_SCISSOR_TEST);
    for (size_t index = 0; index < frame->draw_count; index++) {
        const FarfieldDraw *draw = FARFIELD_AT(FarfieldDraw, frame->draws, index);
        if ((draw->material->alpha_mode == FARFIELD_ALPHA_BLEND) != blended || draw->mesh->topology > 3) {
            continue;
        }
        // Left-handed front faces are clockwise on screen, unless the matrix mirrors them again.
        glFrontFace(draw->mirrored ? GL_CCW : GL_CW);
        (draw->material->double_sided ? glDisable : glEnable)(GL_CULL_FACE);
        const uint32_t *scissor = draw->object->scissor;
        glScissor((GLint)scissor[0], height - (GLint)(scissor[1] + scissor[3]), (GLint)scissor[2], (GLint)scissor[3]);
        gpu_cache_bind_mesh(&renderer->cache, draw->mesh);
        bool is_skinned = skin_bind(&renderer->skin, draw);
        set_surface(renderer, is_skinned ? IDENTITY : draw->matrix, draw->material, draw->object->color);
        if (!draw->mesh->normals) {
            glUniform1i(renderer->is_lit, false);
        }
        const void *first = (const void *)(draw->first_index * sizeof(uint32_t));
        glDrawElements(MODES[draw->mesh->topology], (GLsizei)draw->index_count, GL_UNSIGNED_INT, first);
    }
    glDisable(GL_SCISSOR_TEST);
}

static void draw_lines(Renderer *renderer, const FarfieldFrame *frame) {
    static const FarfieldMaterial LINE_MATERIAL = {.base_color = {1, 1, 1, 1}, .unlit = true};
    set_surface(renderer, IDENTITY, &LINE_MATERIAL, LINE_MATERIAL.base_color);
    glBegin(GL_LINES);
    for (size_t index = 0; index < frame->line_count; index++) {
        const FarfieldLine *line = FARFIELD_AT(FarfieldLine, frame->lines, index);
        glColor3fv(line->color);
        glVertex3fv(line->ends[0]);
        glVertex3fv(line->ends[1]);
    }
    glEnd();
}

void renderer_draw(Renderer *renderer, const FarfieldFrame *frame, int width, int height) {
    glViewport(0, 0, width, height);
    glDepthMask(GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (!frame) {
        return;
    }
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    use_program(renderer->sky, frame);
    glRectf(-1, -1, 1, 1);

    glEnable(GL_DEPTH_TEST);
    use_program(renderer->surface, frame);
    set_lamps(renderer->surface, frame);
    draw_meshes(renderer, frame, height, false);
    draw_lines(renderer, frame);
    draw_meshes(renderer, frame, height, true);
    gpu_cache_end_frame(&renderer->cache);
}
