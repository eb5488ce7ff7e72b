//! The checks on single values that validation is built from.

use std::fmt::Display;
use std::ops::RangeInclusive;

use glam::DQuat;

use super::invalid::Invalid;
use crate::limits::{MAX_COORDINATE, MAX_NAME_BYTES, MAX_SIZE, MIN_SIZE};
use farfield_shm::coords::Geodetic;

pub(in crate::content) const SIZE_RANGE: RangeInclusive<f64> = MIN_SIZE..=MAX_SIZE;
pub(in crate::content) const COORDINATE_RANGE: RangeInclusive<f64> = -MAX_COORDINATE..=MAX_COORDINATE;
pub(in crate::content) const UNIT_RANGE: RangeInclusive<f64> = 0.0..=1.0;

pub(in crate::content) fn require(holds: bool, key: &str, problem: &str, help: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(key, problem, help)) }
}

/// Checks that `value` is in `range`. NaN is in no range.
pub(in crate::content) fn within(key: &str, value: impl Into<f64>, range: RangeInclusive<f64>) -> Result<(), Invalid> {
    let (is_narrow, value) = (size_of_val(&value) < size_of::<f64>(), value.into());
    // A limit that is written as an f32 may have been rounded outward.
    let is_an_end = is_narrow && [range.start(), range.end()].iter().any(|&&end| f64::from(end as f32) == value);
    if is_an_end || range.contains(&value) {
        return Ok(());
    }
    let problem = match value {
        _ if value.is_nan() => "is not a number (NaN)".to_owned(),
        _ if value.is_infinite() => "is infinite".to_owned(),
        _ if value < 0.0 && *range.start() >= 0.0 => format!("is negative ({})", format_number(value)),
        _ => format!("is out of range ({})", format_number(value)),
    };
    Err(Invalid::new(
        key,
        problem,
        format!("use a number from {} to {}", format_number(*range.start()), format_number(*range.end())),
    ))
}

pub(in crate::content) fn all_within<T: Into<f64>>(
    key: &str,
    values: impl Into<[T; 3]>,
    range: RangeInclusive<f64>,
) -> Result<(), Invalid> {
    values.into().into_iter().try_for_each(|value| within(key, value, range.clone()))
}

pub(in crate::content) fn at_most<T: PartialOrd + Display>(
    key: &str,
    count: T,
    limit: T,
    things: &str,
) -> Result<(), Invalid> {
    if count <= limit {
        return Ok(());
    }
    Err(Invalid::new(key, format!("has {count} {things}"), format!("use at most {limit}")))
}

pub(in crate::content) fn validate_name(name: &str) -> Result<(), Invalid> {
    require(!name.is_empty(), "name", "is empty", "give a name, or leave the key out")?;
    require(!name.starts_with('#'), "name", "starts with #, as only ids do", "start it with something else")?;
    require(!name.contains(char::is_control), "name", "holds a control character", "use printable text")?;
    at_most("name", name.len(), MAX_NAME_BYTES, "bytes")
}

pub(in crate::content) fn validate_rotation(rotation: DQuat) -> Result<(), Invalid> {
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-5;
    require(is_unit, "rotation", "is not a unit quaternion", "give x, y, z and w whose squares add up to 1")
}

/// Formats a number briefly, with an exponent if it is very large or very small.
fn format_number(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e7).contains(&value.abs()) {
        format!("{value:e}")
    } else if f64::from(value as f32) == value {
        (value as f32).to_string()
    } else {
        value.to_string()
    }
}

/// Whether a field is left out of a save and of a hash.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn validate_geodetic(place: Geodetic) -> Result<(), Invalid> {
    let latitude = within("geodetic", place.latitude, -90.0..=90.0);
    latitude.map_err(|error| Invalid { cure: "give the latitude first, from -90 to 90".into(), ..error })?;
    within("geodetic", place.longitude, -360.0..=360.0)?;
    within("geodetic", place.height, COORDINATE_RANGE)
}
