//! Spawns and removes entities.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{attached_spaces, entity_lookup, joints, rooms};
use crate::content::{Body, Levels, Shape, Spawn};
use crate::limits::{MAX_LIVE_ENTITIES, MAX_WATER_BOXES};
use crate::state::{
    Animation, ComponentType, Entities, Entity, EntityKinds, FrozenEntities, Globals, Insertion, Removal, Spaces,
    WorldError,
};

/// The stores that making an entity uses.
pub(crate) struct Spawner<'a> {
    pub globals: &'a mut Globals,
    pub entities: &'a mut Entities,
    pub frozen: &'a FrozenEntities,
    pub kinds: &'a EntityKinds,
    pub levels: &'a Levels,
}

impl Spawner<'_> {
    pub fn spawn(&mut self, spawn: &Spawn) -> Result<EntityId, WorldError> {
        let Self { globals, entities, frozen, kinds, levels } = self;
        let located = (spawn.geodetic.is_some() || spawn.enu_velocity.is_some()).then(|| {
            Ok::<_, WorldError>(
                spawn.clone().located(globals.spaces[globals.spaces.resolve(&spawn.space)?].config.ellipsoid())?,
            )
        });
        let located = located.transpose()?;
        let spawn = located.as_ref().unwrap_or(spawn);
        spawn.validate()?;
        WorldError::at_most(entities.len() + 1, MAX_LIVE_ENTITIES, "live entities")?;
        let boxes = entities.with(ComponentType::Water).len() + usize::from(spawn.blueprint.water.is_some());
        WorldError::at_most(boxes, MAX_WATER_BOXES, "boxes of water")?;
        if let Some(name) = spawn.name.as_ref().filter(|name| entity_lookup::by_name(entities, frozen, name).is_some())
        {
            return Err(WorldError::NameTaken(name.clone()));
        }
        let (space, kind) = (globals.spaces.resolve(&spawn.space)?, kinds.of(&spawn.blueprint)?);
        let room = rooms::find(levels, globals.flips, spawn.room.as_deref(), space, spawn.position)?;
        let id = EntityId(globals.take_ids(1));
        globals.lower_kill_plane(space, spawn.position);
        let mut entity = Entity::new(id, space, kind, spawn);
        rooms::assign(levels, globals.flips, &mut entity, room);
        // Its blueprint's clips start now, and not when the world began.
        let restarted = |animation: &Animation| Arc::new(Animation { since: globals.tick, ..animation.clone() });
        entity.components.animation = entity.kind.animation.as_deref().map(restarted);
        insert(globals, entities, levels, entity, Insertion::Spawned);
        Ok(id)
    }
}

/// Makes an entity live.
pub(crate) fn insert(
    globals: &mut Globals,
    entities: &mut Entities,
    levels: &Levels,
    mut entity: Entity,
    reason: Insertion,
) {
    rooms::refresh_after_flip(levels, globals.flips, &mut entity);
    if !entity.is_movable() {
        grow_core_radius(&mut globals.spaces, &entity);
    }
    allow_for_fixed(globals, &entity);
    entities.insert(entity, reason);
}

/// Removes a live entity, with its joints, its attributes and all that is attached to it.
pub(crate) fn remove(globals: &mut Globals, entities: &mut Entities, id: EntityId) -> Result<(), WorldError> {
    entities.remove(id, Removal::Removed).ok_or(WorldError::NotLive(id))?;
    let joints = joints::take_all(&mut globals.joints, entities, id);
    joints.iter().flat_map(|(_, joint)| joint.ends()).for_each(|end| entities.wake(end));
    globals.signals.clear_attributes(id);
    for child in Vec::from_iter(entities.children_of(id)) {
        remove(globals, entities, child)?;
    }
    let aboard = globals.spaces.attached_to(id).map(|space| entities.in_space(space)).unwrap_or_default();
    aboard.into_iter().for_each(|id| entities.wake(id));
    attached_spaces::detach(&mut globals.spaces, id);
    globals.players.values_mut().for_each(|player| player.forget(id));
    Ok(())
}

/// Grows the bounds of a space's contents to take in an entity, if it is a fixed solid.
pub(crate) fn allow_for_fixed(globals: &mut Globals, entity: &Entity) {
    if entity.kind.blueprint.body == Body::Fixed && entity.has_collider() {
        globals.grow_contents(entity.space, entity.content_bounds());
    }
}

/// Allows for a static collider that surrounds the mass of its space, as a planet made of a shape does. Orbits end
/// above it.
fn grow_core_radius(spaces: &mut Arc<Spaces>, entity: &Entity) {
    let node = &spaces[entity.space];
    if node.config.gm > 0.0 && entity.is_solid() && entity.extent().distance(DVec3::ZERO) == 0.0 {
        let is_round = matches!(entity.kind.blueprint.shape, Some(Shape::Sphere(_)));
        let top = entity.position().length()
            + if is_round { entity.extent().size().max_element() / 2.0 } else { entity.radius() };
        if top > node.core_radius {
            Arc::make_mut(spaces).edit(entity.space, |node| node.core_radius = top);
        }
    }
}
