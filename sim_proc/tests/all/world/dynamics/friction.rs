//! Coulomb's law, in any direction.

use super::*;

/// A box on a slope, too flat to tip, and how it is turned there makes no difference.
fn tile_on_a_slope(draw: &mut Draw, size: f64, rate: f64, slope: f64, friction: f64) -> (Fixture, EntityId) {
    let mut fixture = Fixture::sloping(draw, size, rate, slope);
    fixture.add(
        fixture.floor(400.0).friction(friction).rotated(DQuat::from_rotation_y(draw.uniform("floor's yaw", 0.0..1.6))),
    );
    let tile = Spawn::cuboid(dvec3(1.0, 0.3, 1.0) * size).dynamic().mass(draw.mass(size)).friction(friction);
    let tile = fixture.add(
        tile.sleepless().at(DVec3::Y * 0.15 * size).rotated(DQuat::from_rotation_y(draw.uniform("yaw", 0.0..1.6))),
    );
    (fixture, tile)
}

#[test]
fn a_box_stays_on_a_slope_that_is_below_the_angle_of_friction() {
    trials(70, |draw| {
        let size = draw.size();
        let (friction, rate) = (draw.log("friction", 0.1..1.2), draw.usual_rate(size));
        let slope = (friction * draw.uniform("share of the friction needed", 0.3..0.95)).atan();
        let (mut fixture, tile) = tile_on_a_slope(draw, size, rate, slope, friction);
        fixture.settle(15.0);
        near("the box", fixture.position(tile), DVec3::Y * 0.15 * size, 0.01 * size);
    });
}

#[test]
fn a_box_slides_straight_down_a_steeper_slope_as_the_textbook_says() {
    trials(71, |draw| {
        let size = draw.size();
        let (friction, rate) = (draw.log("friction", 0.05..1.0), draw.fine_rate(size));
        let slope = (friction * draw.uniform("share of the friction needed", 1.2..3.0)).atan();
        let (mut fixture, tile) = tile_on_a_slope(draw, size, rate, slope, friction);
        fixture.run(fixture.ticks(8.0));
        let speed = G * (slope.sin() - friction * slope.cos()) * fixture.seconds();
        near("its velocity", fixture.velocity(tile), DVec3::X * speed, 0.02 * speed);
    });
}

#[test]
fn a_ball_or_cylinder_rolls_down_a_slope_as_its_inertia_says() {
    trials(72, |draw| {
        let size = draw.size();
        let (mass, rate, slope) = (draw.mass(size), draw.fine_rate(size), draw.log("slope", 0.02..0.6));
        let (mut fixture, radius) = (Fixture::sloping(draw, size, rate, slope), size / 2.0);
        fixture.add_floor(400.0);
        let cylinder = Spawn::cylinder(radius, size).dynamic().rotated(DQuat::from_rotation_arc(DVec3::Y, DVec3::Z));
        let (body, share) =
            if draw.each("ball", &[true, false]) { (ball(size), 5.0 / 7.0) } else { (cylinder, 2.0 / 3.0) };
        let body = fixture.add(body.mass(mass).at(DVec3::Y * radius));
        fixture.run(fixture.ticks(10.0));
        let speed = share * G * slope.sin() * fixture.seconds();
        near("its velocity", fixture.velocity(body), DVec3::X * speed, 0.02 * speed);
        near("its spin", fixture.spin(body), DVec3::NEG_Z * speed / radius, 0.02 * speed / radius);
    });
}
