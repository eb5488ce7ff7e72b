//! Levels, from text and from files.

mod bad_levels;
pub mod phd_file;
mod samples;
mod text;

use farfield_shm::BlobStore;
use farfield_shm::wire::{Packet, RoomGraph, RoomId};
use farfield_sim::content::{Body, Scene, SceneError};
use farfield_sim::internals::model_triangles;
use farfield_sim::internals::publish::{self, PendingPacket, Status};
use farfield_sim::world::{GameKind, Simulation};
use glam::DVec3;

pub fn start(scene: &Scene) -> Simulation {
    Simulation::new(scene, GameKind::of::<()>(), 0).unwrap()
}

/// Returns the rooms of the first level, as a renderer gets them.
fn published(simulation: &mut Simulation) -> RoomGraph {
    let (folder, mut outgoing) = (tempfile::tempdir().unwrap(), PendingPacket::default());
    let blobs = BlobStore::create(folder.path()).unwrap();
    let (mut publisher, mut scenery) = publish::open(blobs.clone(), 1 << 20);
    publisher.encode(simulation.world_mut(), &Status::default(), &mut outgoing);
    let packet = Packet::parse(scenery.finish(&mut outgoing).unwrap()).unwrap();
    assert!(packet.container.references().unwrap().contains(&packet.interiors.get(0).unwrap().rooms));
    RoomGraph::parse(&blobs.get(packet.interiors.get(0).unwrap().rooms).unwrap()).unwrap()
}

/// Returns the triangles of a room's first model with this `body`, in the scene's space.
fn triangles(scene: &Scene, room: &str, body: Body) -> Vec<[DVec3; 3]> {
    let mut spawns = scene.placements.iter().map(|placement| &placement.spawn);
    let spawn = spawns.find(|it| it.room.as_deref() == Some(room) && it.blueprint.body == body).unwrap();
    let mesh = model_triangles(spawn.blueprint.model.unwrap(), &scene.library).unwrap();
    super::corners(&mesh).map(|corners| corners.map(|corner| spawn.position + spawn.rotation * corner)).collect()
}

/// Returns a level file's room, by its number.
fn room(number: u64) -> RoomId {
    RoomId(number as u32 + 1)
}

/// Loads a level file of these bytes as a scene.
pub fn load_file(bytes: &[u8]) -> Result<Scene, SceneError> {
    let file = tempfile::Builder::new().suffix(".PHD").tempfile().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    Scene::load(file.path())
}
