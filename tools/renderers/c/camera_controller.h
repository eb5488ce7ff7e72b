// Input handling. Keys and the mouse go to the game while it drives the camera, and otherwise fly a free camera.

#ifndef CAMERA_CONTROLLER_H
#define CAMERA_CONTROLLER_H

#include <SDL.h>
#include <farfield.h>

// Initialise every field except `viewer` to zero.
typedef struct {
    FarfieldViewer viewer;
    // Whether the game drives the camera for this window's player.
    bool is_in_game;
    // Whether the free camera is active. Until it is, `eye` is a copy of the world's camera.
    bool is_flying;
    // Whether Tab has taken the camera from the game.
    bool is_free;
    // The camera. Its size is zero until the first frame.
    FarfieldEye eye;
    // In degrees.
    double yaw, pitch;
} CameraController;

void controller_handle_event(CameraController *controller, const SDL_Event *event);

// Moves the free camera by the keys that are held, and returns whether any is.
bool controller_fly(CameraController *controller, double seconds);

// Returns the camera to pass to farfield_frame, or NULL for the world's camera.
const FarfieldEye *controller_eye(const CameraController *controller);

// Updates the controller from the camera of a frame.
void controller_observe_frame(CameraController *controller, const FarfieldFrame *frame, bool has_player);

#endif
