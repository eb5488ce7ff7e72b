//! The force and torque that a game applies to a body for one tick.

use glam::DVec3;
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::state::error::WorldError;

/// The sum of what has been applied since the last tick, in the space's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct ExternalForce {
    /// In newtons, through the centre of mass.
    pub force: DVec3,
    /// In newton-metres.
    pub torque: DVec3,
}

impl Component for Box<ExternalForce> {
    fn change_space(mut self, SpaceChange { relation, .. }: &SpaceChange) -> Option<Self> {
        *self = ExternalForce { force: relation.direction(self.force), torque: relation.direction(self.torque) };
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        Ok(())
    }
}
