#include "skinning.h"

#include <stdlib.h>

#include "fail.h"
#include "gl.h"

typedef struct SkinnedVertex {
    float position[3], normal[3];
} SkinnedVertex;

static SkinnedVertex skin_vertex(const FarfieldDraw *draw, size_t vertex) {
    static const float NO_NORMAL[3];
    const uint16_t *joints = &draw->mesh->influences[8 * vertex], *weights = joints + 4;
    const float *position = &draw->mesh->positions[3 * vertex];
    const float *normal = draw->mesh->normals ? &draw->mesh->normals[3 * vertex] : NO_NORMAL;
    // The weights are rounded, so they are normalised. Otherwise the vertex would be pulled towards the origin.
    float weight_sum = (float)(weights[0] + weights[1] + weights[2] + weights[3]);
    SkinnedVertex skinned = {0};
    for (int slot = 0; slot < 4; slot++) {
        if (weights[slot] == 0 || joints[slot] >= draw->joint_count) {
            continue;
        }
        float weight = weights[slot] / weight_sum;
        for (int row = 0; row < 3; row++) {
            const float *m = &draw->joints[16 * joints[slot] + row];
            skinned.position[row] += weight * (m[0] * position[0] + m[4] * position[1] + m[8] * position[2] + m[12]);
            skinned.normal[row] += weight * (m[0] * normal[0] + m[4] * normal[1] + m[8] * normal[2]);
        }
    }
    return skinned;
}

bool skin_bind(Skin *skin, const FarfieldDraw *draw) {
    size_t count = draw->mesh->vertex_count;
    if (draw->joint_count == 0 || !draw->mesh->influences || count == 0) {
        return false;
    }
    if (count > skin->capacity) {
        if (!(skin->vertices = realloc(skin->vertices, count * sizeof(SkinnedVertex)))) {
            fail(EXIT_FAILURE, "out of memory");
        }
        skin->capacity = count;
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        skin->vertices[vertex] = skin_vertex(draw, vertex);
    }
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexPointer(3, GL_FLOAT, sizeof(SkinnedVertex), skin->vertices->position);
    glNormalPointer(GL_FLOAT, sizeof(SkinnedVertex), skin->vertices->normal);
    return true;
}

void skin_clear(Skin *skin) {
    free(skin->vertices);
    *skin = (Skin){0};
}
