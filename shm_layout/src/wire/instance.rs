//! Instances, their appearance and their grouping by cell. Packets use these records for moving content, and nodes
//! use them for static content.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::container::{ensure, within};
use super::layout::record;
use super::padding::{padded, padded_text};
use super::{BlobId, Bounds, Container, EntityId, FormatError, Light, Record, Records, RoomId};
use crate::coords::{Cell, SpaceId};
use crate::limits::MAX_ASSET_KEY_BYTES;

record! {
    /// The appearance of instances: a model, and an asset key for renderers that supply their own art.
    #[doc(alias = "Appearance")]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(C)]
    pub struct Look {
        /// The model blob.
        pub model: BlobId,
        /// The asset key that the scene's author gave, as zero-padded UTF-8.
        pub asset: [u8; MAX_ASSET_KEY_BYTES] as Text,
    }
}

impl Look {
    /// Creates a look. Returns `None` if the key is longer than [`MAX_ASSET_KEY_BYTES`].
    pub fn new(model: BlobId, asset_key: &str) -> Option<Self> {
        Some(Self { model, asset: padded(asset_key.as_bytes())? })
    }

    /// Returns the asset key, which is empty if the author gave none.
    pub fn asset_key(&self) -> &str {
        padded_text(&self.asset)
    }
}

record! {
    /// A range of instances that are positioned relative to one cell's corner. A cell may have several groups.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Group {
        /// The cell.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// The room that the instances are in.
        pub room: RoomId,
        /// The index of the first instance.
        pub first: u32,
        /// The number of instances.
        pub count: u32,
        /// The bounding box of all the instances, relative to the cell's corner. It may extend beyond the cell.
        pub bounds: Bounds,
    }
}

record! {
    /// One drawn copy of a look's model. Its transform is translation · rotation · scale.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Instance {
        /// The entity, or [`EntityId::NONE`] for scenery that represents no entity or several.
        pub id: EntityId,
        /// The position, in metres from the corner of the group's cell.
        pub offset: Vec3,
        /// A unit quaternion: x, y, z, w.
        pub rotation: [f32; 4],
        /// The scale along the model's axes. The model is mirrored if the product is negative.
        pub scale: Vec3,
        /// Linear RGBA from 0 to 65,535, which multiplies the material's base colour.
        pub color: [u16; 4],
        /// An index into the same container's looks. The instance isn't drawn if the index is out of range.
        pub look: u32,
        /// A counter that changes when the entity teleports. Interpolate only between poses whose counters are equal.
        pub discontinuity: u16,
        /// Zero.
        pub reserved: u16,
    }
}

/// The instances and lights of a packet or node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Contents<'a> {
    /// The appearances that the instances refer to.
    pub looks: Records<'a, Look>,
    /// The groups. Their ranges are sorted, don't overlap, and lie within `instances`.
    pub groups: Records<'a, Group>,
    /// The instances, ordered by group.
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
        let mut previous_end = 0;
        for group in contents.groups.iter() {
            ensure(
                within(group.first, group.count, contents.instances.len()),
                Group::NAME,
                "it runs past the instances",
            )?;
            ensure(group.first >= previous_end, Group::NAME, "it overlaps the one before")?;
            previous_end = group.first + group.count;
        }
        Ok(contents)
    }

    /// Returns the instances of one group.
    pub fn instances_of(&self, group: &Group) -> Records<'a, Instance> {
        self.instances.range(group.first, group.count)
    }
}
