//! The burns that a pilot means to make, and what they are aiming for.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Component, ComponentContext, SpaceChange};
use crate::limits::{MAX_BURNS, MAX_PREDICTED_SECONDS, MAX_SPEED};
use crate::state::error::WorldError;
use crate::state::range_checks::check_vector;

/// What a [prediction](crate::world::World::predict) takes into account. Nothing flies it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FlightPlan {
    /// In order of time. Those that are past are ignored.
    pub burns: Vec<Burn>,
    /// What to find the closest approach to.
    pub target: Option<Target>,
    /// How far to look ahead. By default the path ends once it has gone round a closed orbit after its last burn.
    pub seconds: Option<f64>,
}

/// A sudden change of velocity, in metres a second.
#[doc(alias("ManeuverNode", "Manoeuvre"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Burn {
    /// The time on the [spaces' clock](crate::world::World::space_clock).
    pub at: f64,
    /// Along the orbit's velocity.
    #[serde(default)]
    pub prograde: f64,
    /// Along its angular momentum.
    #[serde(default)]
    pub normal: f64,
    /// Across both, and away from the mass.
    #[serde(default)]
    pub radial: f64,
}

/// What a flight is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// An entity's centre of mass.
    Entity(EntityId),
    /// A space's origin.
    Space(SpaceId),
}

impl Burn {
    /// The size of the change.
    pub fn delta_v(&self) -> f64 {
        DVec3::new(self.prograde, self.normal, self.radial).length()
    }
}

impl FlightPlan {
    pub(crate) fn check(&self) -> Result<(), WorldError> {
        WorldError::at_most(self.burns.len(), MAX_BURNS, "burns in a plan")?;
        for burn in &self.burns {
            check_vector("a burn", DVec3::new(burn.prograde, burn.normal, burn.radial), MAX_SPEED)?;
            WorldError::unless(burn.at.is_finite(), "a burn's `at` must be a time on the spaces' clock")?;
        }
        WorldError::unless(
            self.burns.is_sorted_by(|a, b| a.at <= b.at),
            "the `burns` are out of order; list them by their `at`",
        )?;
        let is_in_range = self.seconds.is_none_or(|seconds| seconds > 0.0 && seconds <= MAX_PREDICTED_SECONDS);
        WorldError::unless(is_in_range, format!("`seconds` must be positive, and at most {MAX_PREDICTED_SECONDS:e}"))
    }
}

impl Component for Box<FlightPlan> {
    fn change_space(self, _: &SpaceChange) -> Option<Self> {
        Some(self)
    }

    fn validate(&self, _: &ComponentContext<'_>) -> Result<(), WorldError> {
        self.check()
    }
}
