//! Checks of what a save says. Its hashes show that it is as it was written, but not that Farfield wrote it.
//!
//! They cover what the world takes for granted, and must never refuse a state that a world can reach.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::freezing::Index;
use super::sources::{GENERATED, Recipe};
use super::state::{Stage, State};
use super::{Camera, Entity, Player, World, WorldError};
use crate::content::Scene;
use crate::limits::MAX_SAVED_COUNT;
use crate::physics::{JointId, Link};

/// Refuses a count that couldn't be counted on from.
pub(super) fn check_count(count: u64, what: &str) -> Result<(), WorldError> {
    if count <= MAX_SAVED_COUNT { Ok(()) } else { Err(WorldError::Invalid(format!("it counts {count} {what}"))) }
}

impl Stage {
    pub(super) fn audit(&self, state: &State) -> Result<(), WorldError> {
        self.settings.validate()?;
        for Recipe { scatters, repeats, .. } in self.recipes.values().map(|recipe| &**recipe) {
            let placements = repeats.iter().map(|(_, placement)| placement.clone()).collect();
            Scene { settings: self.settings.clone(), scatters: scatters.clone(), placements, ..Scene::default() }
                .validate()?;
            repeats.iter().try_for_each(|(first, _)| state.check_id(first.0))?;
        }
        let mut spaces = self.recipes.keys().copied().chain(self.levels.iter().map(|level| level.space));
        spaces.try_for_each(|space| state.check_space(space))
    }
}

impl State {
    pub(super) fn audit(&self, stage: &Stage) -> Result<(), WorldError> {
        check_count(self.tick, "ticks")?;
        check_count(self.last_id, "entities")?;
        self.spaces.audit(stage.settings.cell_size)?;
        self.signals.audit()?;
        let cameras = self.players.values().map(Player::camera);
        cameras.filter(|camera| matches!(camera, Camera::Mounted { .. })).try_for_each(Camera::check)
    }

    fn check_id(&self, id: u64) -> Result<(), WorldError> {
        let is_given = id & GENERATED != 0 || (1..=self.last_id).contains(&id);
        if is_given { Ok(()) } else { Err(WorldError::Invalid(format!("nothing was ever given the id #{id}"))) }
    }

    fn check_space(&self, space: SpaceId) -> Result<(), WorldError> {
        self.spaces.get(space).map(drop).ok_or_else(|| WorldError::Invalid(format!("there is no space #{}", space.0)))
    }
}

impl World {
    pub(super) fn audit_entity(&self, entity: &Entity) -> Result<(), WorldError> {
        self.state.check_id(entity.id.0)?;
        self.state.check_space(entity.space)?;
        entity.coast.as_ref().map_or(Ok(()), |coast| self.state.check_space(coast.host))?;
        WorldError::unless(entity.is_housed_in(&self.levels), "an entity is in a room that no level has")
    }

    /// `is_there` says whether an entity is among those that the joint was stored with.
    pub(super) fn audit_joint(
        &self,
        (id, link): (JointId, &Link),
        is_there: impl Fn(EntityId) -> bool,
    ) -> Result<(), WorldError> {
        self.state.check_id(id.0)?;
        WorldError::unless(link.ends().all(is_there), "a joint has lost one of its ends")?;
        WorldError::unless(link.base != Some(link.body), "a joint holds an entity to itself")?;
        WorldError::unless(link.angle_hint.is_finite(), "a joint's angle is not finite")?;
        Ok(link.spec().validate()?)
    }

    pub(super) fn audit_frozen(&self, index: &Index) -> Result<(), WorldError> {
        let mut total = 0_u64;
        for sleeper in index.sleepers() {
            let label = &sleeper.parcel.label;
            self.state.check_space(label.span.space)?;
            WorldError::unless(sleeper.since <= self.state.tick, "a cell froze in a tick that is yet to come")?;
            total = [label.entities, label.set_aside, label.bytes].into_iter().fold(total, u64::saturating_add);
        }
        let counted = index.receipts().map(|(_, receipt)| receipt.counted);
        check_count(counted.fold(total, u64::saturating_add), "frozen entities and bytes")
    }
}
