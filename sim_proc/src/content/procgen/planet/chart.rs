//! Azimuthal map projections, by which what is laid out on a plane follows the curve of a planet. They work alike about
//! any centre, the poles included.

use std::f64::consts::PI;

use farfield_shm::coords::{Ellipsoid, turn};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// A *point* is metres from the centre along its X and Z axes, and a *direction* is a unit normal of the planet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::content) struct Chart {
    /// The axes at the centre, where +Y is up.
    #[serde(rename = "axes")]
    axes: DQuat,
    /// The metres in a radian along X and along Z.
    #[serde(rename = "radii")]
    radii: DVec2,
    /// Whether it keeps areas, as Lambert's does. Otherwise it keeps distances from its centre.
    #[serde(rename = "is_equal_area")]
    is_equal_area: bool,
}

impl Chart {
    /// Returns a chart that is true to scale at `height` over the ellipsoid.
    pub fn equidistant(ellipsoid: Ellipsoid, axes: DQuat, height: f64) -> Self {
        let up = axes * DVec3::Y;
        let (principal, east) = (ellipsoid.curvature_radii(up), DVec3::Y.cross(up).normalize_or(DVec3::X));
        // Euler's formula gives the curvature in any direction.
        let radius = |axis: DVec3| {
            let eastward = (axes * axis).dot(east) * (axes * axis).dot(east);
            (eastward / principal.x + (1.0 - eastward) / principal.y).recip() + height
        };
        Self { axes, radii: DVec2::new(radius(DVec3::X), radius(DVec3::Z)), is_equal_area: false }
    }

    pub fn equal_area(ellipsoid: Ellipsoid, axes: DQuat, height: f64) -> Self {
        Self { is_equal_area: true, ..Self::equidistant(ellipsoid, axes, height) }
    }

    pub fn is_sound(&self) -> bool {
        self.axes.is_normalized() && (self.radii.cmpge(DVec2::ONE) & self.radii.cmple(DVec2::splat(1e16))).all()
    }

    pub fn axes(&self) -> DQuat {
        self.axes
    }

    pub fn up(&self) -> DVec3 {
        self.axes * DVec3::Y
    }

    /// Returns the shorter of its radii, in metres.
    pub fn radius(&self) -> f64 {
        self.radii.min_element()
    }

    /// Returns a bound on the radians from the centre to a point that is so many `metres` from it.
    pub fn angle_of(&self, metres: f64) -> f64 {
        self.angle_at(metres / self.radius())
    }

    fn angle_at(&self, distance: f64) -> f64 {
        if self.is_equal_area { 2.0 * libm::asin((distance / 2.0).min(1.0)) } else { distance }
    }

    /// Returns the rotation that carries the centre to a point, along a great circle.
    pub fn turn_to(&self, point: DVec2) -> DQuat {
        let (toward, distance) = (point / self.radii).normalize_and_length();
        turn(self.axes * DVec3::new(toward.y, 0.0, -toward.x) * self.angle_at(distance))
    }

    pub fn direction(&self, point: DVec2) -> DVec3 {
        (self.turn_to(point) * self.up()).normalize()
    }

    pub fn project(&self, direction: DVec3) -> DVec2 {
        self.project_with_angle(direction).0
    }

    fn project_with_angle(&self, direction: DVec3) -> (DVec2, f64) {
        let local = self.axes.inverse() * direction;
        let angle = libm::atan2(local.xz().length(), local.y);
        let distance = if self.is_equal_area { local.distance(DVec3::Y) } else { angle };
        (local.xz().normalize_or(DVec2::X) * distance * self.radii, angle)
    }

    /// Returns bounds on the points within `angle` radians of a direction, and no farther round than the antipode.
    pub fn bounds(&self, direction: DVec3, angle: f64) -> [DVec2; 2] {
        let (point, from_centre) = self.project_with_angle(direction);
        let farthest = (from_centre + angle).max(1e-9);
        // The chart is stretched the most across its radii, and without bound at the antipode.
        let stretch = match self.is_equal_area {
            _ if farthest >= PI => return [DVec2::NEG_INFINITY, DVec2::INFINITY],
            true => libm::cos(farthest / 2.0).recip(),
            false => farthest / libm::sin(farthest),
        };
        [-1.0, 1.0].map(|side| point + self.radii * (side * angle * stretch))
    }
}
