#include "gpu_cache.h"

#include <stdlib.h>
#include <string.h>

#include "fail.h"
#include "gl.h"

// A resource is freed once it has been unused for this many frames.
enum { KEPT_FRAMES = 600 };
enum { INDICES, POSITIONS, NORMALS, UVS, COLORS, BUFFERS };

// A mesh or a texture. Unused OpenGL names are 0.
typedef struct CacheEntry {
    uint8_t id[32];
    GLuint buffers[BUFFERS], texture;
    uint64_t last_frame;
    struct CacheEntry *next;
} CacheEntry;

static CacheEntry *find_or_add(GpuCache *cache, const uint8_t id[32]) {
    // An id is a hash already.
    CacheEntry **link = &cache->buckets[(id[0] | id[1] << 8) % GPU_CACHE_BUCKETS];
    while (*link && memcmp((*link)->id, id, 32) != 0) {
        link = &(*link)->next;
    }
    if (!*link) {
        if (!(*link = calloc(1, sizeof **link))) {
            fail(EXIT_FAILURE, "out of memory");
        }
        memcpy((*link)->id, id, 32);
    }
    (*link)->last_frame = cache->frames;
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

// Enables a vertex attribute and binds its buffer, or disables it if the mesh lacks it.
static bool bind_attribute(GLenum array, GLuint *buffer, const void *data, size_t bytes) {
    (data ? glEnableClientState : glDisableClientState)(array);
    if (data) {
        bind_buffer(GL_ARRAY_BUFFER, buffer, data, bytes);
    }
    return data;
}

void gpu_cache_bind_mesh(GpuCache *cache, const FarfieldMesh *mesh) {
    GLuint *buffers = find_or_add(cache, mesh->id)->buffers;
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

bool gpu_cache_bind_texture(GpuCache *cache, const uint8_t id[32]) {
    static const uint8_t NONE[32];
    if (memcmp(id, NONE, sizeof NONE) == 0) {
        return false;
    }
    CacheEntry *entry = find_or_add(cache, id);
    FarfieldTexture texture = {.size = sizeof texture};
    // A surface whose map is missing or damaged is drawn in its plain colour.
    if (!entry->texture && farfield_texture(cache->viewer, id, &texture) == FARFIELD_OK) {
        entry->texture = upload(&texture);
    }
    glBindTexture(GL_TEXTURE_2D, entry->texture);
    return entry->texture;
}

static void free_unused_since(GpuCache *cache, uint64_t frame) {
    for (size_t bucket = 0; bucket < GPU_CACHE_BUCKETS; bucket++) {
        for (CacheEntry **link = &cache->buckets[bucket], *entry; (entry = *link);) {
            if (entry->last_frame >= frame) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            glDeleteBuffers(BUFFERS, entry->buffers);
            glDeleteTextures(1, &entry->texture);
            free(entry);
        }
    }
}

void gpu_cache_end_frame(GpuCache *cache) {
    if (++cache->frames % KEPT_FRAMES == 0) {
        free_unused_since(cache, cache->frames - KEPT_FRAMES);
    }
}

void gpu_cache_clear(GpuCache *cache) {
    free_unused_since(cache, UINT64_MAX);
}
