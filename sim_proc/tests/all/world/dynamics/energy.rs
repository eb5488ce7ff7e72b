//! No energy comes from nowhere, and none is lost without friction, drag or damping.

use std::f64::consts::TAU;

use super::*;

#[test]
fn a_pendulum_keeps_its_energy() {
    trials(40, |draw| {
        let size = draw.size();
        let (mass, rate, angle) = (draw.mass(size), draw.fine_rate(size), draw.uniform("angle", 0.2..1.5));
        let (mut fixture, start) =
            (Fixture::new(draw, size, rate), DQuat::from_rotation_z(angle) * DVec3::NEG_Y * size);
        let bob = fixture.add_block(DVec3::splat(0.1 * size), mass, |bob| bob.at(start));
        let rope = Joint::Rope { anchor: start, base_anchor: DVec3::ZERO, length: size };
        fixture.join(bob.id, None, draw.each("joint", &[hinge(DVec3::ZERO, DVec3::Z), ball_joint(DVec3::ZERO), rope]));
        let height =
            |fixture: &Fixture| size + fixture.position(bob.id).y + fixture.kinetic_energy(&[bob]) / (mass * G);
        for reach in fixture.extremes(fixture.ticks(31.0), height) {
            near("the height that its energy is worth", reach, size + start.y, 0.03 * (size + start.y));
        }
    });
}

#[test]
fn a_tumbling_body_keeps_its_energy_and_angular_momentum() {
    trials(41, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.log("tick rate", 1.0..1000.0));
        let spin = draw.direction("axis") * draw.uniform("turn a tick", 0.03..0.3) * rate;
        let mut fixture = Fixture::weightless(draw, size, rate);
        let block = [fixture.add_block(draw.vector("extents", 0.1..1.0) * size, mass, |block| block.spinning(spin))];
        let (energy, momentum) = (fixture.kinetic_energy(&block), fixture.angular_momentum(&block));
        for seen in fixture.extremes(1200, |fixture| fixture.kinetic_energy(&block)) {
            near("its energy", seen, energy, 0.002 * energy);
        }
        near("its angular momentum", fixture.angular_momentum(&block), momentum, 0.002 * momentum.length());
    });
}

#[test]
fn a_spring_swings_at_its_natural_frequency_and_loses_only_what_its_damping_takes() {
    trials(42, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.log("tick rate", 1.0..1000.0));
        let (period_ticks, damping_ratio) =
            (draw.uniform("ticks a period", 30.0..90.0), draw.each("damping", &[0.0, 0.0, 0.0, 0.02]));
        let (frequency, reduced_mass) = (TAU * rate / period_ticks, mass * ratio / (1.0 + ratio));
        let (stiffness, damping) =
            (reduced_mass * frequency * frequency, 2.0 * damping_ratio * reduced_mass * frequency);
        let (length, stretch) = (4.0 * size, draw.log("stretch", 0.05..2.0) * size);
        let (mut fixture, anchor) = (Fixture::weightless(draw, size, rate), DVec3::X * (length + stretch));
        let (base, bob) = (fixture.add(cube(size).mass(mass * ratio)), fixture.add(cube(size).mass(mass).at(anchor)));
        fixture.join(bob, Some(base), Joint::Spring { anchor, base_anchor: DVec3::ZERO, length, stiffness, damping });

        // Five and a quarter periods on it is at its fastest, where an error in the frequency shows most.
        fixture.run((5.25 * period_ticks) as u64);
        let (phase, offset) =
            (frequency * fixture.seconds(), fixture.position(bob).x - fixture.position(base).x - length);
        let amplitude = stretch * (-damping_ratio * phase).exp();
        let speed = fixture.velocity(bob).x - fixture.velocity(base).x;
        let energy = offset.powi(2) + (speed / frequency).powi(2);
        near("its share of the energy that it should have", energy / amplitude.powi(2), 1.0, 0.03);
        near("its stretch", offset, amplitude * phase.cos(), 0.005 * phase * amplitude);
    });
}

#[test]
fn a_bounce_returns_the_square_of_the_restitution_of_the_height() {
    trials(43, |draw| {
        let size = draw.size();
        let (mass, rate, height) = (draw.mass(size), draw.fine_rate(size), draw.uniform("height", 2.0..10.0) * size);
        let partial = draw.uniform("partial restitution", 0.4..1.0);
        let (restitution, mut fixture) =
            (draw.each("restitution", &[1.0, 1.0, partial]), Fixture::new(draw, size, rate));
        fixture.add(fixture.floor(draw.any("pedestal's width", &[0.75, 400.0])).restitution(restitution));
        let body = if draw.each("cube", &[true, false]) { cube(size) } else { ball(size) };
        let body = fixture.add(body.mass(mass).restitution(restitution).at(DVec3::Y * (height + size / 2.0)));
        // To about the top of its rebound.
        fixture.run(fixture.ticks((2.0 * height / size).sqrt() * (1.0 + restitution)));
        let reach = fixture.position(body).y - size / 2.0 + fixture.velocity(body).y.powi(2) / (2.0 * G);
        near("the height that it can reach", reach, restitution * restitution * height, 0.03 * height);
    });
}

#[test]
fn an_elastic_box_that_lands_askew_gains_no_energy() {
    trials(44, |draw| {
        let size = draw.size();
        let (mass, rate, height) = (draw.mass(size), draw.fine_rate(size), draw.uniform("height", 2.0..6.0) * size);
        let (mut fixture, rotation) = (Fixture::new(draw, size, rate), draw.rotation("rotation"));
        fixture.add(fixture.floor(400.0).restitution(1.0));
        let place = |block: Spawn| block.restitution(1.0).rotated(rotation).at(DVec3::Y * height);
        let block = fixture.add_block(draw.vector("extents", 0.3..1.0) * size, mass, place);
        let reach = |fixture: &Fixture| fixture.position(block.id).y + fixture.kinetic_energy(&[block]) / (mass * G);
        let [_, most] = fixture.extremes(fixture.ticks(15.0), reach);
        near("the most height that its energy is worth", most, height, 0.03 * height);
    });
}

#[test]
fn a_turntable_holds_a_crate_in_its_place() {
    trials(45, |draw| {
        let size = draw.size();
        let (mass, rate, radius) = (draw.mass(size), draw.fine_rate(size), draw.uniform("radius", 1.5..6.0) * size);
        let spin = DVec3::Y * (draw.uniform("share of the friction needed", 0.05..0.5) * 0.6 * G / radius).sqrt();
        let (mut fixture, start) = (Fixture::new(draw, size, rate), dvec3(radius, size / 2.0, 0.0));
        fixture.add(fixture.floor(16.0).kinematic().spinning(spin));
        let body = fixture.add(cube(size).mass(mass).at(start).moving(spin.cross(start)).spinning(spin));
        fixture.run(fixture.ticks(30.0));
        near(
            "the crate",
            fixture.position(body),
            DQuat::from_scaled_axis(spin * fixture.seconds()) * start,
            0.05 * size,
        );
    });
}

#[test]
fn a_fast_wheel_or_ball_rolls_straight_and_keeps_its_speed() {
    trials(46, |draw| {
        let size = draw.size();
        let (mass, rate, radius) = (draw.mass(size), draw.fine_rate(size), size / 2.0);
        let (mut fixture, spin) = (Fixture::new(draw, size, rate), draw.log("turn a tick", 0.05..2.4) * rate);
        fixture.add_floor(1000.0);
        let wheel = Spawn::cylinder(radius, 0.35 * size).dynamic().rotated(DQuat::from_rotation_x(TAU / 4.0));
        let body = if draw.any("wheel", &[true, true, false]) { wheel } else { ball(size) };
        let velocity = DVec3::X * spin * radius;
        let body = fixture.add(body.mass(mass).at(DVec3::Y * radius).moving(velocity).spinning(DVec3::NEG_Z * spin));
        for height in fixture.extremes(300, |fixture| fixture.position(body).y) {
            near("its height", height, radius, 0.02 * size);
        }
        let travel = velocity * fixture.seconds();
        near("where it is", fixture.position(body), travel + DVec3::Y * radius, 0.01 * travel.x);
        near("its velocity", fixture.velocity(body), velocity, 0.015 * velocity.x);
    });
}

#[test]
fn a_ball_that_is_out_of_balance_rocks_and_keeps_its_energy() {
    trials(47, |draw| {
        let size = draw.size();
        let (mass, rate, offset) = (draw.mass(size), draw.fine_rate(size), draw.uniform("offset", 0.05..0.2) * size);
        let (mut fixture, moment) = (Fixture::new(draw, size, rate), mass * size * size / 10.0);
        fixture.add_floor(400.0);
        let weighted = ball(size).mass(mass).centre_of_mass(DVec3::X * offset).principal_inertia([moment; 3]);
        let body = fixture.add(weighted.at(DVec3::Y * size / 2.0));
        let height = |fixture: &Fixture| {
            let kinetic = fixture.velocity(body).length_squared() + fixture.spin(body).length_squared() * moment / mass;
            (fixture.rotation(body) * DVec3::X).y * offset + kinetic / (2.0 * G)
        };
        for reach in fixture.extremes(fixture.ticks(40.0), height) {
            near("the height that its energy is worth", reach, 0.0, 0.05 * offset);
        }
    });
}

#[test]
fn a_small_weight_that_whirls_on_a_hinge_keeps_its_speed() {
    trials(48, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.fine_rate(size));
        let (mut fixture, spin) =
            (Fixture::weightless(draw, size, rate), DVec3::Z * draw.uniform("turn a tick", 0.15..0.5) * rate);
        let velocity = spin.cross(DVec3::X * size);
        let weight = fixture.add(ball(0.1 * size).mass(mass).at(DVec3::X * size).moving(velocity).spinning(spin));
        fixture.join(weight, None, draw.each("joint", &[hinge(DVec3::ZERO, DVec3::Z), ball_joint(DVec3::ZERO)]));
        fixture.run(600);
        near("its speed", fixture.velocity(weight).length(), velocity.length(), 0.01 * velocity.length());
    });
}

#[test]
fn a_double_pendulum_of_small_weights_keeps_its_energy_as_it_whips() {
    trials(49, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.log("mass ratio", 0.1..10.0), draw.fine_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        let mut weight =
            |at: f64, mass| fixture.add_block(DVec3::splat(0.1 * size), mass, |it| it.at(DVec3::X * at * size));
        let weights = [weight(1.0, mass), weight(2.0, mass * ratio)];
        fixture.join(weights[0].id, None, hinge(DVec3::ZERO, DVec3::Z));
        fixture.join(weights[1].id, Some(weights[0].id), hinge(DVec3::X * size, DVec3::Z));
        let height = |fixture: &Fixture| {
            fixture.centre_of_mass(&weights).y + fixture.kinetic_energy(&weights) / (mass * (1.0 + ratio) * G)
        };
        for reach in fixture.extremes(fixture.ticks(30.0), height) {
            near("the height that its energy is worth", reach, 0.0, 0.02 * size);
        }
    });
}
