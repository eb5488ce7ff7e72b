//! Components that hold a value which a game has set on one entity: its data and values, mass properties and collision
//! filter, and whether it is an observer.

use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Component, ComponentContext, SpaceChange};
use crate::content::{LayerMask, MassProperties};
use crate::state::error::WorldError;
use crate::state::game_data::GameData;

impl Component for GameData {
    fn digest(&self) -> u64 {
        self.digest
    }

    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}

/// Replaces the mass properties of the entity's kind, at any scale. They are in the entity's own axes.
impl Component for Box<MassProperties> {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    /// They are checked as the entity is decoded, since a frozen entity's collider is built from them too.
    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}

/// The layers that the entity is in, and those that it collides with, in place of its kind's.
impl Component for [LayerMask; 2] {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}

/// Whether the entity is an observer, in place of what its kind says.
impl Component for bool {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}

/// A game's values on the entity, by their keys.
pub(crate) type Values = Arc<BTreeMap<String, GameData>>;

impl Component for Values {
    fn digest(&self) -> u64 {
        self.iter().map(|(key, value)| xxh3_64_with_seed(key.as_bytes(), value.digest)).fold(0, u64::wrapping_add)
    }

    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}
