//! When a branch of still content is wanted. Renderers, the simulation and the gateway have to agree on it.

/// A branch without a proxy is left out once it is this many times narrower than the tolerance.
pub const SPECK: f32 = 4.0;

/// How many times farther out than a renderer asks for a branch it is supplied. So it is there in time, and once
/// open it outlasts the renderer's own hysteresis.
pub const fn margin(is_open: bool) -> f64 {
    if is_open { 1.6 } else { 1.3 }
}
