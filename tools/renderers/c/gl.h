// OpenGL 2.1, linked directly.

#ifndef RENDERER_GL_H
#define RENDERER_GL_H

#define GL_GLEXT_PROTOTYPES
#include <SDL_opengl.h>

#endif
