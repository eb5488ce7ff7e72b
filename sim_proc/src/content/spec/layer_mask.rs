//! Sets of collision layers.

use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::limits::MAX_LAYER;

/// A set of collision layers. Layer `n` is bit `n`.
///
/// Two entities collide if each is in a layer that the other collides with. Terrain is in layer 0, and
/// collides with all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayerMask(pub u32);

impl LayerMask {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Layer 0 alone, which is the layer of terrain and the default for entities.
    pub const DEFAULT: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// Returns the set of these layers, each of which must be from 0 to [`MAX_LAYER`].
    pub fn of(layers: impl IntoIterator<Item = u32>) -> Result<Self, Invalid> {
        Self::listed("layers", layers.into_iter().map(i64::from))
    }

    /// Like [`of`](Self::of), but reports an error as one in `key`.
    pub(crate) fn listed(key: &str, layers: impl IntoIterator<Item = i64>) -> Result<Self, Invalid> {
        layers.into_iter().try_fold(Self::NONE, |mask, layer| {
            if (0..=MAX_LAYER.into()).contains(&layer) {
                return Ok(Self(mask.0 | 1 << layer));
            }
            let problem = format!("has the layer {layer}, which is out of range");
            Err(Invalid::new(key, problem, format!("use layers from 0 to {MAX_LAYER}")))
        })
    }

    /// Returns whether the set has that layer.
    pub fn contains(self, layer: u32) -> bool {
        layer <= MAX_LAYER && self.0 >> layer & 1 != 0
    }

    /// Returns whether the two sets have a layer in common.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Returns the layers, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..=MAX_LAYER).filter(move |&layer| self.contains(layer))
    }
}
