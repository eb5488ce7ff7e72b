//! Motors reach their targets under load, up to their force.

use super::*;

#[test]
fn a_lift_reaches_its_target_whatever_it_carries() {
    trials(30, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.fine_rate(size));
        let mut rig = Rig::new(draw, size, rate);
        let lift = rig.add(Spawn::cuboid(dvec3(2.0, 0.2, 2.0) * size).dynamic().mass(mass));
        let cargo = rig.add(cube(size).mass(mass * ratio).at(DVec3::Y * 0.6 * size));
        if draw.each("cargo is welded", &[true, false]) {
            rig.join(cargo, Some(lift), Joint::Fixed);
        }
        let (rail, target) = (rig.join(lift, None, slider(DVec3::Y)), draw.uniform("target", -1.0..1.0) * size);
        let max_force = draw.log("force over weight", 3.0..1e4) * mass * (1.0 + ratio) * G;
        rig.drive(rail, Motor::Position { target, seconds: 7.0 * time_scale(size), max_force });
        let [lowest, highest] = rig.extremes(rig.ticks(16.0), |rig| rig.position(lift).y);
        near("the lift", rig.position(lift), DVec3::Y * target, 0.02 * size);
        near("its cargo", rig.position(cargo), DVec3::Y * (target + 0.6 * size), 0.02 * size);
        for height in [lowest, highest] {
            within("its height on the way", height, target.min(0.0) - 0.02 * size..target.max(0.0) + 0.02 * size);
        }
    });
}

#[test]
fn a_slow_servo_arrives_without_falling_asleep() {
    trials(31, |draw| {
        let size = draw.size();
        let (mass, seconds) = (draw.mass(size), draw.log("seconds", 10.0..150.0));
        let (mut rig, share) = (Rig::new(draw, size, 200.0 / seconds), draw.log("target", 0.05..1.0));
        let body = rig.add(cube(size).mass(mass));
        let is_hinge = draw.each("hinge", &[false, true]);
        let joint = rig.join(body, None, if is_hinge { hinge(DVec3::ZERO, DVec3::Y) } else { slider(DVec3::X) });
        let target = if is_hinge { share } else { share * size };
        rig.drive(joint, Motor::Position { target, seconds, max_force: 1e6 * mass * size.max(size * size) });
        rig.run(500);
        let reached = if is_hinge { rig.angle(body, DVec3::Y, 0.0) } else { rig.position(body).x };
        near("where it is", reached, target, 0.02 * target);
    });
}

#[test]
fn a_servo_counts_whole_turns_and_never_goes_round_past_a_limit() {
    trials(32, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.log("tick rate", 1.0..1000.0));
        let (reach, is_limited) = (draw.log("reach", 1.7..12.0), draw.each("limited", &[true, false]));
        let mut rig = Rig::weightless(draw, size, rate);
        let bar = rig.add(Spawn::cuboid(dvec3(2.0, 0.2, 0.2) * size).dynamic().mass(mass));
        let limits = is_limited.then_some([-reach - 0.2, reach + 0.2]);
        let joint = rig.join(bar, None, Joint::Hinge { anchor: DVec3::ZERO, axis: DVec3::Y, limits });
        let mut angle = 0.0;
        for target in [-reach, reach] {
            let max_force = mass * (size * rate).powi(2);
            rig.drive(joint, Motor::Position { target, seconds: 60.0 / rate, max_force });
            for _ in 0..180 {
                rig.run(1);
                angle = rig.angle(bar, DVec3::Y, angle);
                within("its angle on the way", angle, -reach - 0.05..reach + 0.05);
            }
            near("its angle", angle, target, 0.05);
            near("the angle that it reports", rig.joint(joint).position, target, 0.05);
        }
    });
}

#[test]
fn a_motor_that_cannot_keep_up_exerts_just_its_force() {
    trials(33, |draw| {
        let size = draw.size();
        let (mass, rate, share) = (draw.mass(size), draw.fine_rate(size), draw.log("force over weight", 0.2..4.0));
        let mut rig = Rig::new(draw, size, rate);
        let lift = rig.add(cube(size).mass(mass));
        let (rail, max_force) = (rig.join(lift, None, slider(DVec3::Y)), share * mass * G);
        let fast = Motor::Speed { speed: 100.0 * speed_scale(size), max_force };
        let far = Motor::Position { target: 1e3 * size, seconds: time_scale(size), max_force };
        rig.drive(rail, draw.each("motor", &[fast, far]));
        rig.run(rig.ticks(3.0));
        let free_fall = G * rig.seconds();
        near("its velocity", rig.velocity(lift), DVec3::Y * (share - 1.0) * free_fall, 0.01 * free_fall);
    });
}

#[test]
fn a_motor_raises_an_arm_until_its_weight_takes_all_the_torque() {
    trials(34, |draw| {
        let size = draw.size();
        let (mass, rate, stall) = (draw.mass(size), draw.fine_rate(size), draw.uniform("stall angle", 0.3..0.9));
        let (mut rig, lead) = (Rig::new(draw, size, rate), 0.1);
        let arm = rig.add(ball(0.1 * size).mass(mass).at(DQuat::from_rotation_z(stall - lead) * DVec3::NEG_Y * size));
        let (joint, speed) = (rig.join(arm, None, hinge(DVec3::ZERO, DVec3::Z)), 0.02 / time_scale(size));
        rig.drive(joint, Motor::Speed { speed, max_force: mass * G * size * stall.sin() });
        rig.run(rig.ticks(3.0));
        near("its speed while there is torque to spare", rig.spin(arm).z, speed, 0.01 * speed);
        // It swings about the stall angle by its speed over its natural frequency, which is under 0.026.
        rig.run(rig.ticks(12.0));
        near("the angle that it has gained", rig.angle(arm, DVec3::Z, 0.0), lead, 0.03);
    });
}

#[test]
fn a_motor_between_free_bodies_turns_both_and_makes_no_angular_momentum() {
    trials(35, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.log("tick rate", 1.0..1000.0));
        let (mut rig, speed) = (Rig::weightless(draw, size, rate), draw.log("turn a tick", 1e-3..0.5) * rate);
        let wheel = rig.add(cube(size).mass(mass).at(DVec3::Y * size));
        let hull = rig.add(cube(size).mass(mass * ratio).at(DVec3::NEG_Y * size));
        let joint = rig.join(wheel, Some(hull), hinge(DVec3::ZERO, DVec3::Y));
        rig.drive(joint, Motor::Speed { speed, max_force: mass * (size * rate).powi(2) });
        rig.run(100);
        let recoil = speed / (1.0 + ratio);
        near("the wheel's spin", rig.spin(wheel), DVec3::Y * recoil * ratio, 0.01 * speed);
        near("the hull's spin", rig.spin(hull), DVec3::NEG_Y * recoil, 0.01 * recoil);
    });
}

#[test]
fn a_motor_with_force_to_spare_stops_at_a_wall_and_goes_on_at_its_speed_when_that_is_gone() {
    trials(36, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.fine_rate(size));
        let (mut rig, speed) = (Rig::weightless(draw, size, rate), draw.uniform("speed", 0.2..1.0) * speed_scale(size));
        let (ram, wall) = (rig.add(cube(size).mass(mass)), rig.add(Spawn::cuboid([size; 3]).at(DVec3::X * 1.5 * size)));
        let rail = rig.join(ram, None, slider(DVec3::X));
        rig.drive(rail, Motor::Speed { speed, max_force: draw.log("force over weight", 1.0..1e9) * mass * G });
        let [_, furthest] = rig.extremes(rig.ticks(12.0), |rig| rig.position(ram).x);
        near("its furthest", furthest, 0.5 * size, 0.02 * size);

        rig.world().remove(wall).unwrap();
        let [_, fastest] = rig.extremes(rig.ticks(3.0), |rig| rig.velocity(ram).x);
        near("its greatest speed", fastest, speed, 0.02 * speed);
    });
}
