//! Planets as something solid, and standing upright wherever up is.

use farfield_sim::internals::PlanetSurface;
use farfield_sim::world::{Random, Ray};

use super::characters::input;
use super::*;

const EARTH: &str = "radius = 6371e3\nmountains = { height = 3000, wavelength = 60e3 }";

fn surface(keys: &str) -> PlanetSurface {
    Scene::parse(&format!("[planet]\n{keys}")).unwrap().planet.unwrap().open(&Library::default()).unwrap()
}

#[test]
fn rays_from_orbit_land_on_the_surface_even_at_the_corners_of_tiles_and_of_the_cube() {
    let (mut simulation, earth) = (start::<()>(&format!("[planet]\n{EARTH}")), surface(EARTH));
    let mut random = Random::new(3);
    let mut anywhere = || DVec3::from([(); 3].map(|()| random.range(-1.0..1.0)));
    for index in 0..10 {
        let corner = [DVec3::Y, DVec3::NEG_X, DVec3::ONE, DVec3::new(0.0, -1.0, 1.0)].get(index).copied();
        let up = corner.unwrap_or_else(&mut anywhere).normalize();
        let slant = if corner.is_some() { DVec3::ZERO } else { anywhere() * 0.6 };
        let ray = Ray::new(up * 6771e3, slant - up, 1e9);
        let hit = simulation.world_mut().cast_ray(ray).unwrap().unwrap_or_else(|| panic!("{ray:?} missed"));
        assert_near(earth.altitude(hit.point), 0.0, if corner.is_some() { 1e-4 } else { 0.5 });
        assert!(hit.normal.dot(hit.point.normalize()) > 0.3);
    }
    assert_eq!(simulation.world_mut().cast_ray(Ray::new(DVec3::Y * 6400e3, DVec3::X, 1e9)).unwrap(), None);
}

#[test]
fn a_crate_comes_to_rest_on_the_far_side_of_a_spinning_earth_and_stays_there() {
    let space = "name = 'earth'\nposition = [1.5e11, 0, 0]\nvelocity = [0, 0, 3e4]\ngm = 3.986e14\nday = 86164";
    let crate_keys = "space = 'earth'\nposition = [3, -5, 2]\non_terrain = true\nshape = { box = 1 }\nbody = 'dynamic'";
    let mut simulation =
        start::<()>(&format!("[[space]]\n{space}\n[space.planet]\n{EARTH}\n[[entity]]\nname = 'crate'\n{crate_keys}"));
    let id = simulation.world().find("crate").unwrap();
    run(&mut simulation, 240);
    let (rest, up) = (get(&simulation, id).position(), DVec3::new(3.0, -5.0, 2.0).normalize());
    assert_near(surface(EARTH).altitude(rest), 0.5, 0.2);
    assert!((get(&simulation, id).rotation() * DVec3::Y).dot(up) > 0.8 && rest.reject_from(up).length() < 1.0);
    run(&mut simulation, 120);
    assert_eq!(get(&simulation, id).position(), rest);
}

#[test]
fn a_player_runs_right_round_a_small_planet_upright_and_on_its_ground() {
    const ROCK: &str = "radius = 25\nspacing = 1\nmountains = { height = 0.5, wavelength = 15 }";
    let world = "[world]\ngravity = [0, 0, 0]\ngm = 6000\ntick_rate = 30";
    let player = "[player]\nbody = 'character'\nposition = [1, -1, 0]\non_terrain = true";
    let (mut simulation, rock) = (start::<()>(&format!("{world}\n[planet]\n{ROCK}\n{player}")), surface(ROCK));
    let player = simulation.world_mut().join("ada").unwrap();
    let walker = simulation.world().player(player).unwrap().entity().unwrap();
    run(&mut simulation, 15);
    let (from, mut farthest) = (get(&simulation, walker).position().normalize(), 1.0_f64);
    simulation.world_mut().set_input(player, &input(&[("run", true)], &[("move_y", 1.0)])).unwrap();
    // 2π · 26 m, at 8 m/s.
    for tick in 0..612 {
        run(&mut simulation, 1);
        let (now, player) = (get(&simulation, walker), simulation.world().player(player).unwrap());
        let up = now.position().normalize();
        assert_eq!(now.ground(), Some(EntityId::NONE), "in tick {tick}");
        // The triangles that it stands on are flat, and cut the corners of the true surface.
        assert_near(rock.altitude(now.position()), 0.9, 0.25);
        assert!((now.rotation() * DVec3::Y).distance(up) < 0.02 && player.up().distance(up) < 1e-9, "in tick {tick}");
        assert_near(player.gaze().dot(up), 0.0, 1e-6);
        farthest = farthest.min(up.dot(from));
    }
    assert!(farthest < -0.999 && get(&simulation, walker).position().normalize().distance(from) < 0.15);
}

#[test]
fn a_character_stands_on_the_inside_of_a_spinning_drum_with_its_head_to_the_axis() {
    let drum = "[[space]]\nname = 'drum'\nspin = 18\ngravity = [0, 0, 0]";
    let floor = "[[entity]]\nspace = 'drum'\nposition = [100.5, 0, 0]\nshape = { box = [1, 20, 20] }";
    let player = "[player]\nspace = 'drum'\nbody = 'character'\nposition = [98, 0, 0]";
    let mut simulation = start::<()>(&[drum, floor, player].join("\n"));
    let player = simulation.world_mut().join("ada").unwrap();
    run(&mut simulation, 60);
    let player = simulation.world().player(player).unwrap();
    let walker = get(&simulation, player.entity().unwrap());
    assert!(walker.ground().is_some());
    assert_near(walker.position().x, 99.09, 0.01);
    assert!([walker.rotation() * DVec3::Y, player.up()].iter().all(|up| up.distance(DVec3::NEG_X) < 0.01));
    assert_near(simulation.world().eye(player.id()).unwrap().x, 98.33, 0.02);
}
