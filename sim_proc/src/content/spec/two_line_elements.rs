//! Two-line element sets, and their propagation by SGP4.

use std::f64::consts::PI;
use std::str::FromStr;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use sgp4::{Constants, MinutesSinceEpoch, WGS72};

use super::date::{YEAR, years_since_j2000};
use crate::content::Invalid;
use crate::limits::MAX_TLE_YEARS;

/// The mean elements of a satellite of the Earth. Parse it from its two lines, which may follow a line with its name.
#[doc(alias("TLE", "SGP4"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TwoLineElements {
    #[serde(rename = "epoch")]
    epoch: f64,
    #[serde(rename = "drag_term")]
    drag_term: f64,
    /// The inclination, the ascending node, the argument of perigee and the mean anomaly, in degrees.
    #[serde(rename = "angles")]
    angles: [f64; 4],
    #[serde(rename = "eccentricity")]
    eccentricity: f64,
    #[serde(rename = "revolutions_a_day")]
    revolutions_a_day: f64,
}

impl FromStr for TwoLineElements {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let wrong = |problem: String| {
            Invalid::new("tle", problem, "copy one satellite's two lines of 69 characters, with all their spaces")
        };
        let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
        let ([first, second] | [_, first, second]) = lines[..] else {
            return Err(wrong(format!("has {} lines", lines.len())));
        };
        let read = sgp4::Elements::from_tle(None, first.as_bytes(), second.as_bytes());
        let read = read.map_err(|error| wrong(format!("is not a two-line element set ({error})")))?;
        Ok(Self {
            epoch: read.datetime.and_utc().timestamp_micros() as f64 / 1e6,
            drag_term: read.drag_term,
            angles: [read.inclination, read.right_ascension, read.argument_of_perigee, read.mean_anomaly],
            eccentricity: read.eccentricity,
            revolutions_a_day: read.mean_motion,
        })
    }
}

impl TwoLineElements {
    /// Returns the Unix time that the elements are for, in seconds.
    pub fn epoch(&self) -> f64 {
        self.epoch
    }

    /// Returns the position and the velocity in equatorial axes, some `seconds` after the epoch. It is `None` once the
    /// satellite has decayed.
    pub(crate) fn state(&self, seconds: f64) -> Option<(DVec3, DVec3)> {
        let ([inclination, node, argument, anomaly], motion) =
            (self.angles.map(f64::to_radians), self.revolutions_a_day * PI / 720.0);
        let orbit =
            sgp4::Orbit::from_kozai_elements(&WGS72, inclination, node, self.eccentricity, argument, anomaly, motion)
                .ok()?;
        // Element sets are fitted with the constants of WGS 72.
        let model = Constants::new(
            WGS72,
            sgp4::iau_epoch_to_sidereal_time,
            years_since_j2000(self.epoch),
            self.drag_term,
            orbit,
        )
        .ok()?;
        let minutes = (seconds.abs() <= MAX_TLE_YEARS * YEAR).then_some(MinutesSinceEpoch(seconds / 60.0))?;
        let state = model.propagate(minutes).ok()?;
        let [position, velocity] = [state.position, state.velocity].map(|[x, y, z]| DVec3::new(x, z, -y) * 1e3);
        ((position + velocity).is_finite() && position.length() >= WGS72.ae * 1e3).then_some((position, velocity))
    }
}
