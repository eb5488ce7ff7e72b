// Bending meshes by their joints, on the CPU.

#ifndef SKIN_H
#define SKIN_H

#include <farfield.h>

// Room for bent vertices, kept from draw to draw. It starts as zero.
typedef struct {
    struct BentVertex *vertices;
    size_t capacity;
} Skin;

// If a clip bends the draw, makes its bent vertices the source of positions and normals, and says so. They are in
// render space.
bool skin_bind(Skin *skin, const FarfieldDraw *draw);

void skin_clear(Skin *skin);

#endif
