//! Components that hold a value which a game has set on one entity: its data, mass properties and collision filter.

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
