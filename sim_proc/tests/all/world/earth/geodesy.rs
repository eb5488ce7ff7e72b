//! Geodetic places and headings.

use super::*;

#[test]
fn places_agree_with_proj_to_a_millimetre_both_ways() {
    let Some((_, facts)) = facts() else { return };
    for fact in facts["wgs84"].as_array().unwrap() {
        let [place, ecef] =
            ["geodetic", "ecef"].map(|key| serde_json::from_value::<[f64; 3]>(fact[key].clone()).unwrap());
        let simulation = start::<()>(&format!("{EARTH}[[entity]]\nname = 'a'\nshape.box = 1\ngeodetic = {place:?}"));
        assert_close(get(&simulation, named(&simulation, "a")).position(), from_ecef(ecef), 1e-3);
        let found = simulation.world().ellipsoid(SpaceId::ROOT).unwrap().geodetic(from_ecef(ecef));
        let east = (found.longitude - place[1]) * place[0].to_radians().cos();
        assert_close(
            DVec3::new(east * 111_700.0, (found.latitude - place[0]) * 111_700.0, found.height - place[2]),
            DVec3::ZERO,
            1e-3,
        );
    }
}

#[test]
fn a_heading_and_a_velocity_are_against_the_horizon() {
    // At 0° N, 90° E, up is −Z, north is +Y and east is −X.
    let keys = "shape.box = 1\nbody = 'dynamic'\ngeodetic = [0, 90, 100]\nheading = 90\nenu_velocity = [1, 2, 3]";
    let simulation = start::<()>(&format!("{EARTH}[[entity]]\nname = 'a'\n{keys}"));
    let (id, world) = (named(&simulation, "a"), simulation.world());
    let (body, state) = (get(&simulation, id), world.geodetic(id).unwrap());
    assert_close(body.position(), DVec3::NEG_Z * 6_378_237.0, 1e-6);
    assert_close(body.velocity(), DVec3::new(-1.0, 2.0, -3.0), 1e-9);
    assert_close(body.rotation() * DVec3::NEG_Z, DVec3::NEG_X, 1e-9);
    assert_close(body.rotation() * DVec3::Y, DVec3::NEG_Z, 1e-9);
    assert_near(state.heading, 90.0, 1e-6);
    assert_close(state.enu_velocity, DVec3::new(1.0, 2.0, 3.0), 1e-9);
}

#[test]
fn the_ground_is_the_ellipsoid_and_the_geoid_lifts_it() {
    for geoid in [0.0, 46.0] {
        let mut simulation = start::<()>(&format!("{EARTH}geoid = {geoid}"));
        for (latitude, longitude) in [(51.5, -0.12), (0.0, 180.0), (90.0, 0.0), (-90.0, 0.0)] {
            assert_near(dropped(&mut simulation, latitude, longitude), geoid, 0.01);
            assert_near(simulation.world().terrain_height(SpaceId::ROOT, latitude, longitude).unwrap(), geoid, 0.01);
        }
    }
}

#[test]
fn a_body_falls_along_the_normal_of_a_turning_earth_with_normal_gravity() {
    let keys = "shape.sphere = 0.1\nbody = 'dynamic'\ngeodetic = [45, 10, 10]";
    let mut simulation = start::<()>(&format!("{EARTH}[[entity]]\nname = 'a'\n{keys}"));
    run(&mut simulation, 60);
    let state = simulation.world().geodetic(named(&simulation, "a")).unwrap();
    // Somigliana's formula gives 9.8062 m/s² there. Without J2 or the turning, the fall is off by 1.6 cm/s to a side.
    assert_close(state.enu_velocity, DVec3::NEG_Z * 9.8062, 2e-3);
}

#[test]
fn a_predicted_fall_ends_on_the_ellipsoid() {
    let keys = "shape.sphere = 0.1\nbody = 'dynamic'\ngeodetic = [89, 0, 10000]";
    let mut simulation = start::<()>(&format!("{EARTH}[[entity]]\nname = 'a'\n{keys}"));
    let id = named(&simulation, "a");
    let leg = simulation.world_mut().predict(id, &Default::default()).unwrap().legs.remove(0);
    // Gravity is 9.832 m/s² at the pole, and 9.801 at that height. Most of the time is spent near the top.
    assert_eq!(leg.ends_with, farfield_sim::world::LegEnd::Surface);
    assert_near(leg.end, (2.0 * 10_000.0 / 9.807_f64).sqrt(), 0.05);
}
