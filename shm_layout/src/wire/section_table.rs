//! The table of all sections: each one's kind number, record, size and scope, and the containers that may hold it.
//!
//! The encoder's section entries, the validation of packets, the search for referenced blobs, `farfield inspect` and
//! the layouts of the JavaScript and Python readers are all derived from it. The protocol page is checked against it.
//!
//! To add a section, declare its struct with `record!` in the file of its subject, and add a row here. Then run
//! `FARFIELD_WRITE_LAYOUTS=1 cargo test -p farfield-shm --lib wire`, which regenerates the layouts and prints the rows
//! that the protocol page lacks.

use super::layout::{FieldType, WireType};
use super::*;

/// The description of one kind of section, for code that handles any of them.
#[derive(Clone, Copy, Debug)]
pub struct SectionLayout {
    /// The number in a container's section table.
    pub kind: SectionKind,
    /// The name of the record.
    pub name: &'static str,
    /// What the records are keyed by.
    pub scope: Scope,
    /// The type of the record, which is a struct unless the record is a single value.
    pub record: FieldType,
    /// The kinds of container that may hold the section.
    pub containers: &'static [ContainerKind],
}

impl SectionLayout {
    /// Looks up a kind of section. Returns `None` if this version doesn't know it.
    pub fn of(kind: SectionKind) -> Option<&'static Self> {
        SECTIONS.iter().find(|section| section.kind == kind)
    }

    /// Iterates over the sections that a kind of container may hold. Their number is the room that an [`Encoder`]
    /// needs in its table.
    pub fn all_in(container: ContainerKind) -> impl Iterator<Item = &'static Self> {
        SECTIONS.iter().filter(move |section| section.containers.contains(&container))
    }
}

/// Implements [`Record`] for each row, and lists the rows in `SECTIONS`. The size is stated so that an accidental
/// change to a published record doesn't compile.
macro_rules! sections {
    ($($kind:literal: $record:ident, $bytes:literal bytes, $scope:ident scope, in $($container:ident),+;)*) => {
        $(
            impl Record for $record {
                const KIND: SectionKind = SectionKind($kind);
                const SCOPE: Scope = Scope::$scope;
                const NAME: &'static str = stringify!($record);
            }
            const _: () = assert!(size_of::<$record>() == $bytes, concat!("the size of ", stringify!($record)));
        )*

        /// Every section that this version knows, sorted by kind.
        pub(super) const SECTIONS: &[SectionLayout] = &[$(
            SectionLayout {
                kind: $record::KIND,
                name: $record::NAME,
                scope: $record::SCOPE,
                record: $record::TYPE,
                containers: &[$(ContainerKind::$container),+],
            },
        )*];
    };
}

sections! {
    1: PacketInfo, 72 bytes, WORLD scope, in PACKET;
    2: Space, 288 bytes, WORLD scope, in PACKET;
    3: Environment, 36 bytes, WORLD scope, in PACKET;
    4: Camera, 128 bytes, PLAYER scope, in PACKET;
    5: HudText, 128 bytes, PLAYER scope, in PACKET;
    6: Line, 64 bytes, CELL scope, in PACKET;
    7: CellStatus, 32 bytes, CELL scope, in PACKET;
    8: PathLeg, 88 bytes, PLAYER scope, in PACKET;

    9: Spheroid, 16 bytes, WORLD scope, in PACKET;
    16: Look, 128 bytes, WORLD scope, in PACKET, NODE;
    17: Group, 64 bytes, CELL scope, in PACKET, NODE;
    18: Instance, 64 bytes, ENTITY scope, in PACKET, NODE;
    19: Light, 96 bytes, ENTITY scope, in PACKET, NODE;
    20: Child, 144 bytes, CELL scope, in NODE;
    21: Attribute, 96 bytes, ENTITY scope, in PACKET;
    22: OneShot, 152 bytes, WORLD scope, in PACKET;

    24: Interior, 120 bytes, WORLD scope, in PACKET;
    25: Room, 32 bytes, WORLD scope, in ROOMS;
    26: Portal, 44 bytes, WORLD scope, in ROOMS;
    27: RoomBox, 28 bytes, WORLD scope, in ROOMS;
    28: Overlap, 8 bytes, WORLD scope, in ROOMS;

    32: ModelInfo, 24 bytes, WORLD scope, in MODEL;
    33: Part, 128 bytes, WORLD scope, in MODEL;
    34: Material, 392 bytes, WORLD scope, in MATERIAL;

    44: Atmosphere, 56 bytes, WORLD scope, in PACKET;
    45: Starfield, 4 bytes, WORLD scope, in PACKET;
    46: Playing, 32 bytes, ENTITY scope, in PACKET;
    47: Water, 112 bytes, WORLD scope, in PACKET;

    48: MeshInfo, 28 bytes, WORLD scope, in MESH;
    49: DetailLevel, 12 bytes, WORLD scope, in MESH;
    50: VertexIndex, 4 bytes, WORLD scope, in MESH;
    51: Position, 12 bytes, WORLD scope, in MESH;
    52: Normal, 12 bytes, WORLD scope, in MESH;
    53: Uv0, 8 bytes, WORLD scope, in MESH;
    54: Uv1, 8 bytes, WORLD scope, in MESH;
    55: VertexColor, 8 bytes, WORLD scope, in MESH;
    56: Influence, 16 bytes, WORLD scope, in MESH;

    57: MorphDelta, 24 bytes, WORLD scope, in MESH;
    64: TextureInfo, 16 bytes, WORLD scope, in TEXTURE;
    65: Texel, 4 bytes, WORLD scope, in TEXTURE;

    66: Bone, 44 bytes, WORLD scope, in MODEL;
    67: Joint, 68 bytes, WORLD scope, in MODEL;
    68: Skin, 16 bytes, WORLD scope, in MODEL;
    69: Clip, 108 bytes, WORLD scope, in MODEL;
    70: Track, 16 bytes, WORLD scope, in MODEL;
    71: Keyframe, 20 bytes, WORLD scope, in MODEL;
    72: Morph, 16 bytes, WORLD scope, in MODEL;
    73: ModelLight, 52 bytes, WORLD scope, in MODEL;
}

const _: () = {
    let mut row = 1;
    while row < SECTIONS.len() {
        assert!(SECTIONS[row - 1].kind.0 < SECTIONS[row].kind.0, "section kinds must be unique and in rising order");
        row += 1;
    }
};
