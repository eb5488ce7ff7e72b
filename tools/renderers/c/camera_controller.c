#include "camera_controller.h"

#include <math.h>
#include <stdio.h>

#include "fail.h"

static const double RADIANS_PER_DEGREE = 3.14159265358979323846 / 180;
static const double DEGREES_PER_PIXEL = 0.15, DEGREES_PER_SECOND = 90;
// The flying speed in focus distances per second, and its multiplier while Shift is held.
static const double SPEED = 0.5, BOOST = 8;
// The time step is clamped so that a stall, such as a suspended process, doesn't make the camera jump.
static const double LONGEST_STEP_SECONDS = 0.25;

static const char *const KEY_CODES[SDL_NUM_SCANCODES] = {
    [SDL_SCANCODE_0] = "Digit0",
    [SDL_SCANCODE_SPACE] = "Space",
    [SDL_SCANCODE_RETURN] = "Enter",
    [SDL_SCANCODE_BACKSPACE] = "Backspace",
    [SDL_SCANCODE_LEFT] = "ArrowLeft",
    [SDL_SCANCODE_RIGHT] = "ArrowRight",
    [SDL_SCANCODE_UP] = "ArrowUp",
    [SDL_SCANCODE_DOWN] = "ArrowDown",
    [SDL_SCANCODE_LSHIFT] = "ShiftLeft",
    [SDL_SCANCODE_RSHIFT] = "ShiftRight",
    [SDL_SCANCODE_LCTRL] = "ControlLeft",
    [SDL_SCANCODE_RCTRL] = "ControlRight",
    [SDL_SCANCODE_LALT] = "AltLeft",
    [SDL_SCANCODE_RALT] = "AltRight",
    [SDL_SCANCODE_MINUS] = "Minus",
    [SDL_SCANCODE_EQUALS] = "Equal",
    [SDL_SCANCODE_LEFTBRACKET] = "BracketLeft",
    [SDL_SCANCODE_RIGHTBRACKET] = "BracketRight",
    [SDL_SCANCODE_BACKSLASH] = "Backslash",
    [SDL_SCANCODE_SEMICOLON] = "Semicolon",
    [SDL_SCANCODE_APOSTROPHE] = "Quote",
    [SDL_SCANCODE_GRAVE] = "Backquote",
    [SDL_SCANCODE_COMMA] = "Comma",
    [SDL_SCANCODE_PERIOD] = "Period",
    [SDL_SCANCODE_SLASH] = "Slash",
    [SDL_SCANCODE_PAGEUP] = "PageUp",
    [SDL_SCANCODE_PAGEDOWN] = "PageDown",
};

// Games identify keys by physical position, as browsers and SDL's scancodes do.
static void send_key(FarfieldViewer viewer, SDL_Scancode key, bool down) {
    char spelled[16];
    const char *code = spelled;
    if (key >= SDL_SCANCODE_A && key <= SDL_SCANCODE_Z) {
        snprintf(spelled, sizeof spelled, "Key%c", 'A' + (key - SDL_SCANCODE_A));
    } else if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_9) {
        snprintf(spelled, sizeof spelled, "Digit%c", '1' + (key - SDL_SCANCODE_1));
    } else if (key >= SDL_SCANCODE_F1 && key <= SDL_SCANCODE_F12) {
        code = SDL_GetScancodeName(key);
    } else {
        code = KEY_CODES[key];
    }
    if (code) {
        check(farfield_key(viewer, code, down));
    }
}

static bool is_playing(const CameraController *controller) {
    return controller->is_in_game && !controller->is_flying;
}

// Switches to the free camera if necessary, and turns it by so many degrees.
static void look(CameraController *controller, double right, double up) {
    controller->is_flying = controller->eye.size > 0;
    if (controller->is_flying) {
        controller->yaw = fmod(controller->yaw + right, 360);
        controller->pitch = fmax(-90, fmin(90, controller->pitch + up));
        check(farfield_aim(&controller->eye, FARFIELD_CONVENTION_DIRECT3D, controller->yaw, controller->pitch, 0));
    }
}

static void handle_key(CameraController *controller, SDL_Scancode key, bool down) {
    if (down && key == SDL_SCANCODE_ESCAPE) {
        SDL_SetRelativeMouseMode(SDL_FALSE);
    } else if (down && (key == SDL_SCANCODE_HOME || (key == SDL_SCANCODE_TAB && controller->is_flying))) {
        controller->is_flying = controller->is_free = false;
    } else if (down && key == SDL_SCANCODE_TAB) {
        check(farfield_release_all(controller->viewer));
        controller->is_free = true;
        look(controller, 0, 0);
    } else if (!down || is_playing(controller)) {
        send_key(controller->viewer, key, down);
    }
}

static void handle_button(const CameraController *controller, Uint8 button, bool down) {
    if (down && is_playing(controller) && !SDL_GetRelativeMouseMode()) {
        SDL_SetRelativeMouseMode(SDL_TRUE);
    } else if (button >= SDL_BUTTON_LEFT && button <= SDL_BUTTON_RIGHT && (!down || is_playing(controller))) {
        // SDL and the kit both order the buttons left, middle, right.
        check(farfield_mouse_button(controller->viewer, FARFIELD_MOUSE_LEFT + (button - SDL_BUTTON_LEFT), down));
    }
}

static void handle_motion(CameraController *controller, const SDL_MouseMotionEvent *motion) {
    if (is_playing(controller) && SDL_GetRelativeMouseMode()) {
        check(farfield_mouse_move(controller->viewer, motion->xrel, motion->yrel));
    } else if (!is_playing(controller) && (motion->state || SDL_GetRelativeMouseMode())) {
        look(controller, motion->xrel * DEGREES_PER_PIXEL, -motion->yrel * DEGREES_PER_PIXEL);
    }
}

void controller_handle_event(CameraController *controller, const SDL_Event *event) {
    if ((event->type == SDL_KEYDOWN && !event->key.repeat) || event->type == SDL_KEYUP) {
        handle_key(controller, event->key.keysym.scancode, event->type == SDL_KEYDOWN);
    } else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) {
        handle_button(controller, event->button.button, event->type == SDL_MOUSEBUTTONDOWN);
    } else if (event->type == SDL_MOUSEMOTION) {
        handle_motion(controller, &event->motion);
    } else if (event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_FOCUS_LOST) {
        check(farfield_release_all(controller->viewer));
    }
}

static double held(SDL_Scancode less, SDL_Scancode more) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    return keys[more] - keys[less];
}

bool controller_fly(CameraController *controller, double seconds) {
    double right = held(SDL_SCANCODE_A, SDL_SCANCODE_D), ahead = held(SDL_SCANCODE_S, SDL_SCANCODE_W);
    double rise = held(SDL_SCANCODE_Q, SDL_SCANCODE_E);
    double turn = held(SDL_SCANCODE_LEFT, SDL_SCANCODE_RIGHT), tilt = held(SDL_SCANCODE_DOWN, SDL_SCANCODE_UP);
    bool is_steered = !is_playing(controller) && (right || ahead || rise || turn || tilt);
    seconds = fmin(seconds, LONGEST_STEP_SECONDS);
    if (is_steered) {
        look(controller, turn * DEGREES_PER_SECOND * seconds, tilt * DEGREES_PER_SECOND * seconds);
    }
    // Left-handed: +X is right, +Y is up, and yaw turns +Z, which is ahead, toward +X.
    double yaw = controller->yaw * RADIANS_PER_DEGREE, pitch = controller->pitch * RADIANS_PER_DEGREE;
    double direction[3] = {
        right * cos(yaw) + ahead * sin(yaw) * cos(pitch),
        rise + ahead * sin(pitch),
        ahead * cos(yaw) * cos(pitch) - right * sin(yaw),
    };
    double speed = controller->eye.focus * SPEED * (SDL_GetModState() & KMOD_SHIFT ? BOOST : 1);
    for (int axis = 0; axis < 3 && controller->is_flying; axis++) {
        controller->eye.velocity[axis] = direction[axis] * speed;
        controller->eye.position[axis] += direction[axis] * speed * seconds;
    }
    return is_steered;
}

const FarfieldEye *controller_eye(const CameraController *controller) {
    return controller->is_flying ? &controller->eye : NULL;
}

void controller_observe_frame(CameraController *controller, const FarfieldFrame *frame, bool has_player) {
    // The frame's eye is relative to the cell that it has reached, so its coordinates stay small.
    controller->eye = *frame->eye;
    controller->eye.size = sizeof controller->eye;
    if (!controller->is_flying) {
        // The view matrix's third row is the viewing direction.
        double x = frame->view[2], y = frame->view[6], z = frame->view[10];
        controller->yaw = atan2(x, z) / RADIANS_PER_DEGREE;
        controller->pitch = atan2(y, hypot(x, z)) / RADIANS_PER_DEGREE;
    }
    controller->is_in_game = frame->driven && has_player;
    // A key pressed before the game's camera was ready must not leave the player on the free camera.
    if (controller->is_in_game && !controller->is_free) {
        controller->is_flying = false;
    }
}
