//! The table of live entities.
//!
//! Every change goes through it, so it keeps its indexes, its digest and the change log up to date at a cost that
//! follows the changes. Slot numbers depend on history, so nothing that a tick computes may depend on them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::EntityId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell_index::CellIndex;
use super::change_log::{BodyInputs, ChangeLog};
use super::entity::digest_with;
use super::spatial_index::SpatialIndex;
use super::{
    BodyClass, Entity, IdMap, Insertion, LayoutCache, LiveEntity, MotionSource, PhysicsChanges, Removal, WeldGroup,
};
use crate::content::MassProperties;
use crate::limits::MAX_ATTACHMENT_DEPTH;
use crate::physics::{JointId, Motion};
use crate::state::cell_range::CellRange;
use crate::state::components::ComponentType;
use crate::state::error::WorldError;

/// A change of motion that has been [planned](Entities::plan_move), and needs no index to be updated.
#[derive(Clone, Copy)]
pub(crate) struct PlannedMove {
    slot: u32,
    digest: u64,
    class: BodyClass,
}

#[derive(Debug, Default)]
pub(crate) struct Entities {
    cell_size: CellSize,
    pub(super) slots: Vec<Option<LiveEntity>>,
    free_slots: Vec<u32>,
    by_id: IdMap<u32>,
    names: BTreeMap<Arc<str>, EntityId>,
    digest: u64,
    set_aside: u64,
    sleepers: usize,
    observers: BTreeSet<EntityId>,
    driven: BTreeSet<EntityId>,
    /// Each parent with each entity that is attached to it.
    children: BTreeSet<(EntityId, EntityId)>,
    by_component: ComponentIndex,
    by_cell: CellIndex,
    /// One for each space that has a live entity.
    pub(super) spatial: FxHashMap<SpaceId, SpatialIndex>,
    pub changes: ChangeLog,
    undo: Option<UndoLog>,
    /// Caches the last search of the welds, so that a call on each part of an assembly searches only once.
    pub last_weld_group: Option<Arc<WeldGroup>>,
    pub layouts: LayoutCache,
}

/// The entities that have each component, indexed by [`ComponentType`].
#[derive(Debug)]
struct ComponentIndex([BTreeSet<EntityId>; ComponentType::COUNT]);

#[derive(Debug)]
struct UndoLog {
    /// Each entity as it was before its first change.
    before: Vec<(EntityId, Option<Entity>)>,
    changed: FxHashSet<EntityId>,
    /// The changes from before it began.
    physics_changes: PhysicsChanges,
}

const NO_COMPONENTS: [bool; ComponentType::COUNT] = [false; _];

impl Default for ComponentIndex {
    fn default() -> Self {
        Self([const { BTreeSet::new() }; _])
    }
}

impl ComponentIndex {
    fn update(&mut self, id: EntityId, before: [bool; ComponentType::COUNT], after: [bool; ComponentType::COUNT]) {
        for ((set, before), after) in self.0.iter_mut().zip(before).zip(after) {
            update_membership(set, id, before, after);
        }
    }
}

fn update_membership(set: &mut BTreeSet<EntityId>, id: EntityId, before: bool, after: bool) {
    match (before, after) {
        (false, true) => _ = set.insert(id),
        (true, false) => _ = set.remove(&id),
        _ => {}
    }
}

/// Reading.
impl Entities {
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

    /// How many entities have been set aside.
    pub fn set_aside(&self) -> u64 {
        self.set_aside
    }

    pub fn has_sleepers(&self) -> bool {
        self.sleepers > 0
    }

    /// An entity with its collision shape and other derived data.
    pub fn live_entity(&self, id: EntityId) -> Option<&LiveEntity> {
        self.slots[*self.by_id.get(&id)? as usize].as_ref()
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.live_entity(id).map(|live| &live.entity)
    }

    /// As [`get`](Self::get), with the error that callers of the world are given.
    pub fn require(&self, id: EntityId) -> Result<&Entity, WorldError> {
        self.get(id).ok_or(WorldError::NotLive(id))
    }

    pub fn in_slot(&self, slot: u32) -> Option<&Entity> {
        self.slots.get(slot as usize)?.as_ref().map(|live| &live.entity)
    }

    pub fn named(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }

    /// Every entity, in an order that depends on history. A tick must sort what it takes from here.
    pub fn unordered(&self) -> impl Iterator<Item = &LiveEntity> {
        self.slots.iter().flatten()
    }

    /// The entities that have a component, in order of id.
    pub fn with(&self, component: ComponentType) -> impl ExactSizeIterator<Item = EntityId> {
        self.by_component.0[component as usize].iter().copied()
    }

    /// The entities that are marked as observers, in order of id.
    pub fn observers(&self) -> impl Iterator<Item = EntityId> {
        self.observers.iter().copied()
    }

    /// The entities that are [driven](Entity::is_driven), in order of id.
    pub fn driven(&self) -> impl Iterator<Item = EntityId> {
        self.driven.iter().copied()
    }

    /// An entity, the one that it is attached to, and so on.
    pub fn lineage(&self, first: Option<EntityId>) -> impl Iterator<Item = EntityId> {
        // Only a save that was tampered with has a longer chain, or a cycle.
        std::iter::successors(first, |&id| self.get(id)?.parent()).take(MAX_ATTACHMENT_DEPTH)
    }

    /// The entities that are attached to `parent`, in order of id.
    pub fn children_of(&self, parent: EntityId) -> impl Iterator<Item = EntityId> {
        self.children.range((parent, EntityId(0))..=(parent, EntityId(u64::MAX))).map(|&(_, child)| child)
    }

    pub fn has_any_in(&self, space: SpaceId) -> bool {
        self.spatial.contains_key(&space)
    }

    /// The entities of one space, in order of id.
    pub fn in_space(&self, space: SpaceId) -> Vec<EntityId> {
        let slots = self.spatial.get(&space).into_iter().flat_map(SpatialIndex::slots);
        let mut found: Vec<_> = slots.filter_map(|slot| Some(self.in_slot(slot)?.id)).collect();
        found.sort_unstable();
        found
    }

    /// Every range of cells that is some entity's [home](Entity::home).
    pub fn homes(&self) -> impl Iterator<Item = CellRange> {
        self.by_cell.entities.keys().copied()
    }

    /// Those of one space.
    pub fn homes_in(&self, space: SpaceId) -> impl Iterator<Item = CellRange> {
        let first = CellRange::whole(space).first();
        self.by_cell.entities.range(first..).map(|(&home, _)| home).take_while(move |home| home.space == space)
    }

    /// The entities that have this home, in order of id.
    pub fn at_home(&self, home: CellRange) -> impl Iterator<Item = EntityId> {
        self.by_cell.entities.get(&home).into_iter().flatten().copied()
    }

    /// The ranges that have become homes since this was last asked.
    pub fn take_new_homes(&mut self) -> BTreeSet<CellRange> {
        std::mem::take(&mut self.by_cell.new_ranges)
    }

    /// Visits each slot that has changed since the publisher last asked, with what it now holds. `visit` returns
    /// whether the publisher will poll its pose.
    pub fn take_render_changes(&mut self, mut visit: impl FnMut(u32, Option<&Entity>) -> bool) {
        self.changes.render.take(|slot| visit(slot, self.slots[slot as usize].as_ref().map(|live| &live.entity)));
    }
}

/// Changing. These functions are the only writers of the change log.
impl Entities {
    pub fn insert(&mut self, entity: Entity, reason: Insertion) {
        let (log, has_sleepers) = (&mut self.changes.physics, self.sleepers > 0);
        match reason {
            Insertion::Spawned => log.disturbance(&entity, self.cell_size, has_sleepers),
            Insertion::Placed if entity.is_movable() => {}
            Insertion::Placed | Insertion::Thawed => log.static_collider(&entity, self.cell_size),
        }
        log.bodies.extend(entity.is_movable().then_some(entity.id));
        if reason == Insertion::Spawned {
            self.wake_in_water(&entity);
        }
        self.put(entity);
    }

    /// Removes an entity. The caller removes its joints.
    pub fn remove(&mut self, id: EntityId, reason: Removal) -> Option<Entity> {
        let entity = self.take(id)?;
        let (log, has_sleepers) = (&mut self.changes.physics, self.sleepers > 0);
        match reason {
            Removal::Removed => log.disturbance(&entity, self.cell_size, has_sleepers),
            Removal::Transferred if entity.is_movable() => {}
            Removal::Transferred => log.disturbance(&entity, self.cell_size, has_sleepers),
            Removal::Frozen if entity.is_movable() => log.static_collider(&entity, self.cell_size),
            Removal::Frozen => {}
        }
        // A static collider has no body, but its contacts must be looked at again.
        log.bodies.extend((entity.is_movable() || entity.is_solid()).then_some(id));
        self.wake_in_water(&entity);
        Some(entity)
    }

    /// Changes an entity. Its id, name, space, kind, scale and mass must stay as they are.
    pub fn edit<T>(&mut self, id: EntityId, change: impl FnOnce(&mut Entity) -> T) -> Option<T> {
        let before = BodyInputs::of(self.get(id)?);
        let (slot, result) = self.apply(id, change)?;
        let entity = &self.slots[slot as usize].as_ref()?.entity;
        let (after, log) = (BodyInputs::of(entity), &mut self.changes.physics);
        if after.layers != before.layers {
            log.disturbance(entity, self.cell_size, self.sleepers > 0);
        }
        if after.exclusions != before.exclusions || (after != before && entity.is_movable()) {
            log.bodies.insert(id);
        }
        Some(result)
    }

    /// Wakes a body. The solver restarts its sleep timer even if it was awake.
    pub fn wake(&mut self, id: EntityId) {
        let Some(entity) = self.get(id) else { return };
        let (is_movable, is_asleep) = (entity.is_movable(), entity.asleep);
        self.changes.physics.bodies.extend(is_movable.then_some(id));
        if is_asleep {
            self.apply(id, |entity| entity.asleep = false);
        }
    }

    /// Takes a body off its Kepler orbit, if it is coasting, and gives it back to the solver.
    pub fn stop_coasting(&mut self, id: EntityId) {
        if self.get(id).is_some_and(|entity| entity.components.orbit.is_some()) {
            self.edit(id, |entity| entity.components.orbit = None);
        }
    }

    /// Has the solver simulate a body in the next tick, whether it was asleep or coasting.
    pub fn activate(&mut self, id: EntityId) {
        self.stop_coasting(id);
        self.wake(id);
    }

    /// Sets the mass properties of an entity and of its collision shape.
    pub fn set_mass_properties(&mut self, id: EntityId, mass: MassProperties) {
        let Some((slot, ())) = self.apply(id, |entity| entity.components.mass = Some(mass.into())) else { return };
        let shape = self.slots[slot as usize].iter_mut().flat_map(|live| &mut live.solid);
        shape.for_each(|shape| shape.set_mass_properties(&mass));
        self.wake(id);
    }

    /// Moves an entity at once, into any space. It loses its footing, and is simulated again whatever it was doing.
    pub fn teleport(&mut self, id: EntityId, space: SpaceId, motion: Motion) {
        let Some(before) = self.get(id).cloned() else { return };
        if space != before.space {
            self.take(id);
            self.put(Entity { space, ..before.clone() });
        }
        let moved = self.apply(id, |entity| {
            (entity.motion, entity.discontinuity) = (motion, entity.discontinuity.wrapping_add(1));
            (entity.asleep, entity.set_aside, entity.components.orbit) = (false, false, None);
            entity.leave_ground();
        });
        let after = moved.and_then(|(slot, ())| self.slots[slot as usize].as_ref()).map(|live| &live.entity);
        for entity in [&before].into_iter().chain(after) {
            self.changes.physics.disturbance(entity, self.cell_size, self.sleepers > 0);
        }
        self.changes.physics.bodies.insert(id);
        if before.components.water.is_some() {
            [Entity { space, motion, ..before.clone() }, before].iter().for_each(|entity| self.wake_in_water(entity));
        }
    }

    /// Wakes what is in a box of water that has come or gone.
    fn wake_in_water(&mut self, entity: &Entity) {
        if entity.components.water.is_some() {
            self.wake_all_in(entity.space, entity.extent());
        }
    }

    /// Sets an entity's motion and whether it sleeps. This is quicker than [`edit`](Self::edit).
    pub fn set_motion(&mut self, id: EntityId, motion: &Motion, asleep: bool, source: MotionSource) {
        self.remember(id);
        let Some(entity) = self.get(id) else { return };
        let (is_movable, was_asleep) = (entity.is_movable(), entity.asleep);
        self.changes.physics.bodies.extend((is_movable && source != MotionSource::Solver).then_some(id));
        match self.plan_move(id, motion).filter(|_| asleep == was_asleep) {
            Some((planned, _)) => self.write_move(planned, motion),
            None => _ = self.apply(id, |entity| (entity.motion, entity.asleep) = (*motion, asleep)),
        }
    }

    /// Plans a change of nothing but motion, unless that would change the entity's home or whether it is at rest.
    /// Planning only reads, so many threads can do it at once.
    pub fn plan_move(&self, id: EntityId, motion: &Motion) -> Option<(PlannedMove, &LiveEntity)> {
        let slot = *self.by_id.get(&id)?;
        let live = self.slots[slot as usize].as_ref()?;
        let is_plain = live.radius <= self.cell_size.metres() / 2.0
            && self.cell_size.cell_of(WorldPosition(motion.pose.position)) == live.home.min
            && motion.is_at_rest() == live.entity.motion.is_at_rest();
        let (digest, class) = (digest_with(motion, live.digest_but_motion), BodyClass::of(&live.entity));
        is_plain.then_some((PlannedMove { slot, digest, class }, live))
    }

    /// Records the solver's `motion` as it was planned. The entity must not have changed since.
    pub fn commit_move(&mut self, planned: PlannedMove, motion: &Motion) {
        debug_assert!(self.undo.is_none(), "only ticks commit moves, and they are never undone");
        self.write_move(planned, motion);
    }

    /// Logs that the solver must be given a body again, though the entity hasn't changed.
    pub fn log_body(&mut self, id: EntityId) {
        self.changes.physics.bodies.insert(id);
    }

    /// Logs that the collider of a frozen entity has changed.
    pub fn log_frozen_collider(&mut self, entity: &Entity) {
        self.changes.physics.disturbance(entity, self.cell_size, self.sleepers > 0);
    }

    /// Logs that a joint was added, changed or removed. The bodies of any `ends` are updated too, which wakes them.
    pub fn log_joint(&mut self, id: JointId, ends: impl IntoIterator<Item = EntityId>) {
        self.changes.physics.bodies.extend(ends);
        self.changes.physics.joints.insert(id);
    }

    /// Starts to remember changes, until [`end_undo`](Self::end_undo).
    pub fn begin_undo(&mut self) {
        let physics_changes = std::mem::take(&mut self.changes.physics);
        self.undo = Some(UndoLog { before: Vec::new(), changed: FxHashSet::default(), physics_changes });
    }

    /// Keeps the changes since [`begin_undo`](Self::begin_undo), or takes them all back.
    pub fn end_undo(&mut self, keep: bool) {
        let Some(UndoLog { before, mut physics_changes, .. }) = self.undo.take() else { return };
        if keep {
            physics_changes.extend(std::mem::take(&mut self.changes.physics));
            return self.changes.physics = physics_changes;
        }
        // All are removed before any is put back, since a name may have passed from one to another.
        before.iter().for_each(|&(id, _)| _ = self.take(id));
        before.into_iter().filter_map(|(_, entity)| entity).for_each(|entity| self.put(entity));
        self.changes.physics = physics_changes;
        // Ids will be allocated again, perhaps to bodies of other kinds.
        (self.last_weld_group, self.layouts) = Default::default();
    }
}

/// Keeping the indexes, the digest, the undo log and the publisher's part of the change log up to date.
impl Entities {
    fn put(&mut self, entity: Entity) {
        let id = entity.id;
        self.remember(id);
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let (proxy, home) =
            (self.spatial.entry(entity.space).or_default().add(slot), entity.home_cells(self.cell_size));
        let live = LiveEntity::new(entity, home, proxy);
        let entity = &live.entity;
        self.by_id.insert(id, slot);
        self.names.extend(entity.name.clone().map(|name| (name, id)));
        self.observers.extend(entity.is_observer().then_some(id));
        self.children.extend(entity.parent().map(|parent| (parent, id)));
        self.driven.extend(entity.is_driven().then_some(id));
        self.by_component.update(id, NO_COMPONENTS, entity.components.presence());
        self.digest = self.digest.wrapping_add(live.digest);
        self.set_aside += u64::from(entity.set_aside);
        self.by_cell.insert(id, entity.components.orbit.is_none().then_some(home));
        self.sleepers += usize::from(entity.asleep);
        self.mark_proxy((entity.space, proxy), &[BodyClass::of(entity)]);
        self.changes.render.change(slot, entity.pose());
        self.slots[slot as usize] = Some(live);
    }

    fn take(&mut self, id: EntityId) -> Option<Entity> {
        self.remember(id);
        let slot = self.by_id.remove(&id)?;
        let LiveEntity { entity, digest, home, proxy, .. } = self.slots[slot as usize].take()?;
        self.free_slots.push(slot);
        if let Some(name) = &entity.name {
            self.names.remove(name);
        }
        self.observers.remove(&id);
        self.driven.remove(&id);
        entity.parent().map(|parent| self.children.remove(&(parent, id)));
        self.by_component.update(id, entity.components.presence(), NO_COMPONENTS);
        self.digest = self.digest.wrapping_sub(digest);
        self.set_aside -= u64::from(entity.set_aside);
        self.by_cell.remove(id, entity.components.orbit.is_none().then_some(home));
        self.sleepers -= usize::from(entity.asleep);
        self.mark_proxy((entity.space, proxy), &[BodyClass::of(&entity)]);
        self.changes.render.change(slot, entity.pose());
        if self.spatial.get_mut(&entity.space).is_some_and(|index| !index.remove(proxy)) {
            self.spatial.remove(&entity.space);
        }
        Some(entity)
    }

    /// Changes an entity, and returns its slot with the result.
    fn apply<T>(&mut self, id: EntityId, change: impl FnOnce(&mut Entity) -> T) -> Option<(u32, T)> {
        self.remember(id);
        let slot = *self.by_id.get(&id)?;
        let LiveEntity { entity, digest, digest_but_motion, home, proxy, .. } = self.slots[slot as usize].as_mut()?;
        let (was_driven, old_class, old_components) =
            (entity.is_driven(), BodyClass::of(entity), entity.components.presence());
        let (was_asleep, was_set_aside) = (entity.asleep, entity.set_aside);
        let (was_observer, old_parent) = (entity.is_observer(), entity.parent());
        let old_home = entity.components.orbit.is_none().then_some(*home);
        let result = change(entity);

        *digest_but_motion = entity.digest_but_motion();
        let old_digest = std::mem::replace(digest, digest_with(&entity.motion, *digest_but_motion));
        if *digest == old_digest {
            return Some((slot, result));
        }
        self.digest = self.digest.wrapping_sub(old_digest).wrapping_add(*digest);
        self.set_aside = self.set_aside + u64::from(entity.set_aside) - u64::from(was_set_aside);
        self.sleepers = self.sleepers + usize::from(entity.asleep) - usize::from(was_asleep);
        update_membership(&mut self.driven, id, was_driven, entity.is_driven());
        update_membership(&mut self.observers, id, was_observer, entity.is_observer());
        if entity.parent() != old_parent {
            old_parent.map(|parent| self.children.remove(&(parent, id)));
            self.children.extend(entity.parent().map(|parent| (parent, id)));
        }
        self.by_component.update(id, old_components, entity.components.presence());
        let (new_class, proxy) = (BodyClass::of(entity), (entity.space, *proxy));
        *home = entity.home_cells(self.cell_size);
        self.changes.render.change(slot, entity.pose());
        let new_home = entity.components.orbit.is_none().then_some(*home);
        if new_home != old_home {
            self.by_cell.remove(id, old_home);
            self.by_cell.insert(id, new_home);
        }
        self.mark_proxy(proxy, &[old_class, new_class]);
        Some((slot, result))
    }

    #[inline]
    fn write_move(&mut self, PlannedMove { slot, digest, class }: PlannedMove, motion: &Motion) {
        let live = self.slots[slot as usize].as_mut().expect("it was there when the move was planned");
        live.entity.motion = *motion;
        let old_digest = std::mem::replace(&mut live.digest, digest);
        if digest != old_digest {
            self.digest = self.digest.wrapping_sub(old_digest).wrapping_add(digest);
            let proxy = (live.entity.space, live.proxy);
            self.mark_proxy(proxy, &[class]);
            self.changes.render.change_pose(slot, motion.pose);
        }
    }

    fn mark_proxy(&mut self, (space, proxy): (SpaceId, u32), classes: &[BodyClass]) {
        if let Some(index) = self.spatial.get_mut(&space) {
            classes.iter().for_each(|&class| index.mark(class, proxy));
        }
    }

    fn remember(&mut self, id: EntityId) {
        if self.undo.as_mut().is_some_and(|undo| undo.changed.insert(id)) {
            let entity = self.get(id).cloned();
            self.undo.iter_mut().for_each(|undo| undo.before.push((id, entity.clone())));
        }
    }
}
