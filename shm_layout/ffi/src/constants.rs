//! The constants and integer types of the C API.

/// A handle to a viewer. 0 is never valid, and handles are never reused.
pub type FarfieldViewer = u64;
/// The result of a call. After a negative one, `farfield_error` returns a message.
pub type FarfieldStatus = i32;

/// The call succeeded.
pub const FARFIELD_OK: FarfieldStatus = 0;
/// The requested item doesn't exist, or isn't available yet. Nothing was filled in.
pub const FARFIELD_NOTHING: FarfieldStatus = 1;
/// A handle is 0, or a required pointer is NULL.
pub const FARFIELD_ERROR_NULL: FarfieldStatus = -1;
/// A handle has been detached, or was never issued.
pub const FARFIELD_ERROR_STALE: FarfieldStatus = -2;
/// A value is out of range, or a struct's `size` isn't set.
pub const FARFIELD_ERROR_ARGUMENT: FarfieldStatus = -3;
/// Too many viewers are attached, or too many commands are queued.
pub const FARFIELD_ERROR_LIMIT: FarfieldStatus = -4;
/// A blob can't be read, or is of the wrong kind.
pub const FARFIELD_ERROR_DAMAGED: FarfieldStatus = -5;
/// The library has a bug. Detach the viewer, and attach another.
pub const FARFIELD_ERROR_INTERNAL: FarfieldStatus = -6;

/// The maximum number of viewers that one process may have attached.
pub const FARFIELD_MAX_VIEWERS: u32 = 256;

/// +X right, +Y up, -Z forward, in metres.
pub const FARFIELD_CONVENTION_NATIVE: u32 = 0;
/// +X right, +Y up, +Z forward, in metres. Left-handed.
pub const FARFIELD_CONVENTION_DIRECT3D: u32 = 1;
/// +X right, +Y down, +Z forward, with 512 units to the metre.
pub const FARFIELD_CONVENTION_SECTOR: u32 = 2;
/// +X right, +Z up, +Y forward, in metres.
pub const FARFIELD_CONVENTION_Z_UP: u32 = 3;
/// +Y right, +Z up, +X forward, in centimetres. Left-handed.
pub const FARFIELD_CONVENTION_UNREAL: u32 = 4;

/// No simulation is running under the world's name.
pub const FARFIELD_LINK_WAITING: u32 = 0;
/// The viewer is attached to a running simulation.
pub const FARFIELD_LINK_ATTACHED: u32 = 1;
/// The world exists, but this library can't read it.
pub const FARFIELD_LINK_INCOMPATIBLE: u32 = 2;

/// A directional light, with parallel rays.
pub const FARFIELD_LAMP_DIRECTIONAL: u32 = 0;
/// A point light.
pub const FARFIELD_LAMP_POINT: u32 = 1;
/// A spot light.
pub const FARFIELD_LAMP_SPOT: u32 = 2;

/// Alpha is ignored.
pub const FARFIELD_ALPHA_OPAQUE: u32 = 0;
/// Fragments whose alpha is below the cut-off are discarded.
pub const FARFIELD_ALPHA_MASK: u32 = 1;
/// The surface is blended over what lies behind it.
pub const FARFIELD_ALPHA_BLEND: u32 = 2;

/// There is no value.
pub const FARFIELD_DATUM_NONE: u32 = 0;
/// `integer` is 0 or 1.
pub const FARFIELD_DATUM_FLAG: u32 = 1;
/// The value is in `integer`.
pub const FARFIELD_DATUM_INTEGER: u32 = 2;
/// The value is the first of `numbers`.
pub const FARFIELD_DATUM_NUMBER: u32 = 3;
/// The value is in `numbers`.
pub const FARFIELD_DATUM_VECTOR: u32 = 4;
/// The value is in `text`.
pub const FARFIELD_DATUM_TEXT: u32 = 5;

/// The primary button.
pub const FARFIELD_MOUSE_LEFT: u32 = 0;
/// The wheel.
pub const FARFIELD_MOUSE_MIDDLE: u32 = 1;
/// The secondary button.
pub const FARFIELD_MOUSE_RIGHT: u32 = 2;
