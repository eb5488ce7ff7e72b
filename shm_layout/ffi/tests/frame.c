// Reads the world of sample_world.rs, whose runtime folder is the argument.

#include "check.h"

int main(int argc, char **argv) {
    CHECK(argc == 2 && strcmp(farfield_version(), getenv("CARGO_PKG_VERSION")) == 0);
    FarfieldSettings settings = {.size = sizeof settings, .runtime_dir = argv[1]};
    settings.convention = FARFIELD_CONVENTION_DIRECT3D;
    FarfieldViewer viewer;
    FarfieldFrame frame = {.size = sizeof frame};
    CHECK(farfield_attach(&settings, &viewer) == FARFIELD_OK);
    CHECK(farfield_wait(viewer, DEADLINE_MS) == FARFIELD_OK);
    CHECK(farfield_frame(viewer, NULL, 200, 100, &frame) == FARFIELD_OK);
    CHECK(frame.tick == 5 && frame.paused && frame.object_count == 2 && frame.draw_count == 2);
    CHECK(frame.eye->cell[0] == 156250 && frame.cell_size == 256 && frame.eye->position[2] == -30);

    for (size_t index = 0; index < frame.draw_count; index++) {
        const FarfieldDraw *draw = FARFIELD_AT(FarfieldDraw, frame.draws, index);
        bool still = draw->object->entity == 2;
        CHECK(strcmp(draw->object->asset, still ? "sign/still" : "sign") == 0 && draw->mirrored == still);
        CHECK(draw->matrix[12] == (still ? 102 : 100) && draw->matrix[14] == -20.5 && draw->object->color[0] == 1);
        CHECK(draw->index_count == 3 && draw->mesh->indices[1] == 2 && draw->mesh->normals[2] == -1);
        CHECK(draw->mesh->vertex_count == 3 && draw->mesh->positions[3] == 1 && draw->mesh->colors == NULL);
    }

    FarfieldTexture texture = {.size = sizeof texture};
    const FarfieldMaterial *material = frame.draws->material;
    CHECK(farfield_texture(viewer, material->maps[0], &texture) == FARFIELD_OK);
    CHECK(texture.width == 1 && texture.srgb && texture.texels[1] == 8);
    CHECK(farfield_texture(viewer, material->maps[1], &texture) == FARFIELD_NOTHING);
    CHECK(farfield_texture(viewer, material->id, &texture) == FARFIELD_ERROR_DAMAGED);

    FarfieldBytes bytes = {.size = sizeof bytes};
    CHECK(farfield_blob(viewer, material->id, &bytes) == FARFIELD_OK && bytes.bytes[8] == 5);
    CHECK(farfield_packet(viewer, &bytes) == FARFIELD_OK && memcmp(bytes.bytes, "FARF", 4) == 0 && bytes.bytes[8] == 1);

    FarfieldDatum datum = {.size = sizeof datum};
    CHECK(farfield_attribute(viewer, 1, "glow", &datum) == FARFIELD_OK && datum.numbers[0] == 0.75);
    CHECK(farfield_attribute(viewer, 1, "label", &datum) == FARFIELD_OK && strcmp(datum.text, "héllo") == 0);
    CHECK(farfield_attribute(viewer, 2, "glow", &datum) == FARFIELD_NOTHING && frame.attribute_count == 2);

    CHECK(frame.event_count == 2);
    const FarfieldEvent *event = FARFIELD_AT(FarfieldEvent, frame.events, 1);
    CHECK(event->number == 2 && event->placed && event->position[2] == -20);
    CHECK(strcmp(event->datum->name, "bang") == 0 && event->datum->integer == 7);

    // Turning round shows what was behind, and no event comes twice.
    FarfieldEye eye = *frame.eye;
    CHECK(farfield_aim(&eye, settings.convention, 180, 0, 0) == FARFIELD_OK);
    CHECK(farfield_frame(viewer, &eye, 200, 100, &frame) == FARFIELD_OK);
    CHECK(frame.object_count == 1 && frame.objects->entity == 3 && frame.event_count == 0);
    const FarfieldDraw *bent = FARFIELD_AT(FarfieldDraw, frame.draws, 1);
    CHECK(bent->joint_count == 2 && bent->mesh->influences[8] == 1 && bent->joints[16 + 14] == -52);
    CHECK(frame.objects->scissor[2] == 200 && frame.objects->scissor[3] == 100);
    CHECK(farfield_detach(viewer) == FARFIELD_OK);
}
