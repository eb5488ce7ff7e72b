//! The ids of entities, rooms and players.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::layout::record;

record! {
    /// Identifies an entity. Ids are never reused within a timeline, so a stale id matches nothing.
    ///
    /// In JSON it is a string such as `"#42"`, since not every language reads 64-bit numbers exactly.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct EntityId(pub u64);
}

impl EntityId {
    /// No entity.
    pub const NONE: Self = Self(0);

    /// The bit from which an instance's id numbers the fittings of an entity.
    const FITTING_BIT: u32 = 53;

    /// Returns the id of the instance that draws one of an entity's fittings, such as a wheel.
    #[doc(hidden)]
    pub fn fitting(self, index: usize) -> Self {
        Self(self.0 ^ (index as u64 + 1) << Self::FITTING_BIT)
    }

    /// Returns the entity that an instance with this id belongs to: itself, unless it draws a wheel or a parachute. The
    /// fittings of a generated entity can't be traced back.
    #[must_use]
    pub fn owner(self) -> Self {
        if self.0.leading_zeros() == 0 { self } else { Self(self.0 & ((1 << Self::FITTING_BIT) - 1)) }
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl std::str::FromStr for EntityId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_prefix('#').and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or("an entity's id is # and a whole number, such as #42")
    }
}

impl Serialize for EntityId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for EntityId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

record! {
    /// Identifies a room. Rooms may overlap, so a position alone doesn't determine the room.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
    #[repr(transparent)]
    pub struct RoomId(pub u32);
}

impl RoomId {
    /// The id for anything that is in no room.
    pub const OUTDOORS: Self = Self(0);
}

record! {
    /// Identifies a player. The id is saved with the world, and stays the same across connections.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
    #[repr(transparent)]
    pub struct PlayerId(pub u64);
}

impl PlayerId {
    /// Addresses all players and spectators.
    pub const EVERYONE: Self = Self(0);
}
