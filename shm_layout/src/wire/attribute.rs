//! What a game tells renderers beside poses: lasting attributes, and one-shot events.

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::EntityId;
use super::instance::padded_text;
use super::section::open_enum;
use crate::coords::{Cell, SpaceId};
use crate::limits::{MAX_DATUM_BYTES, MAX_DATUM_NAME_BYTES};

/// The value of an attribute or of a one-shot event. In JSON it is a boolean, a whole number, any
/// other number, an array of three numbers, or a string.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a value is true or false, a number, an array of three numbers, or a string")]
#[non_exhaustive]
pub enum Datum {
    /// On or off.
    Flag(bool),
    /// A count or a code.
    Integer(i64),
    /// An amount.
    Number(f64),
    /// Three numbers. Their meaning is the game's, so no change of axes or space applies to them.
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
    /// How to read the bytes of a [`Datum`].
    DatumKind(u32) {
        /// There is none.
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
    /// Its amount, if it is a number of either kind.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    fn pack(&self) -> Option<(DatumKind, [u8; MAX_DATUM_BYTES])> {
        Some(match self {
            Self::Flag(flag) => (DatumKind::FLAG, padded(&[u8::from(*flag)])?),
            Self::Integer(integer) => (DatumKind::INTEGER, padded(bytes_of(integer))?),
            Self::Number(number) => (DatumKind::NUMBER, padded(bytes_of(number))?),
            Self::Vector(vector) => (DatumKind::VECTOR, padded(bytes_of(vector))?),
            Self::Text(text) => (DatumKind::TEXT, padded(text.as_bytes())?),
        })
    }

    fn unpack(kind: DatumKind, bytes: &[u8; MAX_DATUM_BYTES]) -> Option<Self> {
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

fn padded<const N: usize>(bytes: &[u8]) -> Option<[u8; N]> {
    let mut field = [0; N];
    field.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(field)
}

/// A named value on an entity, such as an engine's glow. It is in every packet until the game clears
/// it, whether the entity moves or is still. Records are in order of entity, and then of name.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Attribute {
    /// The entity.
    pub id: EntityId,
    /// UTF-8, padded with zeroes.
    pub name: [u8; MAX_DATUM_NAME_BYTES],
    /// How to read `value`.
    pub kind: DatumKind,
    /// Zero.
    pub reserved: u32,
    /// Padded with zeroes.
    pub value: [u8; MAX_DATUM_BYTES],
}

impl Attribute {
    /// An attribute, unless its name or its text is past the [limits](crate::limits).
    pub fn new(id: EntityId, name: &str, value: &Datum) -> Option<Self> {
        let (kind, value) = value.pack()?;
        Some(Self { id, name: padded(name.as_bytes())?, kind, reserved: 0, value })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }

    /// Its value, if it is of a kind that this version knows.
    pub fn value(&self) -> Option<Datum> {
        Datum::unpack(self.kind, &self.value)
    }
}

/// Something that happened once, such as an explosion. It is repeated in every packet for
/// [`ONE_SHOT_SECONDS`](crate::limits::ONE_SHOT_SECONDS), so act on each number once.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct OneShot {
    /// It counts a world's events without gaps. Numbers compare within one timeline, and records are in their order.
    pub number: u64,
    /// The first tick that shows it.
    pub tick: u64,
    /// The entity that it concerns, if any. That may be gone by now.
    pub entity: EntityId,
    /// The cell where it happened.
    pub cell: Cell,
    /// That cell's space.
    pub space: SpaceId,
    /// Metres from the cell's corner.
    pub offset: Vec3,
    /// UTF-8, padded with zeroes.
    pub name: [u8; MAX_DATUM_NAME_BYTES],
    /// How to read `value`.
    pub kind: DatumKind,
    /// [`PLACED`](Self::PLACED).
    pub flags: u32,
    /// Padded with zeroes.
    pub value: [u8; MAX_DATUM_BYTES],
}

impl OneShot {
    /// It happened at a place. Without this, `cell`, `space` and `offset` mean nothing.
    pub const PLACED: u32 = 1;

    /// An event with no number or place yet, unless its name or its text is past the [limits](crate::limits).
    pub fn new(name: &str, value: Option<&Datum>) -> Option<Self> {
        let (kind, value) = value.map_or(Some((DatumKind::NONE, [0; MAX_DATUM_BYTES])), Datum::pack)?;
        Some(Self { name: padded(name.as_bytes())?, kind, value, ..Self::zeroed() })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }

    /// Its value, if it has one of a kind that this version knows.
    pub fn value(&self) -> Option<Datum> {
        Datum::unpack(self.kind, &self.value)
    }
}
