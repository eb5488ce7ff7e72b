//! What stands where. Packets use these records for what moves, and nodes for what is still.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::container::{ensure, within};
use super::section::open_enum;
use super::{BlobId, Container, FormatError, Record, Records};
use crate::coords::{Cell, SpaceId};
use crate::limits::MAX_ASSET_KEY_BYTES;

/// Names an entity. Within one timeline no id is used twice, so a stale one finds nothing.
///
/// In JSON it is a string such as `"#42"`, since not every language reads 64-bit numbers exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct EntityId(pub u64);

impl EntityId {
    /// No entity.
    pub const NONE: Self = Self(0);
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

/// Names a room. Rooms may overlap in space, so a position alone doesn't say which one it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct RoomId(pub u32);

impl RoomId {
    /// In no room.
    pub const OUTDOORS: Self = Self(0);
}

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The least coordinates.
    pub min: Vec3,
    /// The greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, and changes nothing in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box that reaches `radius` from `centre` along every axis.
    #[inline]
    pub fn around(centre: Vec3, radius: f32) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    /// The least box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// What instances look like: the stock art, and a key for renderers that bring their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Look {
    /// A model blob.
    pub model: BlobId,
    /// The author's key, as UTF-8 padded with zeroes.
    pub asset: [u8; MAX_ASSET_KEY_BYTES],
}

impl Look {
    /// A look, unless the key is longer than [`MAX_ASSET_KEY_BYTES`].
    pub fn new(model: BlobId, asset_key: &str) -> Option<Self> {
        let mut asset = [0; MAX_ASSET_KEY_BYTES];
        asset.get_mut(..asset_key.len())?.copy_from_slice(asset_key.as_bytes());
        Some(Self { model, asset })
    }

    /// The author's key, which is empty if they gave none.
    pub fn asset_key(&self) -> &str {
        padded_text(&self.asset)
    }
}

/// The UTF-8 before the first zero or invalid byte.
pub(super) fn padded_text(bytes: &[u8]) -> &str {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    valid.split('\0').next().unwrap_or_default()
}

/// A run of instances whose offsets are from one cell's corner. A cell may have several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// The cell.
    pub cell: Cell,
    /// The space that the cell is in.
    pub space: SpaceId,
    /// The room that the instances are in.
    pub room: RoomId,
    /// The index of its first instance.
    pub first: u32,
    /// How many instances it has.
    pub count: u32,
    /// Holds all that they draw, from the cell's corner. It may reach beyond the cell.
    pub bounds: Bounds,
}

/// One entity, drawn as translation · rotation · scale of its look's model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The entity, or [`EntityId::NONE`] for scenery that stands for none or for many.
    pub id: EntityId,
    /// Metres from the corner of its group's cell.
    pub offset: Vec3,
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Along the model's axes. A negative product mirrors it.
    pub scale: Vec3,
    /// Linear RGBA from 0 to 65,535, which multiplies the material's base colour.
    pub color: [u16; 4],
    /// An index into the same container's looks. An instance whose index is past them isn't drawn.
    pub look: u32,
    /// Changes when the entity jumps. Interpolate only between poses whose counts are equal.
    pub discontinuity: u16,
    /// Zero.
    pub reserved: u16,
}

open_enum! {
    /// How a light spreads.
    LightKind(u16) {
        /// Parallel rays that reach everywhere in the light's space. Always in the packet.
        DIRECTIONAL = 0,
        /// From a point, in all directions.
        POINT = 1,
        /// From a point, in a cone.
        SPOT = 2,
    }
}

/// A light that an entity gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Light {
    /// The entity.
    pub id: EntityId,
    /// Its cell.
    pub cell: Cell,
    /// Its space.
    pub space: SpaceId,
    /// Its room.
    pub room: RoomId,
    /// Metres from the cell's corner.
    pub offset: Vec3,
    /// The unit direction in which the light travels.
    pub direction: Vec3,
    /// Linear RGB, which may exceed 1: the colour of a matt white surface that faces the light, from
    /// one metre away if the light has a place. It falls with the square of distance.
    pub color: Vec3,
    /// Metres at which a point or spot light has faded to nothing.
    pub range: f32,
    /// The cosine of the angle from a spot light's axis within which it is at full strength.
    pub inner_cos: f32,
    /// The cosine of the angle beyond which a spot light gives nothing.
    pub outer_cos: f32,
    /// How it spreads.
    pub kind: LightKind,
    /// As [`Instance::discontinuity`].
    pub discontinuity: u16,
    /// Zero.
    pub reserved: u32,
}

impl Light {
    /// From this `range` on, a point light is a sun: it reaches everywhere, and is always in the packet.
    pub const SUN_RANGE: f32 = 1e8;
}

/// The instances and lights of a packet or node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Contents<'a> {
    /// What the instances look like.
    pub looks: Records<'a, Look>,
    /// The instances' cells. Their runs are in order, don't overlap, and lie within `instances`.
    pub groups: Records<'a, Group>,
    /// The instances, group after group.
    pub instances: Records<'a, Instance>,
    /// The lights.
    pub lights: Records<'a, Light>,
}

impl<'a> Contents<'a> {
    pub(super) fn read(container: &Container<'a>) -> Result<Self, FormatError> {
        let contents = Self {
            looks: container.records()?,
            groups: container.records()?,
            instances: container.records()?,
            lights: container.records()?,
        };
        let mut taken = 0;
        for group in contents.groups.iter() {
            ensure(
                within(group.first, group.count, contents.instances.len()),
                Group::NAME,
                "it runs past the instances",
            )?;
            ensure(group.first >= taken, Group::NAME, "it overlaps the one before")?;
            taken = group.first + group.count;
        }
        Ok(contents)
    }

    /// The instances of one group.
    pub fn instances_of(&self, group: &Group) -> Records<'a, Instance> {
        self.instances.range(group.first, group.count)
    }
}
