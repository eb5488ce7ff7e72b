//! Predicted paths and flight plans.

use farfield_shm::wire::EntityId;

use super::World;
use crate::state::{FlightPlan, Target, WorldError};
use crate::systems::coasting::{self, Prediction};

impl World {
    /// Where an entity will go under gravity and the burns of a plan, through every space on its way. One that is aboard
    /// a ship goes with that.
    pub fn predict(&mut self, id: EntityId, plan: &FlightPlan) -> Result<Prediction, WorldError> {
        self.check_plan(plan)?;
        self.while_live(id, |world| coasting::predict(&world.space_update(), id, plan))
    }

    /// Keeps a plan with an entity, or takes it away. Renderers draw its path: for the player whose entity it is, or
    /// else for everyone.
    pub fn set_flight_plan(&mut self, id: EntityId, plan: Option<FlightPlan>) -> Result<(), WorldError> {
        plan.iter().try_for_each(|plan| self.check_plan(plan))?;
        self.edit_entity(id, |entity| entity.components.flight_plan = plan.map(Box::new))
    }

    /// The plan that an entity has been given.
    pub fn flight_plan(&self, id: EntityId) -> Option<&FlightPlan> {
        self.entity(id)?.entity.components.flight_plan.as_deref()
    }

    /// The path of a live entity under its own plan, if it has a path. A frozen target that can't be read is left out.
    pub(crate) fn shown_prediction(&mut self, id: EntityId) -> Option<Prediction> {
        let plan = self.entities.get(id)?.components.flight_plan.as_deref().cloned().unwrap_or_default();
        coasting::predict(&self.space_update(), id, &plan).ok()
    }

    fn check_plan(&self, plan: &FlightPlan) -> Result<(), WorldError> {
        match plan.target {
            Some(Target::Entity(id)) => self.require(id).map(drop)?,
            Some(Target::Space(space)) => self.globals.spaces.check_exists(space)?,
            None => {}
        }
        plan.check()
    }
}
