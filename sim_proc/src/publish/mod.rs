//! Publishing: turns the world into packets and blobs.
//!
//! Moving entities are written inline in every packet. Static content, which is everything at rest, frozen or
//! generated, goes into a tree of blobs whose root the packet names. The work runs on three threads, and none waits for
//! a later one:
//!
//! First, on the tick thread, the [`Publisher`] encodes the moving entities, and lists those that have come to rest,
//! started moving, frozen or thawed.
//!
//! Second, the [`StaticPublisher`] turns that list into blobs and writes their root into the packet. A packet therefore
//! never names a missing blob, and an entity is never both inline and in the tree.
//!
//! Third, the LOD builder prepares what only views need: hierarchical LOD (HLOD) proxies, cells that aren't live, and
//! terrain.

mod camera_and_hud_sections;
mod lod_builder;
mod mobility;
mod moving_instances;
mod packet_mutator;
mod paths;
mod pending_packet;
mod publisher;
mod renderable;
mod setup;
mod sky;
mod static_publisher;
mod static_tree;
mod views_of_removed_spaces;
mod water;

pub(crate) use packet_mutator::PacketMutator;
pub use pending_packet::{PendingPacket, Status};
pub use publisher::Publisher;
pub use setup::open;
pub use static_publisher::StaticPublisher;
