// Checks left-handed frames against the expected positions in the conformance scene.

#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include <farfield.h>

// Returns once every case has passed, and exits with an error if one fails. The viewer must not cull.
void pass_conformance(FarfieldViewer viewer, double tolerance_mm);

#endif
