//! Packets and blobs from the world.
//!
//! The work is on three threads, and none waits for one after it. On the tick thread the
//! [`Publisher`] encodes what moves, and lists what has come to rest, left it, frozen or thawed. On
//! the next the [`Scenery`] turns that list into blobs and writes their root into the packet. So a
//! packet never names a blob that isn't there, and an entity is never both inline and in the tree.
//! The last builds what only views need: proxies, cells that aren't live, and terrain.

mod builder;
mod drill;
mod figure;
mod moving;
mod outgoing;
mod overlay;
mod publisher;
mod scenery;
mod shown;
mod sky;
mod still;
mod views;

use farfield_shm::BlobStore;

pub(crate) use drill::Drills;
pub use outgoing::{Outgoing, Status};
pub use publisher::Publisher;
pub use scenery::Scenery;

/// The two halves, for a world whose blobs go to `blobs`. They keep up to `budget` bytes of memory
/// for proxies that no view needs just now.
pub fn open(blobs: BlobStore, budget: u64) -> (Publisher, Scenery) {
    let publisher = Publisher::default();
    let scenery = Scenery::new(blobs, budget, publisher.is_loading.clone());
    (publisher, scenery)
}
