// Drawing frames with the current OpenGL context.

#ifndef PAINTER_H
#define PAINTER_H

#include <farfield.h>

typedef struct Painter Painter;

Painter *painter_new(FarfieldViewer viewer);
void painter_free(Painter *painter);

// Draws a frame that has reversed depth, or without one clears the picture.
void painter_draw(Painter *painter, const FarfieldFrame *frame, int width, int height);

#endif
