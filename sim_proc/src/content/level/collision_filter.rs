//! Collision filters, which combine an entity's layers with the layers that keep overlapping rooms apart.

use serde::{Deserialize, Serialize};

use crate::content::LayerMask;

/// A collision filter. In each field, the low half is the room's layers and the high half is a [`LayerMask`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CollisionFilter {
    #[serde(rename = "own")]
    pub own: u64,
    #[serde(rename = "meets")]
    pub meets: u64,
}

impl CollisionFilter {
    /// The filter of terrain.
    pub const OUTDOORS: Self = Self::new(RoomLayers::OUTDOORS, [LayerMask::DEFAULT, LayerMask::ALL]);

    pub const fn new(room: RoomLayers, [layers, collides_with]: [LayerMask; 2]) -> Self {
        Self {
            own: room.own as u64 | (layers.0 as u64) << 32,
            meets: room.meets as u64 | (collides_with.0 as u64) << 32,
        }
    }

    /// Returns whether two colliders can touch: in both halves, each is in a layer that the other meets.
    pub fn meet(self, other: Self) -> bool {
        let in_both_halves = |bits: u64| bits as u32 != 0 && bits >> 32 != 0;
        in_both_halves(self.own & other.meets) && in_both_halves(other.own & self.meets)
    }

    /// Returns whether the room is an alternate that is swapped out.
    pub fn is_hidden(self) -> bool {
        RoomLayers { own: self.own as u32, meets: self.meets as u32 }.is_hidden()
    }
}

/// A room's collision layer and mask. Two rooms' colliders can touch if each is in a layer that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RoomLayers {
    /// The room's layer, as a single bit.
    #[serde(rename = "own")]
    pub own: u32,
    #[serde(rename = "meets")]
    pub meets: u32,
}

impl RoomLayers {
    pub const OUTDOORS: Self = Self { own: 1, meets: !Self::HIDDEN.own };
    pub(super) const HIDDEN: Self = Self { own: 1 << 1, meets: 1 << 1 };
    /// The layer of every room that overlaps no other. Overlapping rooms share the bits above it.
    pub(super) const PLAIN: u32 = 1 << 2;

    pub fn meet(self, other: Self) -> bool {
        self.own & other.meets != 0 && other.own & self.meets != 0
    }

    pub fn is_hidden(self) -> bool {
        self == Self::HIDDEN
    }
}
