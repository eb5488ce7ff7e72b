//! Making, finding and removing entities, and what a game keeps on them.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, EntityId};
use glam::Vec3;
use serde::Serialize;

use super::{EntityView, World};
use crate::content::{Extent, Spawn, import_model_bytes};
use crate::limits::MAX_ENTITY_DATA_BYTES;
use crate::state::{GameData, WorldError};
use crate::systems::{entity_lookup, spawning};

impl World {
    /// Creates an entity.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<EntityId, WorldError> {
        self.spawner().spawn(&spawn)
    }

    /// Removes an entity, with its joints. A space that rides it goes on by itself, in free fall.
    pub fn remove(&mut self, id: EntityId) -> Result<(), WorldError> {
        spawning::remove(&mut self.globals, &mut self.entities, id)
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

    /// An entity that is live, or that is frozen and has a name or a player.
    pub fn entity(&self, id: EntityId) -> Option<EntityView<'_>> {
        let live = self.entities.get(id).map(|entity| EntityView { entity, frozen: false });
        live.or_else(|| self.frozen.tracked(id).map(|entity| EntityView { entity, frozen: true }))
    }

    /// All that [`entity`](Self::entity) can find, in order of id. It sorts them first.
    pub fn entities(&self) -> impl Iterator<Item = EntityView<'_>> {
        let live = self.entities.unordered().map(|live| EntityView { entity: &live.entity, frozen: false });
        let mut all: Vec<_> =
            live.chain(self.frozen.all_tracked().map(|entity| EntityView { entity, frozen: true })).collect();
        all.sort_unstable_by_key(|view| view.id());
        all.into_iter()
    }

    /// The live, solid entities of a space whose bounding boxes overlap `area`, in order of id.
    pub fn entities_in(&mut self, space: SpaceId, area: Extent) -> Vec<EntityId> {
        self.entities.solids_in(space, area)
    }

    /// What touches an entity or, for a sensor, is in it, in order of id.
    pub fn touching(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        self.contacts.of(id).map(|(other, _)| other)
    }

    /// Recolours an entity, in linear RGB from 0 to 1.
    pub fn set_color(&mut self, id: EntityId, color: Vec3) -> Result<(), WorldError> {
        let is_in_range = color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::ONE).all();
        WorldError::unless(is_in_range, "a colour's channels must each be from 0 to 1")?;
        self.entities.edit(id, |entity| entity.color = color).ok_or(WorldError::NotLive(id))
    }

    /// Keeps the game's own data on an entity, in place of any that it had. The data is saved,
    /// hashed and frozen with the entity. Read it with [`EntityView::data`].
    pub fn set_data(&mut self, id: EntityId, data: &impl Serialize) -> Result<(), WorldError> {
        let data =
            GameData::of(data).map_err(|error| WorldError::Invalid(format!("the data can't be saved: {error}")))?;
        WorldError::at_most(data.len(), MAX_ENTITY_DATA_BYTES, "bytes of data on an entity")?;
        self.entities.edit(id, |entity| entity.components.game_data = Some(data)).ok_or(WorldError::NotLive(id))
    }
}
