//! The binary format of packets and blobs.
//!
//! A *packet* is a snapshot of one tick, and a *blob* is an immutable file of static content, such as a mesh. Both are
//! [`Container`]s: a header, a table of sections, and the sections, which are arrays of fixed-size little-endian
//! records. A reader skips sections that it doesn't know, and the tail of records that are wider than it expects, so a
//! minor version may add either.
//!
//! The record types here never change their fields or sizes. Fields that a minor version appends to a record get a
//! type of their own.

pub mod control;
#[doc(hidden)]
pub mod layout;

mod attribute;
mod blob_id;
mod bounds;
mod camera;
mod cell_status;
mod container;
mod debug_line;
mod encoder;
mod hud_text;
mod ids;
mod instance;
mod light;
mod lod_thresholds;
mod material;
mod mesh;
mod model;
mod node;
mod packet;
mod packet_info;
mod padding;
mod path_leg;
mod references;
mod rig;
mod room;
mod room_graph;
mod section;
mod section_table;
mod skinning;
mod sky;
mod space;
mod space_set;
mod texture;
mod water;

#[cfg(test)]
mod tests;

pub use attribute::*;
pub use blob_id::BlobId;
pub use bounds::*;
pub use camera::*;
pub use cell_status::*;
pub use container::{Container, ContainerKind, FormatError, Header, MAGIC, MAJOR, MINOR, Records, SectionEntry};
pub use debug_line::*;
pub use encoder::Encoder;
pub use hud_text::*;
pub use ids::*;
pub use instance::*;
pub use light::*;
#[doc(hidden)]
pub use lod_thresholds::{SMALL_OBJECT_FACTOR, prefetch_margin};
pub use material::*;
pub use mesh::*;
pub use model::*;
pub use node::*;
pub use packet::Packet;
pub use packet_info::*;
pub use path_leg::*;
pub use rig::*;
pub use room::*;
pub use room_graph::RoomGraph;
pub use section::*;
#[doc(hidden)]
pub use section_table::SectionLayout;
pub use sky::*;
pub use space::*;
pub use space_set::Spaces;
pub use texture::*;
pub use water::*;

#[cfg(target_endian = "big")]
compile_error!("Farfield's formats are little-endian, and records are copied without conversion");
