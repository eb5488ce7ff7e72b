#include "pilot.h"

#include <math.h>
#include <stdio.h>

#include "fail.h"

static const double RADIANS_PER_DEGREE = 3.14159265358979323846 / 180;
static const double DEGREES_PER_PIXEL = 0.15, DEGREES_PER_SECOND = 90;
// Flying covers this share of the camera's focus in a second, and so many times more in a hurry.
static const double PACE = 0.5, HURRY = 8;
// A stall, such as a suspended process, shouldn't throw the camera.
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

// Games name keys by their places, as browsers do. So do SDL's scancodes.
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

static bool is_playing(const Pilot *pilot) {
    return pilot->is_in_game && !pilot->is_flying;
}

// Leaves the world's camera, if that hasn't been done, and turns by so many degrees.
static void look(Pilot *pilot, double right, double up) {
    pilot->is_flying = pilot->eye.size > 0;
    if (pilot->is_flying) {
        pilot->yaw = fmod(pilot->yaw + right, 360);
        pilot->pitch = fmax(-90, fmin(90, pilot->pitch + up));
        check(farfield_aim(&pilot->eye, FARFIELD_CONVENTION_DIRECT3D, pilot->yaw, pilot->pitch, 0));
    }
}

static void handle_key(Pilot *pilot, SDL_Scancode key, bool down) {
    if (down && key == SDL_SCANCODE_ESCAPE) {
        SDL_SetRelativeMouseMode(SDL_FALSE);
    } else if (down && (key == SDL_SCANCODE_HOME || (key == SDL_SCANCODE_TAB && pilot->is_flying))) {
        pilot->is_flying = pilot->is_free = false;
    } else if (down && key == SDL_SCANCODE_TAB) {
        check(farfield_release_all(pilot->viewer));
        pilot->is_free = true;
        look(pilot, 0, 0);
    } else if (!down || is_playing(pilot)) {
        send_key(pilot->viewer, key, down);
    }
}

static void handle_button(const Pilot *pilot, Uint8 button, bool down) {
    if (down && is_playing(pilot) && !SDL_GetRelativeMouseMode()) {
        SDL_SetRelativeMouseMode(SDL_TRUE);
    } else if (button >= SDL_BUTTON_LEFT && button <= SDL_BUTTON_RIGHT && (!down || is_playing(pilot))) {
        // Both number them left, middle, right.
        check(farfield_mouse_button(pilot->viewer, FARFIELD_MOUSE_LEFT + (button - SDL_BUTTON_LEFT), down));
    }
}

static void handle_motion(Pilot *pilot, const SDL_MouseMotionEvent *motion) {
    if (is_playing(pilot) && SDL_GetRelativeMouseMode()) {
        check(farfield_mouse_move(pilot->viewer, motion->xrel, motion->yrel));
    } else if (!is_playing(pilot) && (motion->state || SDL_GetRelativeMouseMode())) {
        look(pilot, motion->xrel * DEGREES_PER_PIXEL, -motion->yrel * DEGREES_PER_PIXEL);
    }
}

void pilot_handle(Pilot *pilot, const SDL_Event *event) {
    if ((event->type == SDL_KEYDOWN && !event->key.repeat) || event->type == SDL_KEYUP) {
        handle_key(pilot, event->key.keysym.scancode, event->type == SDL_KEYDOWN);
    } else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) {
        handle_button(pilot, event->button.button, event->type == SDL_MOUSEBUTTONDOWN);
    } else if (event->type == SDL_MOUSEMOTION) {
        handle_motion(pilot, &event->motion);
    } else if (event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_FOCUS_LOST) {
        check(farfield_release_all(pilot->viewer));
    }
}

static double held(SDL_Scancode less, SDL_Scancode more) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    return keys[more] - keys[less];
}

bool pilot_fly(Pilot *pilot, double seconds) {
    double right = held(SDL_SCANCODE_A, SDL_SCANCODE_D), ahead = held(SDL_SCANCODE_S, SDL_SCANCODE_W);
    double rise = held(SDL_SCANCODE_Q, SDL_SCANCODE_E);
    double turn = held(SDL_SCANCODE_LEFT, SDL_SCANCODE_RIGHT), tilt = held(SDL_SCANCODE_DOWN, SDL_SCANCODE_UP);
    bool is_steered = !is_playing(pilot) && (right || ahead || rise || turn || tilt);
    seconds = fmin(seconds, LONGEST_STEP_SECONDS);
    if (is_steered) {
        look(pilot, turn * DEGREES_PER_SECOND * seconds, tilt * DEGREES_PER_SECOND * seconds);
    }
    // Left-handed: +X is right, +Y is up, and yaw turns +Z, which is ahead, toward +X.
    double yaw = pilot->yaw * RADIANS_PER_DEGREE, pitch = pilot->pitch * RADIANS_PER_DEGREE;
    double way[3] = {
        right * cos(yaw) + ahead * sin(yaw) * cos(pitch),
        rise + ahead * sin(pitch),
        ahead * cos(yaw) * cos(pitch) - right * sin(yaw),
    };
    double speed = pilot->eye.focus * PACE * (SDL_GetModState() & KMOD_SHIFT ? HURRY : 1);
    for (int axis = 0; axis < 3 && pilot->is_flying; axis++) {
        pilot->eye.velocity[axis] = way[axis] * speed;
        pilot->eye.position[axis] += way[axis] * speed * seconds;
    }
    return is_steered;
}

const FarfieldEye *pilot_eye(const Pilot *pilot) {
    return pilot->is_flying ? &pilot->eye : NULL;
}

void pilot_see(Pilot *pilot, const FarfieldFrame *frame, bool has_player) {
    // The frame's eye is measured from the cell that it has reached, so its numbers stay small.
    pilot->eye = *frame->eye;
    pilot->eye.size = sizeof pilot->eye;
    if (!pilot->is_flying) {
        // The view matrix's third row is the way that it looks.
        double x = frame->view[2], y = frame->view[6], z = frame->view[10];
        pilot->yaw = atan2(x, z) / RADIANS_PER_DEGREE;
        pilot->pitch = atan2(y, hypot(x, z)) / RADIANS_PER_DEGREE;
    }
    pilot->is_in_game = frame->driven && has_player;
    // A key that was pressed before the game had its camera ready doesn't leave the player behind.
    if (pilot->is_in_game && !pilot->is_free) {
        pilot->is_flying = false;
    }
}
