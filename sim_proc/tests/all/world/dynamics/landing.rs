//! Whatever falls lands on what is below it.

use super::super::{get, run, spawn, start};
use super::*;

/// A closed mesh two sizes wide, with its base at Y = 0 and a top that is `top` sizes wide, one size above that.
fn frustum(size: f64, top: f64) -> Spawn {
    let ring = |half: f64, y: f64| {
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, z]| dvec3(x * half, y, z * half) * size)
    };
    let sides = (0..4).flat_map(|at| [[at, at + 4, (at + 1) % 4], [(at + 1) % 4, at + 4, (at + 1) % 4 + 4]]);
    Spawn::mesh(
        [ring(1.0, 0.0), ring(top / 2.0, 1.0)].concat(),
        sides.chain([[0, 1, 2], [0, 2, 3], [4, 6, 5], [4, 7, 6]]),
    )
}

#[test]
fn a_thin_plate_that_is_dropped_askew_lands_on_terrain() {
    trials(90, |draw| {
        let size = draw.size();
        let (rate, thickness) = (draw.fine_rate(size), draw.log("thickness", 0.01..0.1) * size);
        let (mut fixture, mass) = (Fixture::on_terrain(draw, size, rate, 0.6), draw.mass(size));
        let place = draw.vector("place", -20.0..20.0).with_y(draw.uniform("height", 1.5..8.0)) * size;
        let plate = Spawn::cuboid([2.0 * size, thickness, 2.0 * size]).dynamic().mass(mass);
        // One that lands on its edge may stay standing.
        let is_askew = |rotation: &DQuat| (*rotation * DVec3::Y).y.abs() > 0.2;
        let rotation = std::iter::repeat_with(|| draw.rotation("rotation")).find(is_askew).unwrap();
        let plate = fixture.add(plate.at(place).rotated(rotation));
        fixture.settle(20.0);
        near("its height", fixture.position(plate).y, thickness / 2.0, 0.01 * size);
    });
}

#[test]
fn a_dynamic_mesh_lands_on_terrain_a_box_a_fixed_mesh_and_another_dynamic_mesh() {
    trials(91, |draw| {
        let size = draw.size();
        let (rate, ground) = (draw.fine_rate(size), draw.each("ground", &["terrain", "box", "mesh", "dynamic mesh"]));
        let mut fixture = if ground == "terrain" {
            Fixture::on_terrain(draw, size, rate, 0.6)
        } else {
            Fixture::new(draw, size, rate)
        };
        let plinth = frustum(4.0 * size, 1.5).at(DVec3::NEG_Y * 4.0 * size);
        match ground {
            "box" => _ = fixture.add_floor(400.0),
            "mesh" => _ = fixture.add(plinth),
            "dynamic mesh" => {
                fixture.add(plinth.dynamic());
                fixture.add(fixture.floor(400.0).at(DVec3::NEG_Y * 4.5 * size));
            }
            _ => {}
        }
        let place = draw.vector("place", -0.5..0.5).with_y(draw.uniform("height", 0.6..4.0)) * size;
        let tilt = DQuat::from_scaled_axis(draw.vector("tilt", -0.2..0.2));
        let mesh = fixture.add(frustum(size, 0.5).dynamic().at(place).rotated(tilt));
        fixture.settle(12.0);
        near("the height of its base", fixture.position(mesh).y, 0.0, 0.02 * size);
        near("its upward axis", fixture.rotation(mesh) * DVec3::Y, DVec3::Y, 0.02);
    });
}

#[test]
fn every_shape_lands_on_a_dynamic_mesh() {
    trials(92, |draw| {
        let size = draw.size();
        let rate = draw.fine_rate(size);
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        fixture.add(frustum(4.0 * size, 1.5).dynamic());
        let body = match draw.each("shape", &["box", "ball", "capsule", "cylinder"]) {
            "box" => cube(size),
            "ball" => ball(size),
            "capsule" => Spawn::capsule(size / 2.0, 2.0 * size).rotated(DQuat::from_rotation_arc(DVec3::Y, DVec3::X)),
            _ => Spawn::cylinder(size, size),
        };
        let body = fixture
            .add(body.dynamic().at(draw.vector("place", -0.5..0.5).with_y(draw.uniform("height", 5.0..9.0)) * size));
        fixture.settle(8.0);
        near("its height", fixture.position(body).y, 4.5 * size, 0.02 * size);
    });
}

#[test]
fn a_die_that_slides_past_the_edge_of_a_table_falls_to_the_floor() {
    trials(93, |draw| {
        let size = draw.size();
        let (rate, height) = (draw.usual_rate(size), draw.log("table", 3.0..30.0) * size);
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        fixture.add(Spawn::cuboid([height; 3]).at(dvec3(-height, height, 0.0) / 2.0));
        let die = fixture.add(cube(size).at(dvec3(-0.8 * size, height + size / 2.0, 0.0)));
        fixture.run(10);
        // On an endless table it would slide more than three times its size.
        fixture.set_velocity(die, DVec3::X * draw.uniform("speed", 2.0..3.0) * speed_scale(size));
        fixture.settle(25.0);
        near("its height", fixture.position(die).y, size / 2.0, 0.02 * size);
    });
}

#[test]
fn a_buried_body_comes_up_and_rests_on_the_terrain_without_being_thrown() {
    trials(94, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.fine_rate(size));
        let mut fixture = Fixture::on_terrain(draw, size, rate, 0.6);
        let place = draw.vector("place", -20.0..20.0).with_y(-draw.log("depth", 0.1..10.0)) * size;
        let (body, height) = match draw.each("shape", &["box", "ball", "mesh"]) {
            "box" => (cube(size), size / 2.0),
            "ball" => (ball(size), size / 2.0),
            _ => (frustum(size, 0.5).dynamic(), 0.0),
        };
        let body = fixture.add(body.mass(mass).at(place));
        let [_, highest] = fixture.extremes(fixture.ticks(30.0), |fixture| fixture.position(body).y);
        near("its height", fixture.position(body).y, height, 0.02 * size);
        near("the highest that it went", highest, height, size);
    });
}

#[test]
fn a_body_in_a_room_under_the_terrain_stays_in_the_room() {
    trials(95, |draw| {
        let (size, cover) = (draw.log("size", 0.05..0.8), draw.log("terrain's height", 20.0..2000.0));
        let terrain = format!("[terrain]\nposition = [0, {cover:?}, 0]\nnoise = {{ height = 0 }}\n");
        let level = "[[level]]\n[[level.room]]\nname = 'cellar'\nheight = 10\nmap = '''..\n..'''";
        let mut simulation = start::<()>(&(terrain + level));
        let body = spawn(&mut simulation, cube(size).at(draw.vector("place", 1.0..2.0)));
        run(&mut simulation, 90);
        near("its height", get(&simulation, body).position().y, size / 2.0, 0.02 * size);
    });
}
