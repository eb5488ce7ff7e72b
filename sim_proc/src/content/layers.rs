//! Collision layers: those that a scene or a game chooses, and those that keep rooms apart.

use serde::{Deserialize, Serialize};

use super::Invalid;
use super::level::RoomLayers;
use crate::limits::MAX_LAYER;

/// A set of collision layers. Layer `n` is bit `n`.
///
/// Two entities collide if each is in a layer that the other collides with. Terrain is in layer 0, and
/// collides with all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayerMask(pub u32);

impl LayerMask {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Layer 0 alone, where terrain is, and every entity that says nothing else.
    pub const DEFAULT: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// The set of these layers, each of which must be from 0 to [`MAX_LAYER`].
    pub fn of(layers: impl IntoIterator<Item = u32>) -> Result<Self, Invalid> {
        Self::listed("layers", layers.into_iter().map(i64::from))
    }

    /// The same for the value of `key`.
    pub(crate) fn listed(key: &str, layers: impl IntoIterator<Item = i64>) -> Result<Self, Invalid> {
        layers.into_iter().try_fold(Self::NONE, |mask, layer| {
            if (0..=MAX_LAYER.into()).contains(&layer) {
                return Ok(Self(mask.0 | 1 << layer));
            }
            let problem = format!("has the layer {layer}, which is out of range");
            Err(Invalid::new(key, problem, format!("use layers from 0 to {MAX_LAYER}")))
        })
    }

    /// Whether it has that layer.
    pub fn contains(self, layer: u32) -> bool {
        layer <= MAX_LAYER && self.0 >> layer & 1 != 0
    }

    /// Whether the two have a layer in common.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Its layers, in order.
    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..=MAX_LAYER).filter(move |&layer| self.contains(layer))
    }
}

/// All that decides whether two solids can touch. The low half of each field is its room's, and the high half is
/// a [`LayerMask`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layers {
    pub own: u64,
    pub meets: u64,
}

impl Layers {
    /// Those of terrain.
    pub const OUTDOORS: Self = Self::new(RoomLayers::OUTDOORS, [LayerMask::DEFAULT, LayerMask::ALL]);

    pub const fn new(room: RoomLayers, [layers, collides_with]: [LayerMask; 2]) -> Self {
        Self {
            own: room.own as u64 | (layers.0 as u64) << 32,
            meets: room.meets as u64 | (collides_with.0 as u64) << 32,
        }
    }

    /// Whether each is in a layer that the other meets, in both halves.
    pub fn meet(self, other: Self) -> bool {
        let in_both_halves = |bits: u64| bits as u32 != 0 && bits >> 32 != 0;
        in_both_halves(self.own & other.meets) && in_both_halves(other.own & self.meets)
    }

    /// Whether its room is an alternate that is swapped out.
    pub fn is_hidden(self) -> bool {
        RoomLayers { own: self.own as u32, meets: self.meets as u32 }.is_hidden()
    }
}
