//! How the Earth is turned, and where the Sun is, at a date. A *date* is a Unix time in seconds, which is taken for UT1.
//!
//! *Equatorial axes* have +Y through the north pole and +X toward the equinox of the date. They are SGP4's TEME frame.

use std::ops::RangeInclusive;

use farfield_shm::coords::turn;
use glam::{DQuat, DVec3};
use sgp4::chrono::{DateTime, Timelike};

/// The years 1800 to 2199.
pub(super) const DATE_RANGE: RangeInclusive<f64> = -5_364_662_400.0..=7_258_118_400.0;
/// The rate of mean sidereal time, in radians a second.
pub(crate) const EARTH_SPIN: DVec3 = DVec3::new(0.0, 7.292_115_855_3e-5, 0.0);
/// Noon on 1 January 2000.
const J2000: f64 = 946_728_000.0;
const DAY: f64 = 86_400.0;
pub(super) const YEAR: f64 = 365.25 * DAY;

pub(super) fn years_since_j2000(date: f64) -> f64 {
    (date - J2000) / YEAR
}

/// Returns the rotation from the Earth's axes to equatorial ones, which is by Greenwich mean sidereal time.
pub(crate) fn sidereal_turn(date: f64) -> DQuat {
    turn(DVec3::Y * sgp4::iau_epoch_to_sidereal_time(years_since_j2000(date)))
}

/// Returns the unit direction of the Sun in equatorial axes. It is within about 0.01° from 1950 to 2050.
pub(crate) fn sun_direction(date: f64) -> DVec3 {
    let days = (date - J2000) / DAY;
    let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
    let degrees = 280.460 + 0.985_647_4 * days + 1.915 * libm::sin(anomaly) + 0.020 * libm::sin(2.0 * anomaly);
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let (sin_tilt, cos_tilt) = libm::sincos((23.439 - 4e-7 * days).to_radians());
    DVec3::new(cos, sin * sin_tilt, -sin * cos_tilt)
}

/// Formats a date as RFC 3339 does, to the millisecond.
pub(crate) fn format_date(date: f64) -> Option<String> {
    let time = DateTime::from_timestamp_millis((date * 1e3).round() as i64)?;
    let (day, hour, minute, second) = (time.date_naive(), time.hour(), time.minute(), time.second());
    Some(format!("{day}T{hour:02}:{minute:02}:{second:02}.{:03}Z", time.timestamp_subsec_millis()))
}
