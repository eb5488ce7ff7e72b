// A renderer as it would have been written for the first release. It reads the golden packet.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "farfield.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, farfield_error()), exit(1)))

static const FarfieldDraw *draw_of(const FarfieldFrame *frame, const char *asset) {
    for (size_t index = 0; index < frame->draw_count; index++) {
        const FarfieldDraw *draw = FARFIELD_AT(FarfieldDraw, frame->draws, index);
        if (strcmp(draw->object->asset, asset) == 0) return draw;
    }
    return NULL;
}

int main(void) {
    FarfieldSettings settings = {.size = sizeof settings, .no_interpolation = true};
    FarfieldViewer viewer;
    FarfieldFrame frame = {.size = sizeof frame};
    FarfieldLink link = {.size = sizeof link};
    CHECK(farfield_attach(&settings, &viewer) == FARFIELD_OK);
    CHECK(farfield_wait(viewer, 60000) == FARFIELD_OK);
    CHECK(farfield_frame(viewer, NULL, 320, 180, &frame) == FARFIELD_OK);
    CHECK(frame.tick == 5 && frame.paused && frame.omitted == 0);
    CHECK(strcmp(frame.hud, "Héllo") == 0 && strcmp(frame.notice, "Closing soon") == 0);
    CHECK(frame.eye->cell[0] == 625000 && frame.eye->position[2] == 14);
    CHECK(frame.line_count == 1 && frame.lines->ends[1][1] == 5 && frame.lamp_count == 2);
    CHECK(FARFIELD_AT(FarfieldLamp, frame.lamps, 1)->kind == FARFIELD_LAMP_SPOT);
    CHECK(frame.event_count == 1 && strcmp(frame.events->datum->name, "bang") == 0 && frame.events->datum->integer == 12);

    const FarfieldDraw *crate = draw_of(&frame, "cargo/crate"), *floor = draw_of(&frame, "ground"), *flag = draw_of(&frame, "flag");
    CHECK(crate && crate->index_count == 36 && fabsf(crate->matrix[13] - 0.5f) < 0.01f);
    CHECK(fabsf(crate->object->color[0] - 0.75f) < 0.001f);
    CHECK(floor && floor->matrix[13] == -1);
    CHECK(flag && flag->mesh->vertex_count == 3 && flag->mesh->uv[0] && flag->material->double_sided);

    FarfieldDatum glow = {.size = sizeof glow};
    CHECK(farfield_attribute(viewer, crate->object->entity, "glow", &glow) == FARFIELD_OK && glow.numbers[0] == 0.5);
    FarfieldTexture texture = {.size = sizeof texture};
    CHECK(farfield_texture(viewer, flag->material->maps[0], &texture) == FARFIELD_OK);
    CHECK(texture.width == 2 && texture.srgb && texture.texels[0] == 255 && texture.texels[5] == 255);
    CHECK(farfield_link(viewer, &link) == FARFIELD_OK && link.state == FARFIELD_LINK_ATTACHED);
    CHECK(farfield_detach(viewer) == FARFIELD_OK && farfield_detach(viewer) == FARFIELD_ERROR_STALE);
}
