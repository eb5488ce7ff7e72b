//! A world that is restored from a snapshot continues as the original does.

use farfield_sim::glam::{DQuat, Vec3};
use farfield_sim::world::{Joint, Motor, Steering, World};
use serde::{Deserialize, Serialize};

use super::*;

/// Spawns, pushes, joins, teleports and removes at random, among roaming observers.
#[derive(Default, Serialize, Deserialize)]
struct Mayhem {
    bodies: Vec<EntityId>,
}

impl Game for Mayhem {
    const NAME: &'static str = "mayhem";

    fn tick(&mut self, world: &mut World) -> GameResult {
        let random = world.random();
        let site = random.index(3) as f64 * 400.0;
        let place = at(site + random.range(-3.0..3.0), random.range(1.0..4.0), random.range(-3.0..3.0));
        let velocity = DVec3::new(random.range(-9.0..9.0), 0.0, random.range(-9.0..9.0));
        let [a, b] = [(); 2].map(|()| self.bodies.get(random.index(self.bodies.len())).copied().unwrap_or_default());
        // Many of these name an entity that is gone or frozen, and are refused.
        match random.index(16) {
            0..=2 => self.bodies.extend(world.spawn(crate_at(place).moving(velocity))),
            3 => self.bodies.extend(world.spawn(Spawn::sphere(0.6).dynamic().at(place).moving(velocity * 8.0))),
            4 => self.bodies.extend(world.spawn(Spawn::cylinder(0.5, 1.0).at(place))),
            5 => self.bodies.extend(world.spawn(Spawn::character().at(place))),
            6 | 7 => _ = world.remove(a),
            8 => _ = world.apply_force(a, velocity * 1e4, DVec3::Y),
            9 => _ = world.teleport(a, place, DQuat::IDENTITY),
            10 => {
                _ = world.add_joint(
                    a,
                    Some(b),
                    Joint::Spring { anchor: place, base_anchor: place, length: 1.0, stiffness: 50.0, damping: 5.0 },
                )
            }
            11 => {
                let anchor = world.entity(a).map_or(place, |a| a.position());
                let hinge =
                    world.add_joint(a, world.find("floor"), Joint::Hinge { anchor, axis: DVec3::Y, limits: None });
                _ = hinge.and_then(|hinge| world.set_motor(hinge, Some(Motor::Speed { speed: 2.0, max_force: 1e4 })));
            }
            12 => {
                let oldest = world.joints().next();
                _ = oldest.map(|joint| world.remove_joint(joint.id));
            }
            13 => _ = world.steer(a, Steering::new(velocity).jumping(true)),
            14 if world.tick_count().is_multiple_of(3) => {
                _ = world.find("eye").map(|eye| world.teleport(eye, place, DQuat::IDENTITY))
            }
            _ => _ = world.set_color(a, Vec3::X).and_then(|()| world.set_data(a, &place)),
        }
        Ok(())
    }
}

fn mayhem(settings: &str) -> Simulation {
    let mut simulation = with_floor(start::<Mayhem>(settings));
    let mut eye = Spawn::default().at(FAR).named("eye");
    eye.blueprint.observer = true;
    spawn(&mut simulation, eye);
    pile(&mut simulation, FAR);
    simulation
}

#[test]
fn a_save_in_mid_impact_or_amid_spawning_and_removal_goes_on_with_equal_hashes() {
    for settings in ["", "[world]\nlive_radius = 300"] {
        let mut original = mayhem(settings);
        let mut saves = Vec::new();
        let mut expected = Vec::new();
        for tick in 0..700 {
            if tick % 37 == 0 && tick <= 400 {
                saves.push((tick, Save::of(&original), original.hash()));
            }
            expected.extend(hashes(&mut original, 1));
        }
        for (tick, save, hash) in saves {
            let (mut restored, is_exact) = save.open::<Mayhem>().unwrap();
            assert!(is_exact && restored.hash() == hash, "at tick {tick} of `{settings}`");
            let first_difference = hashes(&mut restored, 300).iter().zip(&expected[tick..]).position(|(a, b)| a != b);
            assert_eq!(first_difference, None, "from tick {tick} of `{settings}`");
        }
    }
}

#[test]
fn changes_made_between_ticks_are_saved_too() {
    let mut original = floored();
    let bodies = pile(&mut original, FAR);
    run(&mut original, 40);
    let world = original.world_mut();
    world.remove(bodies[0]).unwrap();
    world.apply_force(bodies[40], DVec3::X * 1e5, DVec3::Y).unwrap();
    world.add_joint(bodies[1], Some(bodies[2]), Joint::Fixed).unwrap();
    world.spawn(crate_at(at(0.0, 15.0, 0.0))).unwrap();
    assert_eq!(hashes(&mut reopened::<()>(&original), 100), hashes(&mut original, 100));
}

#[test]
fn without_the_solvers_state_everything_is_still_there_but_the_future_differs() {
    let mut original = mayhem("");
    run(&mut original, 150);
    assert!(original.world().joints().count() > 0);
    let good = Save::of(&original);
    let hash = original.hash();
    let future = hashes(&mut original, 60);

    let mut other_version = good.exact.clone();
    other_version[1] ^= 1;
    for exact in [Vec::new(), good.exact[..good.exact.len() / 2].to_vec(), other_version] {
        let save = Save {
            exact,
            portable: good.portable.clone(),
            library: good.library.clone(),
            chunk_store: good.chunk_store.clone(),
        };
        let (mut restored, is_exact) = save.open::<Mayhem>().unwrap();
        assert!(!is_exact);
        assert_eq!(restored.hash(), hash, "the hash covers every entity and joint, and the game's state");
        assert_ne!(hashes(&mut restored, 60), future);
    }
}

#[test]
fn joints_still_hold_after_an_inexact_start() {
    let mut original = start::<()>("");
    let body = spawn(&mut original, crate_at(FAR));
    original.world_mut().add_joint(body, None, Joint::Fixed).unwrap();
    run(&mut original, 5);
    let (mut restored, _) = Save { exact: Vec::new(), ..Save::of(&original) }.open::<()>().unwrap();
    run(&mut restored, 60);
    assert_near(offset(&restored, body).length(), 0.0, 1e-3);
}

#[test]
fn one_ulp_of_one_velocity_changes_the_hash_and_is_named() {
    let [mut plain, mut nudged] = [(); 2].map(|()| floored());
    let [bodies, _] = [&mut plain, &mut nudged].map(|simulation| pile(simulation, FAR));
    assert_eq!(hashes(&mut plain, 10), hashes(&mut nudged, 10));
    let velocity = get(&nudged, bodies[47]).velocity();
    nudged.world_mut().set_velocity(bodies[47], velocity.with_y(velocity.y.next_up())).unwrap();
    assert_ne!(plain.hash(), nudged.hash());
    assert_eq!(plain.differences(&nudged), [bodies[47].to_string()]);
}
