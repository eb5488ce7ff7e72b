//! The state of a body that is coasting ("on rails"), and so is not in the solver.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::physics::Motion;
use crate::state::error::WorldError;
use crate::state::spaces::KeplerTrajectory;

/// The orbit of the centre of mass of a group of bodies that coast as one. Each of them has a copy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct KeplerOrbit {
    /// The declared space that the orbit is given in.
    pub host: SpaceId,
    /// Under thrust or drag it is begun again after each step of their integration.
    pub trajectory: KeplerTrajectory,
    /// The time on the spaces' clock at which the group comes down to the planet, if it has no thrust and does.
    pub lands_at: Option<f64>,
    /// A body from a save of format 1 may lack this, and then starts to coast afresh.
    pub place: Option<PlaceInGroup>,
}

/// One body's part in a coasting group. The group's axes are those of its leader.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct PlaceInGroup {
    /// The member with the least id.
    pub leader: EntityId,
    /// The group's mass, with all that is aboard. If that changes, the group starts to coast afresh.
    pub kilograms: f64,
    /// The body's pose from the group's centre of mass, and how it moved against the rest when they began to coast.
    pub motion: Motion,
}

impl Component for Box<KeplerOrbit> {
    fn change_space(self, change: &SpaceChange) -> Option<Self> {
        change.keeps_declared_space.then_some(self)
    }

    fn validate(&self, context: &ComponentContext<'_>) -> Result<(), WorldError> {
        context.spaces.check_exists(self.host)
    }
}
