// The cache of meshes and textures on the GPU, keyed by content hash.

#ifndef GPU_CACHE_H
#define GPU_CACHE_H

#include <farfield.h>

enum { GPU_CACHE_BUCKETS = 4096 };

// Initialise every field except `viewer` to zero.
typedef struct {
    FarfieldViewer viewer;
    uint64_t frames;
    struct CacheEntry *buckets[GPU_CACHE_BUCKETS];
} GpuCache;

// Binds a mesh's vertices and indices, uploading them on first use.
void gpu_cache_bind_mesh(GpuCache *cache, const FarfieldMesh *mesh);

// Binds a material's map, uploading it on first use. Returns whether there is one.
bool gpu_cache_bind_texture(GpuCache *cache, const uint8_t id[32]);

// Ends a frame, and frees the resources that have long been unused.
void gpu_cache_end_frame(GpuCache *cache);

// Frees everything.
void gpu_cache_clear(GpuCache *cache);

#endif
