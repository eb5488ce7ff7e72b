//! Terrain as something solid.

use farfield_sim::serde_json::{self, Value};
use farfield_sim::world::{Ray, Steering};

use farfield_shm::coords::SpaceId;

use super::*;
use crate::content::samples;

fn hills(spacing: f64) -> Simulation {
    let terrain = format!("[terrain]\nposition = {:?}\nspacing = {spacing}\n", FAR.to_array());
    start::<()>(&(terrain + "noise = { seed = 3, height = 12, wavelength = 200, octaves = 4 }"))
}

fn height_above_land(simulation: &Simulation, position: DVec3) -> f64 {
    position.y - simulation.world().terrain_height(SpaceId::ROOT, position.x, position.z).unwrap()
}

#[test]
fn rays_cast_down_on_the_sample_hit_its_listed_heights_near_and_far() {
    let Some(folder) = samples("terrain") else { return };
    let facts: Value = serde_json::from_slice(&std::fs::read(folder.join("jacksboro_fault.json")).unwrap()).unwrap();
    let number = |value: &Value| value.as_f64().unwrap();
    let spacing = [number(&facts["metres_per_pixel_x"]), number(&facts["metres_per_pixel_y"])];
    for origin in [DVec3::ZERO, FAR] {
        let (position, file) = (origin.to_array(), folder.join("jacksboro_fault.png"));
        let built =
            start::<()>(&format!("[terrain]\nposition = {position:?}\nheightmap = {file:?}\nspacing = {spacing:?}"));
        let mut simulation = reopened::<()>(&built);
        for sample in facts["samples"].as_array().unwrap() {
            let above =
                origin + DVec3::new(number(&sample["col"]) * spacing[0], 3000.0, number(&sample["row"]) * spacing[1]);
            let hit = simulation.world_mut().cast_ray(Ray::new(above, DVec3::NEG_Y, 5000.0)).unwrap();
            let hit = hit.unwrap_or_else(|| panic!("a miss at {sample}, from {origin}"));
            assert_eq!(hit.entity, EntityId::NONE);
            assert_near(hit.point.y - origin.y, number(&sample["height_m"]), 0.01);
        }
    }
}

#[test]
fn rays_from_any_side_land_on_the_surface_and_none_slips_through_a_seam() {
    let mut simulation = hills(2.0);
    let mut random = farfield_sim::world::Random::new(5);
    for index in 0..600 {
        // Half of them are aimed straight at vertices on the edges between tiles.
        let on_seam = at(64.0 * f64::from(index % 5), 40.0, 2.0 * f64::from(index));
        let slanting = DVec3::new(random.range(-1.0..1.0), -random.range(0.02..0.5), random.range(-1.0..1.0));
        let ray = Ray::new(on_seam, if index % 2 == 0 { DVec3::NEG_Y } else { slanting }, 1e9);
        let hit = simulation.world_mut().cast_ray(ray).unwrap().unwrap_or_else(|| panic!("{ray:?} missed"));
        assert_near(height_above_land(&simulation, hit.point), 0.0, 1e-4);
        let before = (1..50).map(|share| ray.origin.lerp(hit.point, f64::from(share) / 50.0));
        assert!(before.map(|point| height_above_land(&simulation, point)).all(|height| height > 0.0));
    }
    assert_eq!(simulation.world_mut().cast_ray(Ray::new(at(0.0, 100.0, 0.0), DVec3::X, 1e9)).unwrap(), None);
}

#[test]
fn a_shape_that_is_cast_from_afar_lands_where_one_from_near_does() {
    let (mut simulation, ball) = (hills(2.0), farfield_sim::content::Shape::Sphere(1.0));
    for direction in [DVec3::NEG_Y, DVec3::new(0.6, -0.8, 0.0), DVec3::new(-0.48, -0.6, 0.64)] {
        let [near, afar] = [100.0, 1e7].map(|back| {
            let ray = Ray::new(at(9.0, 0.0, 21.0) - direction * back, direction, 2.0 * back);
            let hit = simulation.world_mut().cast_shape(&ball, Default::default(), ray).unwrap().unwrap();
            (hit.distance - back, hit.point)
        });
        assert_near(afar.0, near.0, 1e-3);
        assert_near(afar.1.distance(near.1), 0.0, 0.02);
    }
}

#[test]
fn a_capsule_crosses_seams_and_corners_without_sinking_or_snagging() {
    // Tiles are 32 m wide here, and two of these lines run exactly along seams and through corners.
    for heading in [DVec3::X, DVec3::new(1.0, 0.0, 1.0).normalize(), DVec3::new(-0.8, 0.0, 0.6)] {
        let mut simulation = hills(1.0);
        let start = FAR.with_y(simulation.world().terrain_height(SpaceId::ROOT, FAR.x, FAR.z).unwrap() + 1.0);
        let walker = spawn(&mut simulation, Spawn::character().at(start));
        run(&mut simulation, 20);
        simulation.world_mut().steer(walker, Steering::new(heading * 6.0)).unwrap();
        for tick in 0..1500 {
            let before = get(&simulation, walker).position();
            run(&mut simulation, 1);
            let after = get(&simulation, walker).position();
            assert!((after - before).dot(heading) > 0.099, "it snags in tick {tick}, heading {heading}");
            assert_eq!(get(&simulation, walker).ground(), Some(EntityId::NONE));
            assert!(
                (0.899..1.05).contains(&height_above_land(&simulation, after)),
                "in tick {tick}, heading {heading}"
            );
        }
    }
}

#[test]
fn bodies_land_on_terrain_wherever_they_fall() {
    let mut simulation = hills(2.0);
    let bodies = [0.0, 63.9, 700.0, 5000.0].map(|x| spawn(&mut simulation, crate_at(at(x, 200.0, 64.0))));
    let events = run(&mut simulation, 600);
    for body in bodies {
        assert_near(height_above_land(&simulation, get(&simulation, body).position()), 0.52, 0.05);
        assert!(
            events.iter().any(|event| matches!(*event, Event::ContactBegan { a: EntityId::NONE, b, .. } if b == body))
        );
    }
}

#[test]
fn a_body_reaches_land_or_generated_content_that_is_far_below_all_else() {
    let floor = "[[entity]]\nposition = [-400, -300_000, -400]\nshape = { box = [10, 2, 10] }\n\
                 repeat = { count = [80, 1, 80] }";
    let lands = ["[terrain]\nposition = [0, -300_000, 0]\nnoise = { height = 0 }", floor];
    for (below, is_lost) in [(lands[0], false), (lands[1], false), ("", true)] {
        let mut simulation = start::<()>(&format!("world.live_radius = 500\n{below}"));
        let ball = spawn(&mut simulation, Spawn::sphere(1.0).dynamic().observer().at([1.0, 0.0, 2.0]));
        simulation.world_mut().set_velocity(ball, DVec3::Y * -297_000.0).unwrap();
        run(&mut simulation, 60);
        assert_eq!(get(&simulation, ball).is_set_aside(), is_lost, "{below}");
        if !is_lost {
            simulation.world_mut().set_velocity(ball, DVec3::Y * -3_000.0).unwrap();
            run(&mut simulation, 90);
            assert_near(get(&simulation, ball).position().y, -299_998.5, 1.0);
        }
    }
}
