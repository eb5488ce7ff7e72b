//! The attitude hold. It tries out what each control would do, so it uses whatever equipment a vehicle has.

use glam::DVec3;

use super::actuators::{Situation, WorkingPart};
use crate::content::Hold;
use crate::physics::arc;

/// The seconds in which it closes most of an error of attitude, and of angular velocity.
const RESPONSE_SECONDS: [f64; 2] = [0.25, 0.06];
/// The fraction of its authority that it plans to stop a turn with.
const BRAKING: f64 = 0.5;

/// What a hold is measured against, along the frame's axes.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    /// The angular velocity of the vehicle's named space.
    pub spin: DVec3,
    /// The direction of its orbit or of its flight.
    pub prograde: DVec3,
    /// In radians a second.
    pub max_rate: f64,
}

/// The `turn` that carries out a vehicle's controls, under some `other` torque.
pub(super) fn command(
    situation: &Situation<'_>,
    parts: &[WorkingPart<'_>],
    reference: Reference,
    other: DVec3,
) -> DVec3 {
    let (manual, body, back) = (situation.controls.turn(), &situation.body, situation.axes.inverse());
    let Some(hold) = situation.controls.hold else { return manual };
    let torque = |turn| back * situation.efforts(parts, turn).iter().map(|effort| effort.sum.torque).sum::<DVec3>();
    let (neutral, inertia) = (torque(manual), body.inertia());
    let authority = [-1.0, 1.0].map(|sign| {
        let tried = |axis: usize| {
            (manual[axis] == 0.0).then(|| (torque(manual + DVec3::AXES[axis] * sign) - neutral)[axis] * sign)
        };
        DVec3::from([0, 1, 2].map(|axis| tried(axis).unwrap_or_default()))
    });

    let pointing = |direction: DVec3| direction.try_normalize().map(|direction| arc(situation.nose(parts), direction));
    let (error, spin) = match hold {
        Hold::Still => (None, DVec3::ZERO),
        Hold::Spin(spin) => (None, spin),
        Hold::Rotation(rotation) => (Some(situation.space_axes * rotation * back), DVec3::ZERO),
        Hold::Direction(direction) => (pointing(situation.space_axes * direction), DVec3::ZERO),
        Hold::Prograde => (pointing(reference.prograde), DVec3::ZERO),
        Hold::Retrograde => (pointing(-reference.prograde), DVec3::ZERO),
    };
    let error = error.map_or(DVec3::ZERO, |error| {
        let (axis, sine) = (error.xyz() * error.w.signum()).normalize_and_length();
        if sine > 0.0 { back * axis * (2.0 * libm::atan2(sine, error.w.abs())) } else { DVec3::ZERO }
    });
    let moments = DVec3::from([0, 1, 2].map(|axis| (back * (inertia * (situation.axes * DVec3::AXES[axis])))[axis]));
    let stoppable =
        (2.0 * BRAKING * authority[0].min(authority[1]).max(DVec3::ZERO) / moments * error.abs()).map(f64::sqrt);
    let rate = (error / RESPONSE_SECONDS[0]).clamp(-stoppable, stoppable).clamp_length_max(reference.max_rate) + spin;
    let missing = situation.axes * rate + reference.spin - body.spin;
    let missing = situation.axes * DVec3::select(manual.cmpeq(DVec3::ZERO), back * missing, DVec3::ZERO);
    let needed =
        back * (inertia * missing / RESPONSE_SECONDS[1] + body.spin.cross(inertia * body.spin) - other) - neutral;
    DVec3::from([0, 1, 2].map(|axis| match authority[usize::from(needed[axis] > 0.0)][axis] {
        most if most > 0.0 => (needed[axis] / most).clamp(-1.0, 1.0),
        _ => manual[axis],
    }))
}
