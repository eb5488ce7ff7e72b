//! The world, driven in process through the API that games use.

mod attachments;
mod bodies;
mod casts;
mod casts_on_huge_shapes;
mod characters;
mod collision_layers;
mod compound_shapes;
mod dynamics;
mod earth;
mod events;
mod fast_bodies;
mod freezing;
mod frozen_access;
mod games;
mod joining;
mod joint_readings;
mod joints;
mod mass_properties;
mod navigation;
mod oracle;
mod planets;
mod procedural_generation;
mod random_values;
mod regions;
mod rooms;
mod scene_joints;
mod snapshot_restore;
mod spaces;
mod terrain;
mod unobserved_motion;
mod values;
mod vehicles;
mod welded_assemblies;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use farfield_sim::content::{Scene, Spawn};
use farfield_sim::glam::DVec3;
use farfield_sim::internals::{ChunkStore, Library};
use farfield_sim::shm::wire::{BlobId, EntityId};
use farfield_sim::world::{EntityView, Event, Game, GameKind, GameResult, Simulation};

/// 40,000 km out. Every scene here stands around this point, on a floor whose top is at its height.
const FAR: DVec3 = DVec3::new(40_000_123.25, 12.0, -7_500_000.5);

fn at(x: f64, y: f64, z: f64) -> DVec3 {
    FAR + DVec3::new(x, y, z)
}

fn start<G: Game>(scene: &str) -> Simulation {
    Simulation::new(&Scene::parse(scene).unwrap(), GameKind::of::<G>(), 7).unwrap()
}

fn weightless() -> Simulation {
    start::<()>("[world]\ngravity = [0, 0, 0]")
}

fn with_floor(mut simulation: Simulation) -> Simulation {
    spawn(&mut simulation, Spawn::cuboid([20_000.0, 2.0, 20_000.0]).at(at(0.0, -1.0, 0.0)).named("floor"));
    simulation
}

fn floored() -> Simulation {
    with_floor(start::<()>(""))
}

fn spawn(simulation: &mut Simulation, spawn: Spawn) -> EntityId {
    simulation.world_mut().spawn(spawn).unwrap()
}

fn crate_at(position: DVec3) -> Spawn {
    Spawn::cuboid([1.0; 3]).dynamic().at(position)
}

/// A leaning heap that takes some seconds to fall.
fn pile(simulation: &mut Simulation, base: DVec3) -> Vec<EntityId> {
    let place = |index: i32| {
        DVec3::new(
            f64::from(index % 3) * 1.1 + f64::from(index / 6) * 0.3,
            f64::from(index / 6) * 1.2 + 0.6,
            f64::from(index / 3 % 2) * 1.1,
        )
    };
    (0..48).map(|index| spawn(simulation, crate_at(base + place(index)))).collect()
}

/// Runs some ticks, and returns their events.
fn run(simulation: &mut Simulation, ticks: u64) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        simulation.tick().unwrap();
        events.extend(simulation.world().events());
    }
    events
}

fn hashes(simulation: &mut Simulation, ticks: u64) -> Vec<u64> {
    let hash = |_| {
        simulation.tick().unwrap();
        simulation.hash()
    };
    (0..ticks).map(hash).collect()
}

fn get(simulation: &Simulation, id: EntityId) -> EntityView<'_> {
    simulation.world().entity(id).unwrap()
}

fn named(simulation: &Simulation, name: &str) -> EntityId {
    simulation.world().find(name).unwrap()
}

/// Where an entity is, from [`FAR`].
fn offset(simulation: &Simulation, id: EntityId) -> DVec3 {
    get(simulation, id).position() - FAR
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_close(actual: DVec3, expected: DVec3, tolerance: f64) {
    let error = actual.distance(expected);
    assert!(error <= tolerance, "{actual} is {error:e} from {expected}, and not within {tolerance:e}");
}

/// Vectors, or the columns of matrices, that agree to a share of the expected size.
#[track_caller]
fn assert_agree<const N: usize>(actual: impl AsRef<[f64; N]>, expected: impl AsRef<[f64; N]>, share: f64) {
    assert_all_near(*actual.as_ref(), *expected.as_ref(), share);
}

/// Numbers that agree to a share of the largest expected one.
#[track_caller]
fn assert_all_near<const N: usize>(actual: [f64; N], expected: [f64; N], share: f64) {
    let size = expected.iter().fold(0.0, |size: f64, number| size.max(number.abs()));
    let agree = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= share * size);
    assert!(agree, "{actual:?} is not within a share of {share} of {expected:?}");
}

#[derive(Default)]
struct MemoryChunkStore(Mutex<HashMap<BlobId, Vec<u8>>>);

impl ChunkStore for MemoryChunkStore {
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String> {
        self.0.lock().unwrap().insert(BlobId::of(bytes), bytes.into());
        Ok(BlobId::of(bytes))
    }

    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String> {
        self.0.lock().unwrap().get(&id).cloned().ok_or(format!("{id} is missing"))
    }
}

/// A save, held in memory, that shares nothing with the simulation that it came from.
struct Save {
    portable: Vec<u8>,
    exact: Vec<u8>,
    library: Library,
    chunk_store: Arc<dyn ChunkStore>,
}

impl Save {
    fn of(simulation: &Simulation) -> Self {
        let (chunk_store, library) = (Arc::new(MemoryChunkStore::default()) as Arc<dyn ChunkStore>, Library::default());
        let encoded = simulation.snapshot().encode(&chunk_store).unwrap();
        for &id in &encoded.blobs {
            library.add(&simulation.world().library().get(id).unwrap());
        }
        Self { portable: encoded.portable, exact: encoded.exact, library, chunk_store }
    }

    fn open<G: Game>(&self) -> Result<(Simulation, bool), farfield_sim::internals::RestoreError> {
        Simulation::restore(
            &self.portable,
            Some(&self.exact),
            self.library.clone(),
            &self.chunk_store,
            GameKind::of::<G>(),
        )
    }
}

/// A copy of a simulation, by way of a save.
fn reopened<G: Game>(simulation: &Simulation) -> Simulation {
    let (copy, is_exact) = Save::of(simulation).open::<G>().unwrap();
    assert!(is_exact);
    copy
}
