// Draws frames with the current OpenGL context.

#ifndef RENDERER_H
#define RENDERER_H

#include <farfield.h>

typedef struct Renderer Renderer;

Renderer *renderer_new(FarfieldViewer viewer);
void renderer_free(Renderer *renderer);

// Draws a frame, which must have reversed depth. If `frame` is NULL, it only clears the screen.
void renderer_draw(Renderer *renderer, const FarfieldFrame *frame, int width, int height);

#endif
