//! The bounds on the solver's work and memory.

/// The contact manifolds that one shape keeps against moving shapes that are at least its size. It keeps the deepest.
pub const MAX_MOVING_CONTACTS: usize = 32;
/// The same against shapes that are immovable: fixed and kinematic ones, and terrain.
pub const MAX_FIXED_CONTACTS: usize = 1024;
/// The moving shapes of at least its size that one shape looks for contacts with.
pub const MAX_MOVING_NEIGHBOURS: usize = 256;
/// The same for shapes that are immovable, and for the shapes that a sensor or a character watches.
pub const MAX_FIXED_NEIGHBOURS: usize = 16_384;

// Tuning

/// The collision passes that an island may have in one step, to follow bodies that turn or close quickly.
pub const MAX_PASSES: u32 = 64;
/// The substeps that an island may have in one step.
pub const MAX_SUBSTEPS: u32 = 64;
/// Seconds that one step may last. A longer tick is made of several.
pub const MAX_STEP: f64 = 1.0 / 55.0;
/// Metres that the solver sweeps a body in one step. Whatever goes farther must be swept by the caller.
pub const MAX_SWEEP: f64 = 128.0;
