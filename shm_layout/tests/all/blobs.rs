//! The blob store.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use farfield_shm::wire::BlobId;
use farfield_shm::{BlobError, BlobStore, Reader, Writer, clear_world};
use tempfile::TempDir;

use crate::support::private_world;

fn store() -> (TempDir, BlobStore) {
    let folder = TempDir::new().unwrap();
    let store = BlobStore::create(&folder).unwrap();
    (folder, store)
}

#[test]
fn a_blob_is_a_file_named_by_its_blake3_hash() {
    let (folder, store) = store();
    let id = store.put(b"").unwrap();
    // The first of BLAKE3's published test vectors.
    assert!(folder.path().join("af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262").is_file());
    assert!(store.contains(id) && !store.contains(BlobId::of(b"other")));
    assert!(matches!(store.get(BlobId::of(b"other")), Err(BlobError::Missing(_))));
}

#[test]
fn a_damaged_or_huge_blob_is_refused_and_can_be_stored_again() {
    let (folder, store) = store();
    let id = store.put(b"whole").unwrap();
    let path = folder.path().join(id.to_string());
    fs::write(&path, b"who").unwrap();
    assert!(matches!(store.get(id), Err(BlobError::Damaged(_))));
    fs::File::create(&path).unwrap().set_len(1 << 33).unwrap();
    assert!(matches!(store.get(id), Err(BlobError::TooLarge(_))));
    store.put(b"whole").unwrap();
    assert_eq!(store.get(id).unwrap(), b"whole");
}

#[test]
fn only_blobs_unwanted_for_the_retention_time_are_collected() {
    let (_folder, store) = store();
    let [kept, dropped] = [b"kept", b"drop"].map(|bytes| store.put(bytes).unwrap());
    let wanted = HashSet::from([kept]);
    assert_eq!(store.clone().with_retention(Duration::from_secs(3600)).collect(&wanted), 0);
    assert_eq!(store.clone().with_retention(Duration::ZERO).collect(&wanted), 1);
    assert!(store.contains(kept) && !store.contains(dropped));
}

#[test]
fn the_retention_time_runs_on_through_restarts_unless_a_blob_is_wanted_again() {
    let (folder, first) = store();
    let [dropped, put_again, named_again] = [b"1", b"2", b"3"].map(|bytes| first.put(bytes).unwrap());
    first.collect(&HashSet::new());
    first.collect(&HashSet::from([named_again]));
    let restart = || BlobStore::create(&folder).unwrap().with_retention(Duration::from_millis(300));
    restart().put(b"2").unwrap();

    let started = Instant::now();
    while restart().collect(&HashSet::from([put_again, named_again])) == 0 {
        assert!(started.elapsed() < Duration::from_secs(60), "no store lives long enough to collect");
        std::thread::sleep(Duration::from_millis(10));
    }
    restart().collect(&HashSet::new());
    assert_eq!([dropped, put_again, named_again].map(|id| first.contains(id)), [false, true, true]);
}

#[test]
fn blobs_outlive_their_simulation_while_anybody_reads_the_world() {
    let (_runtime, name) = private_world();
    let writer = Writer::create(&name).unwrap();
    let (id, reader) = (writer.blobs().put(b"mesh").unwrap(), Reader::new(&name));
    drop(writer);
    assert_eq!(reader.blobs().get(id).unwrap(), b"mesh");

    let restarted = Writer::create(&name).unwrap();
    assert_eq!(restarted.blobs().collect(&HashSet::new()), 0);
    assert!(reader.blobs().contains(id));

    drop((restarted, reader));
    clear_world(&name);
    assert!(!name.folder().exists());
}
