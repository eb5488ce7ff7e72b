//! Levels that are written as text, with a map of characters for each room.

mod builder;
mod connections;
mod legend;

pub(in crate::content) use self::builder::{
    RoomDetails, RoomStyle, build_meshes, connect_and_populate, in_map, in_room,
};
pub(in crate::content) use self::legend::{Legend, LegendEntry, RoomDefaults};
