//! Pathfinding on the navmesh, and sending characters along paths.

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::World;
use crate::state::WorldError;
use crate::systems::navigation;
use crate::systems::navigation::{Agent, Path, PathQuery};

impl World {
    /// Finds a short path on the navmesh, over terrain and fixed entities, whether they are live or frozen. It changes
    /// nothing in the world, and waits for any navmesh tiles that have yet to be baked.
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
        self.navigator().search(&query).map_err(|halt| self.halted(halt))
    }

    /// Sends a character to a point of its own space, at its gait's speed. It finds its own path, and another if it is
    /// blocked. The walk ends with [`Arrived`](crate::world::Event::Arrived) or
    /// [`WalkFailed`](crate::world::Event::WalkFailed), or without an event if the character is sent elsewhere,
    /// [stopped](Self::stop_walking), or steered to move.
    pub fn walk_to(&mut self, id: EntityId, goal: DVec3) -> Result<(), WorldError> {
        self.in_space_of(id)?.walk_to(id, goal)
    }

    /// Ends a character's walk, and has it stand still.
    pub fn stop_walking(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.agent_of(id)?;
        self.with_live([id], |world| {
            navigation::set_route(&mut world.entities, id, None);
            Ok(())
        })
    }

    pub(super) fn agent_of(&self, id: EntityId) -> Result<Agent, WorldError> {
        let refusal = || WorldError::Invalid(format!("entity {id} can't walk; make its body \"character\""));
        self.require(id)?.agent().ok_or_else(refusal)
    }
}
