//! What is stacked stays where it is.

use super::*;

#[test]
fn a_heavy_box_rests_on_a_light_one() {
    trials(60, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        let places = [DVec3::Y * 0.5, draw.vector("offset", -0.2..0.2).with_y(1.5)].map(|place| place * size);
        let boxes =
            [(mass, places[0]), (mass * ratio, places[1])].map(|(mass, at)| fixture.add(cube(size).mass(mass).at(at)));
        fixture.settle(15.0);
        near("the light one", fixture.position(boxes[0]), places[0], 0.02 * size);
        near("the heavy one", fixture.position(boxes[1]), places[1], 0.02 * size);
    });
}

#[test]
fn a_tower_of_boxes_stands_while_awake() {
    trials(61, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        let add = |level: usize| {
            let place = draw.vector("offset", -0.05..0.05).with_y(level as f64 + 0.5) * size;
            let yaw = DQuat::from_rotation_y(draw.any("yaw", &[0.0, 0.0, 0.3]));
            (fixture.add(cube(size).mass(mass).sleepless().at(place).rotated(yaw)), place)
        };
        let tower: Vec<_> = (0..10).map(add).collect();
        fixture.settle(15.0);
        for (level, (body, place)) in tower.into_iter().enumerate() {
            near(&format!("box {level}"), fixture.position(body), place, 0.05 * size);
            near("its velocity", fixture.velocity(body), DVec3::ZERO, 0.01 * speed_scale(size));
        }
    });
}

#[test]
fn a_wall_in_running_bond_stands_still_with_or_without_a_heavy_load() {
    super::random_trials::so_many_trials(4, 62, |draw| {
        let size = draw.log("size", 0.1..2.0);
        let (courses, ratio) = draw.each("courses and load", &[(16, 1.0), (5, 200.0)]);
        let (mut fixture, brick) = (Fixture::new(draw, size, 60.0), dvec3(2.0, 0.65, 1.0) * size);
        fixture.add_floor(400.0);
        let mut add = |column: f64, course: i32, mass: f64| {
            let place = dvec3(1.01 * column, f64::from(course) + 0.5, 0.0) * brick;
            (fixture.add(Spawn::cuboid(brick).dynamic().sleepless().mass(mass).at(place)), place)
        };
        for (course, column) in (0..courses).flat_map(|course| (0..5 - course % 2).map(move |column| (course, column)))
        {
            add(f64::from(column) + f64::from(course % 2) / 2.0, course, 1.0);
        }
        let (top, place) = add(2.0, courses, ratio);
        fixture.run(420);
        near("its top", fixture.position(top), place, 0.05 * size);
        near("the top's velocity", fixture.velocity(top), DVec3::ZERO, 0.01 * speed_scale(size));
    });
}
