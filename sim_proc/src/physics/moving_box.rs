//! A bounding box with a range of velocities. Two of them are compared by their relative motion, so a convoy's boxes
//! stay apart at any speed.

use farfield_shm::coords::Relation;
use glam::{DMat3, DVec3};

use super::{Pose, SignedParts};
use crate::content::Extent;
use crate::limits::MAX_LOOK_AHEAD;

/// Bounds on where some things are at time zero, and on their velocities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MovingBox {
    pub bounds: Extent,
    pub velocities: Extent,
}

impl MovingBox {
    pub fn new(bounds: Extent, velocity: DVec3) -> Self {
        Self { bounds, velocities: Extent::around(velocity, 0.0) }
    }

    pub fn still(bounds: Extent) -> Self {
        Self::new(bounds, DVec3::ZERO)
    }

    pub fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), velocities: self.velocities.union(other.velocities) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { bounds: self.bounds.grown(margin), ..self }
    }

    /// The greatest of its speeds.
    pub fn top_speed(self) -> f64 {
        self.velocities.farthest()
    }

    /// The same things as another space sees them, for the next `seconds`.
    pub fn converted(self, relation: &Relation, seconds: f64) -> Self {
        let (centre, size) = (self.bounds.centre(), self.bounds.size().length());
        let bounds = Pose::of_space(relation).place(self.bounds);
        let (velocity, spin) = (relation.velocity_at(centre, self.velocities.centre()), relation.spin.length());
        // Paths curve where the spaces turn against each other.
        let curvature = spin * (velocity.length() + spin * centre.length()) * seconds;
        let spread =
            DMat3::from_quat(relation.rotation).abs() * self.velocities.size() / 2.0 + spin * size / 2.0 + curvature;
        let rounding = 4.0 * f64::EPSILON * (bounds.farthest() + centre.length());
        Self { bounds: bounds.grown(rounding), velocities: Extent { min: velocity - spread, max: velocity + spread } }
    }

    /// A box around all that it passes through in `seconds`.
    pub fn swept(self, seconds: f64) -> Extent {
        self.bounds.swept(self.velocities.min * seconds).union(self.bounds.swept(self.velocities.max * seconds))
    }

    /// The box in which the solver needs obstacles, for a tick of `seconds`.
    pub fn look_ahead(self, seconds: f64) -> Extent {
        let travel = |velocity: DVec3| {
            (2.0 * seconds * velocity).clamp(DVec3::splat(-MAX_LOOK_AHEAD), DVec3::splat(MAX_LOOK_AHEAD))
        };
        self.bounds.swept(travel(self.velocities.min)).union(self.bounds.swept(travel(self.velocities.max)))
    }

    /// Bounds on the separations and the relative velocities between its things and those of `other`.
    pub fn relative_to(self, other: Self) -> Self {
        let difference = |a: Extent, b: Extent| Extent { min: a.min - b.max, max: a.max - b.min };
        Self {
            bounds: difference(self.bounds, other.bounds),
            velocities: difference(self.velocities, other.velocities),
        }
    }

    /// Whether it may hold the origin at some time from `start` to `end`.
    pub fn reaches_origin(self, [mut start, mut end]: [f64; 2]) -> bool {
        // Most boxes stay on one side, which takes no division to see.
        let at = |face: DVec3, rate: DVec3| [face + rate * start, face + rate * end];
        let ([low, later_low], [high, later_high]) =
            (at(self.bounds.min, self.velocities.min), at(self.bounds.max, self.velocities.max));
        let zero = DVec3::ZERO;
        if ((low.cmpgt(zero) & later_low.cmpgt(zero)) | (high.cmplt(zero) & later_high.cmplt(zero))).any() {
            return false;
        }
        for axis in 0..3 {
            // Each face must be on its own side of the origin: `gap + rate * time <= 0`.
            let faces = [(self.bounds.min, self.velocities.min), (-self.bounds.max, -self.velocities.max)];
            for (gap, rate) in faces.map(|(gap, rate)| (gap[axis], rate[axis])) {
                if rate > 0.0 {
                    end = end.min(-gap / rate);
                } else if rate < 0.0 {
                    start = start.max((-gap / rate).positive_part());
                } else if gap > 0.0 {
                    return false;
                }
            }
        }
        start <= end
    }
}
