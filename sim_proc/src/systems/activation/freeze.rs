//! Freezes each group of entities that lies wholly outside the live area, once its dynamic bodies have come to rest.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;
use glam::DVec3;
use rustc_hash::FxHashSet;

use super::Activator;
use super::disturbances::RESTING_GAP;
use crate::limits::MAX_UNOBSERVED_BODIES;
use crate::physics::Pose;
use crate::state::{
    CellRange, ChunkContents, ChunkEntry, Entity, Event, FrozenChunk, Halt, LiveEntity, Player, Removal, SMALL_CHUNK,
    pair,
};
use crate::systems::joints;

/// The speed of its surface, in metres a second, below which a body that can't sleep counts as being at rest.
const RESTING_SPEED: f64 = 1e-4;
/// The chunks that one range may have before what freezes there is added to the newest.
const MANY_CHUNKS: usize = 16;

/// The groups that have been chosen to freeze.
#[derive(Default)]
struct Selection {
    chunks: BTreeMap<CellRange, Vec<EntityId>>,
    chosen: FxHashSet<EntityId>,
    /// The entities that are connected to something that stays live.
    staying: FxHashSet<EntityId>,
}

impl Activator<'_> {
    /// Freezes what it can. A body that `waits` freezes even if it is awake.
    pub fn freeze(&mut self, waits: impl Fn(&Entity) -> bool) -> Result<(), Halt> {
        let (settings, new_homes) = (&self.config.settings, self.entities.take_new_homes());
        if settings.live_radius.is_none() {
            return Ok(());
        }
        let outside = &mut self.frozen.outside_homes;
        outside.retain(|&home| self.entities.at_home(home).next().is_some());
        outside.extend(new_homes.into_iter().filter(|&home| !self.globals.is_live(home, settings)));

        let ids = self.frozen.outside_homes.iter().flat_map(|&home| self.entities.at_home(home));
        let outside = ids.filter_map(|id| self.entities.live_entity(id));
        let (mut moving, resting): (Vec<_>, Vec<_>) =
            outside.partition(|it| !waits(&it.entity) && self.is_in_motion(it));

        let mut selection = Selection::default();
        let stopped = self.choose_slowest(&mut moving, &mut selection);
        // Bodies that come to rest in one cell freeze together, and not in a chunk each.
        let busy: BTreeSet<_> = moving.iter().map(|live| live.home).collect();
        // One that was thawed for a change may yet be woken by that, when the solver is told of it.
        let stays = |live: &LiveEntity| {
            let is_changed = self.entities.changes.physics.has_body(live.entity.id);
            (live.entity.is_dynamic() && !waits(&live.entity))
                && (is_changed || busy.contains(&live.home) || self.is_in_motion(live))
        };
        resting.into_iter().for_each(|live| _ = self.choose_group(live.entity.id, stays, &mut selection));

        self.globals.frozen_in_motion += stopped.len() as u64;
        self.globals.events.extend(stopped.into_iter().map(|entity| Event::FrozenInMotion { entity }));
        let players =
            self.globals.players.values().filter(|_| !selection.chunks.is_empty()).filter_map(Player::entity).collect();
        selection.chunks.into_iter().try_for_each(|(cells, members)| self.freeze_chunk(cells, &members, &players))
    }

    /// Whether it is a dynamic body that hasn't come to rest.
    fn is_in_motion(&self, live: &LiveEntity) -> bool {
        let entity = &live.entity;
        let is_still = || {
            let pull = self.globals.spaces.field(entity.space).pull(entity.position(), DVec3::ZERO);
            let is_held = self.contacts.is_supported(entity.id)
                || (pull == DVec3::ZERO && !self.globals.joints.has_any(entity.id));
            speed_of(live) < RESTING_SPEED
                && live.thrust() == DVec3::ZERO
                && is_held
                && !self.entities.changes.physics.has_body(entity.id)
        };
        entity.is_dynamic() && !entity.asleep && (entity.kind.blueprint.can_sleep || !is_still())
    }

    /// Chooses the slowest of the `moving` bodies to freeze, until the rest are within the budget. Returns those that
    /// it takes off the list, in order of id.
    fn choose_slowest(&self, moving: &mut Vec<&LiveEntity>, selection: &mut Selection) -> Vec<EntityId> {
        let Some(mut excess) = moving.len().checked_sub(MAX_UNOBSERVED_BODIES).filter(|&excess| excess > 0) else {
            return Vec::new();
        };
        moving.sort_by(|a, b| speed_of(a).total_cmp(&speed_of(b)).then(a.entity.id.cmp(&b.entity.id)));
        let ids: FxHashSet<_> = moving.iter().map(|live| live.entity.id).collect();
        for live in moving.iter() {
            let group = self.choose_group(live.entity.id, |_| false, selection);
            excess = excess.saturating_sub(group.iter().filter(|id| ids.contains(id)).count());
            if excess == 0 {
                break;
            }
        }
        let stopped = moving.extract_if(.., |live| selection.chosen.contains(&live.entity.id));
        let mut stopped = Vec::from_iter(stopped.map(|live| live.entity.id));
        stopped.sort_unstable();
        stopped
    }

    /// Chooses `first` to freeze with all that joints, attachments and contacts between movable bodies connect to it,
    /// unless one of those must stay live. Returns what it has chosen.
    fn choose_group(
        &self,
        first: EntityId,
        stays: impl Fn(&LiveEntity) -> bool,
        selection: &mut Selection,
    ) -> Vec<EntityId> {
        if selection.chosen.contains(&first) || selection.staying.contains(&first) {
            return Vec::new();
        }
        let is_movable = |id| self.entities.get(id).is_some_and(Entity::is_movable);
        let (mut group, mut frontier, mut cells) = (BTreeSet::from([first]), vec![first], None::<CellRange>);
        while let Some(id) = frontier.pop() {
            let Some(live) = self.entities.live_entity(id) else { continue };
            let is_elsewhere = cells.is_some_and(|cells| cells.space != live.home.space);
            if is_elsewhere || selection.staying.contains(&id) || self.never_freezes(live) || stays(live) {
                selection.staying.extend(group);
                return Vec::new();
            }
            cells = Some(cells.map_or(live.home, |cells| cells.union(live.home)));
            let touched =
                self.contacts.of(id).filter(|&(other, sensor)| sensor.is_none() && is_movable(id) && is_movable(other));
            let jointed = self.globals.joints.of(id).flat_map(|(_, joint)| joint.ends());
            let attached = self.entities.children_of(id).chain(live.entity.parent());
            frontier.extend(
                touched.map(|(other, _)| other).chain(jointed).chain(attached).filter(|&other| group.insert(other)),
            );
        }
        let is_outside = |cells: &CellRange| {
            self.frozen.outside_homes.contains(cells) || !self.globals.is_live(*cells, &self.config.settings)
        };
        let Some(cells) = cells.filter(is_outside) else {
            selection.staying.extend(group);
            return Vec::new();
        };
        selection.chosen.extend(&group);
        selection.chunks.entry(cells).or_default().extend(&group);
        group.into_iter().collect()
    }

    fn never_freezes(&self, LiveEntity { entity, home, .. }: &LiveEntity) -> bool {
        let spaces = &self.globals.spaces;
        // A space can't follow a hull that has left memory, and a dynamic hull is pushed by the bodies that are aboard.
        let is_hull = spaces.attached_to(entity.id).is_some();
        let is_cargo = || {
            spaces[entity.space]
                .attachment()
                .is_some_and(|it| self.entities.get(it.hull).is_some_and(Entity::is_dynamic))
        };
        is_hull
            || entity.components.water.is_some()
            || (entity.is_dynamic() && (is_cargo() || self.is_beside_an_interior(entity)))
            || entity.components.orbit.is_some()
            || !self.frozen.outside_homes.contains(home)
    }

    /// Whether a body may lie on what is fixed in a ship that it isn't aboard, and which could move from under it.
    fn is_beside_an_interior(&self, entity: &Entity) -> bool {
        let (spaces, area) = (&self.globals.spaces, entity.extent().grown(RESTING_GAP));
        let is_beside = |space| {
            let there = Pose::of_space(&spaces.relate(entity.space, space)).place(area);
            let is_interior = spaces[space].attachment().is_some() && !spaces.is_within(entity.space, space);
            is_interior && spaces[space].contents.is_some_and(|contents| contents.overlaps(there))
        };
        spaces.hulls().next().is_some()
            && spaces.proximity().around(spaces, entity.space, area).into_iter().any(is_beside)
    }

    fn freeze_chunk(
        &mut self,
        cells: CellRange,
        members: &[EntityId],
        players: &BTreeSet<EntityId>,
    ) -> Result<(), Halt> {
        let mut contents = self.take_contents(members);
        let is_tracked = |it: &&Entity| it.name.is_some() || it.kind.has_sun() || players.contains(&it.id);
        contents.entities.iter().filter(is_tracked).for_each(|entity| self.frozen.track(entity.clone()));
        self.drop_unchanged_generated(cells, &mut contents);
        let Some(bounds) = contents.entities.iter().map(Entity::content_bounds).reduce(|a, b| a.union(b)) else {
            return Ok(());
        };
        self.globals.grow_contents(cells.space, bounds);

        let mut entries = self.frozen.at(cells).to_vec();
        let is_crowded = entries.len() >= MANY_CHUNKS;
        if let Some(newest) = entries.pop_if(|it| is_crowded && it.chunk.summary.entities < SMALL_CHUNK as u64) {
            contents = newest.chunk.open()?.joined(&contents);
        }
        entries.push(ChunkEntry {
            chunk: FrozenChunk::new(cells, contents, &self.frozen.residency),
            since: self.globals.tick,
        });
        self.frozen.replace(cells, entries);
        Ok(())
    }

    /// Takes entities out of the live tables, with their joints and contacts.
    fn take_contents(&mut self, ids: &[EntityId]) -> ChunkContents {
        let (mut entities, mut joints, mut touching) = (Vec::with_capacity(ids.len()), Vec::new(), Vec::new());
        for &id in ids {
            joints.extend(joints::take_all(&mut self.globals.joints, self.entities, id));
            let Some(entity) = self.entities.remove(id, Removal::Frozen) else { continue };
            if entity.is_movable() {
                // The bodies still touch, so there are no events.
                let first = touching.len();
                touching.extend(self.contacts.of(id).map(|(other, sensor)| (pair(id, other), sensor)));
                touching[first..].iter().for_each(|&(pair, _)| _ = self.contacts.remove(pair));
            }
            entities.push(entity);
        }
        ChunkContents { entities: entities.into(), joints, touching }
    }

    /// Drops a cell's generated entities if they are just as they would be generated again, so that they are never
    /// stored.
    fn drop_unchanged_generated(&mut self, cells: CellRange, contents: &mut ChunkContents) {
        let Some(record) = self.frozen.index().record(cells) else { return };
        let procgen = self.frozen.procgen(cells.space).clone();
        let jointed = contents.joints.iter().flat_map(|(_, joint)| joint.ends());
        let held: BTreeSet<_> = jointed.chain(contents.entities.iter().filter_map(Entity::parent)).collect();
        let is_needed = |entity: &Entity| self.frozen.tracked(entity.id).is_some() || held.contains(&entity.id);
        let generated = || contents.entities.iter().filter(|entity| procgen.made(entity.id));
        if Entity::digest_of_all(generated()) == record.digest && !generated().any(is_needed) {
            let (generated, rest): (Vec<_>, Vec<_>) =
                contents.entities.iter().cloned().partition(|it| procgen.made(it.id));
            // A region that still has a claim here will ask for them again at once.
            procgen.put_back(cells.min, generated);
            contents.entities = rest.into();
            contents.touching.retain(|&((a, b), _)| !procgen.made(a) && !procgen.made(b));
            self.frozen.set_instantiated(cells.space, cells.min, None);
        }
    }
}

/// The greatest speed of any part of a body.
fn speed_of(live: &LiveEntity) -> f64 {
    live.entity.motion.velocity.length() + live.entity.motion.spin.length() * live.radius
}
