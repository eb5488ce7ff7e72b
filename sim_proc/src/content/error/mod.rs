//! Errors in content, and the checks and suggestions that produce them.

mod checks;
mod invalid;
mod scene_error;
mod suggest;

pub(super) use self::checks::{
    COORDINATE_RANGE, SIZE_RANGE, UNIT_RANGE, all_within, at_most, require, validate_name, validate_rotation, within,
};
pub(crate) use self::checks::{is_default, validate_geodetic};
pub use self::invalid::Invalid;
pub use self::scene_error::SceneError;
pub(super) use self::suggest::{closest_match, suggest};
