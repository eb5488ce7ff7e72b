#include "conformance.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"

enum { MAX_CASES = 64 };

// The points of each probe's model whose expected positions the scene gives. All are in native axes.
static const double ORIGIN[3] = {0, 0, 0}, TIP[3] = {0.1, 0.2, 0.3};

static FarfieldDatum attribute(FarfieldViewer viewer, uint64_t entity, const char *name) {
    FarfieldDatum datum = {.size = sizeof datum};
    if (!check(farfield_attribute(viewer, entity, name, &datum))) {
        fail(EXIT_FAILURE, "entity #%" PRIu64 " has no attribute \"%s\"", entity, name);
    }
    return datum;
}

// Returns the metres between a point transformed by a left-handed matrix and its expected position. Converting from
// native to direct3d axes negates Z.
static double position_error(const float matrix[16], const double point[3], const double expected[3]) {
    double squares = 0;
    for (int row = 0; row < 3; row++) {
        double drawn = matrix[row] * point[0] + matrix[4 + row] * point[1] - matrix[8 + row] * point[2];
        squares += pow(drawn + matrix[12 + row] - (row == 2 ? -expected[row] : expected[row]), 2);
    }
    return sqrt(squares);
}

static const FarfieldObject *only_object(const FarfieldFrame *frame, uint64_t entity) {
    const FarfieldObject *found = NULL;
    for (size_t index = 0; index < frame->object_count; index++) {
        const FarfieldObject *object = FARFIELD_AT(FarfieldObject, frame->objects, index);
        if (object->entity == entity && found) {
            fail(EXIT_FAILURE, "probe #%" PRIu64 " is drawn twice", entity);
        }
        found = object->entity == entity ? object : found;
    }
    return found;
}

typedef struct {
    // The entity that names the case, or 0.
    uint64_t case_entity;
    size_t probes, drawn;
    double worst_mm;
} ProbeResults;

static ProbeResults measure_probes(FarfieldViewer viewer, const FarfieldFrame *frame) {
    ProbeResults results = {0};
    for (size_t index = 0; index < frame->attribute_count; index++) {
        const FarfieldDatum *datum = FARFIELD_AT(FarfieldDatum, frame->attributes, index);
        results.case_entity = strcmp(datum->name, "cases") == 0 ? datum->entity : results.case_entity;
        if (strcmp(datum->name, "origin") != 0) {
            continue;
        }
        results.probes++;
        const FarfieldObject *probe = only_object(frame, datum->entity);
        if (!probe) {
            continue;
        }
        results.drawn++;
        if (probe->mirrored != (attribute(viewer, probe->entity, "mirrored").integer != 0)) {
            fail(EXIT_FAILURE, "probe #%" PRIu64 " is drawn with the wrong hand", probe->entity);
        }
        FarfieldDatum tip = attribute(viewer, probe->entity, "tip");
        double at_origin = position_error(probe->matrix, ORIGIN, datum->numbers);
        double at_tip = position_error(probe->matrix, TIP, tip.numbers);
        double error_mm = isnan(at_origin + at_tip) ? INFINITY : 1000 * fmax(at_origin, at_tip);
        results.worst_mm = fmax(results.worst_mm, error_mm);
    }
    return results;
}

void pass_conformance(FarfieldViewer viewer, double tolerance_mm) {
    bool has_passed[MAX_CASES] = {0};
    for (int64_t passed = 0, cases = -1; passed != cases;) {
        check(farfield_wait(viewer, 100));
        FarfieldLink link = {.size = sizeof link};
        if (check(farfield_link(viewer, &link)) && link.state == FARFIELD_LINK_INCOMPATIBLE) {
            fail(EXIT_FAILURE, "%s", link.message);
        }
        FarfieldFrame frame = {.size = sizeof frame};
        if (!check(farfield_frame(viewer, NULL, 640, 480, &frame))) {
            continue;
        }
        ProbeResults found = measure_probes(viewer, &frame);
        int64_t number = found.case_entity ? attribute(viewer, found.case_entity, "case").integer : -1;
        if (number < 0 || number >= MAX_CASES) {
            fail(EXIT_FAILURE, "this world is not the conformance scene; start `farfield run conformance --headless`");
        }
        const char *title = attribute(viewer, found.case_entity, "title").text;
        if (found.worst_mm > tolerance_mm) {
            fail(EXIT_FAILURE, "case %" PRId64 " is off by %.6f mm: %s", number, found.worst_mm, title);
        }
        if (found.probes > 0 && found.drawn == found.probes && !has_passed[number]) {
            has_passed[number] = true;
            passed++;
            fprintf(stderr, "case %" PRId64 " passed, within %.4f mm: %s\n", number, found.worst_mm, title);
        }
        cases = attribute(viewer, found.case_entity, "cases").integer;
    }
    fputs("all cases passed\n", stderr);
}
