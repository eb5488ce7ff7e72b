// Farfield's reader kit. Link with -lfarfield_kit, and see docs/renderers.md.
//
// Generated from shm_layout/ffi. To regenerate it: FARFIELD_WRITE_HEADER=1 cargo test -p farfield-c
//
// - Every call returns a FarfieldStatus, which is negative for an error, and never unwinds.
// - Every struct starts with its size. Set it to sizeof in those that you pass in, to be read or filled,
//   and step through the library's arrays with FARFIELD_AT. Later versions only add fields at the end.
// - Zero is the default of every setting.
// - Text is zero-terminated UTF-8, and is never NULL in what the library fills.
// - Matrices are column-major, with the translation in 12, 13 and 14.
// - Every call is thread-safe. Calls on one viewer are serialised.

#ifndef FARFIELD_H
#define FARFIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A pointer to one element of an array that the library has returned.
#define FARFIELD_AT(Type, array, index) \
    ((const Type *)(const void *)((const char *)(array) + (size_t)(index) * (array)->size))

// The maximum number of viewers that one process may have attached.
#define FARFIELD_MAX_VIEWERS 256

// +X right, +Y up, -Z forward, in metres.
#define FARFIELD_CONVENTION_NATIVE 0

// +X right, +Y up, +Z forward, in metres. Left-handed.
#define FARFIELD_CONVENTION_DIRECT3D 1

// +X right, +Y down, +Z forward, with 512 units to the metre.
#define FARFIELD_CONVENTION_SECTOR 2

// +X right, +Z up, +Y forward, in metres.
#define FARFIELD_CONVENTION_Z_UP 3

// +Y right, +Z up, +X forward, in centimetres. Left-handed.
#define FARFIELD_CONVENTION_UNREAL 4

// No simulation is running under the world's name.
#define FARFIELD_LINK_WAITING 0

// The viewer is attached to a running simulation.
#define FARFIELD_LINK_ATTACHED 1

// The world exists, but this library can't read it.
#define FARFIELD_LINK_INCOMPATIBLE 2

// A directional light, with parallel rays.
#define FARFIELD_LAMP_DIRECTIONAL 0

// A point light.
#define FARFIELD_LAMP_POINT 1

// A spot light.
#define FARFIELD_LAMP_SPOT 2

// Alpha is ignored.
#define FARFIELD_ALPHA_OPAQUE 0

// Fragments whose alpha is below the cut-off are discarded.
#define FARFIELD_ALPHA_MASK 1

// The surface is blended over what lies behind it.
#define FARFIELD_ALPHA_BLEND 2

// There is no value.
#define FARFIELD_DATUM_NONE 0

// `integer` is 0 or 1.
#define FARFIELD_DATUM_FLAG 1

// The value is in `integer`.
#define FARFIELD_DATUM_INTEGER 2

// The value is the first of `numbers`.
#define FARFIELD_DATUM_NUMBER 3

// The value is in `numbers`.
#define FARFIELD_DATUM_VECTOR 4

// The value is in `text`.
#define FARFIELD_DATUM_TEXT 5

// The primary button.
#define FARFIELD_MOUSE_LEFT 0

// The wheel.
#define FARFIELD_MOUSE_MIDDLE 1

// The secondary button.
#define FARFIELD_MOUSE_RIGHT 2

// The result of a call. After a negative one, `farfield_error` returns a message.
typedef int32_t FarfieldStatus;

// A handle to a viewer. 0 is never valid, and handles are never reused.
typedef uint64_t FarfieldViewer;

// A camera. Every field except `cell` is in the viewer's axis convention.
//
// To move the camera, copy the last frame's eye, change it, and pass it back. For an absolute position, leave `cell`
// at zero.
typedef struct FarfieldEye {
    // The size of this struct.
    size_t size;
    // The space that contains the camera. The root is 0.
    uint32_t space;
    // The room that the camera starts in, which matters only where rooms overlap.
    uint32_t room;
    // The cell that `position` is measured from, along native axes.
    int64_t cell[3];
    // The position relative to that cell's corner. It may lie outside the cell.
    double position[3];
    // A quaternion: x, y, z, w. With the identity, or all zeroes, the camera looks along the convention's forward
    // axis.
    double rotation[4];
    // The velocity, in units per second. The simulation uses it only to prefetch content.
    double velocity[3];
    // The vertical field of view, in radians. 0 selects 60 degrees.
    float fov;
    // The distance to the subject, which sets the near plane. 0 selects 10 m.
    float focus;
} FarfieldEye;

// An entity, or a piece of scenery.
typedef struct FarfieldObject {
    // The size of this struct.
    size_t size;
    // The entity, or 0 for terrain and for a proxy that represents several.
    uint64_t entity;
    // The asset key, which is empty if the scene's author gave none.
    const char *asset;
    // The transform from model space to render space.
    float matrix[16];
    // Linear RGBA, which multiplies its materials' base colours.
    float color[4];
    // Whether `matrix` reverses the winding of triangles.
    bool mirrored;
    // The scissor rectangle in pixels: left, top, width and height. It is smaller than the image only for an object
    // seen through a portal, in a room that overlaps another.
    uint32_t scissor[4];
} FarfieldObject;

// A mesh, in the viewer's convention. A missing vertex attribute is NULL.
typedef struct FarfieldMesh {
    // The size of this struct.
    size_t size;
    // A content hash. The mesh with this id never changes, so upload it once.
    uint8_t id[32];
    // The number of indices in one primitive: 1 for points, 2 for lines and 3 for triangles.
    uint32_t topology;
    // The indices of every level of detail. Front faces wind counter-clockwise, or clockwise in a left-handed
    // convention.
    const uint32_t *indices;
    // The number of indices.
    size_t index_count;
    // The number of vertices.
    size_t vertex_count;
    // Three floats for each vertex.
    const float *positions;
    // Three floats for each vertex. Triangles always have normals.
    const float *normals;
    // Two sets of texture coordinates, each with two floats for each vertex. (0, 0) is an image's top left corner.
    const float *uv[2];
    // Four values for each vertex: linear RGBA from 0 to 65,535, which multiplies the base colour.
    const uint16_t *colors;
    // Eight values for each vertex: four indices into the draw's joints, and then their weights, from 0 to 65,535.
    const uint16_t *influences;
} FarfieldMesh;

// A material, in glTF's metallic-roughness model. Its blob has the samplers and the remaining parameters.
typedef struct FarfieldMaterial {
    // The size of this struct.
    size_t size;
    // The id of the material's blob, which never changes.
    uint8_t id[32];
    // Linear RGBA.
    float base_color[4];
    // Linear RGB, which may exceed 1.
    float emissive[3];
    // From 0 to 1.
    float metallic;
    // From 0 to 1.
    float roughness;
    // The alpha threshold for `FARFIELD_ALPHA_MASK`.
    float alpha_cutoff;
    // A `FARFIELD_ALPHA_` value.
    uint32_t alpha_mode;
    // Whether the surface shows its base colour regardless of lighting.
    bool unlit;
    // Whether back faces are drawn too.
    bool double_sided;
    // Ids for `farfield_texture`, or all zeroes for none: base colour, metallic-roughness, normal, occlusion,
    // emissive.
    uint8_t maps[5][32];
} FarfieldMaterial;

// A draw call: one mesh of an object, at the selected level of detail.
typedef struct FarfieldDraw {
    // The size of this struct.
    size_t size;
    // The object that the mesh belongs to.
    const struct FarfieldObject *object;
    // The mesh.
    const struct FarfieldMesh *mesh;
    // The material.
    const struct FarfieldMaterial *material;
    // The first of the mesh's indices to draw.
    size_t first_index;
    // The number of indices to draw.
    size_t index_count;
    // The transform from mesh space to render space.
    float matrix[16];
    // Whether `matrix` reverses the winding of triangles.
    bool mirrored;
    // The skinning matrices while a clip plays: 16 floats for each joint, from mesh space to render space. Blend them
    // by the mesh's `influences` and use the result instead of `matrix`, which gives the rest pose.
    const float *joints;
    // The number of joints.
    size_t joint_count;
} FarfieldDraw;

// A light source.
typedef struct FarfieldLamp {
    // The size of this struct.
    size_t size;
    // The entity that emits the light, or 0.
    uint64_t entity;
    // A `FARFIELD_LAMP_` value.
    uint32_t kind;
    // The position, unless the light is directional.
    float position[3];
    // The unit direction in which the light travels.
    float direction[3];
    // The intensity as linear RGB: the colour of a matt white surface that faces the light. For a point or spot light
    // it is measured at one metre.
    float color[3];
    // The distance at which the light has faded to zero, unless it is directional.
    float range;
    // The cosines of a spot light's inner and outer cone angles.
    float cone[2];
} FarfieldLamp;

// A debug line.
typedef struct FarfieldLine {
    // The size of this struct.
    size_t size;
    // The two end points.
    float ends[2][3];
    // Linear RGB.
    float color[3];
} FarfieldLine;

// A named value: an entity's attribute, or an event's payload.
typedef struct FarfieldDatum {
    // The size of this struct.
    size_t size;
    // The entity, or 0.
    uint64_t entity;
    // The name that the game gave it.
    const char *name;
    // A `FARFIELD_DATUM_` value.
    uint32_t kind;
    // A flag or an integer.
    int64_t integer;
    // A vector, as the game gave it. The first also holds a number or an integer.
    double numbers[3];
    // Text.
    const char *text;
} FarfieldDatum;

// A one-shot event.
typedef struct FarfieldEvent {
    // The size of this struct.
    size_t size;
    // The sequence number. A gap shows how many events were missed.
    uint64_t number;
    // The event's name, entity and value.
    const struct FarfieldDatum *datum;
    // Simulated seconds since the first tick that showed it.
    double age;
    // The position, if `placed` is true.
    float position[3];
    // Whether the event has a position.
    bool placed;
} FarfieldEvent;

// Everything needed to draw one instant of a world from one camera.
//
// Positions and matrices are in render space, whose origin is the corner of the eye's cell, and in the viewer's
// convention. Its pointers are valid until the viewer's next `farfield_frame` or `farfield_detach`.
typedef struct FarfieldFrame {
    // The size of this struct.
    size_t size;
    // Ticks, entity ids and event numbers are comparable within one timeline.
    uint64_t timeline;
    // The tick that the frame shows, or is interpolating towards.
    uint64_t tick;
    // Whether the simulation is paused.
    bool paused;
    // Whether all the detail that was last requested has loaded.
    bool settled;
    // Whether the simulation controls the world's camera, rather than only giving its starting pose. Passing your own
    // eye doesn't affect this.
    bool driven;
    // The camera. Its `position` is in render space.
    const struct FarfieldEye *eye;
    // The width of a cell in metres. Multiplied by the eye's `cell`, it gives the origin of render space, along native
    // axes.
    double cell_size;
    // The view matrix, from render space to view space, which has the convention's own axes.
    float view[16];
    // The projection matrix, to clip space: X right, Y up, and depth from 0 to 1, with the far plane at infinity.
    float projection[16];
    // The distance to the near plane.
    float near_plane;
    // The ambient light from above, from the horizon and from below, as linear RGB.
    float environment[3][3];
    // One entry for each entity or piece of scenery. Draw these if you supply your own art.
    const struct FarfieldObject *objects;
    // The number of objects.
    size_t object_count;
    // One entry for each mesh of each object. Draw these if you use the world's own models.
    const struct FarfieldDraw *draws;
    // The number of draws.
    size_t draw_count;
    // The lights: directional ones first, by decreasing brightness, and then the others, by increasing distance.
    const struct FarfieldLamp *lamps;
    // The number of lights.
    size_t lamp_count;
    // Debug lines.
    const struct FarfieldLine *lines;
    // The number of lines.
    size_t line_count;
    // The one-shot events that no earlier frame had.
    const struct FarfieldEvent *events;
    // The number of events.
    size_t event_count;
    // Every attribute of every entity, whether visible or not, sorted by entity and then by name.
    const struct FarfieldDatum *attributes;
    // The number of attributes.
    size_t attribute_count;
    // The game's HUD text for this viewer.
    const char *hud;
    // The engine's message for this viewer.
    const char *notice;
    // The number of items omitted because they are damaged or exceed a limit.
    uint64_t omitted;
} FarfieldFrame;

// The settings of a viewer.
typedef struct FarfieldSettings {
    // The size of this struct.
    size_t size;
    // The world's name. If NULL, it is `FARFIELD_NAME` from the environment, or else `default`.
    const char *name;
    // The folder that holds worlds' folders. If NULL, the environment decides.
    const char *runtime_dir;
    // The name of the player to join as. If NULL, the viewer is a spectator.
    const char *player;
    // A `FARFIELD_CONVENTION_` value: the axes and unit of everything in a frame.
    uint32_t convention;
    // The screen-space error allowed when selecting levels of detail, in pixels. 0 selects 1.5, and a negative value
    // always selects the finest level.
    float tolerance;
    // Show the newest packet exactly, instead of interpolating slightly behind it.
    bool no_interpolation;
    // Disable culling, so that objects outside the view are kept.
    bool no_culling;
    // Make depth 1 at the near plane and 0 at infinity, which suits a float depth buffer.
    bool reversed_depth;
} FarfieldSettings;

// The connection status of a viewer.
typedef struct FarfieldLink {
    // The size of this struct.
    size_t size;
    // A `FARFIELD_LINK_` value.
    uint32_t state;
    // The epoch that the viewer is attached to, or 0.
    uint64_t epoch;
    // The id of the viewer's player, or 0 until it has joined.
    uint64_t player;
    // Why the world can't be read, or why it refused a recent request. It is valid until the next `farfield_link`.
    const char *message;
} FarfieldLink;

// A packet or blob, as docs/protocol.md lays it out.
typedef struct FarfieldBytes {
    // The size of this struct.
    size_t size;
    // The first byte.
    const uint8_t *bytes;
    // The number of bytes.
    size_t length;
} FarfieldBytes;

// An image with its mipmaps.
typedef struct FarfieldTexture {
    // The size of this struct.
    size_t size;
    // The width of the largest mipmap, in texels.
    uint32_t width;
    // The height of the largest mipmap, in texels.
    uint32_t height;
    // The number of mipmaps. Each is half the size of the one before, rounded down but never to 0.
    uint32_t mip_count;
    // Whether R, G and B are on the sRGB curve.
    bool srgb;
    // RGBA: every mipmap from the largest down, each in rows from the top.
    const uint8_t *texels;
} FarfieldTexture;

// The call succeeded.
#define FARFIELD_OK 0

// The requested item doesn't exist, or isn't available yet. Nothing was filled in.
#define FARFIELD_NOTHING 1

// A handle is 0, or a required pointer is NULL.
#define FARFIELD_ERROR_NULL -1

// A handle has been detached, or was never issued.
#define FARFIELD_ERROR_STALE -2

// A value is out of range, or a struct's `size` isn't set.
#define FARFIELD_ERROR_ARGUMENT -3

// Too many viewers are attached, or too many commands are queued.
#define FARFIELD_ERROR_LIMIT -4

// A blob can't be read, or is of the wrong kind.
#define FARFIELD_ERROR_DAMAGED -5

// The library has a bug. Detach the viewer, and attach another.
#define FARFIELD_ERROR_INTERNAL -6

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the library's version, such as "0.1.0". A program runs with its header's version and every later one.
const char *farfield_version(void);

// Returns the message of this thread's last failed call. It is valid until the thread's next failure.
const char *farfield_error(void);

// Fills `frame` with the current instant, for an image of `width` by `height` pixels. The camera is `eye`, or the
// world's camera if that is NULL. The call also reports the view to the simulation, and never blocks.
//
// Returns `FARFIELD_NOTHING` until the first packet and its blobs have loaded. After that there is always a frame:
// while the simulation is down, the last one is repeated.
//
// # Safety
// Each pointer is NULL, or points to a struct of the size that it states.
FarfieldStatus farfield_frame(FarfieldViewer viewer,
                              const struct FarfieldEye *eye,
                              uint32_t width,
                              uint32_t height,
                              struct FarfieldFrame *frame);

// Finds an entity's attribute in the last frame, or returns `FARFIELD_NOTHING`. Its text is valid for as long as that
// frame is.
//
// # Safety
// `name` is NULL or a string, and `datum` is NULL or points to a struct of the size that it states.
FarfieldStatus farfield_attribute(FarfieldViewer viewer,
                                  uint64_t entity,
                                  const char *name,
                                  struct FarfieldDatum *datum);

// Sets an eye's rotation from Euler angles. They are in degrees, or in 65,536ths of a turn for the sector convention.
// Positive yaw turns right, positive pitch looks up and positive roll lowers the right side.
//
// # Safety
// `eye` is NULL, or points to a struct of the size that it states.
FarfieldStatus farfield_aim(struct FarfieldEye *eye, uint32_t in_convention, double yaw, double pitch, double roll);

// Reports that a key was pressed or released. `code` is the physical key, as a W3C `KeyboardEvent.code` such as `KeyW`
// or `Space`. The game's bindings decide what it means.
//
// Input is sent at the next `farfield_wait` or `farfield_frame`. Held keys are sent again if the simulation restarts.
//
// # Safety
// `code` is NULL or a string.
FarfieldStatus farfield_key(FarfieldViewer viewer, const char *code, bool down);

// Reports that a `FARFIELD_MOUSE_` button was pressed or released.
FarfieldStatus farfield_mouse_button(FarfieldViewer viewer, uint32_t button, bool down);

// Reports relative mouse motion, in pixels.
FarfieldStatus farfield_mouse_move(FarfieldViewer viewer, double right, double down);

// Releases every key and button. Call it when the window loses focus.
FarfieldStatus farfield_release_all(FarfieldViewer viewer);

// Sends any request of docs/control.md, such as `{"op": "pause"}`, without waiting for its reply. If it is refused, a
// later `farfield_link` gives the reason. Requests queued while there is no connection are dropped.
//
// # Safety
// `json` is NULL or a string.
FarfieldStatus farfield_send(FarfieldViewer viewer, const char *json);

// Creates a viewer of a world, which need not be running yet. The viewer reattaches automatically after every restart.
// `settings` may be NULL for the defaults.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_attach(const struct FarfieldSettings *settings, FarfieldViewer *viewer);

// Destroys a viewer, and frees all the memory that it has handed out. Its player leaves the world.
FarfieldStatus farfield_detach(FarfieldViewer viewer);

// Sleeps until there is something new to draw, or returns `FARFIELD_NOTHING` after `milliseconds`. 0 polls.
FarfieldStatus farfield_wait(FarfieldViewer viewer, uint32_t milliseconds);

// Fills `link` with the viewer's connection status.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_link(FarfieldViewer viewer, struct FarfieldLink *link);

// Gets the newest packet, validated and aligned to 8 bytes, or returns `FARFIELD_NOTHING` before the first one. The
// bytes are valid until the viewer's next `farfield_wait` or `farfield_frame`.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_packet(FarfieldViewer viewer, struct FarfieldBytes *packet);

// Reads the blob whose id is the 32 bytes at `id`, or returns `FARFIELD_NOTHING` if it isn't there. The bytes are
// valid until the viewer's next `farfield_blob` or `farfield_texture`.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_blob(FarfieldViewer viewer, const uint8_t *id, struct FarfieldBytes *blob);

// Like `farfield_blob`, but parses the blob as one of a material's textures.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_texture(FarfieldViewer viewer, const uint8_t *id, struct FarfieldTexture *texture);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FARFIELD_H */
