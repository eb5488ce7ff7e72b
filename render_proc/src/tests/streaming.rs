//! Tests that static content is loaded once, is never missing or drawn twice, and is freed.

use std::collections::HashSet;

use farfield_shm::wire::{BlobId, Child};
use glam::{DVec3, dvec3};

use super::fixtures::*;
use super::mock_renderer::{MockRenderer, SLOWEST};

/// Returns entities 1 to 8, each in a cell of its own.
fn row(cube: BlobId) -> Vec<TestEntity> {
    (1..=8).map(|id| entity(id, cube, FAR + dvec3(id as f64 * 256.0, 0.0, 0.0)).scaled([20.0; 3])).collect()
}

fn facing_the_row() -> farfield_shm::kit::scene::Viewpoint {
    eye(FAR + dvec3(1150.0, 0.0, 2000.0), 0.0, 0.0)
}

/// Builds a root with a branch for each entity. Every branch has a proxy that is far too coarse, with id 0.
fn tree(store: &MemoryBlobs, entities: &[TestEntity]) -> BlobId {
    let branch = |one: &TestEntity| Child {
        proxy: store.node(&[entity(0, one.model, one.position)], &[]),
        proxy_error: 100.0,
        ..child(one.position, 10.0, store.node(&[*one], &[]))
    };
    store.node(&[], &entities.iter().map(branch).collect::<Vec<_>>())
}

#[test]
fn an_entity_that_passes_between_packet_and_blob_is_drawn_exactly_once() {
    let (mut mock, mut random, viewpoint) = (MockRenderer::new(SLOWEST), seeded(3), facing_the_row());
    let entities = row(mock.store.cube());
    mock.receive(&TestPacket::new(0, mock.store.node(&[], &[]), &entities), viewpoint, 0.0).unwrap();
    let (mut is_static, mut held_back) = ([false; 8], 0);
    for tick in 1..400 {
        // The root changes at every tick, and every third root is missing from the store.
        is_static[(random() * 8.0) as usize] ^= true;
        let with = |wanted| -> Vec<_> {
            entities.iter().zip(is_static).filter(|(_, is)| *is == wanted).map(|(entity, _)| *entity).collect()
        };
        let (root, now) = (tree(&mock.store, &with(true)), tick as f64 / 60.0);
        if tick % 3 == 0 {
            mock.store.blobs.borrow_mut().remove(&root);
        }
        held_back += u32::from(mock.receive(&TestPacket::new(tick, root, &with(false)), viewpoint, now).is_err());
        assert!(tick - mock.newest().tick.info.tick <= 1, "the picture keeps up");
        for now in [now, now + 0.008] {
            assert_eq!(mock.frame(viewpoint, now).ids(), [1, 2, 3, 4, 5, 6, 7, 8], "at tick {tick}");
        }
    }
    assert!(held_back > 30, "only {held_back} packets were held back");
}

#[test]
fn the_picture_stays_until_the_assets_of_the_newest_packet_are_loaded() {
    let (mut mock, viewpoint) = (MockRenderer::new(SLOWEST), facing_the_row());
    let old = row(mock.store.cube());
    mock.receive(&TestPacket::of(&old[..1]), viewpoint, 0.0).unwrap();

    let new = row(mock.store.model(&TestMesh::square(), unlit([1.0; 4])));
    let (mesh, packet) =
        (mock.store.mesh(&TestMesh::square()), TestPacket::new(1, mock.store.node(&new[1..3], &[]), &[]));
    let bytes = mock.store.blobs.borrow_mut().remove(&mesh).unwrap();
    assert_eq!(mock.receive(&packet, viewpoint, 0.1), Err(mesh));
    assert_eq!(mock.frame(viewpoint, 0.2).ids(), [1]);

    mock.store.put(&bytes);
    mock.receive(&packet, viewpoint, 0.3).unwrap();
    assert_eq!(mock.frame(viewpoint, 0.4).ids(), [2, 3]);
}

#[test]
fn each_blob_is_read_once_and_freed_when_nothing_leads_to_it() {
    let (mut mock, viewpoint) = (MockRenderer::new(farfield_shm::kit::scene::LoadMode::Complete), facing_the_row());
    let entities = row(mock.store.cube());
    for tick in 0..600 {
        let root = tree(&mock.store, &entities[..(tick / 20 + 1).min(8)]);
        mock.receive(&TestPacket::new(tick as u64, root, &[]), viewpoint, tick as f64 / 60.0).unwrap();
        mock.frame(viewpoint, tick as f64 / 60.0);
    }
    // A model, its mesh and its material, eight leaves and eight roots, but no proxy.
    let reads = mock.store.reads.borrow().clone();
    assert_eq!((reads.len(), reads.iter().collect::<HashSet<_>>().len()), (19, 19));
    assert_eq!(mock.uploads(), 9);

    for tick in 600..1400 {
        mock.receive(&TestPacket::new(tick, BlobId::NONE, &[]), viewpoint, tick as f64 / 60.0).unwrap();
        mock.frame(viewpoint, tick as f64 / 60.0);
    }
    assert_eq!(mock.uploads(), 0);
}

#[test]
fn a_cell_takes_one_draw_and_a_cell_out_of_sight_takes_none() {
    let mut mock = MockRenderer::new(SLOWEST);
    let (cube, corner) = (mock.store.cube(), dvec3(40_000_000.0, 0.0, 0.0));
    let block =
        |z: f64| (0..2000).map(move |n| entity(0, cube, corner + dvec3(f64::from(n % 40), f64::from(n / 40), z)));
    let (statics, moving): (Vec<_>, Vec<_>) =
        (block(-500.0).chain(block(500.0)).collect(), block(-900.0).chain(block(900.0)).collect());
    let viewpoint = eye(corner + DVec3::X * 20.0, 0.0, 0.0);
    mock.receive(&TestPacket::new(0, mock.store.node(&statics, &[]), &moving), viewpoint, 0.0).unwrap();

    let drawn = mock.frame(viewpoint, 0.0);
    assert_eq!((drawn.draws, drawn.items.len()), (2, 4000));
    assert!(drawn.items.iter().all(|item| item.from_eye.z < 0.0));
    assert_eq!(mock.frame(eye(corner, 90.0, 0.0), 0.0).draws, 0);
}
