//! What identifies a section: its kind, its scope, and the trait that ties a record type to both.

use bytemuck::{Pod, Zeroable};

use super::layout::{open_enum, record};

open_enum! {
    /// What a section's records are keyed by. It lets a gateway filter a section that it doesn't know.
    Scope(u32) {
        /// The records concern every reader.
        WORLD = 0,
        /// Each record concerns one cell, and starts with a `Cell` and a `SpaceId`.
        CELL = 1,
        /// Each record concerns one entity, and starts with an `EntityId`.
        ENTITY = 2,
        /// Each record concerns one player, and starts with a `PlayerId`.
        PLAYER = 3,
    }
}

impl Scope {
    /// Returns the name that the protocol page and `farfield inspect` use, unless the scope is unknown.
    #[doc(hidden)]
    pub fn name(self) -> Option<&'static str> {
        ["world", "cell", "entity", "player"].get(self.0 as usize).copied()
    }
}

record! {
    /// Identifies the type of record that a section holds. Numbers from 65,536 up are reserved for users.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct SectionKind(pub u32);
}

/// A fixed-size element of a section.
pub trait Record: Pod {
    /// The kind of section that holds these records.
    const KIND: SectionKind;
    /// What the records are keyed by.
    const SCOPE: Scope;
    /// The record's name in error messages.
    const NAME: &'static str;
}
