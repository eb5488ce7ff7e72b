//! The keys of a `[[level]]` table, its rooms, and the legends of their maps.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{CONVENTION, FRACTION, INTEGER_PAIR, Key, VECTOR, tables};

tables! {
    /// A `[[level]]` table.
    enum LevelKey = "level", shares RoomStyleKey Except [] {
        /// A name that no other level has.
        Name = "name": Text,
        /// The path of a .phd file, in place of rooms.
        File = "file": Text,
        /// The position of the level's origin.
        Position = "position": VECTOR,
        /// The level's rotation about the vertical. Positive turns it right.
        Yaw = "yaw": Number,
        /// Whether a deadly floor sends a character back to the start.
        Respawn = "respawn": Boolean,
        /// The height that the outside walls reach down to, in clicks.
        Base = "base": Integer,
        /// The level's rooms.
        Room = "room": Array(&Table(RoomKey::NAME)),
        /// The space that the level is in.
        Space = "space": Text,
        /// The axes and units of this table's numbers.
        Convention = "convention": CONVENTION,
    }

    /// A `[[level.room]]` table.
    enum RoomKey = "room", requires [Name], shares RoomStyleKey Except [] {
        /// A name that no other room has.
        Name = "name": Text,
        /// The floor plan, with one character for each sector.
        Map = "map": Text,
        /// The sector of the map's first character, along X and Z.
        At = "at": INTEGER_PAIR,
        /// The height of the floor, in clicks.
        Floor = "floor": Integer,
        /// The height from the floor to the ceiling, in clicks.
        Height = "height": Integer,
        /// Whether the room is flooded, or the depth of its water in clicks.
        Water = "water": AnyOf(&[Boolean, Integer]),
        /// The room that replaces this one when the level is flipped.
        Alternate = "alternate": Text,
    }

    /// The keys that a level gives as defaults, and that each room can override.
    enum RoomStyleKey = "room_style" {
        /// The legend: the meaning of each character of a map.
        Key = "key": Map(&Table(LegendKey::NAME)),
        /// The colour of walls and ceilings.
        Color = "color": Color,
        /// The colour of floors.
        FloorColor = "floor_color": Color,
        /// The fraction of the sky's light that gets in.
        Ambient = "ambient": FRACTION,
    }

    /// The table for one character of a legend.
    enum LegendKey = "sector" {
        /// Whether the sector is a solid wall.
        Wall = "wall": Boolean,
        /// The neighbouring room that the sector belongs to, which makes a doorway.
        Beside = "beside": Text,
        /// The room that the ceiling opens into.
        Above = "above": Text,
        /// The room that the floor opens into.
        Below = "below": Text,
        /// The height of the floor above the room's floor, in clicks.
        Floor = "floor": Integer,
        /// The height of the ceiling above the room's floor, in clicks.
        Ceiling = "ceiling": Integer,
        /// The clicks that the floor rises along X and Z.
        Slant = "slant": INTEGER_PAIR,
        /// The clicks that the ceiling rises along X and Z.
        CeilingSlant = "ceiling_slant": INTEGER_PAIR,
        /// Whether the sector is flooded, or the height of its water in clicks.
        Water = "water": AnyOf(&[Boolean, Integer]),
        /// Whether the floor kills a character.
        Deadly = "deadly": Boolean,
        /// A trigger number for the game.
        Trigger = "trigger": Integer,
        /// Whether a character who enters swaps the alternate rooms in or out.
        Flip = "flip": Boolean,
        /// The colour of the floor.
        Color = "color": Color,
        /// Makes players start here, with this yaw.
        Start = "start": Number,
        /// The name of a template to place here.
        Put = "put": Text,
        /// The clicks to raise that entity by.
        Lift = "lift": Number,
    }
}
