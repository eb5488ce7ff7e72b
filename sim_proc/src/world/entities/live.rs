//! The table of live entities.
//!
//! Every change goes through it, so it keeps what is derived from them up to date at a cost that
//! follows the changes. Slots depend on history, and nothing that a tick computes may depend on them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::EntityId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entity::digest_with;
use super::homes::Homes;
use super::news::News;
use super::places::{Places, Sort};
use super::{Entity, IdMap, Resident};
use crate::content::{Extent, MassProperties};
use crate::physics::{Motion, Probe, Solid};
use crate::world::Span;

/// A [planned](Live::plan_shift) change of motion.
#[derive(Clone, Copy)]
pub(crate) struct Shift {
    slot: u32,
    digest: u64,
    sort: Sort,
}

#[derive(Debug, Default)]
pub(crate) struct Live {
    cell_size: CellSize,
    slots: Vec<Option<Resident>>,
    free: Vec<u32>,
    by_id: IdMap<u32>,
    names: BTreeMap<Arc<str>, EntityId>,
    digest: u64,
    set_aside: u64,
    sleepers: usize,
    observers: BTreeSet<EntityId>,
    driven: BTreeSet<EntityId>,
    homes: Homes,
    /// For each space that has a live entity.
    places: FxHashMap<SpaceId, Places>,
    pub news: News,
    undo: Option<Undo>,
}

/// What is kept while changes may yet be undone.
#[derive(Debug, Default)]
struct Undo {
    /// Each entity as it was before it was first touched.
    before: Vec<(EntityId, Option<Entity>)>,
    touched: FxHashSet<EntityId>,
}

impl Live {
    pub fn new(cell_size: CellSize) -> Self {
        Self { cell_size, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    /// The sum of the entities' digests.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn set_aside(&self) -> u64 {
        self.set_aside
    }

    pub fn resident(&self, id: EntityId) -> Option<&Resident> {
        self.slots[*self.by_id.get(&id)? as usize].as_ref()
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.resident(id).map(|resident| &resident.entity)
    }

    pub fn named(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = &Resident> {
        self.slots.iter().flatten()
    }

    pub fn has_any_in(&self, space: SpaceId) -> bool {
        self.places.contains_key(&space)
    }

    /// The entities of one space, in order of id.
    pub fn in_space(&self, space: SpaceId) -> Vec<EntityId> {
        let slots = self.places.get(&space).into_iter().flat_map(Places::slots);
        let mut found: Vec<_> = slots.filter_map(|slot| Some(self.in_slot(slot)?.id)).collect();
        found.sort_unstable();
        found
    }

    pub fn observers(&self) -> impl Iterator<Item = EntityId> {
        self.observers.iter().copied()
    }

    /// The entities that are [driven](Entity::is_driven), in order of id.
    pub fn driven(&self) -> impl Iterator<Item = EntityId> {
        self.driven.iter().copied()
    }

    /// In order of id.
    pub fn coasting(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.homes.coasting.iter().copied()
    }

    /// Every span that is some entity's home.
    pub fn homes(&self) -> impl Iterator<Item = Span> {
        self.homes.residents.keys().copied()
    }

    pub fn at_home(&self, home: Span) -> impl Iterator<Item = EntityId> {
        self.homes.residents.get(&home).into_iter().flatten().copied()
    }

    pub fn take_has_new_home(&mut self) -> bool {
        std::mem::take(&mut self.homes.has_new)
    }

    pub fn insert(&mut self, entity: Entity) {
        let id = entity.id;
        self.remember(id);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let (seat, home) = (self.places.entry(entity.space).or_default().seat(slot), entity.home(self.cell_size));
        let resident = Resident::new(entity, home, seat);
        let entity = &resident.entity;
        self.by_id.insert(id, slot);
        self.names.extend(entity.name.clone().map(|name| (name, id)));
        self.observers.extend(entity.kind.blueprint.observer.then_some(id));
        self.driven.extend(entity.is_driven().then_some(id));
        self.digest = self.digest.wrapping_add(resident.digest);
        self.set_aside += u64::from(entity.set_aside);
        self.homes.move_in(id, entity.coast.is_none().then_some(home));
        self.sleepers += usize::from(entity.asleep);
        self.mark((entity.space, seat), &[Sort::of(entity)]);
        self.news.change(slot, entity.pose());
        self.slots[slot as usize] = Some(resident);
    }

    pub fn remove(&mut self, id: EntityId) -> Option<Entity> {
        self.remember(id);
        let slot = self.by_id.remove(&id)?;
        let Resident { entity, digest, home, seat, .. } = self.slots[slot as usize].take()?;
        self.free.push(slot);
        if let Some(name) = &entity.name {
            self.names.remove(name);
        }
        self.observers.remove(&id);
        self.driven.remove(&id);
        self.digest = self.digest.wrapping_sub(digest);
        self.set_aside -= u64::from(entity.set_aside);
        self.homes.move_out(id, entity.coast.is_none().then_some(home));
        self.sleepers -= usize::from(entity.asleep);
        self.mark((entity.space, seat), &[Sort::of(&entity)]);
        self.news.change(slot, entity.pose());
        if self.places.get_mut(&entity.space).is_some_and(|places| !places.unseat(seat)) {
            self.places.remove(&entity.space);
        }
        Some(entity)
    }

    /// Changes an entity. Its id, name, space, kind, stretch and mass must stay as they are.
    pub fn edit<T>(&mut self, id: EntityId, change: impl FnOnce(&mut Entity, Option<&Solid>) -> T) -> Option<T> {
        self.remember(id);
        let slot = *self.by_id.get(&id)?;
        let Resident { entity, solid, digest, digest_but_motion, home, seat, .. } =
            self.slots[slot as usize].as_mut()?;
        let (was_driven, old_sort) = (entity.is_driven(), Sort::of(entity));
        let (was_asleep, was_set_aside) = (entity.asleep, entity.set_aside);
        let old_home = entity.coast.is_none().then_some(*home);
        let result = change(entity, solid.as_ref());

        *digest_but_motion = entity.digest_but_motion();
        let old_digest = std::mem::replace(digest, digest_with(&entity.motion, *digest_but_motion));
        if *digest == old_digest {
            return Some(result);
        }
        self.digest = self.digest.wrapping_sub(old_digest).wrapping_add(*digest);
        self.set_aside = self.set_aside + u64::from(entity.set_aside) - u64::from(was_set_aside);
        self.sleepers = self.sleepers + usize::from(entity.asleep) - usize::from(was_asleep);
        match (was_driven, entity.is_driven()) {
            (false, true) => _ = self.driven.insert(id),
            (true, false) => _ = self.driven.remove(&id),
            _ => {}
        }
        let (new_sort, new_home) = (Sort::of(entity), entity.home(self.cell_size));
        let place = (entity.space, *seat);
        *home = new_home;
        self.news.change(slot, entity.pose());
        let new_home = entity.coast.is_none().then_some(new_home);
        if new_home != old_home {
            self.homes.move_out(id, old_home);
            self.homes.move_in(id, new_home);
        }
        self.mark(place, &[old_sort, new_sort]);
        Some(result)
    }

    /// Gives an entity, and its solid, other mass properties.
    pub fn set_mass_properties(&mut self, id: EntityId, mass: MassProperties) {
        self.edit(id, |entity, _| entity.mass = Some(mass.into()));
        let resident = self.by_id.get(&id).and_then(|&slot| self.slots[slot as usize].as_mut());
        resident
            .into_iter()
            .flat_map(|resident| &mut resident.solid)
            .for_each(|solid| solid.set_mass_properties(&mass));
    }

    /// Changes nothing but an entity's motion, the quick way if it can.
    pub fn set_motion(&mut self, id: EntityId, motion: &Motion) {
        self.remember(id);
        match self.plan_shift(id, motion) {
            Some((shift, _)) => self.apply_shift(shift, motion),
            None => _ = self.edit(id, |entity, _| entity.motion = *motion),
        }
    }

    /// Works out a change of nothing but motion, if it is so plain that it can skip what [`edit`](Self::edit) looks at.
    pub fn plan_shift(&self, id: EntityId, motion: &Motion) -> Option<(Shift, &Resident)> {
        let slot = *self.by_id.get(&id)?;
        let resident = self.slots[slot as usize].as_ref()?;
        let is_plain = resident.radius <= self.cell_size.metres() / 2.0
            && self.cell_size.cell_of(WorldPosition(motion.pose.position)) == resident.home.min
            && motion.is_at_rest() == resident.entity.motion.is_at_rest();
        let (digest, sort) = (digest_with(motion, resident.digest_but_motion), Sort::of(&resident.entity));
        is_plain.then_some((Shift { slot, digest, sort }, resident))
    }

    /// Makes the change that was planned for this `motion`. The entity must not have changed since.
    pub fn shift(&mut self, shift: Shift, motion: &Motion) {
        debug_assert!(self.undo.is_none(), "only ticks shift, and they are never undone");
        self.apply_shift(shift, motion);
    }

    #[inline]
    fn apply_shift(&mut self, Shift { slot, digest, sort }: Shift, motion: &Motion) {
        let resident = self.slots[slot as usize].as_mut().expect("it was there for the plan");
        resident.entity.motion = *motion;
        let old_digest = std::mem::replace(&mut resident.digest, digest);
        if digest != old_digest {
            self.digest = self.digest.wrapping_sub(old_digest).wrapping_add(digest);
            let place = (resident.entity.space, resident.seat);
            self.mark(place, &[sort]);
            self.news.shift(slot, motion.pose);
        }
    }

    fn mark(&mut self, (space, seat): (SpaceId, u32), sorts: &[Sort]) {
        if let Some(places) = self.places.get_mut(&space) {
            sorts.iter().for_each(|&sort| places.mark(sort, seat));
        }
    }

    /// Visits each slot that there is [news](News) of, with what it now holds. `visit` says whether to follow it.
    pub fn take_news(&mut self, mut visit: impl FnMut(u32, Option<&Entity>) -> bool) {
        self.news.take(|slot| visit(slot, self.slots[slot as usize].as_ref().map(|resident| &resident.entity)));
    }

    pub fn in_slot(&self, slot: u32) -> Option<&Entity> {
        self.slots.get(slot as usize)?.as_ref().map(|resident| &resident.entity)
    }

    /// Starts to remember changes, until [`end_undo`](Self::end_undo).
    pub fn begin_undo(&mut self) {
        self.undo = Some(Undo::default());
    }

    /// Keeps the changes since [`begin_undo`](Self::begin_undo), or takes them all back.
    pub fn end_undo(&mut self, keep: bool) {
        let Some(Undo { before, .. }) = self.undo.take().filter(|_| !keep) else { return };
        // All go before any comes back, since a name may have passed from one to another.
        before.iter().for_each(|&(id, _)| _ = self.remove(id));
        before.into_iter().filter_map(|(_, entity)| entity).for_each(|entity| self.insert(entity));
    }

    fn remember(&mut self, id: EntityId) {
        if self.undo.as_mut().is_some_and(|undo| undo.touched.insert(id)) {
            let entity = self.get(id).cloned();
            self.undo.get_or_insert_default().before.push((id, entity));
        }
    }

    /// Whether any body is asleep.
    pub fn has_sleepers(&self) -> bool {
        self.sleepers > 0
    }

    /// The solid entities of one sort that overlap `area`, in no fixed order.
    pub fn solids_of_sort(&mut self, space: SpaceId, area: Extent, sort: Sort) -> impl Iterator<Item = &Resident> {
        self.places.entry(space).and_modify(|places| places.catch_up(sort, &self.slots));
        self.places
            .get(&space)
            .into_iter()
            .flat_map(move |places| places.near(sort, area))
            .filter_map(|slot| self.slots[slot as usize].as_ref())
    }

    /// The solid entities that can't move and overlap `area`, in order of id.
    pub fn fixed_solids_in(&mut self, space: SpaceId, area: Extent) -> Vec<&Resident> {
        let mut found: Vec<_> = self.solids_of_sort(space, area, Sort::Fixed).collect();
        found.sort_unstable_by_key(|resident| resident.entity.id);
        found
    }

    /// The solid entities that `probe` may hit, in no fixed order.
    pub fn solids_along(&mut self, space: SpaceId, probe: &Probe<'_>) -> impl Iterator<Item = &Resident> {
        self.places
            .entry(space)
            .and_modify(|places| Sort::ALL.into_iter().for_each(|sort| places.catch_up(sort, &self.slots)));
        self.places
            .get(&space)
            .into_iter()
            .flat_map(|places| places.along(probe))
            .filter_map(|slot| self.slots[slot as usize].as_ref())
    }
}
