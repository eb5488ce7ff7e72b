//! The attachment of one entity to another, which it follows.

use farfield_shm::wire::EntityId;
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::physics::Pose;
use crate::state::error::WorldError;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Attached {
    pub parent: EntityId,
    /// The entity's pose in its parent's axes.
    pub local: Pose,
}

impl Component for Box<Attached> {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        let is_sound = self.local.position.is_finite() && self.local.rotation.is_finite();
        WorldError::unless(is_sound, "an attached entity's pose is not finite")
    }
}
