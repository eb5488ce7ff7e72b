#include "store.h"

#include <stdlib.h>
#include <string.h>

#include "fail.h"
#include "gl.h"

// What no frame has used for this many is freed.
enum { KEPT_FRAMES = 600 };
enum { INDICES, POSITIONS, NORMALS, UVS, COLORS, BUFFERS };

// A mesh or a texture. The names that it has no use for are 0.
typedef struct Stored {
    uint8_t id[32];
    GLuint buffers[BUFFERS], texture;
    uint64_t last_frame;
    struct Stored *next;
} Stored;

static Stored *find_or_add(Store *store, const uint8_t id[32]) {
    // An id is a hash already.
    Stored **link = &store->buckets[(id[0] | id[1] << 8) % STORE_BUCKETS];
    while (*link && memcmp((*link)->id, id, 32) != 0) {
        link = &(*link)->next;
    }
    if (!*link) {
        if (!(*link = calloc(1, sizeof **link))) {
            fail(EXIT_FAILURE, "out of memory");
        }
        memcpy((*link)->id, id, 32);
    }
    (*link)->last_frame = store->frames;
    return *link;
}

static void bind_buffer(GLenum target, GLuint *buffer, const void *data, size_t bytes) {
    bool is_new = !*buffer;
    if (is_new) {
        glGenBuffers(1, buffer);
    }
    glBindBuffer(target, *buffer);
    if (is_new) {
        glBufferData(target, (GLsizeiptr)bytes, data, GL_STATIC_DRAW);
    }
}

// Turns an attribute on and binds its buffer, or turns it off if the mesh lacks it.
static bool bind_attribute(GLenum array, GLuint *buffer, const void *data, size_t bytes) {
    (data ? glEnableClientState : glDisableClientState)(array);
    if (data) {
        bind_buffer(GL_ARRAY_BUFFER, buffer, data, bytes);
    }
    return data;
}

void store_bind_mesh(Store *store, const FarfieldMesh *mesh) {
    GLuint *buffers = find_or_add(store, mesh->id)->buffers;
    size_t count = mesh->vertex_count;
    bind_buffer(GL_ELEMENT_ARRAY_BUFFER, &buffers[INDICES], mesh->indices, mesh->index_count * sizeof(uint32_t));
    if (bind_attribute(GL_VERTEX_ARRAY, &buffers[POSITIONS], mesh->positions, count * sizeof(float[3]))) {
        glVertexPointer(3, GL_FLOAT, 0, NULL);
    }
    if (bind_attribute(GL_NORMAL_ARRAY, &buffers[NORMALS], mesh->normals, count * sizeof(float[3]))) {
        glNormalPointer(GL_FLOAT, 0, NULL);
    }
    if (bind_attribute(GL_TEXTURE_COORD_ARRAY, &buffers[UVS], mesh->uv[0], count * sizeof(float[2]))) {
        glTexCoordPointer(2, GL_FLOAT, 0, NULL);
    }
    if (bind_attribute(GL_COLOR_ARRAY, &buffers[COLORS], mesh->colors, count * sizeof(uint16_t[4]))) {
        glColorPointer(4, GL_UNSIGNED_SHORT, 0, NULL);
    } else {
        glColor4f(1, 1, 1, 1);
    }
}

static GLuint upload(const FarfieldTexture *texture) {
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, (GLint)texture->mip_count - 1);
    const uint8_t *texels = texture->texels;
    GLsizei width = (GLsizei)texture->width, height = (GLsizei)texture->height;
    for (GLint level = 0; level < (GLint)texture->mip_count; level++) {
        GLint format = texture->srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
        glTexImage2D(GL_TEXTURE_2D, level, format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        texels += (size_t)width * (size_t)height * 4;
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
    }
    return name;
}

bool store_bind_texture(Store *store, const uint8_t id[32]) {
    static const uint8_t NONE[32];
    if (memcmp(id, NONE, sizeof NONE) == 0) {
        return false;
    }
    Stored *stored = find_or_add(store, id);
    FarfieldTexture texture = {.size = sizeof texture};
    // A surface whose map is missing or damaged is drawn in its plain colour.
    if (!stored->texture && farfield_texture(store->viewer, id, &texture) == FARFIELD_OK) {
        stored->texture = upload(&texture);
    }
    glBindTexture(GL_TEXTURE_2D, stored->texture);
    return stored->texture;
}

static void free_unused_since(Store *store, uint64_t frame) {
    for (size_t bucket = 0; bucket < STORE_BUCKETS; bucket++) {
        for (Stored **link = &store->buckets[bucket], *stored; (stored = *link);) {
            if (stored->last_frame >= frame) {
                link = &stored->next;
                continue;
            }
            *link = stored->next;
            glDeleteBuffers(BUFFERS, stored->buffers);
            glDeleteTextures(1, &stored->texture);
            free(stored);
        }
    }
}

void store_end_frame(Store *store) {
    if (++store->frames % KEPT_FRAMES == 0) {
        free_unused_since(store, store->frames - KEPT_FRAMES);
    }
}

void store_clear(Store *store) {
    free_unused_since(store, UINT64_MAX);
}
