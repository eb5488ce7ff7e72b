//! The numbers that C sees.

/// Names a viewer. 0 names none, and no handle is ever given out twice.
pub type FarfieldViewer = u64;
/// How a call went. After a negative one, `farfield_error` says more.
pub type FarfieldStatus = i32;

/// It was done.
pub const FARFIELD_OK: FarfieldStatus = 0;
/// There is no such thing, or none yet. Nothing was filled in.
pub const FARFIELD_NOTHING: FarfieldStatus = 1;
/// A handle is 0, or a pointer that is needed is NULL.
pub const FARFIELD_ERROR_NULL: FarfieldStatus = -1;
/// A handle has been detached, or was never given out.
pub const FARFIELD_ERROR_STALE: FarfieldStatus = -2;
/// A value is out of range, or a struct's `size` isn't set.
pub const FARFIELD_ERROR_ARGUMENT: FarfieldStatus = -3;
/// Too many viewers are attached, or too many commands are queued.
pub const FARFIELD_ERROR_LIMIT: FarfieldStatus = -4;
/// A blob can't be read, or isn't what was asked for.
pub const FARFIELD_ERROR_DAMAGED: FarfieldStatus = -5;
/// A fault in the library. Detach the viewer, and attach another.
pub const FARFIELD_ERROR_INTERNAL: FarfieldStatus = -6;

/// Viewers that one process may have attached.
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

/// No simulation runs under the name.
pub const FARFIELD_LINK_WAITING: u32 = 0;
/// One does.
pub const FARFIELD_LINK_ATTACHED: u32 = 1;
/// There is a world that this library can't read.
pub const FARFIELD_LINK_INCOMPATIBLE: u32 = 2;

/// Parallel rays.
pub const FARFIELD_LAMP_DIRECTIONAL: u32 = 0;
/// From a point, in all directions.
pub const FARFIELD_LAMP_POINT: u32 = 1;
/// From a point, in a cone.
pub const FARFIELD_LAMP_SPOT: u32 = 2;

/// Alpha does nothing.
pub const FARFIELD_ALPHA_OPAQUE: u32 = 0;
/// The surface is there only where alpha reaches the cut-off.
pub const FARFIELD_ALPHA_MASK: u32 = 1;
/// The surface is blended over what lies behind it.
pub const FARFIELD_ALPHA_BLEND: u32 = 2;

/// There is no value.
pub const FARFIELD_DATUM_NONE: u32 = 0;
/// `integer` is 0 or 1.
pub const FARFIELD_DATUM_FLAG: u32 = 1;
/// See `integer`.
pub const FARFIELD_DATUM_INTEGER: u32 = 2;
/// See the first of `numbers`.
pub const FARFIELD_DATUM_NUMBER: u32 = 3;
/// See `numbers`.
pub const FARFIELD_DATUM_VECTOR: u32 = 4;
/// See `text`.
pub const FARFIELD_DATUM_TEXT: u32 = 5;

/// The primary button.
pub const FARFIELD_MOUSE_LEFT: u32 = 0;
/// The wheel.
pub const FARFIELD_MOUSE_MIDDLE: u32 = 1;
/// The secondary button.
pub const FARFIELD_MOUSE_RIGHT: u32 = 2;
