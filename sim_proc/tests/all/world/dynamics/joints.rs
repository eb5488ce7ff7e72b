//! Joints and their limits hold.

use super::*;

#[test]
fn a_chain_of_light_links_swings_a_heavy_weight_and_keeps_its_length() {
    trials(20, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.fine_rate(size));
        let (links, is_hinged) = (draw.count("links", 3..11), draw.each("hinged", &[true, false]));
        let mut fixture = Fixture::new(draw, size, rate);
        let (mut last, length) = (None, (links + 1) as f64 * size / 2.0);
        for index in 0..=links {
            let anchor = DVec3::X * index as f64 * size / 2.0;
            let link =
                Spawn::cuboid(dvec3(0.4, 0.1, 0.1) * size).dynamic().mass(mass).at(anchor + DVec3::X * size / 4.0);
            let body = fixture.add(if index < links {
                link
            } else {
                ball(0.8 * size).mass(mass * ratio).at(DVec3::X * length)
            });
            fixture.join(
                body,
                last.replace(body),
                if is_hinged { hinge(anchor, DVec3::Z) } else { ball_joint(anchor) },
            );
        }
        let (weight, mut lowest) = (last.unwrap(), 0.0_f64);
        let [_, furthest] = fixture.extremes(fixture.ticks(15.0), |fixture| {
            lowest = lowest.min(fixture.position(weight).y);
            fixture.position(weight).length()
        });
        near("the weight's greatest distance", furthest, length, 0.01 * length);
        within("its lowest point, in lengths", lowest / length, -1.01..-0.9);
    });
}

#[test]
fn a_closed_loop_of_hinges_swings_as_a_parallelogram() {
    trials(21, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.log("mass ratio", 1.0..100.0), draw.fine_rate(size));
        let lean = DQuat::from_rotation_z(draw.uniform("angle", 0.2..1.0));
        let (mut fixture, hang) = (Fixture::new(draw, size, rate), lean * DVec3::NEG_Y * size);
        let seat = fixture.add(Spawn::cuboid(dvec3(2.0, 0.1, 0.1) * size).dynamic().mass(mass * ratio).at(hang));
        for top in [DVec3::NEG_X * size, DVec3::X * size] {
            let rod = Spawn::cuboid(dvec3(0.1, 1.0, 0.1) * size).dynamic().mass(mass);
            let rod = fixture.add(rod.at(top + hang / 2.0).rotated(lean));
            fixture.join(rod, None, hinge(top, DVec3::Z));
            fixture.join(seat, Some(rod), hinge(top + hang, DVec3::Z));
        }
        let [leftmost, _] = fixture.extremes(fixture.ticks(7.0), |fixture| {
            near("the seat's distance", fixture.position(seat).length(), size, 0.01 * size);
            near("its rotation", fixture.rotation(seat), DQuat::IDENTITY, 0.01);
            fixture.position(seat).x
        });
        near("the far end of its swing", leftmost, -hang.x, 0.03 * hang.x);
    });
}

#[test]
fn two_that_touch_stop_colliding_once_they_are_joined() {
    trials(22, |draw| {
        let size = draw.size();
        let rate = draw.usual_rate(size);
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        let lower = fixture.add(cube(2.0 * size).at(DVec3::Y * size));
        let upper = fixture.add(cube(0.5 * size).at(DVec3::Y * 2.25 * size));
        fixture.run(draw.each("ticks at rest", &[5, 200]));
        let depth = draw.uniform("depth", 0.3..1.5) * size;
        fixture.join(upper, Some(lower), Joint::Slider { axis: DVec3::Y, limits: Some([-depth, 0.0]) });
        fixture.settle(6.0);
        near("the upper one", fixture.position(upper), DVec3::Y * (2.25 * size - depth), 0.02 * size);
    });
}

#[test]
fn a_slider_reports_its_travel_and_speed_and_stops_at_its_limit() {
    trials(23, |draw| {
        let size = draw.size();
        let (mass, rate, slope) = (draw.mass(size), draw.fine_rate(size), draw.uniform("slope", 0.3..1.5));
        let (mut fixture, end) = (Fixture::sloping(draw, size, rate, slope), draw.uniform("limit", 3.0..8.0) * size);
        let carriage = fixture.add(cube(size).mass(mass));
        let rail = fixture.join(carriage, None, Joint::Slider { axis: DVec3::X, limits: Some([-size, end]) });
        let load = fixture.add(cube(size).mass(mass * draw.mass_ratio()).at(DVec3::Y * 2.0 * size));
        fixture.join(load, Some(carriage), slider(DVec3::Z));

        fixture.run(fixture.ticks(2.0));
        let speed = G * slope.sin() * fixture.seconds();
        near("its speed", fixture.joint(rail).speed, speed, 0.01 * speed);
        near("its travel", fixture.joint(rail).position, speed * fixture.seconds() / 2.0, 0.02 * size);
        let [_, furthest] = fixture.extremes(fixture.ticks(8.0), |fixture| fixture.position(carriage).x);
        near("its furthest", furthest, end, 0.02 * size);
        near("where it rests", fixture.position(carriage), DVec3::X * end, 0.02 * size);
    });
}

#[test]
fn a_hinges_limits_hold_after_any_number_of_turns() {
    trials(24, |draw| {
        let size = draw.size();
        let (mass, rate, axis) = (draw.mass(size), draw.log("tick rate", 1.0..1000.0), draw.direction("axis"));
        let limits = [-draw.log("least", 0.5..20.0), draw.log("most", 0.5..20.0)];
        let (mut fixture, step) = (Fixture::weightless(draw, size, rate), draw.uniform("turn a tick", 0.1..0.45));
        let wheel = fixture.add(cube(size).mass(mass));
        let joint = fixture.join(wheel, None, Joint::Hinge { anchor: DVec3::ZERO, axis, limits: Some(limits) });
        let mut angle = 0.0;
        for limit in limits {
            let spin = step * rate * limit.signum();
            fixture.set_spin(wheel, axis * spin);
            fixture.run(1);
            near("the speed that it reports", fixture.joint(joint).speed, spin, 0.01 * spin.abs());
            let extremes = fixture.extremes(((limit - angle).abs() / step) as u64 + 20, |fixture| {
                angle = fixture.angle(wheel, axis, angle);
                near("the angle that it reports", fixture.joint(joint).position, angle, 1e-3);
                angle
            });
            near("its furthest angle", extremes[usize::from(limit > 0.0)], limit, 0.02);
            near("the angle at which it stays", angle, limit, 0.02);
        }
    });
}

#[test]
fn a_ball_joint_swings_to_its_cone_and_no_further() {
    trials(25, |draw| {
        let size = draw.size();
        let (mass, rate, cone) = (draw.mass(size), draw.fine_rate(size), draw.uniform("cone", 0.1..1.3));
        let (mut fixture, sideways) =
            (Fixture::new(draw, size, rate), draw.uniform("sideways", -1.0..1.0) * speed_scale(size));
        let arm = Spawn::cuboid(dvec3(1.0, 0.3, 0.3) * size).dynamic().mass(mass).at(DVec3::X * size);
        let arm = fixture.add(arm.moving(DVec3::Z * sideways).spinning(DVec3::NEG_Y * sideways / size));
        fixture.join(
            arm,
            None,
            Joint::Ball { anchor: DVec3::ZERO, axis: Some(DVec3::X), cone: Some(cone), twist: None },
        );
        let [_, widest] = fixture.extremes(fixture.ticks(10.0), |fixture| {
            let along = fixture.rotation(arm) * DVec3::X;
            near("its anchor", fixture.position(arm) - along * size, DVec3::ZERO, 0.01 * size);
            along.angle_between(DVec3::X)
        });
        near("its widest swing", widest, cone, 0.02);
    });
}

#[test]
fn a_ball_joint_twists_to_its_limits_and_no_further() {
    trials(26, |draw| {
        let size = draw.size();
        let (mass, rate, axis) = (draw.mass(size), draw.log("tick rate", 1.0..1000.0), draw.direction("axis"));
        let limits = [-draw.uniform("least", 0.1..3.0), draw.uniform("most", 0.1..3.0)];
        let mut fixture = Fixture::weightless(draw, size, rate);
        let knob = fixture.add(cube(size).mass(mass).at(axis * size));
        fixture.join(
            knob,
            None,
            Joint::Ball { anchor: DVec3::ZERO, axis: Some(axis), cone: Some(0.5), twist: Some(limits) },
        );
        let torque = mass * size * size / 6.0 * draw.uniform("turn a tick squared", 0.003..0.01) * rate * rate;
        let mut angle = 0.0;
        for limit in limits {
            for _ in 0..100 {
                fixture.apply_force(knob, DVec3::ZERO, axis * torque * limit.signum());
                fixture.run(1);
                angle = fixture.angle(knob, axis, angle);
                within("its twist", angle, limits[0] - 0.02..limits[1] + 0.02);
            }
            near("the twist at which it stays", angle, limit, 0.02);
        }
    });
}

#[test]
fn a_rope_does_nothing_while_slack_and_holds_its_length_when_taut() {
    trials(27, |draw| {
        let size = draw.size();
        let (mass, rate, length) = (draw.mass(size), draw.fine_rate(size), draw.uniform("length", 2.0..8.0) * size);
        let (mut fixture, start) =
            (Fixture::new(draw, size, rate), DVec3::Y * draw.uniform("start", -0.3..0.9) * length);
        let weight = fixture.add(ball(size).mass(mass).at(start));
        let rope = fixture.join(weight, None, Joint::Rope { anchor: start, base_anchor: DVec3::ZERO, length });
        fixture.run(fixture.ticks(1.0));
        near("its velocity", fixture.velocity(weight), DVec3::NEG_Y * G * fixture.seconds(), 1e-4 * speed_scale(size));
        near("the slack rope's force", fixture.joint(rope).force, DVec3::ZERO, 1e-6 * mass * G);

        let [_, furthest] = fixture.extremes(fixture.ticks(10.0), |fixture| fixture.position(weight).length());
        near("its greatest distance", furthest, length, 0.01 * length);
        near("where it hangs", fixture.position(weight), DVec3::NEG_Y * length, 0.01 * length);
        near("the length that the rope reports", fixture.joint(rope).position, length, 0.01 * length);
        near("the taut rope's force", fixture.joint(rope).force, DVec3::Y * mass * G, 0.01 * mass * G);
    });
}
