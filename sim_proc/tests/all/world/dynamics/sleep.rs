//! Nothing sleeps while it accelerates or slides freely, at any tick rate.

use super::*;

#[test]
fn a_ball_that_rolls_up_a_gentle_slope_rolls_back_down() {
    trials(100, |draw| {
        let size = draw.size();
        let (rate, ticks) = (draw.usual_rate(size) / 1.5, 400);
        let (seconds, travel) = (ticks as f64 / rate, draw.log("travel", 2.0..15.0) * size);
        // It turns back after 0.3 of the time, and ends at 0.2 of its acceleration times the time squared.
        let acceleration = travel / (0.2 * seconds * seconds);
        let (speed, slope) = (0.3 * acceleration * seconds, (acceleration / (5.0 / 7.0 * G)).asin());
        let mut fixture = Fixture::sloping(draw, size, rate, slope);
        fixture.add_floor(400.0);
        let ball = ball(size).at(DVec3::Y * size / 2.0).moving(DVec3::NEG_X * speed);
        let ball = fixture.add(ball.spinning(DVec3::Z * 2.0 * speed / size));
        fixture.run(ticks);
        near("how far down it is", fixture.position(ball).x, travel, 0.02 * travel);
    });
}

#[test]
fn the_faintest_thrust_or_force_keeps_pushing() {
    trials(101, |draw| {
        let size = draw.size();
        let any_rate = draw.log("any rate", 1.0..1e4);
        let (mass, rate) = (draw.mass(size), draw.each("tick rate", &[1.0, any_rate, any_rate]));
        let acceleration = draw.direction("direction") * draw.log("acceleration", 1e-6..1e-2) * size;
        let (mut fixture, is_thrust) = (Fixture::weightless(draw, size, rate), draw.each("thrust", &[true, false]));
        let body = fixture.add(cube(size).mass(mass).accelerating(if is_thrust { acceleration } else { DVec3::ZERO }));
        for _ in 0..200 {
            if !is_thrust {
                fixture.apply_force(body, mass * acceleration, DVec3::ZERO);
            }
            fixture.run(1);
        }
        let velocity = acceleration * fixture.seconds();
        near("its velocity", fixture.velocity(body), velocity, 1e-3 * velocity.length());
    });
}

#[test]
fn a_box_on_ice_slides_on_however_slowly_and_one_at_rest_beside_it_sleeps() {
    trials(102, |draw| {
        let size = draw.size();
        let (rate, ticks) = (draw.log("tick rate", 1.0..60.0), 400);
        let (mut fixture, step) = (Fixture::new(draw, size, rate), draw.log("sizes a tick", 1e-3..0.1));
        fixture.add(fixture.floor(400.0).friction(0.0));
        let (start, velocity) = (DVec3::Y * size / 2.0, DVec3::X * step * size * rate);
        let sliding = fixture.add(cube(size).friction(0.0).at(start).moving(velocity));
        let resting = fixture.add(cube(size).at(start + DVec3::Z * 10.0 * size));
        fixture.run(ticks);
        let travel = velocity.x * fixture.seconds();
        near("how far it has slid", fixture.position(sliding).x, travel, 0.02 * travel);
        assert!(fixture.is_asleep(resting) && !fixture.is_asleep(sliding), "only the one at rest should sleep");
    });
}
