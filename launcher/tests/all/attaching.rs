//! A reader that has only just attached sees exactly the entities of one tick.

use farfield_shm::wire::control::{Action, Command, Step};
use farfield_shm::wire::{BlobId, Contents, EntityId, Node};
use farfield_shm::{BlobStore, Reader};
use serde_json::{Value, json};

use crate::harness::*;

fn gather(contents: Contents<'_>, ids: &mut Vec<EntityId>) {
    ids.extend(contents.instances.iter().map(|instance| instance.id));
}

fn gather_tree(blobs: &BlobStore, root: BlobId, ids: &mut Vec<EntityId>) {
    let Some(bytes) = root.some().map(|root| blobs.get(root).unwrap()) else { return };
    let node = Node::parse(&bytes).unwrap();
    gather(node.contents, ids);
    node.children.iter().for_each(|child| gather_tree(blobs, child.node, ids));
}

/// The tick of a new reader's first packet, and how many entities that leads to, each only once.
fn attach(sandbox: &Sandbox) -> (u64, usize) {
    let mut reader = Reader::new(&sandbox.world());
    let (blobs, mut ids) = (reader.blobs(), Vec::new());
    let packet = reader.wait(DEADLINE).unwrap();
    gather(packet.moving, &mut ids);
    gather_tree(&blobs, packet.info.root, &mut ids);
    ids.sort_unstable();
    assert!(ids.is_sorted_by(|a, b| a < b), "an entity is shown twice at tick {}", packet.info.tick);
    (packet.info.tick, ids.len())
}

#[test]
fn a_paused_motionless_world_is_shown_whole() {
    let sandbox = Sandbox::new();
    let scene = "[[entity]]\nshape = { box = [1, 1, 1] }\nrepeat = { count = [10, 3, 10], step = [100, 2, -100] }";
    sandbox.write("still.toml", scene);
    let _sim = sandbox.start(&["sim", "still.toml", "--paused"]);
    sandbox.wait_for_world("the world", |_| true);
    assert_eq!(attach(&sandbox), (0, 300));
    sandbox.run(&["ctl", "step", "200"]).expect(0, &[]);
    assert_eq!(attach(&sandbox), (200, 300));
}

#[test]
fn a_world_in_heavy_spawning_is_shown_as_of_one_tick() {
    const EACH_TICK: u64 = 40;
    const TICKS: u64 = 100;

    let sandbox = Sandbox::new();
    let _sim = sandbox.start(&["sim", "ball.toml", "--paused"]);
    let mut client = wait_for("the world", || sandbox.connect());
    let spawner = std::thread::spawn(move || {
        for tick in 1..=TICKS {
            let spawn = |index: u64| {
                let body = ["fixed", "dynamic"][index as usize % 2];
                let entity = json!({"shape": {"sphere": 1}, "body": body, "position": [tick * 30, 0, index * 30]});
                Action::Spawn(serde_json::from_value(entity).unwrap())
            };
            let step = Step { actions: (0..EACH_TICK).map(spawn).collect(), ..Step::default() };
            client.call::<Value>(Command::Step(step)).unwrap();
        }
    });
    let mut ticks_seen = std::collections::BTreeSet::new();
    while !spawner.is_finished() {
        let (tick, entities) = attach(&sandbox);
        assert_eq!(entities as u64, 1 + tick * EACH_TICK, "at tick {tick}");
        ticks_seen.insert(tick);
    }
    spawner.join().unwrap();
    assert!(ticks_seen.len() > 3, "hardly any reader attached in mid-spawning: {ticks_seen:?}");
}
