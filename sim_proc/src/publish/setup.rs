//! Creates the two halves of publishing, linked to each other.

use farfield_shm::BlobStore;

use super::publisher::Publisher;
use super::static_publisher::StaticPublisher;

/// Returns the publishers of a world whose blobs go to `blobs`. They use up to `budget` bytes of memory to cache
/// proxies that no view currently needs.
pub fn open(blobs: BlobStore, budget: u64) -> (Publisher, StaticPublisher) {
    let publisher = Publisher::default();
    let static_publisher = StaticPublisher::new(blobs, budget, publisher.is_loading.clone());
    (publisher, static_publisher)
}
