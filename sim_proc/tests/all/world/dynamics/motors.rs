//! Motors reach their targets under load, up to their force.

use super::*;

#[test]
fn a_lift_reaches_its_target_whatever_it_carries() {
    trials(30, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.fine_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        let lift = fixture.add(Spawn::cuboid(dvec3(2.0, 0.2, 2.0) * size).dynamic().mass(mass));
        let cargo = fixture.add(cube(size).mass(mass * ratio).at(DVec3::Y * 0.6 * size));
        if draw.each("cargo is welded", &[true, false]) {
            fixture.join(cargo, Some(lift), Joint::Fixed);
        }
        let (rail, target) = (fixture.join(lift, None, slider(DVec3::Y)), draw.uniform("target", -1.0..1.0) * size);
        let max_force = draw.log("force over weight", 3.0..1e4) * mass * (1.0 + ratio) * G;
        fixture.drive(rail, Motor::Position { target, seconds: 7.0 * time_scale(size), max_force });
        let [lowest, highest] = fixture.extremes(fixture.ticks(16.0), |fixture| fixture.position(lift).y);
        near("the lift", fixture.position(lift), DVec3::Y * target, 0.02 * size);
        near("its cargo", fixture.position(cargo), DVec3::Y * (target + 0.6 * size), 0.02 * size);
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
        let (mut fixture, share) = (Fixture::new(draw, size, 200.0 / seconds), draw.log("target", 0.05..1.0));
        let body = fixture.add(cube(size).mass(mass));
        let is_hinge = draw.each("hinge", &[false, true]);
        let joint = fixture.join(body, None, if is_hinge { hinge(DVec3::ZERO, DVec3::Y) } else { slider(DVec3::X) });
        let target = if is_hinge { share } else { share * size };
        fixture.drive(joint, Motor::Position { target, seconds, max_force: 1e6 * mass * size.max(size * size) });
        fixture.run(500);
        let reached = if is_hinge { fixture.angle(body, DVec3::Y, 0.0) } else { fixture.position(body).x };
        near("where it is", reached, target, 0.02 * target);
    });
}

#[test]
fn a_servo_counts_whole_turns_and_never_goes_round_past_a_limit() {
    trials(32, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.log("tick rate", 1.0..1000.0));
        let (reach, is_limited) = (draw.log("reach", 1.7..12.0), draw.each("limited", &[true, false]));
        let mut fixture = Fixture::weightless(draw, size, rate);
        let bar = fixture.add(Spawn::cuboid(dvec3(2.0, 0.2, 0.2) * size).dynamic().mass(mass));
        let limits = is_limited.then_some([-reach - 0.2, reach + 0.2]);
        let joint = fixture.join(bar, None, Joint::Hinge { anchor: DVec3::ZERO, axis: DVec3::Y, limits });
        let mut angle = 0.0;
        for target in [-reach, reach] {
            let max_force = mass * (size * rate).powi(2);
            fixture.drive(joint, Motor::Position { target, seconds: 60.0 / rate, max_force });
            for _ in 0..180 {
                fixture.run(1);
                angle = fixture.angle(bar, DVec3::Y, angle);
                within("its angle on the way", angle, -reach - 0.05..reach + 0.05);
            }
            near("its angle", angle, target, 0.05);
            near("the angle that it reports", fixture.joint(joint).position, target, 0.05);
        }
    });
}

#[test]
fn a_motor_that_cannot_keep_up_exerts_just_its_force() {
    trials(33, |draw| {
        let size = draw.size();
        let (mass, rate, share) = (draw.mass(size), draw.fine_rate(size), draw.log("force over weight", 0.2..4.0));
        let mut fixture = Fixture::new(draw, size, rate);
        let lift = fixture.add(cube(size).mass(mass));
        let (rail, max_force) = (fixture.join(lift, None, slider(DVec3::Y)), share * mass * G);
        let fast = Motor::Speed { speed: 100.0 * speed_scale(size), max_force };
        let far = Motor::Position { target: 1e3 * size, seconds: time_scale(size), max_force };
        fixture.drive(rail, draw.each("motor", &[fast, far]));
        fixture.run(fixture.ticks(3.0));
        let free_fall = G * fixture.seconds();
        near("its velocity", fixture.velocity(lift), DVec3::Y * (share - 1.0) * free_fall, 0.01 * free_fall);
    });
}

#[test]
fn a_motor_raises_an_arm_until_its_weight_takes_all_the_torque() {
    trials(34, |draw| {
        let size = draw.size();
        let (mass, rate, stall) = (draw.mass(size), draw.fine_rate(size), draw.uniform("stall angle", 0.3..0.9));
        let (mut fixture, lead) = (Fixture::new(draw, size, rate), 0.1);
        let arm =
            fixture.add(ball(0.1 * size).mass(mass).at(DQuat::from_rotation_z(stall - lead) * DVec3::NEG_Y * size));
        let (joint, speed) = (fixture.join(arm, None, hinge(DVec3::ZERO, DVec3::Z)), 0.02 / time_scale(size));
        fixture.drive(joint, Motor::Speed { speed, max_force: mass * G * size * stall.sin() });
        fixture.run(fixture.ticks(3.0));
        near("its speed while there is torque to spare", fixture.spin(arm).z, speed, 0.01 * speed);
        // It swings about the stall angle by its speed over its natural frequency, which is under 0.026.
        fixture.run(fixture.ticks(12.0));
        near("the angle that it has gained", fixture.angle(arm, DVec3::Z, 0.0), lead, 0.03);
    });
}

#[test]
fn a_motor_between_free_bodies_turns_both_and_makes_no_angular_momentum() {
    trials(35, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.log("tick rate", 1.0..1000.0));
        let (mut fixture, speed) = (Fixture::weightless(draw, size, rate), draw.log("turn a tick", 1e-3..0.5) * rate);
        let wheel = fixture.add(cube(size).mass(mass).at(DVec3::Y * size));
        let hull = fixture.add(cube(size).mass(mass * ratio).at(DVec3::NEG_Y * size));
        let joint = fixture.join(wheel, Some(hull), hinge(DVec3::ZERO, DVec3::Y));
        fixture.drive(joint, Motor::Speed { speed, max_force: mass * (size * rate).powi(2) });
        fixture.run(100);
        let recoil = speed / (1.0 + ratio);
        near("the wheel's spin", fixture.spin(wheel), DVec3::Y * recoil * ratio, 0.01 * speed);
        near("the hull's spin", fixture.spin(hull), DVec3::NEG_Y * recoil, 0.01 * recoil);
    });
}

#[test]
fn a_motor_with_force_to_spare_stops_at_a_wall_and_goes_on_at_its_speed_when_that_is_gone() {
    trials(36, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.fine_rate(size));
        let (mut fixture, speed) =
            (Fixture::weightless(draw, size, rate), draw.uniform("speed", 0.2..1.0) * speed_scale(size));
        let (ram, wall) =
            (fixture.add(cube(size).mass(mass)), fixture.add(Spawn::cuboid([size; 3]).at(DVec3::X * 1.5 * size)));
        let rail = fixture.join(ram, None, slider(DVec3::X));
        fixture.drive(rail, Motor::Speed { speed, max_force: draw.log("force over weight", 1.0..1e9) * mass * G });
        let [_, furthest] = fixture.extremes(fixture.ticks(12.0), |fixture| fixture.position(ram).x);
        near("its furthest", furthest, 0.5 * size, 0.02 * size);

        fixture.world().remove(wall).unwrap();
        let [_, fastest] = fixture.extremes(fixture.ticks(3.0), |fixture| fixture.velocity(ram).x);
        near("its greatest speed", fastest, speed, 0.02 * speed);
    });
}
