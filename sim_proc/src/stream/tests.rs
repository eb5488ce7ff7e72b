//! Tests of a streamer with a world. The loader finishes between ticks, so that counts are exact.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use farfield_shm::coords::CellSize;
use farfield_shm::wire::control::{Streaming, View};
use farfield_shm::wire::{BlobId, CellState};
use glam::DVec3;

use super::Streamer;
use crate::content::{Body, Scene, Spawn};
use crate::state::ChunkStore;
use crate::world::{GameKind, Simulation};

const TOUR_TICKS: u64 = 480;
const SMALLEST: &str = "1KiB";

#[derive(Default)]
struct MemoryChunkStore {
    blobs: Mutex<HashMap<BlobId, Vec<u8>>>,
    writes: Mutex<usize>,
    is_full: AtomicBool,
}

impl ChunkStore for MemoryChunkStore {
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String> {
        if self.is_full.load(Relaxed) {
            return Err("the disk is full".into());
        }
        *self.writes.lock().unwrap() += 1;
        self.blobs.lock().unwrap().insert(BlobId::of(bytes), bytes.into());
        Ok(BlobId::of(bytes))
    }

    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String> {
        self.blobs.lock().unwrap().get(&id).cloned().ok_or_else(|| "it is missing".into())
    }
}

struct StreamedWorld {
    simulation: Simulation,
    streamer: Streamer,
    chunk_store: Arc<MemoryChunkStore>,
    views: Vec<View>,
}

impl StreamedWorld {
    fn new(simulation: Simulation, budget: &str) -> Self {
        let chunk_store = Arc::<MemoryChunkStore>::default();
        let streamer = Streamer::start(budget.parse().unwrap(), Duration::ZERO, Some(chunk_store.clone())).unwrap();
        Self { simulation, streamer, chunk_store, views: Vec::new() }
    }

    fn wait_until_idle(&mut self) {
        self.streamer.follow(self.simulation.world(), self.views.iter().copied());
        self.streamer.wait_until_idle();
    }

    fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.wait_until_idle();
            self.simulation.tick().unwrap();
        }
    }

    fn streaming(&self) -> Streaming {
        self.streamer.describe(self.simulation.world())
    }
}

fn tour() -> Simulation {
    let scene = Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tour.toml")).unwrap();
    Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap()
}

/// A row of cells with ten posts in each, and an observer that flies along it at a cell every 16 ticks.
fn row_of_cells(cells: u32) -> Simulation {
    let mut scene = Scene::default();
    (scene.settings.live_radius, scene.settings.cell_size) = (Some(16.0), CellSize::from_log2(4).unwrap());
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
    let mut observer = Spawn::default().at(DVec3::new(4e7, 8.0, 8.0));
    (observer.blueprint.body, observer.blueprint.observer) = (Body::None, true);
    observer.velocity = DVec3::X * 60.0;
    let posts =
        (0..cells * 10).map(|post| Spawn::sphere(0.5).at(DVec3::new(4e7 + 0.8 + 1.6 * f64::from(post), 8.0, 8.0)));
    posts.chain([observer]).for_each(|spawn| _ = simulation.world_mut().spawn(spawn).unwrap());
    simulation.tick().unwrap();
    simulation
}

fn capstone(simulation: &Simulation) -> DVec3 {
    let world = simulation.world();
    world.entity(world.find("capstone").unwrap()).unwrap().position()
}

/// Runs the tour as an engine would whose ticks didn't wait for loads: a cell that isn't in memory stays frozen until
/// it has loaded, a tick later.
fn tour_freezing_by_what_is_loaded(budget: &str) -> Simulation {
    let mut streamed = StreamedWorld::new(tour(), budget);
    for _ in 0..TOUR_TICKS {
        streamed.wait_until_idle();
        let frozen = &mut streamed.simulation.world_mut().frozen;
        let unloaded = frozen.entries().filter(|entry| !entry.chunk.is_resident());
        let ranges: Vec<_> = unloaded.map(|entry| entry.chunk.summary.cells).collect();
        let absent: Vec<_> = ranges.into_iter().flat_map(|range| frozen.replace(range, Vec::new())).collect();
        streamed.simulation.tick().unwrap();
        let world = streamed.simulation.world_mut();
        for entry in absent {
            if world.globals.is_live(entry.chunk.summary.cells, world.settings()) {
                entry.chunk.open().unwrap();
            }
            let cells = entry.chunk.summary.cells;
            world.frozen.replace(cells, [world.frozen.at(cells), &[entry]].concat());
        }
    }
    streamed.simulation
}

#[test]
fn ticks_that_wait_for_loads_agree_under_any_budget_and_ticks_that_freeze_by_what_is_loaded_do_not() {
    let mut reference = tour();
    (0..TOUR_TICKS).for_each(|_| reference.tick().unwrap());

    let mut starved = StreamedWorld::new(tour(), SMALLEST);
    starved.run(TOUR_TICKS);
    assert!(starved.streaming().stalls >= 28, "each of 14 piles is waited for twice: {:?}", starved.streaming());
    assert_eq!(starved.simulation.hash(), reference.hash());

    assert_eq!(tour_freezing_by_what_is_loaded("unlimited").hash(), reference.hash());
    let control = tour_freezing_by_what_is_loaded(SMALLEST);
    assert_ne!(control.hash(), reference.hash());
    assert!(capstone(&control).distance(capstone(&reference)) > 1e-3);
}

#[test]
fn loading_runs_ahead_of_an_observer_within_the_budget_so_that_no_tick_waits() {
    let fly = |budget| {
        let mut streamed = StreamedWorld::new(row_of_cells(200), budget);
        streamed.wait_until_idle();
        let at_first = streamed.streaming();
        for _ in 0..100 {
            streamed.run(16);
            let now = streamed.streaming();
            assert!(now.over_budget || now.live_bytes + now.frozen_bytes <= now.budget_bytes, "{now:?}");
        }
        let at_last = streamed.streaming();
        assert!(at_first.cells.unloaded > 170 && at_last.loads > 70, "{at_first:?}, then {at_last:?}");
        at_last.stalls - at_first.stalls
    };
    assert_eq!(fly("80KiB"), 0);
    assert!(fly(SMALLEST) >= 100, "with no room to load ahead, each new cell is waited for");
}

#[test]
fn a_view_has_the_cells_on_its_way_loaded_and_listed_but_not_thawed() {
    let mut streamed = StreamedWorld::new(row_of_cells(200), "160KiB");
    streamed.wait_until_idle();
    let (hash, position) = (streamed.simulation.hash(), DVec3::new(4e7 + 150.5 * 16.0, 8.0, 8.0));
    let mut states_around = |velocity: DVec3| {
        streamed.views = vec![View { position, velocity, cells: true, ..View::default() }];
        streamed.wait_until_idle();
        let state_of =
            |cell: i64| streamed.streamer.cells().iter().find(|status| status.cell.0 == [2_500_000 + cell, 0, 0]);
        [145, 150, 155].map(|cell| state_of(cell).unwrap().state)
    };
    assert_eq!(states_around(DVec3::ZERO), [CellState::UNLOADED, CellState::FROZEN, CellState::UNLOADED]);
    assert_eq!(states_around(DVec3::X * 60.0), [CellState::UNLOADED, CellState::FROZEN, CellState::FROZEN]);
    assert_eq!(streamed.simulation.hash(), hash);
}

#[test]
fn of_too_many_cells_around_a_view_the_nearest_are_listed() {
    let scene = "world = { cell_size = 16, live_radius = 16 }\n[[entity]]\nshape = { sphere = 1 }\n\
                 position = [-120, -120, -120]\nrepeat = { count = [17, 17, 17], step = [16, 16, 16] }";
    let simulation = Simulation::new(&Scene::parse(scene).unwrap(), GameKind::of::<()>(), 0).unwrap();
    let mut streamed = StreamedWorld::new(simulation, SMALLEST);
    streamed.views = vec![View { position: DVec3::splat(8.0), cells: true, ..View::default() }];
    streamed.wait_until_idle();
    let cells = streamed.streamer.cells();
    let is_listed = |cell| cells.iter().any(|status| status.cell.0 == cell);
    assert_eq!(cells.len(), crate::limits::MAX_SURVEYED_CELLS);
    assert_eq!([[0; 3], [8, 0, 0], [8; 3], [-8; 3]].map(is_listed), [true, true, false, false]);
}

#[test]
fn cells_stay_in_memory_while_their_store_is_full_and_leave_once_it_has_room() {
    let mut streamed = StreamedWorld::new(row_of_cells(50), SMALLEST);
    streamed.chunk_store.is_full.store(true, Relaxed);
    streamed.run(64);
    assert_eq!(streamed.streaming().cells.unloaded, 0);
    streamed.chunk_store.is_full.store(false, Relaxed);
    streamed.run(64);
    assert!(streamed.streaming().cells.unloaded > 40, "{:?}", streamed.streaming());

    let mut reference = row_of_cells(50);
    (0..128).for_each(|_| reference.tick().unwrap());
    assert_eq!(streamed.simulation.hash(), reference.hash());
}

#[test]
fn a_checkpoint_writes_what_has_changed_and_little_more_for_a_larger_world() {
    let second_checkpoint = |cells| {
        let (mut simulation, counting_store) = (row_of_cells(cells), Arc::<MemoryChunkStore>::default());
        let chunk_store: Arc<dyn ChunkStore> = counting_store.clone();
        simulation.snapshot().encode(&chunk_store).unwrap();
        let first = std::mem::take(&mut *counting_store.writes.lock().unwrap());
        assert!(first > cells as usize, "{first}");
        (0..64).for_each(|_| simulation.tick().unwrap());
        let bytes = simulation.snapshot().encode(&chunk_store).unwrap().portable.len();
        (*counting_store.writes.lock().unwrap(), bytes)
    };
    let (small, large) = (second_checkpoint(100), second_checkpoint(1_000));
    assert!(small.0 < 10 && large.0 == small.0, "{small:?} and {large:?}");
    assert!(large.1 - small.1 < 900 * 10, "{small:?} and {large:?}");
}

fn built_from(text: &str) -> Simulation {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    Simulation::new(&Scene::load(file.path()).unwrap(), GameKind::of::<()>(), 0).unwrap()
}

#[test]
fn pristine_cells_and_terrain_are_made_ahead_and_dropped_behind_without_being_stored() {
    let scene = r#"
        world = { cell_size = 16, live_radius = 16, gravity = [0, 0, 0] }
        terrain = { position = [40_000_000, 0, 0], spacing = 2, noise = { height = 2 } }

        [[entity]]
        position = [40_000_008, 6, 24]
        shape = { sphere = 0.5 }
        body = "dynamic"
        observer = true
        velocity = [60, 0, 0]

        [[entity]]
        position = [40_000_002, 12, 2]
        shape = { sphere = 0.5 }
        repeat = { count = [800, 1, 12], step = [4, 0, 4] }
    "#;
    let fly = |budget| {
        let mut streamed = StreamedWorld::new(built_from(scene), budget);
        streamed.run(16);
        let at_first = streamed.streaming();
        streamed.run(960);
        streamed.wait_until_idle();
        let Streaming { cells, stalls, evictions, .. } = streamed.streaming();
        assert!(evictions > 30 && (cells.live + cells.frozen + cells.unloaded).abs_diff(200 * 3) <= 3, "{cells:?}");
        assert_eq!(*streamed.chunk_store.writes.lock().unwrap(), 0);
        (stalls - at_first.stalls, streamed.simulation.hash())
    };
    let (roomy, starved) = (fly("1200KiB"), fly(SMALLEST));
    assert!(roomy.0 == 0 && starved.0 > 100, "{roomy:?} and {starved:?}");
    assert_eq!(roomy.1, starved.1);
}

#[test]
fn a_scene_of_very_many_small_piles_is_not_built_in_memory() {
    let pile = |x| {
        let repeat = "repeat = { count = [10, 5, 10], step = [1, 1, 1] }";
        format!("[[entity]]\nposition = [{x}, 1, 1]\nshape = {{ box = [1, 1, 1] }}\n{repeat}\n")
    };
    let piles: String = (0..200).map(|number| pile(number * 256 + 100)).collect();
    let observer = "[[entity]]\nposition = [25_700, 1, 1]\nshape = { sphere = 1 }\nobserver = true";
    let simulation = built_from(&format!("world.live_radius = 50\n{piles}{observer}"));
    let counts = simulation.world().counts();
    assert_eq!((counts.entities, counts.live), (100_001, 501));
    assert_eq!(simulation.world().frozen.residency.stats().bytes, 0);
}
