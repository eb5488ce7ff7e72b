//! What a reader of the ring finds, through the real processes.

use farfield_shm::endpoint::ControlClient;
use farfield_shm::glam::DVec3;
use farfield_shm::wire::control::{Action, Command, Inspection, Step, View};
use farfield_shm::wire::{BlobId, Node, PacketInfo};
use farfield_shm::{BlobStore, Reader};
use serde_json::{Value, json};

use crate::harness::{Sandbox, wait_for};

/// Falling crates around an observer, and far from it woods of 200 by 200 posts that are never live.
const OUTPOST: &str = r#"
[world]
live_radius = 50

[[entity]]
shape = { box = [1, 1, 1] }
body = "dynamic"
observer = true
repeat = { count = [2, 2, 2], step = [2, 2, 2] }

[[entity]]
position = [40_000_000, 0, 0]
shape = { box = [0.3, 1, 0.3] }
repeat = { count = [200, 1, 200], step = [2, 0, 2] }
"#;

fn step(control: &mut ControlClient, ticks: u64, actions: Vec<Action>) {
    control.call::<Value>(Command::Step(Step { ticks, actions, ..Step::default() })).unwrap();
}

/// The instances beneath a node, and how many proxies stand for others that aren't there.
fn count(node: BlobId, blobs: &BlobStore) -> (usize, usize) {
    let Some(bytes) = node.some().map(|node| blobs.get(node).unwrap()) else { return (0, 0) };
    let node = Node::parse(&bytes).unwrap();
    let below = node.children.iter().map(|child| child.node.some().map_or((0, 1), |node| count(node, blobs)));
    below.fold((node.contents.instances.len(), 0), |sum, more| (sum.0 + more.0, sum.1 + more.1))
}

#[test]
fn a_ring_grows_under_its_reader_and_drops_no_instance() {
    let sandbox = Sandbox::new();
    let _sim = sandbox.start(&["sim", "ball.toml", "--paused"]);
    let first = sandbox.wait_for_world("the world", |_| true).epoch;
    let (mut control, mut reader) = (sandbox.connect().unwrap(), Reader::new(&sandbox.world()));
    let spark = json!({ "shape": { "sphere": 0.1 }, "body": "none", "velocity": [1, 0, 0] });
    for tick in 1..=10 {
        step(&mut control, 1, vec![Action::Spawn(spark.as_object().unwrap().clone()); 2000]);
        let mut ids = wait_for("the tick's packet", || {
            reader.poll();
            let packet = reader.packet().filter(|packet| packet.info.tick == tick)?;
            Some(packet.moving.instances.iter().map(|instance| instance.id).collect::<Vec<_>>())
        });
        ids.sort_unstable();
        assert!(ids.len() as u64 == 1 + 2000 * tick && ids.is_sorted_by(|a, b| a < b), "at tick {tick}");
    }
    assert!(control.call::<Inspection>(Command::Inspect).unwrap().epoch > first, "the ring should have grown");
}

#[test]
fn a_spectator_sees_far_cells_and_the_hash_is_as_without_it() {
    let outcomes = [None, Some(DVec3::new(40_000_010.0, 2.0, 10.0))].map(|position| {
        let sandbox = Sandbox::new();
        sandbox.write("outpost.toml", OUTPOST);
        let _sim = sandbox.start(&["sim", "outpost.toml", "--paused"]);
        let (mut control, mut reader) = (wait_for("the world", || sandbox.connect()), Reader::new(&sandbox.world()));
        if let Some(position) = position {
            control.call::<Value>(Command::View(View { position, detail: 50.0, ..View::default() })).unwrap();
        }
        step(&mut control, 30, Vec::new());
        let root = wait_for("a fully loaded packet", || {
            reader.poll();
            let info = reader.packet()?.info;
            (info.tick == 30 && info.flags & PacketInfo::LOADING == 0).then_some(info.root)
        });
        step(&mut control, 30, Vec::new());
        let inspection: Inspection = control.call(Command::Inspect).unwrap();
        (count(root, &reader.blobs()), inspection.counts.live, inspection.hash)
    });
    let [(unwatched, live, hash), (watched, live_when_watched, hash_when_watched)] = outcomes;
    // The view's own cell holds 128 by 128 posts, and the woods reach into three more.
    assert_eq!((unwatched, watched), ((0, 0), (128 * 128, 3)));
    assert_eq!((live, live_when_watched, hash), (8, 8, hash_when_watched));
}
