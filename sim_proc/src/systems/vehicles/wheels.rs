//! Takes a vehicle's wheels through one step.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::actuators::{Situation, WorkingPart};
use crate::content::Wheel;
use crate::physics::loads::{LoadSum, WheelDemand, rim_forces, roll};
use crate::physics::{Load, StepView};

/// The seconds in which cruise control makes up most of a missing speed.
const CRUISE_SECONDS: f64 = 0.2;

/// Adds the loads of all wheels, on the vehicle and on what it stands on, and returns their torque on the vehicle. They
/// pass through what it `ignores`.
pub(super) fn roll_all(
    view: StepView<'_>,
    situation: &Situation<'_>,
    parts: &mut [WorkingPart<'_>],
    ignores: &[EntityId],
    fluid_force: DVec3,
    loads: &mut Vec<Load>,
) -> DVec3 {
    let (body, controls, mut torque) = (&situation.body, situation.controls, DVec3::ZERO);
    let kilograms = body.start.mass / parts.iter().map(|part| part.equipment.wheels.len()).sum::<usize>() as f64;
    let force = body.start.acceleration * body.start.mass + fluid_force;
    let (throttle, brake) = controls
        .speed
        .map_or((controls.throttle, controls.brake), |speed| cruise(situation, parts, speed, force, kilograms));
    for (part, &(solver_part, place)) in parts.iter_mut().zip(&situation.places) {
        let wheels = &part.equipment.wheels[..];
        if wheels.is_empty() {
            continue;
        }
        let grounds = view.grounds(solver_part, wheels, part.layers, ignores);
        let (mut own, mut is_support, mut keeps_awake) = (LoadSum::ZERO, false, false);
        for (wheel, state) in wheels.iter().zip(&mut part.state.wheels) {
            let (is_locked, steer) =
                (controls.handbrake && wheel.steer == 0.0, steering(wheel, wheels, controls.steer));
            let (ground, mut sums) = (grounds.beneath(wheel), [own, LoadSum::ZERO]);
            let demand = WheelDemand { throttle, brake, is_locked, steer, kilograms };
            roll((wheel, state), demand, (body, place), ground.map(|it| it.0), &mut sums);
            (own, is_support) = (sums[0], is_support || ground.is_some());
            // Nothing would wake a vehicle when its ground began to move.
            if let Some((_, part, ground)) = ground.filter(|it| !it.2.is_fixed) {
                loads.extend(ground.is_dynamic.then(|| Load { keeps_awake: true, ..sums[1].on(part, &ground) }));
                keeps_awake = true;
            }
        }
        torque += own.torque;
        loads.push(Load { is_support, keeps_awake, ..own.on(solver_part, &body.start) });
    }
    torque
}

/// The throttle and the brake that keep a `wanted` speed against an outside `force`. Each wheel carries some `kilograms`.
fn cruise(
    situation: &Situation<'_>,
    parts: &[WorkingPart<'_>],
    wanted: f64,
    force: DVec3,
    kilograms: f64,
) -> (f64, f64) {
    let (mut count, mut speed, mut resistance, mut drive, mut brake) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (wheel, state) in parts.iter().flat_map(|part| part.equipment.wheels.iter().zip(&part.state.wheels)) {
        let most = rim_forces(wheel, state, kilograms);
        (count, speed) = (count + f64::from(u8::from(state.ground.is_some())), speed + state.ground_speed);
        (resistance, drive, brake) =
            (resistance + wheel.rolling_resistance * state.load, drive + most[0], brake + most[1]);
    }
    if wanted == 0.0 || count == 0.0 {
        return (0.0, f64::from(u8::from(wanted == 0.0)));
    }
    let (speed, forward) = (speed / count, situation.axes * DVec3::NEG_Z);
    let needed = situation.body.start.mass * (wanted - speed) / CRUISE_SECONDS - force.dot(forward)
        + resistance.copysign(wanted);
    let share = |most: f64| if most > 0.0 { (needed / most).clamp(-1.0, 1.0) } else { 0.0 };
    if needed * speed < 0.0 && needed * wanted < 0.0 { (0.0, share(brake).abs()) } else { (share(drive), 0.0) }
}

/// The radians that a wheel turns right. With Ackermann's geometry, all circle about one point on the fixed axle.
fn steering(wheel: &Wheel, all: &[Wheel], steer: f64) -> f64 {
    let angle = (wheel.steer * steer).to_radians();
    let fixed = all.iter().filter(|it| angle != 0.0 && it.steer == 0.0).map(|it| it.position);
    let Some(axle) =
        Some(fixed.clone().count()).filter(|&count| count > 0).map(|count| fixed.sum::<DVec3>() / count as f64)
    else {
        return angle;
    };
    let (offset, tangent) = (wheel.position - axle, libm::tan(angle));
    // It keeps to the plain angle where the centre of the turn would come beneath the vehicle.
    let closeness = offset.x * tangent / -offset.z;
    if closeness.abs() < 0.8 { libm::atan(tangent / (1.0 - closeness)) } else { angle }
}
