//! Casts on shapes that are far larger than the probe. Each trial puts the probe where it just touches the target,
//! and casts it from a known distance before that.

use farfield_sim::content::{Extent, Shape};
use farfield_sim::glam::DQuat;
use farfield_sim::world::{Ray, Steering};

use super::random_values::RandomValues;
use super::*;

const CUBE: [[u32; 3]; 12] = [
    [0, 2, 1],
    [1, 2, 3],
    [4, 5, 6],
    [5, 7, 6],
    [0, 1, 4],
    [1, 5, 4],
    [2, 6, 3],
    [3, 6, 7],
    [0, 4, 2],
    [2, 4, 6],
    [1, 3, 5],
    [3, 7, 5],
];

fn corners(half: DVec3) -> Vec<DVec3> {
    Extent { min: -half, max: half }.corners().to_vec()
}

/// A box as a shape of each kind that can be one.
fn boxes(half: DVec3) -> [Shape; 3] {
    let signs = |index: u32| DVec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let vertices = (0..8).map(|index| half * signs(index)).collect();
    [Shape::Box(2.0 * half), Shape::Hull(corners(half)), Shape::Mesh { vertices, triangles: CUBE.to_vec() }]
}

fn probes(random: &mut RandomValues, size: f64) -> Vec<Shape> {
    let (radius, height) = (size * random.between(0.2, 0.5), size * random.between(1.0, 2.0));
    let rock = Shape::Hull((0..9).map(|_| random.vector(-0.3, 1.0) * size).collect());
    let [cuboid, _, mesh] = boxes(random.vector(0.2, 1.0) * size);
    vec![
        Shape::Sphere(radius),
        Shape::Capsule { radius, height },
        Shape::Cylinder { radius, height },
        rock,
        cuboid,
        mesh,
    ]
}

/// The point of a shape that is farthest in a unit direction.
fn support(shape: &Shape, direction: DVec3) -> DVec3 {
    match *shape {
        Shape::Box(size) => size / 2.0 * direction.signum(),
        Shape::Sphere(radius) => direction * radius,
        Shape::Capsule { radius, height } => {
            direction * radius + DVec3::Y * (height / 2.0 - radius).copysign(direction.y)
        }
        Shape::Cylinder { radius, height } => {
            (direction.with_y(0.0).normalize() * radius).with_y((height / 2.0).copysign(direction.y))
        }
        Shape::Hull(ref points) | Shape::Mesh { vertices: ref points, .. } => {
            *points.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
        }
        _ => unreachable!(),
    }
}

/// A shape, a point of its surface and an outward normal there.
type Spot = (Shape, DVec3, DVec3);

/// A shape or a ray, its rotation, and the point at which it is to touch, from its origin.
type Toucher = (Option<Shape>, DQuat, DVec3);

/// Every kind of probe at any rotation, to touch a plane with this normal at one point.
fn by_a_point(random: &mut RandomValues, size: f64, normal: DVec3) -> Vec<Toucher> {
    let probes = probes(random, size);
    let turned = |probe| {
        let rotation = random.rotation();
        let foot = rotation * support(&probe, rotation.inverse() * -normal);
        (Some(probe), rotation, foot)
    };
    probes.into_iter().map(turned).collect()
}

/// A box that lies on that plane by an edge, and one that lies on it by a face.
fn by_a_side(random: &mut RandomValues, size: f64, normal: DVec3) -> [Toucher; 2] {
    [DVec3::new(1.0, 1.0, 0.0), DVec3::X].map(|side| {
        let rotation = DQuat::from_rotation_arc(side.normalize(), -normal);
        let rotation = DQuat::from_axis_angle(normal, random.between(0.0, 6.0)) * rotation;
        let foot = side / 2.0 + (1.0 - side) * random.vector(-0.4, 0.4);
        (Some(Shape::Box(DVec3::splat(size))), rotation, rotation * foot * size)
    })
}

/// Casts every kind of probe at each spot that `spots` gives for a width, and a ray too if the target is smooth there.
fn try_spots(seed: u64, is_smooth: bool, spots: impl Fn(&mut RandomValues, f64) -> Vec<Spot>) {
    let mut random = RandomValues::new(seed);
    for trial in 0..100 {
        let size = random.size(1e-3, 10.0);
        let width = size * random.size(100.0, 1e9);
        // Small shapes are exact on their like too.
        let width = if size < 0.02 && trial % 2 == 0 { size * random.size(3.0, 30.0) } else { width };
        for (target, spot, normal) in spots(&mut random, width) {
            let (mut simulation, turn) = (weightless(), random.rotation());
            spawn(&mut simulation, Spawn::from(target.clone()).rotated(turn).at(-(turn * spot)).invisible());
            let (normal, tolerance) = (turn * normal, 1e-5 * size + 2e-14 * width);
            let mut cast = |random: &mut RandomValues, (probe, rotation, foot): Toucher| {
                let distance = size * random.size(0.01, 1000.0);
                // It must lead into an edge or a corner. Whether it would graze one is for rounding to say.
                let inward = || -(turn * (turn.inverse() * normal * random.vector(0.3, 3.0)));
                let direction =
                    (!is_smooth).then(inward).unwrap_or_else(|| random.direction() * 0.9 - normal).normalize();
                let mut within = |reach| {
                    let ray = Ray::new(-foot - direction * distance, direction, reach);
                    match &probe {
                        Some(shape) => simulation.world_mut().cast_shape(shape, rotation, ray).unwrap(),
                        None => simulation.world_mut().cast_ray(ray).unwrap(),
                    }
                };
                let hit = within(2.0 * distance + size);
                let case = format!("trial {trial}: {hit:?} from {distance} m at {spot}, for {probe:?} on {target:?}");
                assert!(hit.is_some_and(|hit| (hit.distance - distance).abs() <= tolerance), "{case}");
                assert_eq!(within(distance - 2.0 * tolerance), None, "{case}");
                hit.map(|hit| (hit.point.length() <= 0.01 * size, hit.normal.distance(normal) <= 0.01, case)).unwrap()
            };
            // The normal is one of many where two edges or corners meet, and so is the point where two sides do.
            let ray = is_smooth.then_some((None, DQuat::IDENTITY, DVec3::ZERO));
            for toucher in by_a_point(&mut random, size, normal).into_iter().chain(ray) {
                let is_round = matches!(toucher.0, Some(Shape::Sphere(_) | Shape::Capsule { .. }));
                let (has_point, has_normal, case) = cast(&mut random, toucher);
                assert!(has_point && (has_normal || !(is_smooth || is_round)), "{case}, not {normal}");
            }
            for (toucher, is_face) in by_a_side(&mut random, size, normal).into_iter().zip([false, true]) {
                let (_, has_normal, case) = cast(&mut random, toucher);
                assert!(has_normal || !(is_smooth || is_face), "{case}, not {normal}");
            }
        }
    }
}

#[test]
fn casts_are_exact_on_the_faces_of_huge_boxes_hulls_meshes_and_cylinders() {
    try_spots(1, true, |random, width| {
        let half = random.vector(0.1, 1.0) * width;
        let spot = (random.vector(-0.6, 0.6) * half).with_y(half.y);
        let drum = Shape::Cylinder { radius: half.x.max(half.z), height: 2.0 * half.y };
        boxes(half).into_iter().chain([drum]).map(|shape| (shape, spot, DVec3::Y)).collect()
    });
}

#[test]
fn casts_are_exact_on_huge_spheres_capsules_and_the_sides_of_cylinders() {
    try_spots(2, true, |random, radius| {
        let (normal, height) = (random.direction(), radius * random.between(2.5, 9.0));
        let (level, along) = (normal.with_y(0.0).normalize(), DVec3::Y * radius * random.between(-0.2, 0.2));
        let (capsule, cylinder) = (Shape::Capsule { radius, height }, Shape::Cylinder { radius, height });
        vec![
            (Shape::Sphere(radius), normal * radius, normal),
            (capsule.clone(), support(&capsule, normal), normal),
            (capsule, level * radius + along, level),
            (cylinder, level * radius + along, level),
        ]
    });
}

#[test]
fn casts_are_exact_on_the_edges_corners_and_rims_of_huge_shapes() {
    try_spots(3, false, |random, width| {
        let (half, normal) = (random.vector(0.1, 1.0) * width, random.vector(0.1, 1.0).normalize());
        let (on_edge, across) = (half.with_z(half.z * random.between(-0.8, 0.8)), normal.with_z(0.0).normalize());
        let drum = Shape::Cylinder { radius: half.x, height: 2.0 * half.y };
        let spots = boxes(half).into_iter().flat_map(|shape| [(shape.clone(), half, normal), (shape, on_edge, across)]);
        spots.chain([(drum.clone(), support(&drum, normal), normal)]).collect()
    });
}

#[test]
fn casts_are_exact_on_poles_that_are_very_long_and_thin() {
    try_spots(4, true, |random, height| {
        let (radius, level) =
            ((height * random.size(1e-5, 1e-3)).max(1e-5), random.direction().with_y(0.0).normalize());
        let spot = level * radius + DVec3::Y * height * random.between(-0.4, 0.4);
        [Shape::Capsule { radius, height }, Shape::Cylinder { radius, height }].map(|pole| (pole, spot, level)).to_vec()
    });
}

#[test]
fn a_huge_probe_is_exact_on_a_small_target() {
    let mut simulation = weightless();
    spawn(&mut simulation, Spawn::sphere(0.25));
    let ray = Ray::new(DVec3::new(1e7, 5.0, -3e8), DVec3::NEG_Y, 10.0);
    let hit = simulation.world_mut().cast_shape(&Shape::Box(DVec3::new(1e9, 1.0, 1e9)), DQuat::IDENTITY, ray);
    let hit = hit.unwrap().unwrap();
    assert_near(hit.distance, 4.25, 1e-6);
    assert_near(hit.point.distance(DVec3::Y * 0.25) + hit.normal.distance(DVec3::Y), 0.0, 1e-6);
}

#[test]
fn casts_from_very_far_away_are_exact_on_a_small_ball() {
    let mut simulation = weightless();
    spawn(&mut simulation, Spawn::sphere(1.0));
    let (world, ray) = (simulation.world_mut(), |x| Ray::new(DVec3::new(x, 9e8, 0.0), DVec3::NEG_Y, 1e9));
    assert_near(world.cast_ray(ray(0.6)).unwrap().unwrap().distance, 9e8 - 0.8, 1e-5);
    assert_eq!(world.cast_ray(ray(1.001)), Ok(None));
    let hit = world.cast_shape(&Shape::Sphere(4.0), DQuat::IDENTITY, ray(3.0)).unwrap().unwrap();
    assert_near(hit.distance, 9e8 - 4.0, 1e-5);
}

#[test]
fn a_cast_that_skims_a_huge_floor_lands_where_its_slope_says_and_one_that_starts_in_it_hits_at_once() {
    for floor in boxes(DVec3::new(5e8, 1e8, 5e8)) {
        let mut simulation = weightless();
        spawn(&mut simulation, Spawn::from(floor).at(DVec3::Y * -1e8).invisible());
        let mut cast = |height: f64, slope: f64| {
            let ray = Ray::new(DVec3::new(3.0, height, 70.0), DVec3::new(1.0, slope, 0.0), 1e8);
            simulation.world_mut().cast_shape(&Shape::Box(DVec3::ONE), DQuat::IDENTITY, ray).unwrap()
        };
        // A height of 1e8 m is rounded to 1.5e-8 m, which is 1.5 m along this slope.
        assert_near(cast(0.51, -1e-8).unwrap().distance, 1e6, 3.0);
        assert_eq!([cast(0.51, 0.0), cast(0.51, 1e-8)], [None; 2]);
        assert_eq!([0.4, -0.2].map(|height| cast(height, 1.0).map(|hit| hit.distance)), [Some(0.0); 2]);
    }
}

#[test]
fn casts_are_exact_on_terrain_of_huge_triangles() {
    let mut simulation = start::<()>("[terrain]\nspacing = 1e5\nnoise.height = 0");
    let mut random = RandomValues::new(5);
    for _ in 0..20 {
        for probe in probes(&mut random, 0.01) {
            let (rotation, origin) = (random.rotation(), random.vector(-1e6, 1e6).with_y(3.0));
            let foot = rotation * support(&probe, rotation.inverse() * DVec3::NEG_Y);
            let hit = simulation.world_mut().cast_shape(&probe, rotation, Ray::new(origin, DVec3::NEG_Y, 9.0));
            assert_near(hit.unwrap().unwrap().distance, 3.0 + foot.y, 1e-7);
        }
    }
}

#[test]
fn a_character_walks_as_evenly_on_a_huge_shape_as_on_a_small_floor() {
    let walk = |floor: Shape, depth: f64| {
        let mut simulation = start::<()>("");
        spawn(&mut simulation, Spawn::from(floor).at(DVec3::Y * -depth).invisible());
        let walker = spawn(&mut simulation, Spawn::character().at([0.3, 1.0, 0.1]));
        run(&mut simulation, 30);
        simulation.world_mut().steer(walker, Steering::new(DVec3::new(3.0, 0.0, 1.0))).unwrap();
        let step = |_| {
            run(&mut simulation, 1);
            get(&simulation, walker).position()
        };
        Vec::from_iter((0..60).map(step))
    };
    let plain = walk(Shape::Box(DVec3::new(20.0, 2.0, 20.0)), 1.0);
    let round = [Shape::Sphere(1e8), Shape::Cylinder { radius: 1e9, height: 2e8 }];
    for floor in boxes(DVec3::new(5e8, 1e8, 5e8)).into_iter().chain(round) {
        let strays = walk(floor.clone(), 1e8).into_iter().zip(&plain).map(|(here, there)| here.distance(*there));
        assert!(strays.fold(0.0, f64::max) < 1e-3, "{floor:?}");
    }
}
