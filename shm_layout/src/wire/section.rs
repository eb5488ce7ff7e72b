//! The kinds of section, and the record that each holds.

use bytemuck::{Pod, Zeroable};

use super::*;

/// Declares a numbering that later minor versions may extend. A reader must accept any value, so
/// these are integers with named constants and not Rust enums.
macro_rules! open_enum {
    ($(#[$doc:meta])* $name:ident($repr:ty) { $($(#[$value_doc:meta])* $value:ident = $number:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub $repr);

        impl $name {
            $($(#[$value_doc])* pub const $value: Self = Self($number);)*
        }
    };
}
pub(super) use open_enum;

open_enum! {
    /// Whom a section's records concern, so that a gateway can filter a section it doesn't know.
    Scope(u32) {
        /// Everyone.
        WORLD = 0,
        /// One cell: each record starts with a `Cell` and a `SpaceId`.
        CELL = 1,
        /// One entity: each record starts with an `EntityId`.
        ENTITY = 2,
        /// One player: each record starts with a `PlayerId`.
        PLAYER = 3,
    }
}

/// Says which record a section holds. Numbers from 65,536 up are left to users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct SectionKind(pub u32);

/// The element of a section.
pub trait Record: Pod {
    /// The section that holds it.
    const KIND: SectionKind;
    /// Whom it concerns.
    const SCOPE: Scope;
    /// What error messages call it.
    const NAME: &'static str;
}

/// Numbers the sections, and holds each record to its size on the wire.
macro_rules! sections {
    ($($kind:literal: $record:ident, $bytes:literal bytes, $scope:ident;)*) => {
        #[cfg(test)]
        pub(super) fn layouts() -> Vec<(SectionKind, Scope, super::protocol_page::Layout)> {
            vec![$(($record::KIND, $record::SCOPE, super::protocol_page::Layout::of::<$record>($record::NAME)),)*]
        }
    $(
        impl Record for $record {
            const KIND: SectionKind = SectionKind($kind);
            const SCOPE: Scope = Scope::$scope;
            const NAME: &'static str = stringify!($record);
        }
        const _: () = assert!(size_of::<$record>() == $bytes);
    )*

        impl SectionKind {
            /// What this version knows of the record that the section holds.
            #[doc(hidden)]
            pub fn record(self) -> Option<KnownRecord> {
                match self.0 {
                    $($kind => Some(KnownRecord {
                        name: $record::NAME,
                        size: $bytes,
                        debug: |bytes| format!("{:?}", bytemuck::pod_read_unaligned::<$record>(bytes)),
                    }),)*
                    _ => None,
                }
            }
        }
    };
}

/// A kind of record, for tools that print any of them.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct KnownRecord {
    pub name: &'static str,
    pub size: usize,
    /// The `Debug` form of the record that has these `size` bytes.
    pub debug: fn(&[u8]) -> String,
}

sections! {
    1: PacketInfo, 72 bytes, WORLD;
    2: Space, 288 bytes, WORLD;
    3: Environment, 36 bytes, WORLD;
    4: Camera, 128 bytes, PLAYER;
    5: HudText, 128 bytes, PLAYER;
    6: Line, 64 bytes, CELL;
    7: CellStatus, 32 bytes, CELL;

    16: Look, 128 bytes, WORLD;
    17: Group, 64 bytes, CELL;
    18: Instance, 64 bytes, ENTITY;
    19: Light, 96 bytes, ENTITY;
    20: Child, 144 bytes, CELL;
    21: Attribute, 96 bytes, ENTITY;
    22: OneShot, 152 bytes, WORLD;

    24: Interior, 120 bytes, WORLD;
    25: Room, 32 bytes, WORLD;
    26: Portal, 44 bytes, WORLD;
    27: RoomBox, 28 bytes, WORLD;
    28: Overlap, 8 bytes, WORLD;

    32: ModelInfo, 24 bytes, WORLD;
    33: Part, 128 bytes, WORLD;
    34: Material, 392 bytes, WORLD;

    44: Atmosphere, 56 bytes, WORLD;
    45: Starfield, 4 bytes, WORLD;
    46: Playing, 32 bytes, ENTITY;

    48: MeshInfo, 28 bytes, WORLD;
    49: DetailLevel, 12 bytes, WORLD;
    50: VertexIndex, 4 bytes, WORLD;
    51: Position, 12 bytes, WORLD;
    52: Normal, 12 bytes, WORLD;
    53: Uv0, 8 bytes, WORLD;
    54: Uv1, 8 bytes, WORLD;
    55: VertexColor, 8 bytes, WORLD;
    56: Influence, 16 bytes, WORLD;

    64: TextureInfo, 16 bytes, WORLD;
    65: Texel, 4 bytes, WORLD;

    66: Bone, 44 bytes, WORLD;
    67: Joint, 68 bytes, WORLD;
    68: Skin, 16 bytes, WORLD;
    69: Clip, 108 bytes, WORLD;
    70: Track, 16 bytes, WORLD;
    71: Keyframe, 20 bytes, WORLD;
}
