//! Navigation over terrain and scatter, and in the built-in city.

use std::collections::BTreeMap;

use farfield_sim::glam::Vec3Swizzles;

use super::*;

/// Hills of up to about 30 degrees, with boulders on them.
fn hills(origin: DVec3) -> Scene {
    let text = format!(
        "[world]
        live_radius = 60
        [terrain]
        position = {origin}
        spacing = 2
        noise = {{ seed = 3, height = 14, wavelength = 90, octaves = 3 }}
        [[scatter]]
        density = 0.01
        entity = {{ shape = {{ cylinder = {{ radius = 1.5, height = 6 }} }}, position = [0, -2, 0] }}"
    );
    Scene::parse(&text).unwrap()
}

#[test]
fn a_path_over_hills_lies_on_the_ground_and_has_the_same_shape_at_the_origin_and_far_out() {
    let shape_at = |origin: DVec3| {
        let scene = hills(origin);
        let ground = scene.ground().unwrap().unwrap();
        let height = |point: DVec3| ground.height_at(origin.x + point.x, origin.z + point.z).unwrap();
        let [from, to] =
            [DVec3::new(-30.0, 0.0, 3.0), DVec3::new(290.0, 0.0, 40.0)].map(|end| origin + end.with_y(height(end)));
        let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 7).unwrap();
        let mut path = simulation.world_mut().find_path(PathQuery::new(from, to)).unwrap();
        path.points.iter_mut().for_each(|point| *point -= origin);

        assert_eq!(path.shortfall, None);
        path.points.iter().for_each(|&point| assert_near(point.y, height(point), 1e-3));
        along(&path).for_each(|point| assert_near(point.y, height(point), RADIUS));
        let heights = || path.points.iter().map(|point| point.y);
        assert!(heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min) > 5.0, "the land is hilly");
        assert!(path.length() < 1.1 * from.distance(to));
        path.points
    };
    let (near, far) = (shape_at(DVec3::ZERO), shape_at(DVec3::new(40_000_000.0, 0.0, -7_499_776.0)));
    assert_eq!(near.len(), far.len());
    assert!(near.iter().zip(&far).all(|(near, far)| near.abs_diff_eq(*far, 1e-6)), "{near:?} and {far:?}");
}

#[test]
fn a_character_crosses_hills_into_cells_that_were_not_yet_made() {
    let scene = hills(DVec3::new(4e7, 0.0, 0.0));
    let ground = scene.ground().unwrap().unwrap();
    let on_ground = |x, z| DVec3::new(x, ground.height_at(x, z).unwrap(), z);
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 7).unwrap();
    let query = PathQuery::new(on_ground(4e7 + 150.0, 100.0), on_ground(4e7 + 290.0, 120.0));
    let points = simulation.world_mut().find_path(query).unwrap().points;
    let (start, goal) = (points[0], points[points.len() - 1]);
    let id = spawn(&mut simulation, Spawn::character().observer().at(start + DVec3::Y * 1.2));
    simulation.world_mut().walk_to(id, goal).unwrap();
    assert_eq!(finish(&mut simulation, id), None);
    assert!(get(&simulation, id).position().abs_diff_eq(goal + DVec3::Y * 0.9, 0.15));
}

#[test]
fn the_city_has_a_million_entities_and_its_walkers_walk() {
    let mut simulation = Simulation::new(&Scene::load("city").unwrap(), GameKind::of::<()>(), 0).unwrap();
    let counts = simulation.world().counts();
    assert!(counts.entities >= 1_000_000 && counts.live < 20_000, "{counts:?}");
    let walkers = |simulation: &Simulation| -> BTreeMap<_, _> {
        let walkers = simulation.world().entities().filter(|entity| entity.blueprint().asset == "city/walker");
        walkers.map(|walker| (walker.id(), walker.position())).collect()
    };
    let before = walkers(&simulation);
    run(&mut simulation, 360);
    let after = walkers(&simulation);
    let walked = after.iter().filter(|(id, now)| before[id].xz().distance(now.xz()) > 2.0).count();
    assert!(before.len() > 50 && walked * 10 > before.len() * 8, "{walked} of {} walked", before.len());
    assert!(after.values().all(|walker| walker.x > 3.9e7 && (20.8..21.5).contains(&walker.y)), "all are on the ground");
    assert_eq!(simulation.world().counts().set_aside, 0);
}
