//! Packets and blobs from the world.
//!
//! The work is in two halves. On the tick thread the [`Publisher`] encodes what moves, and lists
//! what has come to rest or left it. On another thread the [`Scenery`] turns that list into blobs
//! and writes their root into the packet. So a packet never names a blob that isn't there, and an
//! entity is always in exactly one of the two.

mod figure;
mod moving;
mod outgoing;
mod overlay;
mod publisher;
mod scenery;

use farfield_shm::BlobStore;

pub use outgoing::{Outgoing, Status};
pub use publisher::Publisher;
pub use scenery::Scenery;

/// The two halves, for a world whose blobs go to `blobs`.
pub fn open(blobs: BlobStore) -> (Publisher, Scenery) {
    (Publisher::default(), Scenery::new(blobs))
}
