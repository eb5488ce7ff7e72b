//! What navigation must not depend on.

use farfield_sim::glam::DQuat;
use farfield_sim::world::World;
use serde::{Deserialize, Serialize};

use super::*;

/// Twenty wanderers among posts, and one who is sent over the bridge.
fn busy() -> Simulation {
    let mut simulation = with_bridge(floored());
    for x in (0..20).map(|index| f64::from(index) * 2.0 - 20.0) {
        block(&mut simulation, [x, 0.0, 9.0], [x + 0.4, 2.0, 9.4]);
        spawn(&mut simulation, Spawn::character().wandering(12.0).at(at(x, 0.92, 6.0)));
    }
    let id = spawn(&mut simulation, Spawn::character().named("runner").at(at(0.0, 0.92, -9.0)));
    send(&mut simulation, id, [10.0, 3.0, 0.0]);
    simulation
}

#[test]
fn hashes_are_equal_with_a_cold_and_a_warm_cache_and_on_any_number_of_threads() {
    let on_threads = |threads, mut simulation| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| hashes(&mut simulation, 300))
    };
    let cold = on_threads(1, busy());
    assert_eq!(on_threads(2, busy()), cold);

    let mut warm = busy();
    for z in [-30.0, -10.0, 12.0, 30.0] {
        assert_eq!(find(&mut warm, query([-40.0, 0.0, z], [40.0, 0.0, z])).shortfall, None);
    }
    assert_eq!(warm.hash(), busy().hash(), "asking changes nothing");
    assert_eq!(on_threads(1, warm), cold);

    let mut control = busy();
    let runner = control.world().find("runner").unwrap();
    send(&mut control, runner, [11.0, 3.0, 0.0]);
    assert_ne!(control.hash(), busy().hash(), "a route is part of the state");
}

#[test]
fn a_world_that_is_saved_in_mid_route_goes_on_the_same() {
    let mut original = busy();
    run(&mut original, 150);
    let (mut copy, runner) = (reopened::<()>(&original), original.world().find("runner").unwrap());
    assert!(get(&copy, runner).destination().is_some());
    assert_eq!(hashes(&mut copy, 200), hashes(&mut original, 200));
    assert_eq!(finish(&mut copy, runner), None);
}

#[test]
fn a_route_freezes_with_its_character_and_resumes() {
    let mut simulation = with_floor(start::<()>("[world]\nlive_radius = 50"));
    let eye = spawn(&mut simulation, Spawn::sphere(0.1).observer().at(at(0.0, 20.0, 0.0)));
    let id = spawn(&mut simulation, Spawn::character().named("walker").at(at(0.0, 0.92, 10.0)));
    send(&mut simulation, id, [20.0, 0.0, 10.0]);
    run(&mut simulation, 60);
    let left_at = offset(&simulation, id);
    simulation.world_mut().teleport(eye, at(3000.0, 20.0, 0.0), DQuat::IDENTITY).unwrap();
    run(&mut simulation, 600);
    assert!(get(&simulation, id).is_frozen() && offset(&simulation, id) == left_at);

    let mut simulation = reopened::<()>(&simulation);
    simulation.world_mut().teleport(eye, at(0.0, 20.0, 0.0), DQuat::IDENTITY).unwrap();
    assert_eq!(finish(&mut simulation, id), None);
    assert_near(offset(&simulation, id).x, 20.0, 0.1);
}

/// Asks for a path through a far cell in each tick, and takes no notice of the answer.
#[derive(Default, Serialize, Deserialize)]
struct Planner;

impl Game for Planner {
    const NAME: &'static str = "planner";

    fn tick(&mut self, world: &mut World) -> GameResult {
        let _ = world.find_path(query([1000.0, 0.0, 10.0], [1010.0, 0.0, 10.0]));
        Ok(())
    }
}

#[test]
fn a_path_through_a_stored_cell_that_cannot_be_read_halts_the_tick() {
    let mut simulation = start::<Planner>("[world]\nlive_radius = 50");
    block(&mut simulation, [990.0, -1.0, 0.0], [1020.0, 0.0, 20.0]);
    run(&mut simulation, 1);
    let files = Arc::new(MemoryChunkStore::default());
    let chunk_store = files.clone() as Arc<dyn ChunkStore>;
    let saved = simulation.snapshot().encode(&chunk_store).unwrap();
    let library = simulation.world().library();
    let open = || {
        Simulation::restore(&saved.portable, None, library.clone(), &chunk_store, GameKind::of::<Planner>()).unwrap().0
    };
    assert_eq!(open().tick(), Ok(()));

    let mut robbed = open();
    files.0.lock().unwrap().clear();
    let halt = robbed.tick().unwrap_err().to_string();
    assert!(halt.contains("the stored cell") && halt.contains("can't be read"), "{halt}");
}
