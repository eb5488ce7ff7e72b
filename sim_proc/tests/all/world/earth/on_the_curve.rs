//! What is placed or walks on a planet follows its surface, wherever that is.

use farfield_sim::content::Extent;
use farfield_sim::world::PathQuery;

use super::*;

const PLACES: [[f64; 2]; 5] = [[0.0, 0.0], [0.0, 180.0], [35.264, 45.0], [90.0, 0.0], [-89.9999, 20.0]];

fn hilly(keys: &str) -> Simulation {
    start::<()>(&format!(
        "{EARTH}seed = 3\ncontinents.height = 0\nmountains = {{ height = 60, wavelength = 3000 }}\n{keys}"
    ))
}

fn ground(simulation: &Simulation, [latitude, longitude]: [f64; 2], east: f64, north: f64) -> DVec3 {
    let place = Geodetic::new(latitude, longitude, 0.0);
    let above = Ellipsoid::WGS84.position(place) + place.east_north_up() * DVec3::new(east, north, 0.0);
    simulation.world().ground_under(SpaceId::ROOT, above).unwrap()
}

/// Returns the number of boxes of 1 m around a place, having checked that each stands upright on the ground.
fn count_standing(simulation: &mut Simulation, place: [f64; 2], reach: f64) -> usize {
    let middle = ground(simulation, place, 0.0, 0.0);
    let ids = simulation.world_mut().entities_in(SpaceId::ROOT, Extent { min: middle - reach, max: middle + reach });
    for &id in &ids {
        let (position, rotation) = (get(simulation, id).position(), get(simulation, id).rotation());
        let (height, up) = Ellipsoid::WGS84.height_and_up(position);
        let under = Ellipsoid::WGS84.height_and_up(simulation.world().ground_under(SpaceId::ROOT, position).unwrap()).0;
        assert_near(height - under, 0.5, 0.05);
        assert_close(rotation * DVec3::Y, up, 1e-5);
    }
    ids.len()
}

#[test]
fn scatters_and_repeats_stand_upright_on_the_ground() {
    for place in PLACES {
        let mut scattered =
            hilly(&format!("[[scatter]]\ngeodetic = {place:?}\narea = 400\ndensity = 0.002\nentity.shape.box = 1"));
        assert_near(count_standing(&mut scattered, place, 400.0) as f64, 320.0, 64.0);
        let repeat = "on_terrain = true\nshape.box = 1\nrepeat = { count = [5, 1, 5], step = [2000, 0, 2000] }";
        assert_eq!(count_standing(&mut hilly(&format!("[[entity]]\ngeodetic = {place:?}\n{repeat}")), place, 2e4), 25);
    }
}

#[test]
fn a_flat_area_keeps_its_height_over_the_curve() {
    for [latitude, longitude] in PLACES {
        let mut simulation = hilly(&format!("flatten = {{ geodetic = [{latitude}, {longitude}, 250], size = 8000 }}"));
        for (east, north) in [(0.0, 0.0), (3_500.0, 0.0), (-3_500.0, 3_500.0)] {
            let there = Ellipsoid::WGS84.geodetic(ground(&simulation, [latitude, longitude], east, north));
            assert_near(dropped(&mut simulation, there.latitude, there.longitude), 250.0, 0.01);
        }
    }
}

#[test]
fn a_path_goes_round_a_wall_and_a_character_follows_it() {
    for place in PLACES {
        let wall = format!("[[entity]]\ngeodetic = {place:?}\non_terrain = true\nshape.box = [1, 4, 10]");
        let mut simulation = start::<()>(&format!("{EARTH}{wall}"));
        let [from, to] = [-6.0, 6.0].map(|east| ground(&simulation, place, east, 0.0));
        let path = simulation.world_mut().find_path(PathQuery::new(from, to)).unwrap();
        // The corners of the wall alone make it 2 √(5.5² + 5²) + 1.
        assert!(path.shortfall.is_none() && (15.86..18.0).contains(&path.length()), "{place:?}: {path:?}");
        let up = Ellipsoid::WGS84.height_and_up(from).1;
        let walker = spawn(&mut simulation, Spawn::character().at(from + up * 0.92));
        simulation.world_mut().walk_to(walker, to).unwrap();
        assert!(run(&mut simulation, 600).contains(&Event::Arrived { entity: walker }), "{place:?}");
        assert_close(get(&simulation, walker).position(), to + up * 0.9, 0.6);
    }
}

#[test]
fn a_wanderer_walks_about_within_its_radius() {
    for place in PLACES {
        let keys = "name = 'a'\non_terrain = true\nbody = 'character'\nwander = 15";
        let mut simulation = hilly(&format!("[[entity]]\ngeodetic = {place:?}\n{keys}"));
        let id = named(&simulation, "a");
        let (home, mut walked) = (get(&simulation, id).position(), 0.0);
        for _ in 0..30 {
            let before = get(&simulation, id).position();
            run(&mut simulation, 60);
            walked += get(&simulation, id).position().distance(before);
            assert!(get(&simulation, id).position().distance(home) < 17.0, "{place:?}");
        }
        assert!(walked > 15.0, "{place:?}: {walked} m");
    }
}
