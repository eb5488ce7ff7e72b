//! From a world that has just ticked to a finished packet: all of publishing but the ring.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use farfield_shm::BlobStore;
use farfield_shm::wire::{Packet, PacketInfo};
use farfield_sim::internals::publish::{self, PendingPacket, Publisher, StaticPublisher, Status};
use farfield_sim::prelude::{DQuat, DVec3, GameKind, Scene, Simulation};
use tempfile::TempDir;

use crate::measure::{self, Row, Target};
use crate::stacks::DEADLINE;

/// Live entities with nothing to collide, so that a tick is little but moving them.
struct Drifters {
    simulation: Simulation,
    moving: usize,
    halves: (Publisher, StaticPublisher),
    pending: PendingPacket,
    /// Of the last packet.
    info: PacketInfo,
    _blobs: TempDir,
}

impl Drifters {
    /// Rows of a hundred that fly and spin through cell after cell, over rows of a thousand fixed boxes.
    fn new(moving: usize, still: usize) -> Self {
        let mut scene = format!(
            "[[entity]]\nshape = {{ box = [1, 1, 1] }}\nposition = [4e7, 9, 0]\nbody = 'none'\n\
             velocity = [7, 0, 3]\nspin = [0, 1, 0]\nrepeat = {{ count = [100, 1, {}], step = [4, 0, 4] }}\n",
            moving / 100
        );
        if still > 0 {
            scene += &format!(
                "[[entity]]\nshape = {{ box = [1, 1, 1] }}\nposition = [4e7, 0, 0]\n\
                 repeat = {{ count = [1000, 1, {}], step = [4, 0, 4] }}",
                still / 1000
            );
        }
        let scene = Scene::parse(&scene).expect("a valid scene");
        let simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).expect("a world");
        assert_eq!(simulation.world().counts().live, (moving + still) as u64);
        let folder = tempfile::tempdir().expect("a temporary folder");
        let halves = publish::open(BlobStore::create(folder.path()).expect("a store"), 1 << 20);
        let (pending, info) = Default::default();
        let mut drifters = Self { simulation, moving, halves, pending, info, _blobs: folder };
        let started = Instant::now();
        while drifters.info.tick == 0 || drifters.info.flags & PacketInfo::LOADING != 0 {
            assert!(started.elapsed() < DEADLINE, "the still content never loads");
            drifters.time_a_packet();
        }
        assert_eq!(drifters.info.root.some().is_some(), still > 0);
        drifters
    }

    /// Ticks, and times the packet of that tick.
    fn time_a_packet(&mut self) -> Duration {
        self.simulation.tick().expect("a tick");
        let ((publisher, static_publisher), mut packet) = (&mut self.halves, &[][..]);
        let time = measure::time(|| {
            publisher.encode(self.simulation.world_mut(), &Status::default(), &mut self.pending);
            packet = static_publisher.finish(&mut self.pending).expect("room for the blobs");
        });
        let packet = Packet::parse(packet).expect("a sound packet");
        self.info = packet.info;
        assert_eq!(packet.moving.instances.len(), self.moving);
        time
    }
}

pub fn beside_a_memcpy() {
    let (moving, turns) = if measure::is_full_run() { (100_000, 25) } else { (1000, 1) };
    let world = RefCell::new(Drifters::new(moving, 0));
    let mut poses = vec![(DVec3::ZERO, DQuat::IDENTITY); moving];
    let mut copy = poses.clone();
    // Its poses are written in a pass over the entities too, so that both find the caches alike.
    let mut memcpy = || {
        let simulation = &mut world.borrow_mut().simulation;
        simulation.tick().expect("a tick");
        for (pose, entity) in poses.iter_mut().zip(simulation.world().entities()) {
            *pose = (entity.position(), entity.rotation());
        }
        measure::time(|| black_box(&mut copy).copy_from_slice(&poses))
    };
    let turns = measure::take_turns(turns, 1, 3, [&mut || world.borrow_mut().time_a_packet(), &mut memcpy]);
    let (work, beside) = ("f64 poses to packet, 100,000 moving", "a memcpy of the poses");
    println!("{}", Row { work, beside, target: Target::AtMost(2.0), turns: &turns, hash: None });
}

pub fn among_still() {
    let (still, turns) = if measure::is_full_run() { (1_000_000, 25) } else { (2000, 1) };
    let [mut among, mut alone] = [still, 0].map(|still| Drifters::new(1000, still));
    let turns = measure::take_turns(turns, 3, 21, [&mut || among.time_a_packet(), &mut || alone.time_a_packet()]);
    let (work, beside) = ("Packet for 1,000 moving among 1,000,000 still", "the 1,000 alone");
    println!("{}", Row { work, beside, target: Target::AtMost(1.2), turns: &turns, hash: None });
}
