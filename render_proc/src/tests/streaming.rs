//! Still content: loaded once, never missing or doubled, and freed.

use std::collections::HashSet;

use farfield_shm::wire::{BlobId, Child};
use glam::{DVec3, dvec3};

use super::fixtures::*;
use super::ledger::{Ledger, SLOWEST};

/// Entities 1 to 8, each in a cell of its own.
fn row(cube: BlobId) -> Vec<Thing> {
    (1..=8).map(|id| thing(id, cube, FAR + dvec3(id as f64 * 256.0, 0.0, 0.0)).scaled([20.0; 3])).collect()
}

fn facing_the_row() -> farfield_shm::kit::scene::Viewpoint {
    eye(FAR + dvec3(1150.0, 0.0, 2000.0), 0.0, 0.0)
}

/// A root with a branch for each thing. Every branch has a proxy that is far too coarse, with id 0.
fn tree(store: &Store, things: &[Thing]) -> BlobId {
    let branch = |one: &Thing| Child {
        proxy: store.node(&[thing(0, one.model, one.position)], &[]),
        proxy_error: 100.0,
        ..child(one.position, 10.0, store.node(&[*one], &[]))
    };
    store.node(&[], &things.iter().map(branch).collect::<Vec<_>>())
}

#[test]
fn an_entity_that_passes_between_packet_and_blob_is_drawn_exactly_once() {
    let (mut ledger, mut random, viewpoint) = (Ledger::new(SLOWEST), seeded(3), facing_the_row());
    let things = row(ledger.store.cube());
    ledger.receive(&World::new(0, ledger.store.node(&[], &[]), &things), viewpoint, 0.0).unwrap();
    let (mut still, mut held_back) = ([false; 8], 0);
    for tick in 1..400 {
        // The root changes at every tick, and every third one is late to the disk.
        still[(random() * 8.0) as usize] ^= true;
        let with = |wanted| -> Vec<_> {
            things.iter().zip(still).filter(|(_, is)| *is == wanted).map(|(thing, _)| *thing).collect()
        };
        let (root, now) = (tree(&ledger.store, &with(true)), tick as f64 / 60.0);
        if tick % 3 == 0 {
            ledger.store.blobs.borrow_mut().remove(&root);
        }
        held_back += u32::from(ledger.receive(&World::new(tick, root, &with(false)), viewpoint, now).is_err());
        assert!(tick - ledger.newest().tick.info.tick <= 1, "the picture keeps up");
        for now in [now, now + 0.008] {
            assert_eq!(ledger.frame(viewpoint, now).ids(), [1, 2, 3, 4, 5, 6, 7, 8], "at tick {tick}");
        }
    }
    assert!(held_back > 30, "only {held_back} packets were held back");
}

#[test]
fn the_picture_stays_until_the_art_of_the_newest_packet_is_in() {
    let (mut ledger, viewpoint) = (Ledger::new(SLOWEST), facing_the_row());
    let old = row(ledger.store.cube());
    ledger.receive(&World::of(&old[..1]), viewpoint, 0.0).unwrap();

    let new = row(ledger.store.model(&Shape::square(), unlit([1.0; 4])));
    let (mesh, world) = (ledger.store.mesh(&Shape::square()), World::new(1, ledger.store.node(&new[1..3], &[]), &[]));
    let bytes = ledger.store.blobs.borrow_mut().remove(&mesh).unwrap();
    assert_eq!(ledger.receive(&world, viewpoint, 0.1), Err(mesh));
    assert_eq!(ledger.frame(viewpoint, 0.2).ids(), [1]);

    ledger.store.put(&bytes);
    ledger.receive(&world, viewpoint, 0.3).unwrap();
    assert_eq!(ledger.frame(viewpoint, 0.4).ids(), [2, 3]);
}

#[test]
fn each_blob_is_read_once_and_freed_when_nothing_leads_to_it() {
    let (mut ledger, viewpoint) = (Ledger::new(farfield_shm::kit::scene::Pace::Thorough), facing_the_row());
    let things = row(ledger.store.cube());
    for tick in 0..600 {
        let root = tree(&ledger.store, &things[..(tick / 20 + 1).min(8)]);
        ledger.receive(&World::new(tick as u64, root, &[]), viewpoint, tick as f64 / 60.0).unwrap();
        ledger.frame(viewpoint, tick as f64 / 60.0);
    }
    // A model, its mesh and its material, eight leaves and eight roots, but no proxy.
    let reads = ledger.store.reads.borrow().clone();
    assert_eq!((reads.len(), reads.iter().collect::<HashSet<_>>().len()), (19, 19));
    assert_eq!(ledger.uploads(), 9);

    for tick in 600..1400 {
        ledger.receive(&World::new(tick, BlobId::NONE, &[]), viewpoint, tick as f64 / 60.0).unwrap();
        ledger.frame(viewpoint, tick as f64 / 60.0);
    }
    assert_eq!(ledger.uploads(), 0);
}

#[test]
fn a_cell_takes_one_draw_and_a_cell_out_of_sight_takes_none() {
    let mut ledger = Ledger::new(SLOWEST);
    let (cube, corner) = (ledger.store.cube(), dvec3(40_000_000.0, 0.0, 0.0));
    let block =
        |z: f64| (0..2000).map(move |n| thing(0, cube, corner + dvec3(f64::from(n % 40), f64::from(n / 40), z)));
    let (still, moving): (Vec<_>, Vec<_>) =
        (block(-500.0).chain(block(500.0)).collect(), block(-900.0).chain(block(900.0)).collect());
    let viewpoint = eye(corner + DVec3::X * 20.0, 0.0, 0.0);
    ledger.receive(&World::new(0, ledger.store.node(&still, &[]), &moving), viewpoint, 0.0).unwrap();

    let page = ledger.frame(viewpoint, 0.0);
    assert_eq!((page.draws, page.entries.len()), (2, 4000));
    assert!(page.entries.iter().all(|entry| entry.from_eye.z < 0.0));
    assert_eq!(ledger.frame(eye(corner, 90.0, 0.0), 0.0).draws, 0);
}
