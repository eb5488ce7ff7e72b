//! What is stacked stays where it is.

use super::*;

#[test]
fn a_heavy_box_rests_on_a_light_one() {
    trials(60, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut rig = Rig::new(draw, size, rate);
        rig.add_floor(400.0);
        let places = [DVec3::Y * 0.5, draw.vector("offset", -0.2..0.2).with_y(1.5)].map(|place| place * size);
        let boxes =
            [(mass, places[0]), (mass * ratio, places[1])].map(|(mass, at)| rig.add(cube(size).mass(mass).at(at)));
        rig.settle(15.0);
        near("the light one", rig.position(boxes[0]), places[0], 0.02 * size);
        near("the heavy one", rig.position(boxes[1]), places[1], 0.02 * size);
    });
}

#[test]
fn a_tower_of_boxes_stands_while_awake() {
    trials(61, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.usual_rate(size));
        let mut rig = Rig::new(draw, size, rate);
        rig.add_floor(400.0);
        let add = |level: usize| {
            let place = draw.vector("offset", -0.05..0.05).with_y(level as f64 + 0.5) * size;
            let yaw = DQuat::from_rotation_y(draw.any("yaw", &[0.0, 0.0, 0.3]));
            (rig.add(cube(size).mass(mass).sleepless().at(place).rotated(yaw)), place)
        };
        let tower: Vec<_> = (0..10).map(add).collect();
        rig.settle(15.0);
        for (level, (body, place)) in tower.into_iter().enumerate() {
            near(&format!("box {level}"), rig.position(body), place, 0.05 * size);
            near("its velocity", rig.velocity(body), DVec3::ZERO, 0.01 * speed_scale(size));
        }
    });
}
