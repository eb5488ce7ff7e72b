//! Packets and blobs, read back as a renderer would read them.

mod cameras;
mod cost;
mod exactly_once;
mod mock_renderer;
mod model_lights;
mod proxies;
mod signals;
mod spaces;
mod terrain;
mod vehicles;

use std::time::{Duration, Instant};

use farfield_sim::content::{Scene, Spawn};
use farfield_sim::glam::{DQuat, DVec3};
use farfield_sim::internals::publish::{self, PendingPacket, Publisher, StaticPublisher, Status};
use farfield_sim::shm::BlobStore;
use farfield_sim::shm::wire::EntityId;
use farfield_sim::shm::wire::control::View;
use farfield_sim::world::{GameKind, Simulation};
use mock_renderer::PublishedPacket;
use tempfile::TempDir;

/// 40,000 km out, and in no special place within its cell.
const FAR: DVec3 = DVec3::new(40_000_123.25, 12.0, -7_500_000.5);
/// What the stock renderer asks for in a small window.
const DETAIL: f64 = 400.0;
/// What it asks for with `lod=off`.
const UNLIMITED: f64 = 1e30;
const DEADLINE: Duration = Duration::from_secs(120);

fn at(x: f64, y: f64, z: f64) -> DVec3 {
    FAR + DVec3::new(x, y, z)
}

fn view(position: DVec3, detail: f64) -> View {
    View { position, detail, ..View::default() }
}

/// Returns a scene with no gravity, 64 m cells, and `side` by `side` fixed boxes that begin at [`FAR`].
fn field(side: u64, step: f64) -> String {
    format!(
        "[world]\ngravity = [0, 0, 0]\ncell_size = 64\nlive_radius = 50\n\
         [[entity]]\nposition = {:?}\nshape = {{ box = [1, 2, 1] }}\n\
         repeat = {{ count = [{side}, 1, {side}], step = [{step}, 0, {step}] }}\n",
        FAR.to_array()
    )
}

/// Returns the same field as part of an unbounded world, which is never shown whole. The rest is out of sight.
fn unbounded_field(side: u64, step: f64) -> String {
    field(side, step)
        + "[[scatter]]\nposition = [0, 1e9, 0]\ndensity = 0.001\n[scatter.entity]\nshape = { sphere = 1 }\n"
}

/// A world with both halves of its publisher, on one thread.
struct PublishedWorld {
    simulation: Simulation,
    views: Vec<View>,
    publisher: Publisher,
    static_publisher: StaticPublisher,
    pending: PendingPacket,
    blobs: BlobStore,
    _folder: TempDir,
}

impl PublishedWorld {
    fn of(scene: &str) -> Self {
        Self::keeping_blobs_for(DEADLINE, scene)
    }

    fn keeping_blobs_for(retention: Duration, scene: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let blobs = BlobStore::create(folder.path()).unwrap().with_retention(retention);
        let (publisher, static_publisher) = publish::open(blobs.clone(), 16 << 20);
        let (simulation, pending) = (simulate(scene), PendingPacket::default());
        Self { simulation, views: Vec::new(), publisher, static_publisher, pending, blobs, _folder: folder }
    }

    fn spawn(&mut self, spawn: Spawn) -> EntityId {
        self.simulation.world_mut().spawn(spawn).unwrap()
    }

    /// Spawns an observer that isn't drawn and collides with nothing.
    fn observer(&mut self, position: DVec3) -> EntityId {
        self.spawn(Spawn::sphere(0.1).kinematic().sensor().invisible().observer().at(position))
    }

    fn teleport(&mut self, id: EntityId, position: DVec3) {
        self.simulation.world_mut().teleport(id, position, DQuat::IDENTITY).unwrap();
    }

    fn bytes(&mut self, paused: bool) -> &[u8] {
        let status = Status { views: &self.views, paused, ..Status::default() };
        self.publisher.encode(self.simulation.world_mut(), &status, &mut self.pending);
        self.static_publisher.finish(&mut self.pending).unwrap()
    }

    fn packet(&mut self, paused: bool) -> PublishedPacket {
        PublishedPacket::new(self.bytes(paused).to_vec(), self.blobs.clone())
    }

    fn tick(&mut self) -> PublishedPacket {
        self.simulation.tick().unwrap();
        self.packet(false)
    }

    /// Publishes the paused world until it has finished loading, and calls `check` with every packet.
    fn load(&mut self, mut check: impl FnMut(&PublishedPacket)) -> PublishedPacket {
        wait_for("the views to be served", || {
            let packet = self.packet(true);
            check(&packet);
            assert_eq!(self.publisher.wants_packet(), packet.is_loading());
            (!packet.is_loading()).then_some(packet)
        })
    }

    fn load_fully(&mut self) -> PublishedPacket {
        self.load(|_| {})
    }

    fn blob_count(&self) -> usize {
        std::fs::read_dir(self.blobs.folder()).unwrap().count()
    }
}

fn simulate(scene: &str) -> Simulation {
    Simulation::new(&Scene::parse(scene).unwrap(), GameKind::of::<()>(), 7).unwrap()
}

#[track_caller]
fn wait_for<T>(what: &str, mut answer: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = answer() {
            return found;
        }
        assert!(started.elapsed() < DEADLINE, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
