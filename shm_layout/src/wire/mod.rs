//! The bytes of packets and blobs.
//!
//! Both are [`Container`]s: a header, a table of sections, and sections of fixed-width
//! little-endian records. A reader skips sections that it doesn't know, and the tail of records
//! that are wider than it knows, so a minor version may add either.
//!
//! The records here keep their fields and sizes for good. Fields that a minor version puts at the end
//! of one get a type of their own.

pub mod control;

mod attribute;
mod blob_id;
mod cell_status;
mod container;
mod encoder;
mod instance;
mod material;
mod mesh;
mod model;
mod node;
mod packet;
mod posing;
mod rig;
mod room;
mod room_graph;
mod section;
mod sky;
mod space;
mod spaces;
mod texture;

#[cfg(test)]
mod protocol_page;

pub use attribute::{Attribute, Datum, DatumKind, OneShot};
pub use blob_id::BlobId;
pub use cell_status::{CellState, CellStatus};
pub use container::{Container, ContainerKind, FormatError, Header, MAGIC, MAJOR, MINOR, Records, SectionEntry};
pub use encoder::Encoder;
pub use instance::{Bounds, Contents, EntityId, Group, Instance, Light, LightKind, Look, RoomId};
pub use material::{AlphaMode, Filter, Material, TextureUse, Wrap};
pub use mesh::{DetailLevel, Mesh, MeshInfo, Normal, Position, Topology, Uv0, Uv1, VertexColor, VertexIndex};
pub use model::{Model, ModelInfo, Part};
pub use node::{Child, Node};
pub use packet::{Camera, CameraMode, Environment, HudText, Line, Packet, PacketInfo, PlayerId};
pub use rig::{Bone, Channel, Clip, Easing, Influence, Joint, Keyframe, Playing, Rig, Skin, Track};
pub use room::{Interior, Overlap, Portal, Room, RoomBox};
pub use room_graph::RoomGraph;
pub use section::{KnownRecord, Record, Scope, SectionKind};
pub use sky::{AirShape, Atmosphere, Starfield};
pub use space::{Space, SpaceMotion};
pub use spaces::Spaces;
pub use texture::{Encoding, Texel, Texture, TextureInfo};

#[cfg(target_endian = "big")]
compile_error!("Farfield's formats are little-endian, and records are copied as they lie");
