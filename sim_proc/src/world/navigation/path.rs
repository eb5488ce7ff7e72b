//! Asking for a path.

use std::fmt;

use farfield_shm::coords::SpaceId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::limits::MAX_PATH_METRES;
use crate::world::api::check_point;
use crate::world::{World, WorldError};

/// A question for [`World::find_path`].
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
    /// Metres beyond which no way is tried. The less it is, the sooner a hopeless search ends.
    pub max_length: f64,
}

impl PathQuery {
    /// Asks for the stock character's way between two points of the root.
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

    /// The same question in another space.
    #[must_use]
    pub fn in_space(self, space: SpaceId) -> Self {
        Self { space, ..self }
    }

    /// The same question for another agent.
    #[must_use]
    pub fn by(self, agent: Agent) -> Self {
        Self { agent, ..self }
    }

    /// The same question, with another [`snap`](Self::snap).
    #[must_use]
    pub fn snapping(self, metres: f64) -> Self {
        Self { snap: Some(metres), ..self }
    }

    /// The same question, with another [`max_length`](Self::max_length).
    #[must_use]
    pub fn within(self, metres: f64) -> Self {
        Self { max_length: metres, ..self }
    }

    pub(super) fn validate(&self) -> Result<(), WorldError> {
        check_point("the path's start", self.from)?;
        check_point("the path's goal", self.to)?;
        WorldError::unless(self.snap.is_none_or(|snap| snap > 0.0), "a path's snap must be more than 0 m")?;
        let rule = format!("a path's max_length must be from 0 to {MAX_PATH_METRES} m");
        WorldError::unless((0.0..=MAX_PATH_METRES).contains(&self.max_length), rule)?;
        self.agent.validate()
    }
}

/// A way over the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Path {
    /// Points on the ground, from the start on, between which the way is straight. If it falls short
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

/// Why a path or a walk doesn't reach its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shortfall {
    /// There is nowhere to stand near the start.
    StartOffMesh,
    /// There is nowhere to stand near the goal.
    GoalOffMesh,
    /// No way leads there.
    Unreachable,
    /// The search came to one of its limits first.
    TooFar,
    /// Something that paths take no account of, such as a body or a crowd, stayed in a character's way.
    Blocked,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StartOffMesh => "there is nowhere to stand near the start",
            Self::GoalOffMesh => "there is nowhere to stand near the goal",
            Self::Unreachable => "no way leads to the goal",
            Self::TooFar => "no way to the goal was found within the search's limits",
            Self::Blocked => "something stayed in the way",
        })
    }
}

impl World {
    /// Finds a short way over terrain and fixed entities, whether they are live or frozen. It changes
    /// nothing in the world, and waits for any tiles of the navigation mesh that have yet to be made.
    ///
    /// ```
    /// use farfield_sim::content::{Scene, Spawn};
    /// use farfield_sim::world::{GameKind, PathQuery, Simulation};
    ///
    /// let mut simulation = Simulation::new(&Scene::default(), GameKind::of::<()>(), 0)?;
    /// let world = simulation.world_mut();
    /// world.spawn(Spawn::cuboid([30.0, 1.0, 30.0]).at([4e7, -0.5, 0.0]))?;
    /// world.spawn(Spawn::cuboid([1.0, 3.0, 10.0]).at([4e7, 1.5, 0.0]))?;
    /// let path = world.find_path(PathQuery::new([4e7 - 5.0, 0.0, 0.0], [4e7 + 5.0, 0.0, 0.0]))?;
    /// assert!(path.shortfall.is_none() && path.length() > 14.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the query breaks a rule, or needs a stored cell that can't be read. The second also halts
    /// the tick, since the game has been told something that a replay wouldn't tell it.
    pub fn find_path(&mut self, query: PathQuery) -> Result<Path, WorldError> {
        query.validate()?;
        self.resolve(&query.space.into())?;
        self.search(&query).map_err(|halt| WorldError::Invalid(self.halt.insert(halt).to_string()))
    }

    /// The same for someone outside the simulation, whose questions never halt it.
    pub(crate) fn ask_for_path(&mut self, query: PathQuery) -> Result<Path, WorldError> {
        query.validate()?;
        self.resolve(&query.space.into())?;
        self.search(&query).map_err(|halt| WorldError::Invalid(halt.to_string()))
    }
}
