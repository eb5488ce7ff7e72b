// Keys and the mouse: they go to the game while it drives the camera, and otherwise fly a camera of the window's own.

#ifndef PILOT_H
#define PILOT_H

#include <SDL.h>
#include <farfield.h>

// All but `viewer` starts as zero.
typedef struct {
    FarfieldViewer viewer;
    // Whether the game drives the camera for this window's player.
    bool is_in_game;
    // Whether the window moves `eye`. Until then, `eye` is a copy of the world's.
    bool is_flying;
    // Whether Tab has taken the camera from the game.
    bool is_free;
    // Its size is zero until the first frame.
    FarfieldEye eye;
    // In degrees.
    double yaw, pitch;
} Pilot;

void pilot_handle(Pilot *pilot, const SDL_Event *event);

// Moves the window's own camera by the keys that are held, and says whether any is.
bool pilot_fly(Pilot *pilot, double seconds);

// The eye to ask for, or NULL for the world's.
const FarfieldEye *pilot_eye(const Pilot *pilot);

// Takes note of where a frame was seen from.
void pilot_see(Pilot *pilot, const FarfieldFrame *frame, bool has_player);

#endif
