//! Moves the live area with the observers, and thaws the chunks and generated cells that it comes to cover.

use std::sync::Arc;

use farfield_shm::coords::{Cell, SpaceId};

use super::observers;
use crate::content::Levels;
use crate::physics::{JointId, JointInstance};
use crate::state::{
    CellRange, ChunkContents, ComponentContext, ContactSet, Entities, Entity, EntityBatch, Event, FrozenChunk,
    FrozenEntities, GeneratedCellRecord, Globals, Halt, Insertion, LoadMode, WorldConfig, WorldError,
};
use crate::systems::{joints, spawning};

/// The stores that freezing and thawing use.
pub(crate) struct Activator<'a> {
    pub config: &'a WorldConfig,
    pub levels: &'a Levels,
    pub globals: &'a mut Globals,
    pub entities: &'a mut Entities,
    pub contacts: &'a mut ContactSet,
    pub frozen: &'a mut FrozenEntities,
}

impl Activator<'_> {
    pub fn follow_observers(&mut self) -> Result<(), Halt> {
        let settings = &self.config.settings;
        let Some(radius) = settings.live_radius else { return Ok(()) };
        let positions = observers::observers(self.globals, self.entities, self.frozen)
            .flat_map(|entity| observers::positions_in_spaces(&self.globals.spaces, entity, radius))
            .collect();
        let change = self.globals.live_area.follow(positions, radius);
        if !change.spaces.is_empty() {
            let homes = change.spaces.iter().flat_map(|&space| self.entities.homes_in(space));
            self.frozen.outside_homes.retain(|home| !change.spaces.contains(&home.space));
            self.frozen.outside_homes.extend(homes.filter(|&home| !self.globals.is_live(home, settings)));
        }
        for (space, area) in change.gained {
            let ranges = self.frozen.ranges_in(space, area).filter(|&cells| self.globals.is_live(cells, settings));
            for cells in Vec::from_iter(ranges) {
                self.thaw_range(cells)?;
            }
            let pristine = self.frozen.pristine_in(space, area, usize::MAX);
            for cell in
                Vec::from_iter(pristine.filter(|&cell| self.globals.is_live(CellRange::cell(space, cell), settings)))
            {
                if self.instantiate_cell(space, cell) {
                    self.globals.events.push(Event::Thawed { space, cell, ticks: self.globals.tick });
                }
            }
        }
        Ok(())
    }

    /// Makes the generated entities of a pristine cell live, and returns whether it has any.
    pub fn instantiate_cell(&mut self, space: SpaceId, cell: Cell) -> bool {
        let generated = self.take_generated(space, cell);
        generated.iter().for_each(|entity| self.insert(entity.clone()));
        !generated.is_empty()
    }

    /// Returns the entities of a pristine cell, which the caller must make part of the world.
    pub(super) fn take_generated(&mut self, space: SpaceId, cell: Cell) -> Arc<EntityBatch> {
        let procgen = self.frozen.procgen(space).clone();
        let generated = procgen.fill(cell, LoadMode::Tick);
        if !generated.is_empty() {
            procgen.forget(cell);
            let record = GeneratedCellRecord {
                digest: Entity::digest_of_all(&generated[..]),
                counted: procgen.counted_in(cell),
            };
            self.frozen.set_instantiated(space, cell, Some(record));
            generated.iter().for_each(|entity| self.globals.lower_kill_plane(space, entity.position()));
        }
        generated
    }

    fn thaw_range(&mut self, cells: CellRange) -> Result<(), Halt> {
        let entries = self.frozen.replace(cells, Vec::new());
        for entry in &entries {
            self.thaw_contents(&entry.chunk, &*entry.chunk.open()?)?;
        }
        let ticks = entries.chunk_by(|a, b| a.since == b.since).map(|run| self.globals.tick - run[0].since);
        self.globals.events.extend(ticks.map(|ticks| Event::Thawed { space: cells.space, cell: cells.min, ticks }));
        Ok(())
    }

    /// Makes live what has been taken out of `chunk`.
    pub(super) fn thaw_contents(&mut self, chunk: &FrozenChunk, contents: &ChunkContents) -> Result<(), Halt> {
        let damaged = |error: WorldError| Halt::Unreadable(chunk.unreadable(error.to_string()));
        for entity in contents.entities.iter() {
            validate_entity(self.globals, self.levels, entity).map_err(damaged)?;
            self.frozen.untrack(entity.id);
            self.insert(entity.clone());
        }
        for &(pair, sensor) in &contents.touching {
            self.contacts.insert(pair, sensor);
        }
        for &(id, joint) in &contents.joints {
            validate_joint(self.globals, self.entities, id, &joint).map_err(damaged)?;
            joints::restore(&mut self.globals.joints, self.entities, id, joint);
        }
        Ok(())
    }

    fn insert(&mut self, entity: Entity) {
        // Only a save that was tampered with has an entity in two places.
        if self.entities.get(entity.id).is_none() {
            spawning::insert(self.globals, self.entities, self.levels, entity, Insertion::Thawed);
        }
    }
}

/// Checks an entity that comes from a save.
pub(crate) fn validate_entity(globals: &Globals, levels: &Levels, entity: &Entity) -> Result<(), WorldError> {
    globals.check_id(entity.id.0)?;
    globals.spaces.check_exists(entity.space)?;
    entity.components.validate(&ComponentContext { spaces: &globals.spaces, levels })
}

/// Checks a joint that comes from a save, once the entities that it was saved with are live.
pub(crate) fn validate_joint(
    globals: &Globals,
    entities: &Entities,
    id: JointId,
    joint: &JointInstance,
) -> Result<(), WorldError> {
    globals.check_id(id.0)?;
    WorldError::unless(joint.ends().all(|end| entities.get(end).is_some()), "a joint has lost one of its ends")?;
    WorldError::unless(joint.base != Some(joint.body), "a joint holds an entity to itself")?;
    WorldError::unless(joint.angle_hint.is_finite(), "a joint's angle is not finite")?;
    Ok(joint.spec().validate()?)
}
