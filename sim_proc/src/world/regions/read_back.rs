//! Records where a tick has taken each entity.
//!
//! Every body that is awake comes through here in every tick, just after the solver has emptied the caches. Nearly
//! all of them have only moved a little. So all threads find those and hash them, and leave one only the writing.

use farfield_shm::wire::EntityId;
use rayon::prelude::*;

use super::RegionId;
use crate::content::Body;
use crate::limits::{MAX_COORDINATE, MAX_FALL};
use crate::physics::{Motion, Moved};
use crate::world::entities::Shift;
use crate::world::{Entity, Event, World};

/// The fewest bodies that are worth handing to another thread.
const MIN_SHARE: usize = 256;

impl World {
    pub(super) fn read_back(&mut self, regions: &[RegionId]) {
        let lists: Vec<_> = regions.iter().map(|&id| self.regions.territory(id).region.take_moved()).collect();
        let all: Vec<&Moved> = lists.iter().flatten().collect();
        let shifts: Vec<_> = all.par_iter().with_min_len(MIN_SHARE).map(|moved| self.as_shift(moved)).collect();
        for (&Moved { tag, motion, asleep, is_lost }, shift) in all.into_iter().zip(shifts) {
            let (id, motion) = (EntityId(tag), Motion::from(motion));
            if let Some(shift) = shift {
                self.live.shift(shift, &motion);
            } else if self.live.get(id).is_some_and(|entity| entity.kind.blueprint.body != Body::Character) {
                self.place(id, (!is_lost).then_some(motion), asleep);
            }
        }
        regions.iter().zip(lists).for_each(|(&id, list)| self.regions.territory(id).region.recycle(list));
    }

    /// The change of motion, if [`place`](Self::place) would do nothing else.
    fn as_shift(&self, Moved { tag, motion, asleep, is_lost }: &Moved) -> Option<Shift> {
        let (id, motion) = (&EntityId(*tag), &Motion::from(*motion));
        let (member, (shift, resident)) = (self.regions.members.get(id)?, self.live.plan_shift(*id, motion)?);
        let entity = &resident.entity;
        let is_all = !is_lost
            && *asleep == entity.asleep
            && entity.kind.blueprint.body != Body::Character
            && self.levels.is_empty()
            && self.is_sensible(entity, motion)
            && member.reach == self.reach_with(resident, motion);
        is_all.then_some(shift)
    }

    /// Records an entity's motion, or sets it aside if that is nowhere sensible.
    pub(in crate::world) fn place(&mut self, id: EntityId, motion: Option<Motion>, asleep: bool) {
        let Some(entity) = self.live.get(id) else { return };
        let (before, was_asleep) = (entity.position(), entity.asleep);
        let Some(motion) = motion.filter(|motion| self.is_sensible(entity, motion)) else {
            return self.set_aside(id);
        };
        match self.live.plan_shift(id, &motion).filter(|_| asleep == was_asleep) {
            Some((shift, _)) => self.live.shift(shift, &motion),
            None => _ = self.live.edit(id, |entity, _| (entity.motion, entity.asleep) = (motion, asleep)),
        }
        if !self.levels.is_empty() {
            self.track(id, before);
        }
        let reach = || self.live.resident(id).map(|resident| self.reach_of(resident));
        if self.regions.members.get(&id).is_some_and(|member| Some(member.reach) != reach()) {
            self.regions.pending.reaches.insert(id);
        }
    }

    fn is_sensible(&self, entity: &Entity, motion: &Motion) -> bool {
        let (space, position) = (&self.state.spaces[entity.space], motion.pose.position);
        motion.is_finite()
            && position.abs().max_element() <= MAX_COORDINATE
            && space.depth_of(position) <= space.deepest + MAX_FALL
    }

    fn set_aside(&mut self, id: EntityId) {
        let was_news = self.live.edit(id, |entity, _| {
            entity.motion = Motion { pose: entity.pose(), ..Motion::default() };
            (entity.load, entity.coast) = (None, None);
            !std::mem::replace(&mut entity.set_aside, true)
        });
        if was_news == Some(true) {
            self.regions.pending.entities.insert(id);
            self.state.events.push(Event::SetAside { entity: id });
        }
    }
}
