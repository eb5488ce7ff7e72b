//! Making, finding and removing entities.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, EntityId};
use glam::Vec3;

use super::{EntityView, World};
use crate::content::{Extent, Spawn, import_model_bytes};
use crate::state::{Entity, WorldError};
use crate::systems::{entity_lookup, spawning};

impl World {
    /// Creates an entity.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<EntityId, WorldError> {
        self.spawner().spawn(&spawn)
    }

    /// Removes an entity, with its joints and all that is attached to it. A space that rides it goes on by itself, in
    /// free fall.
    pub fn remove(&mut self, id: EntityId) -> Result<(), WorldError> {
        self.with_live([id], |world| spawning::remove(&mut world.globals, &mut world.entities, id))
    }

    /// The scene's `[template.NAME]` tables, to [spawn](Self::spawn) copies of.
    pub fn templates(&self) -> &BTreeMap<String, Spawn> {
        &self.config.templates
    }

    /// Imports a self-contained glTF file, such as one from `include_bytes!`, for [`Spawn::model`].
    pub fn add_model(&mut self, bytes: &[u8]) -> Result<BlobId, WorldError> {
        let model =
            import_model_bytes(bytes, self.library()).map_err(|error| WorldError::Invalid(error.to_string()))?;
        self.globals.models.insert(model);
        Ok(model)
    }

    /// Puts shapes together, as a scene's `parts` does, and returns the whole to [spawn](Self::spawn) copies of. Each
    /// part gives its shape, position, rotation, colour and surface. A dynamic copy collides and weighs as they do.
    pub fn add_parts(&mut self, parts: &[Spawn]) -> Result<Spawn, WorldError> {
        let checked = parts.iter().try_for_each(Spawn::validate);
        let whole =
            checked.and_then(|()| Spawn::of_parts(parts, self.library())).map_err(|error| error.under("parts"))?;
        self.globals.models.extend(whole.blueprint.model);
        Ok(whole)
    }

    /// The entity of that name, live or frozen.
    pub fn find(&self, name: &str) -> Option<EntityId> {
        entity_lookup::by_name(&self.entities, &self.frozen, name)
    }

    /// Any entity, live or frozen. It waits for one that is not in memory.
    pub fn entity(&self, id: EntityId) -> Option<EntityView<'_>> {
        self.or_halt(entity_lookup::anywhere(&self.entities, &self.frozen, id)).map(|entity| self.view(entity))
    }

    /// As [`entity`](Self::entity), with the error that callers are given.
    pub(crate) fn require(&self, id: EntityId) -> Result<EntityView<'_>, WorldError> {
        let entity = entity_lookup::anywhere(&self.entities, &self.frozen, id).map_err(|halt| self.halted(halt))?;
        entity.map(|entity| self.view(entity)).ok_or(WorldError::NotLive(id))
    }

    fn view<'a>(&'a self, entity: &'a Entity) -> EntityView<'a> {
        EntityView::new(entity, &self.globals.spaces, self.entities.get(entity.id).is_none())
    }

    /// The entities that need no load, in order of id: the live ones, and the frozen ones that have a name or a player.
    /// It sorts them first. [`entities_after`](Self::entities_after) has the rest too.
    pub fn entities(&self) -> impl Iterator<Item = EntityView<'_>> {
        let mut all =
            Vec::from_iter(self.entities.unordered().map(|live| &live.entity).chain(self.frozen.all_tracked()));
        all.sort_unstable_by_key(|entity| entity.id);
        all.into_iter().map(|entity| self.view(entity))
    }

    /// Every entity whose id is above `after`, in order of id, loading each as it comes to it. Only scattered and
    /// generated entities that are frozen just as they were made are left out, since they may have no end.
    pub fn entities_after(&self, mut after: EntityId) -> impl Iterator<Item = EntityView<'_>> {
        let mut live = Vec::from_iter(self.entities.unordered().map(|live| live.entity.id).filter(|&id| id > after));
        live.sort_unstable_by_key(|&id| std::cmp::Reverse(id));
        let ids = std::iter::from_fn(move || {
            after = live.last().copied().into_iter().chain(self.frozen.next_id(after)).min()?;
            live.pop_if(|id| *id == after);
            Some(after)
        });
        ids.take_while(|_| self.halt.get().is_none()).filter_map(|id| self.entity(id))
    }

    /// The solid entities whose bounding boxes overlap `area` of a space, in order of id. They may be live or frozen,
    /// and in any space. It waits for cells that are not in memory.
    pub fn entities_in(&mut self, space: SpaceId, area: Extent) -> Vec<EntityId> {
        let found = self.caster().solids_in(space, area);
        self.or_halt(found)
    }

    /// What touches an entity or, for a sensor, is in it, in order of id.
    pub fn touching(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        self.or_halt(entity_lookup::touching(&self.entities, &self.frozen, &self.contacts, id)).into_iter()
    }

    /// Makes an entity an observer, which keeps the world live around it, or ends that.
    pub fn set_observer(&mut self, id: EntityId, is_observer: bool) -> Result<(), WorldError> {
        self.edit_entity(id, |entity| {
            entity.components.observer = Some(is_observer).filter(|&it| it != entity.kind.blueprint.observer)
        })
    }

    /// Changes an entity, wherever it is.
    pub(super) fn edit_entity(&mut self, id: EntityId, change: impl FnOnce(&mut Entity)) -> Result<(), WorldError> {
        self.with_live([id], |world| world.entities.edit(id, change).ok_or(WorldError::NotLive(id)))
    }

    /// Recolours an entity, in linear RGB from 0 to 1.
    pub fn set_color(&mut self, id: EntityId, color: Vec3) -> Result<(), WorldError> {
        let is_in_range = color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::ONE).all();
        WorldError::unless(is_in_range, "a colour's channels must each be from 0 to 1")?;
        self.edit_entity(id, |entity| entity.color = color)
    }
}
