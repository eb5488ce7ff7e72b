//! Collisions pass momentum on, and turning bodies miss nothing.

use super::*;

#[test]
fn a_collision_follows_newtons_law_of_restitution_and_its_event_carries_the_impulse() {
    trials(50, |draw| {
        let size = draw.size();
        let (light, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let (heavy, speed) = (light * ratio, draw.log("sizes a tick", 0.05..20.0) * size * rate);
        let partial = draw.uniform("partial restitution", 0.2..1.0);
        let (restitution, are_cubes) =
            (draw.any("restitution", &[0.0, partial, 1.0]), draw.each("cubes", &[false, true]));
        let mut fixture = Fixture::weightless(draw, size, rate);
        let body = || if are_cubes { cube(size) } else { ball(size) }.restitution(restitution);
        let start = DVec3::NEG_X * (size + draw.uniform("ticks until they meet", 2.0..3.0) * speed / rate);
        let (striker, target) =
            (fixture.add(body().mass(light).at(start).moving(DVec3::X * speed)), fixture.add(body().mass(heavy)));
        let events = fixture.run(10);

        let expected = (1.0 + restitution) * speed * light * heavy / (light + heavy);
        near("the target's momentum", heavy * fixture.velocity(target), DVec3::X * expected, 0.01 * expected);
        near(
            "the striker's",
            light * fixture.velocity(striker),
            DVec3::X * (light * speed - expected),
            0.01 * expected,
        );
        let Some(&Event::ContactBegan { impulse, .. }) = events.first() else { panic!("the events are {events:?}") };
        near("the event's impulse", impulse, expected, 0.01 * expected);
    });
}

#[test]
fn a_row_of_elastic_balls_passes_a_blow_on_to_the_last() {
    trials(51, |draw| {
        let size = draw.size();
        let (mass, rate, step) = (draw.mass(size), draw.usual_rate(size), draw.log("sizes a tick", 0.02..0.5));
        let (mut fixture, velocity) = (Fixture::weightless(draw, size, rate), DVec3::X * step * size * rate);
        let elastic = |x: f64| ball(size).mass(mass).restitution(1.0).friction(0.0).at(DVec3::X * x * size);
        let mut row = vec![fixture.add(elastic(-2.0).moving(velocity))];
        let pitch = 1.0 + draw.log("gap", 1e-3..1e-2);
        row.extend((0..draw.count("balls at rest", 2..7)).map(|index| fixture.add(elastic(pitch * index as f64))));
        fixture.run((2.0 / step) as u64 + 10);
        for (index, &ball) in row.iter().enumerate() {
            let expected = if index + 1 == row.len() { velocity } else { DVec3::ZERO };
            near(&format!("the velocity of ball {index}"), fixture.velocity(ball), expected, 0.025 * velocity.x);
        }
    });
}

/// A bar ten sizes long and a fifth of one thick, and a point that one half of it comes to after `angle` radians.
fn rotor(size: f64, spin: f64, radius: f64, angle: f64) -> (Spawn, DVec3) {
    let bar = Spawn::cuboid(dvec3(10.0, 0.3, 0.2) * size).spinning(DVec3::Y * spin);
    (bar, DQuat::from_rotation_y(angle) * DVec3::X * radius)
}

#[test]
fn a_rotor_strikes_a_ball_that_it_would_pass_between_ticks() {
    trials(52, |draw| {
        let size = draw.size();
        let (mass, rate, step) = (draw.mass(size), draw.usual_rate(size), draw.log("turn a tick", 0.1..1.0));
        let (radius, angle) = (draw.uniform("radius", 4.0..4.7) * size, draw.uniform("angle", 0.3..2.5));
        let ((bar, place), mut fixture) =
            (rotor(size, step * rate, radius, angle), Fixture::weightless(draw, size, rate));
        fixture.add(if draw.each("kinematic", &[true, false]) {
            bar.kinematic()
        } else {
            bar.dynamic().mass(1e4 * mass)
        });
        let ball = fixture.add(ball(0.22 * size).mass(mass).at(place));
        fixture.run(((angle + 1.0) / step) as u64 + 1);
        // It leaves at the bar's speed there, and gains up to half as much while it slides out to the tip.
        within("its speed over the bar's", fixture.velocity(ball).length() / (step * rate * radius), 0.92..1.6);
    });
}

#[test]
fn a_thin_post_stops_a_spinning_bar() {
    trials(53, |draw| {
        let size = draw.size();
        let (mass, rate, step) = (draw.mass(size), draw.usual_rate(size), draw.log("turn a tick", 0.1..1.0));
        let (radius, angle) = (draw.uniform("radius", 3.0..4.7) * size, draw.uniform("angle", 0.3..2.5));
        let ((bar, place), mut fixture) =
            (rotor(size, step * rate, radius, angle), Fixture::weightless(draw, size, rate));
        let bar = fixture.add(bar.dynamic().mass(mass));
        fixture.join(bar, None, hinge(DVec3::ZERO, DVec3::Y));
        fixture.add(Spawn::capsule(0.05 * size, 2.0 * size).at(place));
        let mut turned = 0.0;
        let [_, furthest] = fixture.extremes(40, |fixture| {
            turned = fixture.angle(bar, DVec3::Y, turned);
            turned
        });
        near("its furthest angle", furthest, angle - (0.15 * size / radius).asin(), 0.02);
    });
}

#[test]
fn a_heavy_box_scatters_a_block_of_light_crates_and_makes_no_energy() {
    super::random_trials::so_many_trials(3, 54, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.log("mass ratio", 15.0..1000.0), draw.fine_rate(size));
        let mut fixture = Fixture::weightless(draw, size, rate);
        let place = |index: u32| dvec3((index % 4).into(), (index / 4 % 4).into(), (index / 16).into()) * size;
        let mut blocks =
            Vec::from_iter((0..48).map(|at| fixture.add_block(DVec3::splat(size), mass, |it| it.at(place(at)))));
        let (start, velocity) = (dvec3(-2.0, 1.3, 0.8) * size, DVec3::X * 3.0 * speed_scale(size));
        blocks.push(fixture.add_block(DVec3::splat(1.5 * size), mass * ratio, |it| it.at(start).moving(velocity)));
        let (energy, momentum) = (fixture.kinetic_energy(&blocks), fixture.momentum(&blocks));
        let [_, most] = fixture.extremes(fixture.ticks(2.0), |fixture| fixture.kinetic_energy(&blocks));
        near("the most energy", most, energy, 0.01 * energy);
        near("the momentum", fixture.momentum(&blocks), momentum, 1e-4 * momentum.length());
    });
}
