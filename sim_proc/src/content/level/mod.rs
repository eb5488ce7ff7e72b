//! Indoor levels: rooms of sectors, joined by portals.
//!
//! A level has two parts. Its geometry is made of ordinary entities, each of which names its room, so they are saved,
//! frozen and published like any others. Its layout says where the rooms are and how they connect.

mod collision_filter;
mod description;
mod integer_box;
mod layout;
mod loader;
mod outer_walls;
mod phd;
mod room_graph;
mod room_materials;
mod room_mesher;
mod room_queries;
mod text;

pub(crate) use self::collision_filter::{CollisionFilter, RoomLayers};
pub(crate) use self::description::Level;
pub(super) use self::description::{LevelDraft, OUTDOORS, validate_room_name};
pub(super) use self::layout::{RoomConnection, RoomGrid, SectorData};
pub(super) use self::loader::LevelLoader;
pub use self::room_queries::Sector;
pub(crate) use self::room_queries::{Flips, Levels};
pub(super) use self::room_queries::{LevelReport, LevelStart};
pub(super) use self::text::{
    Legend, LegendEntry, RoomDefaults, RoomDetails, RoomStyle, build_meshes, connect_and_populate, in_map, in_room,
};
