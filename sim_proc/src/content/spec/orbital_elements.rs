//! Keplerian orbital elements.

use farfield_shm::coords::{Orbit, turn};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::within;
use crate::limits::MIN_SIZE;

/// Keplerian orbital elements: the shape of an orbit, and a position on it. Angles are in radians.
///
/// With all angles zero, the orbit lies in the XZ plane, starts at its periapsis on +X, and turns about +Y.
#[doc(alias = "OrbitalElements")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Elements {
    /// The least distance from the mass, in metres.
    pub periapsis: f64,
    /// The eccentricity: 0 is a circle, 1 a parabola, and more a hyperbola.
    pub eccentricity: f64,
    /// The inclination of the orbital plane to the XZ plane.
    pub inclination: f64,
    /// The longitude of the ascending node: the angle from +X, about +Y, to where the orbit rises through XZ.
    pub node: f64,
    /// The argument of periapsis: the angle from the ascending node to the periapsis.
    pub argument: f64,
    /// The mean anomaly: the time since periapsis, as an angle that grows by one turn in each period.
    pub anomaly: f64,
}

impl Elements {
    /// Returns a circular orbit in the XZ plane.
    pub fn circle(radius: f64) -> Self {
        Self { periapsis: radius, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        within("orbit.eccentricity", self.eccentricity, 0.0..=1e9)?;
        within("orbit.periapsis", self.periapsis, MIN_SIZE..=1e24)?;
        let Self { inclination, node, argument, anomaly, .. } = *self;
        let angles = [("inclination", inclination), ("node", node), ("argument", argument), ("anomaly", anomaly)];
        angles.into_iter().try_for_each(|(key, angle)| within(&format!("orbit.{key}"), angle.to_degrees(), -1e6..=1e6))
    }

    /// Returns the position and velocity about a mass whose gravitational parameter is `gm`.
    pub(super) fn state(self, gm: f64) -> (DVec3, DVec3) {
        let Self { periapsis, eccentricity, inclination, node, argument, anomaly } = self;
        let plane = turn(DVec3::Y * node) * turn(DVec3::X * inclination) * turn(DVec3::Y * argument);
        let speed = (gm * (1.0 + eccentricity) / periapsis).sqrt();
        // A parabola has no semi-major axis, and its anomaly follows Barker's equation.
        let axis =
            if eccentricity == 1.0 { periapsis * libm::cbrt(2.0) } else { periapsis / (1.0 - eccentricity).abs() };
        let nearest = Orbit { gm, position: plane * (DVec3::X * periapsis), velocity: plane * (DVec3::NEG_Z * speed) };
        let now = nearest.after(anomaly * axis * (axis / gm).sqrt());
        (now.position, now.velocity)
    }
}
