//! Range checks on the numbers that callers and saves supply.

use glam::DVec3;

use super::WorldError;
use crate::limits::{MAX_COORDINATE, MAX_SAVED_COUNT};

/// Refuses a vector that isn't finite, or has a component larger than `limit`.
pub(crate) fn check_vector(what: &str, vector: DVec3, limit: f64) -> Result<(), WorldError> {
    if vector.is_finite() && vector.abs().max_element() <= limit {
        return Ok(());
    }
    Err(WorldError::Invalid(format!("{what} is {vector}; each component must be finite and at most {limit:e} in size")))
}

/// Refuses a point that lies outside the coordinate range of a space.
pub(crate) fn check_point(what: &str, point: DVec3) -> Result<(), WorldError> {
    check_vector(what, point, MAX_COORDINATE)
}

/// Refuses a saved counter that is so large that counting on could overflow it.
pub(crate) fn check_count(count: u64, what: &str) -> Result<(), WorldError> {
    if count <= MAX_SAVED_COUNT { Ok(()) } else { Err(WorldError::Invalid(format!("it counts {count} {what}"))) }
}
