//! Seams between flush boxes, a mesh's triangles and tiles of terrain can't be felt.

use super::*;

const FRICTION: f64 = 0.1;
/// Sizes from the origin to either end of a floor.
const REACH: f64 = 18.0;

/// Sends a box, a ball, a capsule or a wheel along X, through the origin, over whatever floor `lay` gives a rig.
fn crosses(seed: u64, lay: impl Fn(&mut Draw, f64, f64) -> Fixture) {
    trials(seed, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size), draw.fine_rate(size));
        let (mut fixture, speed) = (lay(draw, size, rate), draw.uniform("speed", 1.0..4.0) * speed_scale(size));
        let yaw = DQuat::from_rotation_y(draw.any("its yaw", &[0.0, 0.4]));
        let (body, braking) = match draw.each("shape", &["box", "ball", "capsule", "wheel"]) {
            "box" => (cube(size).rotated(yaw), FRICTION * G),
            "ball" => (ball(size).spinning(DVec3::NEG_Z * 2.0 * speed / size), 0.0),
            "wheel" => {
                let wheel = Spawn::cylinder(size / 2.0, 0.35 * size)
                    .dynamic()
                    .rotated(DQuat::from_rotation_arc(DVec3::Y, DVec3::Z));
                (wheel.spinning(DVec3::NEG_Z * 2.0 * speed / size), 0.0)
            }
            _ => {
                let lengthwise = DQuat::from_rotation_arc(DVec3::Y, DVec3::X);
                (Spawn::capsule(size / 2.0, 2.0 * size).dynamic().rotated(lengthwise), FRICTION * G)
            }
        };
        let ticks = fixture.ticks(8.0);
        let seconds = ticks as f64 / rate;
        let travel = (speed - braking * seconds / 2.0) * seconds;
        let start = dvec3(-travel / 2.0, size / 2.0, draw.any("offset", &[0.0, 0.3]) * size);
        let body = fixture.add(body.mass(mass).friction(FRICTION).at(start).moving(DVec3::X * speed));
        for height in fixture.extremes(ticks, |fixture| fixture.position(body).y) {
            near("its height", height, size / 2.0, 0.01 * size);
        }
        near("where it is", fixture.position(body), start + DVec3::X * travel, 0.005 * travel + 0.02 * size);
        near("its velocity", fixture.velocity(body), DVec3::X * (speed - braking * seconds), 0.01 * speed);
    });
}

/// The width of a tile, and how many there are on each side of the origin along X.
fn tiling(draw: &mut Draw, size: f64) -> (f64, i32) {
    let width = draw.uniform("tile", 1.2..3.0);
    (width * size, (REACH / width).ceil() as i32)
}

#[test]
fn flush_boxes_are_one_floor() {
    crosses(80, |draw, size, rate| {
        let (mut fixture, (width, count)) = (Fixture::new(draw, size, rate), tiling(draw, size));
        for (column, side) in (-count..count).flat_map(|column| [(column, -0.5), (column, 0.5)]) {
            let centre = dvec3((f64::from(column) + 0.5) * width, -size / 2.0, side * width);
            fixture.add(Spawn::cuboid([width, size, width]).friction(FRICTION).at(centre));
        }
        fixture
    });
}

#[test]
fn a_flat_meshs_triangles_are_one_floor() {
    crosses(81, |draw, size, rate| {
        let (mut fixture, (width, count)) = (Fixture::new(draw, size, rate), tiling(draw, size));
        let vertices =
            (-count..=count).flat_map(|column| [-1.0, 0.0, 1.0].map(|z| dvec3(column.into(), 0.0, z) * width));
        let quads = (0..2 * count as u32).flat_map(|column| [3 * column, 3 * column + 1]);
        let triangles = quads.flat_map(|at| [[at, at + 1, at + 3], [at + 1, at + 4, at + 3]]);
        fixture.add(Spawn::mesh(vertices, triangles).friction(FRICTION));
        fixture
    });
}

#[test]
fn flat_terrain_is_one_floor_across_triangles_and_tiles() {
    crosses(82, |draw, size, rate| Fixture::on_terrain(draw, size, rate, FRICTION));
}
