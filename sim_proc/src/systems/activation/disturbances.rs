//! Wakes the bodies that rested where a collider has appeared or gone, if they are frozen or in another space. The
//! regions wake the rest.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;

use super::Activator;
use crate::content::Extent;
use crate::limits::MAX_UNOBSERVED_BODIES;
use crate::physics::Pose;
use crate::state::{BodyClass, ComponentType, EntityBatch, Halt, LoadMode};

/// Metres from a collider within which a body may have rested on it.
pub(super) const RESTING_GAP: f64 = 0.05;

impl Activator<'_> {
    pub fn wake_disturbed(&mut self) -> Result<(), Halt> {
        let flooded = self.entities.changes.physics.take_flooded_areas();
        flooded.into_iter().for_each(|(space, area)| self.entities.wake_all_in(space, area));
        let (areas, spaces) = (self.entities.changes.physics.take_disturbed_areas(), self.globals.spaces.clone());
        let mut thawed = 0;
        for (space, area) in areas.into_iter().filter(|&(space, _)| spaces.get(space).is_some()) {
            let area = area.grown(RESTING_GAP);
            self.wake_on_wheels(space, area);
            self.thaw_sleepers(space, area, &mut thawed)?;
            for other in
                spaces.is_divided().then(|| spaces.proximity().around(&spaces, space, area)).into_iter().flatten()
            {
                let area = Pose::of_space(&spaces.relate(space, other)).place(area);
                self.entities
                    .solids_of_classes(other, area, &[BodyClass::Asleep])
                    .into_iter()
                    .for_each(|id| self.entities.wake(id));
                self.thaw_sleepers(other, area, &mut thawed)?;
            }
        }
        Ok(())
    }

    /// Wakes the sleepers that stand on wheels, since the solver has no contact for those.
    fn wake_on_wheels(&mut self, space: SpaceId, area: Extent) {
        if self.entities.has_sleepers() && self.entities.with(ComponentType::Equipment).len() > 0 {
            for id in self.entities.solids_of_classes(space, area, &[BodyClass::Asleep]) {
                if self.entities.get(id).is_some_and(|entity| !entity.kind.blueprint.wheels().is_empty()) {
                    self.entities.wake(id);
                }
            }
        }
    }

    /// Thaws the sleeping bodies in `area`, a chunk or a cell at a time so that the budget bounds their memory.
    fn thaw_sleepers(&mut self, space: SpaceId, area: Extent, thawed: &mut usize) -> Result<(), Halt> {
        if self.config.settings.live_radius.is_none() {
            return Ok(());
        }
        let procgen = self.frozen.procgen(space).clone();
        let chunks = Vec::from_iter(self.frozen.chunks_in(space, area).filter(|it| !it.summary.is_inert).cloned());
        let cells = Vec::from_iter(
            procgen.may_make_sleepers().then(|| self.frozen.pristine_near(space, area)).into_iter().flatten(),
        );
        let sleepers = |batch: &EntityBatch| {
            BTreeSet::from_iter(batch.solids_in(area).filter(|it| it.is_dynamic() && it.asleep).map(|it| it.id))
        };
        let stored = chunks.into_iter().map(|chunk| Ok(sleepers(&chunk.open()?.entities)));
        for ids in stored.chain(cells.into_iter().map(|cell| Ok(sleepers(&procgen.fill(cell, LoadMode::Tick))))) {
            let ids = ids?;
            self.thaw_and_wake(&ids)?;
            *thawed += ids.len();
            if *thawed > MAX_UNOBSERVED_BODIES {
                *thawed = 0;
                self.freeze(|_| false)?;
            }
        }
        Ok(())
    }
}
