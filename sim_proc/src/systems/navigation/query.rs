//! A path query and its result.

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::limits::MAX_PATH_METRES;
use crate::state::{Shortfall, WorldError, check_point};

/// A path query for [`World::find_path`](crate::world::World::find_path).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathQuery {
    /// The space that it lies in.
    pub space: SpaceId,
    /// Where the path starts.
    pub from: DVec3,
    /// Where it should end.
    pub to: DVec3,
    /// Who will walk it.
    pub agent: Agent,
    /// Metres within which each end is moved to the nearest place to stand, up to a tile's side. A
    /// floor above the end counts as twice as far. The default is twice the agent's height.
    pub snap: Option<f64>,
    /// The longest path to try, in metres. A lower value ends a hopeless search sooner.
    pub max_length: f64,
}

impl PathQuery {
    /// A query for the stock character's path between two points of the root space.
    pub fn new(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Self {
        Self {
            space: SpaceId::ROOT,
            from: from.into(),
            to: to.into(),
            agent: Agent::default(),
            snap: None,
            max_length: MAX_PATH_METRES,
        }
    }

    /// The same query in another space.
    #[must_use]
    pub fn in_space(self, space: SpaceId) -> Self {
        Self { space, ..self }
    }

    /// The same query for another agent.
    #[must_use]
    pub fn by(self, agent: Agent) -> Self {
        Self { agent, ..self }
    }

    /// The same query, with another [`snap`](Self::snap).
    #[must_use]
    pub fn snapping(self, metres: f64) -> Self {
        Self { snap: Some(metres), ..self }
    }

    /// The same query, with another [`max_length`](Self::max_length).
    #[must_use]
    pub fn within(self, metres: f64) -> Self {
        Self { max_length: metres, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), WorldError> {
        check_point("the path's start", self.from)?;
        check_point("the path's goal", self.to)?;
        WorldError::unless(self.snap.is_none_or(|snap| snap > 0.0), "a path's snap must be more than 0 m")?;
        let rule = format!("a path's max_length must be from 0 to {MAX_PATH_METRES} m");
        WorldError::unless((0.0..=MAX_PATH_METRES).contains(&self.max_length), rule)?;
        self.agent.validate()
    }
}

/// A path over the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Path {
    /// Points on the ground, from the start on, between which the path is straight. If it falls short
    /// they lead as near to the goal as the search came, and there are none if it never began.
    pub points: Vec<DVec3>,
    /// Why it doesn't reach the goal, unless it does.
    pub shortfall: Option<Shortfall>,
}

impl Path {
    /// In metres.
    pub fn length(&self) -> f64 {
        self.points.windows(2).fold(0.0, |metres, pair| metres + pair[0].distance(pair[1]))
    }
}
