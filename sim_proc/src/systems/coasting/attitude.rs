//! The rotation of a coasting group, as one rigid body.

use farfield_shm::coords::{Placement, turn};
use glam::{DMat3, DVec3};

use crate::content::MassProperties;
use crate::physics::turn_freely;

/// The radians over which the wobble of a body with three different moments is followed in one step. For the rest it
/// turns about its angular momentum, which keeps that and its energy.
const MAX_WOBBLE: f64 = 16.0;

/// What changes a group's rotation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attitude {
    /// In the group's own axes. Without it, the group keeps its spin.
    pub inertia: Option<DMat3>,
    /// In newton-metres, along the axes of its space.
    pub torque: DVec3,
    /// The rate at which its spin decays, per second.
    pub drag: f64,
}

impl Attitude {
    /// Turns `state` for some `seconds`, in a space that has `space_spin` against the stars.
    pub fn advance(&self, state: &mut Placement, space_spin: DVec3, seconds: f64) {
        if [state.spin, space_spin, self.torque] == [DVec3::ZERO; 3] {
            return;
        }
        let mass = self.inertia.map(|inertia| MassProperties { mass: 1.0, centre_of_mass: DVec3::ZERO, inertia });
        let (moments, axes) = mass.map_or((DVec3::ONE, Default::default()), |mass| mass.principal());
        let gain = |state: &Placement| {
            let principal = state.rotation * axes;
            principal * (principal.inverse() * self.torque * (seconds / 2.0) / moments)
        };
        state.spin += gain(state);

        // Under drag it turns as far as it would at its first speed in a shorter time.
        let (kept, turning) = match self.drag {
            0.0 => (1.0, seconds),
            drag => (libm::exp(-drag * seconds), -libm::expm1(-drag * seconds) / drag),
        };
        let spin = state.spin + space_spin;
        let is_symmetric = (0..3).any(|axis| (moments[axis] - moments[(axis + 1) % 3]).abs() <= 1e-12 * moments[axis]);
        let followed = if is_symmetric { turning } else { turning.min(MAX_WOBBLE / spin.length()) };
        let (principal, spin) = turn_freely(state.rotation * axes, spin, moments, followed);
        let momentum = (principal * (principal.inverse() * spin * moments)).normalize_or_zero();
        let rest = turn(space_spin * -turning) * turn(spin.project_onto_normalized(momentum) * (turning - followed));
        state.rotation = (rest * principal * axes.inverse()).normalize();
        state.spin = (rest * spin - space_spin) * kept;
        state.spin += gain(state);
    }
}
