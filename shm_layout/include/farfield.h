// Farfield's reader kit. Link with -lfarfield_kit, and see docs/renderers.md.
//
// Generated from shm_layout/ffi. To write it again: FARFIELD_WRITE_HEADER=1 cargo test -p farfield-c
//
// - Every call returns a FarfieldStatus, which is negative for an error, and never unwinds.
// - Every struct starts with its size. Set it to sizeof in those that you pass in, to be read or filled,
//   and step through the library's arrays with FARFIELD_AT. Later versions only add fields at the end.
// - Zero is the default of every setting.
// - Text is UTF-8 with a zero after it, and is never NULL in what the library fills.
// - Matrices are column-major, with the translation in 12, 13 and 14.
// - Any thread may call. Calls on one viewer take turns.

#ifndef FARFIELD_H
#define FARFIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A pointer to one element of an array that the library has given.
#define FARFIELD_AT(Type, array, index) \
    ((const Type *)(const void *)((const char *)(array) + (size_t)(index) * (array)->size))

// Viewers that one process may have attached.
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

// No simulation runs under the name.
#define FARFIELD_LINK_WAITING 0

// One does.
#define FARFIELD_LINK_ATTACHED 1

// There is a world that this library can't read.
#define FARFIELD_LINK_INCOMPATIBLE 2

// Parallel rays.
#define FARFIELD_LAMP_DIRECTIONAL 0

// From a point, in all directions.
#define FARFIELD_LAMP_POINT 1

// From a point, in a cone.
#define FARFIELD_LAMP_SPOT 2

// Alpha does nothing.
#define FARFIELD_ALPHA_OPAQUE 0

// The surface is there only where alpha reaches the cut-off.
#define FARFIELD_ALPHA_MASK 1

// The surface is blended over what lies behind it.
#define FARFIELD_ALPHA_BLEND 2

// There is no value.
#define FARFIELD_DATUM_NONE 0

// `integer` is 0 or 1.
#define FARFIELD_DATUM_FLAG 1

// See `integer`.
#define FARFIELD_DATUM_INTEGER 2

// See the first of `numbers`.
#define FARFIELD_DATUM_NUMBER 3

// See `numbers`.
#define FARFIELD_DATUM_VECTOR 4

// See `text`.
#define FARFIELD_DATUM_TEXT 5

// The primary button.
#define FARFIELD_MOUSE_LEFT 0

// The wheel.
#define FARFIELD_MOUSE_MIDDLE 1

// The secondary button.
#define FARFIELD_MOUSE_RIGHT 2

// How a call went. After a negative one, `farfield_error` says more.
typedef int32_t FarfieldStatus;

// Names a viewer. 0 names none, and no handle is ever given out twice.
typedef uint64_t FarfieldViewer;

// A camera. All but `cell` is in the viewer's convention.
//
// To fly, copy the last frame's eye, move it, and pass it back. To stand at an absolute position, leave `cell` at zero.
typedef struct FarfieldEye {
    // The size of this struct.
    size_t size;
    // Its space. The root is 0.
    uint32_t space;
    // The room that it starts in, which matters only where rooms overlap.
    uint32_t room;
    // The cell that `position` is measured from, along native axes.
    int64_t cell[3];
    // From that cell's corner. It may lie beyond the cell.
    double position[3];
    // A quaternion: x, y, z, w. Unrotated, or all zeroes, it looks along the convention's forward axis.
    double rotation[4];
    // In units a second. It only tells the simulation where to load ahead.
    double velocity[3];
    // The vertical field of view, in radians. 0 stands for 60 degrees.
    float fov;
    // The distance to what it is meant to show, which sets its near plane. 0 stands for 10 m.
    float focus;
} FarfieldEye;

// An entity, or a piece of scenery.
typedef struct FarfieldObject {
    // The size of this struct.
    size_t size;
    // The entity, or 0 for terrain and for a proxy that stands for many.
    uint64_t entity;
    // The author's key, which is empty if they gave none.
    const char *asset;
    // From its model to render space.
    float matrix[16];
    // Linear RGBA, which multiplies its materials' base colours.
    float color[4];
    // Whether `matrix` reverses the winding of triangles.
    bool mirrored;
    // The pixels that it may show in: left, top, width and height. It is less than the picture only for what is
    // seen through a portal, in a room that overlaps another.
    uint32_t scissor[4];
} FarfieldObject;

// A mesh, in the viewer's convention. An attribute that it lacks is NULL.
typedef struct FarfieldMesh {
    // The size of this struct.
    size_t size;
    // Names it for good, so upload it once.
    uint8_t id[32];
    // The indices in one primitive: 1 for points, 2 for lines and 3 for triangles.
    uint32_t topology;
    // Of every level of detail. Fronts wind counter-clockwise, or clockwise in a left-handed convention.
    const uint32_t *indices;
    // How many there are.
    size_t index_count;
    // How many vertices each attribute has.
    size_t vertex_count;
    // Three for each vertex.
    const float *positions;
    // Three for each vertex. Triangles always have them.
    const float *normals;
    // Two sets, each with two for each vertex. (0, 0) is an image's top left corner.
    const float *uv[2];
    // Four for each vertex: linear RGBA to 65,535, which multiplies the base colour.
    const uint16_t *colors;
    // Eight for each vertex: four of its draw's joints, and then the share of each, to 65,535.
    const uint16_t *influences;
} FarfieldMesh;

// A material, in glTF's metallic-roughness model. Its blob has the samplers, and all the rest.
typedef struct FarfieldMaterial {
    // The size of this struct.
    size_t size;
    // Names it for good, and names its blob.
    uint8_t id[32];
    // Linear RGBA.
    float base_color[4];
    // Linear RGB, which may exceed 1.
    float emissive[3];
    // From 0 to 1.
    float metallic;
    // From 0 to 1.
    float roughness;
    // For `FARFIELD_ALPHA_MASK`.
    float alpha_cutoff;
    // A `FARFIELD_ALPHA_` value.
    uint32_t alpha_mode;
    // Whether it shows its base colour whatever the light.
    bool unlit;
    // Whether back faces are drawn too.
    bool double_sided;
    // For `farfield_texture`, or all zeroes: base colour, metal and roughness, normal, occlusion, emissive.
    uint8_t maps[5][32];
} FarfieldMaterial;

// One mesh of an object, at the right level of detail.
typedef struct FarfieldDraw {
    // The size of this struct.
    size_t size;
    // What it is part of.
    const struct FarfieldObject *object;
    // The mesh.
    const struct FarfieldMesh *mesh;
    // Its material.
    const struct FarfieldMaterial *material;
    // The first of the mesh's indices to draw.
    size_t first_index;
    // How many to draw.
    size_t index_count;
    // From the mesh to render space.
    float matrix[16];
    // Whether `matrix` reverses the winding of triangles.
    bool mirrored;
    // While a clip bends it, 16 for each joint: a matrix from the mesh to render space. Blend them by the mesh's
    // `influences` in place of `matrix`, which leaves it at rest.
    const float *joints;
    // How many joints there are.
    size_t joint_count;
} FarfieldDraw;

// A light.
typedef struct FarfieldLamp {
    // The size of this struct.
    size_t size;
    // Its entity, or 0.
    uint64_t entity;
    // A `FARFIELD_LAMP_` value.
    uint32_t kind;
    // Where it is, unless it is directional.
    float position[3];
    // The unit direction in which the light travels.
    float direction[3];
    // Linear RGB: the colour of a matt white surface that faces it, from one metre away if it has a place.
    float color[3];
    // The distance at which it has faded to nothing, unless it is directional.
    float range;
    // For a spot light, the cosines of the angles within which it is full, and beyond which it is out.
    float cone[2];
} FarfieldLamp;

// A line.
typedef struct FarfieldLine {
    // The size of this struct.
    size_t size;
    // Its ends.
    float ends[2][3];
    // Linear RGB.
    float color[3];
} FarfieldLine;

// A named value: an attribute of an entity, or what an event says.
typedef struct FarfieldDatum {
    // The size of this struct.
    size_t size;
    // The entity, or 0.
    uint64_t entity;
    // What the game calls it.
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

// Something that has happened once.
typedef struct FarfieldEvent {
    // The size of this struct.
    size_t size;
    // Counts the world's events, so a gap tells how many were missed.
    uint64_t number;
    // Its name, its entity and its value.
    const struct FarfieldDatum *datum;
    // Simulated seconds since the first tick that showed it.
    double age;
    // Where it happened, if it is `placed`.
    float position[3];
    // Whether it happened at a place.
    bool placed;
} FarfieldEvent;

// One instant of a world, from one eye.
//
// Positions and matrices are in render space, whose origin is the corner of the eye's cell, and in the viewer's
// convention. All that it points to lasts until the viewer's next `farfield_frame`, or its `farfield_detach`.
typedef struct FarfieldFrame {
    // The size of this struct.
    size_t size;
    // Ticks, entities and event numbers compare within one.
    uint64_t timeline;
    // The tick that it shows, or is on its way to.
    uint64_t tick;
    // Whether no further tick is due.
    bool paused;
    // Whether all the detail that was last asked for has come.
    bool settled;
    // Whether the simulation moves the world's camera, or only says where to start. An eye of your own doesn't change it.
    bool driven;
    // Where it is seen from. Its `position` is in render space.
    const struct FarfieldEye *eye;
    // The metres along a cell's side. Times the eye's `cell`, it is the origin of render space, along native axes.
    double cell_size;
    // From render space to the eye's, which has the convention's own axes.
    float view[16];
    // From there to clip space: X right, Y up, and depth from 0 to 1, with the far plane at infinity.
    float projection[16];
    // The distance to the near plane.
    float near_plane;
    // The light from straight up, from level and from straight down, as linear RGB.
    float environment[3][3];
    // Each entity or piece of scenery, once. With your own art, draw these.
    const struct FarfieldObject *objects;
    // How many there are.
    size_t object_count;
    // Each mesh of each object. With the stock art, draw these.
    const struct FarfieldDraw *draws;
    // How many there are.
    size_t draw_count;
    // The directional lights, brightest first, and then the others, nearest first.
    const struct FarfieldLamp *lamps;
    // How many there are.
    size_t lamp_count;
    // Lines.
    const struct FarfieldLine *lines;
    // How many there are.
    size_t line_count;
    // The one-shot events that no earlier frame had.
    const struct FarfieldEvent *events;
    // How many there are.
    size_t event_count;
    // Every attribute of every entity, in view or not, in order of entity and then of name.
    const struct FarfieldDatum *attributes;
    // How many there are.
    size_t attribute_count;
    // The game's text for this viewer.
    const char *hud;
    // The engine's message for it.
    const char *notice;
    // How many things are left out, for being damaged or past a limit.
    uint64_t omitted;
} FarfieldFrame;

// How a viewer sees its world.
typedef struct FarfieldSettings {
    // The size of this struct.
    size_t size;
    // The world's name. If NULL, `FARFIELD_NAME` from the environment, or else `default`.
    const char *name;
    // The folder that holds worlds' folders. If NULL, the environment decides.
    const char *runtime_dir;
    // The name to play under. If NULL, it only watches.
    const char *player;
    // A `FARFIELD_CONVENTION_` value: the axes and unit of everything in a frame.
    uint32_t convention;
    // The pixels by which coarse detail may stray. 0 stands for 1.5, and a negative value for the finest only.
    float tolerance;
    // Show the newest packet exactly, instead of running evenly a little behind it.
    bool no_interpolation;
    // Keep what is outside the picture.
    bool no_culling;
    // Make depth 1 at the near plane and 0 at infinity, which suits a float depth buffer.
    bool reversed_depth;
} FarfieldSettings;

// How a viewer stands with its world.
typedef struct FarfieldLink {
    // The size of this struct.
    size_t size;
    // A `FARFIELD_LINK_` value.
    uint32_t state;
    // The epoch that it is attached to, or 0.
    uint64_t epoch;
    // The player that it plays as, or 0 until it has joined.
    uint64_t player;
    // Why the world can't be read, or what it has just refused. It lasts until the next `farfield_link`.
    const char *message;
} FarfieldLink;

// A packet or blob, as docs/protocol.md lays it out.
typedef struct FarfieldBytes {
    // The size of this struct.
    size_t size;
    // Its start.
    const uint8_t *bytes;
    // Its length.
    size_t length;
} FarfieldBytes;

// An image with its mipmaps.
typedef struct FarfieldTexture {
    // The size of this struct.
    size_t size;
    // Texels across the largest mipmap.
    uint32_t width;
    // Texels down it.
    uint32_t height;
    // Each is half the one before, rounded down but never to 0.
    uint32_t mip_count;
    // Whether R, G and B are on the sRGB curve.
    bool srgb;
    // RGBA: every mipmap from the largest down, each in rows from the top.
    const uint8_t *texels;
} FarfieldTexture;

// It was done.
#define FARFIELD_OK 0

// There is no such thing, or none yet. Nothing was filled in.
#define FARFIELD_NOTHING 1

// A handle is 0, or a pointer that is needed is NULL.
#define FARFIELD_ERROR_NULL -1

// A handle has been detached, or was never given out.
#define FARFIELD_ERROR_STALE -2

// A value is out of range, or a struct's `size` isn't set.
#define FARFIELD_ERROR_ARGUMENT -3

// Too many viewers are attached, or too many commands are queued.
#define FARFIELD_ERROR_LIMIT -4

// A blob can't be read, or isn't what was asked for.
#define FARFIELD_ERROR_DAMAGED -5

// A fault in the library. Detach the viewer, and attach another.
#define FARFIELD_ERROR_INTERNAL -6

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's release, such as "0.1.0". A program runs with its header's release and with every later one.
const char *farfield_version(void);

// Fills `frame` with this instant, for a picture of `width` by `height` pixels, from `eye` or, if that is NULL,
// from the world's camera. It also declares that view to the simulation, and never blocks.
//
// It gives `FARFIELD_NOTHING` until the first packet and its blobs are in. From then on there always is a frame:
// while the simulation is down, the last picture stays.
//
// # Safety
// Each pointer is NULL, or points to a struct of the size that it states.
FarfieldStatus farfield_frame(FarfieldViewer viewer,
                              const struct FarfieldEye *eye,
                              uint32_t width,
                              uint32_t height,
                              struct FarfieldFrame *frame);

// Finds one attribute of an entity in the last frame, or gives `FARFIELD_NOTHING`. Its text lasts as that frame's does.
//
// # Safety
// `name` is NULL or a string, and `datum` is NULL or points to a struct of the size that it states.
FarfieldStatus farfield_attribute(FarfieldViewer viewer,
                                  uint64_t entity,
                                  const char *name,
                                  struct FarfieldDatum *datum);

// Sets an eye's rotation from angles in a convention's unit: degrees, or 65,536 to the turn for the sector one.
// Positive yaw turns right, positive pitch looks up and positive roll lowers the right side.
//
// # Safety
// `eye` is NULL, or points to a struct of the size that it states.
FarfieldStatus farfield_aim(struct FarfieldEye *eye, uint32_t in_convention, double yaw, double pitch, double roll);

// What went wrong in this thread's last call that failed. It lasts until the next one that does.
const char *farfield_error(void);

// Says that a key is down, or up again. `code` is its place on the keyboard, as a W3C `KeyboardEvent.code` such as
// `KeyW` or `Space`, and the game's bindings decide what it means.
//
// Input goes out at the next `farfield_wait` or `farfield_frame`. A simulation that has restarted is told what is held.
//
// # Safety
// `code` is NULL or a string.
FarfieldStatus farfield_key(FarfieldViewer viewer, const char *code, bool down);

// Says that a `FARFIELD_MOUSE_` button is down, or up again.
FarfieldStatus farfield_mouse_button(FarfieldViewer viewer, uint32_t button, bool down);

// Says that the mouse has moved so many pixels.
FarfieldStatus farfield_mouse_move(FarfieldViewer viewer, double right, double down);

// Lets go of every key and button, as when a window loses focus.
FarfieldStatus farfield_release_all(FarfieldViewer viewer);

// Sends any request of docs/control.md, such as `{"op": "pause"}`, without waiting for its reply. If it is refused,
// `farfield_link` soon says why. What is queued while there is no connection is dropped.
//
// # Safety
// `json` is NULL or a string.
FarfieldStatus farfield_send(FarfieldViewer viewer, const char *json);

// Makes a viewer of a world, which need not be running yet. It reattaches by itself after every restart.
// `settings` may be NULL for the defaults.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_attach(const struct FarfieldSettings *settings, FarfieldViewer *viewer);

// Ends a viewer, and frees all that it has lent. Its player leaves.
FarfieldStatus farfield_detach(FarfieldViewer viewer);

// Sleeps until there is something new to draw, or gives `FARFIELD_NOTHING` after `milliseconds`. 0 polls.
FarfieldStatus farfield_wait(FarfieldViewer viewer, uint32_t milliseconds);

// Says how a viewer stands with its world.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_link(FarfieldViewer viewer, struct FarfieldLink *link);

// Gives the newest packet, validated and aligned to 8, or `FARFIELD_NOTHING` before the first. It lasts until the
// viewer's next `farfield_wait` or `farfield_frame`.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_packet(FarfieldViewer viewer, struct FarfieldBytes *packet);

// Reads the blob that the 32 bytes at `id` name, or gives `FARFIELD_NOTHING` if it isn't there. It lasts until the
// viewer's next `farfield_blob` or `farfield_texture`.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_blob(FarfieldViewer viewer, const uint8_t *id, struct FarfieldBytes *blob);

// As `farfield_blob`, for one of a material's maps.
//
// # Safety
// Each pointer is NULL, or points to as much as its type and its `size` say.
FarfieldStatus farfield_texture(FarfieldViewer viewer, const uint8_t *id, struct FarfieldTexture *texture);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FARFIELD_H */
