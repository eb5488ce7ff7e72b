// Skins meshes on the CPU.

#ifndef SKINNING_H
#define SKINNING_H

#include <farfield.h>

// A buffer of skinned vertices, reused between draws. Initialise it to zero.
typedef struct {
    struct SkinnedVertex *vertices;
    size_t capacity;
} Skin;

// If the draw is animated, skins its vertices, binds them as the positions and normals, and returns true. They are in
// render space.
bool skin_bind(Skin *skin, const FarfieldDraw *draw);

void skin_clear(Skin *skin);

#endif
