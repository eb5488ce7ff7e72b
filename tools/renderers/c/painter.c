#include "painter.h"

#include <stdlib.h>
#include <string.h>

#include "fail.h"
#include "shaders.h"
#include "skin.h"
#include "store.h"

static const float IDENTITY[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};

struct Painter {
    GLuint sky, surface;
    // The uniforms that change from draw to draw.
    GLint world, color, emissive, cutoff, is_lit, has_map;
    Store store;
    Skin skin;
};

Painter *painter_new(FarfieldViewer viewer) {
    Painter *painter = calloc(1, sizeof *painter);
    if (!painter) {
        fail(EXIT_FAILURE, "out of memory");
    }
    painter->store.viewer = viewer;
    painter->sky = link_sky_program();
    painter->surface = link_surface_program();
    painter->world = glGetUniformLocation(painter->surface, "world");
    painter->color = glGetUniformLocation(painter->surface, "color");
    painter->emissive = glGetUniformLocation(painter->surface, "emissive");
    painter->cutoff = glGetUniformLocation(painter->surface, "cutoff");
    painter->is_lit = glGetUniformLocation(painter->surface, "is_lit");
    painter->has_map = glGetUniformLocation(painter->surface, "has_map");
    glCullFace(GL_BACK);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return painter;
}

void painter_free(Painter *painter) {
    store_clear(&painter->store);
    skin_clear(&painter->skin);
    glDeleteProgram(painter->sky);
    glDeleteProgram(painter->surface);
    free(painter);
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

static void set_surface(Painter *painter, const float world[16], const FarfieldMaterial *material,
                        const float tint[4]) {
    const float *base = material->base_color;
    glUniformMatrix4fv(painter->world, 1, GL_FALSE, world);
    glUniform4f(painter->color, base[0] * tint[0], base[1] * tint[1], base[2] * tint[2], base[3] * tint[3]);
    // A glow that belongs to a map, which isn't read here, would cover the whole surface.
    static const FarfieldMaterial PLAIN;
    bool glows_evenly = memcmp(material->maps[4], PLAIN.maps[4], sizeof PLAIN.maps[4]) == 0;
    glUniform3fv(painter->emissive, 1, glows_evenly ? material->emissive : PLAIN.emissive);
    glUniform1f(painter->cutoff, material->alpha_mode == FARFIELD_ALPHA_MASK ? material->alpha_cutoff : 0);
    glUniform1i(painter->is_lit, !material->unlit);
    glUniform1i(painter->has_map, store_bind_texture(&painter->store, material->maps[0]));
}

static void draw_meshes(Painter *painter, const FarfieldFrame *frame, int height, bool blended) {
    static const GLenum MODES[] = {[1] = GL_POINTS, [2] = GL_LINES, [3] = GL_TRIANGLES};
    (blended ? glEnable : glDisable)(GL_BLEND);
    glDepthMask(!blended);
    glEnable(GL_SCISSOR_TEST);
    for (size_t index = 0; index < frame->draw_count; index++) {
        const FarfieldDraw *draw = FARFIELD_AT(FarfieldDraw, frame->draws, index);
        if ((draw->material->alpha_mode == FARFIELD_ALPHA_BLEND) != blended || draw->mesh->topology > 3) {
            continue;
        }
        // Left-handed fronts are clockwise on the screen, unless the matrix mirrors them once more.
        glFrontFace(draw->mirrored ? GL_CCW : GL_CW);
        (draw->material->double_sided ? glDisable : glEnable)(GL_CULL_FACE);
        const uint32_t *scissor = draw->object->scissor;
        glScissor((GLint)scissor[0], height - (GLint)(scissor[1] + scissor[3]), (GLint)scissor[2], (GLint)scissor[3]);
        store_bind_mesh(&painter->store, draw->mesh);
        bool is_bent = skin_bind(&painter->skin, draw);
        set_surface(painter, is_bent ? IDENTITY : draw->matrix, draw->material, draw->object->color);
        if (!draw->mesh->normals) {
            glUniform1i(painter->is_lit, false);
        }
        const void *first = (const void *)(draw->first_index * sizeof(uint32_t));
        glDrawElements(MODES[draw->mesh->topology], (GLsizei)draw->index_count, GL_UNSIGNED_INT, first);
    }
    glDisable(GL_SCISSOR_TEST);
}

static void draw_lines(Painter *painter, const FarfieldFrame *frame) {
    static const FarfieldMaterial INK = {.base_color = {1, 1, 1, 1}, .unlit = true};
    set_surface(painter, IDENTITY, &INK, INK.base_color);
    glBegin(GL_LINES);
    for (size_t index = 0; index < frame->line_count; index++) {
        const FarfieldLine *line = FARFIELD_AT(FarfieldLine, frame->lines, index);
        glColor3fv(line->color);
        glVertex3fv(line->ends[0]);
        glVertex3fv(line->ends[1]);
    }
    glEnd();
}

void painter_draw(Painter *painter, const FarfieldFrame *frame, int width, int height) {
    glViewport(0, 0, width, height);
    glDepthMask(GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (!frame) {
        return;
    }
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    use_program(painter->sky, frame);
    glRectf(-1, -1, 1, 1);

    glEnable(GL_DEPTH_TEST);
    use_program(painter->surface, frame);
    set_lamps(painter->surface, frame);
    draw_meshes(painter, frame, height, false);
    draw_lines(painter, frame);
    draw_meshes(painter, frame, height, true);
    store_end_frame(&painter->store);
}
