//! The gravity of a mass's equatorial bulge, to the first order: its J2.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::planet::Planet;
use crate::content::Invalid;
use crate::content::error::{SIZE_RANGE, require, within};
use crate::limits::MAX_J2;

/// The Earth's gravitational parameter in m³/s², and its J2, as WGS 84 and EGM96 have them.
pub(in crate::content) const EARTH_GM: f64 = 3.986_004_418e14;
pub(in crate::content) const EARTH_J2: f64 = 1.082_626_68e-3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Oblateness {
    #[serde(rename = "j2")]
    pub j2: f64,
    /// The reference radius, in metres.
    #[serde(rename = "radius")]
    pub radius: f64,
}

impl Oblateness {
    /// Checks a space's keys, and returns its oblateness if it has any.
    pub fn of(gm: f64, j2: f64, radius: Option<f64>, planet: Option<&Planet>) -> Result<Option<Self>, Invalid> {
        within("j2", j2, -MAX_J2..=MAX_J2)?;
        radius.map_or(Ok(()), |radius| within("j2_radius", radius, SIZE_RANGE))?;
        if j2 == 0.0 {
            return Ok(None);
        }
        require(gm > 0.0, "j2", "is set where there is no mass", "give a `gm` too")?;
        let missing = || Invalid::new("j2", "has no reference radius", "give a `j2_radius`, or a planet");
        Ok(Some(Self { j2, radius: radius.or(planet.map(|planet| planet.radius)).ok_or_else(missing)? }))
    }

    pub fn is_sound(self) -> bool {
        self.j2.abs() <= MAX_J2 && SIZE_RANGE.contains(&self.radius)
    }

    /// Returns the acceleration at a `position` from a mass of `gm` whose pole is along a unit `axis`.
    pub fn pull(self, gm: f64, position: DVec3, axis: DVec3) -> DVec3 {
        let (squared, polar) = (self.softened(position.length_squared()), position.dot(axis));
        let strength = 1.5 * self.j2 * gm * self.radius * self.radius / (squared * squared * squared.sqrt());
        (position * (5.0 * polar * polar / squared - 1.0) - axis * (2.0 * polar)) * strength
    }

    /// Returns a bound on that acceleration, at any distance beyond half of `distance`.
    pub fn bound(self, gm: f64, distance: f64) -> f64 {
        let squared = self.softened(distance * distance / 4.0);
        3.0 * self.j2.abs() * gm * self.radius * self.radius / (squared * squared)
    }

    /// The formula holds only outside the mass. Deep inside, the pull is made to fade out instead of growing.
    fn softened(self, distance_squared: f64) -> f64 {
        distance_squared.max(self.radius * self.radius / 4.0)
    }
}
