//! The lift, drag and moment of a wing, as two halves that each meet their own flow.
//!
//! Below the stall it follows lifting-line theory for an elliptic wing. Beyond, it is a flat plate.

use std::f64::consts::{PI, TAU};

use farfield_shm::coords::turn;
use glam::{DMat3, DQuat, DVec3};

use super::{Flow, LoadSum, MidStep, outer};
use crate::content::Wing;
use crate::physics::Pose;

/// The radians past the stall over which the flow separates.
const SEPARATION: f64 = 0.14;
/// The coefficient of the force on a flat plate that faces the flow.
const PLATE: f64 = 1.3;
/// The angle of attack, in radians, from which lift is stabilised as much along the chord as across it.
const FULL_LEAN: f64 = 0.25;
/// The radians in a step past which a body's spin is damped, if its wing moves `MAX_SWEPT` times its mass in that step.
const MAX_TURN: f64 = 0.5;
const MAX_SWEPT: f64 = 10.0;
/// The share of its arm that a surface's lever about an axis must have, for it to be used for turning about that.
const MIN_LEVER: f64 = 0.02;

/// The coefficients of lift, of drag and of the moment about the quarter chord.
fn coefficients(wing: &Wing, aspect: f64, attack: f64) -> [f64; 3] {
    let lift = wing.lift + lift_slope(aspect) * attack;
    let attached = [lift, lift * lift / (PI * aspect), wing.moment];
    let (sin, cos) = libm::sincos(attack);
    // The centre of pressure moves back to the middle of the chord, and on toward the trailing edge.
    let separated = [PLATE * sin * cos, PLATE * sin * sin, -PLATE * sin * attack.abs().min(PI) / TAU];
    let share = separated_share(wing, attack);
    let [lift, drag, moment] = [0, 1, 2].map(|it| attached[it] + (separated[it] - attached[it]) * share);
    [lift, drag + wing.drag, moment]
}

/// How far the flow has separated, from 0 to 1.
fn separated_share(wing: &Wing, attack: f64) -> f64 {
    let past = ((attack.abs() - wing.stall.to_radians()) / SEPARATION).clamp(0.0, 1.0);
    past * past * (3.0 - 2.0 * past)
}

/// The lift coefficient for each radian.
fn lift_slope(aspect: f64) -> f64 {
    TAU * aspect / (aspect + 2.0)
}

/// Adds the loads of a wing on a part that has this `place`. The vehicle is told to `turn` about some `axes`.
pub(crate) fn add_wing(
    sum: &mut LoadSum,
    body: &MidStep,
    (wing, place): (&Wing, Pose),
    (command, axes): (DVec3, DQuat),
    flow_at: impl Fn(DVec3) -> Flow,
) {
    let span = wing.span();
    let (aspect, chord) = (span * span / wing.area, wing.area / span);
    for side in [-1.0, 1.0] {
        let own = place.rotation * wing.rotation * turn(DVec3::Z * (side * wing.dihedral.to_radians()));
        let [along, normal, aft] = DVec3::AXES.map(|axis| own * axis);
        let arm = place.to_space(wing.position) + along * (side * span / 4.0);
        let flow = flow_at(arm);
        let velocity = (body.velocity_at(arm) - flow.velocity).reject_from_normalized(along);
        let (heading, speed) = velocity.normalize_and_length();
        if flow.density * speed == 0.0 {
            continue;
        }
        let lever = axes.inverse() * arm.cross(normal);
        let senses = lever.map(|lever| if lever.abs() > MIN_LEVER * arm.length() { lever.signum() } else { 0.0 });
        let deflection = DVec3::new(wing.elevator, wing.rudder, wing.aileron).dot(senses * command).to_radians();
        let attack = libm::atan2(-heading.dot(normal), -heading.dot(aft)) + deflection;
        let [lift, drag, moment] = coefficients(wing, aspect, attack);

        let damping = flow.density * speed * wing.area / 4.0;
        sum.push((along.cross(heading) * lift - heading * drag) * (damping * speed), arm);
        sum.torque += along * (moment * chord * damping * speed);
        let slope = damping * lift_slope(aspect).max(2.0 * PLATE);
        // More inertia than the forces need would hold the wing to its course against the body's other loads.
        let separated = separated_share(wing, attack);
        let across = lift_slope(aspect) * (1.0 - separated) + 1.25 * PLATE * separated;
        sum.need_coupled_inertia(normal, arm, body.stabiliser(damping * across, 0.0));
        let streamwise = drag * (1.0 - separated) + wing.drag;
        sum.need_coupled_inertia(heading, arm, body.stabiliser(2.0 * damping * streamwise, 0.0));
        // Lift leans along the chord as the angle of attack grows, and must not add speed there.
        let lean =
            (heading.dot(normal).abs().max(lift.abs() / lift_slope(aspect)) * (1.0 - separated)).max(deflection.abs());
        sum.need_inertia(aft, arm, body.stabiliser(2.0 * slope * (lean / FULL_LEAN).min(1.0), 0.0));
        sum.least.angular += outer(along) * body.stabiliser(0.0, slope * speed * (arm.dot(aft).abs() + chord / 4.0));
        // The chord's own length damps its pitching.
        let pitching = slope * chord * chord / 16.0;
        sum.torque -= along * (pitching * body.spin.dot(along));
        sum.least.angular += outer(along) * body.stabiliser(pitching, 0.0);
        // A step can't follow a faster tumble, and a body that is far lighter than what its wing sweeps would gain from it.
        let excess = 1.0 - MAX_TURN / (body.spin.length() * body.seconds);
        if excess > 0.0 && slope * body.seconds > MAX_SWEPT * body.start.mass {
            let tumbling = excess * slope * (arm.length_squared() + chord * chord);
            sum.torque -= body.spin * tumbling;
            sum.added.angular += DMat3::IDENTITY * (tumbling * body.seconds);
        }
    }
}
