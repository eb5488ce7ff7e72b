//! Game data for renderers: attributes, which persist, and one-shot events.

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::EntityId;
use super::layout::{open_enum, record};
use super::padding::{padded, padded_text};
use crate::coords::{Cell, SpaceId};
use crate::limits::{MAX_DATUM_BYTES, MAX_DATUM_NAME_BYTES};

/// A dynamically typed value, as held by an attribute or a one-shot event.
///
/// In JSON it is a boolean, an integer, any other number, an array of three numbers, or a string.
#[doc(alias = "Value", alias = "Variant")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a value is true or false, a number, an array of three numbers, or a string")]
#[non_exhaustive]
pub enum Datum {
    /// A boolean.
    Flag(bool),
    /// A signed integer.
    Integer(i64),
    /// A floating-point number.
    Number(f64),
    /// Three numbers. The game defines their meaning, so they are never converted between axes or spaces.
    Vector(DVec3),
    /// Up to [`MAX_DATUM_BYTES`] of UTF-8.
    Text(String),
}

macro_rules! datum_from {
    ($($from:ty => $variant:ident,)*) => {$(
        impl From<$from> for Datum {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

datum_from! {
    bool => Flag,
    i64 => Integer,
    f64 => Number,
    DVec3 => Vector,
    &str => Text,
}

open_enum! {
    /// The type tag of an encoded [`Datum`].
    #[doc(alias = "ValueType")]
    DatumKind(u32) {
        /// There is no value.
        NONE = 0,
        /// An i64 that is 0 or 1.
        FLAG = 1,
        /// An i64.
        INTEGER = 2,
        /// An f64.
        NUMBER = 3,
        /// Three f64.
        VECTOR = 4,
        /// UTF-8.
        TEXT = 5,
    }
}

impl Datum {
    /// Returns the value as an `f64` if it is an integer or a number.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    fn encode(&self) -> Option<(DatumKind, [u8; MAX_DATUM_BYTES])> {
        Some(match self {
            Self::Flag(flag) => (DatumKind::FLAG, padded(&[u8::from(*flag)])?),
            Self::Integer(integer) => (DatumKind::INTEGER, padded(bytes_of(integer))?),
            Self::Number(number) => (DatumKind::NUMBER, padded(bytes_of(number))?),
            Self::Vector(vector) => (DatumKind::VECTOR, padded(bytes_of(vector))?),
            Self::Text(text) => (DatumKind::TEXT, padded(text.as_bytes())?),
        })
    }

    fn decode(kind: DatumKind, bytes: &[u8; MAX_DATUM_BYTES]) -> Option<Self> {
        Some(match kind {
            DatumKind::FLAG => Self::Flag(bytes[0] != 0),
            DatumKind::INTEGER => Self::Integer(pod_read_unaligned(&bytes[..8])),
            DatumKind::NUMBER => Self::Number(pod_read_unaligned(&bytes[..8])),
            DatumKind::VECTOR => Self::Vector(pod_read_unaligned(&bytes[..24])),
            DatumKind::TEXT => Self::Text(padded_text(bytes).into()),
            _ => return None,
        })
    }
}

record! {
    /// A named value on an entity, such as an engine's glow.
    ///
    /// It is in every packet until the game clears it, whether the entity is moving or static. Records are sorted by
    /// entity, and then by name.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Attribute {
        /// The entity that has the attribute.
        pub id: EntityId,
        /// The name, as zero-padded UTF-8.
        pub name: [u8; MAX_DATUM_NAME_BYTES] as Text,
        /// The type of `value`.
        pub kind: DatumKind,
        /// Zero.
        pub reserved: u32,
        /// The encoded value, padded with zeroes.
        pub value: [u8; MAX_DATUM_BYTES] as Datum,
    }
}

impl Attribute {
    /// Creates an attribute. Returns `None` if the name or a text value exceeds the [limits](crate::limits).
    pub fn new(id: EntityId, name: &str, value: &Datum) -> Option<Self> {
        let (kind, value) = value.encode()?;
        Some(Self { id, name: padded(name.as_bytes())?, kind, reserved: 0, value })
    }

    /// Returns the name.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }

    /// Decodes the value. Returns `None` if this version doesn't know its type.
    pub fn value(&self) -> Option<Datum> {
        Datum::decode(self.kind, &self.value)
    }
}

record! {
    /// An event that happened once, such as an explosion.
    ///
    /// Every packet repeats it for [`ONE_SHOT_SECONDS`](crate::limits::ONE_SHOT_SECONDS), so act on each `number` only
    /// once.
    #[doc(alias = "Event")]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct OneShot {
        /// The sequence number, which has no gaps. It is comparable within one timeline, and records are sorted by it.
        pub number: u64,
        /// The first tick whose packet has the event.
        pub tick: u64,
        /// The entity that the event concerns, if any. It may have been removed since.
        pub entity: EntityId,
        /// The cell where the event happened.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// The position, in metres from the cell's corner.
        pub offset: Vec3,
        /// The name, as zero-padded UTF-8.
        pub name: [u8; MAX_DATUM_NAME_BYTES] as Text,
        /// The type of `value`.
        pub kind: DatumKind,
        /// Bit flags: [`PLACED`](Self::PLACED).
        pub flags: u32,
        /// The encoded value, padded with zeroes.
        pub value: [u8; MAX_DATUM_BYTES] as Datum,
    }
}

impl OneShot {
    /// The event has a position. Without this flag, ignore `cell`, `space` and `offset`.
    pub const PLACED: u32 = 1;

    /// Creates an event with no number or position. Returns `None` if the name or a text value exceeds the
    /// [limits](crate::limits).
    pub fn new(name: &str, value: Option<&Datum>) -> Option<Self> {
        let (kind, value) = value.map_or(Some((DatumKind::NONE, [0; MAX_DATUM_BYTES])), Datum::encode)?;
        Some(Self { name: padded(name.as_bytes())?, kind, value, ..Self::zeroed() })
    }

    /// Returns the name.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }

    /// Decodes the value. Returns `None` if there is none, or if this version doesn't know its type.
    pub fn value(&self) -> Option<Datum> {
        Datum::decode(self.kind, &self.value)
    }
}
