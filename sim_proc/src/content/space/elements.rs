//! An orbit, as astronomers give it.

use farfield_shm::coords::{Orbit, turn};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::invalid::within;
use crate::limits::MIN_SIZE;

/// The shape of an orbit, and a place on it. Angles are in radians.
///
/// With all angles zero it lies in the XZ plane, starts at its periapsis on +X, and turns about +Y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Elements {
    /// The least distance from the mass, in metres.
    pub periapsis: f64,
    /// 0 is a circle, 1 a parabola, and more a hyperbola.
    pub eccentricity: f64,
    /// How far its plane is tipped from XZ.
    pub inclination: f64,
    /// From +X about +Y to where it rises through XZ.
    pub node: f64,
    /// From there to its periapsis.
    pub argument: f64,
    /// The mean anomaly: how long ago it passed its periapsis, as a share of a turn.
    pub anomaly: f64,
}

impl Elements {
    /// A circle in the XZ plane.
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

    /// The position and velocity, about a mass of `gm`.
    pub(super) fn state(self, gm: f64) -> (DVec3, DVec3) {
        let Self { periapsis, eccentricity, inclination, node, argument, anomaly } = self;
        let plane = turn(DVec3::Y * node) * turn(DVec3::X * inclination) * turn(DVec3::Y * argument);
        let speed = (gm * (1.0 + eccentricity) / periapsis).sqrt();
        // A parabola has no axis, and its anomaly is Barker's.
        let axis =
            if eccentricity == 1.0 { periapsis * libm::cbrt(2.0) } else { periapsis / (1.0 - eccentricity).abs() };
        let nearest = Orbit { gm, position: plane * (DVec3::X * periapsis), velocity: plane * (DVec3::NEG_Z * speed) };
        let now = nearest.after(anomaly * axis * (axis / gm).sqrt());
        (now.position, now.velocity)
    }
}
