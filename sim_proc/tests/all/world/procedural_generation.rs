//! Repeats, scatters and generators, made cell by cell.

use farfield_sim::content::Extent;
use farfield_sim::glam::{DQuat, Vec3};
use farfield_sim::world::{Generator, Plot, World};
use serde::{Deserialize, Serialize};

use super::*;

const WATCHED: &str = r#"
    [world]
    live_radius = 100

    [[entity]]
    name = "eye"
    shape = { sphere = 0.1 }
    body = "none"
    observer = true
    position = [0, 50, 0]

    [[entity]]
    shape = { box = [1e6, 2, 1e6] }
    position = [0, 9, 0]
"#;

const PROPS: &str = r#"
    [[scatter]]
    position = [0, 10, 0]
    area = 20_000
    grid = { spacing = 32 }
    entity = { shape = { box = [1, 1, 1] }, body = "dynamic", vary = { size = [0.5, 2] } }
"#;

fn look_from(simulation: &mut Simulation, x: f64) {
    let world = simulation.world_mut();
    world.teleport(world.find("eye").unwrap(), DVec3::new(x, 50.0, 0.0), DQuat::IDENTITY).unwrap();
    run(simulation, 5);
}

fn live_props(simulation: &Simulation) -> Vec<(EntityId, DVec3, Vec3)> {
    let props = simulation.world().entities().filter(|entity| entity.id().0 > 2);
    props.map(|prop| (prop.id(), prop.position(), prop.color())).collect()
}

/// Of cells. The index beside them notes which are live.
fn stored_bytes(simulation: &Simulation) -> usize {
    let chunk_store = Arc::new(MemoryChunkStore::default());
    let index = simulation.snapshot().encode(&(chunk_store.clone() as Arc<dyn ChunkStore>)).unwrap().pages;
    chunk_store.0.lock().unwrap().iter().filter(|(id, _)| !index.contains(id)).map(|(_, bytes)| bytes.len()).sum()
}

#[test]
fn a_huge_repeat_is_counted_whole_but_made_only_near_the_observer() {
    let field = "[[entity]]\nshape = { sphere = 1 }\nposition = [-5e4, 12, -5e4]\nrepeat = { count = [10_000, 1, 9_000], step = [10, 0, 10] }";
    let mut simulation = start::<()>(&format!("{WATCHED}{field}"));
    for x in [0.0, 3000.0, 0.0] {
        look_from(&mut simulation, x);
        let counts = simulation.world().counts();
        assert_eq!(counts.entities, 90_000_002);
        assert!((400..4000).contains(&counts.live), "{counts:?}");
    }
    // Copy 5000 of row 5000 stands at the origin, and the first copy has the id after the floor's.
    assert_eq!(get(&simulation, EntityId(3 + 5000 * 10_000 + 5000)).position(), DVec3::new(0.0, 12.0, 0.0));
}

#[test]
fn a_cell_is_stored_only_once_something_in_it_has_changed() {
    let mut simulation = start::<()>(&format!("{WATCHED}{PROPS}"));
    look_from(&mut simulation, 0.0);
    let (untouched, counts) = (live_props(&simulation), simulation.world().counts());
    assert_eq!(counts.entities, 2 + 626 * 626);
    for x in [700.0, 2000.0, 0.0] {
        look_from(&mut simulation, x);
        assert_eq!((stored_bytes(&simulation), simulation.world().counts().entities), (0, counts.entities));
    }
    assert_eq!(live_props(&simulation), untouched);

    simulation.world_mut().set_color(untouched[0].0, Vec3::X).unwrap();
    simulation.world_mut().remove(untouched.last().unwrap().0).unwrap();
    let changed = live_props(&simulation);
    look_from(&mut simulation, 2000.0);
    assert!(stored_bytes(&simulation) > 0);
    let mut simulation = reopened::<()>(&simulation);
    look_from(&mut simulation, 0.0);
    assert_eq!(live_props(&simulation), changed);
    assert_eq!(simulation.world().counts().entities, counts.entities - 1);
}

#[test]
fn a_sleeping_prop_wakes_when_it_is_hit() {
    let mut simulation = start::<()>(&format!("{WATCHED}{PROPS}"));
    let (prop, place, _) =
        live_props(&simulation).into_iter().min_by(|a, b| a.1.length().total_cmp(&b.1.length())).unwrap();
    spawn(
        &mut simulation,
        Spawn::sphere(0.5).dynamic().mass(5e4).at(place.with_y(10.5) - DVec3::X * 4.0).moving([8.0, 0.0, 0.0]),
    );
    run(&mut simulation, 90);
    let moved = get(&simulation, prop).position() - place;
    assert!(moved.x > 2.0 && moved.y > -0.1, "{moved}");
}

#[test]
fn a_cell_that_was_never_made_is_solid_all_the_same() {
    let wall = "[[entity]]\nshape = { box = [20, 20, 1] }\nposition = [257, 20, -5000]\nrepeat = { count = [1, 1, 10_000], step = [0, 0, 1] }";
    let mut simulation = start::<()>(&format!("{WATCHED}{wall}"));
    let ball = spawn(&mut simulation, Spawn::sphere(0.5).dynamic().at([235.0, 10.5, 5.0]).moving([20.0, 0.0, 0.0]));
    run(&mut simulation, 120);
    assert_eq!(simulation.world().counts().live, 3);
    assert!(get(&simulation, ball).position().x < 246.6);
}

#[derive(Default, Serialize, Deserialize)]
struct Asteroids;

impl Game for Asteroids {
    const NAME: &'static str = "asteroids";

    fn generator() -> Option<Generator> {
        Some(Generator::new(Extent { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY }, 4.0, |plot: &mut Plot<'_>| {
            let (corner, along) = (plot.extent().min, plot.random().range(0.0..256.0));
            plot.add(Spawn::sphere(2.0).at(corner + along))?;
            assert!(plot.add(Spawn::sphere(2.0).at(corner - 1.0)).is_err());
            assert!(plot.add(Spawn::sphere(9.0).at(corner)).is_err());
            Ok(())
        }))
    }

    fn tick(&mut self, _: &mut World) -> GameResult {
        Ok(())
    }
}

#[test]
fn a_games_generator_fills_endless_space_by_the_seed_and_stores_nothing() {
    let scene = Scene::parse(WATCHED).unwrap();
    let [mut first, same, other] =
        [1, 1, 2].map(|seed| Simulation::new(&scene, GameKind::of::<Asteroids>(), seed).unwrap());
    assert_eq!(live_props(&first).len(), 8);
    assert_eq!(live_props(&first), live_props(&same));
    assert_ne!(live_props(&first), live_props(&other));

    look_from(&mut first, 4e5);
    assert!(live_props(&first).iter().all(|(_, position, _)| position.x > 399e3));
    let mut first = reopened::<Asteroids>(&first);
    look_from(&mut first, 0.0);
    assert_eq!((live_props(&first), stored_bytes(&first)), (live_props(&same), 0));

    let refusal = Simulation::new(&Scene::default(), GameKind::of::<Asteroids>(), 1).err().unwrap();
    assert!(refusal.to_string().contains("live_radius"));
}

#[test]
fn sleeping_props_fall_when_their_floor_is_taken_away_however_far_off_they_are() {
    let mut simulation = start::<()>(&format!("{WATCHED}{}", PROPS.replace("20_000", "1_000")));
    let area = Extent { min: DVec3::new(400.0, 0.0, 400.0), max: DVec3::splat(500.0) };
    let far = *simulation.world_mut().entities_in(Default::default(), area).last().unwrap();
    assert!(get(&simulation, far).is_frozen() && get(&simulation, far).position().y > 10.0);
    run(&mut simulation, 30);
    assert_eq!(simulation.world().region_count(), 0, "props that have never been disturbed are in no solver");
    let (prop, place, _) = live_props(&simulation)[0];
    simulation.world_mut().remove(EntityId(2)).unwrap();
    run(&mut simulation, 30);
    assert!(get(&simulation, prop).position().y < place.y - 1.0);
    assert!(get(&simulation, far).position().y < 10.0);
}
