// The two GLSL programs: the sky, and everything else.

#ifndef SHADERS_H
#define SHADERS_H

#include "gl.h"

// The most lights that shade a surface. The kit lists the most important first.
#define MAX_LAMPS 8

GLuint link_sky_program(void);
GLuint link_surface_program(void);

#endif
