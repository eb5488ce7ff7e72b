//! Every limit on what a simulation takes in.

// Content.

/// Metres from a space's origin, along any axis, at which an entity may be placed.
pub const MAX_COORDINATE: f64 = 1e15;
/// Metres across the smallest shape.
pub const MIN_SIZE: f64 = 1e-6;
/// Metres across the largest shape.
pub const MAX_SIZE: f64 = 1e10;
/// The most that a model may be enlarged or shrunk by.
pub const MAX_SCALE: f64 = 1e9;
/// Any component of a new entity's velocity or acceleration, in metres and seconds.
pub const MAX_SPEED: f64 = 3e8;
/// Any component of a new entity's spin, in radians a second.
pub const MAX_SPIN: f64 = 1e5;
/// The least and the greatest mass, in kilograms.
pub const MASS_RANGE: std::ops::RangeInclusive<f64> = 1e-9..=1e32;
/// Any channel of a light or a glow.
pub const MAX_BRIGHTNESS: f64 = 1e30;
/// Bytes of UTF-8 in a name.
pub const MAX_NAME_BYTES: usize = 128;
/// Points that a hull is made from.
pub const MAX_HULL_POINTS: usize = 10_000;
/// Vertices, and also triangles, of a `mesh` shape.
pub const MAX_SHAPE_MESH: usize = 4_000_000;

// The world.

// History and the host.
