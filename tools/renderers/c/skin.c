#include "skin.h"

#include <stdlib.h>

#include "fail.h"
#include "gl.h"

typedef struct BentVertex {
    float position[3], normal[3];
} BentVertex;

static BentVertex bend(const FarfieldDraw *draw, size_t vertex) {
    static const float NO_NORMAL[3];
    const uint16_t *joints = &draw->mesh->influences[8 * vertex], *shares = joints + 4;
    const float *position = &draw->mesh->positions[3 * vertex];
    const float *normal = draw->mesh->normals ? &draw->mesh->normals[3 * vertex] : NO_NORMAL;
    // Shares are rounded, and what they lacked of a whole would pull the vertex toward the origin.
    float whole = (float)(shares[0] + shares[1] + shares[2] + shares[3]);
    BentVertex bent = {0};
    for (int slot = 0; slot < 4; slot++) {
        if (shares[slot] == 0 || joints[slot] >= draw->joint_count) {
            continue;
        }
        float share = shares[slot] / whole;
        for (int row = 0; row < 3; row++) {
            const float *m = &draw->joints[16 * joints[slot] + row];
            bent.position[row] += share * (m[0] * position[0] + m[4] * position[1] + m[8] * position[2] + m[12]);
            bent.normal[row] += share * (m[0] * normal[0] + m[4] * normal[1] + m[8] * normal[2]);
        }
    }
    return bent;
}

bool skin_bind(Skin *skin, const FarfieldDraw *draw) {
    size_t count = draw->mesh->vertex_count;
    if (draw->joint_count == 0 || !draw->mesh->influences || count == 0) {
        return false;
    }
    if (count > skin->capacity) {
        if (!(skin->vertices = realloc(skin->vertices, count * sizeof(BentVertex)))) {
            fail(EXIT_FAILURE, "out of memory");
        }
        skin->capacity = count;
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        skin->vertices[vertex] = bend(draw, vertex);
    }
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexPointer(3, GL_FLOAT, sizeof(BentVertex), skin->vertices->position);
    glNormalPointer(GL_FLOAT, sizeof(BentVertex), skin->vertices->normal);
    return true;
}

void skin_clear(Skin *skin) {
    free(skin->vertices);
    *skin = (Skin){0};
}
