// Checks that the library rejects invalid arguments. The program's argument is the runtime folder of a world.

#include "check.h"

static FarfieldFrame frame = {.size = sizeof frame};
static FarfieldLink link = {.size = sizeof link};
static FarfieldBytes bytes = {.size = sizeof bytes};
static FarfieldTexture texture = {.size = sizeof texture};
static FarfieldDatum datum = {.size = sizeof datum};
static const uint8_t id[32];

static void check_every_call_gives(FarfieldStatus status, FarfieldViewer viewer) {
    CHECK(farfield_wait(viewer, 0) == status);
    CHECK(farfield_link(viewer, &link) == status);
    CHECK(farfield_frame(viewer, NULL, 1, 1, &frame) == status);
    CHECK(farfield_attribute(viewer, 1, "glow", &datum) == status);
    CHECK(farfield_packet(viewer, &bytes) == status);
    CHECK(farfield_blob(viewer, id, &bytes) == status);
    CHECK(farfield_texture(viewer, id, &texture) == status);
    CHECK(farfield_key(viewer, "KeyW", true) == status);
    CHECK(farfield_mouse_button(viewer, FARFIELD_MOUSE_LEFT, true) == status);
    CHECK(farfield_mouse_move(viewer, 1, 1) == status);
    CHECK(farfield_release_all(viewer) == status);
    CHECK(farfield_send(viewer, "{\"op\": \"pause\"}") == status);
    CHECK(farfield_detach(viewer) == status);
}

static void check_null_pointers(FarfieldViewer viewer) {
    CHECK(farfield_link(viewer, NULL) == FARFIELD_ERROR_NULL);
    CHECK(farfield_frame(viewer, NULL, 1, 1, NULL) == FARFIELD_ERROR_NULL && strstr(farfield_error(), "FarfieldFrame"));
    CHECK(farfield_attribute(viewer, 1, NULL, &datum) == FARFIELD_ERROR_NULL);
    CHECK(farfield_attribute(viewer, 1, "glow", NULL) == FARFIELD_ERROR_NULL);
    CHECK(farfield_packet(viewer, NULL) == FARFIELD_ERROR_NULL);
    CHECK(farfield_blob(viewer, NULL, &bytes) == FARFIELD_ERROR_NULL);
    CHECK(farfield_blob(viewer, id, NULL) == FARFIELD_ERROR_NULL);
    CHECK(farfield_texture(viewer, NULL, &texture) == FARFIELD_ERROR_NULL);
    CHECK(farfield_texture(viewer, id, NULL) == FARFIELD_ERROR_NULL);
    CHECK(farfield_key(viewer, NULL, true) == FARFIELD_ERROR_NULL);
    CHECK(farfield_send(viewer, NULL) == FARFIELD_ERROR_NULL);
    CHECK(farfield_aim(NULL, 0, 0, 0, 0) == FARFIELD_ERROR_NULL);
}

static void check_sizes(FarfieldViewer viewer) {
    FarfieldFrame unsized = {.tick = 99};
    CHECK(farfield_frame(viewer, NULL, 1, 1, &unsized) == FARFIELD_ERROR_ARGUMENT && unsized.tick == 99);
    CHECK(farfield_frame(viewer, &(FarfieldEye){.size = 8}, 1, 1, &frame) == FARFIELD_ERROR_ARGUMENT);

    // A later version of the header might declare the struct like this.
    struct {
        FarfieldFrame known;
        uint64_t added, beyond;
    } later = {{.size = sizeof frame + 8}, 1, 2};
    CHECK(farfield_frame(viewer, NULL, 1, 1, &later.known) == FARFIELD_OK);
    CHECK(later.known.tick == 5 && later.known.size == sizeof frame + 8 && later.added == 0 && later.beyond == 2);
    CHECK(later.known.event_count == 2);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && farfield_error()[0] == 0);
    const FarfieldSettings good = {.size = sizeof good, .runtime_dir = argv[1]};
    FarfieldSettings bad[3] = {good, good, good};
    bad[0].size = 0;
    bad[1].name = "no spaces";
    bad[2].convention = 99;
    FarfieldViewer viewer = 7, next;
    for (int index = 0; index < 3; index++) {
        CHECK(farfield_attach(&bad[index], &viewer) == FARFIELD_ERROR_ARGUMENT && viewer == 0);
    }
    CHECK(farfield_attach(&good, NULL) == FARFIELD_ERROR_NULL);
    check_every_call_gives(FARFIELD_ERROR_NULL, 0);
    check_every_call_gives(FARFIELD_ERROR_STALE, 12345);

    CHECK(farfield_attach(&good, &viewer) == FARFIELD_OK && farfield_wait(viewer, DEADLINE_MS) == FARFIELD_OK);
    check_null_pointers(viewer);
    check_sizes(viewer);
    CHECK(farfield_key(viewer, "\xff", true) == FARFIELD_ERROR_ARGUMENT);
    CHECK(farfield_mouse_button(viewer, 3, true) == FARFIELD_ERROR_ARGUMENT);
    CHECK(farfield_send(viewer, "{\"op\": \"paws\"}") == FARFIELD_ERROR_ARGUMENT && strstr(farfield_error(), "paws"));
    CHECK(farfield_detach(viewer) == FARFIELD_OK);

    // A new viewer never reuses an old handle.
    FarfieldSettings absent = good;
    absent.name = "absent";
    CHECK(farfield_attach(&absent, &next) == FARFIELD_OK && next != viewer);
    check_every_call_gives(FARFIELD_ERROR_STALE, viewer);
    CHECK(farfield_frame(next, NULL, 1, 1, &frame) == FARFIELD_NOTHING && farfield_wait(next, 1) == FARFIELD_NOTHING);
    CHECK(farfield_link(next, &link) == FARFIELD_OK && link.state == FARFIELD_LINK_WAITING && link.message[0] == 0);
    for (int attached = 1; attached < FARFIELD_MAX_VIEWERS; attached++) {
        CHECK(farfield_attach(&absent, &viewer) == FARFIELD_OK);
    }
    CHECK(farfield_attach(&absent, &viewer) == FARFIELD_ERROR_LIMIT && strstr(farfield_error(), "256 viewers"));
    CHECK(farfield_detach(next) == FARFIELD_OK && farfield_attach(&absent, &next) == FARFIELD_OK);
}
