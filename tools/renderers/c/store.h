// The meshes and textures that are on the GPU, by the ids that name them for good.

#ifndef STORE_H
#define STORE_H

#include <farfield.h>

enum { STORE_BUCKETS = 4096 };

// All but `viewer` starts as zero.
typedef struct {
    FarfieldViewer viewer;
    uint64_t frames;
    struct Stored *buckets[STORE_BUCKETS];
} Store;

// Makes a mesh the source of vertices and indices, uploading it if it is new.
void store_bind_mesh(Store *store, const FarfieldMesh *mesh);

// Binds a material's map likewise, and says whether there is one.
bool store_bind_texture(Store *store, const uint8_t id[32]);

// Ends a frame, and frees what has long gone unused.
void store_end_frame(Store *store);

// Frees everything.
void store_clear(Store *store);

#endif
