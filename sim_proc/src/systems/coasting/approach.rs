//! Lower bounds on the time in which two things in free fall can close a gap.

use std::ops::Add;

use farfield_shm::coords::{Orbit, SpaceId};
use glam::DVec3;

use crate::physics::SignedParts;
use crate::state::{Spaces, TleTrajectory, Trajectory};

/// A bound on the size of an acceleration, which holds for some time.
#[derive(Clone, Copy, Debug)]
pub(super) struct PullBound {
    pub most: f64,
    pub seconds: f64,
}

/// Two bounds on the relative acceleration of two things. Either may be the better for a given time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Approach(pub [PullBound; 2]);

impl Add for PullBound {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { most: self.most + other.most, seconds: self.seconds.min(other.seconds) }
    }
}

impl PullBound {
    pub const NONE: Self = Self { most: 0.0, seconds: f64::INFINITY };

    /// For a body on an orbit, with some `thrust`.
    pub fn of_orbit(orbit: &Orbit, thrust: f64) -> Self {
        let (gm, distance) = (orbit.gm, orbit.position.length().max(1.0));
        if gm == 0.0 {
            return Self { most: thrust, ..Self::NONE };
        }
        let [nearest, _] = shell_of(orbit);
        if thrust == 0.0 && nearest > distance / 2.0 {
            return Self { most: gm / (nearest * nearest), ..Self::NONE };
        }
        // In this time it goes less than a quarter of the way to the mass.
        let seconds = 0.2 * distance / (orbit.velocity.length() + (gm / distance).sqrt() + (thrust * distance).sqrt());
        Self { most: 2.0 * gm / (distance * distance) + thrust, seconds }
    }

    /// For the origin of a space, against that of its parent.
    pub fn of_space(spaces: &Spaces, space: SpaceId) -> Self {
        let (node, orbit_about) = (&spaces[space], |primary, gm| relative_orbit(spaces, space, primary, gm));
        match node.trajectory {
            Trajectory::Kepler(fall) | Trajectory::Tle(TleTrajectory { fall, .. }) => {
                let orbit = orbit_about(node.parent, fall.gm);
                // An element set has the Earth's bulge and drag, whatever its parent has.
                let unmodelled = if matches!(node.trajectory, Trajectory::Tle(_)) {
                    0.01 * fall.gm / orbit.position.length_squared()
                } else {
                    0.0
                };
                Self::of_orbit(&orbit, fall.bulge_bound(orbit.position.length()) + unmodelled)
            }
            Trajectory::NBody(_) => {
                let others = 2.0 * spaces.n_body_pull(space).length();
                Self::of_orbit(&orbit_about(node.primary.0, node.primary.1), others)
            }
            Trajectory::Linear { .. } | Trajectory::Attached(_) => {
                let (origin, spin) =
                    (node.placement.origin.metres(spaces.cell_size()), spaces.tree().absolute_spin(node.parent));
                let felt = node.attachment().map(|it| {
                    spaces.field(node.parent).pull(origin, node.placement.velocity).length() + it.felt[0].length()
                });
                let turning = Self::of_rotation(spin, origin, node.placement.velocity);
                let seconds = if node.placement.velocity == DVec3::ZERO { f64::INFINITY } else { turning.seconds };
                Self { most: turning.most + felt.unwrap_or_default(), seconds }
            }
        }
    }

    /// For the fictitious forces in axes that have this `spin`.
    pub fn of_rotation(spin: DVec3, position: DVec3, velocity: DVec3) -> Self {
        let rate = spin.length();
        Self { most: 2.0 * rate * (2.0 * velocity.length() + rate * position.length()), seconds: 0.25 / rate }
    }

    /// For the difference between the pulls on two bodies of one mass, which lie `apart` and have a relative `speed` and
    /// `thrust`. One is on `orbit`, and this bounds its own pull.
    pub fn tidal(self, orbit: &Orbit, apart: f64, speed: f64, thrust: f64) -> Self {
        if orbit.gm == 0.0 {
            return Self { most: thrust, ..Self::NONE };
        }
        let nearest = (orbit.gm / self.most).sqrt() - 4.0 * apart;
        if nearest <= 0.0 {
            return Self { most: 0.0, seconds: 0.0 };
        }
        // In this time they come at most four times as far apart.
        let gradient = 2.0 * orbit.gm / (nearest * nearest * nearest);
        let seconds = self.seconds.min(gradient.sqrt().recip()).min(2.0 * apart / speed);
        Self { most: 4.0 * gradient * apart + 2.0 * thrust, seconds }
    }

    /// The seconds before a `gap` can close, if it is closing at this speed.
    pub fn seconds_to_close(self, gap: f64, closing: f64) -> f64 {
        let (gap, root) = (gap.positive_part(), (closing * closing + 2.0 * self.most * gap.positive_part()).sqrt());
        let seconds = match (closing > 0.0, self.most > 0.0) {
            (true, _) => 2.0 * gap / (closing + root),
            (false, true) => (root - closing) / self.most,
            (false, false) => f64::INFINITY,
        };
        seconds.min(self.seconds)
    }
}

impl Approach {
    pub fn plus(self, other: PullBound) -> Self {
        Self(self.0.map(|bound| bound + other))
    }

    pub fn seconds_to_close(self, gap: f64, closing: f64) -> f64 {
        self.0[0].seconds_to_close(gap, closing).max(self.0[1].seconds_to_close(gap, closing))
    }

    /// The longest time that it says anything about.
    pub fn horizon(self) -> f64 {
        self.0[0].seconds.max(self.0[1].seconds)
    }

    /// The most metres by which the relative path strays from a straight line, in a time up to the horizon.
    pub fn straying(self, seconds: f64) -> f64 {
        let valid = self.0.into_iter().filter(|bound| bound.seconds >= seconds.min(self.horizon()));
        valid.map(|bound| bound.most).fold(f64::INFINITY, f64::min) * seconds * seconds / 2.0
    }
}

/// The motion of one space's origin about another's, in axes that don't turn.
pub(super) fn relative_orbit(spaces: &Spaces, space: SpaceId, about: SpaceId, gm: f64) -> Orbit {
    let (position, velocity) = spaces.origin_in(space, about);
    Orbit { gm, position, velocity: velocity + spaces.tree().absolute_spin(about).cross(position) }
}

/// The least and the greatest distance from the mass that an orbit will have.
pub(super) fn shell_of(orbit: &Orbit) -> [f64; 2] {
    let (distance, speed_squared) = (orbit.position.length(), orbit.velocity.length_squared());
    let binding = 2.0 * orbit.gm / distance - speed_squared;
    // A body that falls straight in has no periapsis to work out.
    let nearest = Some(orbit.periapsis()).filter(|it| it.is_finite()).unwrap_or_default();
    if binding > 0.0 {
        [nearest.min(distance), (2.0 * orbit.gm / binding - nearest).max(distance)]
    } else if orbit.gm == 0.0 && speed_squared == 0.0 {
        [distance; 2]
    } else {
        [if orbit.position.dot(orbit.velocity) >= 0.0 { distance } else { nearest }, f64::INFINITY]
    }
}
