//! The Kepler orbit of a body that is coasting ("on rails"), and so is not in the solver.

use farfield_shm::coords::SpaceId;
use serde::Serialize;

use super::{Component, ComponentContext, SpaceChange};
use crate::state::error::WorldError;
use crate::state::spaces::KeplerTrajectory;

/// The orbit of a body's centre of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct KeplerOrbit {
    /// The declared space that the orbit is given in.
    pub host: SpaceId,
    pub trajectory: KeplerTrajectory,
    /// The time on the spaces' clock at which the body comes down to the planet, if it does.
    pub lands_at: Option<f64>,
}

impl Component for Box<KeplerOrbit> {
    fn change_space(self, change: &SpaceChange) -> Option<Self> {
        change.keeps_declared_space.then_some(self)
    }

    fn validate(&self, context: &ComponentContext<'_>) -> Result<(), WorldError> {
        context.spaces.check_exists(self.host)
    }
}
