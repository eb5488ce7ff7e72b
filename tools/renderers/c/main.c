// A Farfield renderer on SDL2 and OpenGL. It works entirely in the left-handed direct3d convention.

#include <SDL.h>
#include <farfield.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "camera_controller.h"
#include "conformance.h"
#include "fail.h"
#include "renderer.h"

enum { MAX_SIDE = 8192, FRAME_MILLISECONDS = 10 };

static const char USAGE[] =
    "usage: farfield-sdl [--name WORLD] [--player NAME | --spectate] [--size WxH]\n"
    "       farfield-sdl [--name WORLD] --conformance [--tolerance MM]\n"
    "\n"
    "In a game, keys and the mouse go to the game. Click to capture the mouse, and press Escape to free it.\n"
    "Otherwise, or after Tab: W, A, S, D, Q and E fly, Shift hurries, arrows or a drag look, and Home goes back.";

typedef struct {
    const char *name;
    const char *player;
    int width, height;
    bool conformance;
    double tolerance_mm;
} Options;

static Options read_options(char **arguments) {
    Options options = {.player = "player", .width = 960, .height = 540, .tolerance_mm = 0.1};
    for (; *arguments; arguments++) {
        const char *flag = arguments[0], *value = arguments[1];
        char rest;
        if (strcmp(flag, "--help") == 0) {
            puts(USAGE);
            exit(EXIT_SUCCESS);
        } else if (strcmp(flag, "--spectate") == 0) {
            options.player = NULL;
        } else if (strcmp(flag, "--conformance") == 0) {
            options.conformance = true;
        } else if (value && strcmp(flag, "--name") == 0) {
            options.name = *++arguments;
        } else if (value && strcmp(flag, "--player") == 0) {
            options.player = *++arguments;
        } else if (value && strcmp(flag, "--tolerance") == 0) {
            if (sscanf(*++arguments, "%lf%c", &options.tolerance_mm, &rest) != 1 || !(options.tolerance_mm >= 0)) {
                fail(EXIT_BAD_INPUT, "--tolerance takes millimetres, such as 0.1");
            }
        } else if (value && strcmp(flag, "--size") == 0) {
            bool is_read = sscanf(*++arguments, "%5dx%5d%c", &options.width, &options.height, &rest) == 2;
            if (!is_read || SDL_min(options.width, options.height) < 1 ||
                SDL_max(options.width, options.height) > MAX_SIDE) {
                fail(EXIT_BAD_INPUT, "--size takes pixels, such as 960x540, and at most %d a side", MAX_SIDE);
            }
        } else {
            fail(EXIT_BAD_INPUT, "\"%.60s\" is not a flag, or lacks its value\n%s", flag, USAGE);
        }
    }
    return options;
}

static SDL_Window *open_window(const Options *options) {
    // Without a display, SDL would otherwise fall back on an off-screen driver.
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "x11,wayland", SDL_HINT_DEFAULT);
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
        window = SDL_CreateWindow("Farfield (SDL)", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, options->width,
                                  options->height, SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    }
    if (!window || !SDL_GL_CreateContext(window)) {
        fail(EXIT_NO_GRAPHICS, "can't open a window (%s); it needs a display with OpenGL 2.1", SDL_GetError());
    }
    SDL_GL_SetSwapInterval(1);
    return window;
}

// Shows the status in the title bar, since the renderer has no font.
static void show_status(SDL_Window *window, const FarfieldLink *link, const FarfieldFrame *frame) {
    const char *state = link->state == FARFIELD_LINK_WAITING ? "waiting for the world"
                        : *link->message                     ? link->message
                        : !frame                             ? "loading"
                        : *frame->notice                     ? frame->notice
                        : frame->paused                      ? "paused"
                                                             : frame->hud;
    char title[256];
    SDL_utf8strlcpy(title, *state ? "Farfield (SDL): " : "Farfield (SDL)", sizeof title);
    SDL_utf8strlcpy(title + strlen(title), state, sizeof title - strlen(title));
    for (char *letter = title; *letter; letter++) {
        *letter = (unsigned char)*letter < ' ' ? ' ' : *letter;
    }
    if (strcmp(title, SDL_GetWindowTitle(window)) != 0) {
        SDL_SetWindowTitle(window, title);
    }
}

static void run_window(FarfieldViewer viewer, SDL_Window *window) {
    Renderer *renderer = renderer_new(viewer);
    CameraController controller = {.viewer = viewer};
    for (Uint64 then = SDL_GetTicks64();;) {
        bool needs_redraw = check(farfield_wait(viewer, FRAME_MILLISECONDS));
        for (SDL_Event event; SDL_PollEvent(&event); needs_redraw = true) {
            if (event.type == SDL_QUIT) {
                renderer_free(renderer);
                return;
            }
            controller_handle_event(&controller, &event);
        }
        Uint64 now = SDL_GetTicks64();
        needs_redraw |= controller_fly(&controller, (double)(now - then) / 1000);
        then = now;

        int width, height;
        SDL_GL_GetDrawableSize(window, &width, &height);
        FarfieldFrame frame = {.size = sizeof frame};
        const FarfieldEye *eye = controller_eye(&controller);
        bool has_frame = check(farfield_frame(viewer, eye, SDL_max(width, 1), SDL_max(height, 1), &frame));
        FarfieldLink link = {.size = sizeof link};
        check(farfield_link(viewer, &link));
        show_status(window, &link, has_frame ? &frame : NULL);
        if (has_frame) {
            controller_observe_frame(&controller, &frame, link.player != 0);
        }
        if (needs_redraw) {
            renderer_draw(renderer, has_frame ? &frame : NULL, width, height);
            SDL_GL_SwapWindow(window);
        }
    }
}

int main(int count, char **arguments) {
    Options options = read_options(arguments + (count > 0));
    SDL_Window *window = options.conformance ? NULL : open_window(&options);
    FarfieldSettings settings = {
        .size = sizeof settings,
        .name = options.name,
        .player = window ? options.player : NULL,
        .convention = FARFIELD_CONVENTION_DIRECT3D,
        .no_culling = options.conformance,
        .tolerance = options.conformance ? -1 : 0,
        .reversed_depth = true,
    };
    FarfieldViewer viewer;
    check(farfield_attach(&settings, &viewer));
    if (window) {
        run_window(viewer, window);
        SDL_Quit();
    } else {
        pass_conformance(viewer, options.tolerance_mm);
    }
    check(farfield_detach(viewer));
    return EXIT_SUCCESS;
}
