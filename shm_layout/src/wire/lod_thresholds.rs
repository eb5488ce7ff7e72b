//! The distances at which a branch of the static tree is needed. Renderers, the simulation and the gateway must agree.

/// A branch without a proxy is culled once its size is this many times less than the error tolerance.
pub const SMALL_OBJECT_FACTOR: f32 = 4.0;

/// A branch is supplied at this many times the distance at which a renderer asks for it, so that it arrives in time.
/// The margin is wider for a branch that `is_open`, so that it outlasts the renderer's own hysteresis.
pub const fn prefetch_margin(is_open: bool) -> f64 {
    if is_open { 1.6 } else { 1.3 }
}
