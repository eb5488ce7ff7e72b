//! Every limit on what a simulation takes in.

// Content.

/// Metres from a space's origin, along any axis, at which an entity may be placed.
pub const MAX_COORDINATE: f64 = 1e15;

// The world.

// History and the host.
